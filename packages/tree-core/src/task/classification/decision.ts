/** The most probable class or, with `costs`, the class of minimum expected cost. A tie goes to the earlier class. */
export function decideClass(
  costs: readonly number[] | null,
  estimates: ArrayLike<number>,
  start: number,
  classCount: number,
): number {
  let best = 0;
  let bestScore = -Infinity;
  for (let classIndex = 0; classIndex < classCount; classIndex++) {
    let score = costs ? 0 : estimates[start + classIndex];
    for (let actual = 0; costs && actual < classCount; actual++) {
      score -= estimates[start + actual] * costs[actual * classCount + classIndex];
    }
    if (score > bestScore) {
      best = classIndex;
      bestScore = score;
    }
  }
  return best;
}

/** The index of the rarer class if exactly two have weight, and else null. A tie goes to the later class. */
export function findRarerClass(classWeights: ArrayLike<number>): number | null {
  const present = Array.from(classWeights).flatMap((weight, index) => (weight > 0 ? index : []));
  if (present.length !== 2) return null;
  const [first, second] = present;
  return classWeights[first] < classWeights[second] ? first : second;
}
