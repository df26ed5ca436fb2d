import type { WarningOptions } from '@lakekit/metadata';
import { awaitedLater, messageOf, warn } from '@lakekit/metadata/internal/runtime';
import { fileHash, waitBeforeRetry } from '@lakekit/metadata/internal/storage';
import { DatasetError } from '../../errors.ts';
import { isDiskFull } from '../../store/failures.ts';
import { newWriteId } from '../../store/file-names.ts';
import type { Outcome, Store, StoredObject, Transfer } from '../../store/store.ts';
import { type CommitState, readCommitState } from './commit-state.ts';
import {
  abortedKey,
  beatKey,
  type Claim,
  claimKey,
  dropKeys,
  endKey,
  fileMarkerKey,
  openKey,
  RETENTION_MS,
  type WriteKind,
} from './markers.ts';
import { type Commit, publishCommit, putMarkers, recordCommit } from './publish.ts';

const ATTEMPTS = 6;
const BEAT_MS = 5000;
/** A write ends well before the markers of its abort could have expired. */
const LONGEST_WRITE_MS = RETENTION_MS - 3_600_000;

export interface Ending extends Pick<Commit, 'shape' | 'supersedes'> {
  /** The files that the write replaces. */
  readonly removed: readonly StoredObject[];
  /** The last listing of the markers. */
  readonly state: CommitState;
  /** Keys that no longer count in any case, and go with the write's markers. */
  readonly leftovers: readonly string[];
}

/** One write, from its `.open` marker to its commit or abort. */
export class Transaction {
  readonly id: string;
  readonly open: Commit['open'];
  /** Rejects if the store would let two verdicts stand. Await it before any upload. */
  readonly storeCheck: Promise<void>;
  readonly #store: Store;
  readonly #options: WarningOptions;
  readonly #openedAt = Date.now();
  /** Every key that an upload was started for, whether or not it is known to have landed. */
  readonly #files: string[] = [];
  readonly #lateMarkers: string[] = [];
  readonly #markers = new Set<string>();
  readonly #heart: NodeJS.Timeout;
  #beat: Promise<void> | undefined;

  private constructor(
    store: Store,
    id: string,
    open: Commit['open'],
    storeCheck: Promise<void>,
    options: WarningOptions,
  ) {
    this.id = id;
    this.open = open;
    this.#store = store;
    this.#options = options;
    this.#markers.add(open.key).add(beatKey(id));
    this.#heart = setInterval(() => this.#renew(), BEAT_MS).unref();
    this.storeCheck = storeCheck;
  }

  static async open(
    store: Store,
    kind: WriteKind,
    keyHash: string | undefined,
    options: WarningOptions,
  ): Promise<Transaction> {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const id = newWriteId();
      const open = { key: openKey(id, kind, keyHash), kind, keyHash };
      const check = awaitedLater(store.requireConditionalPuts(beatKey(id)));
      if (await store.putMarkerOnce(open.key))
        return new Transaction(store, id, open, check, options);
      // If it lands later still, it expires as any dead write does.
      await Promise.allSettled([check, waitBeforeRetry(attempt)]);
      await store.delete([open.key, beatKey(id)]);
    }
    const problem = `${store.url} did not confirm the start of the write in ${ATTEMPTS} attempts.`;
    throw new DatasetError('STORE_FAILED', problem, 'Nothing was written. Try again.');
  }

  get hasFiles(): boolean {
    return this.#files.length > 0;
  }

  /** Returns a function that withdraws the claim. */
  async claim(claim: Claim): Promise<() => Promise<void>> {
    const key = claimKey(this.id, claim);
    await this.#putMarkers([key]);
    return () => this.#store.delete([key]);
  }

  /** Runs the upload or copy of a file, whose `bytes` are read once that has ended. */
  async store(key: string, size: { bytes: number }, send: () => Promise<Transfer>): Promise<void> {
    if (this.#age() > LONGEST_WRITE_MS) throw this.#aborted();
    this.#files.push(key);
    if (!(await send()).mayLandAgain) return;
    this.#lateMarkers.push(fileMarkerKey('late', this.id, fileHash({ key, bytes: size.bytes })));
  }

  /** Makes the stored files count in place of the removed ones. Every upload must have ended. */
  async commit(ending: Ending): Promise<void> {
    try {
      await this.#prepare(ending.removed);
    } catch (error) {
      await this.abort();
      throw error;
    }
    if ((await this.#decide()) === 'commit') return this.#finishCommit(ending);
    await this.abort();
    throw this.#aborted();
  }

  /** Takes back a write that has not committed. Every upload must have ended. It never rejects. */
  async abort(): Promise<void> {
    await this.#stopBeating();
    const store = this.#store;
    try {
      await store.delete(this.#files);
      // A reader may have listed one of the files, and an upload that failed may still land.
      if (this.#files.length > 0) await store.putMarker(abortedKey(this.id));
      await store.delete([...this.#markers]);
    } catch (error) {
      const message = `The failed write left files in ${store.url}, which a later write or recover will remove.`;
      warn(this.#options, 'CLEANUP_FAILED', `${message} ${messageOf(error)}`);
    }
  }

  /** Throws if another job has taken the write for dead, and so may have gone ahead of it. */
  async checkAlive(): Promise<void> {
    const isEnded = await this.#store.stat(endKey(this.id));
    if (isEnded || !(await this.#store.stat(this.open.key))) throw this.#aborted();
  }

  /** Whether another job has aborted the write, which explains why its files are missing. */
  async explain(error: unknown): Promise<unknown> {
    const code = (error as { code?: unknown } | undefined)?.code;
    if (code !== 'DATASET_CHANGED' && code !== 'STORE_FAILED') return error;
    const marker = await this.#store.stat(abortedKey(this.id)).catch(() => undefined);
    return marker ? this.#aborted() : error;
  }

  async #prepare(removed: readonly StoredObject[]): Promise<void> {
    const store = this.#store;
    // A job whose clock is days ahead could have removed the `.end` that aborted this write.
    const mayBeForgotten = removed.length > 0 || this.#age() > BEAT_MS;
    const [isOpen] = await allDone<unknown>([
      mayBeForgotten ? store.stat(this.open.key) : Promise.resolve(true),
      this.#putMarkers(dropKeys(this.id, removed)),
      putMarkers(store, this.#lateMarkers),
    ]);
    if (!isOpen || this.#age() > LONGEST_WRITE_MS) throw this.#aborted();
  }

  async #decide(): Promise<Outcome> {
    await this.#stopBeating();
    let cause: unknown;
    const note = (error: unknown) => {
      cause = error;
    };
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (attempt > 0) await waitBeforeRetry(attempt);
      if (await this.#store.putOutcome(endKey(this.id), 'commit').catch(note)) return 'commit';
      // A refusal says nothing: it may come from a retry that met the first try.
      const verdict = await this.#readVerdict().catch(note);
      if (verdict === 'commit' || verdict === 'abort') return verdict;
      // Unlike a request to S3, a put that a disk had no room for cannot land later.
      if (verdict === 'undecided' && isDiskFull(cause)) {
        await this.abort();
        throw cause;
      }
    }
    const remedy = this.open.keyHash
      ? 'Run it again with the same idempotency key, which adds its rows only if they are missing.'
      : 'Look at the rows before you append them again. With an idempotency key, a retry is always safe.';
    throw new DatasetError(
      'COMMIT_UNKNOWN',
      `It is not known whether write ${this.id} committed. ${messageOf(cause ?? '')}`.trim(),
      `It counts whole or not at all. ${remedy}`,
      { cause, details: { id: this.id, url: this.#store.url } },
    );
  }

  // Others remove `.open` only after they have put the `commit` or the `aborted` marker.
  async #readVerdict(): Promise<Outcome | 'undecided'> {
    const store = this.#store;
    const outcome = await store.getOutcome(endKey(this.id));
    if (outcome === 'commit' || (await readCommitState(store)).committed.has(this.id))
      return 'commit';
    if (await store.stat(this.open.key)) return outcome === 'abort' ? outcome : 'undecided';
    return (await store.stat(abortedKey(this.id))) ? 'abort' : 'commit';
  }

  async #finishCommit({ removed, state, leftovers, ...rest }: Ending): Promise<void> {
    const store = this.#store;
    const commit = { ...rest, id: this.id, open: this.open, dropped: removed.map(fileHash) };
    const remedy = 'Do not repeat the write. Run recover to finish it.';
    let hasRemoved = false;
    try {
      const removing = store.delete(removed.map(({ key }) => key)).then(() => {
        hasRemoved = true;
      });
      await allDone([
        removing,
        publishCommit(store, commit, state),
        recordCommit(store, commit, state),
      ]);
      const superseded = commit.supersedes.map(({ key }) => key);
      await store.delete([...this.#markers, endKey(this.id), ...superseded, ...leftovers]);
    } catch (cause) {
      if (!hasRemoved) {
        const problem = `The write is committed, but other programs still see the files that it replaces. ${messageOf(cause)}`;
        throw new DatasetError('CLEANUP_FAILED', problem, remedy, { cause });
      }
      // Every reader sees the right rows now, and an error would invite a second append.
      const message = `The write is committed, but its markers remain. ${messageOf(cause)}`;
      warn(this.#options, 'CLEANUP_FAILED', `${message} ${remedy}`);
    }
  }

  #aborted(): DatasetError {
    return new DatasetError(
      'WRITE_ABORTED',
      `The write to ${this.#store.url} was silent for so long that it was aborted.`,
      'The dataset is as it was. Try again.',
    );
  }

  #age(): number {
    return Date.now() - this.#openedAt;
  }

  #putMarkers(keys: readonly string[]): Promise<void> {
    for (const key of keys) this.#markers.add(key);
    return putMarkers(this.#store, keys);
  }

  // A missed beat can only get the write aborted, which its commit will find out.
  #renew(): void {
    const rest = () => {
      this.#beat = undefined;
    };
    this.#beat ??= this.#store.putMarker(beatKey(this.id)).then(rest, rest);
  }

  async #stopBeating(): Promise<void> {
    clearInterval(this.#heart);
    await Promise.allSettled([this.#beat, this.storeCheck]);
  }
}

/** Like `Promise.all`, but a failure leaves no request running. */
async function allDone<Result>(requests: readonly Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(requests);
  return Promise.all(requests);
}
