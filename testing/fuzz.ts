import { LeafwiseError } from '@leafwise/tree-core';
import { createRandom } from '@leafwise/tree-core/internal';
import { expect } from 'vitest';
import { iterateFuzzCases, mutateBytes } from './mutator.ts';

const MAX_CASE_CPU_MS = 5000;
const MAX_CASE_BYTES = 512 * 2 ** 20;

/**
 * Runs `parse` on seeded mutations of `inputs`. Each case must return or throw a `LeafwiseError`, in bounded time and
 * memory, and both outcomes must occur.
 */
export async function expectRobustParser(
  inputs: readonly (string | Uint8Array)[],
  quickCount: number,
  parse: (bytes: Uint8Array) => unknown,
): Promise<void> {
  const failures = new Map<string, string>();
  const counts = { parsed: 0, rejected: 0 };
  for (const seed of iterateFuzzCases(quickCount)) {
    const random = createRandom(seed);
    const bytes = mutateBytes(Buffer.from(inputs[seed % inputs.length]), () => random.nextFloat());
    const [startUsage, startBytes] = [process.threadCpuUsage(), process.memoryUsage.rss()];
    try {
      try {
        await parse(bytes);
        counts.parsed++;
      } catch (error) {
        if (!(error instanceof LeafwiseError)) throw error;
        counts.rejected++;
      }
      expect(process.threadCpuUsage(startUsage).user / 1000).toBeLessThan(MAX_CASE_CPU_MS);
      expect(process.memoryUsage.rss() - startBytes).toBeLessThan(MAX_CASE_BYTES);
    } catch (error) {
      const { message, stack = '' } = error as Error;
      const frames = stack.split('\n').filter((line) => line.includes('/src/'));
      failures.getOrInsert(frames.slice(0, 2).join(), `seed ${seed}: ${message}${frames.slice(0, 4).join('')}`);
    }
  }
  if (process.env.LEAFWISE_FUZZ_SECONDS) console.info(counts);
  expect([...failures.values()]).toEqual([]);
  expect(Math.min(counts.parsed, counts.rejected)).toBeGreaterThan(quickCount / 50);
}
