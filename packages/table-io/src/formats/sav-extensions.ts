// The extension records of an SPSS system file that sav-reader skips. The layout is from the PSPP developers' guide.

const EXTENSION_RECORD = 7;
const MACHINE_INTEGERS = 3;
const LONG_STRING_MISSING_VALUES = 22;
const CODE_PAGE_OFFSET = 28;
const ENCODING_BY_CODE_PAGE = new Map([
  [65_001, 'utf-8'],
  [932, 'shift_jis'],
  [936, 'gbk'],
  [949, 'euc-kr'],
  [950, 'big5'],
]);

function findRecordData(dictionary: Buffer, subtype: number, elementSize: number): Buffer {
  const start = dictionary.indexOf(Buffer.from(Int32Array.of(EXTENSION_RECORD, subtype, elementSize).buffer));
  if (start < 0) return Buffer.alloc(0);
  return dictionary.subarray(start + 16, start + 16 + elementSize * dictionary.readInt32LE(start + 12));
}

export function readEncoding(dictionary: Buffer): string {
  const data = findRecordData(dictionary, MACHINE_INTEGERS, 4);
  const codePage = data.length > CODE_PAGE_OFFSET ? data.readInt32LE(CODE_PAGE_OFFSET) : 0;
  return ENCODING_BY_CODE_PAGE.get(codePage) ?? `windows-${codePage >= 1250 && codePage <= 1258 ? codePage : 1252}`;
}

/** By variable name, the missing values of the strings that are wider than 8 bytes. Text has one character per byte. */
export function readLongStringMissingValues(dictionary: Buffer): [name: string, values: string[]][] {
  const data = findRecordData(dictionary, LONG_STRING_MISSING_VALUES, 1);
  const entries: [string, string[]][] = [];
  for (let offset = 0; offset < data.length;) {
    const nameEnd = offset + 4 + data.readUInt32LE(offset);
    const [count, length] = [data[nameEnd], data.readUInt32LE(nameEnd + 1)];
    const readValue = (index: number): string =>
      data.toString('latin1', nameEnd + 5 + index * length, nameEnd + 5 + (index + 1) * length);
    entries.push([
      data.toString('latin1', offset + 4, nameEnd),
      Array.from({ length: count }, (_, index) => readValue(index)),
    ]);
    offset = nameEnd + 5 + count * length;
  }
  return entries;
}
