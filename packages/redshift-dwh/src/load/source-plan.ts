import { resolve, sep } from 'node:path';
import type { RunOptions } from '@lakekit/metadata';
import { warn } from '@lakekit/metadata/internal/runtime';
import { isS3Url } from '@lakekit/metadata/internal/storage';
import { actionOf, type Changes } from '../plan/changes.ts';
import { type FilePlan, isForgotten, isPassed, type LoadedFile, planFiles } from '../plan/files.ts';
import { type Vanished, withOwnId } from '../plan/moves.ts';
import type { SourceFile } from '../sources/source-files.ts';
import { withoutForgotten } from './forgotten-files.ts';
import { type Input, listInput } from './inputs.ts';

/** What a run has to do about one source. */
export interface SourcePlan {
  readonly input: Input;
  /** Its records in `dwh_files` before the run. */
  readonly loaded: readonly LoadedFile[];
  readonly files: FilePlan<SourceFile>;
  /** How many are at the location now. */
  readonly fileCount: number;
  /** Whether all that is built on the source is built anew. */
  readonly isWhole: boolean;
  /** Whether the landing table is new, so that the records of earlier files no longer hold. */
  readonly startsEmpty: boolean;
  /** The files of a log that a new one may be, each with an id of its own. */
  readonly vanished: Vanished;
  /** The URLs of the files that have no bytes. */
  readonly blank: ReadonlySet<string>;
  /** The file that `forget` takes out. */
  readonly forgotten?: LoadedFile | undefined;
}

/** A plan that leaves the source's files as they are. */
export function emptyPlan(
  input: Input,
  loaded: readonly LoadedFile[],
  changes: Changes,
): SourcePlan {
  const { source } = input;
  return {
    input,
    loaded,
    files: planFiles({ ...source, mode: 'log' }, [], loaded, false),
    fileCount: 0,
    isWhole: actionOf(changes, source.table) !== 'keep',
    startsEmpty: !changes.stored.catalog.has(source.table),
    vanished: { here: [], elsewhere: [] },
    blank: new Set(),
  };
}

export function readsTable({ source, given }: Input): boolean {
  return source.format === 'table' && !given;
}

export async function planSource(
  input: Input,
  loaded: readonly LoadedFile[],
  changes: Changes,
  options: RunOptions,
): Promise<SourcePlan> {
  const { source } = input;
  const plan = emptyPlan(input, loaded, changes);
  if (readsTable(input)) {
    // A mirror's rows are all in the table, so none has to outlast a change of the model.
    return source.mode === 'log' ? plan : { ...plan, files: { ...plan.files, keptIds: [] } };
  }
  options.onProgress?.({ phase: `listing ${source.name}`, done: 0, unit: 'files' });
  const isHere = matcherOf(input.given ? undefined : source.location);
  const listing = await listInput(input, loaded.filter(isHere), options);
  const wanted =
    source.mode === 'log' ? withoutForgotten(listing.files, loaded, options) : listing.files;
  const files = planFiles(
    source,
    wanted,
    input.given ? outdateEarlierRows(loaded) : loaded,
    plan.isWhole,
  );
  const { stuck } = files;
  if (stuck.length > 0) {
    const message = `${stuck.length} files of "${source.name}", such as ${stuck[0]}, are not read again: one COPY loaded them with a file that is gone. Their landed rows stay.`;
    warn(options, 'FILES_NOT_RELOADED', message);
  }
  const urls = new Set(listing.files.map(({ url }) => url));
  const movable = source.mode === 'log' ? withOwnId(loaded) : [];
  const gone = movable.filter((file) => !isForgotten(file) && !urls.has(file.url));
  return {
    ...plan,
    files,
    fileCount: listing.files.length,
    vanished: { here: gone.filter(isHere), elsewhere: gone.filter((file) => !isHere(file)) },
    blank: new Set(listing.empty.map(({ url }) => url)),
  };
}

/** Rows that are passed again after others land again, as their order of arrival decides ties. */
function outdateEarlierRows(loaded: readonly LoadedFile[]): LoadedFile[] {
  const newest = loaded.reduce((highest, { id }) => Math.max(highest, id), 0);
  return loaded.map((file) =>
    file.id < newest && isPassed(file) ? { ...file, version: '' } : file,
  );
}

function matcherOf(location: string | undefined): (file: LoadedFile) => boolean {
  if (location === undefined) return () => false;
  const [root, separator] = isS3Url(location) ? [location, '/'] : [resolve(location), sep];
  const folder = root.endsWith(separator) ? root : root + separator;
  return ({ url }) => url === root || url.startsWith(folder);
}
