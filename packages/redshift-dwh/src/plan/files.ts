import { WarehouseError } from '../errors.ts';
import type { Source } from '../model/warehouse.ts';

/** A row of `dwh_files`. On Redshift the files of one COPY share an id. */
export interface LoadedFile {
  readonly id: number;
  readonly url: string;
  readonly version: string;
}

/** A file whose rows were taken out keeps its record, under the negative of its id. */
export function isForgotten({ id }: LoadedFile): boolean {
  return id < 0;
}

/** Whether it stands for rows that a program or a pipe passed. */
export function isPassed({ url }: Pick<LoadedFile, 'url'>): boolean {
  return url.startsWith('rows:');
}

/** Numbers count by their value, so `day9` comes before `day10`. Equal paths keep their order. */
export function inPathOrder<File extends { readonly url: string }>(files: readonly File[]): File[] {
  const padded = (url: string) => url.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
  // The path itself follows, so that `01` and `1` have an order too.
  const keyed = files.map((file) => ({ file, key: `${padded(file.url)}\0${file.url}` }));
  return keyed
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ file }) => file);
}

export interface FilePlan<File> {
  readonly toLoad: readonly File[];
  /** The ids whose rows go, and those whose rows stay. */
  readonly goneIds: readonly number[];
  readonly keptIds: readonly number[];
  readonly firstNewId: number;
  readonly added: number;
  readonly changed: readonly LoadedFile[];
  /** The changed files, and those that one COPY loaded with them. */
  readonly reloaded: readonly LoadedFile[];
  readonly removed: readonly LoadedFile[];
  /** Files that should be read again but cannot be, as they share an id with a vanished one. */
  readonly stuck: readonly string[];
}

type Listed = Omit<LoadedFile, 'id'>;

/** @param reload Whether unchanged files are read again too. */
export function planFiles<File extends Listed>(
  source: Source,
  listed: readonly File[],
  records: readonly LoadedFile[],
  reload: boolean,
): FilePlan<File> {
  const isLog = source.mode === 'log';
  const loaded = records.filter((file) => !isForgotten(file)).sort((a, b) => a.id - b.id);
  const versions = new Map(listed.map(({ url, version }) => [url, version]));
  // Under `append` a path has a record for each of its contents. All but the last have vanished.
  const newest = new Map(loaded.map((file) => [file.url, file]));
  const isPresent = (file: LoadedFile) => versions.has(file.url) && newest.get(file.url) === file;
  const present = loaded.filter(isPresent);
  const vanished = loaded.filter((file) => !isPresent(file));
  const changed = present.filter(({ url, version }) => versions.get(url) !== version);
  const changedIds = new Set(changed.map(({ id }) => id));
  const appended = new Set(source.onChangedFile === 'append' ? changed : []);
  const removed = isLog ? [] : vanished;
  const pinned = new Map(isLog ? [...vanished, ...appended].map(({ id, url }) => [id, url]) : []);
  if (appended.size === 0) for (const { id, url } of changed) refuseSharedId(url, pinned.get(id));
  const outdated = [...(reload ? present : changed), ...removed].filter(
    (file) => !appended.has(file),
  );
  const gone = new Set(outdated.map(({ id }) => id).filter((id) => !pinned.has(id)));
  const upToDate = new Set(
    present.filter((file) => !gone.has(file.id) && !appended.has(file)).map(({ url }) => url),
  );
  return {
    toLoad: listed.filter(({ url }) => !upToDate.has(url)),
    goneIds: [...gone],
    keptIds: [...new Set(loaded.map(({ id }) => id))].filter((id) => !gone.has(id)),
    firstNewId: records.reduce((highest, { id }) => Math.max(highest, Math.abs(id)), 0) + 1,
    added: listed.length - present.length,
    changed,
    reloaded: present.filter(({ id }) => changedIds.has(id)),
    removed,
    stuck: outdated.filter(({ id }) => pinned.has(id)).map(({ url }) => url),
  };
}

function refuseSharedId(changed: string, vanished: string | undefined): void {
  if (vanished === undefined) return;
  throw new WarehouseError(
    'SOURCE_MISMATCH',
    `${changed} has changed, but one COPY loaded it with ${vanished}, which is gone. Their rows cannot be told apart.`,
    'Put that file back, or move the changed one away to keep its old rows. filesPerCopy: 1 prevents this.',
    { details: { file: changed } },
  );
}
