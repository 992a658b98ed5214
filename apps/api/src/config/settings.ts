import { availableParallelism, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { LeafwiseError, type OptionSpecs } from '@leafwise/tree-core';
import type { ResolvedOptions } from '@leafwise/tree-core/internal';
import { createOptionError, resolveOptions } from '@leafwise/tree-core/internal';
import { parseOptionText } from './parse-option-text.ts';

export const STORAGE_OPTIONS = {
  dataDir: { type: 'text', placeholder: 'DIR', help: 'The data directory. Default: .leafwise.' },
} as const satisfies OptionSpecs;

export const SERVER_OPTIONS = {
  port: { type: 'integer', min: 0, max: 65_535, default: 4000, help: 'The port to listen on; 0 selects a free port.' },
  host: {
    type: 'text',
    placeholder: 'ADDRESS',
    help: 'The address to listen on. A non-loopback address requires a token. Default: 127.0.0.1.',
  },
  ...STORAGE_OPTIONS,
  origins: {
    type: 'list',
    placeholder: 'URL,URL',
    help: 'Additional origins that may call the API, such as that of a reverse proxy.',
  },
  sources: {
    type: 'text',
    placeholder: 'FILE',
    help: 'A JSON file that lists the databases and files whose tables clients may use.',
  },
  threads: {
    type: 'integer',
    min: 1,
    max: 256,
    help: 'The number of threads per job. Default: the number of cores minus one.',
  },
  tableMemory: {
    type: 'integer',
    min: 1,
    max: 2 ** 24,
    help: 'The size of the table cache, in megabytes. Default: a third of the memory.',
  },
  workerMemory: {
    type: 'integer',
    min: 32,
    max: 2 ** 20,
    default: 4096,
    help: 'The heap limit of each worker thread, in megabytes.',
  },
  maxUpload: {
    type: 'integer',
    min: 1,
    max: 8192,
    default: 4096,
    help: 'The maximum size of an upload, in megabytes.',
  },
  maxJobs: {
    type: 'integer',
    min: 1,
    max: 10_000,
    default: 64,
    help: 'The maximum number of queued and running jobs.',
  },
  rateLimit: {
    type: 'integer',
    min: 1,
    max: 1e6,
    help: 'The maximum requests per second from one address. Default: 500, or 10000 on loopback.',
  },
  samples: { type: 'boolean', default: true, help: 'Add the sample datasets at first start.' },
  dashboardDir: {
    type: 'text',
    placeholder: 'DIR',
    help: 'A dashboard build to serve instead of the bundled one.',
  },
  logLevel: {
    type: 'choice',
    choices: ['debug', 'info', 'warn', 'error', 'silent'],
    default: 'info',
    help: 'The minimum log level; debug logs every request.',
  },
} as const satisfies OptionSpecs;

export type Environment = Readonly<Record<string, string | undefined>>;

export interface StorageSettings {
  readonly dataDir: string;
  readonly databaseUrl?: string;
}

export interface Settings
  extends StorageSettings,
    Required<Omit<ResolvedOptions<typeof SERVER_OPTIONS>, 'dashboardDir' | 'sources'>> {
  readonly sources?: string;
  readonly dashboardDir?: string;
  readonly token?: string;
  readonly readToken?: string;
  readonly needsToken: boolean;
}

const TOKEN_PATTERN = /^[\x21-\x7e]{16,512}$/;

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(hostname);
}

/** A flag takes precedence over its environment variable, which is `LEAFWISE_DATA_DIR` for `dataDir`. */
function resolveFlagsAndEnvironment<Specs extends OptionSpecs>(
  specs: Specs,
  flags: object,
  env: Environment,
): ResolvedOptions<Specs> {
  const values = Object.entries(specs).map(([key, spec]) => {
    const text = env[`LEAFWISE_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`];
    return [
      key,
      Reflect.get(flags, key) ??
        (text ? parseOptionText(spec, spec.type === 'list' ? text.split(',') : [text]) : undefined),
    ];
  });
  return resolveOptions(specs, Object.fromEntries(values));
}

function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw createOptionError('origins', `must have only a scheme and a host, such as https://example.com, not "${text}".`);
}

function readToken(env: Environment, variable: string): string | undefined {
  const token = env[variable];
  // An empty value usually comes from a secret that failed to load. Treating it as unset could disable authentication.
  if (token === '')
    throw new LeafwiseError(
      'BAD_OPTION',
      `${variable} is empty. Set it to a token of 16 to 512 characters, or unset it.`,
    );
  if (token === undefined || TOKEN_PATTERN.test(token)) return token;
  throw new LeafwiseError('BAD_OPTION', `${variable} must be 16 to 512 ASCII characters with no spaces.`);
}

export function readStorageSettings(flags: object, env: Environment): StorageSettings {
  const databaseUrl = env.DATABASE_URL || undefined;
  if (databaseUrl !== undefined && !/^postgres(ql)?:\/\//.test(databaseUrl)) {
    throw new LeafwiseError(
      'BAD_OPTION',
      'DATABASE_URL must start with postgresql://. Unset it to use the embedded database.',
    );
  }
  return {
    dataDir: resolve(resolveFlagsAndEnvironment(STORAGE_OPTIONS, flags, env).dataDir || '.leafwise'),
    databaseUrl,
  };
}

/** Validates every setting. Secrets are read only from the environment, because other users can read a command line. */
export function readSettings(flags: object, env: Environment): Settings {
  const options = resolveFlagsAndEnvironment(SERVER_OPTIONS, flags, env);
  const host = options.host || '127.0.0.1';
  const origins = (options.origins ?? []).map(parseOrigin);
  const tokens = { token: readToken(env, 'LEAFWISE_TOKEN'), readToken: readToken(env, 'LEAFWISE_READ_TOKEN') };
  if (tokens.token !== undefined && tokens.token === tokens.readToken) {
    throw new LeafwiseError('BAD_OPTION', 'LEAFWISE_TOKEN and LEAFWISE_READ_TOKEN must differ.');
  }
  const isPrivate = isLoopback(host) && origins.every((origin) => isLoopback(new URL(origin).hostname));
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    ...options,
    ...readStorageSettings(flags, env),
    ...tokens,
    host,
    origins,
    needsToken: !isPrivate || tokens.token !== undefined || tokens.readToken !== undefined,
    threads: options.threads ?? Math.max(1, availableParallelism() - 1),
    tableMemory: options.tableMemory ?? Math.floor(memory / 3 / 2 ** 20),
    rateLimit: options.rateLimit ?? (isLoopback(host) ? 10_000 : 500),
  };
}
