import type { Model } from '../../model/model.ts';
import { requireTree } from '../../model/model.ts';
import { appendOutputColumns } from '../../model/predict/prediction-table.ts';
import { NO_LEAF } from '../../model/predict/score-rows.ts';
import { getNodeEstimates } from '../../model/tree.ts';
import { takeCodes } from '../../runtime/gather.ts';
import { takeRows } from '../../table/rows.ts';
import type { Column, Table } from '../../table/table.ts';
import { MISSING_CODE } from '../../table/table.ts';
import { listRateLabels } from '../../task/registry.ts';
import { findBestTreatment, getGoalSign } from '../../task/treatment/effects.ts';
import { createNodeSegments } from '../segment/node-segments.ts';
import type { Campaign } from './plan-campaign.ts';

/** `probability` or, for a treatment model, the `best_treatment` and its `effect`. */
function createGainColumns(model: Model, { probabilities, leaves }: Campaign['list']): Column[] {
  const { target } = model;
  if (target.task !== 'treatment' || !leaves) return [{ name: 'probability', type: 'number', values: probabilities }];
  const { tree } = requireTree(model);
  const treatmentByNode = tree.parent.map((_, node) => findBestTreatment(target, getNodeEstimates(tree, node)));
  return [
    {
      name: 'best_treatment',
      type: 'category',
      codes: takeCodes(treatmentByNode, leaves),
      labels: listRateLabels(target),
    },
    { name: 'effect', type: 'number', values: probabilities.map((gain) => getGoalSign(target) * gain) },
  ];
}

/** The selected rows of `input` in order, with `probability`, `expected_profit` and, for a single tree, `segment`. */
export function createCampaignTable(model: Model, input: Table, { list }: Campaign): Table {
  const added: Column[] = [
    ...createGainColumns(model, list),
    { name: 'expected_profit', type: 'number', values: list.profits },
  ];
  if (model.kind === 'tree' && list.leaves) {
    const leaves = [...new Set(list.leaves)].filter((leaf) => leaf !== NO_LEAF);
    const codeByLeaf = new Map(leaves.map((leaf, code) => [leaf, code]));
    const labels = createNodeSegments(model, undefined, leaves).map(({ name, description }) => name ?? description);
    added.push({
      name: 'segment',
      type: 'text',
      labels,
      codes: list.leaves.map((leaf) => codeByLeaf.get(leaf) ?? MISSING_CODE),
    });
  }
  return appendOutputColumns(takeRows(input, list.rows), added);
}
