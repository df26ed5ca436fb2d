import { resolve } from 'node:path';
import {
  DiskReader,
  findIcebergAbove,
  findUnsettledWrite,
  isDataKey,
  isS3Url,
  MARKER_PREFIX,
  S3Reader,
  statusOf,
} from '@lakekit/metadata/internal/storage';
import { WarehouseError } from '../errors.ts';
import type { Source } from '../model/warehouse.ts';
import { inPathOrder } from '../plan/files.ts';
import { includeMatcher, pipeInto, refuseOtherFormat } from './file-names.ts';
import { connect, findFiles, rethrow, type SourceFile, type StoreOptions } from './source-files.ts';

/** What is at a location, less hidden files and markers. */
export interface Listing {
  /** The source's files, in the order of their paths. */
  readonly files: readonly SourceFile[];
  /** Those that have no bytes. */
  readonly empty: readonly SourceFile[];
  /** Those whose names are not the source's. */
  readonly skipped: readonly SourceFile[];
}

type Entry = Pick<SourceFile, 'key' | 'bytes' | 'version'>;

/** Undefined if nothing is there. */
export async function listDataFiles(
  source: Pick<Source, 'name' | 'format' | 'include'>,
  location: string,
  store: StoreOptions,
): Promise<Listing | undefined> {
  const all = await findFiles(location, store);
  if (!all) return undefined;
  refuseOtherFormat(source, location, all);
  if (source.format === 'parquet') await refuseInsideIceberg(source.name, location, store);
  const entries = [...all, ...(await markersAbove(location, store))];
  if (entries.some(isMarker)) await refuseUnsettled(store, location, entries);
  const visible = inPathOrder(all.filter(({ key }) => key === '' || isDataKey(key, 1)));
  const isIncluded = includeMatcher(source);
  return {
    files: visible.filter((file) => file.bytes > 0 && isIncluded(file)),
    empty: visible.filter((file) => file.bytes === 0 && isIncluded(file)),
    skipped: visible.filter((file) => file.bytes > 0 && !isIncluded(file)),
  };
}

function foldersOf(location: string): string[] {
  return (isS3Url(location) ? location : resolve(location)).replace(/\/$/, '').split(/[/\\]/);
}

async function openFolder(url: string, store: StoreOptions): Promise<S3Reader | DiskReader> {
  return isS3Url(url) ? new S3Reader(await connect(store), url) : new DiskReader(url);
}

async function refuseInsideIceberg(
  name: string,
  location: string,
  store: StoreOptions,
): Promise<void> {
  const folder = `${foldersOf(location).join('/')}/`;
  const table = await findIcebergAbove(folder, (url) => openFolder(url, store)).catch((cause) =>
    rethrow(location, cause, store.signal),
  );
  if (table === undefined) return;
  throw new WarehouseError(
    'SOURCE_MISMATCH',
    `${location} is a folder of the Iceberg table ${table}, whose files also hold rows that were deleted.`,
    `Pass its rows with: ${pipeInto(name, `s3-dataset read ${table}`)}`,
    { details: { location } },
  );
}

/** The markers of a dataset lie in its root, which is above a location that names one partition. */
async function markersAbove(location: string, store: StoreOptions): Promise<Entry[]> {
  const folders = foldersOf(location);
  const depth = folders.findLastIndex((name) => !name.includes('=')) + 1;
  if (depth === folders.length) return [];
  const root = `${folders.slice(0, depth).join('/')}/`;
  try {
    const reader = await openFolder(root, store);
    const { markers } = await reader.listMarkers(MARKER_PREFIX);
    return markers.map(({ key, bytes, tag }) => ({ key, bytes, version: tag }));
  } catch (cause) {
    // A caller who may list one partition only cannot see them, and is not shut out for that.
    return statusOf(cause) === 403 ? [] : rethrow(root, cause, store.signal);
  }
}

const nameOf = ({ key }: Entry) => key.slice(key.lastIndexOf('/') + 1);
const isMarker = (file: Entry) => nameOf(file).startsWith(MARKER_PREFIX);

/** Until a write of s3-dataset is settled, the folder holds rows that are not, or no longer, its own. */
async function refuseUnsettled(store: StoreOptions, location: string, all: Entry[]): Promise<void> {
  const open = findUnsettledWrite(all);
  if (open === undefined) {
    // A write that starts and ends during one listing leaves no marker, only another listing.
    const files = (await findFiles(location, store)) ?? [];
    const again = [...files, ...(await markersAbove(location, store))];
    if (printListing(all) === printListing(again)) return;
  }
  throw new WarehouseError(
    'SOURCE_UNSETTLED',
    `The dataset at ${location} has a write that is not settled.`,
    'Run again when it has ended. If its writer died, run "s3-dataset recover" on the dataset first.',
    { details: { location } },
  );
}

function printListing(entries: readonly Entry[]): string {
  return entries
    .map(({ key, version }) => key + version)
    .sort()
    .join();
}
