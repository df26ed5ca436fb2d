import { FILE_ID } from './sources.ts';
import {
  allColumns,
  BOOL,
  type Column,
  FLOAT64,
  INT32,
  INT64,
  identityOf,
  type Layout,
  type Lookup,
  MAX_TEXT_BYTES,
  type MappedTable,
  primaryKeyOf,
  type Source,
  type StarTable,
  TEXT,
  type Warehouse,
} from './warehouse.ts';

/** A table as the database has it. docs/storage.md describes each kind. */
export interface Table {
  readonly name: string;
  readonly columns: readonly Column[];
  readonly primaryKey?: readonly string[] | undefined;
  readonly unique?: readonly string[] | undefined;
  readonly layout?: Layout | undefined;
}

function text(name: string, bytes: number): Column {
  return { name, type: TEXT, bytes, nullable: false };
}

const FILE_ID_COLUMN: Column = { name: FILE_ID, type: INT32, nullable: false };

export const STATE_TABLE: Table = {
  name: 'dwh_state',
  columns: [
    text('model', 63),
    text('table_name', 63),
    text('item', 255),
    text('value', MAX_TEXT_BYTES),
  ],
};

export const FILES_TABLE: Table = {
  name: 'dwh_files',
  columns: [
    text('model', 63),
    text('table_name', 63),
    { name: 'file_id', type: INT32, nullable: false },
    text('url', 4096),
    text('version', 255),
    { name: 'loaded_at', type: { kind: 'timestamp', unit: 'ms' }, nullable: false },
  ],
};

/** A work table. The `_` keeps its columns apart from those of a source. */
export const MOVES_TABLE: Table = {
  name: '_moves',
  columns: ['_moved_id', '_earlier_id'].map((name) => ({ name, type: INT32, nullable: false })),
};

export const FILE_ORDER_TABLE: Table = {
  name: '_order',
  columns: ['_ranked_id', '_file_rank'].map((name) => ({ name, type: INT32, nullable: false })),
};

export const CONTROL_TABLES = [STATE_TABLE, FILES_TABLE];

/** Every table of a model, each after those that it references. */
export function tablesOf({ sources, dimensions, facts }: Warehouse): Table[] {
  const star = [...dimensions, ...facts];
  const helpers = star.flatMap((table) => [retiredTable(table) ?? [], derivedTables(table)].flat());
  return [...sources.map(landingTable), ...star.map(starTable), ...helpers];
}

export function landingTable({ table, columns }: Source): Table {
  const landed = columns.map((column) => ({ ...column, nullable: true }));
  return { name: table, columns: [...landed, FILE_ID_COLUMN] };
}

export function starTable(table: StarTable): Table {
  return {
    name: table.name,
    columns: allColumns(table),
    primaryKey: primaryKeyOf(table),
    unique: table.surrogateKey ? identityOf(table) : undefined,
    layout: table.layout,
  };
}

export function columnsNamed(table: StarTable, names: readonly string[]): Column[] {
  const columns = allColumns(table);
  return names.flatMap((name) => columns.filter((column) => column.name === name));
}

/** A helper's copy of a column. Its text has the greatest size, so it never needs widening. */
function copyOf({ name, type, nullable }: Column): Column {
  return { name, type, nullable };
}

/** The surrogate keys of rows that are gone, so that a row that returns gets its own again. */
export function retiredTable(table: StarTable): Table | undefined {
  if (!table.surrogateKey) return undefined;
  const columns = columnsNamed(table, identityOf(table)).map(copyOf);
  const surrogate = { name: table.surrogateKey, type: INT64, nullable: false };
  return { name: `dwh_${table.name}_retired`, columns: [surrogate, ...columns] };
}

/** The helpers that can be made again from the landing tables. */
export function derivedTables(table: StarTable): Table[] {
  if (!table.source) return [];
  const helpers = [
    latestTable(table),
    digestsTable(table),
    table.lookups.length > 0 ? unmatchedTable(table) : undefined,
    ...table.lookups.map((lookup) => lookupTable(table, lookup)),
  ];
  return helpers.filter((helper) => helper !== undefined);
}

/** Whether a dimension's own rows tell all that a later run needs of the earlier source rows. */
export function summarisesSource({ kind, lookups, deletedWhen }: MappedTable): boolean {
  return kind === 'dimension' && lookups.length === 0 && !deletedWhen;
}

/** The time and file of each key's winning row, which a new row has to beat. */
export function latestTable(table: MappedTable): Table | undefined {
  // The rows of a source that is a table get a new file id whenever it changes.
  const hasFiles = table.source.format !== 'table';
  if (table.rule.kind !== 'latest' || !summarisesSource(table) || !hasFiles) return undefined;
  const key = columnsNamed(table, table.key).map(copyOf);
  const at = { name: '_at', type: table.rule.at.type, nullable: true };
  return { name: `dwh_${table.name}_latest`, columns: [...key, at, FILE_ID_COLUMN] };
}

/** A hash of each file's rows, so that `most_frequent` counts a file that was sent again once. */
export function digestsTable({ name, rule, source }: MappedTable): Table | undefined {
  if (rule.kind !== 'most_frequent' || source.mode !== 'log' || source.format === 'table')
    return undefined;
  const type = { kind: 'decimal', precision: 38, scale: 0 } as const;
  const digest = { name: '_digest', type, nullable: false };
  return { name: `dwh_${name}_digests`, columns: [FILE_ID_COLUMN, digest] };
}

export function unmatchedTable(table: MappedTable): Table {
  const key = columnsNamed(table, table.key).map(copyOf);
  return { name: `dwh_${table.name}_unmatched`, columns: [text('_lookup', 63), ...key] };
}

export function lookupKeys({ on }: Lookup): Column[] {
  return on.map(({ there }, slot) => ({
    name: `_key_${slot + 1}`,
    type: there.type,
    nullable: false,
  }));
}

/** What a lookup answers: one row a key, or one for each range of times or numbers of a key. */
export function lookupTable(owner: MappedTable, lookup: Lookup): Table {
  const { asOf, closest } = lookup;
  const type = asOf ? asOf.there.type : FLOAT64;
  const bounds = asOf || closest ? ['_low', '_high'] : [];
  const flags = closest ? ['_takes_low', '_takes_high', '_takes_null'] : [];
  const columns = [
    ...lookupKeys(lookup),
    ...lookup.columns.map((column) => ({ ...copyOf(column), nullable: true })),
    { name: '_matches', type: INT64, nullable: false },
    ...bounds.map((name) => ({ name, type, nullable: true })),
    ...flags.map((name) => ({ name, type: BOOL, nullable: false })),
  ];
  return { name: `dwh_${owner.name}_lookup_${lookup.name}`, columns };
}
