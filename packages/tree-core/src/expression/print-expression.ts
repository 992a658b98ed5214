import { formatDate } from '../table/cells.ts';
import type { Call, Constant, Expression } from '../table/expression.ts';
import { quoteColumn } from './quote.ts';
import { isNamedFunction } from './signatures.ts';

const PRECEDENCE = { or: 1, and: 2, not: 3, comparison: 4, sum: 5, product: 6, sign: 7, atom: 8 } as const;

interface Printed {
  readonly text: string;
  readonly precedence: number;
}

/** Text is in single quotes, so that it cannot be read as a column. */
function printConstant({ type, value }: Constant): string {
  if (value === null) return 'missing';
  if (typeof value === 'string') return `'${value.replaceAll("'", "''")}'`;
  return type === 'date' ? formatDate(value) : String(value);
}

function printOperand(expression: Expression, minPrecedence: number): string {
  const { text, precedence } = printNode(expression);
  return precedence < minPrecedence ? `(${text})` : text;
}

/** In a comparison a date without a time covers its whole day, so midnight is written out. */
function printComparand(expression: Expression): string {
  const text = printOperand(expression, PRECEDENCE.sum);
  const isDay = expression.kind === 'constant' && expression.type === 'date' && /^[\d-]+$/.test(text);
  return isDay ? `${text}T00:00:00Z` : text;
}

function printCall({ name, operands }: Call): Printed {
  const [first, ...rest] = operands;
  const printList = (items: readonly Expression[]): string => items.map(printExpression).join(', ');
  switch (name) {
    case 'to_label':
    case 'to_number':
      return printNode(first);
    case 'or':
    case 'and': {
      const precedence = PRECEDENCE[name];
      return { text: operands.map((operand) => printOperand(operand, precedence + 1)).join(` ${name} `), precedence };
    }
    case 'not':
      return { text: `not (${printExpression(first)})`, precedence: PRECEDENCE.not };
    case 'is_missing':
      return { text: `${printComparand(first)} is missing`, precedence: PRECEDENCE.comparison };
    case 'in': {
      const test = rest.length === 1 ? `= ${printList(rest)}` : `in (${printList(rest)})`;
      return { text: `${printComparand(first)} ${test}`, precedence: PRECEDENCE.comparison };
    }
    case 'negate':
      return { text: `-${printOperand(first, PRECEDENCE.atom)}`, precedence: PRECEDENCE.sign };
    case '+':
    case '-':
    case '*':
    case '/': {
      const precedence = name === '+' || name === '-' ? PRECEDENCE.sum : PRECEDENCE.product;
      return {
        text: `${printOperand(first, precedence)} ${name} ${printOperand(rest[0], precedence + 1)}`,
        precedence,
      };
    }
    default:
      return isNamedFunction(name)
        ? { text: `${name}(${printList(operands)})`, precedence: PRECEDENCE.atom }
        : { text: operands.map(printComparand).join(` ${name} `), precedence: PRECEDENCE.comparison };
  }
}

function printNode(expression: Expression): Printed {
  if (expression.kind === 'call') return printCall(expression);
  const text = expression.kind === 'column' ? quoteColumn(expression.name) : printConstant(expression);
  return { text, precedence: PRECEDENCE.atom };
}

/** The canonical text, which parses back to the same values. */
export function printExpression(expression: Expression): string {
  return printNode(expression).text;
}

/** `printExpression` for the left side of a test, where a condition needs parentheses. */
export function printSubject(expression: Expression): string {
  return printOperand(expression, PRECEDENCE.sum);
}
