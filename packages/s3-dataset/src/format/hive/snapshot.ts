import { mapConcurrently } from '@lakekit/metadata/internal/runtime';
import { concurrencyOf } from '../../options.ts';
import type { Store } from '../../store/store.ts';
import { listsCategories } from '../footers.ts';
import { findColumn } from '../match-schemas.ts';
import type {
  DataFile,
  OpenedDataFile,
  PendingWrite,
  ReadRequest,
  Snapshot,
  WriteRequest,
} from '../table.ts';
import type { TableSchema } from '../table-schema.ts';
import { describeWrite, isOnlyShape, versionOf } from './commit-state.ts';
import type { Dataset } from './dataset.ts';
import { refusePlainFolders } from './guards.ts';
import { byAge, type HiveFile, partitionColumnsOf, withPartitionNames } from './hive-file.ts';
import { statisticsOf } from './key-range.ts';
import { refuseMissing, type View, type ViewOptions, withView } from './listing.ts';
import { groupFiles, settleSchema } from './schema.ts';
import { shapeOf } from './shape.ts';

/** A write has nothing else to do but list again until the other writes let it see one state. */
const LISTING_ATTEMPTS = 60;
const UNREADABLE = ['LAYOUT_MIXED', 'SCHEMA_MISMATCH', 'PARQUET_INVALID', 'PARQUET_UNSUPPORTED'];

/** Of a folder, not of a single file. */
export type ListedSnapshot = HiveSnapshot & { readonly view: View };

export class HiveSnapshot implements Snapshot {
  readonly dataset: Dataset;
  readonly url: string;
  readonly store: Store;
  readonly version: string | undefined;
  readonly schema: TableSchema | undefined;
  readonly pendingWrites: readonly PendingWrite[];
  /** Oldest first. */
  readonly all: readonly HiveFile[];
  readonly view: View | undefined;

  /** @param view Absent for a single file. */
  constructor(dataset: Dataset, files: readonly HiveFile[], schema?: TableSchema, view?: View) {
    this.dataset = dataset;
    this.store = dataset.store;
    this.url = dataset.store.url;
    this.version = view && versionOf(view.before.committed);
    this.schema = schema;
    this.view = view;
    const writes = view?.after.openWrites.filter(({ verdict }) => verdict !== 'abort') ?? [];
    this.pendingWrites = writes.map(describeWrite);
    this.all = files.toSorted(byAge);
  }

  /** Learns the schema from the files' footers. */
  static async of(
    dataset: Dataset,
    files: readonly HiveFile[],
    request: ReadRequest,
    view?: View,
  ): Promise<HiveSnapshot> {
    if (files.length === 0 && !request.metadata)
      return new HiveSnapshot(dataset, [], undefined, view);
    const partitions = partitionColumnsOf(files, dataset.store.url);
    const groups = await groupFiles(dataset, files, request.wantsAll);
    const schema = settleSchema(groups, partitions, request, dataset.store.url);
    const filled = groups.filter(({ isEmpty }) => !isEmpty);
    for (const { columns } of request.needsEveryColumn ? filled : []) {
      const unknown = columns.columnNames.filter((name) => !findColumn(schema.metadata, name));
      for (const name of unknown) schema.metadata.requireColumn(name);
    }
    const empty = new Set(groups.flatMap((group) => (group.isEmpty ? group.files : [])));
    const counted = files.map((file): HiveFile => {
      const range = file.name?.range;
      if (!range) return empty.has(file) ? { ...file, rows: 0 } : file;
      return {
        ...file,
        statistics: (name) => statisticsOf(range, schema.metadata.getColumn(name)),
      };
    });
    const named = withPartitionNames(counted, schema.metadata.partitions);
    return new HiveSnapshot(dataset, named, schema, view);
  }

  async files(): Promise<readonly DataFile[]> {
    return this.schema ? this.all.filter((file) => !isPlaceholder(file)) : this.all;
  }

  async open(file: DataFile, wantsAll: boolean): Promise<OpenedDataFile> {
    const opened = await this.dataset.footers.open(file, wantsAll);
    const isColumn = (name: string) => this.schema?.metadata.getColumn(name) !== undefined;
    const nameInFile = (column: string) => {
      const own = findColumn(opened.footer.metadata, column)?.name;
      // Where the table has both `id` and `ID`, neither stands for the other.
      return own === column || (own && !isColumn(own)) ? own : undefined;
    };
    return { ...opened, nameInFile };
  }

  async filesWithCategories(): Promise<readonly DataFile[]> {
    const { footers, options } = this.dataset;
    const foreign = this.all.filter(({ name }) => !name || name.origin === 'c');
    const verdicts = await mapConcurrently(foreign, concurrencyOf(options), (file) =>
      listsCategories(footers, file),
    );
    return foreign.filter((_, at) => verdicts[at]);
  }
}

/** A file with no rows that keeps a partitioned dataset's schema. It makes no partition. */
export function isPlaceholder({ name, folder }: HiveFile): boolean {
  return name?.origin === 'z' && folder !== '';
}

export function snapshotForWriting(
  dataset: Dataset,
  request: WriteRequest,
  start: Pick<ViewOptions<never>, 'before' | 'opening'>,
): Promise<ListedSnapshot> {
  const use = async (view: View) =>
    (await snapshotOfView(dataset, request, view)) as ListedSnapshot;
  // An append needs only the schema, and the markers tell whether it has the right one.
  const hasSchema = ({ view, schema }: ListedSnapshot) => isOnlyShape(view.after, shapeOf(schema));
  const isEnough = request.operation === 'append' ? hasSchema : undefined;
  return withView(dataset, use, { ...start, isEnough, attempts: LISTING_ATTEMPTS });
}

/** An overwrite can do without the stored schema, and so mends a broken dataset. */
async function snapshotOfView(
  dataset: Dataset,
  request: WriteRequest,
  view: View,
): Promise<HiveSnapshot> {
  const { operation } = request;
  if (operation === 'compact' || request.mustExist) refuseMissing(view, dataset.store.url);
  if (operation !== 'append') refusePlainFolders(view.files, dataset.store.url, request);
  const bare = () => new HiveSnapshot(dataset, view.files, undefined, view);
  if (operation === 'drop') return bare();
  return HiveSnapshot.of(dataset, view.files, request.readAs ?? {}, view).catch((error) => {
    if (operation !== 'overwrite' || !UNREADABLE.includes(error?.code)) throw error;
    return bare();
  });
}
