import { notifications } from '@mantine/notifications';
import { useState } from 'react';
import { toApiError } from './api-error.ts';

/** An expired session shows the sign-in form instead. */
const SILENT_CODES = new Set(['CANCELLED', 'UNAUTHENTICATED']);

export interface AsyncAction {
  readonly isPending: boolean;
  readonly runAction: (action: () => Promise<unknown>) => Promise<void>;
}

/** Tracks the pending state of a user action and shows a notification if it rejects. */
export function useAsyncAction(): AsyncAction {
  const [isPending, setIsPending] = useState(false);
  async function runAction(action: () => Promise<unknown>): Promise<void> {
    setIsPending(true);
    try {
      await action();
    } catch (error) {
      const { code, message } = toApiError(error);
      const closeButtonProps = { 'aria-label': 'Dismiss' };
      if (!SILENT_CODES.has(code)) notifications.show({ color: 'red', message, autoClose: 10_000, closeButtonProps });
    } finally {
      setIsPending(false);
    }
  }
  return { isPending, runAction };
}
