import { LEARNERS, TREE_ALGORITHMS } from '@leafwise/tree-core/internal';
import type { Coverage } from '../../testing/leaf-coverage.ts';
import { measureCoverage, TRUTHS } from '../../testing/leaf-coverage.ts';
import { formatMarkdownRow, printHeader } from './comparison.ts';

const ROW_COUNTS = [300, 2000, 20_000];

/** Prints, for each learner, the range of coverage and width over the row counts and the simulated truths. */
export function printCoverage(): void {
  printHeader(['Learner', 'Task', 'Leaves covered, plain', 'Leaves covered', 'Top leaf covered', 'Width']);
  for (const algorithm of TREE_ALGORITHMS) {
    for (const [task, target] of [
      ['classification', 'y'],
      ['regression', 'amount'],
    ] as const) {
      if (!LEARNERS[algorithm].tasks.includes(task)) continue;
      const results = ROW_COUNTS.flatMap((rowCount) =>
        Object.keys(TRUTHS).map((truth) =>
          measureCoverage(truth, rowCount, { target, algorithm }, rowCount > 10_000 ? 20 : 60),
        ),
      );
      const formatRange = (key: keyof Coverage, format: (value: number) => string): string =>
        [Math.min, Math.max].map((select) => format(select(...results.map((result) => result[key])))).join('–');
      const formatRate = (key: keyof Coverage): string => `${formatRange(key, (value) => (100 * value).toFixed(0))}%`;
      const hasWidth = results.every(({ widthRatio }) => Number.isFinite(widthRatio));
      const width = hasWidth ? `${formatRange('widthRatio', (value) => value.toFixed(2))}×` : '-';
      console.log(
        formatMarkdownRow([
          algorithm,
          task,
          formatRate('plainLeaves'),
          formatRate('leaves'),
          formatRate('topLeaf'),
          width,
        ]),
      );
    }
  }
}
