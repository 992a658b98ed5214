import { TLSSocket } from 'node:tls';
import pg from 'pg';

/** Closes its socket unless the server authenticates with channel binding, which node-postgres only prefers. */
export class ChannelBoundClient extends pg.Client {
  constructor(config?: string | pg.ClientConfig) {
    super(config);
    const { connection } = this;
    let state: 'initial' | 'offered' | 'bound' = 'initial';
    const reject = (): void => {
      connection.stream.destroy(new Error('channel_binding=require, but the server did not use channel binding'));
    };
    connection.on('authenticationSASL', ({ mechanisms }) => {
      if (mechanisms.includes('SCRAM-SHA-256-PLUS') && connection.stream instanceof TLSSocket) state = 'offered';
      else reject();
    });
    // The client's own listener verifies the server's signature in this message.
    connection.on('authenticationSASLFinal', () => {
      if (state === 'offered') state = 'bound';
    });
    for (const event of ['authenticationCleartextPassword', 'authenticationMD5Password']) connection.on(event, reject);
    connection.once('readyForQuery', () => state === 'bound' || reject());
  }
}
