import { expect, test } from 'vitest';
import { formatGridCell } from './format-grid-cell.ts';

test.each([
  [1.2345678912345e-7, '1.234568e-7'],
  [-0.12345678912345, '-0.12345679'],
  [123456789012.5, '1.2346e+11'],
  [1234567890123, '1234567890123'],
  [19.99, '19.99'],
  ['0.123456789012345', '0.123456789012345'],
  [null, 'missing'],
])('formats %s as %s', (cell, expected) => expect(formatGridCell(cell)).toBe(expected));
