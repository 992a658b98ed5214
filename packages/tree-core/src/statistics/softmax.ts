/** Converts each row of scores to probabilities, in place. */
export function applySoftmax(scores: Float64Array, outputCount: number): Float64Array {
  for (let start = 0; start < scores.length; start += outputCount) {
    let maxScore = -Infinity;
    let sum = 0;
    for (let offset = start; offset < start + outputCount; offset++) maxScore = Math.max(maxScore, scores[offset]);
    for (let offset = start; offset < start + outputCount; offset++) {
      scores[offset] = Math.exp(scores[offset] - maxScore);
      sum += scores[offset];
    }
    for (let offset = start; offset < start + outputCount; offset++) scores[offset] /= sum;
  }
  return scores;
}
