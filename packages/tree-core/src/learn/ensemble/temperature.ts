import { applySoftmax } from '../../statistics/softmax.ts';

/** The raw scores of one held-out row, with its class and weight. */
export interface ScoredRow {
  readonly scores: Float64Array;
  readonly actual: number;
  readonly weight: number;
}

export interface ScoreCalibration {
  readonly scale: number;
  /** One per class, added to the scaled scores. */
  readonly intercepts: readonly number[];
}

const MAX_SCORE_SCALE = 256;
const BISECTION_STEP_COUNT = 20;
const MAX_INTERCEPT_ITERATIONS = 50;
const INTERCEPT_TOLERANCE = 1e-4;

/** The weighted sums of `getProbabilities` for each class, and of its products with the scores. */
function sumMoments(
  rows: readonly ScoredRow[],
  classCount: number,
  getProbabilities: (row: ScoredRow, out: Float64Array) => void,
): { classWeights: Float64Array; scoreSum: number } {
  const [classWeights, probabilities] = [new Float64Array(classCount), new Float64Array(classCount)];
  let scoreSum = 0;
  for (const row of rows) {
    getProbabilities(row, probabilities);
    for (let output = 0; output < classCount; output++) {
      classWeights[output] += row.weight * probabilities[output];
      scoreSum += row.weight * probabilities[output] * row.scores[output];
    }
  }
  return { classWeights, scoreSum };
}

/**
 * The factor and the intercepts that minimize the log loss of the softmax of the scores (bias-corrected temperature
 * scaling, Alexandari et al. 2020). Without intercepts, the factor would also have to express unequal class shares, which
 * makes it too large. The loss is convex, and least where the expected moments equal the observed ones. As in Platt
 * scaling, about one error per class is assumed, so that separable scores get a finite factor.
 */
export function fitScoreCalibration(rows: readonly ScoredRow[], classCount: number): ScoreCalibration {
  const smoothing = classCount / (rows.length + classCount);
  const observed = sumMoments(rows, classCount, ({ actual }, out) => {
    out.fill(smoothing / classCount)[actual] += 1 - smoothing;
  });
  /** Iterative scaling. Returns the derivative of the loss with respect to `scale`, at its best intercepts. */
  const fitIntercepts = (scale: number, intercepts: number[]): number => {
    for (let iteration = 1; ; iteration++) {
      const expected = sumMoments(rows, classCount, ({ scores }, out) => {
        for (let output = 0; output < classCount; output++) out[output] = scale * scores[output] + intercepts[output];
        applySoftmax(out, classCount);
      });
      const steps = observed.classWeights.map((weight, output) => Math.log(weight / expected.classWeights[output]));
      if (iteration === MAX_INTERCEPT_ITERATIONS || steps.every((step) => Math.abs(step) < INTERCEPT_TOLERANCE))
        return expected.scoreSum - observed.scoreSum;
      for (const [output, step] of steps.entries()) intercepts[output] += step;
    }
  };
  const intercepts = new Array<number>(classCount).fill(0);
  // The bracket grows from 1, because iterative scaling converges slowly where the softmax is saturated.
  let [low, high] = [0, 1];
  while (high < MAX_SCORE_SCALE && fitIntercepts(high, intercepts) < 0) [low, high] = [high, 2 * high];
  for (let step = 0; step < BISECTION_STEP_COUNT; step++) {
    const middle = (low + high) / 2;
    if (fitIntercepts(middle, intercepts) > 0) high = middle;
    else low = middle;
  }
  fitIntercepts(high, intercepts);
  return { scale: high, intercepts };
}
