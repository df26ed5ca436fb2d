import type { Session } from '@lakekit/metadata/postgres';
import { identifier, join, sql, tableIdentifier } from '@lakekit/metadata/sql';
import type { IngestOptions } from '../options.ts';
import type { LoadPlan, PlanContext, Target } from '../plan/load-plan.ts';

/** A column with no value in this many rows is checked in full, but only if it is to get a type. */
const PROBE_ROWS = 100;

/** The columns that may be text only because no load has brought a value. */
export async function probeEmptyColumns(
  session: Session,
  target: Target,
  { evolve, types }: IngestOptions,
): Promise<Set<string>> {
  const { existing, recorded, isOurs } = target;
  const mayRetype = (name: string) =>
    (isOurs && recorded?.inferred?.includes(name)) || (evolve && types?.[name]);
  const names = (existing?.columns ?? [])
    .filter((column) => column.type === 'text' && column.default === null && mayRetype(column.name))
    .map(({ name }) => name);
  if (names.length === 0) return new Set();
  // One pass for all the columns, as a wide table has hundreds.
  const tests = names.map((name) => sql`bool_or(${identifier(name)} <> '')`);
  const { rows } = await session.queryText(
    sql`select ${join(tests)} from (select * from ${tableIdentifier(target)} limit ${PROBE_ROWS}) t`,
  );
  return new Set(names.filter((_, at) => rows[0]?.[at] !== 't'));
}

/** The context again, in which only columns count as empty that the plan retypes and that really are. */
export async function confirmEmptyColumns(
  session: Session,
  plan: LoadPlan,
  context: PlanContext,
): Promise<PlanContext> {
  const emptyColumns = new Set<string>();
  for (const name of retypedColumns(plan)) {
    const { rowCount } = await session.query(
      sql`select from ${tableIdentifier(plan.target)} where ${identifier(name)} <> '' limit 1`,
    );
    if (rowCount === 0) emptyColumns.add(name);
  }
  return { ...context, emptyColumns };
}

export function retypedColumns({ columns }: LoadPlan): string[] {
  return columns.filter(({ change }) => change === 'retype').map(({ name }) => name);
}
