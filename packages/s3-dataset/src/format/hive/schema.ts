import {
  type Column,
  type DataType,
  isLakekitError,
  Metadata,
  MetadataError,
  printType,
} from '@lakekit/metadata';
import { didYouMean, groupBy, mapConcurrently } from '@lakekit/metadata/internal/runtime';
import { commonType, sameType } from '@lakekit/metadata/internal/schema';
import type { ParquetFooter } from '@lakekit/metadata/parquet';
import { DatasetError } from '../../errors.ts';
import { concurrencyOf, type SchemaOptions } from '../../options.ts';
import { findColumn, spelledAs, withStoredTimestamps } from '../match-schemas.ts';
import type { TableSchema } from '../table-schema.ts';
import type { Dataset } from './dataset.ts';
import { fingerprintOf } from './file-names.ts';
import { byAge, type HiveFile, partitionColumnsOf } from './hive-file.ts';
import { fromStoredSchema, revisionIn, untypedIn } from './stored-schema.ts';

type DatasetSchema = Pick<TableSchema, 'metadata' | 'untyped' | 'absent'>;

/** Files that have one schema. */
export interface FileGroup {
  /** Oldest first. */
  readonly files: readonly HiveFile[];
  /** The columns inside the files, and the schema in their footers. */
  readonly columns: Metadata;
  readonly stored: Metadata | undefined;
  readonly fingerprint: string;
  readonly isEmpty: boolean;
}

const FOOTERS_AHEAD = 16;

function kindsOf(files: readonly HiveFile[]): HiveFile[][] {
  const kindOf = ({ name, key }: HiveFile) => (name ? name.origin + name.fingerprint : key);
  return [...groupBy(files.toSorted(byAge), kindOf).values()];
}

function sampleOf(members: readonly HiveFile[]): HiveFile {
  return members.find(({ isArchived }) => !isArchived) ?? (members[0] as HiveFile);
}

/** Starts on the first footers that `groupFiles` will ask for, which then reports any failure. */
export function fetchFootersAhead(
  { footers }: Dataset,
  files: readonly HiveFile[],
  wantsAll: boolean,
): void {
  for (const members of kindsOf(files).slice(0, FOOTERS_AHEAD)) {
    footers.peek(sampleOf(members), wantsAll).catch(() => {});
  }
}

/**
 * Reads one footer for each fingerprint of ours, and every footer of other programs. Files whose
 * footer can be read nowhere but in an archive are left out.
 */
export async function groupFiles(
  { footers, options }: Dataset,
  files: readonly HiveFile[],
  wantsAll = false,
): Promise<FileGroup[]> {
  const kinds = kindsOf(files);
  const fingerprints = new Map<Metadata, string>();
  const describe = (members: HiveFile[], footer: ParquetFooter): FileGroup => {
    const { metadata: columns, storedMetadata: stored } = footer;
    const fingerprint = fingerprints.get(columns) ?? fingerprintOf(columns, stored);
    fingerprints.set(columns, fingerprint);
    return { files: members, columns, stored, fingerprint, isEmpty: footer.rows === 0 };
  };
  // A listing does not show the archive tiers of Intelligent-Tiering, so only a refusal tells.
  const refusals: unknown[] = [];
  const read = await mapConcurrently(kinds, concurrencyOf(options), async (members) => {
    const footer = await footers.peek(sampleOf(members), wantsAll).catch((error) => {
      if (!isLakekitError(error, 'FILE_ARCHIVED')) throw error;
      refusals.push(error);
    });
    return footer ? [describe(members, footer)] : [];
  });
  const groups = read.flat();
  if (groups.length === 0 && refusals.length > 0) throw refusals[0];
  const alike = groupBy(groups, ({ files: [first], fingerprint, isEmpty }) =>
    [first?.name?.origin, fingerprint, isEmpty].join(),
  );
  return [...alike.values()].map((same) => ({
    ...(same[0] as FileGroup),
    files: same.flatMap((group) => group.files),
  }));
}

/** The schema that holds the rows of all these files, unless the options give another. */
export async function readSchema(
  dataset: Dataset,
  files: readonly HiveFile[],
  options: SchemaOptions,
  wantsAll = false,
): Promise<TableSchema> {
  const partitions = partitionColumnsOf(files, dataset.store.url);
  const groups = await groupFiles(dataset, files, wantsAll);
  return settleSchema(groups, partitions, options, dataset.store.url);
}

export function settleSchema(
  groups: readonly FileGroup[],
  partitions: readonly string[],
  options: SchemaOptions,
  url: string,
): TableSchema {
  const stored = leaderFirst(groups).find((group) => group.stored)?.stored;
  return fromStoredSchema(settleColumns(groups, partitions, options, url), stored);
}

/** Engines match columns by name and trust each file's types, so a change of either outdates it. */
export function outdatedFiles(
  groups: readonly FileGroup[],
  before: TableSchema,
  after: TableSchema,
  renamed: ReadonlyMap<string, string> = new Map(),
): HiveFile[] {
  const hasChanged = (name: string) => {
    const old = findColumn(before.metadata, name);
    const now = old && after.metadata.getColumn(old.name);
    if (!old || !now || renamed.has(old.name)) return true;
    return !before.untyped.has(old.name) && !sameType(old.dataType, now.dataType);
  };
  const movesAll = before.metadata.partitions.some(hasChanged);
  const outdated = groups.filter(({ columns }) => movesAll || columns.columnNames.some(hasChanged));
  return outdated.flatMap(({ files }) => files);
}

function settleColumns(
  groups: readonly FileGroup[],
  partitions: readonly string[],
  { metadata: given, types = {} }: SchemaOptions,
  url: string,
): DatasetSchema {
  const isGiven = (name: string) => Object.hasOwn(types, name);
  const found = given
    ? matchToFiles(Metadata.from(given), groups, partitions)
    : uniteSchemas(groups, partitions, url, isGiven);
  if (given) refuseMisnamed(found, groups, url);
  if (found.metadata.columns.length === 0 || Object.keys(types).length === 0) return found;
  for (const name of Object.keys(types)) found.metadata.requireColumn(name);
  return {
    ...found,
    metadata: found.metadata.mapColumns(({ name }) => (isGiven(name) ? { type: types[name] } : {})),
    untyped: new Set([...found.untyped].filter((name) => !isGiven(name))),
  };
}

/** A given schema keeps its own spelling of the names that the files and folders have. */
function matchToFiles(
  given: Metadata,
  groups: readonly FileGroup[],
  folders: readonly string[],
): DatasetSchema {
  const inFiles = groups.map(({ columns }) => columns);
  const partitions = folders.map((name) => findColumn(given, name)?.name ?? name);
  const isAbsent = (name: string) =>
    !partitions.includes(name) && !inFiles.some((columns) => findColumn(columns, name));
  const absent = given.columnNames.filter(isAbsent);
  return { ...withPartitions(withStoredTimestamps(given, inFiles), partitions), absent };
}

/** A schema may add columns or leave some out, but both at once is how a wrong name looks. */
function refuseMisnamed(
  { metadata, absent }: DatasetSchema,
  groups: readonly FileGroup[],
  url: string,
): void {
  const stored = new Set(groups.flatMap(({ columns }) => columns.columnNames));
  const unread = [...stored].filter((name) => !findColumn(metadata, name));
  const column = absent?.[0];
  if (column === undefined || unread.length === 0) return;
  throw new MetadataError(
    'COLUMN_NOT_FOUND',
    `No file of ${url} has the schema's column "${column}", and the schema lacks their "${unread[0]}".${didYouMean(column, unread)}`,
    'Correct the name, or add the stored columns to the schema.',
    { details: { column, url } },
  );
}

/** The folders say what the partitions are, whatever a schema says. */
function withPartitions(metadata: Metadata, partitions: readonly string[]): DatasetSchema {
  const untyped = partitions.filter((name) => !metadata.getColumn(name));
  const added = untyped.map((name) => ({ name, type: 'string' }));
  const columns = [...metadata.toDict().columns, ...added];
  return { metadata: metadata.with({ columns, partitions }), untyped: new Set(untyped) };
}

interface Sighting {
  readonly column: Column;
  readonly key: string;
}

function uniteSchemas(
  groups: readonly FileGroup[],
  partitions: readonly string[],
  url: string,
  isGiven: (name: string) => boolean,
): DatasetSchema {
  const ranked = leaderFirst(groups);
  const sightings = spelledAlike(ranked).flatMap((group) =>
    columnsIn(group, partitions).map((column) => ({ column, key: group.files[0]?.key ?? '' })),
  );
  const columns = [...groupBy(sightings, ({ column }) => column.name)].map(([name, all]) => {
    const { column } = all[0] as Sighting;
    const type = isGiven(name) ? column.dataType : uniteTypes(all, url);
    const isMissing = all.length < ranked.length && !partitions.includes(name);
    const isNullable = isMissing || all.some((sighting) => sighting.column.nullable);
    return {
      ...column,
      ...(sameType(type, column.dataType)
        ? {}
        : { type: printType(type), type_category: undefined }),
      nullable: isNullable ? undefined : false,
    };
  });
  const table = ranked.find(({ stored }) => stored)?.stored?.toDict();
  const isColumn = (name: string) =>
    partitions.includes(name) || columns.some((c) => c.name === name);
  const key = table?.primary_key.every(isColumn) ? table.primary_key : [];
  const united = Metadata.from({ ...table, columns, partitions: [], primary_key: [] });
  const { metadata, untyped } = withPartitions(united, partitions);
  return { metadata: metadata.with({ primary_key: key }), untyped };
}

/** Spark may write `OrderId` where Athena writes `orderid`. The first spelling stands for both. */
function spelledAlike(groups: readonly FileGroup[]): readonly FileGroup[] {
  const [leader] = groups;
  if (!leader || groups.length === 1) return groups;
  let model = leader.columns;
  return groups.map((group) => {
    const columns = spelledAs(group.columns, model);
    const unseen = columns.columns.filter(({ name }) => !model.getColumn(name));
    if (unseen.length > 0) model = model.with({ columns: [...model.columns, ...unseen] });
    return { ...group, columns, stored: group.stored && spelledAs(group.stored, columns) };
  });
}

/** The newest schema that we encoded gives the order, the key and the descriptions. */
function leaderFirst(groups: readonly FileGroup[]): FileGroup[] {
  const newestOf = (group: FileGroup) => group.files.at(-1) as HiveFile;
  const own = groups.filter((group) => (newestOf(group).name?.origin ?? 'c') !== 'c');
  const leader = own
    .sort((a, b) => revisionIn(a.stored) - revisionIn(b.stored) || byAge(newestOf(a), newestOf(b)))
    .at(-1);
  return leader ? [leader, ...groups.filter((group) => group !== leader)] : [...groups];
}

/** polars also puts a partition column inside its files. The folder's value is the one that counts. */
export function columnsIn({ columns, stored }: FileGroup, partitions: readonly string[]): Column[] {
  const untyped = untypedIn(stored);
  const isTyped = (name: string) => stored?.partitions.includes(name) && !untyped.includes(name);
  return (stored ?? columns).columns.filter(({ name }) =>
    partitions.includes(name) ? isTyped(name) : columns.getColumn(name),
  );
}

function uniteTypes(sightings: readonly Sighting[], url: string): DataType {
  const first = sightings[0] as Sighting;
  return sightings.reduce((type, { column, key }) => {
    const common = commonType(type, column.dataType);
    if (common) return common;
    throw new DatasetError(
      'SCHEMA_MISMATCH',
      `Column "${column.name}" of ${url} is ${first.column.type} in ${first.key}, but ${column.type} in ${key}.`,
      'Choose one type for it with the option types, or overwrite the dataset.',
      { details: { column: column.name, url } },
    );
  }, first.column.dataType);
}
