import { optionName } from '@lakekit/metadata/internal/runtime';
import { IngestError, show } from '../errors.ts';
import type { TextFile } from '../input/lines.ts';
import { type ColumnKinds, columnKinds } from './column-kinds.ts';
import { commonest, type SampleRow, sniffDialect } from './dialect.ts';
import { doubtHeader, findFirstRow, findHeader } from './header.ts';
import type { ReadOptions } from './options.ts';
import type { Dialect } from './parser.ts';

/** The dashes under the name of one column, and under those of several. */
const RULE = /^-{2,}$/;
const RULES = /^-+(?: +-+)+ *$/;

export interface LayoutOptions extends ReadOptions {
  /** Only then may a file be empty, as a failed export leaves it. */
  readonly allowRemoval?: boolean | undefined;
}

/** Where the table is in a file, and how its records are written. */
export interface Layout {
  readonly dialect: Dialect;
  readonly header: SampleRow | undefined;
  /** What to throw if nothing outside the file shows that its first row is the header. */
  readonly headerDoubt?: IngestError | undefined;
  /** Records above this line, other than the header, are skipped. */
  readonly dataLine: number;
  readonly isDataLineGiven?: boolean;
  /** One for each field. Empty where the file gives none. */
  readonly names: readonly string[];
  /** A record with fewer fields is a bad row. */
  readonly minWidth: number;
  readonly kinds: ColumnKinds;
  /** How many records at the end are no data, if the user has said so. */
  readonly footer: number | undefined;
  /** Values that are null in every column. */
  readonly nulls: readonly string[];
}

export async function findLayout(file: TextFile, options: LayoutOptions): Promise<Layout> {
  const { headerLine, dataLine, fieldNames } = options;
  const { dialect, rows } = await sniffDialect(file, options, dataLine ?? headerLine ?? 0);
  const from = headerLine ?? (options.header === false ? dataLine : undefined) ?? 1;
  const filled = rows.filter((row) => row.filled > 0 && row.line >= from);
  if (filled.length === 0 && !fieldNames && !options.allowRemoval) throw emptyFile(file.name, from);
  const width = filled.length > 0 ? tableWidth(filled) : 0;
  if (!file.sheet && options.delimiter === undefined && dataLine === undefined)
    refuseAlignedTable(file.name, filled, width);
  const kinds = columnKinds(filled, width);
  const table = { file: file.name, rows: filled, width, kinds, options };
  const header = findHeader(table);
  const firstLine = dataLine ?? findFirstRow(table, header);
  const body = filled.filter((row) => row.line >= firstLine);
  const names = fieldNames ?? header?.cells ?? new Array<string>(width).fill('');
  refuseOtherWidth(file.name, names, body, fieldNames !== undefined);
  // A program that quotes every field has no other way to write null.
  const quotesAll = body.length > 0 && body.every((row) => row.isAllQuoted);
  return {
    dialect,
    header,
    headerDoubt: header && doubtHeader(table, header),
    dataLine: firstLine,
    isDataLineGiven: dataLine !== undefined,
    names,
    minWidth: options.padRows || file.sheet ? 1 : namedWidth(names) || names.length,
    kinds,
    footer: options.footer,
    nulls: [...(options.null ?? []), ...(quotesAll ? [''] : [])],
  };
}

function tableWidth(rows: readonly SampleRow[]): number {
  const widths = rows.map((row) => row.cells.length);
  const { value = 1, count } = commonest(widths.filter((width) => width > 1));
  const isList = widths[0] === 1 && value <= 2 && count * 2 < widths.length;
  return isList || (widths[0] === 1 && count === 1 && widths.length > 2) ? 1 : value;
}

/** Commands and SQL clients print tables in this way. Read as CSV, each row would be one text. */
function refuseAlignedTable(file: string, rows: readonly SampleRow[], width: number): void {
  const rule = rows.find((row, at) => {
    const above = rows[at - 1];
    if (above?.cells.length !== 1) return false;
    if (RULES.test(row.text)) return /\S {2}/.test(above.text);
    return at === 1 && width === 1 && RULE.test(row.text) && row.text.length >= above.text.length;
  });
  if (!rule) return;
  throw new IngestError(
    'LAYOUT_AMBIGUOUS',
    `${file} looks like a table that was printed for people: line ${rule.line} underlines its header.`,
    'Export it as CSV, or add --arrow to the lakekit command that printed it. ' +
      `If it is delimited text, name its delimiter with ${optionName('delimiter')}.`,
    { details: { file, line: rule.line } },
  );
}

function namedWidth(names: readonly string[]): number {
  return names.findLastIndex((name) => name !== '') + 1;
}

/** When no row fits the names, it is the names that are wrong. */
function refuseOtherWidth(
  file: string,
  names: readonly string[],
  body: readonly SampleRow[],
  areGiven: boolean,
): void {
  const isWider = (row: SampleRow) => namedWidth(row.cells) > names.length;
  const isNarrower = (row: SampleRow) => areGiven && row.cells.length < names.length;
  const [first] = body;
  if (!first || body.length < (areGiven ? 1 : 2)) return;
  if (!body.every(isWider) && !body.every(isNarrower)) return;
  throw new IngestError(
    'HEADER_MISMATCH',
    `${areGiven ? 'The list of field names' : `The header of ${file}`} has ${names.length} names, but the ` +
      `rows have ${first.cells.length} fields, as on line ${first.line}: ${show(first.text)}.`,
    `Give a name for each field with ${optionName('fieldNames')}.`,
    { details: { file, line: first.line } },
  );
}

function emptyFile(file: string, from: number): IngestError {
  const problem = from > 1 ? `${file} has nothing from line ${from} on.` : `${file} is empty.`;
  const remedy = `Check the export that made it. A load, but not a scan, takes it as a table with no rows under ${optionName('allowRemoval', true)}.`;
  return new IngestError('FILE_EMPTY', problem, remedy, { details: { file } });
}
