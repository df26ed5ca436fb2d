import { identifier, type Sql, sql } from '@lakekit/metadata/sql';
import { derivedTables, summarisesSource } from '../model/tables.ts';
import {
  allColumns,
  type Calendar,
  closesMissing,
  type MappedTable,
  mappedTablesOf,
  referencesTo,
  type StarTable,
  starOf,
  type Warehouse,
} from '../model/warehouse.ts';
import { growCalendar, shrinkCalendar } from './calendar.ts';
import { actionOf, type Changes } from './changes.ts';
import { keyChecks, ownChecks } from './checks.ts';
import { grainConflicts } from './conflicts.ts';
import { addForeignKeys, addKeys, constrainColumn } from './ddl.ts';
import { fileOrder, rankFiles } from './file-order.ts';
import { changedRows, type Delta, dropWorkTables, hasChanges } from './landing.ts';
import { buildTable, reworksKeys, type Update, updateTable } from './load-table.ts';
import type { ChangedLookup, LookupPlan } from './lookup.ts';
import { continueSnapshots } from './snapshots.ts';
import { tablePlan } from './source-rows.ts';
import { analyze, drop, type PlanContext, type Stage, type Step, tableIn } from './step.ts';

/** All that decides a run's statements once the files have landed. */
export interface Run {
  readonly warehouse: Warehouse;
  readonly changes: Changes;
  readonly deltas: readonly Delta[];
}

/**
 * What a run does to a table that it touches. `continue` works out a history of snapshots again from
 * the first one that changed.
 */
type Work = 'fill' | 'rebuild' | 'continue' | Update;
type Works = ReadonlyMap<string, Work>;

/** Loads the dimensions, the facts and the calendars, in that order, and then checks them. */
export function planStar(context: PlanContext, run: Run): Stage[] {
  const { warehouse } = run;
  const works = planWorks(run);
  const tables = mappedTablesOf(warehouse).filter(({ name }) => works.has(name));
  const calendars = warehouse.dimensions
    .filter((table) => !table.source)
    .filter(({ name }) => works.has(name));
  const loading = (table: StarTable, steps: Step[]) => ({
    label: `loading ${table.name}`,
    table: table.name,
    steps,
  });
  const ofCalendars = (plan: typeof growCalendar) =>
    calendars.map((calendar, slot) => {
      const references = referencesTo(calendar.name, warehouse);
      return loading(calendar, plan(context, calendar, references, identifier(`_days_${slot}`)));
    });
  const settles = context.dialect === 'postgres' && works.size > 0;
  const ranked = run.deltas.filter(({ source }) =>
    tables.some((table) => 'at' in table.rule && table.source.name === source.name),
  );
  const stages: Stage[] = [
    { label: 'ranking the files', steps: ranked.flatMap((delta) => rankFiles(context, delta)) },
    ...tables.map((table) => loading(table, loadSteps(context, table, run, works))),
    ...ofCalendars(growCalendar),
    {
      label: 'checking references',
      steps: settles ? [{ sql: sql`set constraints all immediate` }] : [],
    },
    ...ofCalendars(shrinkCalendar),
    ...starOf(warehouse).map((table) => ({
      label: `checking ${table.name}`,
      steps: keySteps(context, table, run, works),
    })),
    { label: "running the model's checks", steps: ownChecks(warehouse).map(({ step }) => step) },
    {
      label: 'tidying up',
      steps: [
        ...run.deltas.flatMap(dropWorkTables),
        ...ranked.map(({ source }) => drop(fileOrder(source))),
        ...dropKeys(tables, works),
      ],
    },
  ];
  return stages.filter(({ steps }) => steps.length > 0);
}

function planWorks(run: Run): Works {
  const { warehouse } = run;
  const works = new Map<string, Work>();
  for (const [slot, table] of mappedTablesOf(warehouse).entries()) {
    const work = workOn(table, run, works, identifier(`_keys_${slot}`));
    if (work) works.set(table.name, work);
  }
  for (const calendar of warehouse.dimensions.filter((table) => !table.source)) {
    const work = workOnCalendar(calendar, run, works);
    if (work) works.set(calendar.name, work);
  }
  return works;
}

function workForChange({ name }: StarTable, { changes }: Run): Work | undefined {
  const action = actionOf(changes, name);
  if (action === 'keep') return undefined;
  return action === 'rebuild' ? 'rebuild' : 'fill';
}

function deltaOf(source: string, { deltas }: Run): Delta | undefined {
  return deltas.find((delta) => delta.source.name === source && hasChanges(delta));
}

/** @param works Those of the tables before it. */
function workOn(table: MappedTable, run: Run, works: Works, keys: Sql): Work | undefined {
  const forChange = workForChange(table, run);
  if (forChange) return forChange;
  const delta = deltaOf(table.source.name, run);
  const lookups = tablePlan(table, run.warehouse).lookups.flatMap(
    (lookup) => changeOf(lookup, run, works) ?? [],
  );
  if (!delta && lookups.length === 0) return undefined;
  if (delta?.isWhole) return 'rebuild';
  // A snapshot also says something about each key that it lacks.
  if (closesMissing(table)) return summarisesSource(table) ? 'continue' : 'rebuild';
  return { delta, lookups, keys };
}

function workOnCalendar(calendar: Calendar, run: Run, works: Works): Work | undefined {
  const references = referencesTo(calendar.name, run.warehouse);
  const mayHaveMoved = references.some(({ table }) => works.has(table));
  return workForChange(calendar, run) ?? (mayHaveMoved ? 'rebuild' : undefined);
}

function changeOf(plan: LookupPlan, run: Run, works: Works): ChangedLookup | undefined {
  const { lookup, dimension } = plan;
  if (!dimension?.source) {
    const delta = deltaOf(lookup.target.name, run);
    return delta && { ...plan, changedRows: delta.isWhole ? undefined : changedRows(delta) };
  }
  const work = works.get(dimension.name);
  if (!work) return undefined;
  const isByKey = lookup.on.every(({ there }) => dimension.key.includes(there.name));
  const knowsKeys = typeof work === 'object' && isByKey && dimension.rule.kind !== 'time';
  return { ...plan, changedRows: knowsKeys ? work.keys : undefined };
}

function loadSteps(context: PlanContext, table: MappedTable, run: Run, works: Works): Step[] {
  const work = works.get(table.name);
  const plan = tablePlan(table, run.warehouse);
  if (typeof work === 'object') return updateTable(context, plan, work);
  const delta = deltaOf(table.source.name, run);
  if (work === 'continue' && delta) return continueSnapshots(context, plan, delta);
  const emptying = work === 'fill' ? [] : derivedTables(table);
  return [
    ...emptying.map(({ name }) => ({ sql: sql`delete from ${tableIn(context, name)}` })),
    ...buildTable(context, plan, work === 'fill'),
    analyze(tableIn(context, table.name)),
  ];
}

function dropKeys(tables: readonly MappedTable[], works: Works): Step[] {
  return tables.flatMap((table) => {
    const work = works.get(table.name);
    return typeof work === 'object' && reworksKeys(table, work) ? drop(work.keys) : [];
  });
}

/** PostgreSQL enforces the keys, so there they are the checks. */
function keySteps(context: PlanContext, table: StarTable, run: Run, works: Works): Step[] {
  const { warehouse } = run;
  const involved = [table.name, ...allColumns(table).flatMap(({ references }) => references ?? [])];
  const needsChecks = context.dialect === 'redshift' && involved.some((name) => works.has(name));
  const checks = needsChecks
    ? keyChecks(context, table, warehouse.dimensions).map(({ step }) => step)
    : [];
  const diagnosis = table.source && grainConflicts(context, tablePlan(table, warehouse));
  return [...checks, ...declarations(context, table, run, works)].map((step) => ({
    ...step,
    diagnosis,
  }));
}

function declarations(
  context: PlanContext,
  { name }: StarTable,
  { changes }: Run,
  works: Works,
): Step[] {
  const change = changes.tables.get(name);
  if (!change) return [];
  const { table, added } = change;
  if (works.get(name) === 'fill') return addKeys(context, table);
  // The foreign keys to a dimension that was made again went with the old one.
  const orphaned = table.columns.filter(
    (column) =>
      !added.includes(column) &&
      column.references &&
      actionOf(changes, column.references) === 'recreate',
  );
  return [
    ...added.flatMap((column) => constrainColumn(context, table, column)),
    ...addForeignKeys(context, name, orphaned),
  ];
}
