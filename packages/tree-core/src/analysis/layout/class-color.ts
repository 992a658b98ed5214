/** Okabe and Ito's color-blind-safe palette, without black, which is invisible on a dark page. */
const OKABE_ITO_COLORS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#f0e442'];

/** Alternately dark and light, so that adjacent colors differ in lightness as well as hue. */
// biome-ignore format: a palette reads best as a block
const EXTRA_COLORS = [
  '#4b3a9b', '#9fdcc0', '#882255', '#bbbbbb', '#11632f', '#ffb3a7', '#7a4b12', '#c3b5f5', '#14506b', '#b5cc55',
  '#aa33bb', '#b5ecff', '#b3202c', '#e6d3a3', '#5f6368', '#2fd6d6', '#808019', '#ff5c8a', '#7b7bff',
];

const PALETTE = [...OKABE_ITO_COLORS, ...EXTRA_COLORS];

/** The color of the class at `index`. Colors repeat after 26, so always show the label too. */
export function classColor(index: number): string {
  return PALETTE[index % PALETTE.length];
}
