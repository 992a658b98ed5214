/** Returns `baseName`, with the lowest free numeric suffix appended if it is in `existingNames`. */
export function createUniqueName(baseName: string, existingNames: readonly string[]): string {
  let name = baseName;
  for (let suffix = 2; existingNames.includes(name); suffix++) name = `${baseName} ${suffix}`;
  return name;
}

/** The file name without its extension and any compression suffix. */
export function getFileStem(filename: string): string {
  return filename.replace(/(\.[a-z0-9]{1,7})?(\.(gz|zst))?$/i, '').slice(0, 180) || 'table';
}
