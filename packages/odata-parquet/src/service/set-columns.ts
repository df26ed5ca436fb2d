import { type Metadata, parseType, printType } from '@lakekit/metadata';
import { optionName, warn } from '@lakekit/metadata/internal/runtime';
import { isNested } from '@lakekit/metadata/internal/schema';
import type { DecodePlan } from '../decode/plan.ts';
import { planColumns } from '../decode/plan-columns.ts';
import { DELETED_COLUMN } from '../delta/changes.ts';
import { ODataError } from '../errors.ts';
import { hasOption, queryOption, showUrl } from '../fetch/urls.ts';
import type { EntitySetOptions } from '../options.ts';
import { columnNamesOf, toColumnNames } from '../schema/column-names.ts';
import { markExpanded, markSelected } from '../schema/selection.ts';
import { type Field, isAnnotation, isFixed, type Layout, leaf } from '../schema/shape.ts';
import type { RepeatedRows } from '../verify/page-tally.ts';
import { annotationPattern, namedTerms } from './annotations.ts';

export interface LoadedOptions extends EntitySetOptions {
  readonly metadata?: Metadata | undefined;
}

/** Which columns an entity set gets, from `$metadata`, the query and the options. */
export class SetColumns {
  /** The fields of `$metadata`, marked by the query. */
  readonly declared: readonly Field[];
  /** Those of them that the option `metadata` does not leave out. */
  readonly wanted: readonly Field[];
  readonly key: readonly Field[];
  readonly annotations: RegExp | undefined;
  readonly #url: string;
  readonly #options: LoadedOptions;

  constructor(url: string, fields: readonly Field[], options: LoadedOptions) {
    const { metadata } = options;
    const keyNames = options.key ?? (metadata?.primaryKey.length ? metadata.primaryKey : undefined);
    const names = columnNamesOf(fields);
    const fieldOf = (name: string) =>
      fields[names.indexOf(name)] ?? { name, shape: leaf('string') };
    this.#url = url;
    this.#options = options;
    this.declared = markByQuery(fields, url, !!options.delta);
    this.wanted = this.declared.filter((_, at) => !metadata || metadata.getColumn(names[at] ?? ''));
    this.key = keyNames?.map(fieldOf) ?? this.declared.filter((field) => field.isKey);
    this.annotations = annotationPattern(options.annotations ?? []);
  }

  get needsTwoPasses(): boolean {
    const { metadata, twoPass, types = {}, key = [] } = this.#options;
    const isAsked = twoPass || this.annotations || queryOption(this.#url, 'expand') !== undefined;
    const sure = columnNamesOf(this.declared.filter((field) => !field.onlyIfSeen));
    const named = [...(metadata?.columnNames ?? []), ...Object.keys(types), ...key];
    if (isAsked || named.some((name) => !sure.includes(name))) return true;
    return !metadata && !isFixed(this.declared);
  }

  get repeatedRows(): RepeatedRows {
    const isSent = ({ name }: Field) => !this.declared.find((f) => f.name === name)?.onlyIfSeen;
    if (this.key.length > 0 && this.key.every(isSent)) return 'impossible';
    return hasOption(this.#url, 'select', 'apply') ? 'usual' : 'unlikely';
  }

  plan(name: string, seen: Layout): DecodePlan {
    const layout = this.#withAnnotations(seen);
    const { metadata, types, key, inferTypes, delta } = this.#options;
    if (this.declared.length === 0 && !metadata && !inferTypes) {
      const message = `No $metadata describes ${showUrl(this.#url)}, so the types come from its values.`;
      warn(this.#options, 'SCHEMA_INFERRED', message);
    }
    if (!metadata) this.#checkOccasionalColumns(layout);
    // Undeclared properties and annotations are in the layout only on a day when some row has them.
    const dependsOnRows = metadata || delta ? !isFixed(this.declared) : layout.fields.length === 0;
    const mayAddColumns = dependsOnRows || this.annotations !== undefined;
    const hasFlag = delta && metadata?.getColumn(DELETED_COLUMN);
    const pinned = hasFlag ? metadata?.removeColumn(DELETED_COLUMN) : metadata;
    return planColumns(name, layout, this.declared, {
      metadata: pinned,
      types,
      key,
      mayAddColumns,
      optionalColumns: delta ? columnNamesOf(this.declared) : [],
    });
  }

  /**
   * A service annotates no null, and an upsert keeps the stored values of a column that its input
   * lacks. So an annotation has its column even on a day when no row has it.
   */
  #withAnnotations(layout: Layout): Layout {
    const terms = namedTerms(this.#options.annotations ?? []);
    const isKey = (name: string) => this.key.some((field) => field.name === name);
    const names = layout.fields
      .filter(({ name, type }) => !isAnnotation(name) && !isKey(name) && !isNested(type))
      .flatMap(({ name }) => terms.map((term) => `${name}@${term}`));
    const added = new Set(names);
    const others = layout.fields.filter(({ name }) => !added.has(name));
    const type = parseType('string');
    return { ...layout, fields: [...others, ...names.map((name) => ({ name, type }))] };
  }

  /** The columns that are there only because some row has them, with their types. */
  #occasionalColumns({ fields }: Layout): Record<string, string> {
    const { types = {}, annotations = [] } = this.#options;
    const terms = namedTerms(annotations);
    const sure = new Set(
      this.declared
        .filter((field) => !field.onlyIfSeen || field.isExpanded || field.isKey)
        .flatMap(({ name }) => [name, ...terms.map((term) => `${name}@${term}`)]),
    );
    const occasional = toColumnNames(fields).filter(
      ({ name }, at) => !sure.has(fields[at]?.name as string) && !Object.hasOwn(types, name),
    );
    return Object.fromEntries(occasional.map(({ name, type }) => [name, printType(type)]));
  }

  /** An upsert of such columns would keep a value that is cleared on a day when no row has one. */
  #checkOccasionalColumns(layout: Layout): void {
    const { delta, inferTypes } = this.#options;
    const pins = this.#occasionalColumns(layout);
    const names = Object.keys(pins);
    if (names.length === 0) return;
    const occasional = `these come only when a row has them: ${names.join(', ')}.`;
    const pinAll = `all the columns that you want as ${optionName('metadata')}.`;
    if (delta) {
      const problem = `Changes need the same columns on every day, but ${occasional}`;
      const remedy = `Pass ${optionName('types', pins)} on every run, or give ${pinAll}`;
      throw new ODataError('OPTION_INVALID', problem, remedy, { details: { columns: names } });
    }
    if (this.declared.length === 0 || inferTypes) return;
    const message = `An upsert needs the same columns on every day, but ${occasional} Give ${pinAll}`;
    warn(this.#options, 'SCHEMA_INFERRED', message);
  }
}

function markByQuery(fields: readonly Field[], url: string, tracksChanges: boolean): Field[] {
  // FetchXML picks its own columns, and its joins may repeat a key.
  if (queryOption(url, 'fetchxml') !== undefined) {
    return fields.map((field) => ({ ...field, onlyIfSeen: true, isKey: false }));
  }
  const select = queryOption(url, 'select');
  // Changes come with their key, whether or not it is selected.
  const key = fields.filter((field) => tracksChanges && field.isKey).map((field) => field.name);
  const selected = markSelected(fields, select && [select, ...key].join(','));
  return markExpanded(selected, queryOption(url, 'expand'));
}
