import { type Body, blankLink, readEnvelope, SKIP_ROWS } from '../decode/envelope.ts';
import { type Decoded, type Decoding, PageDecoder, summaryOf } from '../decode/pages.ts';
import type { DecodePlan } from '../decode/plan.ts';
import type { Reader, ServiceClient } from '../fetch/client.ts';
import { mayShareBatches } from './batches.ts';
import { pagesOf, type Start } from './pages.ts';

/** In an Arrow column, of a number or a short code. */
const BYTES_PER_VALUE = 8;
/** Below this size, reading a page twice costs less than giving it a decoder and a batch. */
const SMALL_PAGE_BYTES = 128 * 1024;

/**
 * The pages, decoded as their bytes come, by a plan that was made from `$metadata` alone. Small
 * pages are only checked to be whole, and a `PartDecoder` later decodes them together.
 */
export async function* decodedPages<Slice>(
  client: ServiceClient,
  start: Start,
  plan: DecodePlan,
  keep: Decoding<Slice>['keep'],
): AsyncGenerator<Decoded<Slice>> {
  const { total = 0, pageRows } = start;
  let rows = pageRows && Math.min(pageRows, total);
  // The first page with rows is always decoded, as its properties are checked.
  let mayDefer = false;
  const open = (url: string, asked: string): Reader<Decoded<Slice>> => {
    const page = { url, mayBeSingle: start.mayBeSingle && asked === start.url };
    let decoder: PageDecoder<Slice> | undefined;
    const getDecoder = () => (decoder ??= new PageDecoder(plan, page, { rows, keep }));
    return {
      drain: (bytes) => getDecoder().drain(bytes),
      read({ body }) {
        const isSmall = !decoder && body.length < SMALL_PAGE_BYTES;
        if (isSmall && mayDefer) return undecodedPage({ ...page, body });
        const decoded = getDecoder().finish(body);
        rows = decoded.rows;
        return decoded;
      },
    };
  };
  const size = (pageRows ?? 0) * plan.columns.length * BYTES_PER_VALUE;
  const usualPage = pageRows ? { rows: pageRows, size } : undefined;
  for await (const page of pagesOf(client, start, { usualPage, open })) {
    mayDefer ||= page.rows > 0 && mayShareBatches(plan);
    yield page;
  }
}

function undecodedPage(page: Body): Decoded<never> {
  const { url, body } = page;
  const envelope = readEnvelope(page, SKIP_ROWS);
  for (const range of envelope.linkRanges) blankLink(body, range);
  return { ...summaryOf(url, envelope), slices: [], size: body.length, properties: [], json: body };
}
