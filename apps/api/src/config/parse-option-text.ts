import type { OptionSpec } from '@leafwise/tree-core';

const BOOLEAN_VALUES = new Map([
  ['true', true],
  ['false', false],
  ['1', true],
  ['0', false],
]);

/**
 * Parses an option from a URL or the environment. Invalid text is returned unchanged, so that validation can quote it.
 */
export function parseOptionText(spec: OptionSpec, texts: readonly string[]): unknown {
  if (spec.type === 'list') return texts;
  const text = texts[texts.length - 1];
  if (spec.type === 'boolean') return BOOLEAN_VALUES.get(text) ?? text;
  const isNumber =
    (spec.type === 'integer' || spec.type === 'number') && text.trim() !== '' && !Number.isNaN(Number(text));
  return isNumber ? Number(text) : text;
}
