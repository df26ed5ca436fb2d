import type { RunOptions } from '@lakekit/metadata';
import { transactionSettings } from '@lakekit/metadata/internal/postgres';
import { backOff, messageOf, warn } from '@lakekit/metadata/internal/runtime';
import { identifier, type Sql, sql, trustedSql } from '@lakekit/metadata/sql';
import type { Session } from '../connect/session.ts';
import type { PlanContext } from '../plan/step.ts';
import { inFewerTrips } from './execute.ts';

const ATTEMPTS = 10;
const BACKOFF = { firstMs: 200, longestMs: 40_000 };
/** Redshift's conflicts all have the SQLSTATE XX000, and are told apart by a number in the text. */
const CONFLICT = /reported: (1023|1018)\b|Serializable isolation violation|deadlock detected/;
/** A new role takes up to two minutes to reach Redshift. */
const ROLE_NOT_READY = /not authorized to assume/i;

/** Under a stricter default, a run that waited for the lock would read what was before. */
export function beginStatement({ dialect }: Pick<PlanContext, 'dialect'>): Sql {
  return dialect === 'postgres' ? sql`begin isolation level read committed` : sql`begin`;
}

/** A model's own SQL names its tables without their schema. */
export function settings({ dialect, schema }: PlanContext): Sql[] {
  const common = transactionSettings(dialect).toText().split('; ').map(trustedSql);
  return [...common, sql`set local search_path to ${searchPath(schema)}`];
}

function searchPath(schema: string): Sql {
  return schema === 'public' ? identifier(schema) : sql`${identifier(schema)}, "public"`;
}

/** What comes before a load's transaction, so that Redshift's lock finds its table. */
export function sessionSettings({ dialect, schema }: PlanContext): Sql[] {
  return dialect === 'redshift' ? [sql`set search_path to ${searchPath(schema)}`] : [];
}

/** The session may be the caller's own, so it gets its search path back. */
export async function withSessionSettings<Result>(
  session: Session,
  context: PlanContext,
  work: () => Promise<Result>,
): Promise<Result> {
  const [setting] = sessionSettings(context);
  if (!setting) return work();
  const before = (await session.run(sql`select current_setting('search_path')`)).rows[0]?.[0] ?? '';
  await session.run(setting);
  try {
    return await work();
  } finally {
    await session.run(sql`select set_config('search_path', ${before}, false)`).catch(() => {});
  }
}

/**
 * PostgreSQL's defaults suit small transactions. Compiling costs more than it saves here, and a
 * small sample is enough to plan a load.
 */
export function loadSettings(context: PlanContext): Sql[] {
  if (context.dialect === 'redshift') return settings(context);
  const tuning = [
    sql`set local work_mem = '128MB'`,
    sql`set local maintenance_work_mem = '128MB'`,
    sql`set local jit = off`,
    sql`set local default_statistics_target = 10`,
  ];
  return [...settings(context), ...tuning];
}

/** Should this fail too, the connection is gone, and the server rolls back by itself. */
export async function rollBack(session: Session): Promise<void> {
  await session.run(sql`rollback`).catch(() => {});
}

export async function inTransaction<Result>(
  session: Session,
  opening: readonly Sql[],
  work: () => Promise<Result>,
  ending: 'commit' | 'rollback' = 'commit',
): Promise<Result> {
  try {
    const steps = [beginStatement(session), ...opening].map((statement) => ({ sql: statement }));
    for (const step of inFewerTrips(session, steps)) await session.run(step.sql);
    const result = await work();
    await session.run(trustedSql(ending));
    return result;
  } catch (error) {
    await rollBack(session);
    throw error;
  }
}

/** Runs a whole transaction again after a failure that time cures. */
export async function withRetries<Result>(
  options: RunOptions,
  attempt: () => Promise<Result>,
): Promise<Result> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      const message = messageOf(error);
      const isConflict = CONFLICT.test(message);
      if (count === ATTEMPTS || !(isConflict || ROLE_NOT_READY.test(message))) throw error;
      const cause = isConflict ? 'met another transaction' : 'could not use the IAM role yet';
      warn(options, 'RETRYING', `The load ${cause}, and starts again.`);
      await backOff(count, BACKOFF, options.signal);
    }
  }
}
