import type { Feature } from '../../model/model.ts';
import { MARKERS } from '../../table/text/missing-markers.ts';
import { trimCell } from '../../table/text/normalize.ts';
import { listSentinels } from '../../table/text/read-value.ts';
import type { LabelRules } from '../model-terms/input-rules.ts';
import { createLabelRules, listSuffixedKeys } from '../model-terms/input-rules.ts';
import { INVALID_XML_CHARACTER } from '../text/markup.ts';
import type { Attributes } from './xml.ts';
import { escapeXml, renderElement } from './xml.ts';

/** Replaces the spaces of a key, because a consumer would trim a constant that is only a space. */
const SPACE_SUBSTITUTE = '␣';

/** The elements that declare one feature. */
export interface InputField {
  /** The field that predicates test. */
  readonly name: string;
  readonly dataField: string;
  readonly miningField: string;
  readonly derivedFields: readonly string[];
}

export function getTypeAttributes(isLabel: boolean): Attributes {
  return isLabel ? { optype: 'categorical', dataType: 'string' } : { optype: 'continuous', dataType: 'double' };
}

/** Consumers handle unlisted labels differently, so each is replaced by this label, which no split tests. */
function createUnseenLabel({ labels }: Feature): string {
  let label = '(unseen)';
  while (labels.includes(label)) label += '_';
  return label;
}

function renderApply(name: string, ...operands: string[]): string {
  return renderElement('Apply', { function: name }, operands);
}

function renderFieldRef(field: string): string {
  return renderElement('FieldRef', { field });
}

function renderConstant(value: string | number): string {
  return `<Constant dataType="${typeof value === 'string' ? 'string' : 'double'}">${escapeXml(String(value))}</Constant>`;
}

function renderIsIn(operand: string, values: Iterable<string | number>, name = 'isIn'): string {
  return renderApply(name, operand, ...Array.from(values, renderConstant));
}

/** The label of the first entry that lists `operand`, as a missing value if none does. */
function renderLookup(field: string, pairs: readonly (readonly [text: string, label: string])[]): string {
  const rows = pairs.map(
    ([text, label]) => `<row><text>${escapeXml(text)}</text><label>${escapeXml(label)}</label></row>`,
  );
  return renderElement('MapValues', { outputColumn: 'label', dataType: 'string' }, [
    renderElement('FieldColumnPair', { field, column: 'text' }),
    renderElement('InlineTable', {}, rows),
  ]);
}

/**
 * `createLabelMatcher` as derived fields, without Unicode normalization. Consumers trim the text of elements, so the
 * lookups are by trimmed text.
 */
function deriveLabel(
  feature: Feature,
  rules: LabelRules,
  derive: (suffix: string, expression: string) => string,
): string {
  const replace = (operand: string, pattern: string, text: string): string =>
    renderApply('replace', operand, renderConstant(pattern), renderConstant(text));
  const text = derive('text', replace(renderFieldRef(feature.name), String.raw`^[\s\xa0]*([\s\S]*?)[\s\xa0]*$`, '$1'));
  const spaced = replace(renderFieldRef(text), String.raw`[\s\xa0]+`, SPACE_SUBSTITUTE);
  const key = derive('key', rules.isCaseSensitive ? spaced : renderApply('lowercase', spaced));
  const isRepresentable = ([spelling]: readonly [string, string]): boolean =>
    spelling !== '' && !INVALID_XML_CHARACTER.test(spelling);
  const spellings = new Map(rules.bySpelling.map(([spelling, label]) => [trimCell(spelling), label]));
  const keys = listSuffixedKeys(rules).map(
    ([spelling, label]) => [spelling.replaceAll(' ', SPACE_SUBSTITUTE), label] as const,
  );
  const bySpelling = renderFieldRef(derive('spelling', renderLookup(text, [...spellings].filter(isRepresentable))));
  const byKey = renderFieldRef(derive('match', renderLookup(key, keys.filter(isRepresentable))));
  const isMarker = renderApply(
    'and',
    renderIsIn(renderApply('lowercase', renderFieldRef(text)), MARKERS),
    renderIsIn(renderFieldRef(text), rules.notMissing, 'isNotIn'),
  );
  // An empty constant denotes a missing value, so empty text is tested by its length.
  const isEmpty = renderApply('equal', renderApply('stringLength', renderFieldRef(text)), renderConstant(0));
  const markers = rules.missing.filter((marker) => marker !== '');
  const isPresent = renderApply(
    'not',
    renderApply('or', isEmpty, isMarker, ...(markers.length > 0 ? [renderIsIn(renderFieldRef(text), markers)] : [])),
  );
  const orElse = (value: string, fallback: string): string =>
    renderApply('if', renderApply('isNotMissing', value), value, fallback);
  const matched = renderApply('if', isPresent, orElse(byKey, renderConstant(createUnseenLabel(feature))));
  return derive(
    'label',
    renderApply('if', renderApply('isNotMissing', renderFieldRef(feature.name)), orElse(bySpelling, matched)),
  );
}

/** The value of a numeric feature, or a missing value if it is infinite or a sentinel. */
function renderMaskedValue({ name }: Feature, sentinels: readonly number[]): string {
  const isFiniteValue = renderApply(
    'lessOrEqual',
    renderApply('abs', renderFieldRef(name)),
    renderConstant(Number.MAX_VALUE),
  );
  const isValue =
    sentinels.length > 0
      ? renderApply('and', isFiniteValue, renderIsIn(renderFieldRef(name), sentinels, 'isNotIn'))
      : isFiniteValue;
  return renderApply('if', isValue, renderFieldRef(name));
}

/** `reserveName` returns a field name that is not in use. */
export function createInputField(feature: Feature, reserveName: (preferredName: string) => string): InputField {
  const { name, type, labels, input } = feature;
  const dataAttributes = { name, ...getTypeAttributes(type === 'category') };
  const derivedFields: string[] = [];
  const derive = (suffix: string, expression: string): string => {
    const attributes = { ...dataAttributes, name: reserveName(`${name} (${suffix})`) };
    derivedFields.push(renderElement('DerivedField', attributes, [expression]));
    return attributes.name;
  };
  if (type !== 'category') {
    return {
      name: input ? derive('value', renderMaskedValue(feature, listSentinels(type, input))) : name,
      dataField: renderElement('DataField', dataAttributes),
      miningField: renderElement('MiningField', { name, ...(input && { invalidValueTreatment: 'asMissing' }) }),
      derivedFields,
    };
  }
  const rules = createLabelRules(feature);
  // The lookups cannot represent a label with surrounding whitespace, which only a table built in code has.
  if (!rules || labels.length === 0 || labels.some((label) => label === '' || label !== trimCell(label))) {
    const unseen = createUnseenLabel(feature);
    return {
      name,
      dataField: renderElement(
        'DataField',
        dataAttributes,
        [...labels, unseen].map((value) => renderElement('Value', { value })),
      ),
      miningField: renderElement('MiningField', {
        name,
        invalidValueTreatment: 'asValue',
        invalidValueReplacement: unseen,
      }),
      derivedFields: [],
    };
  }

  return {
    name: deriveLabel(feature, rules, derive),
    dataField: renderElement('DataField', dataAttributes),
    miningField: renderElement('MiningField', { name }),
    derivedFields,
  };
}
