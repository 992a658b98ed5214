import { computeSum } from '../../statistics/impurity.ts';
import { isNumeric } from '../../table/table.ts';
import type { LeakOperations, SearchOperations } from '../definition/task-definition.ts';

export const CLASSIFICATION_SEARCH: SearchOperations<'classification'> & LeakOperations<'classification'> = {
  // With two classes, the rarer one determines the other.
  listSearchOutputs(stats) {
    const codes = [...stats.keys()]
      .filter((code) => stats[code] > 0)
      .sort((first, second) => stats[second] - stats[first]);
    return codes.length === 2 ? codes.slice(1) : codes;
  },
  countInformativeRows: (stats, code) => Math.min(stats[code], computeSum(stats) - stats[code]),
  getRowValue: ({ codes }, code, row) => Number(codes[row] === code),
  // The signed root of the continuity-corrected likelihood-ratio statistic, which unlike Pearson's holds for rare classes.
  computeZScore(subset, all, code, sign) {
    const [count, total] = [computeSum(subset), computeSum(all)];
    const expected = (count * all[code]) / total;
    const observed = subset[code] - sign / 2;
    if ((observed - expected) * sign <= 0) return 0;
    const cells = [
      [observed, expected],
      [count - observed, count - expected],
      [all[code] - observed, all[code] - expected],
      [total - count - all[code] + observed, total - count - all[code] + expected],
    ];
    return Math.sqrt(Math.max(0, 2 * computeSum(cells.map(([actual, mean]) => actual * Math.log(actual / mean)))));
  },
  computeConstantError(codes) {
    const counts = new Map<number, number>();
    for (const code of codes) counts.set(code, (counts.get(code) ?? 0) + 1);
    return codes.length - Math.max(...counts.values());
  },
  maxLeakErrorFraction: 0.05,
  // Either a category has no exception at all, or each class but one is marked by a single value, such as a blank or 0.
  isRestatedBy({ codes }, column, sample, maxError) {
    const cells = isNumeric(column) ? column.values : column.codes;
    const countErrors = (groups: Iterable<number[]>): number =>
      computeSum(
        Array.from(groups, (rows) => CLASSIFICATION_SEARCH.computeConstantError(rows.map((row) => codes[row]))),
      );
    const groups = [...Map.groupBy(sample, (row) => cells[row]).values()];
    if (!isNumeric(column) && countErrors(groups) === 0) return true;
    const classCount = new Set(sample.map((row) => codes[row])).size;
    groups.sort((first, second) => second.length - first.length);
    return (
      countErrors(
        [...groups.slice(0, classCount), groups.slice(classCount).flat()].filter(({ length }) => length > 0),
      ) < maxError
    );
  },
};
