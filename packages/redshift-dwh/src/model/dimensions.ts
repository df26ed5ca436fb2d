import { resolveCalendar } from './calendar.ts';
import {
  type AnyDimensionDefinition,
  type DimensionDefinition,
  TIME_PARTS,
  type TimeDimensionDefinition,
} from './definition.ts';
import type { Targets } from './lookups.ts';
import { checkKey, resolveMapping } from './mapping.ts';
import type { ModelPath } from './model-path.ts';
import { isTime, resolveOrder, resolveValue } from './values.ts';
import type { Dimension, Rule, Source } from './warehouse.ts';

/** Puts each dimension after those that it references or looks in. */
export function resolveDimensions(
  given: Readonly<Record<string, AnyDimensionDefinition>>,
  sources: readonly Source[],
  place: ModelPath,
): Dimension[] {
  const definitions = new Map(Object.entries(given));
  const dimensions: Dimension[] = [];
  const visited = new Set<string>();
  const visit = (name: string, trail: readonly string[]): void => {
    const path = [...trail, name];
    if (trail.includes(name)) place.refuse(`The references run in a circle: ${path.join(' -> ')}.`);
    const definition = definitions.get(name);
    if (!definition || visited.has(name)) return;
    visited.add(name);
    for (const needed of dependenciesOf(definition)) visit(needed, path);
    const dimension = resolveDimension(name, definition, { sources, dimensions }, place.at(name));
    if (dimension) dimensions.push(dimension);
  };
  // The calendars' time zone settles what a date means to a lookup.
  for (const [name, definition] of definitions) if ('calendar' in definition) visit(name, []);
  for (const name of definitions.keys()) visit(name, []);
  return dimensions;
}

function dependenciesOf(given: AnyDimensionDefinition): string[] {
  if (!('columns' in given)) return [];
  const lookups = Object.values(given.lookups ?? {});
  const columns = [given, ...lookups].flatMap((one) => Object.values(one.columns ?? {}));
  return [
    ...lookups.flatMap(({ dimension }) => dimension ?? []),
    ...columns.flatMap((column) => (typeof column === 'string' ? [] : (column.references ?? []))),
  ];
}

function resolveDimension(
  name: string,
  given: AnyDimensionDefinition,
  targets: Targets,
  place: ModelPath,
): Dimension | undefined {
  if ('calendar' in given) return resolveCalendar(name, given, place);
  if ('time' in given) return resolveTimeDimension(name, given, targets, place);
  const mapping = resolveMapping(name, given, targets, place);
  if (!mapping) return undefined;
  const names = Object.keys(given.columns);
  checkKey(given.key, names, place.at('key'));
  const rule = resolveRule(given, mapping.source, place);
  const isWhole = mapping.columns.length === names.length;
  return rule && isWhole ? { kind: 'dimension', ...mapping, rule } : undefined;
}

function resolveRule(
  given: DimensionDefinition,
  source: Source,
  place: ModelPath,
): Rule | undefined {
  const { rule, missing, deletedWhen } = given;
  if (typeof rule === 'object' && 'history' in rule) {
    if (!given.surrogateKey) place.refuse('keeps history, so it needs a surrogateKey.');
    const at = resolveOrder(rule.history, source, place.at('rule'));
    return at && { kind: 'history', at, closesMissing: missing === 'close' };
  }
  if (missing) place.at('missing').refuse('is only for a dimension with history.');
  if (rule === 'most_frequent') {
    if (deletedWhen) place.at('deletedWhen').refuse('needs the rule latest or history.');
    return { kind: rule };
  }
  const at = resolveOrder(rule.latest, source, place.at('rule'));
  return at && { kind: 'latest', at };
}

function resolveTimeDimension(
  name: string,
  given: TimeDimensionDefinition,
  targets: Targets,
  place: ModelPath,
): Dimension | undefined {
  place.at('key').checkName(given.key);
  const mapping = resolveMapping(name, { ...given, key: [given.key], columns: {} }, targets, place);
  const value = mapping && resolveValue(given.time, mapping.source, place.at('time'));
  if (!mapping || !value) return undefined;
  if (!isTime(value.type)) {
    return place.at('time').refuse('needs a date or a timestamp. For a number, add epoch.');
  }
  const isDate = value.type.kind === 'date';
  const parts = given.parts ?? TIME_PARTS.filter((part) => !isDate || part !== 'hour');
  if (isDate && parts.includes('hour')) place.at('parts').refuse('A date has no hour.');
  const columns = [{ ...value, name: given.key, nullable: false }];
  return { kind: 'dimension', ...mapping, columns, rule: { kind: 'time', parts } };
}
