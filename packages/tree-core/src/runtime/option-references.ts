/** Formats a reference to an option, with the value to set if the message names one. */
export type OptionFormatter = (key: string, value: string | undefined) => string;

/** Also matches double-quoted text, which is the user's and is skipped. */
const OPTION_REFERENCE = /"[^"]*"|`(\w+)(?:: ([^`]+))?`/g;

/**
 * A message refers to an option as `key` or `key: value`, in backticks, which is also the library's spelling. This
 * rewrites the references to `keys`, or all if it is null, in the spelling of another interface.
 */
export function formatOptionReferences(
  message: string,
  keys: readonly string[] | null,
  formatOption: OptionFormatter,
): string {
  return message.replace(OPTION_REFERENCE, (reference, key: string | undefined, value: string | undefined) =>
    key !== undefined && (keys?.includes(key) ?? true) ? formatOption(key, value) : reference,
  );
}

/** The keys that the `details` of an error carry: `option` is the one at fault, and `relatedOptions` any others. */
export function getReferencedOptions(details: Readonly<Record<string, unknown>>): string[] {
  return [details.option, details.relatedOptions].flat().filter((key) => typeof key === 'string');
}
