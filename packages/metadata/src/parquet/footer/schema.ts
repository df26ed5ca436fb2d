import { messageOf } from '../../errors.ts';
import { stringifyJson } from '../../exact-json.ts';
import { Metadata } from '../../schema/metadata.ts';
import { type DataType, mapLeafTypes } from '../../types/data-type.ts';
import { printType } from '../../types/print-type.ts';
import { unsupportedFile } from '../errors.ts';
import type { FileMetaData } from '../format/structs.ts';
import type { FileColumn } from './columns.ts';

/** The footer's key for the whole schema, as the JSON of a schema file. */
export const SCHEMA_KEY = 'lakekit.schema';

export interface FileSchemas {
  readonly metadata: Metadata;
  readonly storedMetadata: Metadata | undefined;
}

const MAX_REMEMBERED = 32;
const texts = new WeakMap<Metadata, string>();
const parsed = new Map<string, Metadata>();
const resolved = new Map<string, FileSchemas>();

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

/** Parquet counts in neither seconds nor 64-bit dates, so these go as the next type that it has. */
export function storageType(type: DataType): DataType {
  return mapLeafTypes(type, (leaf) => {
    if (leaf.kind === 'date') return { kind: 'date', bits: 32 };
    return 'unit' in leaf && leaf.unit === 's' ? { ...leaf, unit: 'ms' } : leaf;
  });
}

/** What is left of a type in Parquet's own schema, which knows no zones and no offset widths. */
function parquetView(type: DataType): string {
  const plain = (_key: string, part: DataType) => {
    if (part.kind === 'timestamp' && part.zone) return { ...part, zone: 'UTC' };
    return typeof part === 'object' && 'large' in part ? { ...part, large: false } : part;
  };
  return printType(JSON.parse(JSON.stringify(storageType(type), plain)));
}

export function keyValue(raw: FileMetaData, key: string): string | undefined {
  const value = raw.keyValues?.find((entry) => entry.key === key)?.value;
  return value && new TextDecoder().decode(value);
}

export function fileSchemas(
  file: string,
  raw: FileMetaData,
  columns: readonly FileColumn[],
): FileSchemas {
  const text = keyValue(raw, SCHEMA_KEY);
  const dicts = columns.map(({ name, type, nullable }) => ({
    name,
    type: printType(type),
    nullable: nullable ? undefined : false,
  }));
  return remember(resolved, `${JSON.stringify(dicts)}${text}`, () => {
    const storedMetadata = text === undefined ? undefined : storedSchema(text, columns);
    try {
      const own = storedMetadata?.select(columns.map(({ name }) => name));
      return { metadata: own ?? Metadata.from({ columns: dicts }), storedMetadata };
    } catch (error) {
      throw unsupportedFile(file, messageOf(error));
    }
  });
}

/** Other tools carry the key along when they change a table, so it counts only while it fits. */
function storedSchema(text: string, columns: readonly FileColumn[]): Metadata | undefined {
  let stored: Metadata;
  try {
    stored = schemaFromText(text);
  } catch {
    return undefined;
  }
  const fits = ({ name, type, nullable }: FileColumn) => {
    const column = stored.getColumn(name);
    if (!column || (nullable && !column.nullable)) return false;
    return parquetView(column.dataType) === parquetView(type);
  };
  return columns.every(fits) ? stored : undefined;
}
