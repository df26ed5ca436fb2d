import { basename } from 'node:path';
import type { RunOptions } from '@lakekit/metadata';
import { optionName, warn } from '@lakekit/metadata/internal/runtime';
import { type Sql, sql, tableIdentifier } from '@lakekit/metadata/sql';
import { WarehouseError } from '../errors.ts';
import { FILE_ID } from '../model/sources.ts';
import { digestsOf } from '../plan/digests.ts';
import { amongIds } from '../plan/expressions.ts';
import { isForgotten, type LoadedFile } from '../plan/files.ts';
import { copyTarget, earlierRows } from '../plan/landing.ts';
import { stampOf } from '../plan/moves.ts';
import { tableIn } from '../plan/step.ts';
import type { SourceFile } from '../sources/source-files.ts';
import type { CopyJob } from './landing-job.ts';

const REMEDY = 'Delete it, or change it to have it loaded.';
/** Stands between the version of a forgotten file and the digest of its rows. */
const BEFORE_DIGEST = ' rows ';

function forgottenIn(
  loaded: readonly LoadedFile[],
): (LoadedFile & { digest: string | undefined })[] {
  return loaded.filter(isForgotten).map((file) => {
    const [version = '', digest] = file.version.split(BEFORE_DIGEST);
    return { ...file, version, digest };
  });
}

/** A forgotten file is known by its stamp, which outlasts a move, a new name or a change of rights. */
export function withoutForgotten(
  listed: readonly SourceFile[],
  loaded: readonly LoadedFile[],
  options: RunOptions,
): SourceFile[] {
  const listedUrls = new Set(listed.map(({ url }) => url));
  const loadedUrls = new Set(loaded.map(({ url }) => url));
  const mayBe = (file: SourceFile, { url }: LoadedFile) =>
    file.url === url || (!listedUrls.has(url) && !loadedUrls.has(file.url));
  const forgotten = forgottenIn(loaded);
  return listed.filter((file) => {
    const alike = forgotten.filter((one) => stampOf(one) === stampOf(file) && mayBe(file, one));
    const record = alike.find(({ url }) => basename(url) === basename(file.url));
    if (!record && alike[0]) throw renamed(file, alike[0]);
    if (record && (record.url !== file.url || record.version !== file.version)) {
      const message = `${file.url} is not read, as it seems to be the file that was forgotten.`;
      warn(options, 'FILES_SKIPPED', `${message} ${REMEDY}`);
    }
    return !record;
  });
}

/** Another file may have the same size and time, so neither loading nor skipping it is safe. */
function renamed(file: SourceFile, forgotten: LoadedFile): WarehouseError {
  const problem = `${file.url} seems to be ${forgotten.url}, which was forgotten, under a new name.`;
  return new WarehouseError('SOURCE_MISMATCH', problem, REMEDY, { details: { file: file.url } });
}

/** The record of a file that is being forgotten, with the digest of its rows. Call it before they go. */
export async function withDigest(job: CopyJob, record: LoadedFile): Promise<LoadedFile> {
  const { context, delta } = job;
  const landing = tableIn(context, delta.source.table);
  const landed = await readDigests(job, rowsOf(landing, [-record.id]));
  let digest = landed.get(-record.id);
  if (digest === undefined) return record;
  // On Redshift the id also stands for the other files of its COPY, which have just landed again.
  const others = await readDigests(job, tableIdentifier(copyTarget(context, delta)));
  for (const other of others.values()) digest -= other;
  return { ...record, version: `${record.version}${BEFORE_DIGEST}${digest}` };
}

/** A bad file may be copied or sent again, with a new name or time. Its rows give it away. */
export async function refuseForgottenRows(
  job: CopyJob,
  fresh: readonly LoadedFile[],
): Promise<void> {
  const { context, delta } = job;
  const forgotten = new Map(forgottenIn(delta.files).map(({ digest, url }) => [digest, url]));
  if (forgotten.size === 0 || fresh.length === 0) return;
  const ids = fresh.map(({ id }) => id);
  const digests = await readDigests(job, rowsOf(tableIdentifier(copyTarget(context, delta)), ids));
  const twinOf = ({ id }: LoadedFile) => forgotten.get(String(digests.get(id)));
  const copies = fresh.filter(twinOf);
  if (copies.length === 0) return;
  // What was forgotten may have been the second delivery of a good file, which is now moved.
  const landed = await readDigests(job, sql`${earlierRows(context, delta)} as earlier`);
  const wanted = new Set(landed.values());
  const copy = copies.find(({ id }) => !wanted.has(digests.get(id) as bigint));
  if (!copy) return;
  throw new WarehouseError(
    'SOURCE_MISMATCH',
    `${copy.url} has the same rows as ${twinOf(copy)} had when it was forgotten.`,
    `Nothing was changed. Delete it, or run with ${optionName('allowForgotten', true)} to load it.`,
    { details: { file: copy.url } },
  );
}

function rowsOf(table: Sql, ids: readonly number[]): Sql {
  return sql`${table} where ${amongIds(FILE_ID, ids)}`;
}

async function readDigests(job: CopyJob, rows: Sql): Promise<Map<number, bigint>> {
  const found = await job.session.run(digestsOf(job.context, job.delta.source, rows));
  return new Map(found.rows.map(([id, digest]) => [Number(id), BigInt(digest ?? 0)]));
}
