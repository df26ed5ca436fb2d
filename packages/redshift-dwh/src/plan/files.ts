import { WarehouseError } from '../errors.ts';
import type { Source } from '../model/warehouse.ts';

/** A row of `dwh_files`. On Redshift the files of one COPY share an id. */
export interface LoadedFile {
  readonly id: number;
  readonly url: string;
  readonly version: string;
}

export interface FilePlan<File> {
  readonly toLoad: readonly File[];
  /** The ids whose rows go, and those whose rows stay. */
  readonly goneIds: readonly number[];
  readonly keptIds: readonly number[];
  readonly firstNewId: number;
  readonly added: number;
  readonly changed: number;
  readonly removed: number;
  /** Files that should be read again but cannot be, as they share an id with a vanished one. */
  readonly stuck: readonly string[];
}

/** @param reload Whether unchanged files are read again too. */
export function planFiles<File extends Omit<LoadedFile, 'id'>>(
  source: Source,
  listed: readonly File[],
  loaded: readonly LoadedFile[],
  reload: boolean,
): FilePlan<File> {
  const versions = new Map(listed.map(({ url, version }) => [url, version]));
  const present = loaded.filter(({ url }) => versions.has(url));
  const vanished = loaded.filter(({ url }) => !versions.has(url));
  const changed = present.filter(({ url, version }) => versions.get(url) !== version);
  const removed = source.mode === 'mirror' ? vanished : [];
  const pinned = new Map(source.mode === 'log' ? vanished.map(({ id, url }) => [id, url]) : []);
  for (const { id, url } of changed) refuseSharedId(url, pinned.get(id));
  const outdated = [...(reload ? present : changed), ...removed];
  const gone = new Set(outdated.map(({ id }) => id).filter((id) => !pinned.has(id)));
  const kept = loaded.filter(({ id }) => !gone.has(id));
  const keptUrls = new Set(kept.map(({ url }) => url));
  return {
    toLoad: listed.filter(({ url }) => !keptUrls.has(url)),
    goneIds: [...gone],
    keptIds: [...new Set(kept.map(({ id }) => id))],
    firstNewId: loaded.reduce((most, { id }) => Math.max(most, id), 0) + 1,
    added: listed.length - present.length,
    changed: changed.length,
    removed: removed.length,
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
