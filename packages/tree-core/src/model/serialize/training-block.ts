import * as v from 'valibot';

// Format 2 keeps what prediction does not need in an optional `training` block. These functions convert between that
// layout and the flat one of format 1, which mirrors `Model` and is the one that is validated.

type Fields = Readonly<Record<string, unknown>>;

const MODEL_KEYS = [
  'settings',
  'within',
  'notices',
  'notes',
  'shrinkage',
  'isEdited',
  'outOfBagError',
  'heldOutGains',
  'calibrationSlope',
];
const TREE_KEYS = ['totals', 'counts', 'weightedCounts'];
/** The settings that prediction depends on, which are therefore outside the block. */
const PREDICTION_SETTINGS = ['algorithm', 'smoothing'];
const DEFAULTS = { within: { kind: 'and', conditions: [] }, notices: [], notes: [], shrinkage: 0, outOfBagError: null };

/** Anything but an object has no fields, so that validation names the first one that is required. */
function toFields(value: unknown): Fields {
  return v.is(v.looseObject({}), value) ? value : {};
}

function toList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function selectFields(value: unknown, keys: readonly string[], isSelected = true): Fields {
  return Object.fromEntries(Object.entries(toFields(value)).filter(([key]) => keys.includes(key) === isSelected));
}

function listStoredTrees(document: Fields): unknown[] {
  return document.kind === 'tree' ? [document.tree] : toList(document.members).map((member) => toFields(member).tree);
}

function mapStoredTrees(document: Fields, transform: (tree: Fields, index: number) => Fields): Fields {
  if (document.kind === 'tree') return { tree: transform(toFields(document.tree), 0) };
  if (!Array.isArray(document.members)) return {};
  return {
    members: document.members
      .map(toFields)
      .map((member, index) => ({ ...member, tree: transform(toFields(member.tree), index) })),
  };
}

export function nestTrainingBlock(flat: Fields): Fields {
  const features = toList(flat.features);
  const predictionFields = {
    ...selectFields(flat, MODEL_KEYS, false),
    ...selectFields(flat.settings, PREDICTION_SETTINGS),
    features: features.map((feature) => selectFields(feature, ['range'], false)),
    ...mapStoredTrees(flat, (tree) => selectFields(tree, TREE_KEYS, false)),
  };
  if (flat.origin && flat.kind === 'ensemble') return { ...predictionFields, notices: flat.notices };
  return {
    ...predictionFields,
    training: {
      ...selectFields(flat, MODEL_KEYS),
      settings: selectFields(flat.settings, PREDICTION_SETTINGS, false),
      ranges: features.map((feature) => toFields(feature).range ?? null),
      trees: listStoredTrees(flat).map((tree) => selectFields(tree, TREE_KEYS)),
    },
  };
}

export function flattenTrainingBlock(document: Fields): Fields {
  const training = toFields(document.training);
  const [ranges, trees] = [toList(training.ranges), toList(training.trees)];
  const addRange = (feature: unknown, index: number): Fields => ({
    ...toFields(feature),
    range: ranges[index] ?? undefined,
  });
  return {
    ...document,
    ...DEFAULTS,
    ...selectFields(document, ['notices']),
    ...selectFields(training, MODEL_KEYS),
    settings: { ...toFields(training.settings), ...selectFields(document, PREDICTION_SETTINGS) },
    features: Array.isArray(document.features) ? document.features.map(addRange) : undefined,
    ...mapStoredTrees(document, (tree, index) => ({ ...tree, ...selectFields(trees[index], TREE_KEYS) })),
  };
}
