import { join } from 'node:path';
import { OUTPUT_FORMATS, openTable, readTable, saveTable, writeTable } from '@leafwise/table-io';
import * as core from '@leafwise/tree-core';
import { computeCrossTab, EXPORT_FORMATS } from '@leafwise/tree-core/internal';
import { type Fixture, READ_ONLY_FORMATS, SMALL_TREE, TARGET as target } from './fixture.ts';

/**
 * One user operation in each interface. `FILE`, `MODEL` and `OUT` are placeholders for paths; in GraphQL, `MODEL` and
 * `STUMP` are ids.
 */
export interface Feature {
  readonly name: string;
  /** The format of `FILE`, if the library reads one. */
  readonly inputFormat?: string;
  readonly library?: (fixture: Fixture, file: string) => unknown;
  /** Arguments, with `_` for a space inside one. */
  readonly cli?: string;
  /**
   * A GraphQL operation, `POST route FILE` or `START`. A returned URL is downloaded. The dataset is named `generated`.
   */
  readonly graphql?: string;
  /** The closest SQL equivalent, on the table `generated`. */
  readonly duckdb?: string;
}

const QUERY = 'x0 > 0.3, x1 <= 1, x2 > 0';
const SEGMENT_COMMAND = `segment FILE ${QUERY.replaceAll(' ', '_')} --target y`;
const READ_BY_DUCKDB = ['csv', 'csv.gz', 'jsonl', 'json', 'parquet'];

const LEARNERS: Readonly<Record<string, core.LearnerOptions>> = {
  'CART, depth 8': SMALL_TREE,
  'CART, depth 8, pruned': { ...SMALL_TREE, prune: 'cost-complexity' },
  'ID3, depth 8': { algorithm: 'id3', maxDepth: 8 },
  'C4.5': { algorithm: 'c45' },
  CHAID: { algorithm: 'chaid' },
  auto: { algorithm: 'auto' },
  'forest of 5': { algorithm: 'forest', trees: 5 },
  'AdaBoost, 10 rounds': { algorithm: 'adaboost', trees: 10 },
  'boosting, 10 rounds': { algorithm: 'boost', trees: 10 },
  'naive Bayes': { algorithm: 'naive-bayes' },
};

export const formatFlags = (options: object): string =>
  Object.entries(options)
    .map(([name, value]) => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()} ${value}`)
    .join(' ');
const formatGraphqlLiteral = (options: object): string => JSON.stringify(options).replace(/"(\w+)":/g, '$1:');
const formatJobMutation = (call: string, fields = ''): string =>
  `mutation { ${call}, wait: true) { error { message } ${fields} } }`;
const formatDatasetQuery = (fields: string): string => `{ dataset(name: "generated") { ${fields} } }`;
const formatSegmentQuery = (fields: string): string =>
  formatDatasetQuery(`segment(query: "${QUERY}", target: "y") { ${fields} }`);
const formatModelQuery = (fields: string): string => `{ model(id: "MODEL") { ${fields} } }`;
const parseCondition = (table: core.Table): core.Condition => core.parseQuery(table, QUERY).condition;

// biome-ignore format: a feature is a line or two
export const FEATURES: readonly Feature[] = [
  { name: 'start', cli: '--version', graphql: 'START' },
  ...[...new Set([...OUTPUT_FORMATS, ...READ_ONLY_FORMATS])].map((format): Feature => ({
    name: `read ${format}`, inputFormat: format, library: (_, file) => readTable(file, { threads: 1 }),
    cli: 'segment FILE all_rows --target y', graphql: `POST /upload?filename=read.${format}&name=${format} FILE`,
    duckdb: READ_BY_DUCKDB.includes(format) ? "CREATE OR REPLACE TABLE copied AS FROM 'FILE'" : undefined,
  })),
  ...OUTPUT_FORMATS.filter((format) => format !== 'xlsx').map((format): Feature => ({
    name: `write ${format}`, library: ({ table, directory }) => writeTable(join(directory, `out.${format}`), table),
    cli: `segment FILE all_rows --target y --out OUT.${format}`, graphql: formatDatasetQuery(`rowsUrl(format: ${format})`),
    duckdb: `COPY generated TO 'OUT.${format}'`,
  })),
  { name: 'store and open', library: ({ table, directory }) => saveTable(join(directory, 'out'), table).then(() => openTable(join(directory, 'out'))) },
  { name: 'profile', library: ({ table }) => core.profileTable(table, { target }), cli: 'describe FILE --target y',
    graphql: formatDatasetQuery('profile(target: "y") { columns { distinct median byTarget { count } } }'), duckdb: 'SUMMARIZE generated' },
  { name: 'cross-tab', library: ({ table }) => computeCrossTab(table, 'x4', 'y'), cli: 'describe FILE --cross-tab x4,y',
    graphql: formatDatasetQuery('crossTab(rows: "x4", columns: "y") { __typename }') },
  { name: 'rank', library: ({ table }) => core.rankAttributes(table, { target }), cli: 'rank FILE --target y',
    graphql: formatDatasetQuery('rank(target: "y") { attributes { gain } }') },
  { name: 'gain curve', library: ({ table }) => core.gainCurve(table, 'x0', { target }), cli: 'rank FILE --target y --curve x0',
    graphql: formatDatasetQuery('gainCurve(column: "x0", target: "y") { gain }') },
  ...Object.entries(LEARNERS).map(([name, options]): Feature => ({
    name: `train ${name}`, library: ({ table }) => core.train(table, { target, ...options }),
    cli: `train FILE --target y ${formatFlags(options)} --out OUT.json`,
    graphql: formatJobMutation(`train(dataset: "generated", target: "y", options: ${formatGraphqlLiteral(options)}`),
  })),
  { name: 'evaluate, held out', library: ({ table }) => core.evaluate(table, { target, ...SMALL_TREE, holdout: 0.3 }),
    cli: `evaluate FILE --target y ${formatFlags(SMALL_TREE)} --holdout 0.3`,
    graphql: formatJobMutation(`evaluate(dataset: "generated", target: "y", options: ${formatGraphqlLiteral(SMALL_TREE)}, resampling: { holdout: 0.3 }`, 'evaluations { auc }') },
  { name: 'assess a model', library: ({ table, tree }) => core.assessModel(tree, table), graphql: formatModelQuery('assess(dataset: "generated") { __typename }') },
  { name: 'discover', library: ({ table }) => core.discover(table, { target }), cli: 'discover FILE --target y',
    graphql: formatJobMutation('discover(dataset: "generated", target: "y"') },
  { name: 'segment', library: ({ table }) => core.segmentCard(table, parseCondition(table), { target }), cli: SEGMENT_COMMAND,
    graphql: formatSegmentQuery('classes { probability }'), duckdb: `SELECT y, count(*) FROM generated WHERE ${QUERY.replaceAll(',', ' AND')} GROUP BY y` },
  { name: 'index for segments', library: ({ table }) => core.indexTable(table) },
  { name: 'contrast', library: ({ table }) => core.contrastSegment(table, parseCondition(table), { target }),
    cli: `${SEGMENT_COMMAND} --contrast`, graphql: formatSegmentQuery('contrast { __typename }') },
  { name: 'breakdown', library: ({ table }) => core.breakdownSegment(table, parseCondition(table), 'x4', { target }),
    cli: `${SEGMENT_COMMAND} --by x4`, graphql: formatSegmentQuery('breakdown(by: "x4") { rowCount }') },
  ...Object.entries({ 'filtered page': {}, 'sorted page': { sortBy: 'x4', offset: 1000 } }).map(([name, page]): Feature => ({
    name, library: ({ table }) => core.segmentRows(table, parseCondition(table), page),
    cli: `${SEGMENT_COMMAND} --rows 100 ${formatFlags(page)}`.trim(), graphql: formatSegmentQuery(`rows(page: ${formatGraphqlLiteral(page)}) { rows { cells } }`),
  })),
  { name: 'manual split', library: ({ table }) => core.editTree(core.startTree(table, { target }), table, { kind: 'split', node: 0 }),
    graphql: 'mutation { splitNode(model: "STUMP", version: 1, node: 0) { nodes { rowCount } } }' },
  { name: 'worked steps', library: ({ table, tree }) => core.workedSteps(tree, table, 1), cli: 'steps MODEL FILE --node 1',
    graphql: formatModelQuery('steps(node: 1) { weight }') },
  { name: 'leaf cards', library: ({ table, tree }) => core.leafSegments(tree, table), cli: 'leaves MODEL FILE',
    graphql: formatModelQuery('leafTable { __typename }') },
  { name: 'explain a row', cli: 'explain MODEL FILE --row 1', graphql: formatModelQuery('predict(row: 1) { prediction }') },
  { name: 'drift', library: ({ table, tree }) => core.treeDrift(tree, table), cli: 'drift MODEL FILE', graphql: formatModelQuery('drift(against: "generated") { __typename }') },
  { name: 'pruning path', library: ({ tree }) => core.pruningPath(tree), cli: 'inspect MODEL --path', graphql: formatModelQuery('pruningPath { alpha }') },
  { name: 'score', library: ({ table, tree }) => core.predict(tree, table), cli: 'predict MODEL FILE --out OUT.csv',
    graphql: formatJobMutation('scoreDataset(model: "MODEL", dataset: "generated"') },
  { name: 'save and load a model', library: ({ tree }) => core.parseModel(core.serializeModel(tree)), cli: 'inspect MODEL', graphql: 'POST /upload/model MODEL' },
  ...EXPORT_FORMATS.map((format): Feature => ({
    name: `export ${format}`, library: ({ tree }) => core.exportModel(tree, { format }),
    cli: `export MODEL --format ${format} --out OUT`, graphql: formatModelQuery(`exportUrl(options: { format: "${format}" })`),
  })),
];
