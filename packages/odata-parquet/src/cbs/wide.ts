import type { ColumnDict, Metadata } from '@lakekit/metadata';
import {
  batchesFromIpc,
  batchesToIpc,
  batchFromColumns,
  columnsOf,
  concatBatches,
  Spool,
  type SpoolEntry,
  type TableSource,
  takeData,
  takeRows,
  validityOf,
  withRelease,
} from '@lakekit/metadata/arrow';
import type { Data, RecordBatch } from 'apache-arrow';
import { CodeBook } from '../decode/codes.ts';
import { ODataError } from '../errors.ts';
import { describeMeasure, type Measure } from './columns.ts';

/** The cells of one wide row may lie anywhere, so they are first dealt out to buckets of this size. */
const BUCKET_ROWS = 250_000;
const BATCH_CELLS = 1_000_000;
const CELL_COLUMNS = /^(Id|Measure(_label|_unit)?|ValueAttribute|Value|StringValue)$/;

export interface Pivot {
  readonly dimensions: readonly string[];
  readonly measures: readonly Measure[];
  /** Whether a measure with no cell gets a column too. */
  readonly keepsEmpty: boolean;
  /** At least the number of cells. */
  readonly cells: number;
  readonly signal: AbortSignal;
}

interface MeasureColumn {
  readonly column: ColumnDict;
  /** The measure's number in the code book, or -1. */
  readonly measure: number;
  readonly source: 'Value' | 'StringValue';
}

/** v4's observations with a row for each combination of codes, and a column for each measure. */
export async function widen(long: TableSource, pivot: Pivot): Promise<TableSource> {
  const cells = new Cells(long.metadata, pivot);
  try {
    for await (const batch of long.batches) await cells.add(batch);
  } catch (error) {
    await cells.close();
    throw error;
  }
  const measures = cells.measureColumns();
  const carried = long.metadata.columns.filter(({ name }) => !CELL_COLUMNS.test(name));
  const columns = [...carried, ...measures.map(({ column }) => column)];
  const metadata = long.metadata.with({ name: 'Wide', columns, primary_key: [] });
  async function* batches() {
    for await (const bucket of cells.buckets()) {
      for (const { firstCells, cellsOf } of cells.slices(bucket)) {
        const take = (name: string, rows: Int32Array) => takeData(cells.column(bucket, name), rows);
        yield batchFromColumns(metadata, [
          ...carried.map(({ name }) => take(name, firstCells)),
          ...measures.map(({ source, measure }) => take(source, cellsOf(measure))),
        ]);
      }
    }
  }
  return { metadata, batches: withRelease(batches(), () => cells.close()) };
}

class Cells {
  readonly #metadata: Metadata;
  readonly #pivot: Pivot;
  readonly #spool = new Spool();
  readonly #buckets: SpoolEntry[][];
  readonly #books: CodeBook[];
  readonly #measures = new CodeBook();
  /** The measures that have a value in each of the two columns. */
  readonly #filled = { Value: new Set<number>(), StringValue: new Set<number>() };

  constructor(metadata: Metadata, pivot: Pivot) {
    this.#metadata = metadata;
    this.#pivot = pivot;
    this.#books = pivot.dimensions.map(() => new CodeBook());
    this.#buckets = Array.from({ length: Math.ceil((pivot.cells + 1) / BUCKET_ROWS) }, () => []);
  }

  column(batch: RecordBatch, name: string): Data {
    this.#metadata.requireColumn(name);
    return columnsOf(batch)[this.#metadata.columnNames.indexOf(name)] as Data;
  }

  async add(batch: RecordBatch): Promise<void> {
    this.#pivot.signal.throwIfAborted();
    this.#noteFilled(batch);
    const hashes = new Int32Array(batch.numRows);
    for (const numbers of this.#codeNumbers(batch)) {
      for (let row = 0; row < hashes.length; row++) {
        hashes[row] = Math.imul((hashes[row] as number) + (numbers[row] as number) + 1, 0x9e3779b1);
      }
    }
    const bucketOf = hashes.map((hash) => (hash >>> 12) % this.#buckets.length);
    const { order, starts } = sortByGroup(bucketOf, this.#buckets.length);
    for (const [bucket, entries] of this.#buckets.entries()) {
      const rows = order.subarray(starts[bucket], starts[bucket + 1]);
      if (rows.length > 0)
        entries.push(await this.#spool.write(batchesToIpc([takeRows(batch, rows)])));
    }
  }

  /** A measure with both numbers and text gets a second column, so that neither is lost. */
  measureColumns(): MeasureColumn[] {
    const listed = new Map(this.#pivot.measures.map((measure) => [measure.name, measure]));
    return [...new Set([...listed.keys(), ...this.#measures.codes])].flatMap((name) => {
      const measure = this.#measures.codes.indexOf(name);
      if (measure < 0 && !this.#pivot.keepsEmpty) return [];
      const known = listed.get(name);
      const from = (source: MeasureColumn['source'], as = name): MeasureColumn => {
        const { type } = this.#metadata.requireColumn(source);
        return {
          measure,
          source,
          column: { name: as, type, description: known && describeMeasure(known) },
        };
      };
      const hasText = this.#filled.StringValue.has(measure);
      if (!this.#filled.Value.has(measure) && (hasText || known?.dataType === 'String')) {
        return [from('StringValue')];
      }
      return hasText ? [from('Value'), from('StringValue', `${name}_text`)] : [from('Value')];
    });
  }

  async *buckets(): AsyncGenerator<RecordBatch> {
    for (const entries of this.#buckets.filter(({ length }) => length > 0)) {
      this.#pivot.signal.throwIfAborted();
      const parts = await Promise.all(entries.map((entry) => this.#spool.read(entry)));
      yield concatBatches(parts.flatMap(batchesFromIpc));
    }
  }

  /** Runs of wide rows: for each row its first cell, and for each measure its cell or -1. */
  *slices(bucket: RecordBatch) {
    const { rowOf, rows } = numberCombinations(this.#codeNumbers(bucket), bucket.numRows);
    const { order, starts } = sortByGroup(rowOf, rows);
    const measureOf = this.#measures.numbersOf(this.column(bucket, 'Measure'));
    const width = this.#measures.codes.length;
    const step = Math.ceil(BATCH_CELLS / Math.max(width, this.#pivot.measures.length, 10));
    for (let first = 0; first < rows; first += step) {
      const height = Math.min(step, rows - first);
      // The extra column, for the measure -1, stays empty.
      const grid = new Int32Array(height * (width + 1)).fill(-1);
      for (const cell of order.subarray(starts[first], starts[first + height])) {
        const place = ((measureOf[cell] as number) + 1) * height + (rowOf[cell] as number) - first;
        if (grid[place] !== -1) throw repeatedCell(this.#measures.codes[measureOf[cell] as number]);
        grid[place] = cell;
      }
      yield {
        firstCells: starts.slice(first, first + height).map((start) => order[start] as number),
        cellsOf: (measure: number) => grid.subarray((measure + 1) * height, (measure + 2) * height),
      };
    }
  }

  close(): Promise<void> {
    return this.#spool.close();
  }

  #codeNumbers(batch: RecordBatch): Int32Array[] {
    const { dimensions } = this.#pivot;
    return this.#books.map((book, at) =>
      book.numbersOf(this.column(batch, dimensions[at] as string)),
    );
  }

  #noteFilled(batch: RecordBatch): void {
    const measures = this.#measures.numbersOf(this.column(batch, 'Measure'));
    for (const [name, filled] of Object.entries(this.#filled)) {
      const isValid = validityOf(this.column(batch, name));
      for (let row = 0; row < measures.length; row++) {
        if (!isValid || isValid(row)) filled.add(measures[row] as number);
      }
    }
  }
}

/** Numbers the distinct combinations of codes, in the order in which they first appear. */
function numberCombinations(dimensions: readonly Int32Array[], cells: number) {
  const rowOf = new Int32Array(cells);
  let rows = 1;
  for (const codes of dimensions) {
    const numbers = new Map<number, number>();
    for (let cell = 0; cell < cells; cell++) {
      const pair = (codes[cell] as number) * rows + (rowOf[cell] as number);
      const number = numbers.get(pair) ?? numbers.size;
      if (number === numbers.size) numbers.set(pair, number);
      rowOf[cell] = number;
    }
    rows = numbers.size;
  }
  return { rowOf, rows };
}

/** A counting sort: the members of group `g` are `order[starts[g]]` up to `order[starts[g + 1]]`. */
function sortByGroup(
  groupOf: Int32Array,
  groups: number,
): { order: Int32Array; starts: Int32Array } {
  const starts = new Int32Array(groups + 1);
  for (const group of groupOf) (starts[group + 1] as number)++;
  for (let group = 0; group < groups; group++)
    (starts[group + 1] as number) += starts[group] as number;
  const next = starts.slice();
  const order = new Int32Array(groupOf.length);
  for (let member = 0; member < groupOf.length; member++) {
    order[(next[groupOf[member] as number] as number)++] = member;
  }
  return { order, starts };
}

function repeatedCell(measure: string | undefined): ODataError {
  const problem = `The measure ${measure} has two values for one combination of codes.`;
  return new ODataError('ROWS_MISMATCH', problem, 'Leave the table long.');
}
