import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

export interface Certificate {
  readonly certificateFile: string;
  readonly keyFile: string;
}

/** Writes a self-signed certificate for `name`, which is a host name or 127.0.0.1. It is its own authority. */
export function createCertificate(directory: string, name: string): Certificate {
  mkdirSync(directory, { recursive: true });
  const [certificateFile, keyFile] = [join(directory, `${name}.crt`), join(directory, `${name}.key`)];
  const args = [
    ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-days', '2'],
    ...['-subj', `/CN=${name}`, '-addext', `subjectAltName=${name === '127.0.0.1' ? 'IP' : 'DNS'}:${name}`],
    ...['-out', certificateFile, '-keyout', keyFile],
  ];
  execFileSync('openssl', args, { stdio: 'ignore' });
  return { certificateFile, keyFile };
}
