import { mapConcurrently, messageOf } from '@lakekit/metadata/internal/runtime';
import { MARKER_PREFIX } from '@lakekit/metadata/internal/storage';
import { DatasetError } from '../../errors.ts';
import { concurrencyOf } from '../../options.ts';
import { listAll, type StoredObject } from '../../store/store.ts';
import {
  CONVERTED_FOLDER,
  DATA_FOLDER,
  METADATA_FOLDER,
  NUMBERED_METADATA,
  type TableState,
} from './catalog/catalog.ts';
import { refuseOwnedByCatalog } from './catalog/folder.ts';
import { HINT_KEY } from './catalog/version-hint.ts';
import { Manifests } from './manifests.ts';
import type { ManifestFile } from './spec/manifest-list.ts';
import type { Snapshot, TableMetadata } from './spec/table-metadata.ts';

/** A file that no snapshot names may belong to a write that is under way, until it is this old. */
export const ORPHAN_AGE_MS = 3 * 24 * 3600 * 1000;
/** How many manifests are held in memory at a time. */
const MANIFESTS_AT_ONCE = 32;
/** A marker of a Hive dataset, or the log of a Delta Lake or Iceberg table, and its folder. */
const NESTED_LOG = /^(.+\/)(?:_lakekit\.|_delta_log\/|metadata\/[^/]+\.metadata\.json$)/;

interface Listing {
  readonly objects: readonly StoredObject[];
  /** The time by the store's clock. */
  readonly now: number;
}

export interface Unused {
  readonly files: readonly StoredObject[];
  /** Old `vN.metadata.json` files. They are emptied, as a slow writer could commit to a free name. */
  readonly versions: readonly StoredObject[];
}

export async function listTable({ files: { store }, path = '' }: TableState): Promise<Listing> {
  const { now } = await store.listMarkers(MARKER_PREFIX);
  const objects = await listAll(store, '');
  // A catalog has taken the table over, and its snapshots need files that ours do not name.
  const own = objects.map(({ key }) => key).filter((key) => key.startsWith(METADATA_FOLDER));
  if (NUMBERED_METADATA.test(path)) refuseOwnedByCatalog(store.url, own);
  return { objects, now };
}

/** The listed files that `after` does not need, if `before` named them or they are old orphans. */
export async function findUnused(
  before: TableState,
  after: TableMetadata,
  { objects, now }: Listing,
): Promise<Unused> {
  const kept = new Set(after.snapshots);
  const expired = before.table.snapshots.filter((snapshot) => !kept.has(snapshot));
  const log = after['metadata-log'].map((entry) => entry['metadata-file']);
  const needed = new Set([...log, before.path ?? '', ...statisticsOf(after)]);
  await addFilesOf(after.snapshots, before, needed);
  const named = new Set([...needed, ...statisticsOf(before.table)]);
  await addFilesOf(expired, before, named);
  const keysOf = (paths: Set<string>) => new Set([...paths].map((p) => before.files.keyOf(p)));
  const [neededKeys, namedKeys] = [keysOf(needed).add(HINT_KEY), keysOf(named)];
  refuseOtherSpelling(before, needed, objects);
  const nested = nestedDatasets(objects);
  const isNested = (key: string) => nested.some((folder) => key.startsWith(folder));
  const isOrphan = ({ key, modifiedAt, link }: StoredObject) =>
    !link && isOursToClear(key) && !isNested(key) && now - modifiedAt > ORPHAN_AGE_MS;
  const unused = objects.filter(
    (object) => !neededKeys.has(object.key) && (namedKeys.has(object.key) || isOrphan(object)),
  );
  const numberOf = (key = '') => Number(NUMBERED_METADATA.exec(key)?.[1] ?? Number.NaN);
  return {
    files: unused.filter(({ key }) => !NUMBERED_METADATA.test(key)),
    versions: unused.filter(({ key, bytes }) => bytes > 0 && numberOf(key) < numberOf(before.path)),
  };
}

/** The folders inside the table that hold a dataset or a table of their own. */
function nestedDatasets(objects: readonly StoredObject[]): string[] {
  const folders = objects.flatMap(({ key }) => NESTED_LOG.exec(key)?.[1] ?? []);
  return [...new Set(folders)];
}

function isOursToClear(key: string): boolean {
  if (key.startsWith(MARKER_PREFIX)) return key.includes('.scratch.');
  return (
    [DATA_FOLDER, CONVERTED_FOLDER].some((folder) => key.startsWith(folder)) ||
    /^metadata\/[^/]+$/.test(key)
  );
}

/** A needed file that the metadata names by another route, such as a link, would look an orphan. */
function refuseOtherSpelling(
  { files }: TableState,
  needed: ReadonlySet<string>,
  objects: readonly StoredObject[],
): void {
  const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);
  const listed = new Set(objects.map(({ key }) => key));
  const names = new Set(objects.map(({ key }) => nameOf(key)));
  const odd = [...needed].find(
    (path) =>
      /\.(parquet|avro|orc)$/.test(path) &&
      !listed.has(files.keyOf(path) ?? '') &&
      names.has(nameOf(path)),
  );
  if (odd === undefined) return;
  const problem = `The table names the file ${odd}, which is also in ${files.store.url} by another path.`;
  throw new DatasetError('FORMAT_UNSUPPORTED', problem, 'No file was removed. Compact the table.');
}

function statisticsOf(table: TableMetadata): string[] {
  const all = [...(table.statistics ?? []), ...(table['partition-statistics'] ?? [])];
  return all.map((file) => file['statistics-path']);
}

/** Adds the paths of the snapshots' files. A manifest whose path is there already is not read. */
async function addFilesOf(
  snapshots: readonly Snapshot[],
  state: TableState,
  paths: Set<string>,
): Promise<void> {
  const unread: ManifestFile[] = [];
  await mapConcurrently(snapshots, MANIFESTS_AT_ONCE, async (snapshot) => {
    const list = await new Manifests(state).wholeListOf(snapshot);
    paths.add(snapshot['manifest-list'] as string);
    for (const manifest of list) {
      if (!paths.has(manifest.manifest_path)) unread.push(manifest);
      paths.add(manifest.manifest_path);
    }
  });
  await mapConcurrently(unread, MANIFESTS_AT_ONCE, async (manifest) => {
    const files = await new Manifests(state).filesIn([manifest]);
    for (const file of files) paths.add(file.data_file.file_path);
  });
}

export async function deleteUnused({ files }: TableState, unused: Unused): Promise<void> {
  const { store, options } = files;
  try {
    await store.delete(unused.files.map(({ key }) => key));
    const empty = ({ key }: StoredObject) => store.upload(key, new Uint8Array());
    await mapConcurrently(unused.versions, concurrencyOf(options), empty);
  } catch (cause) {
    throw new DatasetError(
      'CLEANUP_FAILED',
      `The snapshots are gone, but not all of their files: ${messageOf(cause)}`,
      'A later expiry removes the rest, once they are 3 days old.',
      { cause, details: { url: store.url } },
    );
  }
}
