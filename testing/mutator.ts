type Random = () => number;
type Mutation = (bytes: Buffer, random: Random) => Uint8Array;

/** Bounds the growth of one mutation, so that a slow case points at the parser and not at the size of its input. */
const MAX_INSERTED_BYTES = 2 ** 16;
const MAX_MUTATION_COUNT = 4;
const NUMBER_PATTERN = /-?\d+(\.\d+)?(e[-+]?\d+)?/gi;
const WORD_PATTERN = /[a-z_@][\w-]*/gi;
const TOKEN_PATTERN = /"[^"\n]{0,80}"|\[[^[\]]{0,200}\]|\{[^{}]{0,200}\}|[\w.-]+/g;

const BOUNDARY_NUMBERS = [
  ...[0, 1, 2, 3, 255, 256, 65_536, 1e9, 2 ** 31 - 1, 2 ** 31, 2 ** 32, 2 ** 53, 0.5, 1e308, 5e-324],
  ...[-1, -2, -3, -0.5, -(2 ** 31), -1e308],
];
const SYNTAX_TOKENS = [
  ...'"\'`\\,;:|\t\n\r ()[]{}<>=!?%#@*.-+\0\uFEFF\u2028é😀',
  ...['\r\n', '""', '[]', '{}', 'null', 'true', 'NaN', '1e999', '"__proto__"', '"constructor"'],
];

function pickIndex(length: number, random: Random): number {
  return Math.floor(random() * length);
}

function pickItem<T>(items: readonly T[], random: Random): T {
  return items[pickIndex(items.length, random)];
}

/** Returns `[start, end)`. The length is log-uniform, so most ranges are short. */
function pickRange({ length }: Uint8Array, random: Random): [number, number] {
  const start = pickIndex(length, random);
  return [start, Math.min(length, start + Math.floor(Math.min(length, MAX_INSERTED_BYTES) ** random()))];
}

function replaceRange(bytes: Uint8Array, start: number, end: number, replacement: Uint8Array): Uint8Array {
  return Buffer.concat([bytes.subarray(0, start), replacement, bytes.subarray(end)]);
}

function insertBytes(bytes: Uint8Array, inserted: Uint8Array, random: Random): Uint8Array {
  const offset = pickIndex(bytes.length + 1, random);
  return replaceRange(bytes, offset, offset, inserted);
}

/** Replaces one match of `pattern`, which usually keeps the syntax valid. Latin-1 maps each byte to one character. */
function createMatchMutation(pattern: RegExp, pickText: (matches: string[], random: Random) => string): Mutation {
  return (bytes, random) => {
    const matches = [...bytes.toString('latin1').matchAll(pattern)];
    if (matches.length === 0) return bytes;
    const { 0: text, index } = pickItem(matches, random);
    const texts = matches.map(([match]) => match);
    return replaceRange(bytes, index, index + text.length, Buffer.from(pickText(texts, random), 'latin1'));
  };
}

const flipBit: Mutation = (bytes, random) => {
  const offset = pickIndex(bytes.length, random);
  return replaceRange(bytes, offset, offset + 1, Uint8Array.of(bytes[offset] ^ (1 << pickIndex(8, random))));
};

const overwriteInteger: Mutation = (bytes, random) => {
  const offset = 4 * pickIndex(bytes.length >> 2, random);
  const { buffer } = Int32Array.of(pickItem(BOUNDARY_NUMBERS, random));
  return replaceRange(bytes, offset, offset + 4, new Uint8Array(buffer));
};

const repeatRange: Mutation = (bytes, random) => {
  const [start, end] = pickRange(bytes, random);
  if (end === start) return bytes;
  const count = Math.ceil((MAX_INSERTED_BYTES / (end - start)) ** random());
  return replaceRange(bytes, start, start, Buffer.alloc(count * (end - start), bytes.subarray(start, end)));
};

const MUTATIONS: readonly Mutation[] = [
  flipBit,
  overwriteInteger,
  repeatRange,
  (bytes, random) => bytes.subarray(0, pickIndex(bytes.length, random)),
  (bytes, random) => replaceRange(bytes, ...pickRange(bytes, random), new Uint8Array()),
  (bytes, random) => insertBytes(bytes, bytes.subarray(...pickRange(bytes, random)), random),
  (bytes, random) => insertBytes(bytes, Buffer.from(pickItem(SYNTAX_TOKENS, random)), random),
  createMatchMutation(NUMBER_PATTERN, (_, random) => String(pickItem(BOUNDARY_NUMBERS, random))),
  createMatchMutation(NUMBER_PATTERN, pickItem),
  createMatchMutation(WORD_PATTERN, pickItem),
  createMatchMutation(TOKEN_PATTERN, pickItem),
  createMatchMutation(TOKEN_PATTERN, (_, random) => Buffer.from(pickItem(SYNTAX_TOKENS, random)).toString('latin1')),
];

/** Returns a copy of `bytes` with one to four mutations, usually one. `random` returns values in [0, 1). */
export function mutateBytes(bytes: Uint8Array, random: () => number): Uint8Array {
  let mutated = bytes;
  const mutationCount = 1 + Math.floor(MAX_MUTATION_COUNT * random() ** 3);
  for (let iteration = 0; iteration < mutationCount; iteration++)
    mutated = pickItem(MUTATIONS, random)(Buffer.from(mutated), random);
  return new Uint8Array(mutated);
}

/** Yields `quickCount` case indices or, if `LEAFWISE_FUZZ_SECONDS` is set, as many as run in that time. */
export function* iterateFuzzCases(quickCount: number): Generator<number> {
  const seconds = Number(process.env.LEAFWISE_FUZZ_SECONDS ?? 0);
  const deadline = performance.now() + 1000 * seconds;
  for (let index = 0; seconds > 0 ? performance.now() < deadline : index < quickCount; index++) yield index;
}
