import type { WarningOptions } from '@lakekit/metadata';
import { checkOptions, warn, warningOptionsShape } from '@lakekit/metadata/internal/runtime';
import { isS3Url } from '@lakekit/metadata/internal/storage';
import { type Dialect, identifier, identifiers, join, type Sql, sql } from '@lakekit/metadata/sql';
import * as z from 'zod';
import { withSourceSchemas } from '../load/source-schemas.ts';
import { beginStatement, loadSettings, sessionSettings } from '../load/transaction.ts';
import { locate, type PlaceOptions, placeShape } from '../model/locate.ts';
import { type ModelInput, toWarehouse } from '../model/read.ts';
import { inFilesOf } from '../model/sources.ts';
import { CONTROL_TABLES, landingTable } from '../model/tables.ts';
import { namesOf, type Source, type Warehouse } from '../model/warehouse.ts';
import { NOTHING_STORED, planChanges } from '../plan/changes.ts';
import { lockStatement } from '../plan/control.ts';
import { copySteps } from '../plan/copy.ts';
import { createTable } from '../plan/ddl.ts';
import { afterCopy, type Delta } from '../plan/landing.ts';
import { planStar } from '../plan/load-stages.ts';
import { migrateLanding, migrateStar } from '../plan/migrate.ts';
import { type PlanContext, type Stage, type Step, tableIn } from '../plan/step.ts';
import { dropStage, landTableRows, stageTable } from '../plan/table-copy.ts';

export interface ScriptOptions extends PlaceOptions, WarningOptions {
  /** Defaults to `redshift`. */
  readonly dialect?: Dialect | undefined;
  readonly iamRole?: string | undefined;
}

const optionsShape = z.strictObject({
  ...warningOptionsShape,
  ...placeShape,
  dialect: z.enum(['redshift', 'postgres']).default('redshift'),
  iamRole: z.string().optional(),
});

/** No bucket can have this name. */
const NO_MANIFESTS = 's3://<bucket>/<manifests>';

/** The statements of a first load, without the rows that it writes to the control tables. */
export async function warehouseSql(model: ModelInput, given?: ScriptOptions): Promise<string> {
  const options = checkOptions(optionsShape, given, 'warehouseSql');
  const warehouse = await withSourceSchemas(locate(await toWarehouse(model), options), {});
  for (const { code, message } of warehouse.warnings) warn(options, code, message);
  const context = { dialect: options.dialect, schema: warehouse.schema, model: warehouse.name };
  const stages = firstLoad(context, warehouse, options.iamRole);
  return stages.map((stage) => printStage(stage, context.dialect)).join('\n');
}

function firstLoad(
  context: PlanContext,
  warehouse: Warehouse,
  iamRole: string | undefined,
): Stage[] {
  const changes = planChanges(warehouse, NOTHING_STORED, {
    dialect: context.dialect,
    fullRefresh: false,
  });
  const deltas = warehouse.sources.map((source) => ({
    source,
    isWhole: true,
    isChanged: true,
    hasGoneRows: false,
    firstNewId: 1,
    files: [],
  }));
  const asSteps = (statements: Sql[]) => statements.map((statement) => ({ sql: statement }));
  const schema =
    context.schema === 'public'
      ? []
      : [sql`create schema if not exists ${identifier(context.schema)}`];
  const landings = warehouse.sources.flatMap((source) =>
    migrateLanding(context, source, changes, { keptIds: [], changedIds: [] }),
  );
  return [
    {
      label: 'creating the control tables',
      steps: [...asSteps(schema), ...CONTROL_TABLES.map((table) => createTable(context, table))],
    },
    {
      label: 'taking the lock',
      steps: asSteps([
        ...sessionSettings(context),
        beginStatement(context),
        lockStatement(context),
        ...loadSettings(context),
      ]),
    },
    {
      label: 'creating the tables',
      steps: [...landings, ...migrateStar(context, warehouse, changes)],
    },
    ...deltas.map((delta) => ({
      label: copyLabel(delta.source, context.dialect),
      steps: [...sampleCopy(context, delta, iamRole), ...afterCopy(context, delta, [])],
    })),
    ...planStar(context, { warehouse, changes, deltas }),
    { label: 'committing', steps: asSteps([sql`commit`]) },
  ];
}

function copyLabel({ name, location, format }: Source, dialect: Dialect): string {
  if (format === 'table') return `copying ${name}`;
  const isShown = location !== undefined && (dialect === 'postgres' || isS3Url(location));
  const from = isShown ? ` from ${JSON.stringify(location)}` : '';
  const how = dialect === 'redshift' ? ', once for each manifest that the run writes' : '';
  return `copying ${name}${from}${how}`;
}

function sampleCopy(context: PlanContext, delta: Delta, iamRole: string | undefined): Step[] {
  const { source } = delta;
  if (source.format === 'table') {
    const table = join(
      (source.location ?? source.name).split('.').map((name) => identifier(name)),
      sql`.`,
    );
    const copy = { source: { ...source, mode: 'mirror' as const }, table, fields: source.columns };
    return [...stageTable(context, copy), ...landTableRows(context, copy.source, 1), dropStage()];
  }
  if (context.dialect === 'postgres') {
    const columns = identifiers(namesOf(landingTable(source).columns));
    return [{ sql: sql`copy ${tableIn(context, source.table)} (${columns}) from stdin` }];
  }
  const folder = (source.manifests ?? NO_MANIFESTS).replace(/\/$/, '');
  return copySteps(context, delta, {
    gzip: source.gzip || /\.gz$/i.test(source.location ?? ''),
    fields: inFilesOf(source).columns,
    constants: {},
    fileId: 1,
    manifest: `${folder}/${source.name}.manifest`,
    jsonpaths: source.jsonpaths && `${folder}/${source.name}.jsonpaths.json`,
    iamRole,
  });
}

function printStage({ label, steps }: Stage, dialect: Dialect): string {
  const statements = steps.map(({ sql: statement, failure }) => {
    const note = failure
      ? `-- Must find no row. Otherwise: ${failure.replace(/\s+/g, ' ')}.\n`
      : '';
    return `${note}${statement.toText(dialect)};\n`;
  });
  return `-- ${label.charAt(0).toUpperCase()}${label.slice(1)}\n${statements.join('\n')}`;
}
