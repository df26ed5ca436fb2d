import type { PageSummary } from '../decode/pages.ts';
import { idsOutOfOrder } from '../decode/slices.ts';
import { linkLoop } from '../fetch/follow-links.ts';
import { SKIP } from '../fetch/urls.ts';

/** A service may send some pages with no rows and a link, but not without end. */
const MAX_EMPTY_PAGES = 10_000;

/** Whether equal rows can occur. A key rules them out, and `$select` makes them common. */
export type RepeatedRows = 'impossible' | 'unlikely' | 'usual';

/** How many pages may start with the row that an earlier one started with. */
const MAX_REPEATS = { impossible: 0, unlikely: 100, usual: Infinity };

/** Counts the pages and rows so far, and refuses a page that repeats or overlaps an earlier one. */
export class PageTally {
  rows = 0;
  pages = 0;
  /** The rows of each query so far. */
  readonly rowsByQuery = [0];
  lastId: number | undefined;
  /** The counts of the whole set that pages gave. */
  readonly counts = new Set<number>();
  /** Whether pages were asked for by position, which shifts when a row is added or removed. */
  isByOffset = false;
  /** Of the latest page. */
  deltaLink: string | undefined;
  readonly #firstRows = new Set<string>();
  #repeatsLeft: number;
  #emptyPages = 0;

  constructor(repeatedRows: RepeatedRows) {
    this.#repeatsLeft = MAX_REPEATS[repeatedRows];
  }

  add(page: PageSummary): void {
    const { url, next, rows, firstRow, ids, count } = page;
    if (ids && this.lastId !== undefined && ids[0] <= this.lastId) {
      throw idsOutOfOrder(url, this.lastId, ids[0]);
    }
    if (firstRow !== undefined) this.#refuseRepeat(firstRow, url);
    this.#emptyPages = rows === 0 ? this.#emptyPages + 1 : 0;
    if (this.#emptyPages > MAX_EMPTY_PAGES) {
      throw linkLoop(url, `follows ${MAX_EMPTY_PAGES} empty pages`);
    }
    if (count !== undefined) this.counts.add(count);
    this.deltaLink = page.deltaLink;
    this.lastId = page.endsQuery ? undefined : (ids?.[1] ?? this.lastId);
    this.rows += rows;
    this.rowsByQuery.push((this.rowsByQuery.pop() ?? 0) + rows);
    if (page.endsQuery) this.rowsByQuery.push(0);
    this.pages++;
    this.isByOffset ||= SKIP.test(next ?? '');
  }

  /** A service that ignores its own links sends one page under ever new URLs. */
  #refuseRepeat(firstRow: string, url: string): void {
    if (this.#firstRows.has(firstRow) && this.#repeatsLeft-- === 0) {
      throw linkLoop(url, 'starts with a row that came before');
    }
    this.#firstRows.add(firstRow);
  }
}
