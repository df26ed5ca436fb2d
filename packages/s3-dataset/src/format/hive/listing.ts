import { awaitedLater, mapConcurrently } from '@lakekit/metadata/internal/runtime';
import {
  findUnsettledWrite,
  ignoring,
  isDataKey,
  MARKER_PREFIX,
  waitBeforeRetry,
  writeIdOfFile,
} from '@lakekit/metadata/internal/storage';
import { DatasetError, datasetChanged } from '../../errors.ts';
import { concurrencyOf } from '../../options.ts';
import { hasParquetExtension } from '../../store/file-names.ts';
import { listAll, type Store, type StoredObject } from '../../store/store.ts';
import {
  type CommitState,
  hasCommitsSince,
  hasReplacedSince,
  readCommitState,
  visibilityIn,
} from './commit-state.ts';
import type { Dataset } from './dataset.ts';
import { compareText, type HiveFile, toHiveFiles } from './hive-file.ts';
import { FORMAT_1_VERSION_KEY } from './markers.ts';
import { fetchFootersAhead } from './schema.ts';
import { refuseUnknown } from './settle.ts';

const READ_ATTEMPTS = 8;
/** The magic number, and the byte that opens the first page or the footer. */
const PARQUET_STARTS = ['PAR1\u0015', 'PARE'];
const SMALLEST_PARQUET_BYTES = 12;
export const DELTA_LOG = '_delta_log';
const TABLE_LOG = /(?:^|\/)(?:_delta_log\/.|metadata\/[^/]+\.metadata\.json$)/;

/** The committed files of a dataset, with each write whole or not at all. */
export interface View extends Listing {
  readonly files: readonly HiveFile[];
  /** Files that engines would take for data, but that are not Parquet. */
  readonly others: readonly StoredObject[];
  /** Whether there is anything at all, if only the marker of a commit. */
  readonly exists: boolean;
  /** The markers before the files were listed, all of whose commits the view has, and afterwards. */
  readonly before: CommitState;
  readonly after: CommitState;
}

/** Lists some of a dataset. It gets what the markers said just before. */
export type Lister = (before: CommitState) => Promise<Listing>;

export interface Listing {
  readonly objects: readonly StoredObject[];
  /** The file that told which folders to list. If it does not count, neither does the listing. */
  readonly probe?: StoredObject | undefined;
}

export interface ViewOptions<Result> {
  readonly list?: Lister | undefined;
  /** The markers, if they have just been listed. */
  readonly before?: CommitState | undefined;
  /** A write's `.open` marker on its way. The markers are listed again only once it has landed. */
  readonly opening?: Promise<unknown> | undefined;
  /** Whether all of each file will be read. */
  readonly wantsAll?: boolean | undefined;
  /** Accepts the result of a view that may hold only a part of an append that has just committed. */
  readonly isEnough?: ((result: Result) => boolean) | undefined;
  readonly attempts?: number;
}

/** Calls `use` with a view of the dataset, and again if a replacing write came in between. */
export async function withView<Result>(
  dataset: Dataset,
  use: (view: View) => Promise<Result>,
  options: ViewOptions<Result> = {},
): Promise<Result> {
  const { store } = dataset;
  for (let attempt = 0; attempt < (options.attempts ?? READ_ATTEMPTS); attempt++) {
    if (attempt > 0) await waitBeforeRetry(attempt, dataset.options.signal);
    const before = (attempt === 0 && options.before) || (await readCommitState(store));
    try {
      return await useView(dataset, use, before, options);
    } catch (error) {
      if ((error as { code?: unknown })?.code !== 'DATASET_CHANGED') throw error;
    }
  }
  throw datasetChanged(store.url, 'kept changing while it was being listed');
}

async function useView<Result>(
  dataset: Dataset,
  use: (view: View) => Promise<Result>,
  before: CommitState,
  { list, opening, wantsAll = false, isEnough }: ViewOptions<Result>,
): Promise<Result> {
  const { store, scope } = dataset;
  const listAfter = list ?? (async () => ({ objects: await listAll(store, scope) }));
  // A listing of two states at once can look like a broken dataset.
  const listAndCheck = async (state: CommitState) => {
    const listing = awaitedLater(listAfter(state));
    const objects = (await listing.catch(() => undefined))?.objects ?? [];
    fetchFootersAhead(dataset, likelyFiles(objects, state), wantsAll);
    await opening;
    const after = await readCommitState(store);
    if (hasReplacedSince(before, after)) throw datasetChanged(store.url, 'changed');
    return { ...(await listing), before, after };
  };
  const first = await listAndCheck(before);
  if (!hasCommitsSince(before, first.after)) return use(await toView(dataset, first));
  const early = isEnough && (await use(await toView(dataset, first)));
  if (early && isEnough(early)) return early;
  const second = await listAndCheck(first.after);
  const objects = completeAppends(first.objects, second.objects, first.after);
  return use(await toView(dataset, { ...second, objects, after: first.after }));
}

/**
 * A listing can hold part of an append that committed while it ran. A second one holds all of it,
 * and may hold part of a still later one, which is left out.
 */
function completeAppends(
  first: readonly StoredObject[],
  second: readonly StoredObject[],
  between: CommitState,
): StoredObject[] {
  const known = new Set([
    undefined,
    ...between.committed,
    ...first.map(({ key }) => writeIdOfFile(key)),
  ]);
  return second.filter(({ key }) => known.has(writeIdOfFile(key)));
}

function likelyFiles(objects: readonly StoredObject[], state: CommitState): HiveFile[] {
  const isVisible = visibilityIn(state);
  const isLikely = (object: StoredObject) =>
    isDataKey(object.key, object.bytes) && hasParquetExtension(object.key) && isVisible(object);
  return toHiveFiles(objects.filter(isLikely));
}

async function toView(
  dataset: Dataset,
  listing: Listing & Pick<View, 'before' | 'after'>,
): Promise<View> {
  const { store } = dataset;
  const { objects, probe, before, after } = listing;
  const isVisible = visibilityIn(before, after);
  if (probe && !isVisible(probe)) throw datasetChanged(store.url, 'changed');
  refuseUnknown(store, after.openWrites, objects);
  refuseWritesInside(store, objects);
  refuseTableLog(store, objects);
  const candidates = objects
    .filter((object) => isDataKey(object.key, object.bytes) && isVisible(object))
    .sort((a, b) => compareText(a.key, b.key));
  const others = await findOthers(dataset, candidates);
  const files = toHiveFiles(candidates.filter((object) => !others.has(object)));
  const exists = hasBeenWritten(after) || objects.some((object) => !isRootMarker(object));
  return { ...listing, files, others: [...others], exists };
}

/** Whether this package has ever committed a write there. */
export function hasBeenWritten({ committed, keys }: CommitState): boolean {
  return committed.size > 0 || keys.includes(FORMAT_1_VERSION_KEY);
}

function isRootMarker({ key }: StoredObject): boolean {
  return key.startsWith(MARKER_PREFIX);
}

export async function isParquet(store: Store, object: StoredObject): Promise<boolean> {
  if (hasParquetExtension(object.key)) return true;
  if (object.bytes < SMALLEST_PARQUET_BYTES) return false;
  const start = Buffer.from(await store.read(object, 0, 5)).toString('latin1');
  return PARQUET_STARTS.some((magic) => start.startsWith(magic));
}

/** Hive and Athena write Parquet with no extension, so the content decides for other names. */
async function findOthers(
  { store, options }: Dataset,
  objects: readonly StoredObject[],
): Promise<Set<StoredObject>> {
  const doubtful = objects.filter(({ key }) => !hasParquetExtension(key));
  const answers = await mapConcurrently(doubtful, concurrencyOf(options), (object) =>
    isParquet(store, object),
  );
  return new Set(doubtful.filter((_, index) => !answers[index]));
}

/** A conversion to Iceberg leaves no marker, so only the table's metadata tells that one has run. */
export async function refuseConverted(store: Store): Promise<void> {
  // On a disk, a plain file may have that name.
  const objects = await listAll(store, 'metadata/').catch(ignoring('URL_INVALID'));
  refuseTableLog(store, objects ?? []);
}

/** Such a table keeps the files of deleted rows, and breaks if files go that its log names. */
function refuseTableLog(store: Store, objects: readonly StoredObject[]): void {
  const log = objects.find(({ key }) => TABLE_LOG.test(key));
  if (!log) return;
  throw new DatasetError(
    'NOT_A_DATASET',
    `${store.url} holds a Delta Lake or Iceberg table, whose rows only its log (${log.key}) tells.`,
    log.key.includes(DELTA_LOG)
      ? 'Export it as plain Parquet with an engine that knows the format.'
      : 'Name the table by its own folder, or as glue://database.table if a catalog owns it.',
    { details: { url: store.url, key: log.key } },
  );
}

/** A folder of datasets can be read as one, but only the markers in its own root are followed. */
function refuseWritesInside(store: Store, objects: readonly StoredObject[]): void {
  const inside = objects.filter((object) => !isRootMarker(object));
  if (!inside.some(({ key }) => key.includes(MARKER_PREFIX))) return;
  const id = findUnsettledWrite(inside);
  if (id) throw datasetChanged(store.url, `holds a dataset whose write ${id} is unfinished`);
}

export function refuseMissing({ files, others, exists }: View, url: string): void {
  if (files.length > 0 || (exists && others.length === 0)) return;
  const hint = others[0] ? `, only files such as ${others[0].key}` : '';
  const problem = `There is no Parquet data at ${url.slice(0, -1)}${hint}.`;
  const pipe = ' For CSV, JSON or Excel, pipe in "pg-ingest scan FOLDER --arrow".';
  const remedy = `Check the path.${others[0] ? pipe : ''}`;
  throw new DatasetError('DATASET_NOT_FOUND', problem, remedy, { details: { url } });
}
