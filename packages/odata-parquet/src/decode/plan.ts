import {
  type ColumnDict,
  Metadata,
  printType,
  type StructField,
  type TableDict,
} from '@lakekit/metadata';
import { ODataError } from '../errors.ts';
import type { Field, Layout } from '../schema/shape.ts';

/** How a column is made from a column of codes. */
export type Derivation =
  | { readonly kind: 'lookup'; readonly values: ReadonlyMap<string, string | null> }
  | { readonly kind: 'start' | 'end' | 'frequency' };

export interface OutputColumn {
  readonly column: ColumnDict;
  /** The field of the layout that it comes from. */
  readonly source: string;
  readonly derivation?: Derivation;
}

/** All that it takes to turn a page into batches. Plain data, so that a worker can be sent it. */
export interface Plan {
  readonly layout: Layout;
  readonly table: TableDict;
  readonly columns: readonly OutputColumn[];
  /** An integer field whose values must ascend. */
  readonly idField?: string | undefined;
}

export function metadataOfFields(fields: readonly StructField[]): Metadata {
  return Metadata.fromDict({
    columns: fields.map(({ name, type }) => ({ name, type: printType(type) })),
  });
}

export function metadataOfPlan({ table, columns }: Plan): Metadata {
  return Metadata.fromDict({ ...table, columns: columns.map(({ column }) => column) });
}

/** A column for each field. The declared key, if the pages have all of it, is the primary key. */
export function plainPlan(name: string, layout: Layout, declared: readonly Field[]): Plan {
  if (layout.fields.length === 0) {
    const problem = `${name} has no rows, and its service describes no columns.`;
    throw new ODataError('RESPONSE_INVALID', problem, 'There is nothing to make a schema from.');
  }
  const names = new Set(layout.fields.map((field) => field.name));
  const declaredKey = declared.filter((field) => field.isKey).map((field) => field.name);
  const key = declaredKey.every((each) => names.has(each)) ? declaredKey : [];
  const columns = layout.fields.map(({ name: source, type }) => {
    const nullable = key.includes(source) ? false : undefined;
    return { source, column: { name: source, type: printType(type), nullable } };
  });
  return { layout, columns, table: { name, file_format: 'parquet', primary_key: key } };
}
