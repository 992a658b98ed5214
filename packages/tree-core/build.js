import { rmSync } from 'node:fs';
import { bundle } from '../../scripts/bundle.ts';

rmSync(new URL('dist', import.meta.url), { recursive: true, force: true });

// Bundled as the CLI is, so that the hot loops compile as they do in the benchmarks. It must run in a browser too.
await bundle(import.meta.dirname, ['src/index.ts', 'src/internal.ts'], {
  splitting: true,
  platform: 'neutral',
  packages: 'external',
  banner: {},
});
