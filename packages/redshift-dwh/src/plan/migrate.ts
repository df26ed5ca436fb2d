import { parseType, printType, widensTo } from '@lakekit/metadata';
import { identifier, identifiers, sql } from '@lakekit/metadata/sql';
import { WarehouseError } from '../errors.ts';
import { FILE_ID } from '../model/sources.ts';
import { namesOf, type Source, type StarTable, type Warehouse } from '../model/warehouse.ts';
import type { Changes, TableChange } from './changes.ts';
import { addColumn, createTable } from './ddl.ts';
import { amongIds } from './expressions.ts';
import { type Fingerprints, helpersIn, referencesIn } from './fingerprint.ts';
import { retire } from './merge.ts';
import { drop, type PlanContext, type Step, tableIn } from './step.ts';
import { derivedTables, retiredTable } from './tables.ts';

const CARRIED = identifier('_carried');

/** Gives the dimensions, facts and their helpers the shape that the model asks for. */
export function migrateStar(context: PlanContext, warehouse: Warehouse, changes: Changes): Step[] {
  const { catalog, fingerprints } = changes.stored;
  const star = [...warehouse.dimensions, ...warehouse.facts].flatMap((owner) => {
    const change = changes.tables.get(owner.name);
    return change && change.action !== 'keep' ? { owner, ...change } : [];
  });
  const recreated = star.filter(({ action }) => action === 'recreate').map(({ owner }) => owner);
  const keepingKeys = recreated.filter((owner) => canKeepKeys(owner, changes));
  const losingKeys = namesOf(recreated.filter((owner) => !keepingKeys.includes(owner)));
  const rebuilt = star.map(({ owner }) => owner.name);
  const dropped = [
    ...namesOf(recreated),
    ...changes.removed,
    ...[...losingKeys, ...changes.removed].map((name) => `dwh_${name}_retired`),
    ...[...rebuilt, ...changes.removed].flatMap((name) => helpersIn(fingerprints.get(name))),
  ].filter((name) => catalog.has(name));
  const creations = star.flatMap(({ owner, ...change }) => {
    const retired = retiredTable(owner);
    const lacksRetired = retired && (!catalog.has(retired.name) || dropped.includes(retired.name));
    const helpers = [...(lacksRetired ? [retired] : []), ...derivedTables(owner)];
    return [...reshape(context, change), ...helpers.map((helper) => createTable(context, helper))];
  });
  return [
    ...keepingKeys
      .filter(({ name }) => catalog.has(name))
      .flatMap((owner) => retire(context, owner, tableIn(context, owner.name))),
    ...inDropOrder(dropped, fingerprints).map((name) => drop(tableIn(context, name))),
    ...creations,
  ];
}

/** A table goes before those that it references. */
function inDropOrder(names: readonly string[], fingerprints: Fingerprints): string[] {
  const ordered = new Set<string>();
  const visit = (name: string) => {
    if (ordered.has(name)) return;
    for (const target of referencesIn(fingerprints.get(name))) visit(target);
    ordered.add(name);
  };
  for (const name of names) visit(name);
  return [...ordered].filter((name) => names.includes(name)).reverse();
}

function canKeepKeys(owner: StarTable, { stored, wanted }: Changes): boolean {
  const isSameKey =
    stored.fingerprints.get(owner.name)?.get('keys') === wanted.get(owner.name)?.get('keys');
  return isSameKey && stored.catalog.has(retiredTable(owner)?.name ?? '');
}

function reshape(context: PlanContext, { table, action, added }: TableChange): Step[] {
  if (action === 'create' || action === 'recreate') return [createTable(context, table)];
  return added.map((column) => addColumn(context, table, column));
}

/**
 * Gives a landing table the shape that the model asks for.
 *
 * @param keptIds The files whose rows cannot be loaded again, as the files have vanished.
 */
export function migrateLanding(
  context: PlanContext,
  source: Source,
  changes: Changes,
  keptIds: readonly number[],
): Step[] {
  const change = changes.tables.get(source.table);
  if (!change) return [];
  const landing = tableIn(context, source.table);
  const create = reshape(context, change);
  if (change.action !== 'recreate' || !changes.stored.catalog.has(source.table)) return create;
  if (keptIds.length === 0) return [drop(landing), ...create];
  const columns = identifiers([...carriedColumns(source, changes), FILE_ID]);
  const kept = sql`select ${columns} from ${landing} where ${amongIds(FILE_ID, keptIds)}`;
  return [
    { sql: sql`create temporary table ${CARRIED} as\n${kept}` },
    drop(landing),
    ...create,
    { sql: sql`insert into ${landing} (${columns})\nselect ${columns} from ${CARRIED}` },
    drop(CARRIED),
  ];
}

function carriedColumns(source: Source, { stored }: Changes): string[] {
  return source.columns.flatMap(({ name, type }) => {
    const was = stored.fingerprints.get(source.table)?.get(`column ${name}`);
    if (was === undefined || !stored.catalog.get(source.table)?.has(name)) return [];
    if (widensTo(parseType(was), type)) return name;
    throw new WarehouseError(
      'MODEL_CHANGED',
      `${source.table} has rows of files that have vanished, whose ${name} is ${was} and may not fit ${printType(type)}.`,
      'Keep the type, put the files back, or make the source a mirror to let those rows go.',
    );
  });
}
