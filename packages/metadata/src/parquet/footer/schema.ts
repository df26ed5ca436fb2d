import { messageOf } from '../../errors.ts';
import { stringifyJson } from '../../runtime/exact-json.ts';
import { Metadata } from '../../schema/metadata.ts';
import { type DataType, mapLeafTypes } from '../../types/data-type.ts';
import { printType, sameType } from '../../types/print-type.ts';
import { unsupportedFile } from '../errors.ts';
import type { FileMetaData } from '../format/structs.ts';
import { annotationIn } from './annotations.ts';
import { type FileColumn, holdsInt96 } from './columns.ts';

/** The footer's key for the whole schema, as the JSON of a schema file. */
export const SCHEMA_KEY = 'lakekit.schema';

/**
 * Marks a column whose timestamps are stored as INT96. Spark reads those as instants, and pandas as
 * wall clocks, so no other Parquet type keeps their meaning for both when rows are written again.
 */
export const INT96_MARK = { parquet_type: 'INT96' } as const;

const INT96_VIEW: DataType = { kind: 'timestamp', unit: 'us' };
const INT64: DataType = { kind: 'int', bits: 64, signed: true };
const utf8 = new TextDecoder();
const MAX_REMEMBERED = 32;
const texts = new WeakMap<Metadata, string>();
const parsed = new Map<string, Metadata>();
const described = new Map<string, Metadata>();
const selections = new WeakMap<Metadata, Map<string, Metadata>>();

/** The files of a dataset share a schema, and checking it costs more than reading a footer. */
function remember<Value>(cache: Map<string, Value>, key: string, make: () => Value): Value {
  const known = cache.get(key);
  if (known) return known;
  const value = make();
  if (cache.size >= MAX_REMEMBERED) cache.clear();
  cache.set(key, value);
  return value;
}

export function schemaToText(metadata: Metadata): string {
  const text = texts.get(metadata) ?? stringifyJson(metadata.toDict());
  texts.set(metadata, text);
  return text;
}

export function schemaFromText(text: string): Metadata {
  return remember(parsed, text, () => Metadata.fromJson(text, { onWarning: () => {} }));
}

/**
 * The type as which this one is stored. Parquet counts in neither seconds nor 64-bit
 * dates. It has uint32 and float16, but Trino reads the upper half of the first as negative, and
 * both Trino and Spark fail on the second.
 */
export function storageType(type: DataType): DataType {
  return mapLeafTypes(type, (leaf) => {
    if (leaf.kind === 'int' && leaf.bits === 32 && !leaf.signed) return INT64;
    if (leaf.kind === 'float' && leaf.bits === 16) return { kind: 'float', bits: 32 };
    if (leaf.kind === 'date') return { kind: 'date', bits: 32 };
    return 'unit' in leaf && leaf.unit === 's' ? { ...leaf, unit: 'ms' } : leaf;
  });
}

export function withTimestampsAs(type: DataType, replacement: DataType): DataType {
  return mapLeafTypes(type, (leaf) => (leaf.kind === 'timestamp' ? replacement : leaf));
}

/** What is left of a type in Parquet's own schema, which knows no zones and no offset widths. */
function parquetView(type: DataType): DataType {
  switch (type.kind) {
    case 'list':
      return { kind: 'list', large: false, item: parquetView(type.item) };
    case 'struct':
      return { ...type, fields: type.fields.map((f) => ({ ...f, type: parquetView(f.type) })) };
    case 'map':
      return { ...type, key: parquetView(type.key), value: parquetView(type.value) };
    case 'string':
    case 'binary':
      return { ...type, large: false };
    default:
      return storageType('zone' in type ? { ...type, zone: 'UTC' } : type);
  }
}

export function keyValue(raw: FileMetaData, key: string): string | undefined {
  const value = raw.keyValues?.find((entry) => entry.key === key)?.value;
  return value && utf8.decode(value);
}

/** `metadata.select`, giving the same object for the same columns. */
export function selectColumns(metadata: Metadata, names: readonly string[] | undefined): Metadata {
  if (!names) return metadata;
  const cache = selections.get(metadata) ?? new Map<string, Metadata>();
  selections.set(metadata, cache);
  return remember(cache, JSON.stringify(names), () => metadata.select(names));
}

/** The schema of the file's own columns. */
export function ownSchema(
  file: string,
  columns: readonly FileColumn[],
  stored: Metadata | undefined,
): Metadata {
  const dicts = columns.map((column) => ({
    name: column.name,
    type: printType(column.type),
    nullable: column.nullable ? undefined : false,
    parquet_type: holdsInt96(column) ? INT96_MARK.parquet_type : annotationIn(column.elements),
  }));
  try {
    if (stored)
      return selectColumns(
        stored,
        dicts.map(({ name }) => name),
      );
    return remember(described, JSON.stringify(dicts), () => Metadata.from({ columns: dicts }));
  } catch (error) {
    throw unsupportedFile(file, messageOf(error));
  }
}

/** Other tools carry the key along when they change a table, so it counts only while it fits. */
export function storedSchema(
  raw: FileMetaData,
  columns: readonly FileColumn[],
): Metadata | undefined {
  const text = keyValue(raw, SCHEMA_KEY);
  if (text === undefined) return undefined;
  let stored: Metadata;
  try {
    stored = schemaFromText(text);
  } catch {
    return undefined;
  }
  const fits = (found: FileColumn) => {
    const column = stored.getColumn(found.name);
    if (!column || (found.nullable && !column.nullable)) return false;
    const type = holdsInt96(found)
      ? withTimestampsAs(column.dataType, INT96_VIEW)
      : column.dataType;
    return sameType(parquetView(type), found.type);
  };
  return columns.every(fits) ? stored : undefined;
}
