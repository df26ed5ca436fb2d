import type { DataType } from './data-type.ts';

/** The type that a column gets when it names only a `type_category`. */
export const CATEGORY_DEFAULTS = {
  null: 'null',
  integer: 'int64',
  float: 'float64',
  string: 'string',
  timestamp: 'timestamp(s)',
  binary: 'binary',
  boolean: 'bool',
  list: 'list<null>',
  struct: 'struct<null>',
} as const;

export type TypeCategory = keyof typeof CATEGORY_DEFAULTS;

const CATEGORIES: Readonly<Record<DataType['kind'], TypeCategory>> = {
  null: 'null',
  bool: 'boolean',
  int: 'integer',
  float: 'float',
  decimal: 'float',
  string: 'string',
  binary: 'binary',
  fixed_binary: 'binary',
  date: 'timestamp',
  time: 'timestamp',
  timestamp: 'timestamp',
  list: 'list',
  struct: 'struct',
  map: 'struct',
};

export function categoryOf(type: DataType): TypeCategory {
  return CATEGORIES[type.kind];
}
