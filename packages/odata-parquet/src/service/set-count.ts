import { optionName } from '@lakekit/metadata/internal/runtime';
import type { PageSummary } from '../decode/pages.ts';
import { hasCode, ODataError } from '../errors.ts';
import type { ServiceClient } from '../fetch/client.ts';
import { linkLoop } from '../fetch/follow-links.ts';
import {
  type FilterForm,
  hasOption,
  pathSegments,
  queryOption,
  showUrl,
  withFilterOnly,
} from '../fetch/urls.ts';
import { countMismatch, fetchCount, warnOfNoCount } from '../verify/count.ts';
import type { PageTally } from '../verify/page-tally.ts';
import { refuseFurtherRow, refuseIgnoredFilter } from '../verify/probes.ts';

/** With one of these, the set's own `$count` says nothing about the result. */
const NARROWING_OPTIONS = ['search', 'apply', 'skiptoken', 'fetchxml'];
/** A count that is a multiple of this may be a limit: Dataverse stops counting at 500 or 5,000. */
const LIMIT_STEP = 500;
/** Links that go on past twice the count and this many more rows are taken to have no end. */
const SPARE_ROWS = 1000;

interface Totals {
  readonly total?: number | undefined;
  readonly whole?: number | undefined;
}

/** Checks the rows of an entity set against the counts that its service gives. */
export class SetCount {
  /** The answer of `$count` before the first page. */
  readonly total: number | undefined;
  /** The same without the URL's filter. */
  readonly #whole: number | undefined;
  readonly #client: ServiceClient;
  readonly #url: string;

  private constructor(client: ServiceClient, url: string, { total, whole }: Totals) {
    this.#client = client;
    this.#url = url;
    this.total = total;
    this.#whole = whole;
  }

  static async fetch(client: ServiceClient, url: string): Promise<SetCount> {
    return new SetCount(client, url, await fetchTotals(client, url));
  }

  get expectedRows(): number | undefined {
    return this.total === undefined ? undefined : this.#rowsAskedFor(this.total, 0);
  }

  checkPage({ url, next, hasMore }: PageSummary, tally: PageTally): void {
    if (this.#client.options.checkCount === false) return;
    if (hasMore && next === undefined) throw unlinkedRows(url, tally.rows);
    const counts = this.#countsOf(tally);
    const isFarPast = (count: number) => !mayBeLimit(count) && tally.rows > count * 2 + SPARE_ROWS;
    if (next === undefined || counts.length === 0 || !counts.every(isFarPast)) return;
    throw linkLoop(next, `follows ${tally.rows} rows, although the service counts ${counts[0]}`);
  }

  async verify(tally: PageTally): Promise<void> {
    if (this.#client.options.checkCount === false) return;
    await this.#verifyFilter(tally.rows);
    await this.#verifyCount(tally);
  }

  async #verifyFilter(rows: number): Promise<void> {
    const isPartOfResult = hasOption(this.#url, ...NARROWING_OPTIONS, 'skip') || rows === this.#top;
    if (!hasOption(this.#url, 'filter') || isPartOfResult) return;
    const whole = this.#whole;
    const mayBeLarger = whole !== undefined && mayBeLimit(whole) && rows >= whole;
    const counts = { rows, whole: mayBeLarger ? undefined : whole };
    await refuseIgnoredFilter(this.#client, this.#url, counts);
  }

  /**
   * A live set may grow or shrink meanwhile, so the rows must lie between the counts that it gave.
   * Under `$skip` such a change repeats or drops other rows, so there they must equal the first.
   */
  async #verifyCount(tally: PageTally): Promise<void> {
    const { rows, isByOffset } = tally;
    const given = this.#countsOf(tally);
    const counts = given.map((count) => this.#rowsAskedFor(count, rows));
    const [first] = counts;
    if (first === undefined) return this.#verifyWithoutCount(tally);
    if (first === rows) return;
    if (isByOffset) throw countMismatch(this.#url, rows, first);
    if (rows > first && given.every(mayBeLimit)) return this.#verifyWithoutCount(tally);
    const isWithin = () =>
      counts.some((each) => each <= rows) && counts.some((each) => each >= rows);
    if (isWithin()) return;
    const { total: after } = await fetchTotals(this.#client, this.#url);
    if (after !== undefined && after !== this.total) counts.push(this.#rowsAskedFor(after, rows));
    if (!isWithin()) throw countMismatch(this.#url, rows, first);
  }

  async #verifyWithoutCount({ rows, pages }: PageTally): Promise<void> {
    const hasPosition = hasOption(this.#url, 'skiptoken', 'fetchxml');
    // After a single page, a further row has been asked for already.
    if (pages > 1 && !hasPosition) await refuseFurtherRow(this.#client, this.#url, rows);
    warnOfNoCount(this.#client.options);
  }

  get #top(): number {
    return Number(queryOption(this.#url, 'top') ?? Infinity);
  }

  #countsOf({ counts }: PageTally): number[] {
    if (hasOption(this.#url, 'skiptoken')) return [];
    return counts.size > 0 || this.total === undefined ? [...counts] : [this.total];
  }

  /** A count is of the whole set. More rows than `$top` show that it is a page size, as in Graph. */
  #rowsAskedFor(count: number, rows: number): number {
    const afterSkip = Math.max(count - Number(queryOption(this.#url, 'skip') ?? 0), 0);
    return rows > this.#top ? afterSkip : Math.min(afterSkip, this.#top);
  }
}

function mayBeLimit(count: number): boolean {
  return count > 0 && count % LIMIT_STEP === 0;
}

/** Some services count the whole set whatever the filter, and such a count is not used. */
async function fetchTotals(client: ServiceClient, url: string): Promise<Totals> {
  if (hasOption(url, ...NARROWING_OPTIONS)) return {};
  const path = ['', ...pathSegments(url), '$count'].join('/');
  const count = (form: FilterForm) => fetchTotal(client, withFilterOnly(url, path, form));
  if (!hasOption(url, 'filter')) return { total: await count('none') };
  const [total, whole] = await Promise.all([count('same'), count('none')]);
  if (total === undefined || total === 0 || total < (whole ?? 0)) return { total, whole };
  return { total: (await count('opposite')) === 0 ? total : undefined, whole };
}

/** Many services have no `$count`, and refuse it with any status, so it is not insisted on. */
function fetchTotal(client: ServiceClient, countUrl: string): Promise<number | undefined> {
  return fetchCount(client, countUrl, { retries: 1 }).catch((error) => {
    if (hasCode(error, 'SERVICE_UNAVAILABLE', 'CONNECTION_FAILED')) return undefined;
    throw error;
  });
}

function unlinkedRows(url: string, rows: number): ODataError {
  const problem = `${showUrl(url)} says that it has more than these ${rows} rows, but gives no link to them.`;
  const remedy = `Write the query with $select and $filter instead of fetchXml. If you want only this page, pass ${optionName('checkCount', false)}.`;
  return new ODataError('ROWS_MISMATCH', problem, remedy, { details: { url: showUrl(url), rows } });
}
