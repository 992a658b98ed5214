import { createContext, useContext } from 'react';

export interface Session {
  readonly canWrite: boolean;
  /** Discards all cached query results. Call it after a mutation. */
  readonly clearCache: () => void;
  readonly signOut: () => Promise<void>;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('useSession must be called inside a SessionProvider.');
  return session;
}
