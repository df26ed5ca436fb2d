import type { Data } from 'apache-arrow';
import type { DataType } from '../../types/data-type.ts';
import { printType } from '../../types/print-type.ts';
import { createData, type DataParts, getBit, setBit } from '../layout.ts';
import { toArrowType } from '../schema.ts';
import { ValueError } from '../values/value-error.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/**
 * Fills one Arrow column. A value that does not fit throws a `ValueError`, after which the
 * builder is of no use until `truncate` is called. Nor is one that has been finished.
 */
export abstract class ColumnBuilder<Type extends DataType = DataType> {
  readonly type: Type;
  length = 0;
  protected capacity = 0;
  #validity: Uint8Array | undefined;
  #typeName: string | undefined;

  constructor(type: Type) {
    this.type = type;
  }

  /** Takes a JavaScript value of the column's type. `undefined` is null. */
  abstract append(value: unknown): void;

  /** Takes the text of a value, as `textReader` writes it. */
  appendText(text: string): void {
    this.append(text);
  }

  /** Like `appendText`, from UTF-8 bytes. Strings and plain numbers make no JavaScript string. */
  appendUtf8(bytes: Uint8Array, start: number, end: number): void {
    this.appendText(decodeUtf8(bytes, start, end));
  }

  appendNull(): void {
    const row = this.nextRow();
    this.#validity ??= allValid(this.capacity);
    (this.#validity[row >> 3] as number) &= ~(1 << (row & 7));
  }

  isNull(row: number): boolean {
    return this.#validity !== undefined && !getBit(this.#validity, row);
  }

  /** Forgets the rows from `length` on, and whatever a failed append left behind. */
  truncate(length: number): void {
    for (let row = length; this.#validity && row < this.length; row++) setBit(this.#validity, row);
    this.length = length;
  }

  /** Makes room for this many values in all. */
  reserve(capacity: number): void {
    if (capacity <= this.capacity) return;
    this.capacity = capacity;
    this.resize(capacity);
    if (!this.#validity) return;
    const validity = allValid(capacity);
    validity.set(this.#validity);
    this.#validity = validity;
  }

  finish(): Data {
    const { length } = this;
    const validity = this.#validity?.subarray(0, (length + 7) >> 3);
    return createData(toArrowType(this.type), { ...this.buffers(), length, validity });
  }

  protected abstract resize(capacity: number): void;

  protected abstract buffers(): Omit<DataParts, 'length'>;

  /** Claims the next row. Call it before reading a buffer, which it may replace. */
  protected nextRow(): number {
    if (this.length === this.capacity) this.reserve(Math.max(16, this.capacity * 2));
    return this.length++;
  }

  protected get typeName(): string {
    this.#typeName ??= printType(this.type);
    return this.#typeName;
  }

  /** What is left when a value is of none of the kinds that the type takes. */
  protected appendNullOrRefuse(value: unknown, expected: string): void {
    if (value === null || value === undefined) this.appendNull();
    else throw new ValueError(value, `does not fit ${this.typeName}, which takes ${expected}`);
  }

  protected outOfRange(value: unknown): ValueError {
    return new ValueError(value, `is out of range for ${this.typeName}`);
  }
}

function allValid(capacity: number): Uint8Array {
  return new Uint8Array((capacity + 7) >> 3).fill(0xff);
}

export function decodeUtf8(bytes: Uint8Array, start: number, end: number): string {
  const part = bytes.subarray(start, end);
  try {
    return utf8.decode(part);
  } catch {
    const remedy = 'Save the input as UTF-8.';
    throw new ValueError(Buffer.from(part).toString(), 'is not valid UTF-8', remedy);
  }
}

interface Resizable {
  set(source: never): void;
}

/** A longer typed array of the same kind, with the same start. */
export function grown<Items extends Resizable>(items: Items, length: number): Items {
  const longer = new (items.constructor as new (length: number) => Items)(length);
  longer.set(items as never);
  return longer;
}
