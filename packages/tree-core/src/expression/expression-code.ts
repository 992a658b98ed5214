import type { Call, Expression } from '../table/expression.ts';
import type { CodeLanguage } from './code-functions.ts';
import { CODE_FUNCTIONS } from './code-functions.ts';
import { createConstant } from './create-call.ts';
import { getHourLength, getRounding } from './kernels.ts';
import { listNodes } from './sources.ts';
import { foldCase, getConstants, getEnumeration, listBandLabels } from './value-labels.ts';

/** A column for the exported code to compute. */
interface DerivedCell {
  readonly name: string;
  readonly expression: Expression;
}

interface LanguageSyntax {
  readonly missing: string;
  /** Defines `Value`, `isMissing`, `getCell` and `makeStrict`, in the language's own case. */
  readonly prelude: string;
  readonly strictWrapper: string;
  toIdentifier(id: string): string;
  renderNumber(value: number): string;
  renderDefinition(identifier: string, value: string): string;
  renderEntryPoint(entries: readonly string[]): string;
}

const SYNTAX: Readonly<Record<CodeLanguage, LanguageSyntax>> = {
  typescript: {
    missing: 'NaN',
    prelude: `/** A condition is 1 or 0, a date is milliseconds since 1970, and NaN is missing. */
type Value = string | number;

function isMissing(value: Value): boolean {
  return Number.isNaN(value);
}

function getCell(cells: Cells, column: string): Value {
  return cells.get(column) ?? NaN;
}`,
    strictWrapper: `/** The result is missing if an operand is, or if it is not finite. */
function makeStrict<Operands extends Value[]>(compute: (...operands: Operands) => Value | boolean) {
  return (...operands: Value[]): Value => {
    const result = operands.some(isMissing) ? NaN : compute(...(operands as Operands));
    return typeof result === 'string' ? result : Number.isFinite(Number(result)) ? Number(result) : NaN;
  };
}`,
    toIdentifier: (id) => id,
    renderNumber: String,
    renderDefinition: (identifier, value) => `const ${identifier} = ${value};`,
    renderEntryPoint: (entries) => `function deriveCells(cells: Cells): Cells {
  const derived: [column: string, value: Value][] = [
${entries.map((entry) => `    [${entry}],\n`).join('')}  ];
  for (const [column, value] of derived) if (!isMissing(value)) cells.set(column, value);
  return cells;
}`,
  },
  python: {
    missing: 'math.nan',
    prelude: `def _is_missing(value):
    """A condition is 1 or 0, a date is milliseconds since 1970, and NaN is missing."""
    return value != value


def _get_cell(cells, column):
    return math.nan if cells.get(column) is None else cells[column]`,
    strictWrapper: `def _make_strict(compute):
    """The result is missing if an operand is, or if it is not finite."""

    def apply(*operands):
        result = math.nan if any(map(_is_missing, operands)) else compute(*operands)
        return result if isinstance(result, str) else float(result) if math.isfinite(result) else math.nan

    return apply`,
    toIdentifier: (id) => `_${id.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}`,
    // Python's integers are exact, so they would not round as doubles do.
    renderNumber: (value) => (/[.e]/.test(String(value)) ? String(value) : `${value}.0`),
    renderDefinition: (identifier, value) => `${identifier} = ${value}`,
    renderEntryPoint: (entries) => `def _derive_cells(cells):
    derived = [
${entries.map((entry) => `        (${entry}),\n`).join('')}    ]
    return {**cells, **{column: value for column, value in derived if not _is_missing(value)}}`,
  },
};

/** The arguments of a call in the exported code, which takes some constants precomputed. */
function listArguments(call: Call): readonly Expression[] {
  const [first, ...rest] = call.operands;
  const withConstants = (values: readonly (number | string)[]): Expression[] => [
    first,
    ...values.map((value) => createConstant(value)),
  ];
  switch (call.name) {
    case 'round': {
      const { multiplier, divisor, limit } = getRounding(call);
      return withConstants([multiplier, divisor, limit]);
    }
    case 'hour':
      return withConstants([getHourLength(call)]);
    case 'to_label':
      return withConstants([getEnumeration(call).first, ...getEnumeration(call).labels]);
    case 'bands':
      return [
        first,
        ...listBandLabels(call).flatMap((label, band) => [createConstant(label), ...rest.slice(band, band + 1)]),
      ];
    case 'contains':
    case 'starts_with':
    case 'ends_with':
      return withConstants(getConstants<string>(call).map(foldCase));
    default:
      return call.operands;
  }
}

/** A name or label appears only as a JSON string, which is a string literal in both languages. */
function renderNodeCode(expression: Expression, syntax: LanguageSyntax): string {
  if (expression.kind === 'column')
    return `${syntax.toIdentifier('getCell')}(cells, ${JSON.stringify(expression.name)})`;
  if (expression.kind === 'call') {
    const operands = listArguments(expression).map((operand) => renderNodeCode(operand, syntax));
    return `${syntax.toIdentifier(CODE_FUNCTIONS[expression.name].id)}(${operands.join(', ')})`;
  }
  const { value } = expression;
  return value === null
    ? syntax.missing
    : typeof value === 'string'
      ? JSON.stringify(value)
      : syntax.renderNumber(value);
}

/**
 * The blocks of code that define `deriveCells` or `_derive_cells`, which adds `columns` to the raw cells of a row. Only
 * the functions that they use are included.
 */
export function renderDerivationCode(columns: readonly DerivedCell[], language: CodeLanguage): string[] {
  const syntax = SYNTAX[language];
  const nodes = columns.flatMap(({ expression }) => listNodes(expression));
  const functions = [...new Set(nodes.flatMap((node) => (node.kind === 'call' ? [CODE_FUNCTIONS[node.name]] : [])))];
  const definitions = functions.map(({ id, isStrict, [language]: source }) =>
    syntax.renderDefinition(
      syntax.toIdentifier(id),
      isStrict ? `${syntax.toIdentifier('makeStrict')}(${source})` : source,
    ),
  );
  return [
    syntax.prelude,
    functions.some(({ isStrict }) => isStrict) ? syntax.strictWrapper : '',
    definitions.join('\n'),
    syntax.renderEntryPoint(
      columns.map(({ name, expression }) => `${JSON.stringify(name)}, ${renderNodeCode(expression, syntax)}`),
    ),
  ];
}
