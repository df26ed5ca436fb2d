import { CATEGORY_DEFAULTS } from '../types/category.ts';
import type { DataType } from '../types/data-type.ts';
import { parseType } from '../types/parse-type.ts';
import { printType } from '../types/print-type.ts';
import type { ColumnDict } from './dict.ts';

/** A column's fields as written, with its type and nullability settled. */
export interface Column extends ColumnDict {
  /** As written, or the default of `type_category`. Compare types through `dataType`. */
  readonly type: string;
  readonly dataType: DataType;
  readonly nullable: boolean;
}

export function columnFromDict(dict: ColumnDict): Column {
  const type = dict.type ?? CATEGORY_DEFAULTS[dict.type_category ?? 'null'];
  const column = { ...dict, type, nullable: dict.nullable ?? true };
  // Not enumerable, so that `{ ...column, name }` is a column of a schema file again.
  const dataType = { value: deepFreeze(parseType(type)) };
  return Object.freeze(Object.defineProperty(column, 'dataType', dataType)) as Column;
}

/** The white space that mojap-metadata takes: on one line inside `<>`, and after a decimal's comma. */
const PORTABLE_SPACING = /^(?:\S+|\w+<.+>|decimal128\(\d+, \d+\))$/;

/** A type keeps its spelling, unless that has white space that other readers would refuse. */
export function withPortableType(dict: ColumnDict): ColumnDict {
  if (dict.type === undefined || PORTABLE_SPACING.test(dict.type)) return dict;
  return { ...dict, type: printType(parseType(dict.type)) };
}

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  Object.freeze(value);
  for (const child of Object.values(value)) deepFreeze(child);
  return value;
}

/** A copy without the keys that are `undefined`, which is how an edit removes a field. */
export function withoutUndefined<Fields extends object>(fields: Fields): Fields {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries) as Fields;
}
