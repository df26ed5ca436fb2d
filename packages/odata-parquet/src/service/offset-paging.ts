import { readEnvelope, SKIP_ROWS } from '../decode/envelope.ts';
import type { PageSummary } from '../decode/pages.ts';
import { hasCode } from '../errors.ts';
import type { ServiceClient } from '../fetch/client.ts';
import { hasOption, queryOption, SKIP, withOption } from '../fetch/urls.ts';
import type { Start } from '../read/pages.ts';

/** How services answer a `$skip` that they do not support, and one past their last row. */
const SKIP_UNSUPPORTED = [200, 400, 403, 404, 405, 422, 500, 501];
const PAST_THE_END = [400, 404, 416];

/**
 * Some services cut a reply short with no next link, and expect the client to page by `$skip`.
 * Unless a count shows that a page is the last, this asks whether there is a row after it.
 */
export function pageByOffset(
  client: ServiceClient,
  { url: first, total, prefer }: Start,
): Start['findNext'] {
  return async (url, page) => {
    const isFirst = url === first;
    const hasToken = hasOption(url, 'skiptoken', 'fetchxml');
    if (page.firstRow === undefined || hasToken || !(isFirst || SKIP.test(url))) return undefined;
    const end = Number(queryOption(url, 'skip') ?? 0) + page.rows;
    const wanted = Number(queryOption(url, 'top') ?? Infinity) - page.rows;
    const count = page.count ?? total;
    if (!(wanted > 0) || end >= (count ?? Infinity)) return undefined;
    const rest = wanted === Infinity ? url : withOption(url, 'top', String(wanted));
    const next = withOption(rest, 'skip', String(end));
    if (!isFirst && count !== undefined) return next;
    return (await hasOtherRow(client, next, page, { prefer, isFirst })) ? next : undefined;
  };
}

async function hasOtherRow(
  client: ServiceClient,
  url: string,
  page: PageSummary,
  { prefer, isFirst }: { prefer: Start['prefer']; isFirst: boolean },
): Promise<boolean> {
  const request = { prefer, ...(isFirst && { retries: 1 }) };
  try {
    const probe = withOption(url, 'top', '1');
    const reply = await client.get(probe, (body) => readEnvelope(body, SKIP_ROWS), request);
    // A service that ignores $skip sends its first row again.
    return reply.rows > 0 && reply.firstRow !== page.firstRow;
  } catch (error) {
    if (!hasCode(error, 'REQUEST_REFUSED', 'RESPONSE_INVALID', 'SERVICE_UNAVAILABLE')) throw error;
    const endings = isFirst ? SKIP_UNSUPPORTED : PAST_THE_END;
    if (endings.includes(Number(error.details.status))) return false;
    throw error;
  }
}
