import { translateFileError } from '@leafwise/table-io/file-errors';
import { IMPORT_OPTIONS, LEARNER_OPTIONS, LeafwiseError, type OptionSpecs } from '@leafwise/tree-core';
import type { WeightOptions, WeightType } from '@leafwise/tree-core/internal';
import { describeWeighting, formatOptionReferences, getReferencedOptions } from '@leafwise/tree-core/internal';
import { formatFlag } from './flags.ts';
import { printJson, printNotice } from './output.ts';

const LEARNER_SPECS: OptionSpecs = LEARNER_OPTIONS;

const NOTICE_OPTIONS = [...Object.keys({ ...LEARNER_SPECS, ...IMPORT_OPTIONS }), 'member'];

/** The library options whose value the CLI reads from a file. */
const FILE_FLAGS = new Map([
  ['foldOfRow', '--fold-file'],
  ['testTable', '--test'],
]);

/** One item of a list flag, quoted for the flag's parser and for a POSIX shell. */
function quoteListItem(value: string): string {
  if (/^[\p{L}\p{N}_.-]+$/u.test(value)) return value;
  const item = value.includes(',') ? `"${value.replaceAll('"', '""')}"` : value;
  return `'${item.replaceAll("'", "'\\''")}'`;
}

/** Rewrites the references to the options `keys` as flags. */
export function formatMessage(message: string, keys: readonly string[]): string {
  return formatOptionReferences(message, keys, (key, value) => {
    const flag = FILE_FLAGS.get(key) ?? formatFlag(key, LEARNER_SPECS[key]);
    if (value === undefined || LEARNER_SPECS[key]?.type === 'boolean') return flag;
    // The value of `include` is a column name from the user's file.
    return `${flag} ${key === 'include' ? quoteListItem(value) : value}`;
  });
}

/** Applies `formatMessage` to the notices of a model or an analysis. */
export function formatNotices<T extends { readonly notices: readonly string[] }>(result: T): T {
  return { ...result, notices: result.notices.map((notice) => formatMessage(notice, NOTICE_OPTIONS)) };
}

/** `formatNotices` that also prints them. */
export function reportNotices<T extends { readonly notices: readonly string[] }>(result: T): T {
  const formatted = formatNotices(result);
  for (const notice of formatted.notices) printNotice(notice);
  return formatted;
}

/** States which weight type was inferred, for a result that has no notices of its own. */
export function reportWeighting({ weight, weightType }: WeightOptions, resolvedType: WeightType | null): void {
  if (weightType !== undefined && resolvedType === null)
    printNotice('--weight-type does not apply without --weight and was ignored.');
  if (weight !== undefined && weightType === undefined && resolvedType !== null)
    reportNotices({ notices: [describeWeighting({ name: weight, type: resolvedType })] });
}

function describeError(error: unknown): { code: string; message: string; details: object } {
  const { syscall, path = 'the output', message = error } = Object(error);
  const userError = translateFileError(error, syscall === 'write' ? 'write' : 'open', String(path));
  if (userError instanceof LeafwiseError) {
    const { code, details } = userError;
    return { code, message: formatMessage(userError.message, getReferencedOptions(details)), details };
  }
  const hint = 'Set LEAFWISE_DEBUG=1 for a stack trace.';
  return { code: 'INTERNAL_ERROR', message: `Internal error: ${message}. ${hint}`, details: {} };
}

/** EPIPE is a normal exit: the reader of the output, such as `head`, has closed it. */
export function exitWithError(error: unknown): never {
  if (Object(error).code === 'EPIPE') process.exit(0);
  const description = describeError(error);
  printNotice(description.message, 'error');
  // A usage error occurs before the flags are parsed.
  if (process.argv.find((arg) => arg === '--json' || arg === '--') === '--json') printJson({ error: description });
  if (process.env.LEAFWISE_DEBUG) console.error(error);
  process.exit(1);
}
