import { Center } from '@mantine/core';
import { type ReactNode, useCallback, useEffect, useMemo, useState } from 'react';
import { Provider } from 'urql';
import { type ApiError, toApiError } from '../api/api-error.ts';
import { createCachingClient } from '../api/client.ts';
import { sendRequest } from '../api/http.ts';
import { subscribeToSessionExpiry } from '../api/session-expiry.ts';
import { ErrorMessage } from '../ui/states.tsx';
import { type Session, SessionContext } from '../workspace/session.ts';
import { SignIn } from './sign-in.tsx';

/** Renders `children` once the server has reported the access level, or the sign-in form if there is no access. */
export function SessionProvider({ children }: { children: ReactNode }): ReactNode {
  const [access, setAccess] = useState<'read' | 'write' | null>();
  const [error, setError] = useState<ApiError>();
  const [client, setClient] = useState(createCachingClient);
  const [isExpired, setIsExpired] = useState(false);
  useEffect(() => (access ? subscribeToSessionExpiry(() => setIsExpired(true)) : undefined), [access]);
  const loadSession = useCallback(async () => {
    try {
      const body = await (await sendRequest('/session')).json();
      setClient(createCachingClient);
      setIsExpired(false);
      setAccess(body.access);
      setError(undefined);
    } catch (error) {
      setError(toApiError(error));
    }
  }, []);
  useEffect(() => void loadSession(), [loadSession]);
  const session = useMemo<Session>(
    () => ({
      canWrite: access === 'write',
      clearCache: () => setClient(createCachingClient),
      signOut: () => sendRequest('/session', { method: 'DELETE' }).then(loadSession),
    }),
    [access, loadSession],
  );
  if (error)
    return (
      <Center component="main" h="100dvh">
        <ErrorMessage error={error} onRetry={loadSession} />
      </Center>
    );
  if (access === undefined) return null;
  if (access === null || isExpired) return <SignIn isExpired={isExpired} onSignedIn={loadSession} />;
  return (
    <SessionContext value={session}>
      <Provider value={client}>{children}</Provider>
    </SessionContext>
  );
}
