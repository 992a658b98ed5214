import { formatOptionReferences } from '@leafwise/tree-core/internal';
import { capitalize } from './format.ts';

/** The reading options that the forms present as the type of a column. */
const TYPE_LABELS = new Map([
  ['categorical', 'Category'],
  ['numeric', 'Number'],
  ['date', 'Date'],
  ['text', 'Free text'],
]);

const CHOICE_EXAMPLES = new Map([
  ['dmy', '31/01/2024'],
  ['mdy', '01/31/2024'],
  ['point', '1,234.5'],
  ['comma', '1.234,5'],
]);

export function formatChoiceLabel(choice: string): string {
  return CHOICE_EXAMPLES.has(choice) ? `${choice} (${CHOICE_EXAMPLES.get(choice)})` : choice;
}

/** The label of an option's form field. */
export function formatOptionLabel(key: string): string {
  return capitalize(key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));
}

/** Rewrites the option references of an error or a notice as the labels of the forms. */
export function formatMessage(message: string): string {
  return formatOptionReferences(message, null, (key, value) => {
    const type = TYPE_LABELS.get(key);
    return type ? `“Type: ${type}”` : `“${formatOptionLabel(key)}${value === undefined ? '' : `: ${value}`}”`;
  });
}
