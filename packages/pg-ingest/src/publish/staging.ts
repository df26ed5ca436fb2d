import { optionName } from '@lakekit/metadata/internal/runtime';
import { parseSqlType } from '@lakekit/metadata/internal/sql';
import type { Database, Session } from '@lakekit/metadata/postgres';
import {
  identifier,
  join,
  literal,
  type Sql,
  sql,
  sqlType,
  tableIdentifier,
} from '@lakekit/metadata/sql';
import { isOpaque } from '../convert/value-type.ts';
import { copyDelimiter, encodeRows } from '../copy/encode.ts';
import { IngestError, show } from '../errors.ts';
import type { Column } from '../plan/columns.ts';
import { type LoadPlan, markedName, type Table, type Target } from '../plan/load-plan.ts';
import { lockKey } from '../store/ledger.ts';
import type { LoadJob, SideTask } from './job.ts';
import { useTimeZone } from './time-zone.ts';

/** No header simplifies to this. */
const ROW_NUMBER = 'pg-ingest row';
export const ROW = identifier(ROW_NUMBER);

/** An explicit cast cuts a value to these types' lengths, where an assignment refuses it. */
const UNBOUNDED = new Map([
  ['bit', 'varbit'],
  ['bit varying', 'varbit'],
]);

function markOf(target: Target): string {
  return `pg-ingest staging for ${markedName(target, target.name)}`;
}

/** `clearStaging` drops the tables that have this mark. */
export function markAsStaging(table: Table, target: Target): Sql {
  return sql`comment on table ${tableIdentifier(table)} is ${literal(markOf(target))}`;
}

/** Types that only the database can read are staged as text, so that a bad value has a row. */
export function stagedColumns(columns: readonly Column[]): Sql[] {
  return columns.map(
    ({ name, baseType, conversion }) =>
      sql`${identifier(name)} ${sqlType(isOpaque(conversion.type) ? 'text' : baseType)}`,
  );
}

/** A staged column's value, in the table's type. */
export function stagedValue({ name, baseType, conversion }: Column, qualifier: string): Sql {
  const column = identifier(qualifier, name);
  if (!isOpaque(conversion.type)) return column;
  const parts = parseSqlType(baseType);
  const unbounded = UNBOUNDED.get(parts.name);
  return sql`cast(${column} as ${sqlType(unbounded ? unbounded + (parts.isArray ? '[]' : '') : baseType)})`;
}

/** Of a staged row `s` and a row `t`. Keys are never null, so `=` does, and it can be hashed. */
export function sameKey({ key }: LoadPlan): Sql {
  const parts = key.map(
    (column) => sql`${stagedValue(column, 's')} = ${identifier('t', column.name)}`,
  );
  return join(parts, sql` and `);
}

/** Whoever fills staging must be able to see it, so with helpers it is committed at once. */
export function stagingSession({ database, transaction, helpers }: LoadJob): Session {
  return helpers > 0 ? database : transaction;
}

export async function createStaging(
  job: LoadJob,
  columns: readonly Sql[],
  isLogged: boolean,
): Promise<void> {
  const table = tableIdentifier(job.staging);
  await stagingSession(job).query(
    sql`create ${isLogged ? sql`` : sql`unlogged`} table ${table} (${join(columns)});
      ${markAsStaging(job.staging, job.plan.target)}`,
    { signal: job.options.signal },
  );
}

/** Drops what an earlier step, or a load that was killed, has left. Only the holder of the table's lock may. */
export async function clearStaging(
  reader: Session,
  writer: Session,
  target: Target,
  staging?: Table,
): Promise<void> {
  const { rows } = await reader.query<{ name: string; is_ours: boolean }>(
    sql`select c.relname as name, coalesce(d.description = ${markOf(target)}, false) as is_ours
      from pg_class c
      left join pg_description d on d.objoid = c.oid and d.classoid = c.tableoid and d.objsubid = 0
      where c.relnamespace = to_regnamespace(${identifier(target.ledgerSchema).toText()})
        and (d.description = ${markOf(target)} or c.relname = ${staging?.name ?? null})`,
  );
  for (const { name, is_ours: isOurs } of rows) {
    if (!isOurs) {
      const problem = `${show(name)} exists, and is not this table's staging table.`;
      throw new IngestError(
        'TABLE_CONFLICT',
        problem,
        `Name another with ${optionName('stagingTable')}.`,
      );
    }
    await writer.query(
      sql`drop table if exists ${tableIdentifier({ schema: target.ledgerSchema, name })}`,
    );
  }
}

/** After a failure. If the next load has the lock by now, that one clears. */
export function clearStagingIfIdle(database: Database, target: Target): Promise<void> {
  return database.transaction(async (transaction) => {
    const { rows } = await transaction.query<{ free: boolean }>(
      sql`select pg_try_advisory_xact_lock(${lockKey(target)}) as free`,
    );
    if (rows[0]?.free) await clearStaging(transaction, transaction, target);
  });
}

function eitherSignal(failure: AbortController, { options }: LoadJob): AbortSignal {
  return AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);
}

/** Copies the rows into a table, through helpers or else the load's transaction. Gives their number. */
export async function copyRows(
  job: LoadJob,
  table: Table,
  helpers: number,
  isNumbered: boolean,
): Promise<number> {
  const { plan, files, rejects } = job;
  const failure = new AbortController();
  const signal = eitherSignal(failure, job);
  const csvDelimiter = copyDelimiter(files);
  rejects.clear();
  const encoding = { delimiter: csvDelimiter, isNumbered, rejects, keys: job.keys };
  const chunks = encodeRows(job.read(), plan, encoding);
  // Each session takes the next chunk when it is ready for one, and none may close the rest.
  const shared = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) };
  const columns = [...plan.columns.map(({ name }) => name), ...(isNumbered ? [ROW_NUMBER] : [])];
  let count = 0;
  const copy = async (session: Session) => {
    const copied = await session.copyIn({ table, columns, csvDelimiter }, shared, { signal });
    count += copied;
  };
  const help = async (session: Session) => {
    await useTimeZone(session, plan.settings.timeZone);
    await copy(session);
  };
  const copies =
    helpers > 0
      ? Array.from({ length: helpers }, () => job.database.transaction(help, { signal }))
      : [copy(job.transaction)];
  await Promise.all(copies.map((copying) => copying.catch((error) => failure.abort(error))));
  await chunks.return(undefined);
  signal.throwIfAborted();
  return count;
}

/** Fills staging. It waits for `sideTask` too, so that nothing still runs when a failure is handled. */
export async function stage(
  job: LoadJob,
  isNumbered: boolean,
  sideTask: SideTask,
): Promise<number> {
  const copying = copyRows(job, job.staging, job.helpers, isNumbered);
  const failure = new AbortController();
  const work = () => sideTask(eitherSignal(failure, job));
  const other = job.helpers > 0 ? work() : copying.then(work);
  await Promise.allSettled([copying.catch((error) => failure.abort(error)), other]);
  const count = await copying;
  await other;
  return count;
}
