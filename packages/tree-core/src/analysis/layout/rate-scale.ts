type Rgb = readonly [number, number, number];

/** Blue and red stay distinct under the common color vision deficiencies. The middle is visible on light and dark. */
const LOW_COLOR: Rgb = [33, 102, 172];
const MIDDLE_COLOR: Rgb = [190, 192, 196];
const HIGH_COLOR: Rgb = [200, 40, 40];

/** The opacity of a rate's color as the background of text. */
export const RATE_TINT_OPACITY = 0.16;

/**
 * The color of `rate` on a diverging scale: blue at 0, gray at `overallRate` and red at 1. The position is Yule's Q,
 * a function of the odds ratio, so that 10% against an overall 1% is as distinct as 90% against 45%.
 */
export function rateColor(rate: number | null, overallRate: number | null): string {
  const [above, below] =
    rate === null || overallRate === null ? [0, 0] : [rate * (1 - overallRate), overallRate * (1 - rate)];
  const position = (above - below) / (above + below) || 0;
  const end = position < 0 ? LOW_COLOR : HIGH_COLOR;
  const channels = MIDDLE_COLOR.map((middle, index) => Math.round(middle + (end[index] - middle) * Math.abs(position)));
  return `#${channels.map((channel) => channel.toString(16).padStart(2, '0')).join('')}`;
}

/** The colors of the rate 0, the overall rate and the rate 1, for a legend. */
export const RATE_SCALE_COLORS = [0, 0.5, 1].map((rate) => rateColor(rate, 0.5));
