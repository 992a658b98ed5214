import { findFirstIndex } from '../../statistics/bisect.ts';
import type { Moments } from '../../statistics/difference.ts';
import type { Bitset } from '../../table/bitmap/bitset.ts';
import { bitsetToRows, subtractBitsets } from '../../table/bitmap/bitset.ts';
import type { Rows } from '../../table/table.ts';
import type { ChangeScores } from './change-test.ts';
import type { Periods } from './periods.ts';

/** A segment grew or shrank in a way that matters only if its rate differs from that of the other rows by this z-score. */
const MIN_RATE_CONTRAST = 3;

/** A set of rows in one period. */
export interface PeriodStats {
  /** Its fraction of the period's weight. */
  readonly share: number;
  /** The rate of the class, or the mean; null without rows. */
  readonly rate: number | null;
}

/** A segment's part of the overall change. */
export interface Decomposition {
  readonly before: PeriodStats;
  readonly after: PeriodStats;
  /** `mixEffect + rateEffect`. */
  readonly contribution: number;
  /** The change of its share, times the distance of its mean rate from the overall mean rate. */
  readonly mixEffect: number;
  /** The change of its rate, times its mean share. */
  readonly rateEffect: number;
}

function computeMoments({ values, weights }: Periods, rows: Rows): Moments {
  let [weight, mean, sumSquaredDeviations] = [0, 0, 0];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    if (weights[row] === 0) continue;
    const deviation = values[row] - mean;
    weight += weights[row];
    mean += (deviation * weights[row]) / weight;
    sumSquaredDeviations += weights[row] * deviation * (values[row] - mean);
  }
  return { weight, mean, sumSquaredDeviations };
}

function computePeriodStats(periods: Periods, bits: Bitset): PeriodStats[] {
  const { beforeCount, table } = periods;
  const rows = bitsetToRows(bits);
  const boundary = findFirstIndex(rows.length, (index) => rows[index] >= beforeCount);
  return [rows.subarray(0, boundary), rows.subarray(boundary)].map((periodRows, period) => {
    const { weight, mean } = computeMoments(periods, periodRows);
    return {
      share: weight / (period === 0 ? beforeCount : table.rowCount - beforeCount),
      rate: weight > 0 ? mean : null,
    };
  });
}

/**
 * Kitagawa's (1955) decomposition, with rates measured from `meanRate`, the mean of the two overall rates. Over a partition
 * the contributions sum to the overall change. A segment that one period lacks has only a mix effect.
 */
export function decomposeChange(periods: Periods, bits: Bitset, meanRate: number): Decomposition {
  const [before, after] = computePeriodStats(periods, bits);
  const [beforeRate, afterRate] = [before.rate ?? after.rate ?? meanRate, after.rate ?? before.rate ?? meanRate];
  const mixEffect = (after.share - before.share) * ((beforeRate + afterRate) / 2 - meanRate);
  const rateEffect = ((before.share + after.share) / 2) * (afterRate - beforeRate);
  return { before, after, contribution: mixEffect + rateEffect, mixEffect, rateEffect };
}

/** The size of a segment's rate effect, or of its mix effect against the rest of `all`; 0 if its rate is like theirs. */
export function measureEffect(periods: Periods, kind: ChangeScores['kind'], bits: Bitset, all: Bitset): number {
  const [inside, outside] = [bits, subtractBitsets(all.slice(), bits)].map((part) =>
    computeMoments(periods, bitsetToRows(part)),
  );
  const { mixEffect, rateEffect } = decomposeChange(periods, bits, outside.mean);
  if (kind === 'rate') return Math.abs(rateEffect);
  const variance = (inside.sumSquaredDeviations + outside.sumSquaredDeviations) / (inside.weight + outside.weight);
  const standardError = Math.sqrt(variance / inside.weight + variance / outside.weight);
  return Math.abs(inside.mean - outside.mean) >= MIN_RATE_CONTRAST * standardError ? Math.abs(mixEffect) : 0;
}
