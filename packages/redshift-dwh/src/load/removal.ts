import type { WarningOptions } from '@lakekit/metadata';
import { optionName, sumOf, warn } from '@lakekit/metadata/internal/runtime';
import { identifier, type Sql, sql, tableIdentifier } from '@lakekit/metadata/sql';
import { WarehouseError } from '../errors.ts';
import { FILE_ID } from '../model/sources.ts';
import {
  closesMissing,
  type MappedTable,
  mappedTablesOf,
  type Source,
  type Warehouse,
} from '../model/warehouse.ts';
import { amongIds, whereAll } from '../plan/expressions.ts';
import type { LoadedFile } from '../plan/files.ts';
import { copyTarget, type Delta } from '../plan/landing.ts';
import { notUnknown } from '../plan/merge.ts';
import { steepDrops } from '../plan/snapshots.ts';
import { tableIn } from '../plan/step.ts';
import { type Connected, type Counters, selectNumbers } from './execute.ts';
import type { SourcePlan } from './source-plan.ts';

// An export that fails often leaves an empty or a short file, which a mirror would take for the truth.

export interface ShortFiles {
  /** A sentence for each file that had rows and now has none. */
  readonly emptied: readonly string[];
  /** How many rows the changed files have lost, if that is over half of theirs. Otherwise 0. */
  readonly cutRows: number;
}

/** Compares a mirror's changed files with what they held. Call it before their old rows go. */
export async function findShortFiles(
  { session, context }: Connected,
  { files, blank }: SourcePlan,
  delta: Delta,
  copied: readonly LoadedFile[],
): Promise<ShortFiles> {
  const truncated = files.removed.filter(({ url }) => blank.has(url));
  const before = [...files.reloaded, ...truncated];
  if (delta.source.mode !== 'mirror' || before.length === 0) return { emptied: [], cutRows: 0 };
  const urls = new Set(before.map(({ url }) => url));
  const after = copied.filter(({ url }) => urls.has(url));
  const had = await rowsByFile(session, tableIn(context, delta.source.table), before);
  const has = await rowsByFile(session, tableIdentifier(copyTarget(context, delta)), after);
  const filled = new Set(after.filter(({ id }) => has.has(id)).map(({ url }) => url));
  const emptied = [...files.changed, ...truncated]
    .filter(({ id, url }) => had.has(id) && !filled.has(url))
    .map(({ url }) => `${url} had rows, and is now empty.`);
  const left = sumOf([...has], ([, rows]) => rows);
  const lost = sumOf([...had], ([, rows]) => rows) - left;
  return { emptied, cutRows: lost > left ? lost : 0 };
}

/**
 * A snapshot with no rows has no date either. It may be an export that failed or a day with no
 * members, and the history would be wrong for one of the two.
 */
export async function refuseEmptySnapshots(
  { session, context }: Connected,
  warehouse: Warehouse,
  { blank }: SourcePlan,
  delta: Delta,
  fresh: readonly LoadedFile[],
): Promise<void> {
  const history = mappedTablesOf(warehouse).find(
    (table) => table.source.name === delta.source.name && closesMissing(table),
  );
  if (!history) return;
  const has = await rowsByFile(session, tableIdentifier(copyTarget(context, delta)), fresh);
  const file = [...blank][0] ?? fresh.find(({ id }) => !has.has(id))?.url;
  if (file === undefined) return;
  throw new WarehouseError(
    'REMOVAL_REFUSED',
    `${file} has no rows. As a snapshot it would end every version of ${history.name}, but it has no date.`,
    `Nothing was changed. Replace it, or take it out of the folder. A run with ${optionName('allowRemoval', true)} passes over it, and ends no version.`,
    { details: { file } },
  );
}

async function rowsByFile(
  session: Connected['session'],
  table: Sql,
  files: readonly LoadedFile[],
): Promise<Map<number, number>> {
  if (files.length === 0) return new Map();
  const isAmong = amongIds(FILE_ID, [...new Set(files.map(({ id }) => id))]);
  const { rows } = await session.run(
    sql`select ${identifier(FILE_ID)}, count(*) from ${table} where ${isAmong} group by 1`,
  );
  return new Map(rows.map(([id, count]) => [Number(id), Number(count)]));
}

/**
 * Says if a mirror is now empty. One that a lookup looks in must also keep half of its rows, as no
 * table's size would show the loss.
 *
 * @param lost How many more rows have left its landing table than have come.
 * @param cutRows As in `ShortFiles`. The rows of new files don't make up for them.
 */
export async function findShrunkSource(
  { session, context }: Connected,
  warehouse: Warehouse,
  { name, mode, table }: Source,
  lost: number,
  cutRows = 0,
): Promise<string[]> {
  if (mode !== 'mirror' || Math.max(lost, cutRows) <= 0) return [];
  const [has = 0] = await selectNumbers(session, [
    sql`select count(*) from ${tableIn(context, table)}`,
  ]);
  if (has === 0) return [`The source "${name}" had rows, and now has none.`];
  const lookups = mappedTablesOf(warehouse).flatMap((one) => one.lookups);
  if (!lookups.some((lookup) => lookup.table === table)) return [];
  return describeHalving(`The source "${name}"`, 'rows', { had: has + lost, has, gone: cutRows });
}

/** `gone` counts rows that a cut-off file took with it, which new rows would hide. */
function describeHalving(
  subject: string,
  unit: string,
  { had, has, gone }: { had: number; has: number; gone: number },
): string[] {
  if (has * 2 < had) return [`${subject} would go from ${had} ${unit} to ${has}.`];
  return gone * 2 > had ? [`${subject} would lose ${gone} of its ${had} ${unit}.`] : [];
}

/**
 * Counts these tables' rows. The function that it returns says which have since lost over half.
 *
 * @param cutSources The sources that have `cutRows`.
 */
export async function watchLosses(
  { session, context }: Connected,
  tables: readonly MappedTable[],
  cutSources: readonly string[],
): Promise<(counters: ReadonlyMap<string, Counters>) => Promise<string[]>> {
  const queries = tables.map((table) => {
    const conditions = [
      ...notUnknown(context, table, 't'),
      ...(closesMissing(table) ? [sql`t."is_current"`] : []),
    ];
    return sql`select count(*) from ${tableIn(context, table.name)} as t${whereAll(conditions)}`;
  });
  const before = await selectNumbers(session, queries);
  return async (counters) => {
    const after = await selectNumbers(session, queries);
    return tables.flatMap((table, slot) => {
      const [had = 0, has = 0] = [before[slot], after[slot]];
      const isCut = cutSources.includes(table.source.name) && !closesMissing(table);
      const gone = isCut ? (counters.get(table.name)?.deleted ?? 0) : 0;
      const unit = closesMissing(table) ? 'current rows' : 'rows';
      return describeHalving(table.name, unit, { had, has, gone });
    });
  };
}

/**
 * Notes the times at which these histories lose over half of their members. The function that it
 * returns names the new ones, which a whole snapshot after them would hide from a count of the rows.
 */
export async function watchSnapshots(
  { session, context }: Connected,
  histories: readonly MappedTable[],
): Promise<() => Promise<string[]>> {
  const findDrops = async () => {
    const drops = new Map<string, string>();
    for (const table of histories) {
      for (const [time, had, has] of (await session.run(steepDrops(context, table))).rows) {
        const finding = `At the snapshot of ${time}, ${table.name} would go from ${had} current rows to ${has}.`;
        drops.set(`${table.name} ${time}`, finding);
      }
    }
    return drops;
  };
  const before = await findDrops();
  return async () =>
    [...(await findDrops())].flatMap(([at, finding]) => (before.has(at) ? [] : finding));
}

/** A dry run only warns, so that it still gives its counts. */
export function refuseRemoval(
  findings: readonly string[],
  options: WarningOptions & { readonly dryRun?: boolean | undefined },
): void {
  if (findings.length === 0) return;
  const problem = [
    'The load would remove rows in a way that looks like a failed export:',
    ...findings.slice(0, 10),
  ].join('\n  ');
  const remedy = `Repair the source. If the removal is meant, run with ${optionName('allowRemoval', true)}.`;
  if (options.dryRun) warn(options, 'REMOVAL_REFUSED', `${problem}\n${remedy}`);
  else
    throw new WarehouseError('REMOVAL_REFUSED', problem, `Nothing was changed. ${remedy}`, {
      details: { findings },
    });
}
