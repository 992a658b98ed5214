import { createOptionError } from './errors.ts';
import { findSimilarName } from './names.ts';

/** The definition of an option. Its CLI flag is its key in kebab case; GraphQL and forms use the key unchanged. */
export type OptionSpec = {
  readonly help: string;
  /** The option applies only if each option named here has one of the listed values. */
  readonly needs?: Readonly<Record<string, readonly string[]>>;
} & (
  | { readonly type: 'choice'; readonly choices: readonly string[]; readonly default?: string }
  | { readonly type: 'integer' | 'number'; readonly min: number; readonly max: number; readonly default?: number }
  | { readonly type: 'boolean'; readonly default?: boolean }
  | {
      readonly type: 'text' | 'list';
      readonly placeholder: string;
      readonly default?: undefined;
      /** An item of the list may contain commas, so the CLI flag takes one item and is repeated. */
      readonly allowsCommas?: boolean;
    }
);

export type OptionSpecs = Readonly<Record<string, OptionSpec>>;

type ValueOf<Spec extends OptionSpec> = Spec extends { type: 'choice'; choices: readonly (infer Choice)[] }
  ? Choice
  : {
      choice: never;
      integer: number;
      number: number;
      boolean: boolean;
      text: string;
      list: readonly string[];
    }[Spec['type']];

/** The values that a caller may provide. */
export type OptionValues<Specs extends OptionSpecs> = { readonly [Key in keyof Specs]?: ValueOf<Specs[Key]> };

/** `OptionValues` with defaults applied. */
export type ResolvedOptions<Specs extends OptionSpecs> = OptionValues<Specs> & {
  readonly [Key in keyof Specs as Specs[Key] extends { default: string | number | boolean } ? Key : never]: ValueOf<
    Specs[Key]
  >;
};

/** Returns a description of the expected values if `value` is invalid. */
function findViolation(spec: OptionSpec, value: unknown): string | null {
  switch (spec.type) {
    case 'choice':
      return spec.choices.some((choice) => choice === value) ? null : `one of ${spec.choices.join(', ')}`;
    case 'integer':
    case 'number': {
      const isInteger = spec.type === 'integer';
      const isInRange = typeof value === 'number' && value >= spec.min && value <= spec.max;
      const range = spec.max >= Number.MAX_SAFE_INTEGER ? `of at least ${spec.min}` : `from ${spec.min} to ${spec.max}`;
      const isValid = isInRange && (!isInteger || Number.isInteger(value));
      return isValid ? null : `${isInteger ? 'an integer' : 'a number'} ${range}`;
    }
    case 'boolean':
      return typeof value === 'boolean' ? null : 'true or false';
    case 'text':
      return typeof value === 'string' ? null : 'text';
    case 'list':
      return Array.isArray(value) && value.every((item) => typeof item === 'string') ? null : 'a list of names';
  }
}

/** Validates the values that `specs` defines, drops all others and applies defaults. null counts as not provided. */
export function resolveOptions<Specs extends OptionSpecs>(specs: Specs, provided: object): ResolvedOptions<Specs> {
  const resolved: Record<string, unknown> = {};
  for (const [key, spec] of Object.entries(specs)) {
    const value: unknown = Reflect.get(provided, key) ?? spec.default;
    if (value === undefined) continue;
    const expected = findViolation(spec, value);
    if (expected) throw createOptionError(key, `must be ${expected}, not "${String(value)}".`);
    resolved[key] = value;
  }
  return resolved as ResolvedOptions<Specs>;
}

/** Throws `BAD_OPTION`, with a suggestion, if `provided` has a value for a key that is not in `specs` or `otherKeys`. */
export function assertKnownOptions(provided: object, specs: OptionSpecs, ...otherKeys: string[]): void {
  const keys = [...otherKeys, ...Object.keys(specs)];
  for (const [key, value] of Object.entries(provided)) {
    if (value === undefined || keys.includes(key)) continue;
    const suggestion = findSimilarName(keys, key);
    const hint = suggestion ? `Did you mean \`${suggestion}\`?` : `The options are ${keys.join(', ')}.`;
    throw createOptionError(key, `is not an option. ${hint}`, ...(suggestion ? [suggestion] : []));
  }
}

/** `resolveOptions` for a public entry point, which rejects unknown keys. */
export function parseOptions<Specs extends OptionSpecs>(
  specs: Specs,
  provided: object,
  ...otherKeys: string[]
): ResolvedOptions<Specs> {
  assertKnownOptions(provided, specs, ...otherKeys);
  return resolveOptions(specs, provided);
}
