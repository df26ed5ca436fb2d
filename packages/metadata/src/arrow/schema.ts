import * as arrow from 'apache-arrow';
import { MetadataError } from '../errors.ts';
import type { ColumnDict, TableDict } from '../schema/dict.ts';
import { Metadata, type MetadataLike } from '../schema/metadata.ts';
import type { DataType, TimeUnit, TypeOfKind } from '../types/data-type.ts';
import { printType } from '../types/print-type.ts';

const DESCRIPTION_KEY = 'description';
const TABLE_KEY = 'lakekit.table';
/** In the order of Arrow's own enumerations. */
const UNITS: readonly TimeUnit[] = ['s', 'ms', 'us', 'ns'];
const FLOAT_BITS = [16, 32, 64] as const;

const schemas = new WeakMap<Metadata, arrow.Schema>();

export function toArrowType(type: DataType): arrow.DataType {
  switch (type.kind) {
    case 'null':
      return new arrow.Null();
    case 'bool':
      return new arrow.Bool();
    case 'int':
      return new arrow.Int(type.signed, type.bits);
    case 'float':
      return new arrow.Float(FLOAT_BITS.indexOf(type.bits));
    case 'decimal':
      return new arrow.Decimal(type.scale, type.precision, 128);
    case 'string':
      return type.large ? new arrow.LargeUtf8() : new arrow.Utf8();
    case 'binary':
      return type.large ? new arrow.LargeBinary() : new arrow.Binary();
    case 'fixed_binary':
      return new arrow.FixedSizeBinary(type.width);
    case 'date':
      return type.bits === 32 ? new arrow.DateDay() : new arrow.DateMillisecond();
    case 'time':
      return new arrow.Time(UNITS.indexOf(type.unit), UNITS.indexOf(type.unit) < 2 ? 32 : 64);
    case 'timestamp':
      return new arrow.Timestamp(UNITS.indexOf(type.unit), type.zone ?? null);
    case 'list':
      return new (type.large ? arrow.LargeList : arrow.List)(childField('item', type.item));
    case 'struct':
      return new arrow.Struct(type.fields.map((field) => childField(field.name, field.type)));
    case 'map':
      return toArrowMap(type);
  }
}

function childField(name: string, type: DataType, nullable = true): arrow.Field {
  return new arrow.Field(name, toArrowType(type), nullable);
}

function toArrowMap({ key, value }: TypeOfKind<'map'>): arrow.DataType {
  const entry = new arrow.Struct([childField('key', key, false), childField('value', value)]);
  return new arrow.Map_(new arrow.Field('entries', entry, false));
}

/** Takes a type of any copy of apache-arrow. Dictionaries and views stand for their values. */
export function fromArrowType(type: arrow.DataType, column = ''): DataType {
  const child = (field: arrow.Field | undefined) => fromArrowType(field?.type, column);
  const { Type } = arrow;
  switch (type.typeId) {
    case Type.Dictionary:
      return fromArrowType((type as arrow.Dictionary).dictionary, column);
    case Type.List:
    case Type.LargeList:
    case Type.FixedSizeList:
      return { kind: 'list', large: type.typeId === Type.LargeList, item: child(type.children[0]) };
    case Type.Struct: {
      const fields = type.children.map((field) => ({ name: field.name, type: child(field) }));
      return { kind: 'struct', fields };
    }
    case Type.Map: {
      const [key, value] = type.children[0]?.type.children ?? [];
      return { kind: 'map', key: child(key), value: child(value) };
    }
    default:
      return fromArrowScalar(type) ?? unsupported(type, column);
  }
}

function fromArrowScalar(type: arrow.DataType): DataType | undefined {
  const { Type } = arrow;
  const unit = UNITS[(type as arrow.Timestamp).unit] as TimeUnit;
  switch (type.typeId) {
    case Type.Null:
      return { kind: 'null' };
    case Type.Bool:
      return { kind: 'bool' };
    case Type.Int: {
      const { bitWidth, isSigned } = type as arrow.Int;
      return { kind: 'int', bits: bitWidth, signed: isSigned };
    }
    case Type.Float:
      return { kind: 'float', bits: FLOAT_BITS[(type as arrow.Float).precision] };
    case Type.Decimal: {
      const { bitWidth, precision, scale } = type as arrow.Decimal;
      return bitWidth === 128 ? { kind: 'decimal', precision, scale } : undefined;
    }
    case Type.Utf8:
    case Type.LargeUtf8:
    case Type.Utf8View:
      return { kind: 'string', large: type.typeId === Type.LargeUtf8 };
    case Type.Binary:
    case Type.LargeBinary:
    case Type.BinaryView:
      return { kind: 'binary', large: type.typeId === Type.LargeBinary };
    case Type.FixedSizeBinary:
      return { kind: 'fixed_binary', width: (type as arrow.FixedSizeBinary).byteWidth };
    case Type.Date:
      return { kind: 'date', bits: (type as arrow.Date_).unit === arrow.DateUnit.DAY ? 32 : 64 };
    case Type.Time:
      return { kind: 'time', unit };
    case Type.Timestamp: {
      const zone = (type as arrow.Timestamp).timezone;
      return zone ? { kind: 'timestamp', unit, zone } : { kind: 'timestamp', unit };
    }
    default:
      return undefined;
  }
}

function unsupported(type: arrow.DataType, column: string): never {
  throw new MetadataError(
    'TYPE_UNSUPPORTED',
    `Column "${column}" holds the Arrow type ${type}, which a schema cannot describe.`,
    'Convert the column to another type, or leave it out.',
    { details: { column } },
  );
}

/** Every column, partitions included. Name, description and keys go into the schema's metadata. */
export function toArrowSchema(schema: MetadataLike): arrow.Schema {
  const metadata = Metadata.from(schema);
  const known = schemas.get(metadata);
  if (known) return known;
  const fields = metadata.columns.map(({ name, dataType, nullable, description }) => {
    const notes = new Map(description === undefined ? [] : [[DESCRIPTION_KEY, description]]);
    return new arrow.Field(name, toArrowType(dataType), nullable, notes);
  });
  const { name, description, primaryKey, partitions } = metadata;
  const table = JSON.stringify({ name, description, primary_key: primaryKey, partitions });
  const result = new arrow.Schema(fields, new Map([[TABLE_KEY, table]]));
  schemas.set(metadata, result);
  return result;
}

export function fromArrowSchema(schema: arrow.Schema): Metadata {
  const columns = schema.fields.map(
    (field): ColumnDict => ({
      name: field.name,
      type: printType(fromArrowType(field.type, field.name)),
      nullable: field.nullable ? undefined : false,
      description: field.metadata.get(DESCRIPTION_KEY),
    }),
  );
  const table: TableDict = JSON.parse(schema.metadata.get(TABLE_KEY) ?? '{}');
  // Arrow keeps a schema's metadata through `select`, so the keys may name columns that are gone.
  const isColumn = (name: string) => columns.some((column) => column.name === name);
  return Metadata.from({
    ...table,
    columns,
    primary_key: table.primary_key?.every(isColumn) ? table.primary_key : [],
    partitions: table.partitions?.filter(isColumn),
  });
}
