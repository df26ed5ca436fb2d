import { isDeepStrictEqual } from 'node:util';
import { filterColumns, parseFilter, printFilter } from '@lakekit/metadata/internal/filter';
import { forCaller, optionName } from '@lakekit/metadata/internal/runtime';
import { isNested, refuseNarrowFile } from '@lakekit/metadata/internal/schema';
import { DatasetError } from '../errors.ts';
import type { TableSchema, TableSettings } from '../format/table-schema.ts';
import type { WriteMode } from '../modes.ts';
import type { WriteOptions } from '../options.ts';
import { columnError, hasColumn, type Incoming, lacksColumn } from './incoming.ts';

/**
 * What a write does about a key that the table has already: it replaces that row, fails, or does
 * not look, as an overwrite need not. In all three, it stores at most one row of each key.
 */
export type KeyRule = 'replace' | 'refuse' | 'ignore';

export interface PlannedKey {
  readonly key: readonly string[];
  readonly settings: TableSettings;
}

/** `orderBy` and `deletedWhen` describe changes to rows, so they make a write with no mode an upsert. */
export function withImpliedMode(options: WriteOptions): WriteOptions {
  const { mode, orderBy, deletedWhen } = options;
  if (deletedWhen !== undefined && deletedWhen !== null) parseFilter(deletedWhen, 'deletedWhen');
  if (deletedWhen && mode === 'append') {
    const problem = `An append deletes nothing, so it cannot obey ${optionName('deletedWhen')}.`;
    throw new DatasetError('OPTION_INVALID', problem, `Use ${optionName('mode', 'upsert')}.`);
  }
  return mode === undefined && (orderBy || deletedWhen) ? { ...options, mode: 'upsert' } : options;
}

export function modeOf({ mode }: WriteOptions): WriteMode {
  return mode ?? 'append';
}

export function deletionColumns({ deletedWhen }: TableSettings): string[] {
  return deletedWhen ? filterColumns(parseFilter(deletedWhen, 'deletedWhen')) : [];
}

/** The options' settings, or else the table's. Null forgets one. */
export function feedSettings(
  stored: TableSchema | undefined,
  options: WriteOptions,
): TableSettings {
  const { orderBy = stored?.settings.orderBy, deletedWhen: given } = options;
  const deletedWhen =
    given === undefined
      ? stored?.settings.deletedWhen
      : given && printFilter(parseFilter(given, 'deletedWhen'));
  return { orderBy: orderBy ?? undefined, deletedWhen: deletedWhen ?? undefined };
}

/** Undefined if the write stores its rows without looking at their keys. */
export function keyRuleOf(
  incoming: Incoming,
  settings: TableSettings,
  options: WriteOptions,
): KeyRule | undefined {
  const { mode } = options;
  if (mode === 'upsert') return 'replace';
  if (mode === 'append') return undefined;
  if (mode === undefined) return settings.isKeyStated ? 'refuse' : undefined;
  const hasDeletions = deletionColumns(settings).some((name) => hasColumn(incoming, name));
  return options.orderBy || options.deletedWhen || hasDeletions ? 'ignore' : undefined;
}

export function planKey(
  incoming: Incoming,
  stored: TableSchema | undefined,
  options: WriteOptions,
): PlannedKey {
  const [own, old] = [incoming.metadata.primaryKey, stored?.metadata.primaryKey ?? []];
  const wasStated = stored?.settings.isKeyStated;
  const chosen = options.key ?? (own.length > 0 && !wasStated ? own : old);
  const isLost =
    options.mode === 'overwrite' &&
    !options.key &&
    !chosen.every((name) => hasColumn(incoming, name));
  const key = isLost ? [] : chosen;
  const isStated =
    key.length > 0 && (options.key !== undefined || (wasStated && isDeepStrictEqual(key, old)));
  const settings = { isKeyStated: isStated || undefined, ...feedSettings(stored, options) };
  const rule = keyRuleOf(incoming, settings, options);
  if (rule && key.length === 0) {
    const remedy = `Name them in ${optionName('key')}, or give the schema a primary_key.`;
    throw new DatasetError(
      'KEY_INVALID',
      'An upsert needs the columns that identify a row.',
      remedy,
    );
  }
  if (rule === 'replace') refuseNarrowFile(incoming.notes);
  for (const name of rule || options.key ? key : [])
    requireColumn(incoming, name, 'key', rule !== undefined);
  if (settings.orderBy) requireColumn(incoming, settings.orderBy, 'orderBy', true);
  for (const name of rule ? deletionColumns(settings) : [])
    requireColumn(incoming, name, 'deletedWhen', false);
  return { key, settings };
}

function requireColumn(
  incoming: Incoming,
  name: string,
  option: 'key' | 'orderBy' | 'deletedWhen',
  isCompared: boolean,
): void {
  if (!hasColumn(incoming, name)) {
    const forget = forCaller({ program: `${option}: null`, command: optionName(option, false) });
    const remedy =
      option === 'key'
        ? undefined
        : `Add it. Or use ${forget} to make the dataset forget the setting.`;
    throw lacksColumn('KEY_INVALID', incoming, name, option, remedy);
  }
  if (isCompared && isNested(incoming.metadata.requireColumn(name).dataType)) {
    throw columnError(
      'KEY_INVALID',
      name,
      `The ${option} column "${name}" is nested.`,
      'Choose another column.',
    );
  }
}
