// The node statistics of regression. This file has no imports, so that the bundler inlines its constants.
export const WEIGHT = 0;
export const MEAN = 1;
export const SUM_SQUARED_DEVIATIONS = 2;

// Histograms need additive sums, so there the last two are the weighted sums of residuals and of their squares.
export const SUM = 1;
export const SQUARES = 2;
