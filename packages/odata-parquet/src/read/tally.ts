import { idsOutOfOrder, type Part } from '../decode/pages.ts';
import { absentIfRefused, ODataError } from '../errors.ts';
import type { RequestOptions, ServiceClient } from '../fetch/client.ts';
import { linkLoop } from '../fetch/follow-links.ts';
import { showUrl } from '../fetch/urls.ts';

/** A service may send some pages with no rows and a link, but not without end. */
const MAX_EMPTY_PAGES = 10_000;

/** What has come so far. It refuses a part that cannot follow the one before it. */
export class Tally {
  rows = 0;
  pages = 0;
  lastId: number | undefined;
  /** The counts of the whole set that pages gave. */
  readonly counts = new Set<number>();
  #emptyPages = 0;

  add({ url, rows, ids, count }: Omit<Part, 'bytes'>): void {
    if (ids && this.lastId !== undefined && ids[0] <= this.lastId) {
      throw idsOutOfOrder(url, this.lastId, ids[0]);
    }
    this.#emptyPages = rows === 0 ? this.#emptyPages + 1 : 0;
    if (this.#emptyPages > MAX_EMPTY_PAGES) {
      throw linkLoop(url, `follows ${MAX_EMPTY_PAGES} empty pages`);
    }
    if (count !== undefined) this.counts.add(count);
    this.lastId = ids?.[1] ?? this.lastId;
    this.rows += rows;
    this.pages++;
  }
}

export function countMismatch(url: string, rows: number, count: number): ODataError {
  const problem = `${showUrl(url)} gave ${rows} rows, but the service counts ${count}.`;
  const remedy = 'Try again. If the count is known to be wrong, turn off checkCount.';
  const details = { url: showUrl(url), rows, count };
  return new ODataError('ROWS_MISMATCH', problem, remedy, { details });
}

/** The answer of a `$count` URL, if the service has one. */
export function fetchCount(client: ServiceClient, url: string, options: RequestOptions = {}) {
  const read = ({ body }: { body: Buffer }) => {
    const text = body.toString('utf8', 0, 100).trim();
    return /^\d+$/.test(text) ? Number(text) : undefined;
  };
  return client.get(url, read, { ...options, accept: 'text/plain, */*' }).catch(absentIfRefused);
}

/** Ids are only known once the pages are decoded. */
export async function* inOrder(parts: AsyncIterable<Part>): AsyncGenerator<Part> {
  const tally = new Tally();
  for await (const part of parts) {
    tally.add(part);
    yield part;
  }
}
