import { defineConfig } from 'vitest/config';
import { SummaryReporter } from './testing/summary-reporter.ts';

/** A test file belongs to the first project with a matching glob. */
const PROJECT_GLOBS = {
  long: ['**/*.long.test.ts'],
  e2e: ['**/e2e/**/*.test.ts'],
  'integration:core': ['packages/tree-core/**/*.integration.test.ts'],
  integration: ['**/*.integration.test.ts', '{apps/api,apps/cli,packages/warehouse,testing}/**/*.test.ts'],
  unit: ['{apps,packages,scripts}/**/*.test.ts'],
};

/** Vite's module runner turns each imported binding into a getter, which slows hot loops; Node imports `.ts` itself. */
const NATIVE_LOADER_OPTIONS = {
  experimental: { viteModuleRunner: false },
  execArgv: ['--conditions=leafwise-source'],
  isolate: false,
};

export default defineConfig({
  ssr: { resolve: { conditions: ['leafwise-source', 'node'] } },
  test: {
    reporters: ['default', new SummaryReporter()],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    projects: Object.entries(PROJECT_GLOBS).map(([name, include], index) => ({
      extends: true,
      test: {
        name,
        include,
        exclude: ['**/node_modules/**', '**/dist/**', ...Object.values(PROJECT_GLOBS).slice(0, index).flat()],
        // Projects run one after another, the fastest first. A browser test already occupies several cores.
        sequence: { groupOrder: Object.keys(PROJECT_GLOBS).length - index },
        maxWorkers: name === 'e2e' ? '50%' : '100%',
        ...(name === 'unit' || name === 'integration:core'
          ? NATIVE_LOADER_OPTIONS
          : { globalSetup: ['testing/build-setup.ts'] }),
      },
    })),
  },
});
