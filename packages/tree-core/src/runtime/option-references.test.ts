import { expect, test } from 'vitest';
import { createOptionError } from './errors.ts';
import { formatOptionReferences, getReferencedOptions } from './option-references.ts';

test('rewrites the references to the options of an error and leaves other text in backticks', () => {
  const { message, details } = createOptionError('alpha', 'requires `prune: one-se`, not `age`.', 'prune');
  const formatFlag = (key, value) => (value ? `--${key} ${value}` : `--${key}`);
  expect(formatOptionReferences(message, getReferencedOptions(details), formatFlag)).toBe(
    '--alpha requires --prune one-se, not `age`.',
  );
});
