import type { RecordBatch } from 'apache-arrow';
import { batchFromColumns } from '../arrow/batches/batch.ts';
import type { ColumnBuilder } from '../arrow/build/builder.ts';
import { createBuilder } from '../arrow/build/nested.ts';
import { isValueError, ValueError, withinField } from '../arrow/values/value-error.ts';
import type { Metadata } from '../schema/metadata.ts';
import { type JsonCursor, OPEN_ARRAY, OPEN_OBJECT } from './cursor.ts';
import { type JsonPath, pickDecoder } from './paths.ts';
import {
  appendMissing,
  type Member,
  ObjectDecoder,
  refuseValue,
  type ValueOptions,
  valueDecoder,
} from './values.ts';

export interface RecordDecoderOptions extends ValueOptions {
  /** One path for each column, in order. All that no path names is passed over. */
  readonly paths?: readonly JsonPath[] | undefined;
  /** How many rows the first batch is expected to have. */
  readonly capacity?: number | undefined;
}

/** Takes whole records from a cursor. If `read` throws, it has kept nothing of that record. */
export interface RecordSink {
  read(cursor: JsonCursor): void;
}

export function refuseNonObject(cursor: JsonCursor): void {
  const byte = cursor.peek();
  if (byte === OPEN_OBJECT) return;
  const remedy =
    byte === OPEN_ARRAY
      ? "Give one object after another, with no [ ] around them, as `jq -c '.[]'` writes."
      : 'Give an object for each row.';
  throw refuseValue(cursor, 'is not an object', remedy);
}

/** Turns JSON records into batches of one schema. */
export class RecordDecoder implements RecordSink {
  /** The rows since the last `flush`. */
  length = 0;
  /** How many keys or paths of all records so far named a column. */
  matchedKeys = 0;
  readonly #metadata: Metadata;
  readonly #options: RecordDecoderOptions;
  readonly #required: readonly number[];
  readonly #seen = new Set<string>();
  #capacity: number | undefined;
  #builders: ColumnBuilder[] = [];
  #object: ObjectDecoder | undefined;
  /** Returns a number of columns that certainly got a value. */
  #decode: ((cursor: JsonCursor) => number) | undefined;

  constructor(metadata: Metadata, options: RecordDecoderOptions = {}) {
    this.#metadata = metadata;
    this.#options = options;
    this.#capacity = options.capacity;
    this.#required = metadata.columns.flatMap(({ nullable }, slot) => (nullable ? [] : [slot]));
  }

  /** The columns whose key or path some record had, if only with null. */
  get seenColumns(): string[] {
    const seen = new Set([...this.#seen, ...(this.#object?.seen ?? [])]);
    return this.#metadata.columnNames.filter((name) => seen.has(name));
  }

  read(cursor: JsonCursor): void {
    this.#decode ??= this.#start();
    const builders = this.#builders;
    try {
      const given = this.#decode(cursor);
      this.matchedKeys += given;
      if (given < builders.length) appendMissing(builders, this.length);
      for (const slot of this.#required) this.#refuseNull(slot);
    } catch (error) {
      for (const builder of builders) builder.truncate(this.length);
      if (isValueError(error) && 'column' in error) {
        error.path.splice(0, error.path.length, String(error.column));
      }
      throw error;
    }
    this.length++;
  }

  /** The rows so far. The next record starts a new batch. */
  flush(): RecordBatch {
    if (!this.#decode) this.#start();
    for (const name of this.#object?.seen ?? []) this.#seen.add(name);
    const columns = this.#builders.map((builder) => builder.finish());
    this.#builders = [];
    this.#decode = undefined;
    this.#object = undefined;
    this.#capacity = Math.ceil(this.length * 1.1);
    this.length = 0;
    return batchFromColumns(this.#metadata, columns);
  }

  #start(): (cursor: JsonCursor) => number {
    const { columns } = this.#metadata;
    const options = this.#options;
    this.#builders = columns.map(({ dataType }) => createBuilder(dataType, this.#capacity));
    const members = columns.map(({ name }, slot): Member => {
      const place = { builder: this.#builders[slot] as ColumnBuilder, path: [name] };
      return { name, decode: valueDecoder(place, options) };
    });
    if (options.paths) return this.#byPath(members, options.paths);
    const object = new ObjectDecoder(members, options);
    this.#object = object;
    return (cursor) => {
      refuseNonObject(cursor);
      return object.decode(cursor);
    };
  }

  #byPath(members: readonly Member[], paths: readonly JsonPath[]): (cursor: JsonCursor) => number {
    const picks = members.map(({ name, decode }, slot) => {
      let isSeen = false;
      const noteAndDecode = (cursor: JsonCursor) => {
        if (!isSeen) this.#seen.add(name);
        isSeen = true;
        this.matchedKeys++;
        decode(cursor);
      };
      return { column: name, path: paths[slot] ?? [name], decode: noteAndDecode };
    });
    const decode = pickDecoder(picks, this.#options);
    const takesArrays = picks.some(({ path }) => typeof path[0] !== 'string');
    return (cursor) => {
      if (!takesArrays || cursor.peek() !== OPEN_ARRAY) refuseNonObject(cursor);
      decode(cursor);
      return 0;
    };
  }

  #refuseNull(slot: number): void {
    if (!this.#builders[slot]?.isNull(this.length)) return;
    const remedy = 'Give it a value, or make the column nullable.';
    const error = new ValueError(null, 'is not allowed, as the column is not nullable', remedy);
    throw withinField(error, this.#metadata.columnNames[slot] as string);
  }
}
