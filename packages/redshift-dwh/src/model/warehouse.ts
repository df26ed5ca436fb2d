import type { DataType, Metadata, Warning } from '@lakekit/metadata';
import type { Filter } from '@lakekit/metadata/internal/filter';
import { REDSHIFT_MAX_VARCHAR_BYTES } from '@lakekit/metadata/internal/sql';
import type { JsonPath } from '@lakekit/metadata/json';
import type {
  CsvDefinition,
  Encoding,
  LayoutDefinition,
  SourceDefinition,
  TimePart,
  UnmatchedPolicy,
  WarehouseDefinition,
} from './definition.ts';

/**
 * A model that has been validated, with every name and type settled. While a source's `metadata`
 * is still to be read from its data, `sources`, `dimensions` and `facts` are empty.
 */
export interface Warehouse {
  readonly definition: WarehouseDefinition;
  readonly name: string;
  readonly schema: string;
  readonly sources: readonly Source[];
  /** Each comes after those that it references. */
  readonly dimensions: readonly Dimension[];
  readonly facts: readonly Fact[];
  readonly checks: Readonly<Record<string, string>>;
  readonly analyses: Readonly<Record<string, string>>;
  /** Choices that are valid but slow on Redshift. */
  readonly warnings: readonly Warning[];
}

export interface Typed {
  readonly type: DataType;
  /** The size of text. */
  readonly bytes?: number | undefined;
}

export interface Column extends Typed {
  readonly name: string;
  readonly nullable: boolean;
  readonly references?: string | undefined;
  readonly renamedFrom?: string | undefined;
}

export interface Source {
  readonly name: string;
  readonly table: string;
  /** As declared: its names are the files' own, and `columns` has them in lower case. */
  readonly metadata: Metadata;
  readonly columns: readonly Column[];
  readonly format: SourceDefinition['format'];
  readonly mode: 'log' | 'mirror';
  readonly location: string | undefined;
  readonly include: readonly string[] | undefined;
  readonly onChangedFile: SourceDefinition['onChangedFile'];
  readonly region: string | undefined;
  readonly manifests: string | undefined;
  readonly gzip: boolean;
  /** A string is the location of a file that has not been read yet. */
  readonly jsonpaths: readonly JsonPath[] | string | undefined;
  readonly csv: CsvDefinition & {
    delimiter: string;
    quote: string;
    header: boolean;
    nullAs: string;
  };
  readonly optional: readonly string[];
  /** The partition columns of JSON or CSV, which are read from `name=value` folders alone. */
  readonly inFolders: readonly string[];
  readonly filesPerCopy: number | undefined;
}

/** What is computed from one row of a source. */
export interface Value extends Typed {
  readonly expression:
    | { readonly from: string; readonly epoch?: 'seconds' | 'milliseconds' | undefined }
    | { readonly sql: string };
  /** Whether the text may be longer than `bytes`, so that the load has to look. */
  readonly mayOverflow: boolean;
}

/** A column that may reference a calendar. */
export interface DatedColumn extends Column {
  /** Set if its value is a timestamp, of which the column holds the day in this time zone. */
  readonly dayIn?: string | undefined;
}

export interface MappedColumn extends DatedColumn, Value {}

export interface Layout {
  readonly distribution: NonNullable<LayoutDefinition['distribution']>;
  readonly sortKey: readonly string[];
  readonly encodings: Readonly<Record<string, Encoding>>;
}

interface TableFields {
  readonly name: string;
  /** The business key, or the grain. */
  readonly key: readonly string[];
  readonly columns: readonly MappedColumn[];
  readonly lookups: readonly Lookup[];
  readonly surrogateKey: string | undefined;
  readonly layout: Layout;
  /** The unknown member's values as text, if it has one. A column that is absent is null. */
  readonly unknown?: ReadonlyMap<string, string> | undefined;
}

/** Which of the rows of one key a table keeps. Under `none` they must not differ. */
export type Rule =
  | { readonly kind: 'none' }
  | { readonly kind: 'most_frequent' }
  | { readonly kind: 'latest'; readonly at: Value }
  | { readonly kind: 'history'; readonly at: Value; readonly closesMissing: boolean }
  | { readonly kind: 'time'; readonly parts: readonly TimePart[] };

/** A dimension or fact that is made from the rows of a source. */
export interface MappedTable extends TableFields {
  readonly kind: 'dimension' | 'fact';
  readonly source: Source;
  readonly where: string | undefined;
  readonly deletedWhen: Filter | undefined;
  readonly rule: Rule;
}

export interface Calendar extends TableFields {
  readonly kind: 'dimension';
  readonly source?: undefined;
  readonly rule: {
    readonly kind: 'calendar';
    readonly days: readonly string[];
    readonly fiscalYearStart: number;
    readonly timeZone: string;
  };
}

export type Dimension = MappedTable | Calendar;
export type Fact = MappedTable;
export type StarTable = Dimension | Fact;

/** A column of a lookup's target, and the value that is compared with it. */
export interface Match {
  readonly there: Column;
  readonly here: Value;
}

export interface AsOf extends Match {
  /** Set if one side is a date and the other a timestamp: the zone whose days the dates are. */
  readonly dayIn?: string | undefined;
}

export interface TakenColumn extends DatedColumn {
  readonly from: string;
}

export interface Lookup {
  readonly name: string;
  readonly target: { readonly kind: 'dimension' | 'source'; readonly name: string };
  /** The dimension, or the source's landing table. */
  readonly table: string;
  readonly on: readonly Match[];
  readonly asOf: AsOf | undefined;
  readonly closest: Match | undefined;
  readonly columns: readonly TakenColumn[];
  readonly takesLeast: boolean;
  readonly unmatched: UnmatchedPolicy;
}

export const MAX_TEXT_BYTES = REDSHIFT_MAX_VARCHAR_BYTES;
export const INT32: DataType = { kind: 'int', bits: 32, signed: true };
export const INT64: DataType = { kind: 'int', bits: 64, signed: true };
export const FLOAT64: DataType = { kind: 'float', bits: 64 };
export const TEXT: DataType = { kind: 'string', large: false };
export const DATE: DataType = { kind: 'date', bits: 32 };
export const BOOL: DataType = { kind: 'bool' };

/** The day of an unknown member, and of a lookup that gives one. */
export const UNKNOWN_DAY = '1900-01-01';

/** Dimensions first, each after those that it depends on. */
export function starOf({ dimensions, facts }: Warehouse): StarTable[] {
  return [...dimensions, ...facts];
}

export function mappedTablesOf(warehouse: Warehouse): MappedTable[] {
  return starOf(warehouse).filter((table) => table.source !== undefined);
}

export function closesMissing({ rule }: MappedTable): boolean {
  return rule.kind === 'history' && rule.closesMissing;
}

export function primaryKeyOf(table: StarTable): readonly string[] {
  return table.surrogateKey ? [table.surrogateKey] : table.key;
}

/** The columns that tell its rows apart, whatever their surrogate key. */
export function identityOf(table: StarTable): readonly string[] {
  return table.rule.kind === 'history' ? [...table.key, 'valid_from'] : table.key;
}

/** The columns whose values come from a source row and its lookups. */
export function rowColumns(table: StarTable): Column[] {
  return [...table.columns, ...table.lookups.flatMap((lookup) => lookup.columns)];
}

/** All columns but the surrogate key. */
export function contentColumns(table: StarTable): Column[] {
  return [...rowColumns(table), ...ruleColumns(table)];
}

export function allColumns(table: StarTable): Column[] {
  const { surrogateKey: name } = table;
  return [...(name ? [{ name, type: INT64, nullable: false }] : []), ...contentColumns(table)];
}

/** A week's year differs from the calendar year around New Year, so `week` brings `iso_year`. */
export function partsOf(parts: readonly TimePart[]): (TimePart | 'iso_year')[] {
  return parts.includes('week') ? [...parts, 'iso_year'] : [...parts];
}

export const CALENDAR_PARTS = partsOf(['year', 'quarter', 'month', 'day', 'weekday', 'week']);

function ruleColumns({ rule, key }: StarTable): Column[] {
  const number = (name: string) => ({ name, type: INT32, nullable: false });
  const word = (name: string) => ({ name, type: TEXT, bytes: 'Wednesday'.length, nullable: false });
  if (rule.kind === 'time') return partsOf(rule.parts).map(number);
  if (rule.kind === 'calendar') {
    return [
      ...key.map((name) => ({ name, type: DATE, nullable: false })),
      ...[...CALENDAR_PARTS, 'fiscal_year', 'fiscal_quarter'].map(number),
      ...['month_name', 'day_name'].map(word),
    ];
  }
  if (rule.kind !== 'history') return [];
  return [
    { name: 'valid_from', type: rule.at.type, nullable: false },
    { name: 'valid_to', type: rule.at.type, nullable: true },
    { name: 'is_current', type: BOOL, nullable: false },
  ];
}

/** A column that references a dimension. */
export interface Reference {
  readonly table: string;
  readonly column: string;
}

export function referencesTo(dimension: string, warehouse: Warehouse): Reference[] {
  return starOf(warehouse).flatMap((table) =>
    allColumns(table)
      .filter(({ references }) => references === dimension)
      .map(({ name }) => ({ table: table.name, column: name })),
  );
}

export function namesOf(items: readonly { readonly name: string }[]): string[] {
  return items.map(({ name }) => name);
}
