import { DatasetError } from '../errors.ts';

export interface StoredObject {
  /** Relative to the store's root, with `/` between folders. */
  readonly key: string;
  readonly bytes: number;
  /** Milliseconds since 1970, by the store's clock. */
  readonly modifiedAt: number;
  /** Changes when the content does. */
  readonly tag: string;
  /** On disk, the link to a folder by way of which it was listed. */
  readonly link?: string | undefined;
}

export interface MarkerListing {
  readonly markers: readonly StoredObject[];
  /** The time by the store's clock. */
  readonly now: number;
}

export type Outcome = 'commit' | 'abort';

/** A folder on S3 or on disk. Every key and prefix is relative to it. */
export interface Store {
  /** `s3://bucket/folder/` or `/path/folder/`. */
  readonly url: string;
  /** Everything below a folder, in pages, which together are no snapshot. */
  list(folder: string, pageSize?: number): AsyncIterable<readonly StoredObject[]>;
  /** The folders whose path starts with this text and goes no deeper than it does. */
  listFolders(prefix: string): Promise<string[]>;
  stat(key: string): Promise<StoredObject | undefined>;
  /** Throws `DATASET_CHANGED` if the object is gone or is no longer the one that was listed. */
  read(object: StoredObject, start: number, end: number): Promise<Uint8Array>;
  /** The object appears whole or not at all. */
  upload(key: string, body: Uint8Array | AsyncIterable<Uint8Array>): Promise<void>;
  copy(from: Store, object: StoredObject, key: string): Promise<void>;
  /** A key that is not there counts as deleted. */
  delete(keys: readonly string[]): Promise<void>;

  listMarkers(prefix: string): Promise<MarkerListing>;
  putMarker(key: string): Promise<void>;
  /** Sends one request and no retry. False means that it may have landed, or may yet. */
  putMarkerOnce(key: string): Promise<boolean>;
  /** Does nothing if the key exists. Only `getOutcome` tells who won. */
  putOutcome(key: string, outcome: Outcome): Promise<void>;
  getOutcome(key: string): Promise<Outcome | undefined>;
  /** Gives the marker a value that it has never had. */
  putVersion(key: string): Promise<void>;
  getVersion(key: string): Promise<string | undefined>;
}

const RELAY_BYTES = 8 * 1024 * 1024;

export async function listAll(store: Store, folder: string): Promise<StoredObject[]> {
  const objects: StoredObject[] = [];
  for await (const page of store.list(folder)) for (const object of page) objects.push(object);
  return objects;
}

/** Copies through this process, for stores that cannot reach each other. */
export async function relay(
  from: Store,
  object: StoredObject,
  to: Store,
  key: string,
): Promise<void> {
  async function* ranges() {
    for (let start = 0; start < object.bytes; start += RELAY_BYTES) {
      yield await from.read(object, start, Math.min(start + RELAY_BYTES, object.bytes));
    }
  }
  const isSmall = object.bytes <= RELAY_BYTES;
  await to.upload(key, isSmall ? await from.read(object, 0, object.bytes) : ranges());
}

/** Guessing either way could delete committed rows. */
export function parseOutcome(value: string | undefined, url: string): Outcome {
  if (value === 'commit' || value === 'abort') return value;
  throw new DatasetError(
    'FORMAT_UNSUPPORTED',
    `The marker ${url} says neither commit nor abort.`,
    'If the dataset is a copy, run recover on the original and copy it again.',
    { details: { url } },
  );
}
