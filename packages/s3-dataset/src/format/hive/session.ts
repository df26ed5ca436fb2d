import { awaitedLater } from '@lakekit/metadata/internal/runtime';
import { hashOfIdempotencyKey } from '../idempotency-key.ts';
import type { Snapshot, WriteRequest } from '../table.ts';
import { type CommitState, hasCommitsSince, isReplacing, readCommitState } from './commit-state.ts';
import type { Dataset } from './dataset.ts';
import type { Claim, WriteKind } from './markers.ts';
import {
  isCheckingKeys,
  type RivalTest,
  RivalWatch,
  rivalsAtStart,
  rivalsOfKeyCheck,
  rivalsOfSchemaChange,
} from './rivals.ts';
import { HiveSnapshot, type ListedSnapshot, snapshotForWriting } from './snapshot.ts';
import { type Ending, Transaction } from './transaction.ts';

/** Thrown to take the write back, and start it again once its rivals have gone. */
export class GiveWay {
  readonly isRival: RivalTest;

  constructor(isRival: RivalTest = () => false) {
    this.isRival = isRival;
  }
}

function kindOf({ operation, ifVersion }: WriteRequest): WriteKind {
  if (operation === 'append') return ifVersion === undefined ? 'append' : 'guarded';
  return operation === 'upsert' || operation === 'drop' ? operation : 'replace';
}

/** Gets one write its turn among the others, and keeps it. */
export class WriteSession {
  readonly dataset: Dataset;
  readonly request: WriteRequest;
  readonly keyHash: string | undefined;
  /** The present attempt, and the markers as it last saw them. Both are set inside `run`. */
  transaction!: Transaction;
  state!: CommitState;
  #kind: WriteKind;
  readonly #watch: RivalWatch;
  #isDecided = false;

  constructor(dataset: Dataset, request: WriteRequest) {
    const key = request.idempotencyKey;
    this.dataset = dataset;
    this.request = request;
    this.keyHash = key === undefined ? undefined : hashOfIdempotencyKey(key);
    this.#kind = kindOf(request);
    this.#watch = new RivalWatch(dataset.store, request);
  }

  /**
   * Calls `work` once it is this write's turn. The write is taken back unless `work` commits.
   *
   * @param markers A listing that was made a moment ago.
   */
  async run<Result>(
    markers: CommitState,
    work: (snapshot: ListedSnapshot) => Promise<Result>,
  ): Promise<Result> {
    for (let before = markers; ; ) {
      try {
        return await this.#attempt(before, work);
      } catch (error) {
        if (!(error instanceof GiveWay)) throw error;
        before = await this.#watch.beforeRetry(error.isRival);
      }
    }
  }

  async takeSnapshot(before?: CommitState, opening?: Promise<unknown>): Promise<ListedSnapshot> {
    const snapshot = await snapshotForWriting(this.dataset, this.request, { before, opening });
    this.state = snapshot.view.after;
    return snapshot;
  }

  /** Announces a change of schema, and returns the markers once no rival is left. */
  async claimSchema(claim: Claim): Promise<CommitState> {
    if (claim.kind === 'breaks' && !isReplacing(this.#kind)) {
      // An append that changes a column's type writes the older files again.
      this.#kind = 'replace';
      throw new GiveWay();
    }
    const isRival = rivalsOfSchemaChange(this.#kind, claim);
    await this.transaction.claim(claim);
    if (this.#kind !== 'append') {
      this.state = await this.#watch.untilGone(isRival, this.transaction.id);
      return this.state;
    }
    this.state = await readCommitState(this.dataset.store);
    if (this.#hasRival(isRival)) throw new GiveWay(isRival);
    return this.state;
  }

  /** Shows `check` the files that came since the snapshot. No other keys come until the commit. */
  async checkNewFiles(
    snapshot: ListedSnapshot,
    check: (added: Snapshot) => Promise<void>,
  ): Promise<void> {
    for (;;) {
      const withdraw = await this.transaction.claim({ kind: 'keys' });
      this.state = await readCommitState(this.dataset.store);
      if (!this.#hasRival(rivalsOfKeyCheck)) break;
      await withdraw();
      await this.#watch.beforeRetry(rivalsOfKeyCheck, this.transaction.id);
    }
    if (!hasCommitsSince(snapshot.view.before, this.state)) return;
    const known = new Set(snapshot.all.map(({ key }) => key));
    const { all, schema } = await this.takeSnapshot(this.state);
    const added = all.filter(({ key }) => !known.has(key));
    if (added.length > 0) await check(new HiveSnapshot(this.dataset, added, schema));
  }

  commit(ending: Omit<Ending, 'state'>): Promise<void> {
    this.#isDecided = true;
    return this.transaction.commit({ ...ending, state: this.state });
  }

  async #attempt<Result>(
    before: CommitState,
    work: (snapshot: ListedSnapshot) => Promise<Result>,
  ): Promise<Result> {
    const isRival = rivalsAtStart(this.#kind, this.keyHash);
    if (before.openWrites.some(isRival)) throw new GiveWay(isRival);
    const opening = Transaction.open(this.dataset.store, this.#kind, this.keyHash, this.request);
    const listing = awaitedLater(this.takeSnapshot(before, opening));
    this.transaction = await opening;
    try {
      const snapshot = await listing;
      if (this.#hasRival(isRival)) throw new GiveWay(isRival);
      return await work(await this.#afterKeyChecks(snapshot));
    } catch (error) {
      throw this.#isDecided ? error : await this.transaction.explain(error);
    } finally {
      if (!this.#isDecided) await this.transaction.abort();
    }
  }

  async #afterKeyChecks(snapshot: ListedSnapshot): Promise<ListedSnapshot> {
    if (this.#kind !== 'upsert') return snapshot;
    // An append that has checked its keys is about to commit, and the upsert must see those keys.
    const isChecked = !this.#hasRival(isCheckingKeys);
    if (isChecked && !hasCommitsSince(snapshot.view.before, this.state)) return snapshot;
    return this.takeSnapshot(await this.#watch.untilGone(isCheckingKeys, this.transaction.id));
  }

  #hasRival(isRival: RivalTest): boolean {
    return this.state.openWrites.some(
      (write) => write.id !== this.transaction.id && isRival(write),
    );
  }
}
