import type { InputFormat, MissingMarkers } from '@leafwise/tree-core/internal';

export function getMissingMarkers({ missing, notMissing }: MissingMarkers): MissingMarkers {
  return { missing, notMissing };
}

/** The markers of a model's `format`, extended or overridden by those of the read options. */
export function mergeMissingMarkers(format: MissingMarkers, options: MissingMarkers): MissingMarkers {
  const merge = (key: keyof MissingMarkers, opposite: keyof MissingMarkers): string[] => [
    ...(format[key] ?? []).filter((marker) => !options[opposite]?.includes(marker)),
    ...(options[key] ?? []),
  ];
  return { missing: merge('missing', 'notMissing'), notMissing: merge('notMissing', 'missing') };
}

/** The `input` property of a column, without the fields that are unset, false or empty. */
export function toInputProperty(format: InputFormat): { input?: InputFormat } {
  const entries = Object.entries(format).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return entries.length > 0 ? { input: Object.fromEntries(entries) } : {};
}
