import { fileURLToPath } from 'node:url';

/** The server runs from the CLI's bundle, and the build copies the assets next to it. */
const resolveBundlePath = (name: string): URL => new URL(name, import.meta.url);

export const ASSETS = {
  dashboard: fileURLToPath(resolveBundlePath('assets/dashboard')),
  samples: fileURLToPath(resolveBundlePath('assets/samples')),
  migrations: fileURLToPath(resolveBundlePath('assets/migrations')),
  worker: resolveBundlePath('api-worker.js'),
};
