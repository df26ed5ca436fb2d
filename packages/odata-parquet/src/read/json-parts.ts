import { KeyReader } from '@lakekit/metadata/internal/json';
import { OPEN_OBJECT } from '@lakekit/metadata/internal/json-syntax';
import type { RecordSink } from '@lakekit/metadata/json';
import type { RecordBatch } from 'apache-arrow';
import { type Body, blankLink, readEnvelope, SKIP_ROWS } from '../decode/envelope.ts';
import { type PageSummary, summaryOf } from '../decode/pages.ts';
import type { ServiceClient } from '../fetch/client.ts';
import { linkLoop } from '../fetch/follow-links.ts';
import type { Response } from '../fetch/transport.ts';
import type { Field } from '../schema/shape.ts';
import { PageTally } from '../verify/page-tally.ts';
import { completeExpansions } from './expansions.ts';
import { pagesOf, type Start } from './pages.ts';

const MAX_EXPANSION_DEPTH = 16;

/** A page in the form in which it is kept. */
export interface Part extends PageSummary {
  readonly format: 'json' | 'ipc' | 'parquet';
  readonly bytes: Uint8Array;
  /** Its rows, if they are still in memory. */
  readonly batches?: readonly RecordBatch[];
}

export type Parts = AsyncIterable<Part> | Iterable<Part>;

/** The pages as JSON, each checked to be whole. */
export async function* jsonParts(
  client: ServiceClient,
  start: Start,
  depth = 0,
): AsyncGenerator<Part> {
  if (depth > MAX_EXPANSION_DEPTH) throw linkLoop(start.url, 'is expanded within itself');
  let needsProperties = start.checkProperties !== undefined;
  const open = (url: string, asked: string) => ({
    read({ body }: Response) {
      const page = { url, body, mayBeSingle: start.mayBeSingle && asked === start.url };
      const names = new Set<string>();
      const envelope = readEnvelope(page, needsProperties ? collectKeys(names) : SKIP_ROWS);
      for (const range of envelope.linkRanges) blankLink(body, range);
      const held = { page, context: envelope.context, size: body.length, properties: [...names] };
      return { ...summaryOf(url, envelope), ...held };
    },
  });
  const fetchRows = async (url: string, declared: readonly Field[]) => {
    const parts = await collect(
      jsonParts(client, { url, declared, prefer: start.prefer }, depth + 1),
    );
    return parts.flatMap((part) => rowTexts(bodyOf(part)));
  };
  const expansions = { declared: start.declared ?? [], fetchRows, concurrency: client.concurrency };
  for await (const { page, context, size, properties, ...summary } of pagesOf(client, start, {
    open,
  })) {
    needsProperties &&= summary.rows === 0;
    const rows = await start.rewriteRows?.(page);
    const rewritten = rows ? { url: page.url, body: pageOfRows(rows, context) } : page;
    yield { ...summary, format: 'json', bytes: await completeExpansions(rewritten, expansions) };
  }
}

function collectKeys(names: Set<string>): RecordSink {
  const keys = new KeyReader((name) => names.add(name));
  return {
    read(cursor) {
      if (cursor.peek() !== OPEN_OBJECT) return cursor.skipValue();
      for (let key = keys.first(cursor); key; key = keys.next(cursor, key)) cursor.skipValue();
    },
  };
}

function pageOfRows(rows: readonly Uint8Array[], context: string | undefined): Buffer {
  const start = Buffer.from(`{"@context":${JSON.stringify(context ?? null)},"value":[`);
  const comma = Buffer.from(',');
  return Buffer.concat([start, ...rows.flatMap((row) => [comma, row]).slice(1), Buffer.from(']}')]);
}

/** A page that has been through `jsonParts`, so that its form is known good. */
export function bodyOf({ url, bytes }: Part): Body {
  return { url, body: bytes, mayBeSingle: true };
}

/** Holds a whole set in memory. */
export async function collect(parts: Parts): Promise<Part[]> {
  const tally = new PageTally('unlikely');
  const all: Part[] = [];
  for await (const part of parts) {
    tally.add(part);
    all.push(part);
  }
  return all;
}

export function rowTexts(page: Body): string[] {
  const texts: string[] = [];
  readEnvelope(page, { read: (cursor) => void texts.push(cursor.readSource()) });
  return texts;
}

/** For the sets that describe a table. Numbers become doubles. */
export function plainRows(parts: readonly Part[]): Record<string, unknown>[] {
  return parts.flatMap((part) => rowTexts(bodyOf(part))).map((text) => JSON.parse(text));
}
