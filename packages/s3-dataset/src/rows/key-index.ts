import type { Metadata } from '@lakekit/metadata';
import { textReader } from '@lakekit/metadata/arrow';
import { grown } from '@lakekit/metadata/internal/columns';
import { differInForm } from '@lakekit/metadata/internal/filter';
import { optionName } from '@lakekit/metadata/internal/runtime';
import type { Data, RecordBatch } from 'apache-arrow';
import { DatasetError } from '../errors.ts';
import { type Ordered, orderedReader } from '../filter/ordering.ts';
import { type Predicate, predicateOf, type RowTest } from '../filter/predicate.ts';
import { columnNamed, columnsNamed, firstNull } from './batches.ts';
import { KeyTable, roomFor } from './key-table.ts';

/** Up to this many values of a key column skip row groups one by one, and more by their range. */
const MAX_HINT_VALUES = 1000;

/** What happens to a key: its winning row is stored, deletes it, or is older than the stored row. */
const [STORE, DELETE, TOO_LATE] = [0, 1, 2];

/**
 * Called when a key comes again. It throws unless the later row may replace the earlier one.
 * Rows count from 0, and `key` gives the key for a message.
 */
export type RepeatCheck = (earlier: number, later: number, key: () => string) => void;

/** The keys of a write's input, each with the row that wins. Keys go by their numbers. */
export class KeyIndex {
  /** How many rows it has seen. */
  rows = 0;
  /** The key columns. */
  readonly metadata: Metadata;
  readonly orderBy: string | undefined;
  readonly #isTextOrder: boolean;
  readonly #table: KeyTable;
  readonly #spans: Span[];
  readonly #orders: Ordered[] = [];
  #winners: Int32Array = new Int32Array(0);
  #outcomes: Uint8Array = new Uint8Array(0);

  constructor(table: Metadata, orderBy?: string) {
    this.metadata = table.select(table.primaryKey);
    this.orderBy = orderBy;
    this.#isTextOrder = table.getColumn(orderBy ?? '')?.dataType.kind === 'string';
    this.#table = new KeyTable(this.metadata.columns.map(({ dataType }) => dataType));
    this.#spans = this.metadata.columns.map(() => ({ values: new Set() }));
  }

  /** @param metadata The schema of the batch, which has at least the key and order columns. */
  add(
    batch: RecordBatch,
    metadata: Metadata,
    isDeletion?: RowTest,
    checkRepeat?: RepeatCheck,
  ): void {
    const keys = columnsNamed(batch, metadata, this.metadata.columnNames);
    for (const [slot, { name, dataType }] of this.metadata.columns.entries()) {
      const data = keys[slot] as Data;
      const blank = firstNull(data);
      if (blank !== undefined) throw noValue(this.rows + blank, name, 'key');
      widen(this.#spans[slot] as Span, orderedReader(data, dataType), data.length);
    }
    let known = this.#table.size;
    const numbers = this.#table.add(keys);
    this.#makeRoom();
    const orderAt = this.#orderReader(batch, metadata);
    for (let row = 0; row < numbers.length; row++) {
      const number = numbers[row] as number;
      const isNew = number === known;
      if (isNew) known++;
      else
        checkRepeat?.(this.#winners[number] as number, this.rows + row, () =>
          this.printKey(batch, metadata, row),
        );
      if (orderAt && !this.#takeOrder(number, orderAt(row), isNew, row)) continue;
      this.#winners[number] = this.rows + row;
      this.#outcomes[number] = isDeletion?.(row) ? DELETE : STORE;
    }
    this.rows += numbers.length;
  }

  /** The number of each stored row's key, or -1 if the input lacks it. */
  find(batch: RecordBatch, metadata: Metadata): Int32Array {
    return this.#table.find(columnsNamed(batch, metadata, this.metadata.columnNames));
  }

  hasAny(batch: RecordBatch, metadata: Metadata): boolean {
    return this.#table.hasAny(columnsNamed(batch, metadata, this.metadata.columnNames));
  }

  /** Lets stored rows with a greater order beat the input's, and returns the keys that they share. */
  compareOrder(batch: RecordBatch, metadata: Metadata): Int32Array {
    const numbers = this.find(batch, metadata);
    const orderAt = this.#orderReader(batch, metadata);
    for (let row = 0; orderAt && row < numbers.length; row++) {
      const number = numbers[row] as number;
      const order = number === -1 ? null : orderAt(row);
      if (order !== null && this.#isGreater(order, this.#orders[number] as Ordered))
        this.#outcomes[number] = TOO_LATE;
    }
    return numbers.filter((number) => number !== -1);
  }

  /** Whether the stored rows of this key go, to be replaced or deleted. */
  removes(number: number): boolean {
    return number !== -1 && this.#outcomes[number] !== TOO_LATE;
  }

  deletes(number: number): boolean {
    return this.#outcomes[number] === DELETE;
  }

  hasDeletions(): boolean {
    return this.#outcomes.includes(DELETE);
  }

  /** The row of the input that is stored for this key, or -1. */
  rowOf(number: number): number {
    return this.#outcomes[number] === STORE ? (this.#winners[number] as number) : -1;
  }

  /** For each row of the input, 1 if it is stored. */
  winners(): Uint8Array {
    const winners = new Uint8Array(this.rows);
    for (let number = 0; number < this.#table.size; number++) {
      if (this.#outcomes[number] === STORE) winners[this.#winners[number] as number] = 1;
    }
    return winners;
  }

  /** Conditions that every key of the input passes. */
  hints(): Predicate[] {
    return this.metadata.columns.flatMap(({ name, dataType }, slot) => {
      const { values, min, max, hasNaN } = this.#spans[slot] as Span;
      if (values.size <= MAX_HINT_VALUES) return [predicateOf(name, dataType, 'in', [...values])];
      if (hasNaN || min === undefined || max === undefined) return [];
      return [predicateOf(name, dataType, 'gte', [min]), predicateOf(name, dataType, 'lte', [max])];
    });
  }

  /** Such as `id = 1`. */
  printKey(batch: RecordBatch, metadata: Metadata, row: number): string {
    const parts = this.metadata.columns.map(({ name, dataType }) => {
      const text = textReader(columnNamed(batch, metadata, name), dataType)(row);
      return `${name} = ${text?.slice(0, 100)}`;
    });
    return parts.join(', ');
  }

  #makeRoom(): void {
    const { size } = this.#table;
    if (size <= this.#winners.length) return;
    this.#winners = grown(this.#winners, roomFor(size));
    this.#outcomes = grown(this.#outcomes, roomFor(size));
  }

  #orderReader(batch: RecordBatch, metadata: Metadata) {
    const name = this.orderBy;
    if (name === undefined) return undefined;
    return orderedReader(columnNamed(batch, metadata, name), metadata.requireColumn(name).dataType);
  }

  /** False if an earlier row of the key has a greater order. A tie goes to the later row. */
  #takeOrder(number: number, order: Ordered | null, isNew: boolean, row: number): boolean {
    if (order === null || Number.isNaN(order))
      throw noValue(this.rows + row, this.orderBy ?? '', 'order');
    if (!isNew && this.#isGreater(this.#orders[number] as Ordered, order)) return false;
    this.#orders[number] = order;
    return true;
  }

  #isGreater(a: Ordered, b: Ordered): boolean {
    if (this.#isTextOrder && differInForm(a as string, b as string))
      throw orderOfMixedForms(this.orderBy as string, `"${a}" and "${b}"`);
    return a > b;
  }
}

/** @param values The two values, or what to call them. */
export function orderOfMixedForms(column: string, values: string): DatasetError {
  return new DatasetError(
    'KEY_INVALID',
    `The order column "${column}" is text, which does not tell the newer of ${values}.`,
    `Give it a number or timestamp type with ${optionName('types')}, by altering the dataset if it exists. Or write all its values with one width and offset.`,
    { details: { column } },
  );
}

interface Span {
  readonly values: Set<Ordered>;
  min?: Ordered;
  max?: Ordered;
  hasNaN?: boolean;
}

function widen(span: Span, read: (row: number) => Ordered | null, rows: number): void {
  for (let row = 0; row < rows; row++) {
    const value = read(row) as Ordered;
    if (span.values.size <= MAX_HINT_VALUES) span.values.add(value);
    if (Number.isNaN(value)) span.hasNaN = true;
    if (span.min === undefined || value < span.min) span.min = value;
    if (span.max === undefined || value > span.max) span.max = value;
  }
}

function noValue(index: number, column: string, role: 'key' | 'order'): DatasetError {
  const row = index + 1;
  const problem = `Row ${row} has no value for the ${role} column "${column}".`;
  return new DatasetError('KEY_INVALID', problem, 'Give every row one.', {
    details: { row, column },
  });
}
