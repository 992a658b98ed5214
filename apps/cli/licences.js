import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Collects the licences of the bundled packages. `inputs` are relative to `directory`. */
export function writeLicences(inputs, directory) {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const namesByText = new Map();
  for (const path of [...packages].sort().map((relative) => join(directory, relative))) {
    const { name, license } = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'));
    const file = readdirSync(path).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? readFileSync(join(path, file), 'utf8') : `Licence: ${license}`;
    namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
  }
  const sections = [...namesByText].map(([text, names]) => `${names.join(', ')}\n\n${text.trim()}\n`);
  writeFileSync(join(directory, 'dist/THIRD-PARTY-LICENCES.txt'), sections.join(`\n${'-'.repeat(80)}\n\n`));
}
