import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = join(import.meta.dirname, '../..');
const SPECIFIER = /(?<=from |import\()(['"])([^'"]+)\1/g;

/** The source file of a relative or workspace import, relative to the repository; null for any other package. */
function resolveSource(specifier, importer) {
  if (specifier.startsWith('.')) return join(dirname(importer), specifier);
  const [, name, subpath] = /^@leafwise\/([^/]+)(.*)/.exec(specifier) ?? [];
  if (!name) return null;
  const target = JSON.parse(readFileSync(join(ROOT, 'packages', name, 'package.json'), 'utf8')).exports[`.${subpath}`];
  return join('packages', name, target['leafwise-source'] ?? target);
}

/** Writes the declarations that the library reaches. The workspace packages are not installed, so their imports become relative. */
export function writeDeclarations(outputDirectory) {
  using emitted = mkdtempDisposableSync(join(tmpdir(), 'leafwise-types-'));
  const tsc = fileURLToPath(new URL('bin/tsc', import.meta.resolve('typescript/package.json')));
  const project = join(import.meta.dirname, 'tsconfig.library.json');
  execFileSync(process.execPath, [tsc, '-p', project, '--outDir', emitted.path], { stdio: 'inherit' });
  const sources = new Set([join('apps', 'cli', 'src', 'library.ts')]);
  for (const source of sources) {
    const file = source.replace(/\.[jt]s$/, '.d.ts');
    const text = readFileSync(join(emitted.path, file), 'utf8').replace(SPECIFIER, (match, _quote, specifier) => {
      const imported = resolveSource(specifier, source);
      if (imported === null) return match;
      sources.add(imported);
      return `'./${relative(dirname(source), imported).replaceAll(sep, '/').replace(/\.ts$/, '.js')}'`;
    });
    mkdirSync(dirname(join(outputDirectory, file)), { recursive: true });
    writeFileSync(join(outputDirectory, file), text);
  }
}
