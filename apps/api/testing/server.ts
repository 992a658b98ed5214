import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

/** The built CLI, or the build that `LEAFWISE_BIN` specifies. */
export const BIN = process.env.LEAFWISE_BIN ?? fileURLToPath(new URL('../../cli/bin/leafwise.js', import.meta.url));

export interface LaunchOptions {
  readonly dataDir: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** A command that executes the server, such as `prlimit` with its options. */
  readonly wrapper?: readonly string[];
}

/** Removes the developer's own settings, especially `DATABASE_URL`, from the environment of a server under test. */
export function createEnvironment(env: LaunchOptions['env'] = {}): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^(LEAFWISE_|DATABASE_URL$)/.test(key))),
    ...env,
  };
}

/** A server process on a free loopback port, with a client for it. */
export class TestServer {
  url = '';
  output = '';
  headers: Record<string, string> = {};
  readonly process: ChildProcess;
  private readonly closed: Promise<unknown[]>;

  constructor({ dataDir, args = [], env, wrapper = [] }: LaunchOptions) {
    const [command, ...commandArgs] = [...wrapper, process.execPath];
    this.process = spawn(command, [...commandArgs, BIN, 'serve', '--port', '0', '--data-dir', dataDir, ...args], {
      env: createEnvironment(env),
    });
    this.closed = once(this.process, 'close');
    for (const stream of [this.process.stdout, this.process.stderr])
      stream?.on('data', (text) => {
        this.output += text;
      });
  }

  /** Rejects with the server's output if it exits before it is ready. */
  static start(launch: LaunchOptions): Promise<TestServer> {
    const server = new TestServer(launch);
    return new Promise((resolve, reject) => {
      server.closed.then(() => reject(new Error(server.output)));
      server.process.stdout?.on('data', (text) => {
        server.url = /ready at (\S+)/.exec(text)?.[1] ?? server.url;
        if (server.url) resolve(server);
      });
    });
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<unknown> {
    this.process.kill(signal);
    return (await this.closed)[0];
  }

  fetch(path: string, init: RequestInit = {}): Promise<Response> {
    return fetch(this.url + path, { ...init, headers: { ...this.headers, ...init.headers } });
  }

  async request(query: string, variables?: object) {
    const response = await this.fetch('/graphql', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ query, variables }),
    });
    return JSON.parse(await response.text());
  }

  /** Returns the value of the only root field of an operation that must succeed. */
  async execute(query: string, variables?: object) {
    const { data, errors } = await this.request(query, variables);
    if (errors) throw new Error(JSON.stringify(errors));
    return data[Object.keys(data)[0]];
  }

  /** Returns the message, code and details of an operation that must fail. */
  async getError(query: string, variables?: object) {
    const { errors } = await this.request(query, variables);
    if (!errors) throw new Error(`Expected an error from ${query}`);
    return { message: errors[0].message, ...errors[0].extensions };
  }

  async upload(parameters: string, body: string | Uint8Array<ArrayBuffer>, route = '/upload') {
    const response = await this.fetch(`${route}?${parameters}`, { method: 'POST', body });
    const result = JSON.parse(await response.text());
    return {
      status: response.status,
      ...(result.errors ? { message: result.errors[0].message, ...result.errors[0].extensions } : result),
    };
  }

  /** Returns the id of the trained model. */
  async train(dataset: string, target: string, options: object = {}, query?: string): Promise<string> {
    const mutation =
      'mutation ($dataset: String!, $target: String, $options: LearnerOptions, $query: String) { train(dataset: $dataset, target: $target, options: $options, query: $query, wait: true) { model { id } error { message } } }';
    const { model, error } = await this.execute(mutation, { dataset, target, options, query });
    if (error) throw new Error(error.message);
    return model.id;
  }
}
