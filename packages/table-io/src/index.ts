export { translateFileError } from './file-errors.ts';
export type { NoticeKind, ReadNotice } from './notice.ts';
export * from './options.ts';
export * from './read-table.ts';
export * from './read-to-score.ts';
export type { TableSource } from './source/bytes.ts';
export * from './store/atomic-write.ts';
export * from './store/table-file.ts';
export * from './write/write-table.ts';
