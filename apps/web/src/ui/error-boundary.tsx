import { Component, type ReactNode } from 'react';
import { type ApiError, toApiError } from '../api/api-error.ts';
import { ErrorMessage } from './states.tsx';

/** Confines a render error to its panel. React supports error boundaries only as class components. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: ApiError }> {
  override state: { error?: ApiError } = {};

  static getDerivedStateFromError(error: unknown): { error: ApiError } {
    return { error: toApiError(error) };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return <ErrorMessage error={error} onRetry={() => this.setState({ error: undefined })} />;
  }
}
