import type { Feature, TreeModel } from '../../model/model.ts';
import { listUsedFeatures } from '../../model/predict/bind-features.ts';
import { createEstimate } from '../../model/predict/estimate.ts';
import { computeTreeDepth, getChildren, getNodeEstimates, isLeaf, type Split, splitAt } from '../../model/tree.ts';
import { formatNames } from '../../runtime/names.ts';
import { NUMERIC_LABEL } from '../../table/text/match-label.ts';
import { getClasses } from '../../task/registry.ts';
import { type Exporter, INTERCHANGE_TASKS, SINGLE_TREE } from '../exporter.ts';
import { findMainChildren } from '../model-terms/decision-list.ts';
import { hasOnlyWholeRows } from '../model-terms/fractional-rows.ts';
import { describeUnparsedInputs } from '../model-terms/input-rules.ts';
import { createInputField, getTypeAttributes } from './input-fields.ts';
import type { Attributes } from './xml.ts';
import { renderElement } from './xml.ts';

/** XML parsers limit nesting to between 100 and 256 levels, so a deeper tree is written as nested decision lists. */
const MAX_NESTING_DEPTH = 64;

function renderCompoundPredicate(booleanOperator: 'and' | 'or', parts: readonly string[]): string {
  if (parts.length === 0) return booleanOperator === 'and' ? '<True/>' : '<False/>';
  return parts.length === 1 ? parts[0] : renderElement('CompoundPredicate', { booleanOperator }, parts);
}

/** Never evaluates to UNKNOWN, so the result does not depend on a consumer's missing value strategy. */
function renderPredicate({ name: field, labels }: Feature, split: Split, branch: number): string {
  const present = renderElement('SimplePredicate', { field, operator: 'isNotMissing' });
  const missing = renderElement('SimplePredicate', { field, operator: 'isMissing' });
  if (split.kind === 'presence') return branch === 0 ? present : missing;
  const renderComparison = (operator: string, value: string | number): string =>
    renderElement('SimplePredicate', { field, operator, value });
  const tests: string[] = [];
  if (split.kind === 'cuts') {
    if (branch > split.cuts.length) return missing;
    if (branch > 0) tests.push(renderComparison('greaterThan', split.cuts[branch - 1]));
    if (branch < split.cuts.length) tests.push(renderComparison('lessOrEqual', split.cuts[branch]));
  } else if (branch === split.otherBranch) {
    const otherCodes = split.groups.filter((_, other) => other !== branch).flat();
    for (const code of otherCodes) tests.push(renderComparison('notEqual', labels[code]));
  } else {
    const matches = split.groups[branch].map((code) => renderComparison('equal', labels[code]));
    tests.push(renderCompoundPredicate('or', matches));
  }
  return branch === split.missingBranch
    ? renderCompoundPredicate('or', [missing, renderCompoundPredicate('and', tests)])
    : renderCompoundPredicate('and', [present, ...tests]);
}

/** `features` are named by the fields that predicates test. */
function renderNodes(model: TreeModel, features: readonly Feature[]): string {
  const { tree, target } = model;
  const main = computeTreeDepth(tree) > MAX_NESTING_DEPTH ? findMainChildren(tree) : null;
  const renderNode = (node: number, test: string): string => {
    const children: string[] = [];
    for (let current = node, split = splitAt(tree, current); split; split = splitAt(tree, current)) {
      const next: number = main && !isLeaf(tree, main[current]) ? main[current] : -1;
      for (const [branch, child] of getChildren(tree, current).entries()) {
        if (child !== next) children.push(renderNode(child, renderPredicate(features[split.feature], split, branch)));
      }
      if (next < 0) break;
      current = next;
    }
    const { prediction, estimates } = createEstimate(model, getNodeEstimates(tree, node));
    const distribution = getClasses(target).map((value, code) =>
      renderElement('ScoreDistribution', {
        value,
        recordCount: tree.stats[node * tree.statCount + code],
        probability: estimates[code],
      }),
    );
    const attributes = { id: node, score: prediction, recordCount: tree.cover[node] };
    return renderElement('Node', attributes, [test, ...distribution, ...children]);
  };
  return renderNode(0, '<True/>');
}

/** A PMML 4.4 `TreeModel`. */
function renderPmml(model: TreeModel): string {
  const { target } = model;
  const classes = getClasses(target);
  const usedFeatures = listUsedFeatures(model);
  const usedNames = new Set([target.name, ...usedFeatures.map(({ name }) => name)]);
  const reserveName = (preferredName: string): string => {
    let name = preferredName;
    while (usedNames.has(name)) name += '_';
    usedNames.add(name);
    return name;
  };
  const fieldByFeature = new Map(usedFeatures.map((feature) => [feature, createInputField(feature, reserveName)]));
  const inputs = [...fieldByFeature.values()];
  const derivedFields = inputs.flatMap((input) => input.derivedFields);
  const renderOutputField = (preferredName: string, isLabel: boolean, attributes: Attributes): string =>
    renderElement('OutputField', { name: reserveName(preferredName), ...getTypeAttributes(isLabel), ...attributes });
  const document = renderElement('PMML', { xmlns: 'http://www.dmg.org/PMML-4_4', version: '4.4' }, [
    renderElement('Header', {}, [renderElement('Application', { name: 'Leafwise' })]),
    renderElement('DataDictionary', {}, [
      ...inputs.map(({ dataField }) => dataField),
      renderElement(
        'DataField',
        { name: target.name, ...getTypeAttributes(classes.length > 0) },
        classes.map((value) => renderElement('Value', { value })),
      ),
    ]),
    ...(derivedFields.length > 0 ? [renderElement('TransformationDictionary', {}, derivedFields)] : []),
    renderElement('TreeModel', { functionName: target.task }, [
      renderElement('MiningSchema', {}, [
        ...inputs.map(({ miningField }) => miningField),
        renderElement('MiningField', { name: target.name, usageType: 'target' }),
      ]),
      renderElement('Output', {}, [
        renderOutputField('prediction', classes.length > 0, { feature: 'predictedValue' }),
        ...classes.map((value) => renderOutputField(`p_${value}`, false, { feature: 'probability', value })),
        renderOutputField('leaf', true, { feature: 'entityId' }),
      ]),
      renderNodes(
        model,
        model.features.map((feature) => ({ ...feature, name: fieldByFeature.get(feature)?.name ?? feature.name })),
      ),
    ]),
  ]);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${document}\n`;
}

function listPmmlLimitations(model: TreeModel): string[] {
  const features = listUsedFeatures(model);
  const needsNormalization = (label: string): boolean => /[^\0-\x7f]/.test(label) || NUMERIC_LABEL.test(label);
  const names = features.filter(({ labels }) => labels.some(needsNormalization)).map(({ name }) => name);
  const notice = `PMML matches a label of ${formatNames(names)} in another Unicode form or number notation only if the training data had that spelling.`;
  return [...(names.length > 0 ? [notice] : []), ...describeUnparsedInputs('PMML', features)];
}

export const PMML_EXPORTER: Exporter<TreeModel> = {
  ...SINGLE_TREE,
  tasks: INTERCHANGE_TASKS,
  mediaType: 'application/xml',
  extension: 'pmml',
  needsRawFeatures: true,
  requirement: 'a single tree that sends each row down one branch, which C4.5 does not for a missing or unseen value',
  supports: (model): model is TreeModel => model.kind === 'tree' && hasOnlyWholeRows(model),
  write: renderPmml,
  listLimitations: listPmmlLimitations,
};
