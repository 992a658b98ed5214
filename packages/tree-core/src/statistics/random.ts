import { uniformFloat32 } from 'pure-rand/distribution/uniformFloat32';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

export interface Random {
  /** Uniform on [0, 1). */
  nextFloat(): number;
  /** Uniform on the integers from 0 to `count - 1`. */
  nextInt(count: number): number;
  /** Shuffles in place and returns its argument. */
  shuffle<Items extends { length: number; [index: number]: number }>(items: Items): Items;
}

/** The same seed gives the same sequence on every platform. */
export function createRandom(seed: number): Random {
  const generator = xoroshiro128plus(seed | 0);
  // Similar seeds give similar states; a jump decorrelates them.
  generator.jump();
  const nextInt = (count: number): number => uniformInt(generator, 0, count - 1);
  return {
    nextFloat: () => uniformFloat32(generator),
    nextInt,
    shuffle(items) {
      for (let last = items.length - 1; last > 0; last--) {
        const other = nextInt(last + 1);
        const item = items[last];
        items[last] = items[other];
        items[other] = item;
      }
      return items;
    },
  };
}

/** One seed per job, so that a job's random sequence does not depend on which thread runs it. */
export function drawSeeds(seed: number, count: number): number[] {
  const random = createRandom(seed);
  return Array.from({ length: count }, () => random.nextInt(2 ** 31));
}
