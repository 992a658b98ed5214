import { createRandom } from '@leafwise/tree-core/internal';

/** Numeric columns `x0`, `x1`, ..., a category `zone`, and a target `y` that depends on them with noise. */
export function generateCsv(rowCount: number, numericColumnCount = 4, seed = 1): string {
  const random = createRandom(seed);
  const lines = [[...Array.from({ length: numericColumnCount }, (_, index) => `x${index}`), 'zone', 'y'].join(',')];
  for (let row = 0; row < rowCount; row++) {
    const values = Array.from({ length: numericColumnCount }, () => random.nextInt(100_000) / 1000);
    const zone = random.nextInt(4);
    const probability = 0.1 + (values[0] > 60 ? 0.4 : 0) + (zone === 0 ? 0.25 : 0) + values[1] / 500;
    lines.push(
      [...values, ['north', 'south', 'east', 'west'][zone], random.nextFloat() < probability ? 'yes' : 'no'].join(','),
    );
  }
  return `${lines.join('\n')}\n`;
}
