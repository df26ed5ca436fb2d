import {
  type DataType,
  isNested,
  MAX_DECIMAL_PRECISION,
  type TimeUnit,
  type TypeOfKind,
} from '../types/data-type.ts';
import { type Sql, trustedSql } from './builder.ts';
import { SqlError } from './errors.ts';
import type { Dialect } from './literals.ts';

export const REDSHIFT_MAX_VARCHAR_BYTES = 65_535;
const POSTGRES_MAX_VARCHAR_LENGTH = 10_485_760;
const MAX_BYTES_PER_CHARACTER = 4;

/**
 * The SQL type that holds every value of `type`.
 *
 * @param maxLength Of a string, in characters.
 */
export function toSqlType(type: DataType, dialect: Dialect, maxLength?: number | null): string {
  const isPostgres = dialect === 'postgres';
  switch (type.kind) {
    case 'bool':
      return 'boolean';
    case 'int':
      return integerType(type);
    case 'float':
      return type.bits === 64 ? 'double precision' : 'real';
    case 'decimal':
      return `numeric(${type.precision},${type.scale})`;
    case 'null':
    case 'string':
      return textType(dialect, Math.floor(maxLength ?? 0));
    case 'binary':
    case 'fixed_binary':
      return isPostgres ? 'bytea' : 'varbyte(1024000)';
    case 'date':
    case 'time':
      return type.kind;
    case 'timestamp':
      return type.zone === undefined ? 'timestamp' : 'timestamptz';
    default:
      if (!isPostgres) return 'super';
      return isSqlArray(type) ? `${toSqlType(type.item, dialect)}[]` : 'jsonb';
  }
}

/** PostgreSQL's arrays of arrays must be rectangular, so only a flat list becomes one. */
export function isSqlArray(type: DataType): type is TypeOfKind<'list'> {
  return type.kind === 'list' && !isNested(type.item);
}

function integerType({ bits, signed }: TypeOfKind<'int'>): string {
  const needed = signed ? bits : bits + 1;
  if (needed <= 16) return 'smallint';
  if (needed <= 32) return 'integer';
  return needed <= 64 ? 'bigint' : 'numeric(20,0)';
}

function textType(dialect: Dialect, maxLength: number): string {
  if (dialect === 'postgres') {
    const isBounded = maxLength >= 1 && maxLength <= POSTGRES_MAX_VARCHAR_LENGTH;
    return isBounded ? `varchar(${maxLength})` : 'text';
  }
  // Redshift counts bytes, and its `text` is only varchar(256).
  const bytes = maxLength >= 1 ? maxLength * MAX_BYTES_PER_CHARACTER : Number.POSITIVE_INFINITY;
  return `varchar(${Math.min(bytes, REDSHIFT_MAX_VARCHAR_BYTES)})`;
}

export interface SqlTypeParts {
  /** Lower case, with aliases settled: `int4` is `integer`, `character varying` is `varchar`. */
  readonly name: string;
  /** What stands in brackets: a length, or a precision and a scale. */
  readonly modifiers: readonly number[];
  readonly isArray: boolean;
}

const ALIASES = new Map(
  Object.entries({
    bool: 'boolean',
    int2: 'smallint',
    int: 'integer',
    int4: 'integer',
    int8: 'bigint',
    float4: 'real',
    float: 'double precision',
    float8: 'double precision',
    decimal: 'numeric',
    'character varying': 'varchar',
    character: 'char',
    bpchar: 'char',
    'binary varying': 'varbyte',
    'time without time zone': 'time',
    'time with time zone': 'timetz',
    'timestamp without time zone': 'timestamp',
    'timestamp with time zone': 'timestamptz',
  }),
);

const NAME = String.raw`(?:[\p{L}_][\p{L}\d_$]*|"(?:[^"\0]|"")+")`;
const UNIT = '(?:year|month|day|hour|minute|second)';
const SECOND_WORD = `(?: (?:precision|varying|${UNIT}(?: to ${UNIT})?))?`;
const SQL_TYPE = new RegExp(
  String.raw`^(${NAME}(?:\.${NAME})?${SECOND_WORD}) ?(?:\(([-\w, ]+)\))?` +
    String.raw`( with(?:out)? time zone)?((?: ?\[\d*\])*)$`,
  'iu',
);

/** Reads a type as people or the catalogue spell it. Whether it exists is the server's to say. */
export function parseSqlType(text: string): SqlTypeParts {
  const [, words, modifiers, zone = '', brackets] = SQL_TYPE.exec(tidy(text)) ?? [];
  if (words === undefined || modifiers?.includes('--')) {
    const remedy = 'Write one such as integer, numeric(10,2), varchar(40) or timestamptz.';
    throw new SqlError('TYPE_INVALID', `${JSON.stringify(text)} is not a SQL type.`, remedy);
  }
  const spelling = words.includes('"') ? words : (words + zone).toLowerCase();
  const numbers = modifiers?.split(',').map(Number) ?? [];
  const isSingle = spelling === 'float' && (numbers[0] ?? 53) <= 24;
  const name = isSingle ? 'real' : (ALIASES.get(spelling) ?? spelling);
  return { name, modifiers: numbers, isArray: Boolean(brackets) };
}

function tidy(text: string): string {
  return text.includes('"') ? text : text.trim().replace(/\s+/g, ' ');
}

/** A type's name as a piece of SQL. Anything more than a type is refused. */
export function sqlType(text: string): Sql {
  parseSqlType(text);
  return trustedSql(tidy(text));
}

const PLAIN_TYPES = new Map<string, DataType>([
  ['boolean', { kind: 'bool' }],
  ['smallint', { kind: 'int', bits: 16, signed: true }],
  ['integer', { kind: 'int', bits: 32, signed: true }],
  ['bigint', { kind: 'int', bits: 64, signed: true }],
  ['real', { kind: 'float', bits: 32 }],
  ['double precision', { kind: 'float', bits: 64 }],
  ['bytea', { kind: 'binary', large: false }],
  ['varbyte', { kind: 'binary', large: false }],
  ['date', { kind: 'date', bits: 32 }],
]);
const STRING: DataType = { kind: 'string', large: false };

/** The type that holds every value of a SQL type. What has no exact match is a string. */
export function fromSqlType(text: string, dialect: Dialect = 'postgres'): DataType {
  const { name, modifiers, isArray } = parseSqlType(text);
  const item = scalarType(name, modifiers, dialect);
  return isArray ? { kind: 'list', large: false, item } : item;
}

function scalarType(name: string, modifiers: readonly number[], dialect: Dialect): DataType {
  switch (name) {
    case 'numeric': {
      // With no precision it is unbounded on PostgreSQL, and (18,0) on Redshift.
      const [precision = dialect === 'redshift' ? 18 : Number.NaN, scale = 0] = modifiers;
      const fits = precision <= MAX_DECIMAL_PRECISION && scale >= 0 && scale <= precision;
      return fits ? { kind: 'decimal', precision, scale } : STRING;
    }
    case 'time':
    case 'timestamp':
      return { kind: name, unit: unitOf(modifiers[0]) };
    case 'timestamptz':
      return { kind: 'timestamp', unit: unitOf(modifiers[0]), zone: 'UTC' };
    default:
      return PLAIN_TYPES.get(name) ?? STRING;
  }
}

function unitOf(digits = 6): TimeUnit {
  if (digits === 0) return 's';
  return digits <= 3 ? 'ms' : 'us';
}
