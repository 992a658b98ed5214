import { afterAll, expect, it, vi } from 'vitest';
import { numericColumn, tableFromColumns } from '../../table/create-table.ts';
import { parseFixedThresholds } from './fixed-thresholds.ts';

const table = tableFromColumns([numericColumn('d', [0], 'date')]);
const parseEdges = (edges: string) => parseFixedThresholds([`d:edges:${edges}`], table, Int32Array.of(0)).get('d');

afterAll(() => vi.unstubAllEnvs());

it.each(['America/New_York', 'Asia/Tokyo'])('reads date edges in UTC under TZ=%s', (zone) => {
  vi.stubEnv('TZ', zone);
  expect(parseEdges('2023:2024-02:2024/03/19:20 Mar 2024')).toEqual([
    Date.UTC(2023, 0),
    Date.UTC(2024, 1),
    Date.UTC(2024, 2, 19),
    Date.UTC(2024, 2, 20),
  ]);
  expect(parseEdges('2024-03-19T12:30:2024-03-20 08:00:15+02:00:2024-03-21')).toEqual([
    Date.UTC(2024, 2, 19, 12, 30),
    Date.UTC(2024, 2, 20, 6, 0, 15),
    Date.UTC(2024, 2, 21),
  ]);
});

it.each(['01/02/2024', '2024-02-30'])('rejects the edge %s', (edge) => {
  expect(() => parseEdges(edge)).toThrow(/must have the form/);
});
