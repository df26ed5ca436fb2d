import { printType } from '@lakekit/metadata';
import { withCalendarDay } from './calendar.ts';
import type { LookupDefinition, ValueDefinition } from './definition.ts';
import { type ModelPath, resolveEach } from './model-path.ts';
import { areComparable, isNumber, isTime, resolveValue, type Scope } from './values.ts';
import {
  type AsOf,
  allColumns,
  type Column,
  type Dimension,
  type Lookup,
  type Match,
  namesOf,
  primaryKeyOf,
  type Source,
  type TakenColumn,
} from './warehouse.ts';

/** All that a table may look in or reference. */
export interface Targets {
  readonly sources: readonly Source[];
  readonly dimensions: readonly Dimension[];
}

/** What a lookup looks in. */
interface Target {
  readonly name: string;
  readonly table: string;
  readonly columns: readonly Column[];
  readonly dimension?: Dimension;
}

/** The source's columns, and those that the lookups take. Of two with one name, the source's counts. */
export function scopeAfter(source: Source, lookups: readonly Lookup[]): Scope {
  const own = namesOf(source.columns);
  const taken = lookups.flatMap(({ columns }) => columns).filter(({ name }) => !own.includes(name));
  return { name: source.name, columns: [...source.columns, ...taken] };
}

export function resolveLookups(
  given: Readonly<Record<string, LookupDefinition>> | undefined,
  source: Source,
  targets: Targets,
  place: ModelPath,
): Lookup[] {
  const lookups: Lookup[] = [];
  for (const [name, definition] of Object.entries(given ?? {})) {
    const context = { ...targets, scope: scopeAfter(source, lookups) };
    const lookup = resolveLookup(name, definition, context, place.at(name));
    if (lookup) lookups.push(lookup);
  }
  return lookups;
}

function resolveLookup(
  name: string,
  given: LookupDefinition,
  context: Targets & { scope: Scope },
  place: ModelPath,
): Lookup | undefined {
  place.checkName(name);
  const target = findTarget(given, context, place);
  if (!target) return undefined;
  const matchAll = (pairs: Readonly<Record<string, ValueDefinition>> | undefined, at: ModelPath) =>
    resolveEach(pairs, at, (there, here, inner) =>
      resolveMatch(findThere(target, there, inner), here, context.scope, inner),
    );
  if (Object.keys(given.on).length === 0) place.at('on').refuse('must name a column.');
  const on = matchAll(given.on, place.at('on'));
  const [closest, ...surplus] = matchAll(given.closest, place.at('closest'));
  if (closest && (surplus.length > 0 || !isNumber(closest.there.type) || given.asOf)) {
    place.at('closest').refuse('takes one column of numbers, and does not go with asOf.');
  }
  return {
    name,
    target: { kind: target.dimension ? 'dimension' : 'source', name: target.name },
    table: target.table,
    on,
    closest,
    asOf: resolveAsOf(given, target, context, place),
    columns: takenColumns(given, target, place.at('columns')).map((column) =>
      withCalendarDay(column, context.dimensions),
    ),
    takesLeast: given.ties === 'least' || closest !== undefined,
    unmatched: given.unmatched ?? 'null',
  };
}

function findTarget(given: LookupDefinition, all: Targets, place: ModelPath): Target | undefined {
  if (given.source !== undefined && given.dimension === undefined) {
    return place.at('source').find(all.sources, given.source, 'a source');
  }
  if (given.dimension === undefined || given.source !== undefined) {
    return place.refuse('needs either a dimension or a source.');
  }
  const dimension = place.at('dimension').find(all.dimensions, given.dimension, 'a dimension');
  if (!dimension) return undefined;
  if (!dimension.source) {
    return place.refuse(
      `"${dimension.name}" is a calendar. Give a column references: ${dimension.name} instead.`,
    );
  }
  return { name: dimension.name, table: dimension.name, columns: allColumns(dimension), dimension };
}

function findThere(target: Target, name: string, place: ModelPath): Column | undefined {
  return place.find(target.columns, name.toLowerCase(), `a column of "${target.name}"`);
}

function resolveMatch(
  there: Column | undefined,
  given: ValueDefinition,
  scope: Scope,
  place: ModelPath,
): Match | undefined {
  const here = resolveValue(given, scope, place);
  if (!there || !here) return undefined;
  if (areComparable(there.type, here.type)) return { there, here };
  return place.refuse(`compares ${printType(here.type)} with ${printType(there.type)}.`);
}

function resolveAsOf(
  { asOf, on }: LookupDefinition,
  target: Target,
  { scope, dimensions }: Targets & { scope: Scope },
  place: ModelPath,
): AsOf | undefined {
  if (target.dimension?.rule.kind !== 'history') {
    return asOf ? place.at('asOf').refuse('is only for a dimension with history.') : undefined;
  }
  if (!asOf) return place.refuse(`needs asOf, the event's time, as "${target.name}" has history.`);
  // Only the versions of one key never overlap.
  const { key } = target.dimension;
  if (!key.every((name) => Object.hasOwn(on, name))) {
    place.at('on').refuse(`must hold the whole key of "${target.name}": ${key.join(', ')}.`);
  }
  const match = resolveMatch(findThere(target, 'valid_from', place), asOf, scope, place.at('asOf'));
  return match && withDayZone(match, dimensions, place.at('asOf'));
}

/** Beside a timestamp, a date is a day of the model's calendar. With no calendar it is one in UTC. */
function withDayZone(
  match: Match,
  dimensions: readonly Dimension[],
  place: ModelPath,
): AsOf | undefined {
  if (!isTime(match.here.type) || match.here.type.kind === match.there.type.kind) return match;
  const zones = dimensions.flatMap(({ rule }) => (rule.kind === 'calendar' ? rule.timeZone : []));
  const [zone = 'UTC', other] = new Set(zones);
  if (other === undefined) return zone === 'UTC' ? match : { ...match, dayIn: zone };
  return place.refuse(
    `compares a date with a timestamp, and a day may be one in ${zone} or in ${other}. Convert it with sql.`,
  );
}

function takenColumns(given: LookupDefinition, target: Target, place: ModelPath): TakenColumn[] {
  const primaryKey = target.dimension ? primaryKeyOf(target.dimension) : [];
  const wanted = given.columns ?? Object.fromEntries(primaryKey.map((name) => [name, name]));
  if (Object.keys(wanted).length === 0) place.refuse('must name a column to take.');
  return resolveEach(wanted, place, (name, spec, at) => {
    at.checkName(name);
    const fields = typeof spec === 'string' ? { from: spec } : spec;
    const there = findThere(target, fields.from ?? name, at);
    if (!there) return undefined;
    const isPrimaryKey = primaryKey.length === 1 && primaryKey[0] === there.name;
    const references = fields.references ?? (isPrimaryKey ? target.name : there.references);
    const nullable = (given.unmatched ?? 'null') === 'null' || there.nullable;
    const { type, bytes } = there;
    return {
      name,
      from: there.name,
      type,
      bytes,
      nullable,
      references,
      renamedFrom: fields.renamedFrom,
    };
  });
}
