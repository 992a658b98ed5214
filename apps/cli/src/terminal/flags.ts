import type { OptionSpec, OptionSpecs, OptionValues } from '@leafwise/tree-core';
import { parseList, resolveOptions } from '@leafwise/tree-core/internal';
import { Option } from 'commander';

/** The flags that the user provided, keyed in camel case. */
export type Flags = Readonly<Record<string, unknown>>;

export const JSON_OPTIONS = {
  json: { type: 'boolean', help: 'Print the result, or the error, as JSON.' },
} as const satisfies OptionSpecs;

/** Returns invalid text unchanged, so that validation can quote it. */
export function parseNumber(text: string): number | string {
  return text.trim() === '' || Number.isNaN(Number(text)) ? text : Number(text);
}

/** A boolean option that defaults to true has only a negated flag. */
export function formatFlag(key: string, spec?: OptionSpec): string {
  return `--${spec?.default === true ? 'no-' : ''}${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function createFlag(key: string, spec: OptionSpec): Option {
  const flag = formatFlag(key, spec);
  if (spec.type === 'boolean') return new Option(flag, spec.default ? `Disable: ${spec.help}` : spec.help);
  const help = spec.default === undefined ? spec.help : `${spec.help} Default: ${spec.default}.`;
  switch (spec.type) {
    case 'choice':
      return new Option(`${flag} <NAME>`, `${help} One of: ${spec.choices.join(', ')}.`);
    case 'integer':
    case 'number':
      return new Option(`${flag} <N>`, help).argParser(parseNumber);
    case 'text':
      return new Option(`${flag} <${spec.placeholder}>`, help);
    case 'list':
      return new Option(`${flag} <${spec.placeholder}>`, help).argParser((text, previous: string[] = []) => [
        ...previous,
        ...(spec.allowsCommas ? [text] : parseList(text)),
      ]);
  }
}

/** Validates and returns the provided options of `specs`, without defaults. */
export function parseFlags<Specs extends OptionSpecs>(specs: Specs, flags: Flags): OptionValues<Specs> {
  const provided = Object.entries(resolveOptions(specs, flags)).filter(([key]) => flags[key] !== undefined);
  return Object.fromEntries(provided) as OptionValues<Specs>;
}
