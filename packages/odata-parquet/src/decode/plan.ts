import {
  type ColumnDict,
  Metadata,
  printType,
  type StructField,
  type TableDict,
} from '@lakekit/metadata';
import type { Layout } from '../schema/shape.ts';

/** How a column is made from a column of codes. */
export type Derivation =
  | { readonly kind: 'lookup'; readonly values: ReadonlyMap<string, string | null> }
  | { readonly kind: 'start' | 'end' | 'frequency' };

export function derivedType({ kind }: Derivation): string {
  return kind === 'start' || kind === 'end' ? 'date32' : 'string';
}

export interface OutputColumn {
  readonly column: ColumnDict;
  /** The field of the layout that it comes from. */
  readonly source: string;
  readonly derivation?: Derivation;
  /** Its structs have other field names than the pages use. */
  readonly renamesFields?: boolean;
}

/** All that it takes to turn a page into batches. Plain data, as it keys the kept pages. */
export interface DecodePlan {
  readonly layout: Layout;
  /** The layout comes from `$metadata` alone, so a page may have properties that it lacks. */
  readonly isTentative?: boolean;
  readonly table: TableDict;
  readonly columns: readonly OutputColumn[];
  /** The fields whose values no two rows may share. */
  readonly uniqueKey?: readonly string[] | undefined;
  /** An integer field whose values must ascend. */
  readonly idField?: string | undefined;
  /** The only codes that these fields may have, as the service was asked for no others. */
  readonly where?: ReadonlyMap<string, readonly string[]> | undefined;
}

export function metadataOfFields(fields: readonly StructField[]): Metadata {
  return Metadata.fromDict({
    columns: fields.map(({ name, type }) => ({ name, type: printType(type) })),
  });
}

/** Cached, as every page needs them, and the encoder checks each new schema object again. */
const schemas = new WeakMap<Layout | DecodePlan, Metadata>();

function schemaOf(owner: Layout | DecodePlan, make: () => Metadata): Metadata {
  const metadata = schemas.get(owner) ?? make();
  schemas.set(owner, metadata);
  return metadata;
}

export function metadataOfLayout(layout: Layout): Metadata {
  return schemaOf(layout, () => metadataOfFields(layout.fields));
}

export function metadataOfPlan(plan: DecodePlan): Metadata {
  const { table, columns } = plan;
  return schemaOf(plan, () =>
    Metadata.fromDict({ ...table, columns: columns.map(({ column }) => column) }),
  );
}
