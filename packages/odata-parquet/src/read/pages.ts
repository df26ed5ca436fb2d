import type { Body } from '../decode/envelope.ts';
import type { PageSummary } from '../decode/pages.ts';
import type { ServiceClient } from '../fetch/client.ts';
import { followLinks, type Linked, type Walk } from '../fetch/follow-links.ts';
import type { Field } from '../schema/shape.ts';

/** Where the pages of a set start, and how they are read. */
export interface Start {
  readonly url: string;
  /** Further queries, whose rows come after those of `url`. */
  readonly laterUrls?: readonly string[] | undefined;
  readonly declared?: readonly Field[] | undefined;
  /** For the Prefer header of each page. */
  readonly prefer?: readonly string[] | undefined;
  /** The first page may be one entity. */
  readonly mayBeSingle?: boolean | undefined;
  /** How many rows there are at most, if known. */
  readonly total?: number | undefined;
  /** The rows of a full page, if the service is known to send that many and to link by `$skip`. */
  readonly pageRows?: number | undefined;
  /** Where to go on if the service gives no next links. */
  readonly findNext?: Walk<PageSummary>['findNext'];
  /** Is shown the properties of the first page that has rows, before that page is used. */
  readonly checkProperties?: ((names: readonly string[]) => void) | undefined;
  /** Gives the JSON to use in place of a page's rows. Only a read in two passes applies it. */
  readonly rewriteRows?: ((page: Body) => Promise<Uint8Array[]>) | undefined;
}

export interface ReadPage extends PageSummary, Linked {
  /** The properties that at least one row had. */
  readonly properties: readonly string[];
}

/** The pages of every query of a set, in order. */
export async function* pagesOf<Page extends ReadPage>(
  client: ServiceClient,
  start: Start,
  reading: Pick<Walk<Page>, 'open' | 'usualPage'>,
): AsyncGenerator<Page> {
  const { total: rows, prefer, findNext } = start;
  const urls = [start.url, ...(start.laterUrls ?? [])];
  let hasHadRows = false;
  for (const [index, url] of urls.entries()) {
    const next = urls[index + 1];
    for await (const page of followLinks<Page>(client, {
      ...reading,
      url,
      rows,
      prefer,
      findNext,
    })) {
      if (page.rows > 0 && !hasHadRows) start.checkProperties?.(page.properties);
      hasHadRows ||= page.rows > 0;
      yield next && !page.next ? { ...page, next, endsQuery: true } : page;
    }
  }
}

/** Where to go on after these pages. Undefined if they are all. */
export function startAfter(start: Start, pages: readonly PageSummary[]): Start | undefined {
  if (pages.length === 0) return start;
  const url = pages.at(-1)?.next;
  if (url === undefined) return undefined;
  const laterUrls = start.laterUrls?.slice(pages.filter((page) => page.endsQuery).length);
  const checkProperties = pages.some((page) => page.rows > 0) ? undefined : start.checkProperties;
  return { ...start, url, laterUrls, checkProperties, mayBeSingle: false, pageRows: undefined };
}
