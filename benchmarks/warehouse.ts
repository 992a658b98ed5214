// Trains a tree on Trino's tpch.sf1.lineitem, with a coordinator and a separate worker, and prints the cost of each
// level.
// Run: node --conditions=leafwise-source benchmarks/warehouse.ts [DEPTH]
import { countLeaves, requireTree } from '@leafwise/tree-core/internal';
import { withWarehouseTable } from '@leafwise/warehouse';
import { startTrino } from '../testing/services/trino.ts';

const MEMORY_LIMIT_MEGABYTES = 500;
const maxDepth = Number(process.argv[2] ?? 3);
const ignore = ['orderkey', 'partkey', 'suppkey', 'comment'];

const cluster = await startTrino({ separateWorker: true });
try {
  const nodes = await cluster.query('SELECT coordinator FROM system.runtime.nodes');
  const location = { url: `trino://benchmark@127.0.0.1:${cluster.port}`, table: 'tpch.sf1.lineitem' };
  const start = performance.now();
  await withWarehouseTable(location, { ignore }, async (source) => {
    const { tree, features } = requireTree(
      await source.train(
        { target: 'returnflag', algorithm: 'cart', maxDepth },
        { onProgress: (done) => console.error(`${Math.round(100 * done)}%`) },
      ),
    );
    console.log(`${source.rowCount} rows, ${features.length} columns, ${nodes.rows.length} Trino nodes\n`);
    console.log('| Stage | Queries | Rows returned | kB returned | Seconds |\n| --- | --: | --: | --: | --: |');
    for (const { stage, queries, rows, bytes, seconds } of source.costs)
      console.log(`| ${stage} | ${queries} | ${rows} | ${(bytes / 1000).toFixed(1)} | ${seconds.toFixed(1)} |`);
    console.log(`\n${countLeaves(tree)} leaves in ${((performance.now() - start) / 1000).toFixed(0)} s`);
  });
} finally {
  await cluster.stop();
}
const megabytes = Math.round((process.resourceUsage().maxRSS * 1024) / 1e6);
console.log(`Peak memory of this process: ${megabytes} MB (limit ${MEMORY_LIMIT_MEGABYTES})`);
if (megabytes >= MEMORY_LIMIT_MEGABYTES) process.exitCode = 1;
