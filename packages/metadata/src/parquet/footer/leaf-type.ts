// https://github.com/apache/parquet-format/blob/master/LogicalTypes.md
import { type DataType, MAX_DECIMAL_PRECISION, type TimeUnit } from '../../types/data-type.ts';
import type { SchemaElement } from '../format/structs.ts';

type Logical = NonNullable<SchemaElement['logical']>;
type Bits = 8 | 16 | 32 | 64;

/** The type of a column of values, or in words what it holds that no type describes. */
export function leafType(element: SchemaElement): DataType | string {
  if (element.converted === 'INTERVAL') return 'intervals';
  const logical = annotationOf(element);
  const { decimal, time, timestamp, integer } = logical;
  if (decimal) {
    if (decimal.precision <= MAX_DECIMAL_PRECISION) return { kind: 'decimal', ...decimal };
    return `decimals of ${decimal.precision} digits, and the limit is ${MAX_DECIMAL_PRECISION}`;
  }
  if (timestamp) {
    const unit = unitOf(timestamp.unit);
    return timestamp.isUtc ? { kind: 'timestamp', unit, zone: 'UTC' } : { kind: 'timestamp', unit };
  }
  if (time) return { kind: 'time', unit: unitOf(time.unit) };
  if (integer) return { kind: 'int', bits: integer.bits as Bits, signed: integer.signed };
  if (logical.string || logical.enum || logical.json) return { kind: 'string', large: false };
  if (logical.date) return { kind: 'date', bits: 32 };
  if (logical.float16) return { kind: 'float', bits: 16 };
  return logical.null ? { kind: 'null' } : physicalType(element);
}

function unitOf(unit: NonNullable<Logical['time']>['unit']): TimeUnit {
  const [name] = Object.keys(unit);
  if (name === undefined) throw new Error('a time has no unit');
  return name as TimeUnit;
}

/** The logical type, or what the older converted type means as one. */
export function annotationOf({ logical, converted, precision, scale }: SchemaElement): Logical {
  if (logical && Object.keys(logical).length > 0) return logical;
  const [family, detail] = converted?.split('_') ?? [];
  const temporal = { isUtc: true, unit: detail === 'MILLIS' ? { ms: {} } : { us: {} } };
  switch (family) {
    case 'UTF8':
    case 'ENUM':
    case 'JSON':
      return { string: {} };
    case 'MAP':
      return { map: {} };
    case 'LIST':
      return { list: {} };
    case 'DECIMAL':
      return { decimal: { precision: precision ?? 0, scale: scale ?? 0 } };
    case 'DATE':
      return { date: {} };
    case 'TIME':
      return { time: temporal };
    case 'TIMESTAMP':
      return { timestamp: temporal };
    case 'INT':
    case 'UINT':
      return { integer: { bits: Number(detail), signed: family === 'INT' } };
    default:
      return {};
  }
}

function physicalType({ type, width }: SchemaElement): DataType {
  switch (type) {
    case 'BOOLEAN':
      return { kind: 'bool' };
    case 'INT32':
    case 'INT64':
      return { kind: 'int', bits: type === 'INT32' ? 32 : 64, signed: true };
    case 'INT96':
      // Nanoseconds end in 2262, and Spark's tables are full of 9999-12-31.
      return { kind: 'timestamp', unit: 'us' };
    case 'FLOAT':
    case 'DOUBLE':
      return { kind: 'float', bits: type === 'FLOAT' ? 32 : 64 };
    case 'BYTE_ARRAY':
      return { kind: 'binary', large: false };
    case 'FIXED_LEN_BYTE_ARRAY':
      return { kind: 'fixed_binary', width: width ?? 0 };
    default:
      throw new Error('a column has no known physical type');
  }
}
