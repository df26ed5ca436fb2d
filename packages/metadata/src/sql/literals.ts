import { formatFloat } from '../arrow/values/float.ts';
import { extraNanosOf } from '../arrow/values/precise-date.ts';
import { ValueError } from '../arrow/values/value-error.ts';
import { checkText, formatSqlTimestamp } from './value-text.ts';

export type Dialect = 'postgres' | 'redshift';

/** A `Date` is an instant in UTC. Arrays are PostgreSQL's, as in `id = any(${ids})`. */
export type SqlValue =
  string | number | bigint | boolean | null | Date | Uint8Array | readonly SqlValue[];

/** The text that PostgreSQL reads as this value, for a bound parameter. */
export function parameterText(value: SqlValue): string | null {
  if (value === null) return null;
  if (typeof value === 'string') return checkText(value);
  if (typeof value === 'number') return formatFloat(value, 64);
  if (typeof value === 'bigint' || typeof value === 'boolean') return String(value);
  if (value instanceof Date) return instantText(value);
  if (value instanceof Uint8Array) return `\\x${Buffer.from(value).toString('hex')}`;
  if (Array.isArray(value)) return `{${value.map(arrayItemText)}}`;
  const remedy = 'Pass text, a number, a boolean, a Date, bytes, an array or null.';
  throw new ValueError(value, 'is not a SQL value', remedy);
}

function instantText(date: Date): string {
  const millis = date.getTime();
  if (Number.isNaN(millis)) throw new ValueError(date, 'is not a SQL value', 'Correct the date.');
  const seconds = Math.floor(millis / 1000);
  const nanos = (millis - seconds * 1000) * 1e6 + extraNanosOf(date);
  return formatSqlTimestamp({ seconds, nanos }, true);
}

function arrayItemText(item: SqlValue): string | null {
  return Array.isArray(item) ? parameterText(item) : quoteArrayItem(parameterText(item));
}

export function quoteArrayItem(text: string | null): string {
  if (text === null) return 'NULL';
  // Looking is several times as fast as replacing nothing.
  return `"${/["\\]/.test(text) ? text.replace(/["\\]/g, '\\$&') : text}"`;
}

export function quoteLiteral(value: SqlValue, dialect: Dialect): string {
  if (dialect === 'redshift' && value instanceof Uint8Array) {
    return `from_hex('${Buffer.from(value).toString('hex')}')`;
  }
  if (dialect === 'redshift' && Array.isArray(value)) {
    throw new ValueError(value, 'is an array, which Redshift lacks', 'List the items with join().');
  }
  const text = parameterText(value);
  if (text === null) return 'null';
  const isPlainNumber = Number.isFinite(value) && !Object.is(value, -0);
  if (isPlainNumber || typeof value === 'bigint' || typeof value === 'boolean') return text;
  // Redshift always reads a backslash as an escape, and has no E''. On PostgreSQL only E'' means
  // the same under either setting of standard_conforming_strings.
  const prefix = dialect === 'postgres' && text.includes('\\') ? 'E' : '';
  return `${prefix}'${text.replace(/['\\]/g, '$&$&')}'`;
}
