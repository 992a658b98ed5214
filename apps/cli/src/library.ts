/// <reference types="node" preserve="true" />

// The entry point of `import 'leafwise'`.
export { createTeam } from '@leafwise/compute/team';
export {
  READ_OPTIONS,
  type ReadNotice,
  type ReadOptions,
  type ReadResult,
  readTable,
  readTableToScore,
  type TableSource,
  writeTable,
} from '@leafwise/table-io';
export * from '@leafwise/tree-core';
export { listInputColumns } from '@leafwise/tree-core/internal';
