import { Button, Center, Paper, Stack, Text, TextInput, Title } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { toApiError } from '../api/api-error.ts';
import { sendRequest } from '../api/http.ts';
import { Logo } from './logo.tsx';

export function SignIn({ isExpired, onSignedIn }: { isExpired: boolean; onSignedIn: () => void }): ReactNode {
  const [token, setToken] = useState('');
  const [error, setError] = useState<string>();
  async function signIn(): Promise<void> {
    try {
      const headers = { 'Content-Type': 'application/json' };
      await sendRequest('/session', { method: 'POST', headers, body: JSON.stringify({ token }) });
      onSignedIn();
    } catch (thrown) {
      const { code, message } = toApiError(thrown);
      setError(code === 'UNAUTHENTICATED' ? 'This access token is not valid.' : message);
    }
  }
  return (
    <Center component="main" h="100dvh" p="md">
      <Paper withBorder radius="lg" p={32} w={400}>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            signIn();
          }}
        >
          <Stack>
            <Logo />
            <div>
              <Title order={1}>Sign in</Title>
              <Text c="dimmed" mt={4}>
                {isExpired && 'Your session has ended. '}
                Paste an access token. Whoever runs this server has one, in the file “token” of its data directory.
              </Text>
            </div>
            <TextInput
              type="password"
              label="Access token"
              autoComplete="current-password"
              autoFocus
              value={token}
              error={error}
              onChange={(event) => setToken(event.target.value)}
            />
            <Button type="submit">Sign in</Button>
          </Stack>
        </form>
      </Paper>
    </Center>
  );
}
