import { TEXT_FORM } from '@lakekit/metadata/internal/filter';
import { optionName } from '@lakekit/metadata/internal/runtime';
import { identifier, join, type Sql, sql, tableIdentifier } from '@lakekit/metadata/sql';
import { IngestError } from '../errors.ts';
import type { LoadJob } from './job.ts';
import { ROW, sameKey, stagedValue } from './staging.ts';
import { currentRows } from './table.ts';

/**
 * Refuses two rows of one key whose `orderBy` holds numbers or times as text of different forms.
 *
 * @param against Where the row is that a staged row is compared with.
 */
export async function refuseMixedForms(job: LoadJob, against: 'input' | 'table'): Promise<void> {
  const { transaction, staging, plan } = job;
  const { orderBy } = plan;
  if (orderBy?.conversion.type.kind !== 'text') return;
  const [own, stored] = [stagedValue(orderBy, 's'), identifier('t', orderBy.name)];
  const key = join(plan.key.map((column) => stagedValue(column, 's')));
  const { rows } = await transaction.queryText(
    against === 'input'
      ? sql`select min(${own}), max(${own}) from ${tableIdentifier(staging)} s where ${ROW} > 0
          group by ${key} having min(${formOf(own)}) <> max(${formOf(own)}) limit 1`
      : sql`select ${stored}, ${own} from ${tableIdentifier(staging)} s, ${tableIdentifier(plan.target)} t
          where ${sameKey(plan)} and ${currentRows(plan)} and s.${ROW} > 0 and ${formOf(stored)} <> ${formOf(own)} limit 1`,
  );
  if (!rows[0]) return;
  throw new IngestError(
    'ROW_ORDER_AMBIGUOUS',
    `The order column "${orderBy.name}" is text, which does not tell the newest of a key's values, such as "${rows[0].join('" and "')}".`,
    `Give it a number, timestamp or pg_lsn type: with ${optionName('types')} in a new table, and else by altering the column. Or write all its values with one width and offset.`,
    { details: { column: orderBy.name } },
  );
}

/** Null for text that is neither a number nor a time. */
function formOf(column: Sql): Sql {
  const { value, digit, signedEnd } = TEXT_FORM;
  const text = sql`(${column}::text collate "C")`;
  return sql`case when ${text} ~ ${value}
    then regexp_replace(${text}, ${digit}, '0', 'g') || coalesce(substring(${text}, ${signedEnd}::text), '') end`;
}
