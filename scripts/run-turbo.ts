// Runs a turbo task with the telemetry of turbo, Next and Prisma disabled, on any platform.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const args = [fileURLToPath(import.meta.resolve('turbo/bin/turbo')), 'run', '--output-logs=errors-only'];
const { status } = spawnSync(process.execPath, [...args, ...process.argv.slice(2)], {
  stdio: ['ignore', 2, 2],
  env: {
    ...process.env,
    TURBO_TELEMETRY_DISABLED: '1',
    TURBO_NO_UPDATE_NOTIFIER: '1',
    NEXT_TELEMETRY_DISABLED: '1',
    CHECKPOINT_DISABLE: '1',
  },
});
process.exit(status ?? 1);
