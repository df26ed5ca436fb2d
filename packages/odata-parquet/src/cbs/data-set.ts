import { mapConcurrently } from '@lakekit/metadata/internal/runtime';
import {
  type DecodePlan,
  type Derivation,
  derivedType,
  type OutputColumn,
} from '../decode/plan.ts';
import { planColumns } from '../decode/plan-columns.ts';
import { ODataError } from '../errors.ts';
import type { CbsTableOptions } from '../options.ts';
import type { EntitySet } from '../read/entity-set.ts';
import { markSelected } from '../schema/selection.ts';
import { isFixed } from '../schema/shape.ts';
import { countMismatch, warnOfNoCount } from '../verify/count.ts';
import type { PageTally } from '../verify/page-tally.ts';
import { refuseFurtherRow, refuseIgnoredFilter } from '../verify/probes.ts';
import { textOf } from './catalogue.ts';
import {
  type Dimension,
  describedFields,
  describeMeasure,
  dimensionsOf,
  markPadded,
  measuresOf,
  titlesOf,
} from './columns.ts';
import { codesToKeep, filtersOf, requireKnown } from './query.ts';
import type { CbsTable } from './table.ts';

const PERIOD_PARTS = {
  start: 'The first day of the period',
  end: 'The last day of the period',
  frequency: 'The length of the period',
} as const;

/** CBS's page sizes, used only to fetch ahead. A wrong one costs requests and no rows. */
const PAGE_ROWS = { v3: 10_000, v4: 100_000 };

const V4_DESCRIPTIONS: [string, string][] = [
  ['Measure', 'The code of the measure, as in MeasureCodes'],
  ['ValueAttribute', 'None, or why there is no value'],
];

/** The set that holds the table's figures, as the options narrow and extend it. */
export async function describeDataSet(
  table: CbsTable,
  options: CbsTableOptions,
  name: string = table.names.data,
): Promise<EntitySet> {
  const [model, dimensions, count] = await Promise.all([
    table.model(),
    dimensionsOf(table),
    table.count(),
  ]);
  const fields = model?.fieldsAt([name]) ?? (await describedFields(table, name));
  const { select } = options;
  const where = codesToKeep(options);
  const names = fields.map((field) => field.name);
  for (const column of select ?? []) requireKnown('column', column, names);
  const [[$filter, ...laterFilters], derived, descriptions] = await Promise.all([
    filtersOf(table, dimensions, options),
    derivedColumns(table, dimensions, options),
    describeColumns(table, dimensions),
  ]);
  // The id shows whether pages were repeated, and the codes whether the filter was applied.
  const checked = [table.names.id, ...(where?.keys() ?? [])];
  const $select = select && [...new Set([...checked, ...select])].join(',');
  const isKey = (field: string) =>
    field === 'Measure' || dimensions.some((each) => each.name === field);
  const isPadded = (field: string) => !!options.trimText || isKey(field);
  refuseTypesOfCodes(options, (column) => column === table.names.id || isKey(column));
  const declared = markPadded(markSelected(fields, $select), isPadded);
  const url = table.urlOf(name, { $select, $filter });
  const laterUrls = laterFilters.map((later) => table.urlOf(name, { $select, $filter: later }));
  return {
    name,
    url,
    laterUrls,
    declared,
    total: count,
    // How a link spells a query is not known before one has come.
    pageRows: ($filter ?? $select) === undefined ? PAGE_ROWS[table.version] : undefined,
    repeatedRows: 'impossible',
    expectedRows: $filter === undefined ? count : undefined,
    needsTwoPasses: !!options.twoPass || !isFixed(declared),
    plan(layout) {
      const plain = planColumns(name, layout, declared, { types: options.types });
      const plan = extendPlan(plain, select, derived, descriptions);
      // Within one query, ids that ascend cannot repeat.
      const uniqueKey = laterFilters.length > 0 ? plan.uniqueKey : undefined;
      const description = textOf(table.info, 'Title');
      const checks = { idField: table.names.id, uniqueKey, where };
      return { ...plan, ...checks, table: { ...plan.table, description } };
    },
    async verify(tally) {
      await table.refuseIfRepublished();
      if (options.checkCount === false) return;
      if ($filter === undefined) return verifyCount(url, tally, count, options);
      await verifyFiltered(table, [url, ...laterUrls], tally);
      // The rows of `where` have been checked one by one.
      const rows = { rows: tally.rows, whole: count };
      if (!where) await refuseIgnoredFilter(table.session.client, url, rows);
    },
  };
}

/** Labels, periods and the checks of the rows all rely on the types of these columns. */
function refuseTypesOfCodes({ types = {} }: CbsTableOptions, isCode: (column: string) => boolean) {
  const column = Object.keys(types).find(isCode);
  if (column === undefined) return;
  const problem = `The type of "${column}" is fixed, as it identifies the rows.`;
  throw new ODataError('OPTION_INVALID', problem, 'Give types to measures only.');
}

function verifyCount(
  url: string,
  tally: PageTally,
  count: number | undefined,
  options: CbsTableOptions,
) {
  const expected = count ?? [...tally.counts][0];
  if (expected !== undefined) {
    if (tally.rows !== expected) throw countMismatch(url, tally.rows, expected);
  } else if (tally.lastId !== undefined && tally.lastId !== tally.rows - 1) {
    const problem = `The table's ids run to ${tally.lastId}, but only ${tally.rows} rows came.`;
    throw new ODataError('ROWS_MISMATCH', problem, 'Try again later.');
  } else warnOfNoCount(options);
}

/** CBS counts only whole tables, so each query is asked for a row past its end. */
async function verifyFiltered(table: CbsTable, urls: readonly string[], tally: PageTally) {
  const { client } = table.session;
  await mapConcurrently([...urls.entries()], client.concurrency, ([at, url]) =>
    refuseFurtherRow(client, url, tally.rowsByQuery[at] ?? 0),
  );
}

async function describeColumns(table: CbsTable, dimensions: readonly Dimension[]) {
  const measures = table.version === 'v3' ? await measuresOf(table) : [];
  return new Map([
    ...(table.version === 'v4' ? V4_DESCRIPTIONS : []),
    ...dimensions.map(({ name, title }) => [name, title] as const),
    ...measures.map((measure) => [measure.name, describeMeasure(measure)] as const),
  ]);
}

async function derivedColumns(
  table: CbsTable,
  dimensions: readonly Dimension[],
  { labels, periods }: CbsTableOptions,
): Promise<OutputColumn[]> {
  const derive = (source: string, suffix: string, description: string, derivation: Derivation) => {
    const column = { name: `${source}_${suffix}`, type: derivedType(derivation), description };
    return { source, derivation, column };
  };
  const label = async (source: string) =>
    derive(source, 'label', `The title of ${source}`, {
      kind: 'lookup',
      values: await titlesOf(table, source),
    });
  const columns = labels ? await Promise.all(dimensions.map(({ name }) => label(name))) : [];
  if (labels && table.version === 'v4') {
    const values = new Map((await measuresOf(table)).map(({ name, unit }) => [name, unit]));
    const unit = derive('Measure', 'unit', 'The unit of Value', { kind: 'lookup', values });
    columns.push(await label('Measure'), unit);
  }
  for (const { name } of dimensions.filter(({ kind }) => periods && kind === 'TimeDimension')) {
    for (const kind of ['start', 'end', 'frequency'] as const) {
      columns.push(derive(name, kind, PERIOD_PARTS[kind], { kind }));
    }
  }
  return columns;
}

/** Keeps the selected columns, describes them, and puts each derived one after its codes. */
function extendPlan(
  plan: DecodePlan,
  select: readonly string[] | undefined,
  derived: readonly OutputColumn[],
  descriptions: ReadonlyMap<string, string>,
): DecodePlan {
  const isKept = (name: string) => !select || select.includes(name);
  const columns = plan.columns
    .filter(({ source }) => isKept(source))
    .flatMap(({ source, column, ...rest }) => [
      { ...rest, source, column: { ...column, description: descriptions.get(source) } },
      ...derived.filter((each) => each.source === source),
    ]);
  const key = plan.table.primary_key ?? [];
  return { ...plan, columns, table: { ...plan.table, primary_key: key.every(isKept) ? key : [] } };
}
