import * as v from 'valibot';
import { throwInvalidModel } from '../serialize/invalid-model.ts';
import type { SourceInput } from './source-model.ts';
import { createCodeEncoding, throwUnsupported } from './source-model.ts';

const labelListsSchema = v.nullable(v.array(v.array(v.union([v.string(), v.number(), v.boolean()]))));
/** Matching the lists to the features takes memory in proportion to the product of their counts. */
const MAX_MATCH_CELLS = 2 ** 24;

/** What `feature_infos` records: `none` for a constant feature, `[min:max]` for a number, or the codes of a category. */
interface FeatureInfo {
  readonly codes: readonly number[] | null;
  /** The fewest labels that its values can be the codes of; Infinity if they are not codes. */
  readonly minLabelCount: number;
}

function parseFeatureInfo(text: string): FeatureInfo {
  if (text === 'none') return { codes: null, minLabelCount: 0 };
  const isRange = text.startsWith('[');
  const values = (isRange ? text.slice(1, -1) : text).split(':').map(Number);
  const codes = values.filter((value) => Number.isInteger(value) && value >= 0).sort((first, second) => first - second);
  const minLabelCount = isRange && codes.length < values.length ? Infinity : (codes.at(-1) ?? -1) + 1;
  return { codes: isRange ? null : codes, minLabelCount };
}

/** The categories of each categorical column of the training DataFrame, in column order. */
function parseLabelLists(footer: string): string[][] {
  const json = /^pandas_categorical:(.*)$/m.exec(footer)?.[1] ?? 'null';
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), labelListsSchema), json, { abortEarly: true });
  if (!parsed.success) throwInvalidModel('"pandas_categorical" is not a list of lists of labels');
  return (parsed.output ?? []).map((labels) => labels.map(String));
}

/**
 * The list of each feature. The file does not name the columns of the lists, and an ordered pandas category is stored as
 * a number. So this finds the assignments in column order whose codes fit, prefers those that cover most categorical
 * features and then fit most exactly, and throws if the best ones differ on a feature that is not constant.
 */
function matchLabelLists(infos: readonly FeatureInfo[], lists: readonly string[][]): Map<number, string[]> {
  const skipCount = infos.length - lists.length;
  if (skipCount < 0) throwInvalidModel('"pandas_categorical" has more lists than there are features');
  const fail = (): never =>
    throwUnsupported(
      'this LightGBM model, whose file does not determine which features its pandas categories belong to',
      'Train it with unordered categories only, or with integer codes.',
    );
  const width = skipCount + 1;
  if ((lists.length + 1) * width > MAX_MATCH_CELLS) fail();
  const scoreMatch = (list: number, skipped: number): number => {
    const { codes, minLabelCount } = infos[list + skipped];
    if (minLabelCount > lists[list].length) return -Infinity;
    return codes ? infos.length : Number(minLabelCount === lists[list].length);
  };
  // The best score of the lists from `list` on, after `skipped` features got no list.
  const best = new Float64Array((lists.length + 1) * width);
  const scoreTaking = (list: number, skipped: number): number =>
    scoreMatch(list, skipped) + best[(list + 1) * width + skipped];
  const scoreSkipping = (list: number, skipped: number): number =>
    skipped < skipCount ? best[list * width + skipped + 1] : -Infinity;
  for (let list = lists.length - 1; list >= 0; list--)
    for (let skipped = skipCount; skipped >= 0; skipped--)
      best[list * width + skipped] = Math.max(scoreTaking(list, skipped), scoreSkipping(list, skipped));
  if (best[0] === -Infinity) fail();

  const [earliest, latest] = [true, false].map((takesTies) => {
    const assigned = new Map<number, string[]>();
    for (let list = 0, skipped = 0; list < lists.length; list++) {
      while (
        takesTies
          ? scoreSkipping(list, skipped) > scoreTaking(list, skipped)
          : scoreSkipping(list, skipped) >= scoreTaking(list, skipped)
      )
        skipped++;
      assigned.set(list + skipped, lists[list]);
    }
    return assigned;
  });
  if (infos.some(({ minLabelCount }, feature) => minLabelCount > 0 && earliest.get(feature) !== latest.get(feature)))
    fail();
  return earliest;
}

/** The label encoding of each feature; undefined for a number. An unlisted label is NaN, as in the Python package. */
export function readLightGbmEncodings(footer: string, featureInfos: readonly string[]): SourceInput['encoding'][] {
  const infos = featureInfos.map(parseFeatureInfo);
  const lists = matchLabelLists(infos, parseLabelLists(footer));
  return infos.map(({ codes, minLabelCount }, feature) => {
    const labels = lists.get(feature);
    if (labels && minLabelCount > 0) return createCodeEncoding(labels, Number.NaN);
    return codes
      ? { valueByLabel: new Map(codes.map((code) => [String(code), code])), otherValue: Number.NaN }
      : undefined;
  });
}
