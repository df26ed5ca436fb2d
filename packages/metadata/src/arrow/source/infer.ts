import { isDate, isMap, isTypedArray, isUint8Array } from 'node:util/types';
import { type DataType, MAX_TYPE_DEPTH, type StructField } from '../../types/data-type.ts';
import { refuseNonRecord } from '../batches/batch.ts';
import { isRecord } from '../build/nested.ts';
import { extraNanosOf } from '../values/precise-date.ts';
import { locateError, ValueError, withinField } from '../values/value-error.ts';

type Kind =
  'boolean' | 'number' | 'bigint' | 'string' | 'Date' | 'bytes' | 'array' | 'Map' | 'object';

/** More than any table has. It stops objects that use ids as keys from becoming columns. */
const MAX_FIELDS = 10_000;
const NO_OVERRIDES: ReadonlyMap<string, DataType> = new Map();

/** Finds the types of plain objects, from every value that it is shown. */
export class RowInference {
  readonly #root: TypeGuess;
  #rows = 0;

  /** @param given Columns whose type is known. Their values are not looked at. */
  constructor(given: ReadonlyMap<string, DataType> = NO_OVERRIDES) {
    this.#root = new TypeGuess(-1, given);
  }

  observe(row: unknown): void {
    this.#rows++;
    try {
      refuseNonRecord(row);
      this.#root.observeFields(row);
    } catch (error) {
      throw locateError(error, this.#rows);
    }
  }

  get rows(): number {
    return this.#rows;
  }

  /** In the order in which their keys first appeared. */
  get columns(): StructField[] {
    return this.#root.fields;
  }
}

class TypeGuess {
  readonly #depth: number;
  readonly #given: ReadonlyMap<string, DataType>;
  readonly #children = new Map<string, TypeGuess>();
  /** The children again, in the order that most records have their keys in. */
  readonly #order: { name: string; guess: TypeGuess | undefined }[] = [];
  #kind: Kind | undefined;
  #unit: 'ms' | 'us' | 'ns' = 'ms';

  constructor(depth: number, given = NO_OVERRIDES) {
    this.#depth = depth;
    this.#given = given;
  }

  observe(value: unknown): void {
    if (value === null || value === undefined) return;
    if (typeof value !== 'object' && typeof value === this.#kind) return;
    const kind = kindOf(value);
    if (kind !== this.#kind) this.#meet(kind, value);
    if (kind === 'Date') this.#observeDate(value as Date);
    else if (kind === 'object') this.observeFields(value as Record<string, unknown>);
    else if (kind === 'array') this.#observeAll('item', value as unknown[]);
    else if (kind === 'Map') this.#observeMap(value as Map<unknown, unknown>);
  }

  observeFields(record: Readonly<Record<string, unknown>>): void {
    let position = 0;
    let current = '';
    try {
      for (const name in record) {
        current = name;
        const usual = this.#order[position++];
        const guess = usual?.name === name ? usual.guess : this.#field(name);
        guess?.observe(record[name]);
      }
    } catch (error) {
      throw withinField(error, current);
    }
  }

  get fields(): StructField[] {
    return [...this.#children].map(([name, guess]) => ({
      name,
      type: this.#given.get(name) ?? guess.toType(),
    }));
  }

  toType(): DataType {
    const child = (name: string) => this.#children.get(name)?.toType() ?? { kind: 'null' as const };
    switch (this.#kind) {
      case undefined:
        return { kind: 'null' };
      case 'boolean':
        return { kind: 'bool' };
      case 'number':
        return { kind: 'float', bits: 64 };
      case 'bigint':
        return { kind: 'int', bits: 64, signed: true };
      case 'string':
        return { kind: 'string', large: false };
      case 'Date':
        return { kind: 'timestamp', unit: this.#unit, zone: 'UTC' };
      case 'bytes':
        return { kind: 'binary', large: false };
      case 'array':
        return { kind: 'list', large: false, item: child('item') };
      case 'Map':
        return { kind: 'map', key: child('key'), value: child('value') };
      case 'object':
        return { kind: 'struct', fields: this.fields };
    }
  }

  #meet(kind: Kind, value: unknown): void {
    const earlier = this.#kind;
    const isNumeric = (other: Kind) => other === 'number' || other === 'bigint';
    if (earlier === undefined) this.#kind = kind;
    else if (isNumeric(earlier) && isNumeric(kind)) this.#kind = 'bigint';
    else {
      const remedy = 'Give all values of a column one type.';
      throw new ValueError(value, `(${kind}) differs from the earlier values (${earlier})`, remedy);
    }
  }

  #observeDate(date: Date): void {
    const nanos = extraNanosOf(date);
    if (nanos !== 0 && this.#unit !== 'ns') this.#unit = nanos % 1000 === 0 ? 'us' : 'ns';
  }

  #observeAll(name: string, values: Iterable<unknown>): void {
    const guess = this.#field(name);
    for (const value of values) guess?.observe(value);
  }

  #observeMap(map: ReadonlyMap<unknown, unknown>): void {
    this.#observeAll('key', map.keys());
    this.#observeAll('value', map.values());
  }

  #field(name: string): TypeGuess | undefined {
    const isGiven = this.#given.has(name);
    const known = this.#children.get(name);
    if (known) return isGiven ? undefined : known;
    if (this.#depth >= MAX_TYPE_DEPTH) {
      throw new ValueError(name, `is nested more than ${MAX_TYPE_DEPTH} deep, or in a circle`);
    }
    if (this.#children.size >= MAX_FIELDS) {
      const remedy = 'Use a Map where the keys are data.';
      throw new ValueError(name, `is one key more than the limit of ${MAX_FIELDS}`, remedy);
    }
    const guess = new TypeGuess(this.#depth + 1);
    this.#children.set(name, guess);
    this.#order.push({ name, guess: isGiven ? undefined : guess });
    return isGiven ? undefined : guess;
  }
}

/** An instance with only private fields would be stored as a struct of nothing. */
export function hidesContent(record: object): boolean {
  const prototype = Object.getPrototypeOf(record);
  const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
  return !isPlain && Object.keys(record).length === 0;
}

function kindOf(value: unknown): Kind {
  const kind = typeof value;
  if (kind === 'boolean' || kind === 'number' || kind === 'bigint' || kind === 'string')
    return kind;
  if (Array.isArray(value)) return 'array';
  if (value instanceof Date) return 'Date';
  if (isRecord(value) && !hidesContent(value)) return 'object';
  if (isDate(value)) return 'Date';
  if (isUint8Array(value)) return 'bytes';
  if (isTypedArray(value)) return 'array';
  if (isMap(value)) return 'Map';
  throw new ValueError(value, 'is of no type that a column can have', 'Convert it first.');
}
