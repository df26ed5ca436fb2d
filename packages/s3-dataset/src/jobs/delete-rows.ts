import { isLakekitError } from '@lakekit/metadata';
import { type Filter, parseFilter } from '@lakekit/metadata/internal/filter';
import {
  checkOptions,
  forCaller,
  mapConcurrently,
  sumOf,
  warn,
} from '@lakekit/metadata/internal/runtime';
import type { Codec } from '../codec/codec.ts';
import { preloadCodec } from '../codec/codec.ts';
import { type Clause, renameInFilter, rowFilter } from '../filter/clauses.ts';
import { findColumn } from '../format/match-schemas.ts';
import type { DataFile, OpenedDataFile, Snapshot, Table, WriteRequest } from '../format/table.ts';
import { NO_COLUMNS, type TableSchema } from '../format/table-schema.ts';
import { concurrencyOf, type DeleteRowsOptions, deleteRowsShape } from '../options.ts';
import { columnNamed, rowsWhere } from '../rows/batches.ts';
import { convertData } from '../rows/convert.ts';
import { withStatedTypes } from '../rows/plan-columns.ts';
import { ANY_COLUMN, scanFiles } from '../rows/scan.ts';
import { filesPassing, type Selection } from '../rows/select-files.ts';
import { Target } from '../rows/target.ts';
import type { DatasetUrl } from '../store/open.ts';
import type { DeleteReport } from './delete.ts';
import { openTable } from './open-table.ts';
import { runChange } from './run-change.ts';

const COUNT_AHEAD_BYTES = 4 * 1024 * 1024;

export interface DeleteRowsReport extends DeleteReport {
  readonly deletedRows: number;
  /** Whether earlier snapshots of an Iceberg table still hold the rows, until they expire. */
  readonly remainsInHistory: boolean;
}

interface Matches {
  readonly file: DataFile;
  readonly count: number;
  /** Whether the file has no other rows, so that it can go without being written again. */
  readonly isWhole: boolean;
}

/** Deletes the rows that pass a filter. Only the files that hold such rows are written again. */
export async function deleteRows(
  url: DatasetUrl,
  given: DeleteRowsOptions,
): Promise<DeleteRowsReport> {
  const options: DeleteRowsOptions = checkOptions(deleteRowsShape, given, 'deleteRows');
  const filter = parseFilter(options.where);
  const table = await openTable(url, options);
  preloadCodec(url, options);
  if (options.engine) {
    const { deleteOnEngine } = await import('./engine-jobs.ts');
    return withHistoryNote(table, await deleteOnEngine(url, filter, options), options);
  }
  const request: WriteRequest = { ...options, operation: 'delete', mustExist: true };
  const report = await runChange(table, request, { deletedRows: 0, bytes: 0 }, async (snapshot) => {
    const schema = snapshot.schema ? withStatedTypes(snapshot.schema, options) : NO_COLUMNS;
    const { files, predicates } = await selectRows(snapshot, schema, filter, options);
    return {
      schema: predicates.length > 0 ? schema : undefined,
      isIdle: files.length === 0,
      isRepeatable: true,
      async run(destination) {
        const target = new Target(snapshot, schema, destination, options);
        const search = { snapshot, codec: target.codec, predicates, options };
        const matches = await filesToReplace(search, files);
        const mixed = matches.filter(({ isWhole }) => !isWhole).map(({ file }) => file);
        const carried = target.carry(mixed, (batch) => {
          const isMatch = rowFilter(predicates, ({ column: name, type }) => {
            const { dataType } = schema.metadata.requireColumn(name);
            return convertData(columnNamed(batch, schema.metadata, name), dataType, type, {
              name,
              rowsBefore: 0,
            });
          });
          return rowsWhere(batch.numRows, (row) => !isMatch(row));
        });
        await target.write([], { carried });
        return {
          ...(await target.finish(matches.map(({ file }) => file))),
          deletedRows: sumOf(matches, ({ count }) => count),
          bytes: sumOf(matches, ({ file }) => file.bytes),
        };
      },
    };
  });
  return withHistoryNote(table, report, options);
}

function withHistoryNote(
  table: Table,
  report: Omit<DeleteRowsReport, 'remainsInHistory'>,
  options: DeleteRowsOptions,
): DeleteRowsReport {
  const isUnchanged = report.deletedRows === 0 && report.removedFiles.length === 0;
  if (!table.history || isUnchanged) return { ...report, remainsInHistory: false };
  const expire = forCaller({
    program: "expireSnapshots with olderThan: '0s'",
    command: 's3-dataset expire --older-than 0s',
  });
  const message = options.engine
    ? `An engine only marks rows as deleted, so they remain in the files of ${table.url}. To erase them now, delete them again without an engine, and then use ${expire}.`
    : `The deleted rows remain in the history of ${table.url} until their snapshots expire. To erase them now, use ${expire}.`;
  if (!report.dryRun) warn(options, 'ROWS_IN_HISTORY', message);
  return { ...report, remainsInHistory: true };
}

/** The filter takes its names from a given schema, and its types from `types`, as a read's does. */
async function selectRows(
  snapshot: Snapshot,
  schema: TableSchema,
  filter: Filter,
  { metadata: given, types = {} }: DeleteRowsOptions,
): Promise<Selection> {
  if (!snapshot.schema) return { files: [], predicates: [] };
  const metadata = schema.metadata.mapColumns(({ name }) =>
    Object.hasOwn(types, name) ? { type: types[name] } : {},
  );
  const respell = (name: string) => findColumn(metadata, name)?.name ?? name;
  return filesPassing(
    snapshot,
    { ...schema, metadata },
    given ? renameInFilter(filter, respell) : filter,
  );
}

interface RowSearch {
  readonly snapshot: Snapshot;
  readonly codec: Codec;
  /** None if the files' partitions show that all their rows match. */
  readonly predicates: readonly Clause[];
  readonly options: DeleteRowsOptions;
}

/** Those with a match, and those that may hold an erased value without its row. */
async function filesToReplace(search: RowSearch, files: readonly DataFile[]): Promise<Matches[]> {
  const { snapshot, predicates } = search;
  // Asked first, while the footers are still at hand. Dropping partitions rewrites nothing.
  const withCategories = predicates.length > 0 ? await snapshot.filesWithCategories?.() : [];
  const matches = await findMatches(search, files);
  if (matches.length === 0) return [];
  const matched = new Set(matches.map(({ file }) => file));
  const others = withCategories?.filter((file) => !matched.has(file)) ?? [];
  return [...matches, ...others.map((file) => ({ file, count: 0, isWhole: false }))];
}

/** Leaves out the files in which no row passes. */
async function findMatches(search: RowSearch, files: readonly DataFile[]): Promise<Matches[]> {
  const { codec, predicates, options } = search;
  codec.expect(0, files.length);
  let done = 0;
  const all = await mapConcurrently(files, concurrencyOf(options), async (file) => {
    const matches = await (predicates.length > 0
      ? countMatches(search, file)
      : countAll(search, file));
    options.onProgress?.({
      phase: 'finding rows',
      done: ++done,
      total: files.length,
      unit: 'files',
    });
    return matches;
  });
  return all.filter((matches) => matches !== undefined);
}

/** A row that an engine has marked as deleted is not counted, but must leave its file too. */
async function countMatches(search: RowSearch, file: DataFile): Promise<Matches | undefined> {
  const opened = await search.snapshot.open(file, false);
  const count = await countPassing(search, file, opened);
  const matches = { file, count, isWhole: count === rowsIn(opened) };
  if (count > 0) return matches;
  if (!opened.deletedRows?.length) return undefined;
  const marked = await countPassing(search, file, { ...opened, deletedRows: undefined });
  return marked > 0 ? matches : undefined;
}

/** Reads only the tested columns. */
async function countPassing(
  { codec, predicates, options }: RowSearch,
  file: DataFile,
  opened: OpenedDataFile,
): Promise<number> {
  const source = { snapshot: { open: async () => opened }, signal: options.signal, codec };
  const limits = { wantsAll: false, ahead: 2, aheadBytes: COUNT_AHEAD_BYTES };
  let count = 0;
  for await (const batch of scanFiles({ ...source, ...limits, predicates, output: ANY_COLUMN }, [
    file,
  ])) {
    count += batch.numRows;
  }
  return count;
}

/** An old partition can go even if its files are archived or damaged. */
async function countAll({ snapshot, options }: RowSearch, file: DataFile): Promise<Matches> {
  try {
    return { file, count: file.rows ?? rowsIn(await snapshot.open(file, false)), isWhole: true };
  } catch (error) {
    if (!isLakekitError(error, 'FILE_ARCHIVED') && !isLakekitError(error, 'PARQUET_INVALID'))
      throw error;
    warn(
      options,
      'ROWS_UNCOUNTED',
      `${file.key} cannot be read. It is deleted, but its rows are not counted.`,
    );
    return { file, count: 0, isWhole: true };
  }
}

function rowsIn({ footer, deletedRows }: OpenedDataFile): number {
  return footer.rows - (deletedRows?.length ?? 0);
}
