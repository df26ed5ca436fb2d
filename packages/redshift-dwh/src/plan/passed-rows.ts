import { identifier, identifiers, sql, tableIdentifier } from '@lakekit/metadata/sql';
import { FILE_ID } from '../model/sources.ts';
import { mappedTablesOf, namesOf, type Warehouse } from '../model/warehouse.ts';
import { amongIds, equalOn, same } from './expressions.ts';
import { isForgotten, isPassed, type LoadedFile } from './files.ts';
import { copyTarget, type Delta, earlierRows } from './landing.ts';
import { keyRows } from './source-rows.ts';
import { check, type PlanContext, type Step, tableIn } from './step.ts';

/**
 * Rows that were passed have no path, and beat every file in a tie. That is right for the files that
 * came before them, and would hide a correction in a later one. So a row that no earlier delivery
 * had must not tie with them. Call it before the earlier rows of changed files go.
 */
export function checkTiesWithPassedRows(
  context: PlanContext,
  warehouse: Warehouse,
  delta: Delta,
  fresh: readonly LoadedFile[],
): Step[] {
  const { source } = delta;
  const passed = delta.files.filter((file) => isPassed(file) && !isForgotten(file));
  const files = fresh.filter((file) => !isPassed(file));
  if (source.mode !== 'log' || passed.length === 0 || files.length === 0) return [];
  const ofFiles = (some: readonly LoadedFile[]) =>
    amongIds(
      FILE_ID,
      some.map(({ id }) => id),
    );
  const columns = sql`${identifiers(namesOf(source.columns))}, 0 as ${identifier(FILE_ID)}`;
  const unseen = sql`(select ${columns} from ${tableIdentifier(copyTarget(context, delta))} where ${ofFiles(files)}
except
select ${columns} from ${earlierRows(context, delta)} as earlier)`;
  const passedRows = sql`(select * from ${tableIn(context, source.table)} where ${ofFiles(passed)})`;
  const subject = `${files[0]?.url}${files.length > 1 ? ' or another new file' : ''}`;
  const remedy = `Give these rows a later time, or pass them to the source "${source.name}" too.`;
  return mappedTablesOf(warehouse)
    .filter((table) => table.source.name === source.name && 'at' in table.rule)
    .map((table) =>
      check(
        `${subject} has rows of ${table.name} that would lose to rows of the same time which a pipe or a program passed earlier`,
        sql`select ${identifiers([...table.key, '_at'], 'n')}
from (\n${keyRows(context, table, unseen)}\n) as n
join (\n${keyRows(context, table, passedRows)}\n) as p
  on ${equalOn(table.key, 'n', 'p')} and ${same(sql`n."_at"`, sql`p."_at"`)}`,
        { remedy },
      ),
    );
}
