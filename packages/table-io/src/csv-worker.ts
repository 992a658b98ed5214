import { parentPort, workerData } from 'node:worker_threads';
import { parseBlock } from './csv/parse-block.ts';

parentPort?.on('message', (fragments: string[]) => {
  const block = parseBlock(fragments, workerData);
  const arrays = [block.lines, ...block.chunks.flatMap(({ values, formats }) => [values, formats])];
  const transferList = arrays.map((array) => array.buffer as ArrayBuffer);
  parentPort?.postMessage(block, transferList);
});
