import { type DataType, Metadata, printType } from '@lakekit/metadata';
import { fromSqlType, identifier, type Sql, sql } from '@lakekit/metadata/sql';
import { namesOf, type Source, TEXT, type Warehouse } from '../model/warehouse.ts';
import { recordFiles } from '../plan/control.ts';
import { goneRows, newRows } from '../plan/landing.ts';
import { analyze, drop, type Step, tableIn } from '../plan/step.ts';
import { compareTable, dropStage, landTableRows, stageTable } from '../plan/table-copy.ts';
import { slotsInSchema } from '../read/match-columns.ts';
import { unreadable } from '../sources/source-files.ts';
import { type Connected, runStage } from './execute.ts';
import { requireLocation } from './inputs.ts';
import type { Landing } from './landing-job.ts';
import { refuseMissingKeys } from './missing-keys.ts';
import { findShrunkSource } from './removal.ts';
import type { SourcePlan } from './source-plan.ts';
import { columnsView } from './stored.ts';

/** Stands for a `numeric` with no declared size. A value that it would round stops the load. */
const ANY_DECIMAL: DataType = { kind: 'decimal', precision: 38, scale: 9 };

/** Finds `schema.name`, or a `name` in the model's schema or else in `public`. */
export async function describeTable(
  { session, context }: Connected,
  location: string,
): Promise<{ table: Sql; metadata: Metadata }> {
  const dot = location.indexOf('.');
  const name = location.slice(dot + 1);
  for (const schema of dot === -1 ? [context.schema, 'public'] : [location.slice(0, dot)]) {
    const { rows } =
      await session.run(sql`select column_name, data_type, numeric_precision, numeric_scale
from ${columnsView(session)} where table_schema = ${schema} and table_name = ${name} order by ordinal_position`);
    const columns = rows.map(([column, ...type]) => ({
      name: column ?? '',
      type: printType(typeOf(type)),
    }));
    if (columns.length > 0)
      return { table: identifier(schema, name), metadata: Metadata.fromDict({ columns }) };
  }
  throw unreadable(location, 'there is no such table or view');
}

function typeOf([name, precision, scale]: readonly (string | null)[]): DataType {
  if (name === 'numeric') {
    const type = precision ? fromSqlType(`numeric(${precision},${scale})`) : TEXT;
    return type.kind === 'decimal' ? type : ANY_DECIMAL;
  }
  // The catalogue calls all other types ARRAY or USER-DEFINED. They land as their text.
  return name && /^[a-z ]+$/.test(name) ? fromSqlType(name) : TEXT;
}

/** Brings a landing table up to date with a table in the same database. No row leaves the server. */
export async function landTable(
  connected: Connected,
  warehouse: Warehouse,
  { input, loaded, files, isWhole, startsEmpty }: SourcePlan,
): Promise<Landing> {
  const { session, context } = connected;
  const { source } = input;
  const location = requireLocation(source);
  const run = (steps: Step[]) => runStage(session, { label: `landing ${source.name}`, steps });
  const isLog = source.mode === 'log';
  const fileId = isLog ? files.firstNewId : 1;
  const { inserted = 0, deleted = 0 } = await run([
    ...stageTable(context, await matchColumns(connected, source, location)),
    ...compareTable(context, source, fileId),
  ]);
  const isChanged = inserted + deleted > 0;
  const record = { id: fileId, url: `table:${location}`, version: '' };
  const gone = isLog && !startsEmpty ? [] : 'all';
  const keepsNewRows = isChanged && !isWhole;
  await run([
    ...(isChanged ? landTableRows(context, source, fileId) : []),
    ...(isChanged
      ? recordFiles(context, { table: source.table, gone, loaded: [record], at: new Date() })
      : []),
    ...(isWhole ? [analyze(tableIn(context, source.table))] : []),
    ...(keepsNewRows ? [] : [drop(newRows(source))]),
    ...(keepsNewRows && deleted > 0 ? [] : [drop(goneRows(source))]),
    dropStage(),
  ]);
  return {
    // The table's new and earlier rows share one id, so all count as earlier.
    delta: {
      source,
      isWhole,
      isChanged,
      hasGoneRows: deleted > 0,
      firstNewId: fileId + 1,
      files: isChanged ? [...(gone === 'all' ? [] : loaded), record] : loaded,
    },
    rows: inserted,
    mayHaveLostRows: !isLog && deleted > 0,
    emptied: await findShrunkSource(connected, warehouse, source, deleted - inserted),
  };
}

async function matchColumns(connected: Connected, source: Source, location: string) {
  const { table, metadata } = await describeTable(connected, location);
  const fields = slotsInSchema(source, metadata, `The table ${location}`).map((slot) => {
    const column = metadata.columns[slot];
    return column && { name: column.name, type: column.dataType, nullable: true };
  });
  refuseMissingKeys(
    source,
    namesOf(source.columns).filter((_, slot) => fields[slot]),
  );
  return { source, table, fields };
}
