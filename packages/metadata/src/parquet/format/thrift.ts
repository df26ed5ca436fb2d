// Thrift's compact protocol, in which Parquet keeps its footer and page headers. hyparquet reads
// it into numbered fields; this names and checks them, and writes them back.
// https://github.com/apache/thrift/blob/master/doc/specs/thrift-compact-protocol.md
import type { Output } from './output.ts';

/** How one kind of value is read and written. */
export interface Wire<Value> {
  readonly tag: number;
  read(raw: unknown): Value;
  write(out: Output, value: Value): void;
}

export type ValueOfWire<Of> = Of extends Wire<infer Value> ? Value : never;
type Fields = Record<string, readonly [id: number, wire: Wire<unknown>]>;
type Struct<Required extends Fields, Optional extends Fields> = {
  readonly [Name in keyof Required]: ValueOfWire<Required[Name][1]>;
} & { readonly [Name in keyof Optional]?: ValueOfWire<Optional[Name][1]> | undefined };

const TAG = { true: 1, false: 2, i8: 3, i32: 5, i64: 6, binary: 8, list: 9, struct: 12 };
const STOP = 0;
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

function check(isRight: boolean, what: string): asserts isRight {
  if (!isRight) throw new Error(`its metadata lacks ${what}`);
}

function writeInteger(out: Output, value: number): void {
  out.integer(value);
}

function readInteger(raw: unknown): number {
  check(typeof raw === 'number' || typeof raw === 'bigint', 'a number');
  return Number(raw);
}

export const i8: Wire<number> = { tag: TAG.i8, read: readInteger, write: (out, n) => out.byte(n) };
export const i32: Wire<number> = { tag: TAG.i32, read: readInteger, write: writeInteger };
/** Sizes, offsets and counts, which are all far below 2^53. */
export const i64: Wire<number> = { tag: TAG.i64, read: readInteger, write: writeInteger };
/** Only as a field of a struct, whose header holds the value. */
export const bool: Wire<boolean> = { tag: TAG.true, read: (raw) => raw === true, write: () => {} };

export const binary: Wire<Uint8Array> = {
  tag: TAG.binary,
  read(raw) {
    check(raw instanceof Uint8Array, 'a string');
    return raw;
  },
  write(out, bytes) {
    out.varint(bytes.length);
    out.copy(bytes);
  },
};

export const text: Wire<string> = {
  tag: TAG.binary,
  read: (raw) => utf8.decode(binary.read(raw)),
  write: (out, value) => out.text(value),
};

/** An enumeration whose members count from 0. */
export function named<const Name extends string>(names: readonly Name[]): Wire<Name | 'UNKNOWN'> {
  return {
    tag: TAG.i32,
    read: (raw) => names[readInteger(raw)] ?? 'UNKNOWN',
    write: (out, name) => out.integer(names.indexOf(name as Name)),
  };
}

export function list<Item>(item: Wire<Item>): Wire<readonly Item[]> {
  return {
    tag: TAG.list,
    read(raw) {
      check(Array.isArray(raw), 'a list');
      return raw.map(item.read);
    },
    write(out, items) {
      out.byte((Math.min(items.length, 15) << 4) | item.tag);
      if (items.length >= 15) out.varint(items.length);
      for (const each of items) item.write(out, each);
    },
  };
}

/** Fields that are not named here are dropped on reading. */
export function struct<Required extends Fields, Optional extends Fields>(
  required: Required,
  optional: Optional,
): Wire<Struct<Required, Optional>> {
  const fields = Object.entries({ ...required, ...optional })
    .map(([name, [id, wire]]) => ({ name, id, wire, key: `field_${id}`, must: name in required }))
    .sort((a, b) => a.id - b.id);
  return {
    tag: TAG.struct,
    read(raw) {
      check(typeof raw === 'object' && raw !== null, 'a record');
      const value: Record<string, unknown> = {};
      for (const { name, key, wire, must } of fields) {
        const field = (raw as Record<string, unknown>)[key];
        if (field !== undefined) value[name] = wire.read(field);
        else if (must) check(false, `the field ${name}`);
      }
      return value as Struct<Required, Optional>;
    },
    write(out, value) {
      let previous = 0;
      for (const { name, id, wire } of fields) {
        const field: unknown = value[name];
        if (field === undefined) continue;
        const tag = field === false ? TAG.false : wire.tag;
        const isNear = id - previous <= 15;
        out.byte(isNear ? ((id - previous) << 4) | tag : tag);
        if (!isNear) out.integer(id);
        wire.write(out, field);
        previous = id;
      }
      out.byte(STOP);
    },
  };
}
