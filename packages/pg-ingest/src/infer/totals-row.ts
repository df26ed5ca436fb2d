import { optionName, sumOf } from '@lakekit/metadata/internal/runtime';
import { IngestError, show } from '../errors.ts';
import type { TextFile } from '../input/lines.ts';
import type { Layout } from '../read/layout.ts';
import { Parser } from '../read/parser.ts';
import { type Rows, readRows } from '../read/rows.ts';
import { kindOfCell } from '../values/cell-kinds.ts';
import { approximateNumber, type DecimalMark } from '../values/numbers.ts';
import { ColumnSum } from './column-sum.ts';

const MARKS: readonly DecimalMark[] = ['.', ','];
/** How many rows next to the first or last one are looked at before the whole file is. */
const NEIGHBOURS = 30;
/** Up to this many rows, adding them all up costs next to nothing. */
const SMALL_FILE_ROWS = 2000;
/** The odds against chance at which a load stops, and what each sign multiplies them by. */
const STOP_ODDS = 500;
const LABEL_ODDS = 1000;
const ODD_FIRST_CELL_ODDS = 250;
const GAP_ODDS = 10;
const OWN_ID_ODDS = 0.001;
const LABEL =
  /^(?:(?:sub|grand)[- ]?)?(?:tota+l|sum(?:me|ma)?\b|gesamt|итого|[合总總小][計计]|합계)/iu;

/** A file's first or last row, which may be the sum of the others. */
interface SuspectRow {
  readonly line: number;
  readonly text: string;
  readonly cells: readonly string[];
  /** How much its labels and gaps alone speak for a total. 1 if it looks like any row. */
  readonly odds: number;
}

/** A copy of the first or the last row, and of the rows next to it. */
interface EdgeRows {
  readonly edge: 'first' | 'last';
  readonly line: number;
  readonly bytes: Buffer;
}

/**
 * Stops at a first or last row that is the sum of the others, as loading it would double the
 * figures. Nothing is dropped on the strength of a sum: the user says whether the row is data.
 */
export class TotalsCheck {
  readonly #file: TextFile;
  readonly #layout: Layout;
  #first: EdgeRows | undefined;
  #last: EdgeRows | undefined;
  #rowCount = 0;

  constructor(file: TextFile, layout: Layout) {
    this.#file = file;
    this.#layout = layout;
  }

  add(rows: Rows): void {
    if (rows.count === 0) return;
    if (this.#rowCount === 0 && !this.#layout.isDataLineGiven)
      this.#first = copyEdge(rows, 'first');
    if (this.#layout.footer === undefined) this.#last = copyEdge(rows, 'last');
    this.#rowCount += rows.count;
  }

  /** @param notes How many records at the end were skipped as footnotes. */
  async finish(notes: number, signal: AbortSignal | undefined): Promise<void> {
    // Of two equal rows, it is the last that may be a total.
    const edges = [this.#last, this.#rowCount > 2 ? this.#first : undefined];
    this.#first = undefined;
    this.#last = undefined;
    for (const rows of edges) {
      const suspect = rows && findSuspectRow(rows, this.#layout, this.#rowCount);
      if (!suspect) continue;
      const sums = await addUp(readRows(this.#file, this.#layout, { signal }), suspect);
      const match = findMatch(sums, suspect, this.#layout);
      if (match) throw this.#describe(rows.edge, suspect, match, notes);
    }
  }

  #describe(edge: EdgeRows['edge'], { line, text }: SuspectRow, sum: ColumnSum, notes: number) {
    const file = this.#file.name;
    const [skip, keep] =
      edge === 'last'
        ? [optionName('footer', notes + 1), optionName('footer', notes)]
        : [optionName('dataLine', line + 1), optionName('dataLine', line)];
    const others = edge === 'last' ? 'above' : 'below';
    const subtotals = sum.subtotals > 0 ? `Remove the subtotals ${others} it from the file. ` : '';
    return new IngestError(
      'LAYOUT_AMBIGUOUS',
      `${file}, line ${line}, is the sum of the rows ${others} it: ${show(text)}.`,
      `${subtotals}Pass ${skip} to skip it, or ${keep} if it is data.`,
      { details: { file, line } },
    );
  }
}

function copyEdge({ records, data, count }: Rows, edge: EdgeRows['edge']): EdgeRows {
  const from = edge === 'first' ? 0 : Math.max(count - 1 - NEIGHBOURS, 0);
  const first = data[from] as number;
  const last = data[Math.min(from + NEIGHBOURS, count - 1)] as number;
  const bytes = Buffer.from(records.bytes.subarray(records.starts[first], records.ends[last]));
  return { edge, bytes, line: records.lineOf(edge === 'first' ? first : last) };
}

/** Nothing if its neighbours show that the row is no total, which spares a pass over the file. */
function findSuspectRow({ edge, bytes, line }: EdgeRows, layout: Layout, rowCount: number) {
  const records = new Parser(layout.dialect, '').parse([bytes], true);
  const all = Array.from({ length: records.count }, (_, record) => records.cells(record));
  const record = edge === 'first' ? 0 : records.count - 1;
  const cells = all[record] ?? [];
  const neighbours = all.filter((row) => row !== cells && row.some((cell) => cell !== ''));
  const odds = oddsOfShape(cells, neighbours, layout);
  const isSmall = rowCount <= SMALL_FILE_ROWS;
  const standsOut = (cell: string, column: number) => {
    const mark = MARKS.find((each) => !Number.isNaN(approximateNumber(cell, each)));
    if (!mark) return false;
    if (odds > 1 || (isSmall && cells.includes(''))) return true;
    const others = neighbours.map((row) => approximateNumber(row[column] ?? '', mark) || 0);
    const size = Math.abs(approximateNumber(cell, mark));
    // With subtotals among them, the rows beside a total add up to twice its value.
    const isLarge = size > 0 && size * 2.5 >= sumOf(others, Math.abs);
    return isLarge || (isSmall && Math.min(...others) < 0);
  };
  if (rowCount < 2 || !cells.some(standsOut)) return undefined;
  return { line, text: records.textOf(record), cells, odds };
}

function oddsOfShape(cells: readonly string[], neighbours: readonly string[][], { kinds }: Layout) {
  const isGap = (column: number) =>
    !cells[column] && neighbours.filter((row) => row[column]).length * 4 >= neighbours.length * 3;
  const isNew = (cell: string, column: number) => !neighbours.some((row) => row[column] === cell);
  const firstKind = kindOfCell(cells[0] ?? '');
  let odds = cells.some((cell, column) => LABEL.test(cell) && isNew(cell, column)) ? LABEL_ODDS : 1;
  if (isGap(0) || (kinds[0] && firstKind === 'word')) odds *= ODD_FIRST_CELL_ODDS;
  else if (kinds.some((_, column) => isGap(column))) odds *= GAP_ODDS;
  return odds;
}

/** A column of which the row is the sum, if all the evidence together rules out chance. */
function findMatch(sums: readonly ColumnSum[], suspect: SuspectRow, { kinds }: Layout) {
  const matches = sums.filter((sum) => sum.odds(suspect.odds > 1) > 0);
  // Columns that repeat each other's numbers are one piece of evidence.
  const evidence = new Set(matches.map((sum) => Math.round(sum.odds(suspect.odds > 1))));
  const hasOwnId = kinds[0] === kindOfCell(suspect.cells[0] ?? '') && matches[0]?.column !== 0;
  const shapeOdds = suspect.odds * (hasOwnId ? OWN_ID_ODDS : 1);
  const odds = [...evidence].reduce((product, each) => product * each, shapeOdds);
  return odds >= STOP_ODDS ? matches[0] : undefined;
}

async function addUp(chunks: AsyncIterable<Rows>, suspect: SuspectRow): Promise<ColumnSum[]> {
  const sums = suspect.cells.flatMap((cell, column) =>
    MARKS.filter((mark) => !Number.isNaN(approximateNumber(cell, mark))).map(
      (mark) => new ColumnSum(column, mark, approximateNumber(cell, mark)),
    ),
  );
  const looksLikeSuspect = (cell: string, column: number) =>
    (cell === '' && suspect.cells[column] === '') || LABEL.test(cell);
  for await (const { records, data, count } of chunks) {
    for (const record of data.subarray(0, count)) {
      if (records.lineOf(record) === suspect.line) continue;
      const mayBeSubtotal = suspect.odds > GAP_ODDS && records.cells(record).some(looksLikeSuspect);
      for (const sum of sums) {
        const cell = records.cell(record, sum.column);
        if (cell !== '') sum.add(cell, mayBeSubtotal);
      }
    }
  }
  return sums;
}
