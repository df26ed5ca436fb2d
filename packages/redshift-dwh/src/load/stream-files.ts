import { warn } from '@lakekit/metadata';
import { sql } from '@lakekit/metadata/sql';
import type { Session } from '../connect/session.ts';
import { WarehouseError } from '../errors.ts';
import { namesOf } from '../model/warehouse.ts';
import { copyTarget, earlierRows } from '../plan/landing.ts';
import { landingTable } from '../plan/tables.ts';
import { copyText, readerFor } from '../read/copy-text.ts';
import { type Landed, type LandJob, reportFiles } from './land.ts';

/** On PostgreSQL the files pass through this process, into one COPY. */
export async function streamFiles(
  job: LandJob,
  copyIn: NonNullable<Session['copyIn']>,
): Promise<Landed> {
  const { context, delta, files } = job;
  const { source, store, given } = job.input;
  const reader = given?.reader ?? (await readerFor(source, store));
  const firstId = delta.firstNewId;
  const text = copyText({
    source,
    store,
    reader,
    files,
    firstId,
    onFile: (done) => reportFiles(job, done),
  });
  const columns = namesOf(landingTable(source).columns);
  const rows = await copyIn({ table: copyTarget(context, delta), columns }, text);
  if (rows > 0) await checkKeys(job, new Set([...reader.seen(), ...source.optional]));
  return {
    rows,
    files: files.map(({ url, version }, index) => ({ id: firstId + index, url, version })),
  };
}

/** Redshift fills a column whose key is misspelt with null. A rare key may be absent for a day. */
async function checkKeys(
  { session, context, delta, options }: LandJob,
  seen: ReadonlySet<string>,
): Promise<void> {
  const { source } = delta;
  const missing = namesOf(source.columns).filter((name) => !seen.has(name));
  if (missing.length === 0) return;
  const earlier = await session.run(
    sql`select 1 from ${earlierRows(context, delta)} as earlier limit 1`,
  );
  const names = missing.map((name) => `"${name}"`).join(', ');
  if (!delta.isWhole && earlier.rows.length > 0) {
    warn(options, 'KEY_MISSING', `No new record of the source "${source.name}" has ${names}.`);
    return;
  }
  throw new WarehouseError(
    'SOURCE_MISMATCH',
    `No record of the source "${source.name}" has ${names}.`,
    'Correct the name or its path, or list the column under "optional".',
    { details: { columns: missing } },
  );
}
