export const BALANCED_SCALE_WARNING =
  'The probabilities of this model assume equally frequent classes. Train it again for probabilities on the scale of the table.';

export const LEAKAGE_WARNING_PREFIX = 'Possible target leakage:';

/** The notices of a model that qualify its results. Show them with every prediction or statistic of the model. */
export function selectWarnings(notices: readonly string[]): string[] {
  return notices.filter(
    (notice) =>
      [BALANCED_SCALE_WARNING, UNIFORM_COVER_WARNING].includes(notice) || notice.startsWith(LEAKAGE_WARNING_PREFIX),
  );
}

export const UNIFORM_COVER_WARNING =
  'The model file has no row counts, so importance and contributions treat both branches of every split as equally likely. Import it with a table to count its rows.';
