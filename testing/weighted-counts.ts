/** Four rows that stand for 800 with the weight `n`: the rate of `a` is 75% in `u` and 12.5% in `v`. */
export const COUNTS_CSV = 'g,n,y\nu,300,a\nu,100,b\nv,50,a\nv,350,b\n';

/** The 800 rows of `COUNTS_CSV`, written out. */
export const EXPANDED_CSV = `g,y\n${'u,a\n'.repeat(300)}${'u,b\n'.repeat(100)}${'v,a\n'.repeat(50)}${'v,b\n'.repeat(350)}`;

/** `closed reason` has a value exactly where `y` is yes, and `tenure` is a weaker, legitimate predictor. */
export const LEAK_CSV = `tenure,closed reason,y\n${Array.from({ length: 400 }, (_, row) => {
  const isPositive = Math.floor(row / 40) < (row % 40 < 20 ? 7 : 1);
  return `${row % 40},${isPositive ? `reason ${row % 3}` : ''},${isPositive ? 'yes' : 'no'}\n`;
}).join('')}`;
