// Which writes must not be under way at once, and how one waits for another. Each side puts its
// marker and then lists the markers, so at least one of two rivals sees the other.
import { optionName } from '@lakekit/metadata/internal/runtime';
import { waitBeforeRetry } from '@lakekit/metadata/internal/storage';
import { DatasetError } from '../../errors.ts';
import { type CommitOptions, leaseMsOf } from '../../options.ts';
import type { Store } from '../../store/store.ts';
import { type CommitState, type OpenWrite, readCommitState } from './commit-state.ts';
import type { Claim } from './markers.ts';
import { isDue } from './recover.ts';
import { settleWrites } from './settle.ts';

const DEFAULT_WAIT_SECONDS = 900;

export type RivalTest = (other: OpenWrite) => boolean;

function hasClaim({ claims }: OpenWrite, wanted: Claim['kind']): boolean {
  return claims.some(([kind]) => kind === wanted);
}

/** Appends run side by side, and all other writes queue. So do two runs of one job. */
export function rivalsAtStart(kind: string, keyHash: string | undefined): RivalTest {
  return (other) =>
    (kind !== 'append' && other.open.kind !== 'append') ||
    (keyHash !== undefined && other.open.keyHash === keyHash) ||
    hasClaim(other, 'breaks');
}

/** Columns may be added beside writes that keep the schema, but two additions could clash. */
export function rivalsOfSchemaChange(kind: string, claim: Claim): RivalTest {
  const clashes = ({ claims }: OpenWrite) =>
    claims.some(([other, to]) => other !== 'keys' && to !== claim.to);
  return (other) => {
    // Any other write that queues is only asking for its turn, and will give way.
    if (kind !== 'append' && other.open.kind !== 'append') return false;
    return claim.kind === 'breaks' || clashes(other);
  };
}

export const isCheckingKeys: RivalTest = (other) => hasClaim(other, 'keys');

/** An upsert that breaks the schema waits for the appends, and then looks at their rows. */
export const rivalsOfKeyCheck: RivalTest = (other) =>
  isCheckingKeys(other) || (other.open.kind === 'upsert' && !hasClaim(other, 'breaks'));

/** The waiting of one write, all of which counts towards `waitSeconds`. */
export class RivalWatch {
  readonly #store: Store;
  readonly #options: CommitOptions;
  #waitedMs = 0;
  #collisions = 0;

  constructor(store: Store, options: CommitOptions) {
    this.#store = store;
    this.#options = options;
  }

  /** Settles the rivals that have ended or died, waits for the others, and returns what it saw last. */
  async untilGone(isRival: RivalTest, ownId?: string): Promise<CommitState> {
    const store = this.#store;
    for (let attempt = 0; ; attempt++) {
      const state = await readCommitState(store);
      const rivals = state.openWrites.filter((write) => write.id !== ownId && isRival(write));
      if (rivals.length === 0) return state;
      const due = rivals.filter((write) => isDue(write, this.#options));
      const live = rivals.find((write) => !due.includes(write));
      // A write that has only just ended is quicker to finish by itself.
      const isFinishing =
        attempt < 4 && due.some(({ silentFor }) => silentFor < leaseMsOf(this.#options));
      if (!isFinishing) await settleWrites(store, due);
      if (live) await this.#pause(live.id, attempt);
      else if (isFinishing) await waitBeforeRetry(attempt, this.#options.signal);
    }
  }

  /** After giving way. Two writes may both have done so, and a random pause sets them apart. */
  async beforeRetry(isRival: RivalTest, ownId?: string): Promise<CommitState> {
    await waitBeforeRetry(Math.min(this.#collisions++, 4), this.#options.signal);
    return this.untilGone(isRival, ownId);
  }

  async #pause(id: string, attempt: number): Promise<void> {
    const [{ url }, options] = [this.#store, this.#options];
    if (this.#waitedMs >= 1000 * (options.waitSeconds ?? DEFAULT_WAIT_SECONDS)) {
      const problem = `Another write (${id}) is still under way in ${url}.`;
      const remedy = `Nothing was written. Try again when it has ended, or raise ${optionName('waitSeconds')}.`;
      throw new DatasetError('DATASET_BUSY', problem, remedy, { details: { id, url } });
    }
    const done = Math.round(this.#waitedMs / 1000);
    options.onProgress?.({ phase: 'waiting for another write', done, unit: 'seconds' });
    const started = performance.now();
    await waitBeforeRetry(attempt, options.signal);
    this.#waitedMs += performance.now() - started;
  }
}
