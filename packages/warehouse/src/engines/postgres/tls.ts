import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type ConnectionOptions, getCACertificates } from 'node:tls';
import type { PostgresParameters } from './url.ts';

/** A file that is named must exist. The default one, in libpq's directory, is optional. */
function readTlsFile(path: string | undefined, defaultName: string): Buffer | undefined {
  if (path) return readFileSync(path);
  const { APPDATA } = process.env;
  const defaultPath = join(APPDATA ? join(APPDATA, 'postgresql') : join(homedir(), '.postgresql'), defaultName);
  return existsSync(defaultPath) ? readFileSync(defaultPath) : undefined;
}

function createTlsOptions(parameters: PostgresParameters): ConnectionOptions {
  const { sslmode, sslrootcert, sslcrl, sslcert, sslkey, sslpassword } = parameters;
  const ca = sslrootcert === 'system' ? undefined : readTlsFile(sslrootcert, 'root.crt');
  if (!ca && sslmode === 'verify-ca') throw new Error('sslmode=verify-ca requires a root certificate: set sslrootcert');
  const cert = readTlsFile(sslcert, 'postgresql.crt');
  const options = {
    crl: readTlsFile(sslcrl, 'root.crl'),
    ...(cert && { cert, key: readTlsFile(sslkey, 'postgresql.key'), passphrase: sslpassword }),
  };
  if (sslmode === 'verify-full')
    return { ...options, ca: ca ?? [...getCACertificates('default'), ...getCACertificates('system')] };
  // In every other mode, libpq verifies the chain if it has a root certificate, and never the host name.
  return { ...options, ca, rejectUnauthorized: ca !== undefined, checkServerIdentity: () => undefined };
}

/** The `ssl` settings to try for a host, in order. A Unix socket never uses TLS. */
export function listTlsAttempts(parameters: PostgresParameters, host: string): (ConnectionOptions | false)[] {
  const { sslmode = 'prefer' } = parameters;
  if (sslmode === 'disable' || host.startsWith('/')) return [false];
  const options = createTlsOptions(parameters);
  if (sslmode === 'allow') return [false, options];
  return sslmode === 'prefer' ? [options, false] : [options];
}
