import { optionName } from '@lakekit/metadata/internal/runtime';
import type { Session } from '@lakekit/metadata/postgres';
import { identifier, sql } from '@lakekit/metadata/sql';
import { IngestError, show } from '../errors.ts';
import type { Target } from '../plan/load-plan.ts';
import { lockKey } from './ledger.ts';
import { holdsRows } from './loads.ts';

function markName(target: Target): string {
  return `pg_ingest_for_${BigInt.asUintN(64, lockKey(target)).toString(16)}`;
}

/**
 * A ledger outside its table's schema gets an empty table whose name stands for that table. Every
 * role can see the name in the catalogue, also one that may not read the ledger.
 */
export async function markLedger(session: Session, target: Target): Promise<void> {
  if (target.ledgerSchema === target.schema) return;
  await session.query(
    sql`create table if not exists ${identifier(target.ledgerSchema, markName(target))} ()`,
  );
}

/**
 * A second ledger would know neither the table's key nor its files, and would append them again.
 * A ledger in the table's own schema has no marks, so it may know any table there that has rows.
 */
export async function refuseHiddenLedger(session: Session, target: Target): Promise<void> {
  if (!target.existing || target.id !== undefined) return;
  const { rows } = await session.query<{ schema: string; is_marked: boolean }>(
    sql`select n.nspname as schema,
        exists (select from pg_class where relnamespace = n.oid and relname = ${markName(target)}) as is_marked
      from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where c.relname = 'pg_ingest_tables' and n.nspname <> ${target.ledgerSchema}
        and not (has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select'))
      order by is_marked desc`,
  );
  const hidden = rows.find((row) => row.is_marked || row.schema === target.schema);
  if (!hidden || !(hidden.is_marked || (await holdsRows(session, target)))) return;
  const { schema, is_marked: isMarked } = hidden;
  throw new IngestError(
    'SETTINGS_CONFLICT',
    `The table's ledger ${isMarked ? 'is' : 'may be'} in schema ${show(schema)}, where this role may not read it. ` +
      'Another would not know its key or its files, and could store rows twice.',
    'Give the role USAGE and CREATE on that schema, and SELECT, INSERT, UPDATE and DELETE on its three ledger tables. ' +
      `If no other role loads the table, pass ${optionName('redefine', true)} once to start a new ledger.`,
  );
}
