import type { TableSource } from '@lakekit/metadata/arrow';
import { peek, Spool, type SpoolEntry, withRelease } from '@lakekit/metadata/internal/columns';
import type { RecordBatch } from 'apache-arrow';
import type { Decoded } from '../decode/pages.ts';
import { type DecodePlan, metadataOfPlan } from '../decode/plan.ts';
import { explainFullTemp, hasCode } from '../errors.ts';
import type { ServiceClient } from '../fetch/client.ts';
import { PageTally } from '../verify/page-tally.ts';
import { PartDecoder } from './batches.ts';
import { decodedPages } from './decoded-pages.ts';
import { declaredPlan, type EntitySet, inferredPlan, tallied } from './entity-set.ts';
import { jsonParts, type Part } from './json-parts.ts';

const NO_BYTES = { format: 'ipc', bytes: new Uint8Array(0) } as const;

/** The rows of a set. The client is closed when they have been read, or are given up. */
export async function scanSet(client: ServiceClient, set: EntitySet): Promise<TableSource> {
  if (set.needsTwoPasses) return scanInTwoPasses(client, set);
  const plan = declaredPlan(set);
  const tally = new PageTally(set.repeatedRows);
  try {
    const pages = decodedPages(client, set, plan, (batch) => batch);
    // The first rows may show that the schema does not hold, while it can still change.
    const { all } = await peek(
      batchesOf(client, plan, tallied(client, set, partsOf(pages), tally)),
    );
    return sourceOf(plan, all, () => client.close());
  } catch (error) {
    if (!hasCode(error, 'SCHEMA_CHANGED')) throw error;
    return scanInTwoPasses(client, set);
  }
}

async function scanInTwoPasses(client: ServiceClient, set: EntitySet): Promise<TableSource> {
  const store = new SpooledParts();
  try {
    const tally = new PageTally(set.repeatedRows);
    for await (const part of tallied(client, set, jsonParts(client, set), tally)) {
      await store.add(part);
    }
    const plan = await inferredPlan(set, store.parts(), () => store.parts());
    const batches = batchesOf(client, plan, store.parts());
    return sourceOf(plan, batches, () => Promise.all([store.close(), client.close()]));
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** These parts are never saved, so they need bytes only if they have no batches. */
async function* partsOf(pages: AsyncIterable<Decoded>): AsyncGenerator<Part> {
  for await (const page of pages) {
    const form = page.json ? { format: 'json' as const, bytes: page.json } : NO_BYTES;
    yield { ...page, ...form, batches: page.slices };
  }
}

async function* batchesOf(client: ServiceClient, plan: DecodePlan, parts: AsyncIterable<Part>) {
  const decoder = new PartDecoder(plan);
  for await (const part of parts) {
    client.signal.throwIfAborted();
    yield* decoder.add(part);
  }
  yield* decoder.finish();
}

function sourceOf(plan: DecodePlan, batches: AsyncIterable<RecordBatch>, release: () => unknown) {
  return { metadata: metadataOfPlan(plan), batches: withRelease(batches, release) };
}

class SpooledParts {
  readonly #spool = new Spool();
  readonly #entries: { part: Omit<Part, 'bytes'>; entry: SpoolEntry }[] = [];

  async add({ bytes, ...part }: Part): Promise<void> {
    const entry = await this.#spool.write(bytes).catch(explainFullTemp);
    this.#entries.push({ part, entry });
  }

  async *parts(): AsyncGenerator<Part> {
    for (const { part, entry } of this.#entries) {
      yield { ...part, bytes: await this.#spool.read(entry) };
    }
  }

  close(): Promise<void> {
    return this.#spool.close();
  }
}
