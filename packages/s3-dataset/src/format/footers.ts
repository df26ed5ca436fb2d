import { hasCategories } from '@lakekit/metadata/internal/parquet';
import { sumOf } from '@lakekit/metadata/internal/runtime';
import { ignoring } from '@lakekit/metadata/internal/storage';
import {
  fileFromBytes,
  type ParquetFile,
  type ParquetFooter,
  readFooter,
} from '@lakekit/metadata/parquet';
import type { Store, StoredObject } from '../store/store.ts';

export interface OpenedFile {
  readonly file: ParquetFile;
  readonly footer: ParquetFooter;
}

type FooterReader = (file: ParquetFile) => Promise<ParquetFooter>;

const KIB = 1024;
/** A second request costs more than these bytes. */
const ALWAYS_WHOLE_BYTES = 96 * KIB;
const WHOLE_BYTES = 4096 * KIB;
/** Files that have no more than this together come sooner whole than column by column. */
const FEW_BYTES = 2048 * KIB;
const CACHE_BYTES = 128 * 1024 * KIB;
/** About what a parsed footer takes for each column of each row group. */
const CHUNK_BYTES = KIB;

/** Opens the files of one store. What was fetched to learn the schema is kept for the rows. */
export class Footers {
  readonly #store: Store;
  readonly #readFooter: FooterReader;
  readonly #cache = new Map<string, Promise<OpenedFile>>();
  #room = CACHE_BYTES;
  #openedBytes = 0;

  constructor(store: Store, read: FooterReader = readFooter) {
    this.#store = store;
    this.#readFooter = read;
  }

  /** @param wantsAll Whether all of the file will be read, so that one request can fetch it. */
  async peek(object: StoredObject, wantsAll: boolean): Promise<ParquetFooter> {
    const id = cacheKey(object);
    const known = this.#cache.get(id);
    if (known) return (await known).footer;
    const bytes = heldBytes(object, wantsAll);
    const fits = bytes <= this.#room;
    if (fits) this.#room -= bytes;
    const opening = this.#fetch(object, wantsAll && fits);
    if (fits) this.#cache.set(id, opening);
    const { footer } = await opening.catch((error) => {
      this.#cache.delete(id);
      throw error;
    });
    this.#room -= footer.rowGroups.length * footer.metadata.columns.length * CHUNK_BYTES;
    if (this.#room < 0) this.#cache.delete(id);
    return footer;
  }

  /** For reading its rows. Only the first few small files stay, for an upsert reads them twice. */
  open(object: StoredObject, wantsAll: boolean): Promise<OpenedFile> {
    const id = cacheKey(object);
    const opening = this.#cache.get(id) ?? this.#fetch(object, wantsAll);
    this.#openedBytes += object.bytes;
    if (this.#openedBytes <= FEW_BYTES) this.#cache.set(id, opening);
    else this.#cache.delete(id);
    return opening;
  }

  async #fetch(object: StoredObject, wantsAll: boolean): Promise<OpenedFile> {
    const file = await fetchFile(this.#store, object, wantsAll);
    return { file, footer: await this.#readFooter(file) };
  }
}

/** A small file is fetched whole, and a large one as its parts are read. */
async function fetchFile(
  store: Store,
  object: StoredObject,
  wantsAll: boolean,
): Promise<ParquetFile> {
  const name = store.url + object.key;
  const size = object.bytes;
  const read = (start: number, end: number) => store.read(object, start, end);
  const isWhole = heldBytes(object, wantsAll) > 0;
  return isWhole ? fileFromBytes(name, await read(0, size)) : { name, size, read };
}

/** Whether a file may hold the values of other files' rows. An archived one cannot be asked. */
export async function listsCategories(footers: Footers, object: StoredObject): Promise<boolean> {
  const footer = await footers.peek(object, false).catch(ignoring('FILE_ARCHIVED'));
  return hasCategories(footer?.arrowHint);
}

export function areFewBytes(files: readonly StoredObject[]): boolean {
  return sumOf(files, ({ bytes }) => bytes) <= FEW_BYTES;
}

/** The bytes that an opened file holds in memory. */
export function heldBytes({ bytes }: StoredObject, wantsAll: boolean): number {
  return bytes <= (wantsAll ? WHOLE_BYTES : ALWAYS_WHOLE_BYTES) ? bytes : 0;
}

function cacheKey({ key, tag }: StoredObject): string {
  return `${tag}:${key}`;
}
