import type { ColumnDict, TableDict } from '../schema/dict.ts';
import { printType } from '../types/print-type.ts';
import { fromSqlType, parseSqlType } from './types.ts';

/** A column as PostgreSQL's catalogue has it. */
export interface CatalogColumn {
  readonly name: string;
  /** As declared, such as `character varying(40)` or a domain's name. */
  readonly type: string;
  /** The same, with domains resolved to the type that they are built on. */
  readonly baseType: string;
  readonly nullable: boolean;
  /** The SQL of its default, if it has one. */
  readonly default: string | null;
  readonly identity: 'always' | 'by default' | null;
  /** Computed from other columns, so never written. */
  readonly generated: boolean;
  readonly description: string | null;
}

export interface CatalogTable {
  readonly schema: string;
  readonly name: string;
  readonly kind: 'table' | 'partitioned table' | 'foreign table' | 'view' | 'materialized view';
  readonly description: string | null;
  /** Whether row-level security binds this user, in which case COPY is refused. */
  readonly rowSecurity: boolean;
  readonly columns: readonly CatalogColumn[];
  readonly primaryKey: readonly string[];
  /** The columns of each unique index on plain columns and all rows, the primary key included. */
  readonly uniqueKeys: readonly (readonly string[])[];
}

/** The table as a schema file spells it. `Metadata.fromDict` takes it. */
export function schemaFromCatalog(table: CatalogTable): TableDict {
  const isUnique = (name: string) =>
    table.uniqueKeys.some((key) => key.length === 1 && key[0] === name) &&
    !(table.primaryKey.length === 1 && table.primaryKey[0] === name);
  return {
    name: table.name,
    database_name: table.schema,
    description: table.description ?? '',
    columns: table.columns.map((column) => columnFromCatalog(column, isUnique(column.name))),
    primary_key: table.primaryKey,
  };
}

function columnFromCatalog(column: CatalogColumn, unique: boolean): ColumnDict {
  const { name, modifiers, isArray } = parseSqlType(column.baseType);
  const maxLength = !isArray && (name === 'varchar' || name === 'char') ? modifiers[0] : undefined;
  return {
    name: column.name,
    type: printType(fromSqlType(column.baseType)),
    nullable: column.nullable,
    ...(unique && { unique }),
    ...(maxLength !== undefined && { maxLength }),
    ...(column.description !== null && { description: column.description }),
  };
}
