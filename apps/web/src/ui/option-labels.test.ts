import { expect, test } from 'vitest';
import { formatMessage } from './option-labels.ts';

test.each([
  ['`categorical` reads it as labels.', '“Type: Category” reads it as labels.'],
  ['Set `dateOrder: dmy` or `maxDepth`.', 'Set “Date order: dmy” or “Max depth”.'],
  ['The column "a `text` b" is empty.', 'The column "a `text` b" is empty.'],
])('formats %s', (message, expected) => expect(formatMessage(message)).toBe(expected));
