import { OUTPUT_FORMATS } from '@leafwise/table-io';
import { LeafwiseError, type OptionSpecs, type OptionValues } from '@leafwise/tree-core';
import { formatNames, resolveOptions } from '@leafwise/tree-core/internal';
import type { Request } from 'express';
import { parseOptionText } from '../config/parse-option-text.ts';

export const TEXT_PARAMETER = { type: 'text', placeholder: 'TEXT', help: '' } as const;
export const BOOLEAN_PARAMETER = { type: 'boolean', help: '' } as const;
export const MODEL_PARAMETERS = { model: TEXT_PARAMETER, alias: TEXT_PARAMETER } as const;
export const FORMAT_PARAMETER = { type: 'choice', choices: OUTPUT_FORMATS, help: '' } as const;

/** Parses and validates the query string. A list repeats its key. A key that is not in `specs` is an error. */
export function parseParameters<Specs extends OptionSpecs>(request: Request, specs: Specs): OptionValues<Specs> {
  const search = new URL(request.originalUrl, 'http://localhost').searchParams;
  const entries = [...new Set(search.keys())].map((key) => {
    if (Object.hasOwn(specs, key)) return [key, parseOptionText(specs[key], search.getAll(key))];
    throw new LeafwiseError(
      'BAD_OPTION',
      `Unknown parameter "${key.slice(0, 100)}". The parameters are ${formatNames(Object.keys(specs))}.`,
      { option: key },
    );
  });
  const values = Object.fromEntries(entries);
  resolveOptions(specs, values);
  return values;
}

export function requireParameter(value: string | undefined, name: string): string {
  if (value !== undefined) return value;
  throw new LeafwiseError('BAD_OPTION', `The URL parameter \`${name}\` is required.`, { option: name });
}
