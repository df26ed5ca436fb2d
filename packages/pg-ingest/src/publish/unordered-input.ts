import { optionName } from '@lakekit/metadata/internal/runtime';
import { identifiers, join, sql, tableIdentifier } from '@lakekit/metadata/sql';
import { IngestError, showAll } from '../errors.ts';
import type { LoadJob } from './job.ts';
import { ROW, stagedValue } from './staging.ts';

/** If a scan could not put its rows in order, the last row of a key may not be the newest. */
export async function refuseUnorderedRepeats(job: LoadJob): Promise<void> {
  const { transaction, staging, plan, files } = job;
  if (plan.orderBy || !files.some(({ source }) => source.isUnordered)) return;
  const key = join(plan.key.map((column) => stagedValue(column, 's')));
  const names = plan.columns.map(({ name }) => name);
  const { rows } = await transaction.queryText(
    sql`select ${key} from ${tableIdentifier(staging)} s where ${ROW} > 0 group by ${key}
      having count(distinct row(${identifiers(names, 's')})::text) > 1 limit 1`,
  );
  if (!rows[0]) return;
  throw new IngestError(
    'ROW_ORDER_AMBIGUOUS',
    `The input has different rows with the key ${showAll(rows[0].map(String))}, and its scan could not tell which is newer.`,
    `Name a column that tells it with ${optionName('orderBy')}.`,
  );
}
