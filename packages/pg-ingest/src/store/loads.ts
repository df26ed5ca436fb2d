import { optionName } from '@lakekit/metadata/internal/runtime';
import { describeTable, type Session } from '@lakekit/metadata/postgres';
import { type CatalogTable, sql, tableIdentifier } from '@lakekit/metadata/sql';
import { IngestError, show } from '../errors.ts';
import type { LoadPlan, Table, Target } from '../plan/load-plan.ts';
import type { IngestReport } from '../report.ts';
import { ledgerTable, relationOf } from './ledger.ts';

const OWN_TABLE = /^pg-ingest (?:ledger|staging|aggregate|raw|rejects)/;

interface TableRow {
  readonly table_id: bigint;
  readonly table_name: string;
  readonly created_by_load: boolean;
  readonly settings: string;
}

/** A load's row in the ledger, and the moment at which its versions start. */
export interface LedgerEntry {
  readonly id: number;
  readonly asOf: string;
}

/** A table that was dropped and made again under the same name starts with no settings. */
export async function readTarget(
  session: Session,
  table: Table,
  ledgerSchema: string,
  hasLedger: boolean,
): Promise<Target> {
  const existing = await describeTable(session, table);
  if (existing) refuseNonTable(existing);
  const query = sql`select * from ${ledgerTable(ledgerSchema, 'tables')} where relation = ${relationOf(table)} order by table_id desc`;
  const [row] = existing && hasLedger ? (await session.query<TableRow>(query)).rows : [];
  return {
    ...table,
    existing,
    ledgerSchema,
    id: row && Number(row.table_id),
    previousName: row?.table_name ?? table.name,
    recorded: row && JSON.parse(row.settings),
    isOurs: row?.created_by_load ?? false,
  };
}

export async function holdsRows(session: Session, target: Target): Promise<boolean> {
  if (!target.existing) return false;
  return (await session.query(sql`select from ${tableIdentifier(target)} limit 1`)).rowCount > 0;
}

function refuseNonTable({ name, kind, description }: CatalogTable): void {
  if (!kind.includes('view') && !OWN_TABLE.test(description ?? '')) return;
  const what = kind.includes('view') ? `a ${kind}` : `in use as ${description}`;
  const remedy = `Name another table with ${optionName('table')}.`;
  throw new IngestError('TABLE_CONFLICT', `${show(name)} is ${what}.`, remedy);
}

export async function beginLoad(
  session: Session,
  { target, mode, onChange }: LoadPlan,
  startsAfresh: boolean,
  asOf: string | null,
): Promise<LedgerEntry> {
  // Not now(), which is from before the wait for the lock, and so maybe before the newest version.
  const { rows } = await session.queryText(
    sql`insert into ${ledgerTable(target.ledgerSchema, 'loads')} (table_name, mode, starts_afresh, as_of)
      values (${target.name}, ${mode}, ${startsAfresh},
        case when ${onChange === 'history'} then coalesce(${asOf}::timestamptz, clock_timestamp()) end)
      returning load_id, as_of`,
  );
  return { id: Number(rows[0]?.[0]), asOf: rows[0]?.[1] ?? '' };
}

/** Stores the table's settings, and gives its number in the ledger. */
export async function rememberTable(
  session: Session,
  { target, settings }: LoadPlan,
): Promise<number> {
  const { rows } = await session.queryText(
    sql`insert into ${ledgerTable(target.ledgerSchema, 'tables')} (table_id, table_name, relation, created_by_load, settings)
      values (${target.id ?? sql`default`}, ${target.name}, ${relationOf(target)},
        ${target.isOurs || !target.existing}, ${JSON.stringify(settings)})
      on conflict (table_id) do update set (table_name, settings) = (excluded.table_name, excluded.settings)
      returning table_id`,
  );
  return Number(rows[0]?.[0]);
}

export async function finishLoad(
  session: Session,
  ledgerSchema: string,
  tableId: number,
  report: IngestReport,
): Promise<void> {
  await session.query(
    sql`update ${ledgerTable(ledgerSchema, 'loads')} set table_id = ${tableId},
        raw_table = ${report.rawTable}, rejects_table = ${report.rejectsTable},
        files = ${JSON.stringify(report.files)},
        read = ${report.read}, inserted = ${report.inserted}, updated = ${report.updated},
        unchanged = ${report.unchanged}, superseded = ${report.superseded}, rejected = ${report.rejected},
        skipped = ${report.skipped}, deleted = ${report.deleted}, closed = ${report.closed}
      where load_id = ${report.loadId}`,
  );
}
