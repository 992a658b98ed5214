import type { Discovery, HonestLeaf, TargetSummary } from '@leafwise/tree-core';
import type { StoredEvaluation } from '../operations/evaluation.ts';
import type { JobRow } from '../storage/database.ts';
import type { Services } from './services.ts';

// Release 0.1.0 stored job results without weight fields. Its discoveries and leaf statistics were never weighted.

function withSummaryWeights<Summary extends TargetSummary>(summary: Summary): Summary {
  if (summary.weightType !== undefined) return summary;
  return {
    ...summary,
    weight: summary.weight ?? summary.rowCount - summary.missingTarget,
    weightType: null,
    ...('share' in summary && { weightShare: summary.share }),
    ...('classes' in summary && { classes: summary.classes.map((rate) => ({ ...rate, weight: rate.count })) }),
  };
}

export async function getDiscovery({ jobs }: Services, job: JobRow): Promise<Discovery | null> {
  const discovery = await jobs.getResult<Discovery>(job, 'discover');
  if (!discovery) return null;
  const segments = discovery.segments.map((finding) => ({
    ...withSummaryWeights(finding),
    heldOut: finding.heldOut && withSummaryWeights(finding.heldOut),
  }));
  return { ...discovery, segments, base: withSummaryWeights(discovery.base) };
}

export async function getHonestLeaves({ jobs }: Services, job: JobRow): Promise<HonestLeaf[] | null> {
  const leaves = await jobs.getResult<HonestLeaf[]>(job, 'honestLeaves');
  return leaves?.map((leaf) => ({ ...withSummaryWeights(leaf), heldOut: withSummaryWeights(leaf.heldOut) })) ?? null;
}

export async function getEvaluations({ jobs }: Services, job: JobRow): Promise<StoredEvaluation[] | null> {
  const evaluations = await jobs.getResult<StoredEvaluation[]>(job, 'evaluate');
  const withWeightType = (evaluation: StoredEvaluation): StoredEvaluation => {
    if (evaluation.weightType !== undefined) return evaluation;
    // That release took all weights as frequencies.
    const weight = evaluation.options.weight ?? JSON.parse(job.request).options?.weight;
    return { ...evaluation, weightType: weight === undefined ? null : 'frequency' };
  };
  return evaluations?.map(withWeightType) ?? null;
}
