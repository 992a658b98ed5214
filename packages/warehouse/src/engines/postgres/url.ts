import { unescape as decodePercents } from 'node:querystring';
import { LeafwiseError } from '@leafwise/tree-core';

// libpq's connection URI, which the WHATWG parser of node-postgres rejects if it has several hosts or none.

const URL_PATTERN = /^postgres(?:ql)?:\/\/(?:([^:/?]*)(?::([^/]*))?@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s;
const HOST_PATTERN = /^(?:\[([^\]]+)\]|([^:[\]]*))(?::(\d*))?$/;

/** The supported parameters, each with the environment variable that is its default. */
const VARIABLES = {
  host: 'PGHOST',
  port: 'PGPORT',
  dbname: 'PGDATABASE',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  options: 'PGOPTIONS',
  application_name: 'PGAPPNAME',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  target_session_attrs: 'PGTARGETSESSIONATTRS',
  channel_binding: 'PGCHANNELBINDING',
  sslmode: 'PGSSLMODE',
  sslnegotiation: 'PGSSLNEGOTIATION',
  sslrootcert: 'PGSSLROOTCERT',
  sslcrl: 'PGSSLCRL',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  sslpassword: '',
} as const;

export type PostgresParameters = Readonly<Partial<Record<keyof typeof VARIABLES, string>>>;

const CHOICES: Partial<Record<keyof typeof VARIABLES, readonly string[]>> = {
  sslmode: ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'],
  sslnegotiation: ['postgres', 'direct'],
  channel_binding: ['disable', 'prefer', 'require'],
  target_session_attrs: ['any', 'read-write', 'read-only', 'primary', 'standby', 'prefer-standby'],
};

/** Ignoring one of these would connect elsewhere, or with less protection than the URL asks for. */
const UNSUPPORTED_PATTERN = /^(ssl.*|require.*|hostaddr|service)=|^gssencmode=require$/i;

/** No message quotes the URL, which may contain a password. */
function throwInvalidUrl(problem: string): never {
  throw new LeafwiseError('BAD_OPTION', `The PostgreSQL URL ${problem}.`);
}

function parseHosts(list: string): [string, string][] {
  const matches = list
    .split(',')
    .map(
      (item) => HOST_PATTERN.exec(item) ?? throwInvalidUrl('has an invalid host or port. Percent-encode any password'),
    );
  const ports = matches.map(([, , , port = '']) => port);
  return [
    ['host', matches.map(([, address, name]) => address ?? name).join()],
    ['port', ports.some(Boolean) ? ports.join() : ''],
  ];
}

function parseSearch(search: string): [string, string][] {
  return search.split('&').flatMap((pair): [string, string][] => {
    // libpq accepts this spelling of JDBC.
    if (pair === 'ssl=true') return [['sslmode', 'require']];
    const [key, ...value] = pair.split('=');
    if (Object.hasOwn(VARIABLES, key)) return [[key, value.join('=')]];
    return UNSUPPORTED_PATTERN.test(pair) ? throwInvalidUrl(`has the unsupported parameter "${key}"`) : [];
  });
}

/** The parameters of `url`, with defaults from the environment. `host` and `port` are comma-separated lists. */
export function parsePostgresUrl(url: string): PostgresParameters {
  const [, user, password, hosts, dbname, search = ''] = URL_PATTERN.exec(url) ?? throwInvalidUrl('is malformed');
  const provided = [...Object.entries({ user, password, dbname }), ...parseHosts(hosts), ...parseSearch(search)];
  const parameters: Record<string, string> = Object.fromEntries(
    [
      ...Object.entries(VARIABLES).map(([key, variable]) => [key, process.env[variable]]),
      ...provided.map(([key, value]) => [key, value && decodePercents(value)]),
    ].filter(([, value]) => value),
  );
  for (const [key, choices] of Object.entries(CHOICES))
    if (key in parameters && !choices.includes(parameters[key]))
      throwInvalidUrl(`has an invalid ${key}; expected one of ${choices.join(', ')}`);
  const { host = '', port = '', sslmode = 'verify-full', sslrootcert } = parameters;
  if (!/^[\d,]*$/.test(port) || ![1, host.split(',').length].includes(port.split(',').length))
    throwInvalidUrl('must have one port, or one for each host');
  if (sslrootcert === 'system' && sslmode !== 'verify-full')
    throwInvalidUrl(`has sslrootcert=system, which requires sslmode=verify-full, not ${sslmode}`);
  return sslrootcert === 'system' ? { ...parameters, sslmode } : parameters;
}
