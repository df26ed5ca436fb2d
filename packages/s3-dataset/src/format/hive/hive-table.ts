import { filterColumns } from '@lakekit/metadata/internal/filter';
import { awaitedLater, warn } from '@lakekit/metadata/internal/runtime';
import { ignoring } from '@lakekit/metadata/internal/storage';
import { DatasetError } from '../../errors.ts';
import type { CommitOptions, StoreOptions } from '../../options.ts';
import { type DatasetUrl, folderUrl, openStore, splitUrl } from '../../store/open.ts';
import type {
  Planner,
  ReadRequest,
  Recovery,
  Snapshot,
  Table,
  WriteRequest,
  WriteResult,
} from '../table.ts';
import type { TableSchema } from '../table-schema.ts';
import { type CommitState, isOnlyShape, readCommitState } from './commit-state.ts';
import { type Dataset, datasetIn } from './dataset.ts';
import { narrowLister } from './filtered-listing.ts';
import { toHiveFiles } from './hive-file.ts';
import { listUsedKeys } from './idempotency.ts';
import { refuseMissing, type View, withView } from './listing.ts';
import { recoverWrites } from './recover.ts';
import { readSchema } from './schema.ts';
import { shapeOf } from './shape.ts';
import { HiveSnapshot } from './snapshot.ts';
import { withDerivedColumns } from './stored-schema.ts';
import { runAlone, runWrite } from './write.ts';

/** Parquet files in `name=value` folders, with commits told by markers. See docs/format.md. */
export class HiveTable implements Table {
  readonly url: string;
  readonly #dataset: Dataset;
  #listedAhead: Promise<CommitState> | undefined;

  constructor(dataset: Dataset) {
    this.url = dataset.store.url;
    this.#dataset = dataset;
  }

  /** Starts to list the markers for the write that follows. */
  listAhead(): void {
    this.#listedAhead = awaitedLater(readCommitState(this.#dataset.store));
  }

  async snapshot(request: ReadRequest): Promise<Snapshot> {
    const dataset = this.#dataset;
    if (request.asOf !== undefined) {
      const problem = `${this.url} is a Hive dataset, which keeps no history.`;
      throw new DatasetError('OPTION_INVALID', problem, 'Read it as it is now.');
    }
    const { filter, columns, wantsAll } = request;
    const named = [...(filter ? filterColumns(filter) : []), ...(columns ?? [])];
    const use = async (view: View) => {
      refuseMissing(view, this.url + dataset.scope);
      const snapshot = await HiveSnapshot.of(dataset, view.files, request, view);
      for (const column of named) snapshot.schema?.metadata.requireColumn(column);
      return { snapshot, view };
    };
    const narrow =
      filter && dataset.scope === '' ? narrowLister(dataset, filter, request) : undefined;
    const before = await readCommitState(dataset.store);
    const knowsColumns = columns !== undefined || request.metadata !== undefined;
    const useNarrow = async (view: View) => {
      if (!view.probe) return use(view);
      if (!knowsColumns && !(await hasWholeSchema(dataset, view))) return undefined;
      // A named column may have been added in a partition that was not listed.
      return use(view).catch(ignoring('COLUMN_NOT_FOUND'));
    };
    const list = knowsColumns || before.commits.length > 0 ? narrow : undefined;
    const { snapshot, view } =
      (list && (await withView(dataset, useNarrow, { list, before }))) ??
      (await withView(dataset, use, { before, wantsAll }));
    warnOfOthers(view, dataset.options);
    return snapshot;
  }

  adapt(schema: TableSchema): TableSchema {
    return withDerivedColumns(schema);
  }

  async write<Report>(
    request: WriteRequest,
    planner: Planner<Report>,
  ): Promise<WriteResult<Report>> {
    return runWrite(this.#dataset, await this.#markers(), request, planner);
  }

  /** Calls `use` with the files while no other write is under way or can start. */
  async close<Result>(
    options: CommitOptions,
    use: (snapshot: Snapshot, checkAlone: () => Promise<void>) => Promise<Result>,
  ): Promise<Result> {
    const request = { ...options, operation: 'alter', mustExist: true } as const;
    return runAlone(this.#dataset, await this.#markers(), request, use);
  }

  /** When each idempotency key was last used, by its hash. */
  usedKeys(): Promise<Map<string, number>> {
    return listUsedKeys(this.#dataset.store);
  }

  recover(options: CommitOptions): Promise<Recovery> {
    return recoverWrites(this.#dataset.store, options);
  }

  #markers(): Promise<CommitState> {
    const markers = this.#listedAhead ?? readCommitState(this.#dataset.store);
    this.#listedAhead = undefined;
    return markers;
  }
}

/** Whether some of the partitions have all of the dataset's columns, as its last commit knew them. */
async function hasWholeSchema(dataset: Dataset, { files, after }: View): Promise<boolean> {
  const schema = await readSchema(dataset, files, {}).catch(ignoring('SCHEMA_MISMATCH'));
  return schema !== undefined && isOnlyShape(after, shapeOf(schema));
}

function warnOfOthers({ others: [first, ...more] }: View, options: StoreOptions): void {
  const rest = more.length > 0 ? ` The same goes for ${more.length} more.` : '';
  if (first) warn(options, 'FILE_IGNORED', `${first.key} is not Parquet, and was not read.${rest}`);
}

/** One Parquet file as a table, or undefined if the URL names none. */
export async function singleFileSnapshot(
  given: DatasetUrl,
  options: StoreOptions,
  request: ReadRequest,
): Promise<Snapshot | undefined> {
  const place = splitUrl(folderUrl(given));
  if (!place || String(given).endsWith('/')) return undefined;
  const store = await openStore(place.parent, options);
  const object = await store.stat(place.name);
  return object && HiveSnapshot.of(datasetIn(store, options), toHiveFiles([object]), request);
}
