import { randomInt, randomUUID } from 'node:crypto';
import { constants, readdirSync, type Stats, statSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { MARKER_PREFIX, mapConcurrently } from '@lakekit/metadata';
import { scratchKey } from '../commit/markers.ts';
import { DatasetError, datasetChanged } from '../errors.ts';
import {
  type MarkerListing,
  type Outcome,
  parseOutcome,
  relay,
  type Store,
  type StoredObject,
} from './store.ts';

const PAGE_SIZE = 1000;
const PARALLEL_CALLS = 16;
/** How often a step is tried again after a rival's clean-up took away a folder that it needs. */
const RACE_ATTEMPTS = 5;

/** A folder on disk, which behaves as S3 does: files appear whole and empty folders go. */
export class LocalStore implements Store {
  readonly url: string;
  readonly #signal: AbortSignal | undefined;

  constructor(url: string, signal?: AbortSignal) {
    this.url = url;
    this.#signal = signal;
  }

  // Synchronous calls walk a tree ten times as fast, so the event loop gets a turn after each page.
  async *list(folder: string, pageSize = PAGE_SIZE): AsyncIterable<StoredObject[]> {
    const folders = [folder];
    let page: StoredObject[] = [];
    for (let next = folders.pop(); next !== undefined; next = folders.pop()) {
      for (const name of this.#namesIn(next)) {
        const key = next + name;
        const stats = statSync(this.url + key, { throwIfNoEntry: false });
        if (stats?.isDirectory() && !name.startsWith('.')) folders.push(`${key}/`);
        if (!stats?.isFile() || page.push(describe(key, stats)) < pageSize) continue;
        yield page;
        page = [];
        await setImmediate();
        this.#signal?.throwIfAborted();
      }
    }
    yield page;
  }

  async listFolders(prefix: string): Promise<string[]> {
    const folder = prefix.slice(0, prefix.lastIndexOf('/') + 1);
    const paths = this.#namesIn(folder).map((name) => `${folder}${name}/`);
    const isFolder = (path: string) =>
      statSync(this.url + path.slice(0, -1), { throwIfNoEntry: false })?.isDirectory();
    return paths.filter((path) => path.startsWith(prefix) && isFolder(path));
  }

  async stat(key: string): Promise<StoredObject | undefined> {
    const stats = await fs.stat(this.url + key).catch(ignoring('ENOENT', 'ENOTDIR'));
    return stats?.isFile() ? describe(key, stats) : undefined;
  }

  async read(object: StoredObject, start: number, end: number): Promise<Uint8Array> {
    this.#signal?.throwIfAborted();
    const path = this.url + object.key;
    const file = await fs.open(path).catch(ignoring('ENOENT'));
    if (!file) throw datasetChanged(path, 'was deleted while it was being read');
    try {
      const bytes = new Uint8Array(end - start);
      const { bytesRead } = await file.read(bytes, 0, bytes.length, start);
      const { tag } = describe(object.key, await file.stat());
      if (bytesRead === bytes.length && tag === object.tag) return bytes;
      throw datasetChanged(path, 'was replaced while it was being read');
    } finally {
      await file.close();
    }
  }

  upload(key: string, body: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    return this.#publish(key, (scratch) => fs.writeFile(scratch, body, { flag: 'wx' }));
  }

  async copy(from: Store, object: StoredObject, key: string): Promise<void> {
    if (!(from instanceof LocalStore)) return relay(from, object, this, key);
    await this.#publish(key, async (scratch) => {
      const path = from.url + object.key;
      await fs.copyFile(path, scratch, constants.COPYFILE_FICLONE).catch(async (error) => {
        if (await from.stat(object.key)) throw error;
      });
      if ((await from.stat(object.key))?.tag === object.tag) return;
      throw datasetChanged(path, 'was deleted or replaced while it was being copied');
    });
  }

  async delete(keys: readonly string[]): Promise<void> {
    await mapConcurrently(keys, PARALLEL_CALLS, (key) =>
      key.startsWith(MARKER_PREFIX)
        ? fs.rm(this.url + key, { recursive: true, force: true }).catch(ignoring('ENOTEMPTY'))
        : fs.unlink(this.url + key).catch(ignoring('ENOENT')),
    );
    const folders = [...new Set(keys.map(dirname))];
    await mapConcurrently(folders, PARALLEL_CALLS, (folder) => this.#prune(folder));
  }

  async listMarkers(prefix: string): Promise<MarkerListing> {
    const names = this.#namesIn('').filter((name) => name.startsWith(prefix));
    const markers = names.flatMap((name) => {
      const stats = statSync(this.url + name, { throwIfNoEntry: false });
      return stats ? [describe(name, stats)] : [];
    });
    return { markers, now: Date.now() };
  }

  async putMarker(key: string): Promise<void> {
    await fs.writeFile(this.url + key, '');
  }

  async putMarkerOnce(key: string): Promise<boolean> {
    await fs.mkdir(this.url, { recursive: true });
    await this.putMarker(key);
    await flush(this.url);
    return true;
  }

  // An empty file has no place for a value that a copy would keep. A folder does, and renaming it
  // onto one that has content fails, which makes this a put-if-absent.
  async putOutcome(key: string, outcome: Outcome): Promise<void> {
    const scratch = `${this.url}${key}.${randomUUID()}`;
    try {
      await flush(this.url);
      await fs.mkdir(scratch);
      await fs.writeFile(join(scratch, `_${outcome}`), '');
      await flush(scratch);
      await fs.rename(scratch, this.url + key);
      await flush(this.url);
    } catch (error) {
      await fs.rm(scratch, { recursive: true, force: true });
      ignoring('ENOTEMPTY', 'EEXIST', 'ENOENT')(error);
    }
  }

  async getOutcome(key: string): Promise<Outcome | undefined> {
    const name = this.#namesIn(key).find((entry) => entry.startsWith('_'));
    return name === undefined ? undefined : parseOutcome(name.slice(1), this.url + key);
  }

  // The value is the file's identity and times. A random time makes up for reused inode numbers.
  async putVersion(key: string): Promise<void> {
    await despiteRaces(async () => {
      const scratch = this.url + scratchKey(key);
      const seconds = Date.now() / 1000 - randomInt(1_000_000) / 1_000_000;
      await fs.writeFile(scratch, '');
      await fs.utimes(scratch, seconds, seconds);
      await fs.rename(scratch, this.url + key);
    });
  }

  async getVersion(key: string): Promise<string | undefined> {
    const stats = await fs.stat(this.url + key, { bigint: true }).catch(ignoring('ENOENT'));
    return stats && `${stats.ino}:${stats.mtimeNs}:${stats.ctimeNs}`;
  }

  #namesIn(folder: string): string[] {
    try {
      return readdirSync(this.url + folder);
    } catch (error) {
      return ignoring('ENOENT')(error) ?? [];
    }
  }

  /** The file is on the disk before the commit can be, so that a power cut loses no rows. */
  async #publish(key: string, fill: (scratch: string) => Promise<void>): Promise<void> {
    const scratch = this.url + scratchKey(key);
    const folder = dirname(this.url + key);
    try {
      await fill(scratch);
      await flush(scratch);
      await despiteRaces(async () => {
        const isNew = (await fs.mkdir(folder, { recursive: true })) !== undefined;
        if (!isNew) await refuseOtherCase(folder);
        await fs.rename(scratch, this.url + key);
      });
      await flush(folder);
    } catch (error) {
      await fs.rm(scratch, { force: true });
      throw error;
    }
  }

  async #prune(folder: string): Promise<void> {
    try {
      for (let path = folder; path !== '.'; path = dirname(path)) await fs.rmdir(this.url + path);
    } catch {
      // The folder still holds something.
    }
  }
}

function describe(key: string, { size, mtimeMs }: Stats): StoredObject {
  return { key, bytes: size, modifiedAt: mtimeMs, tag: `${size}:${mtimeMs}` };
}

function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    return undefined;
  };
}

async function despiteRaces(step: () => Promise<void>): Promise<void> {
  for (let attempt = 1; attempt < RACE_ATTEMPTS; attempt++) {
    if (await step().then(() => true, ignoring('ENOENT'))) return;
  }
  await step();
}

async function flush(path: string): Promise<void> {
  const handle = await fs.open(path);
  try {
    // Some file systems cannot sync a folder.
    await handle.sync().catch(ignoring('EINVAL', 'EPERM', 'ENOTSUP'));
  } finally {
    await handle.close();
  }
}

/** On a disk that ignores case, rows of `p=A` would land in `p=a` and read back as `a`. */
async function refuseOtherCase(folder: string): Promise<void> {
  const partitionsOf = (path: string) => path.split('/').filter((name) => name.includes('='));
  const wanted = partitionsOf(folder).join('/');
  const actual = partitionsOf(await fs.realpath(folder)).join('/');
  const fold = (path: string) => path.normalize().toLowerCase();
  if (actual === wanted || fold(actual) !== fold(wanted)) return;
  throw new DatasetError(
    'PARTITION_INVALID',
    `This disk cannot tell the folder ${wanted} from ${actual}.`,
    'Spell the values alike, or write to a case-sensitive disk or to S3.',
  );
}
