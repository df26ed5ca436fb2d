import * as arrow from 'apache-arrow';
import { castBatch } from '../../arrow/batches/cast.ts';
import { concatData } from '../../arrow/batches/concat.ts';
import { batchesToIpc } from '../../arrow/batches/ipc.ts';
import { takeData } from '../../arrow/batches/take.ts';
import { wrapColumns } from '../../arrow/batches/wrap.ts';
import { toArrowType } from '../../arrow/schema.ts';
import { locateError, withinField } from '../../arrow/values/value-error.ts';
import { MetadataError } from '../../errors.ts';
import type { Column } from '../../schema/column.ts';
import type { Metadata } from '../../schema/metadata.ts';
import { childTypes, type DataType, isNested } from '../../types/data-type.ts';
import { sameType } from '../../types/print-type.ts';
import { INT96_MARK, schemaToText, storageType, withTimestampsAs } from '../footer/schema.ts';
import { INT96_BYTES } from '../format/structs.ts';
import { retype } from '../retype.ts';
import type { Int96Plan } from './int96-footer.ts';

/** How a table goes into a file. */
export interface Storage {
  /** The table's schema, with no `null` type left. */
  readonly metadata: Metadata;
  /** The types that parquet-wasm gets. */
  readonly schema: arrow.Schema;
  readonly stored: Metadata;
  /** The schema for the footer. */
  readonly text: string;
  /** Present if a column is stored as INT96. */
  readonly int96: Int96Plan | undefined;
  /** The `parquet_type` for each column of values in the file, in order. */
  readonly parquetTypes: readonly unknown[];
}

const plans = new WeakMap<Metadata, Storage>();

export function planStorage(given: Metadata, stored: Metadata = given): Storage {
  const known = plans.get(given);
  if (known?.stored === stored) return known;
  const filled = stored.fillNullTypes();
  const metadata = given.fillNullTypes(filled);
  refuseUnstorable(metadata, filled);
  const schema = storageSchema(metadata, (column) =>
    isInt96(column) ? asTwelveBytes(column) : column.dataType,
  );
  const parquetTypes = metadata.columns.flatMap((column) =>
    leafTypes(column.dataType).map(() => column.parquet_type),
  );
  const text = schemaToText(filled);
  const plan = { metadata, schema, stored, text, int96: planInt96(metadata), parquetTypes };
  plans.set(given, plan);
  return plan;
}

function storageSchema(metadata: Metadata, typeOf: (column: Column) => DataType): arrow.Schema {
  const fields = metadata.columns.map((column) =>
    storageField(column.name, storageType(typeOf(column)), column.nullable),
  );
  return new arrow.Schema(fields);
}

function isInt96(column: Column): boolean {
  return column.parquet_type === INT96_MARK.parquet_type;
}

function asTwelveBytes({ dataType }: Column): DataType {
  return withTimestampsAs(dataType, { kind: 'fixed_binary', width: INT96_BYTES });
}

function planInt96(metadata: Metadata): Int96Plan | undefined {
  if (!metadata.columns.some(isInt96)) return undefined;
  const isInt96Leaf = metadata.columns.flatMap((column) =>
    leafTypes(column.dataType).map(({ kind }) => kind === 'timestamp' && isInt96(column)),
  );
  const stream = batchesToIpc(
    [],
    storageSchema(metadata, ({ dataType }) => dataType),
  );
  return { isInt96Leaf, arrowSchema: Buffer.from(stream).toString('base64') };
}

function leafTypes(type: DataType): DataType[] {
  return isNested(type) ? childTypes(type).flatMap(leafTypes) : [type];
}

function refuseUnstorable(metadata: Metadata, stored: Metadata): void {
  if (metadata.columns.length === 0) {
    throw new MetadataError('INPUT_INVALID', 'A Parquet file needs a column.', 'Give it one.');
  }
  for (const { name, dataType, nullable } of metadata.columns) {
    const options = { details: { column: name } };
    if (holdsEmptyStruct(dataType)) {
      const problem = `Column "${name}" holds a struct without fields, which Parquet cannot store.`;
      const remedy = 'Give the struct a field, or leave the column out.';
      throw new MetadataError('TYPE_UNSUPPORTED', problem, remedy, options);
    }
    const twin = stored.getColumn(name);
    if (twin && sameType(twin.dataType, dataType) && (twin.nullable || !nullable)) continue;
    const problem = `The schema for the footer does not describe the file's column "${name}".`;
    throw new MetadataError('SCHEMA_MISMATCH', problem, 'Make the two agree.', options);
  }
}

function holdsEmptyStruct(type: DataType): boolean {
  const children = childTypes(type);
  return (type.kind === 'struct' && children.length === 0) || children.some(holdsEmptyStruct);
}

/** parquet-wasm copies the inner names of lists and maps, which the format prescribes. */
function storageField(name: string, type: DataType, nullable = true): arrow.Field {
  const field = (arrowType: arrow.DataType) => new arrow.Field(name, arrowType, nullable);
  switch (type.kind) {
    case 'list':
      return field(new arrow.List(storageField('element', type.item)));
    case 'struct':
      return field(new arrow.Struct(type.fields.map((each) => storageField(each.name, each.type))));
    case 'map': {
      const pair = [storageField('key', type.key, false), storageField('value', type.value)];
      const entry = new arrow.Struct(pair);
      const map = new arrow.Map_(new arrow.Field('entries', entry, false));
      // The constructor overwrites any other name.
      Object.assign(map.children[0] as arrow.Field, { name: 'key_value' });
      return field(map);
    }
    default:
      return field(toArrowType('large' in type ? { ...type, large: false } : type));
  }
}

/** Checks a batch against the schema, by the rules of `castBatch`, and gives it the stored types. */
export function toStorage(
  batch: arrow.RecordBatch,
  { metadata, schema }: Storage,
  rowsBefore: number,
): arrow.RecordBatch {
  const { data } = castBatch(batch, metadata, rowsBefore);
  const children = schema.fields.map((field, slot) =>
    storeColumn(data.children[slot] as arrow.Data, field, rowsBefore),
  );
  return wrapColumns(schema, children, data.length);
}

function storeColumn(data: arrow.Data, { name, type }: arrow.Field, rowsBefore: number) {
  try {
    return retype(data, type);
  } catch {
    // The error names no row, so convert again one row at a time. A bad value that is in no row of
    // this batch, but in the buffers that it was sliced from, does not count.
    const rows = Array.from({ length: data.length }, (_, row) => {
      try {
        return retype(takeData(data, Int32Array.of(row)), type);
      } catch (error) {
        throw locateError(withinField(error, name), rowsBefore + row + 1);
      }
    });
    return concatData(rows);
  }
}
