import { optionName } from '@lakekit/metadata/internal/runtime';
import {
  identifier,
  identifiers,
  join,
  type Sql,
  sql,
  tableIdentifier,
} from '@lakekit/metadata/sql';
import { IngestError, showAll } from '../errors.ts';
import type { Column } from '../plan/columns.ts';
import type { LoadJob, Outcome } from './job.ts';
import { ROW, sameKey, stagedValue } from './staging.ts';
import { currentRows } from './table.ts';
import { refuseMixedForms } from './text-order.ts';

/** A value as it is ranked. Text goes by its bytes, whatever the database's collation. */
export function rankOf(column: Column, value: Sql): Sql {
  return column.conversion.type.kind === 'text' ? sql`${value} collate "C"` : value;
}

/** Keeps one staged row of each key: the greatest by `orderBy`, and then the last. Gives the number of the others. */
export async function dropSuperseded(job: LoadJob): Promise<number> {
  const { transaction, staging, plan } = job;
  await refuseMixedForms(job, 'input');
  const table = tableIdentifier(staging);
  const names = identifiers(plan.key.map(({ name }) => name));
  const key = join(plan.key.map((column) => stagedValue(column, 's')));
  const winner = plan.orderBy
    ? sql`(array_agg(${ROW} order by ${rankOf(plan.orderBy, stagedValue(plan.orderBy, 's'))} desc, ${ROW} desc))[1]`
    : sql`max(${ROW})`;
  const { rowCount } = await transaction.query(
    sql`delete from ${table} s
      using (select ${key}, ${winner} from ${table} s where ${ROW} > 0 group by ${key} having count(*) > 1)
        t (${names}, ${ROW})
      where ${sameKey(plan)} and s.${ROW} > 0 and s.${ROW} <> t.${ROW}`,
  );
  return rowCount;
}

/** Sets aside the staged rows that are older than their stored row. Their keys do not count as missing. */
export async function setAsideOutdated(job: LoadJob): Promise<number> {
  const { transaction, staging, plan } = job;
  const { orderBy } = plan;
  if (!orderBy) return 0;
  await refuseMixedForms(job, 'table');
  const { rowCount } = await transaction.query(
    sql`update ${tableIdentifier(staging)} s set ${ROW} = -${ROW} from ${tableIdentifier(plan.target)} t
      where ${sameKey(plan)} and ${currentRows(plan)} and s.${ROW} > 0
        and ${identifier('t', orderBy.name)} > ${rankOf(orderBy, stagedValue(orderBy, 's'))}`,
  );
  return rowCount;
}

/** The parts of one snapshot share no key. Taking several snapshots as one would keep rows that are gone. */
export async function refuseSeveralSnapshots(job: LoadJob): Promise<void> {
  const { transaction, staging, plan, files, options } = job;
  if (plan.missing === 'keep' || files.length < 2 || options.force) return;
  const key = join(plan.key.map((column) => stagedValue(column, 's')));
  const file = fileNumberOf(job);
  const { rows } = await transaction.queryText(
    sql`select min(${file}), max(${file}), ${key} from ${tableIdentifier(staging)} s where ${ROW} > 0
      group by ${key} having min(${file}) < max(${file}) limit 1`,
  );
  if (!rows[0]) return;
  const clash = describeClash(job, rows[0]);
  throw new IngestError(
    'REMOVAL_REFUSED',
    `${optionName('missing', plan.missing)} takes its files together as one snapshot, but ${clash.files} both have the key ${clash.key}.`,
    `If each date is a whole snapshot, pass ${optionName('newest', true)}. If one file replaces the other, move the ` +
      `old one away. If they are one snapshot after all, pass ${optionName('force', true)}.`,
  );
}

/** Where the order of the files is not known, their last rows of each key must agree. */
export async function refuseDisagreeingFiles(job: LoadJob): Promise<void> {
  const { transaction, staging, plan, files, orderDoubt } = job;
  if (!orderDoubt || files.length < 2) return;
  const key = join(plan.key.map((column) => stagedValue(column, 's')));
  const values = identifiers(
    plan.columns.filter(({ isFileName }) => !isFileName).map(({ name }) => name),
    's',
  );
  const table = tableIdentifier(staging);
  const file = fileNumberOf(job);
  const group = sql`(${orderDoubt.groups ?? files.map(() => 0)}::integer[])[${file}]`;
  const { rows } = await transaction.queryText(
    sql`select min(${file}), max(${file}), ${key} from ${table} s
      where ${ROW} in (select max(${ROW}) from ${table} s where ${ROW} > 0 group by ${key}, ${file})
      group by ${key}, ${group} having count(*) > 1 and count(distinct row(${values})) > 1 limit 1`,
  );
  if (!rows[0]) return;
  const clash = describeClash(job, rows[0]);
  throw orderUnknown(`${clash.files} disagree about the key ${clash.key}`, orderDoubt.reason);
}

/** Which file a staged row is from, counted from 1. */
function fileNumberOf({ files }: LoadJob): Sql {
  return sql`width_bucket(${ROW} - 1, ${files.map(({ lineOffset }) => lineOffset)}::bigint[])`;
}

/** @param row The numbers of two files, and the values of a key. */
function describeClash({ files }: LoadJob, row: readonly (string | null)[]) {
  const [first, last, ...key] = row.map(String);
  const names = [first, last].map((number) => files[Number(number) - 1]?.source.file.name);
  return { files: names.join(' and '), key: showAll(key) };
}

/** Nor may such files change a stored row, which could be the newer one. */
export function refuseDoubtfulChanges(
  { files, orderDoubt }: LoadJob,
  { updated, deleted, closed }: Outcome,
): void {
  const changed = updated + deleted + closed;
  if (!orderDoubt?.coversStoredRows || changed === 0) return;
  const names = showAll(files.map(({ source }) => source.file.name));
  throw orderUnknown(
    `${names} would change ${changed} of the stored rows, which may be newer`,
    orderDoubt.reason,
  );
}

function orderUnknown(problem: string, reason: string): IngestError {
  return new IngestError(
    'FILE_ORDER_AMBIGUOUS',
    `${problem}, and ${reason}.`,
    `Name a column that tells the newer row with ${optionName('orderBy')}, put dates such as 2024-01-31 ` +
      `in the files' names, pass ${optionName('dateOrder')} for dates such as 01-02-2024, or load the files one by one. ` +
      `If one replaces the other, move the old one away.`,
  );
}
