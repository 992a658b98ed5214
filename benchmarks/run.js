// Bundles the harness as the CLI is bundled, so that it times the code that users run.
import { bundle } from '../scripts/bundle.ts';

await bundle(
  import.meta.dirname,
  {
    main: 'src/main.ts',
    'run-job': 'src/run-job.ts',
    'run-feature': 'src/run-feature.ts',
    'team-worker': '../packages/compute/src/team-worker.ts',
    'csv-worker': '../packages/table-io/src/csv-worker.ts',
  },
  { external: ['@playwright/test', '@duckdb/*'] },
);
process.env.LEAFWISE_BIN ??= `${import.meta.dirname}/../apps/cli/bin/leafwise.js`;
await import('./dist/main.js');
