/**
 * Weighted isotonic regression on a partial order, by generalized pooling of adjacent violators (Burdakov et al. 2006).
 * The result always satisfies the order and is close to the least-squares fit; values that satisfy it are unchanged.
 * `items` is a topological order, and `predecessors[item]` lists the items that must not exceed it.
 */
export function fitIsotonic(
  observed: Float64Array,
  observedWeights: Float64Array,
  items: readonly number[],
  predecessors: readonly (readonly number[])[],
): Float64Array {
  // The fit is best if lower values come first. Sorting by the running maximum does that, and is still topological.
  const maxima = observed.slice();
  for (const item of items)
    for (const other of predecessors[item]) maxima[item] = Math.max(maxima[item], maxima[other]);
  const [values, weights, pending] = [observed.slice(), observedWeights.slice(), [...predecessors]];
  const blocks = Int32Array.from(observed.keys());
  const findBlock = (item: number): number => {
    for (; blocks[item] !== item; item = blocks[item]) blocks[item] = blocks[blocks[item]];
    return item;
  };
  const lastSeen = new Int32Array(observed.length).fill(-1);
  for (const block of items.toSorted((first, second) => maxima[first] - maxima[second])) {
    const lowerBlocks: number[] = [];
    const addPredecessors = (merged: number): void => {
      for (const item of pending[merged]) {
        const other = findBlock(item);
        if (other !== block && lastSeen[other] !== block) lowerBlocks.push(other);
        lastSeen[other] = block;
      }
      pending[merged] = [];
    };
    for (addPredecessors(block); lowerBlocks.length > 0;) {
      let highest = 0;
      for (let index = 1; index < lowerBlocks.length; index++)
        if (values[lowerBlocks[index]] > values[lowerBlocks[highest]]) highest = index;
      const violator = lowerBlocks[highest];
      if (values[violator] <= values[block]) break;
      lowerBlocks[highest] = lowerBlocks[lowerBlocks.length - 1];
      lowerBlocks.pop();
      const fraction = weights[violator] / (weights[violator] + weights[block]) || 0;
      values[block] = Math.min(values[violator], values[block] + fraction * (values[violator] - values[block]));
      weights[block] += weights[violator];
      blocks[violator] = block;
      addPredecessors(violator);
    }
    pending[block] = lowerBlocks;
  }
  return observed.map((_, item) => values[findBlock(item)]);
}
