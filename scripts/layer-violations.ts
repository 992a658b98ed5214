import { globSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { type Node, parseSync, Visitor } from 'oxc-parser';

/**
 * The top-level entries of a source directory, lowest layer first. An entry may import from its own layer and from
 * earlier ones. `*.ts` stands for the top-level files that are not listed by name.
 */
export type LayerOrder = readonly (string | readonly string[])[];

/** Both paths are relative to the source directory. */
interface Import {
  readonly importer: string;
  readonly imported: string;
}

/** Includes type-only imports, re-exports and dynamic imports. */
function readRelativeSpecifiers(path: string): string[] {
  const { program, errors } = parseSync(path, readFileSync(path, 'utf8'));
  if (errors.length > 0) throw new Error(`Cannot parse ${path}: ${errors[0].message}`);
  const specifiers: string[] = [];
  const addSpecifier = ({ source }: { source: Node | null }): void => {
    if (source?.type === 'Literal' && String(source.value).startsWith('.')) specifiers.push(String(source.value));
  };
  new Visitor({
    ImportDeclaration: addSpecifier,
    ImportExpression: addSpecifier,
    ExportAllDeclaration: addSpecifier,
    ExportNamedDeclaration: addSpecifier,
    TSImportType: addSpecifier,
  }).visit(program);
  return specifiers;
}

const formatImport = ({ importer, imported }: Import): string => `${importer} imports ${imported}`;

/** Returns the path of `path` down to `depth` levels; a directory ends with a slash. */
function getEntry(path: string, depth: number): string {
  return path.split(/(?<=\/)/, depth + 1).join('');
}

function findOrderViolations(files: readonly string[], imports: readonly Import[], order: LayerOrder): string[] {
  const layerIndices = new Map(order.flatMap((layer, index) => [layer].flat().map((name) => [name, index] as const)));
  const getLayerIndex = (path: string): number =>
    layerIndices.get(path.split('/')[0]) ?? (path.includes('/') ? undefined : layerIndices.get('*.ts')) ?? NaN;
  const undeclaredEntries = new Set(
    files.filter((file) => Number.isNaN(getLayerIndex(file))).map((file) => getEntry(file, 0)),
  );
  return [
    ...undeclaredEntries.values().map((entry) => `${entry} has no declared layer`),
    ...imports
      .filter(({ importer, imported }) => getLayerIndex(importer) < getLayerIndex(imported))
      .map((edge) => `${formatImport(edge)}, which is in a later layer`),
  ];
}

/** Each import is an edge between two siblings: the entries that hold its ends, under their deepest common directory. */
function findDirectoryCycles(imports: readonly Import[]): string[] {
  const graph = new Map<string, Map<string, Import>>();
  for (const edge of imports.filter(({ importer, imported }) => importer !== imported)) {
    let depth = 0;
    while (getEntry(edge.importer, depth) === getEntry(edge.imported, depth)) depth++;
    graph.getOrInsert(getEntry(edge.importer, depth), new Map()).getOrInsert(getEntry(edge.imported, depth), edge);
  }
  const cycles = new Map<string, string>();
  for (const directory of graph.keys().filter((entry) => entry.endsWith('/'))) {
    // Breadth-first search for the shortest cycle: iterating a map also visits the entries added meanwhile.
    const paths = new Map<string, Import[]>([[directory, []]]);
    for (const [entry, path] of paths) {
      const closingEdge = graph.get(entry)?.get(directory);
      if (closingEdge) {
        const lines = [...path, closingEdge].map(formatImport);
        cycles.getOrInsert(lines.toSorted().join(), [`import cycle through ${directory}`, ...lines].join('\n    '));
        break;
      }
      for (const [successor, edge] of graph.get(entry) ?? []) paths.getOrInsert(successor, [...path, edge]);
    }
  }
  return [...cycles.values()];
}

/** Returns one message per violation of `order` and per import cycle through a directory. Test files are exempt. */
export function findLayerViolations(sourceDirectory: string, order: LayerOrder): string[] {
  const files = globSync('**/*.{ts,tsx}', { cwd: sourceDirectory, exclude: ['**/*.test.{ts,tsx}'] })
    .map((file) => file.replaceAll(sep, '/'))
    .toSorted();
  const imports = files
    .flatMap((importer) =>
      readRelativeSpecifiers(join(sourceDirectory, importer)).map((specifier) => ({
        importer,
        imported: posix.join(posix.dirname(importer), specifier),
      })),
    )
    .filter(({ imported }) => !imported.startsWith('../'));
  return [...findOrderViolations(files, imports, order), ...findDirectoryCycles(imports)];
}
