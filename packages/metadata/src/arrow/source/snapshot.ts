import { isDate, isMap, isTypedArray } from 'node:util/types';
import { MAX_TYPE_DEPTH } from '../../types/data-type.ts';
import { isRecord } from '../build/nested.ts';
import { extraNanosOf, PreciseDate } from '../values/precise-date.ts';
import { ValueError, withinField } from '../values/value-error.ts';
import { hidesContent } from './infer.ts';

/**
 * A deep copy of a row that has to wait for its batch. A generator may fill and yield the same
 * object, array, Date or buffer again and again. What no column takes is left for a builder to refuse.
 */
export function snapshot(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date) return copyDate(value);
  if (depth > MAX_TYPE_DEPTH + 1) {
    throw new ValueError(value, `is nested more than ${MAX_TYPE_DEPTH} deep, or in a circle`);
  }
  const copy = (child: unknown) => snapshot(child, depth + 1);
  if (Array.isArray(value)) return value.map(copy);
  if (isRecord(value)) return hidesContent(value) ? value : copyRecord(value, depth);
  if (isDate(value)) return copyDate(value);
  // The `slice` of a Buffer shares its memory.
  if (isTypedArray(value)) return Uint8Array.prototype.slice.call(value);
  if (isMap(value)) return new Map([...value].map(([key, item]) => [copy(key), copy(item)]));
  return value;
}

function copyDate(date: Date): Date {
  const nanos = extraNanosOf(date);
  return nanos === 0 ? new Date(date.getTime()) : new PreciseDate(date.getTime(), nanos);
}

function copyRecord(record: Readonly<Record<string, unknown>>, depth: number): object {
  const copy = { ...record };
  for (const key in record) {
    const value = record[key];
    try {
      if (typeof value === 'object' || !(key in copy)) copy[key] = snapshot(value, depth + 1);
    } catch (error) {
      throw withinField(error, key);
    }
  }
  return copy;
}
