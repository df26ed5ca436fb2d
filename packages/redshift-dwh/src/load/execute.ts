import { isLakekitError } from '@lakekit/metadata';
import { serverReportOf, type TextResult } from '@lakekit/metadata/postgres';
import { join, type Sql, sql } from '@lakekit/metadata/sql';
import type { Session } from '../connect/session.ts';
import { WarehouseError } from '../errors.ts';
import type { Warehouse } from '../model/warehouse.ts';
import type { Counter, PlanContext, Stage, Step } from '../plan/step.ts';

/** A session, with what the statements of one model need to know of it. */
export interface Connected {
  readonly session: Session;
  readonly context: PlanContext;
}

export function connectedTo(session: Session, { name, schema }: Warehouse): Connected {
  return { session, context: { dialect: session.dialect, schema, model: name } };
}

export type Counters = Partial<Record<Counter, number>>;

const ROLLED_BACK = 'Nothing was changed. Correct the data or the model, and run again.';
/** What PostgreSQL's own keys and sizes find, by SQLSTATE. */
const VIOLATIONS = new Map([
  ['23505', 'several rows have the same key or grain'],
  ['23503', 'a row holds a key that its dimension lacks'],
  ['23502', 'a column that is not nullable would be null'],
  ['22001', 'a text is longer than its column'],
]);

export async function runStage(session: Session, { label, steps }: Stage): Promise<Counters> {
  const counters: Counters = {};
  for (const step of inFewerTrips(session, steps)) {
    const result = await runStep(session, step, label);
    if (!step.counter) continue;
    const number = result.columns.length > 0 ? Number(result.rows[0]?.[0]) : result.rowCount;
    counters[step.counter] = (counters[step.counter] ?? 0) + number;
  }
  return counters;
}

/**
 * PostgreSQL takes several statements at once, and gives the last one's result. So a step whose
 * result nobody reads goes with the next one, which saves a round trip.
 */
export function inFewerTrips({ dialect }: Session, steps: readonly Step[]): readonly Step[] {
  if (dialect !== 'postgres') return steps;
  const trips: Step[] = [];
  for (const step of steps) {
    const last = trips.at(-1);
    if (!last || last.failure || last.counter || last.diagnosis || step.diagnosis) trips.push(step);
    else trips[trips.length - 1] = { ...step, sql: sql`${last.sql};\n${step.sql}` };
  }
  return trips;
}

async function runStep(session: Session, step: Step, label: string): Promise<TextResult> {
  const { diagnosis } = step;
  // A key that PostgreSQL finds broken ends the transaction, unless there is a point to go back to.
  const needsSavepoint = diagnosis && !step.failure && session.dialect === 'postgres';
  if (needsSavepoint) await session.run(sql`savepoint step`);
  const result = await session.run(step.sql).catch(async (cause) => {
    const error = explain(cause, label);
    if (needsSavepoint && isLakekitError(error, 'CHECK_FAILED')) {
      await session.run(sql`rollback to savepoint step`);
      await runStep(session, diagnosis, label);
    }
    throw error;
  });
  if (needsSavepoint) await session.run(sql`release savepoint step`);
  if (!step.failure || result.rows.length === 0) return result;
  if (diagnosis) await runStep(session, diagnosis, label);
  throw checkFailed(step, result);
}

/** Runs queries that give one number each, as one statement. */
export async function selectNumbers(session: Session, queries: readonly Sql[]): Promise<number[]> {
  if (queries.length === 0) return [];
  const { rows } = await session.run(sql`select ${join(queries.map((query) => sql`(${query})`))}`);
  return rows[0]?.map(Number) ?? [];
}

export function examplesIn({ columns, rows }: TextResult): Record<string, string | null>[] {
  return rows.map((row) =>
    Object.fromEntries(columns.map(({ name }, slot) => [name, row[slot] ?? null])),
  );
}

function printExample(example: Record<string, string | null>): string {
  const pairs = Object.entries(example).map(
    ([name, value]) =>
      `${name.replace(/^_/, '')} = ${value?.slice(0, name.endsWith('_file') ? undefined : 80) ?? null}`,
  );
  return pairs.join(', ');
}

function checkFailed(
  { failure, code = 'CHECK_FAILED', remedy }: Step,
  result: TextResult,
): WarehouseError {
  const examples = examplesIn(result);
  const problem = [`${failure}:`, ...examples.map(printExample)].join('\n  ');
  return new WarehouseError(
    code,
    problem,
    remedy ? `Nothing was changed. ${remedy}` : ROLLED_BACK,
    { details: { examples } },
  );
}

function explain(error: unknown, label: string): unknown {
  if (!isLakekitError(error, 'SQL_FAILED')) return error;
  const { details } = error;
  const violation = VIOLATIONS.get(serverReportOf(error)?.sqlState ?? '');
  const problem = `While ${label}${violation ? `, ${violation}.` : ':'} ${error.problem}`;
  const options = { cause: error, details };
  if (violation) return new WarehouseError('CHECK_FAILED', problem, ROLLED_BACK, options);
  return new WarehouseError('SQL_FAILED', problem, `Nothing was changed. ${error.remedy}`, options);
}
