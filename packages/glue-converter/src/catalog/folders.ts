import type { RunOptions } from '@lakekit/metadata';
import {
  findIcebergAbove,
  findUnsettledWrite,
  isDataKey,
  isIcebergMetadata,
  type Partition,
  parsePartitionPath,
  type S3Connection,
  S3Reader,
  type StoredObject,
} from '@lakekit/metadata/internal/storage';
import { GlueError } from '../errors.ts';
import { asFolder, lowerCase } from '../names.ts';
import { awsError, ignoring } from './failures.ts';

const PATIENCE_MILLIS = 3000;

export interface S3Access extends S3Connection, Pick<RunOptions, 'onProgress'> {
  readonly signal: AbortSignal | undefined;
}

export interface Listing {
  readonly partitions: Partition[];
  /** Data files that lie in no partition, so that no query sees them. */
  readonly strays: { count: number; example: string };
  hasOpenWrite: boolean;
}

/** The `key=value` folders under a table's location that hold data. Keys match without case. */
export async function findPartitions(
  s3: S3Access,
  location: string,
  keys: readonly string[],
): Promise<Listing> {
  const root = asFolder(location);
  await refuseInsideIceberg(s3, root);
  const listing: Omit<Listing, 'hasOpenWrite'> = {
    partitions: [],
    strays: { count: 0, example: '' },
  };
  const found = new Set<string>();
  const folderOf = (key: string) => `${key.split('/', keys.length).join('/')}/`;
  const finishedFolder = (key: string) => (found.has(folderOf(key)) ? folderOf(key) : undefined);
  const pages: (readonly StoredObject[])[] = [];
  for await (const page of pagesOf(s3, root, finishedFolder)) {
    pages.push(page);
    for (const { key, bytes } of page) {
      if (isIcebergMetadata(key)) throw icebergFiles(root, root);
      const folder = folderOf(key);
      if (found.has(folder) || !isDataKey(key, bytes)) continue;
      const values = key.startsWith(folder) ? valuesOf(folder, keys) : undefined;
      if (values) {
        found.add(folder);
        listing.partitions.push({ values, location: root + folder });
      } else {
        listing.strays.count++;
        listing.strays.example ||= root + key;
      }
    }
    s3.onProgress?.({ phase: 'listing', done: found.size, unit: 'partitions' });
  }
  return { ...listing, hasOpenWrite: findUnsettledWrite(pages.flat()) !== undefined };
}

async function refuseInsideIceberg(s3: S3Access, root: string): Promise<void> {
  const table = await findIcebergAbove(root, async (url) => new S3Reader(s3, url)).catch((cause) =>
    rethrow(s3, root, cause),
  );
  if (table !== undefined) throw icebergFiles(root, table);
}

/**
 * Refuses a location that is an Iceberg table or a folder of one. A deploy needs no access to S3, so
 * a location that cannot be listed in a few seconds passes.
 *
 * @param onlyInside Whether to ask S3 only about a folder that is named as those inside a table are.
 */
export async function refuseIcebergLocation(
  location: string,
  connect: (signal: AbortSignal) => Promise<S3Access>,
  { onlyInside, signal }: { onlyInside: boolean; signal: AbortSignal | undefined },
): Promise<void> {
  const root = asFolder(location);
  const open = async (url: string) =>
    new S3Reader(await connect(AbortSignal.timeout(PATIENCE_MILLIS)), url);
  const folders = onlyInside ? [root] : [root, `${root}data/`];
  const tables = await Promise.all(
    folders.map((folder) => findIcebergAbove(folder, open).catch(() => undefined)),
  );
  signal?.throwIfAborted();
  const table = tables.find((found) => found !== undefined);
  if (table !== undefined) throw icebergFiles(root, table);
}

function icebergFiles(root: string, table: string): GlueError {
  return new GlueError(
    'TABLE_PROTECTED',
    `The files in ${root} belong to the Iceberg table ${table}, and also hold rows that were deleted.`,
    'Query the Iceberg table, and drop any Hive table that lies on its files.',
  );
}

/** A bucket that is gone holds no data. Any other failure to look is an error. */
export async function holdsData(s3: S3Access, location: string): Promise<boolean> {
  const look = async () => {
    for await (const page of pagesOf(s3, asFolder(location), () => undefined)) {
      if (page.some(({ key, bytes }) => isDataKey(key, bytes))) return true;
    }
    return false;
  };
  return (await look().catch(ignoring('NoSuchBucket'))) ?? false;
}

function valuesOf(folder: string, keys: readonly string[]): Partition['values'] | undefined {
  const pairs = parsePartitionPath(folder).map(
    ([name, value]) => [lowerCase(name), value] as const,
  );
  const fits = keys.every((key) => pairs.some(([name]) => name === key));
  return fits ? Object.fromEntries(pairs) : undefined;
}

async function* pagesOf(
  s3: S3Access,
  root: string,
  finishedFolder: (key: string) => string | undefined,
): AsyncIterable<StoredObject[]> {
  try {
    for await (const page of new S3Reader(s3, root).pages('', { finishedFolder }))
      yield page.objects;
  } catch (cause) {
    rethrow(s3, root, cause);
  }
}

function rethrow({ signal }: S3Access, root: string, cause: unknown): never {
  signal?.throwIfAborted();
  throw awsError('s3:ListBucket', root, cause);
}
