// An entry of a presorted list holds a row's position within the node in its low 16 bits, and the rank of its value in
// its high 16 bits. Equal values have equal ranks, and missing rows come first.

export const RANK_SHIFT = 16;
export const POSITION_MASK = 0xffff;
export const MAX_PRESORTED_ROWS = POSITION_MASK + 1;
