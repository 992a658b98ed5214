import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Sources and bundles are both two directories below the root of the checkout. */
export function getCheckoutPath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

let tempDirectory: string | undefined;

export function getTempPath(name: string): string {
  if (!tempDirectory) {
    const directory = mkdtempSync(join(tmpdir(), 'leafwise-bench-'));
    process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
    tempDirectory = directory;
  }
  return join(tempDirectory, name);
}

const PEER_PACKAGES = ['python=3.12', 'scikit-learn', 'lightgbm', 'pandas', 'r-base', 'r-rpart', 'r-survival', 'r-grf'];

/** A program of the peers' conda environment, which is created on first use. */
export function getPeerProgram(name: 'python' | 'Rscript'): string {
  const prefix = process.env.LEAFWISE_PEERS ?? join(homedir(), '.cache/leafwise/peers');
  const path = join(prefix, 'bin', name);
  if (!existsSync(path))
    spawnSync('micromamba', ['create', '-y', '-p', prefix, '-c', 'conda-forge', ...PEER_PACKAGES], {
      stdio: ['ignore', 2, 2],
    });
  if (existsSync(path)) return path;
  throw new Error(
    `${name} is not in ${prefix}. Install micromamba, or point LEAFWISE_PEERS at an environment with ${PEER_PACKAGES.join(' ')}.`,
  );
}

export function getWekaJarPath(): string {
  const path = process.env.LEAFWISE_WEKA_JAR ?? '/usr/share/java/weka.jar';
  if (existsSync(path)) return path;
  throw new Error(`Weka is not at ${path}. Install Debian's weka and a JDK, or set LEAFWISE_WEKA_JAR.`);
}
