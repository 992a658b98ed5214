import { posix } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { assertWithinLimit } from '../../limits.ts';
import type { ReadLimits } from '../../options.ts';
import { type NumberKind, readNumberKinds, SERIAL_EPOCHS } from './number-formats.ts';
import { listElements, unescapeCellText, visitXml } from './xml.ts';

export interface Worksheet {
  readonly name: string;
  readonly isHidden: boolean;
  readonly readXml: () => string;
}

export interface Workbook {
  /** Chart sheets are omitted. */
  readonly sheets: readonly Worksheet[];
  readonly sharedStrings: readonly string[];
  readonly numberKinds: readonly NumberKind[];
  readonly serialEpoch: number;
  /** The writer could not calculate formulas, and asks the spreadsheet to. */
  readonly needsCalculation: boolean;
}

function readSharedStrings(xml: string): string[] {
  const strings: string[] = [];
  let current = '';
  let [isInText, isPhonetic] = [false, false];
  visitXml(xml, {
    open(name) {
      isInText = name === 't';
      isPhonetic ||= name === 'rPh';
    },
    text(text) {
      if (isInText && !isPhonetic) current += text;
    },
    close(name) {
      isInText = false;
      isPhonetic &&= name !== 'rPh';
      if (name !== 'si') return;
      strings.push(unescapeCellText(current));
      current = '';
    },
  });
  return strings;
}

/** Reads all parts but the sheets, which are decompressed on demand. */
export function openWorkbook(file: Uint8Array, limits: ReadLimits): Workbook {
  const readPart = (path: string | undefined): string => {
    const [part] = Object.values(
      unzipSync(file, {
        filter({ name, originalSize }) {
          if (name !== path) return false;
          for (const limit of ['bytes', 'documentBytes', 'memoryBytes'] as const)
            assertWithinLimit(limits, limit, originalSize);
          return true;
        },
      }),
    );
    return part ? strFromU8(part) : '';
  };
  const listRelationships = (path: string): { id?: string; type: string; path: string }[] =>
    listElements(
      readPart(posix.join(posix.dirname(path), '_rels', `${posix.basename(path)}.rels`)),
      'Relationship',
    ).map(({ Id, Type = '', Target = '' }) => ({
      id: Id,
      type: posix.basename(Type),
      path: posix.resolve('/', posix.dirname(path), Target).slice(1),
    }));
  const workbookPath = listRelationships('').find(({ type }) => type === 'officeDocument')?.path ?? 'xl/workbook.xml';
  const xml = readPart(workbookPath);
  const relationships = listRelationships(workbookPath);
  const readRelated = (relationshipType: string): string =>
    readPart(relationships.find(({ type }) => type === relationshipType)?.path ?? `xl/${relationshipType}.xml`);
  const relationshipById = new Map(relationships.map((relationship) => [relationship.id, relationship]));
  const sheets = listElements(xml, 'sheet').flatMap(({ name = '', state = 'visible', id }) => {
    const relationship = relationshipById.get(id);
    if (!relationship || /^(chart|dialog|macro)/.test(relationship.type)) return [];
    return [{ name, isHidden: state !== 'visible', readXml: () => readPart(relationship.path) }];
  });
  if (sheets.length === 0) throw new RangeError('The archive has no worksheet');
  const isSet = (element: string, attribute: string): boolean =>
    /^(1|true)$/.test(listElements(xml, element)[0]?.[attribute] ?? '');
  return {
    sheets,
    sharedStrings: readSharedStrings(readRelated('sharedStrings')),
    numberKinds: readNumberKinds(readRelated('styles')),
    serialEpoch: SERIAL_EPOCHS[isSet('workbookPr', 'date1904') ? 1904 : 1900],
    needsCalculation: isSet('calcPr', 'fullCalcOnLoad'),
  };
}
