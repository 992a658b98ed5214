import { type BuildOptions, type BuildResult, build } from 'esbuild';

/** Bundles `entryPoints`, which are relative to `directory`, into `directory`/dist. */
export function bundle(
  directory: string,
  entryPoints: BuildOptions['entryPoints'],
  options: BuildOptions = {},
): Promise<BuildResult> {
  return build({
    absWorkingDir: directory,
    entryPoints,
    outdir: 'dist',
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node26',
    conditions: ['leafwise-source'],
    // Inlines constants, which a bundle would otherwise hold in variables that hot loops must load.
    minifySyntax: true,
    // CommonJS libraries call `require` for built-in modules.
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
    ...options,
  });
}
