import type { Compression } from '@lakekit/metadata/parquet';
import { type Body, readEnvelope, SKIP_ROWS } from '../decode/envelope.ts';
import type { Conversion, Part } from '../decode/pages.ts';
import type { Plan } from '../decode/plan.ts';
import { followLinks, linkLoop } from '../fetch/follow-links.ts';
import type { Response } from '../fetch/transport.ts';
import { completeExpansions } from './expansions.ts';
import type { Session } from './session.ts';
import { Tally } from './tally.ts';

/** Small pages are decoded together up to this size, which makes one row group. */
const BUNDLE_BYTES = 8 * 1024 * 1024;
const MAX_EXPANSION_DEPTH = 16;

/** Where the pages of a set start. */
export interface Start {
  readonly url: string;
  /** The first page may be one entity. */
  readonly mayBeSingle?: boolean | undefined;
  /** How many rows there are at most, if known. */
  readonly total?: number | undefined;
}

export type Parts = AsyncIterable<Part> | Iterable<Part>;

/** The pages as JSON, each checked to be whole. */
export async function* jsonParts(session: Session, start: Start, depth = 0): AsyncGenerator<Part> {
  if (depth > MAX_EXPANSION_DEPTH) throw linkLoop(start.url, 'is expanded within itself');
  const read = ({ url, body }: Response, asked: string) => {
    const page = { url, body, mayBeSingle: start.mayBeSingle && asked === start.url };
    return { ...readEnvelope(page, SKIP_ROWS), page };
  };
  const fetchRest = async (url: string) =>
    rowTexts(await collect(jsonParts(session, { url }, depth + 1)));
  const pages = followLinks(session.client, { url: start.url, rows: start.total, read });
  for await (const { page, rows, firstRow, next, count } of pages) {
    const bytes = await completeExpansions(page, fetchRest);
    yield { url: page.url, next, rows, firstRow, count, format: 'json', bytes };
  }
}

/** The pages decoded as they come, by a plan that none of them has confirmed yet. */
export function decodedParts(
  session: Session,
  start: Start,
  conversion: Pick<Conversion, 'plan' | 'format' | 'compression'>,
): AsyncGenerator<Part> {
  let rows: number | undefined;
  const read = async ({ url, body }: Response, asked: string) => {
    const pages = [{ url, body, mayBeSingle: start.mayBeSingle && asked === start.url }];
    const { part, spent } = await session.converter.convert({
      ...conversion,
      pages,
      rows,
      isTentative: true,
    });
    session.client.buffers.giveBack(spent);
    rows = part.rows;
    return part;
  };
  return followLinks(session.client, { url: start.url, rows: start.total, read });
}

/** Gives every part in `format`, in order. Runs of JSON pages are converted side by side. */
export async function* convertParts(
  session: Session,
  parts: Parts,
  target: { plan: Plan; format: 'ipc' | 'parquet'; compression?: Compression | undefined },
): AsyncGenerator<Part> {
  const pending: Promise<Part>[] = [];
  for await (const bundle of bundlesOf(parts)) {
    session.client.signal.throwIfAborted();
    const rows = bundle.reduce((sum, part) => sum + part.rows, 0);
    const [first] = bundle;
    const converted =
      first && first.format !== 'json'
        ? Promise.resolve(first)
        : session.converter
            .convert({ ...target, rows, pages: bundle.map(bodyOf) })
            .then(({ part }) => part);
    // It is awaited in its turn.
    converted.catch(() => {});
    pending.push(converted);
    if (pending.length >= session.converter.capacity)
      yield await (pending.shift() as Promise<Part>);
  }
  for (const converted of pending) yield await converted;
}

/** Runs of JSON pages, and each other part by itself. */
async function* bundlesOf(parts: Parts): AsyncGenerator<Part[]> {
  let bundle: Part[] = [];
  let bytes = 0;
  for await (const part of parts) {
    const fits = part.format === 'json' && bytes + part.bytes.length <= BUNDLE_BYTES;
    if (bundle.length > 0 && !(fits && bundle[0]?.format === 'json')) {
      yield bundle;
      bundle = [];
      bytes = 0;
    }
    bundle.push(part);
    bytes += part.bytes.length;
  }
  yield bundle;
}

/** A page that has been through `jsonParts` or `decodedParts`, so that its form is known good. */
export function bodyOf({ url, bytes }: Part): Body {
  return { url, body: bytes, mayBeSingle: true };
}

/** Holds a whole set in memory. */
export async function collect(parts: Parts): Promise<Part[]> {
  const tally = new Tally('unlikely');
  const all: Part[] = [];
  for await (const part of parts) {
    tally.add(part);
    all.push(part);
  }
  return all;
}

function rowTexts(parts: readonly Part[]): string[] {
  const texts: string[] = [];
  for (const part of parts) {
    readEnvelope(bodyOf(part), { read: (cursor) => void texts.push(cursor.readSource()) });
  }
  return texts;
}

/** For the sets that describe a table. Numbers become doubles. */
export function plainRows(parts: readonly Part[]): Record<string, unknown>[] {
  return rowTexts(parts).map((text) => JSON.parse(text));
}
