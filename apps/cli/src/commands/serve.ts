import { join } from 'node:path';
import { readSettings, SERVER_OPTIONS } from '@leafwise/api/settings';
import type { CommandDefinition } from '../terminal/command.ts';
import { parseFlags } from '../terminal/flags.ts';
import { exitWithError } from '../terminal/messages.ts';
import { printNotice, printText } from '../terminal/output.ts';

export const SERVE_COMMAND: CommandDefinition = {
  description: 'Serve the dashboard at / and the GraphQL API at /graphql',
  optionGroups: { Options: SERVER_OPTIONS },
  async run(flags) {
    const settings = readSettings(parseFlags(SERVER_OPTIONS, flags), process.env);
    const { startServer, TOKEN_FILES } = await import('@leafwise/api');
    const server = await startServer(settings);
    // The terminal and npm may each forward the same Ctrl+C, so a second signal must not force an exit.
    for (const signal of ['SIGINT', 'SIGTERM'])
      process.on(signal, () => server.close().then(() => process.exit(0), exitWithError));
    if (settings.needsToken && settings.token === undefined)
      printNotice(`Sign in with the token in ${join(settings.dataDir, TOKEN_FILES.write)}.`);
    printText(`Leafwise is ready at ${server.url}`);
  },
};
