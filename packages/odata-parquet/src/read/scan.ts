import {
  batchesFromIpc,
  peek,
  Spool,
  type SpoolEntry,
  type TableSource,
  withRelease,
} from '@lakekit/metadata/arrow';
import type { Part } from '../decode/pages.ts';
import { metadataOfPlan, type Plan } from '../decode/plan.ts';
import { hasCode } from '../errors.ts';
import { declaredPlan, type EntitySet, surveyedPlan, tallied } from './entity-set.ts';
import { convertParts, decodedParts, jsonParts, type Parts } from './parts.ts';
import type { Session } from './session.ts';
import { inOrder, Tally } from './tally.ts';

/** The rows of a set. The session is closed when they have been read, or are given up. */
export async function scanSet(session: Session, set: EntitySet): Promise<TableSource> {
  if (set.needsSurvey) return scanInTwoPasses(session, set);
  const plan = declaredPlan(set);
  const tally = new Tally(set.equalRows);
  try {
    const pages = decodedParts(session, set, { plan, format: 'ipc' });
    // The first page may show that the schema does not hold, while there is still time.
    const { all } = await peek(tallied(session, set, pages, tally));
    return sourceOf(
      plan,
      all,
      () => set.verify(tally),
      () => session.close(),
    );
  } catch (error) {
    if (!hasCode(error, 'SCHEMA_CHANGED')) throw error;
    return scanInTwoPasses(session, set);
  }
}

async function scanInTwoPasses(session: Session, set: EntitySet): Promise<TableSource> {
  const store = new SpooledParts();
  try {
    const tally = new Tally(set.equalRows);
    for await (const part of tallied(session, set, jsonParts(session, set), tally)) {
      await store.add(part);
    }
    await set.verify(tally);
    const plan = await surveyedPlan(set, () => store.parts());
    const parts = inOrder(convertParts(session, store.parts(), { plan, format: 'ipc' }));
    const release = () => Promise.all([store.close(), session.close()]);
    return sourceOf(plan, parts, async () => {}, release);
  } catch (error) {
    await store.close();
    throw error;
  }
}

function sourceOf(plan: Plan, parts: Parts, verify: () => Promise<void>, release: () => unknown) {
  async function* batches() {
    for await (const { bytes } of parts) yield* batchesFromIpc(bytes);
    await verify();
  }
  return { metadata: metadataOfPlan(plan), batches: withRelease(batches(), release) };
}

class SpooledParts {
  readonly #spool = new Spool();
  readonly #entries: { part: Omit<Part, 'bytes'>; entry: SpoolEntry }[] = [];

  async add({ bytes, ...part }: Part): Promise<void> {
    this.#entries.push({ part, entry: await this.#spool.write(bytes) });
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
