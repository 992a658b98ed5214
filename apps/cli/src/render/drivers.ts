import type { DriverAnalysis } from '@leafwise/tree-core';
import type { Decomposition } from '@leafwise/tree-core/internal';
import { formatCount, formatNumber, formatPercent } from '@leafwise/tree-core/internal';
import { escapeInline } from '../terminal/output.ts';
import { formatTable } from '../terminal/text-table.ts';
import { formatDifference } from './rates.ts';
import { formatNullable } from './task/task-renderer.ts';

const MAX_LISTED_COLUMNS = 5;

function formatDecomposition(
  { before, after, contribution, mixEffect, rateEffect }: Decomposition,
  label: string | null,
): string[] {
  const formatRate = (rate: number | null): string =>
    formatNullable(rate, label === null ? formatNumber : formatPercent);
  return [
    ...[contribution, mixEffect, rateEffect].map((effect) =>
      formatDifference(
        { difference: label === null ? effect : Math.round(effect * 1e4) / 100, beyondChance: false },
        (value) => formatNumber(value, 3),
      ),
    ),
    ...[before, after].map(({ share }) => formatPercent(share)),
    ...[before, after].map(({ rate }) => formatRate(rate)),
  ];
}

function formatStability({ columns }: DriverAnalysis): string | false {
  const shifted = columns.filter(({ beyondChance }) => beyondChance).slice(0, MAX_LISTED_COLUMNS);
  if (shifted.length === 0)
    return columns.length > 0 && `None of the ${formatCount(columns.length, 'column')} shifted beyond chance.`;
  return formatTable(
    ['Column that shifted', 'Stability index'],
    shifted.map(({ name, psi }) => [name, formatNumber(psi, 3)]),
  );
}

export function formatDrivers(analysis: DriverAnalysis): (string | false)[] {
  const { sentence, drivers, remainder, label } = analysis;
  const outcome = label === null ? 'Mean' : 'Rate';
  const header = [
    label === null ? 'Contribution' : 'Points',
    'Mix',
    'Rate effect',
    'Share then',
    'now',
    `${outcome} then`,
    'now',
  ];
  const rows = [
    ...drivers.map((driver) => [driver.query, ...formatDecomposition(driver, label)]),
    ['The other rows', ...formatDecomposition(remainder, label)],
  ];
  return [
    escapeInline(sentence),
    drivers.length === 0
      ? 'The search found no segment whose rate or share changed more than that of the other rows.'
      : drivers.map((driver, index) => `${index + 1}. ${escapeInline(driver.sentence)}`).join('\n'),
    drivers.length > 0 && formatTable(['Segment', ...header], rows),
    formatStability(analysis),
  ];
}
