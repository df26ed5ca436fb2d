import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Tinypool } from 'tinypool';
import { ODataError, type ODataErrorCode } from '../errors.ts';
import { type Conversion, type Converted, convertAndRelease } from './pages.ts';
import type { Outcome } from './worker.ts';

/** Up to this much JSON in all, a worker would take longer to start than the work does. */
const SMALL_JOB_BYTES = 32 * 1024 * 1024;
/** Below this, handing a page over costs more than decoding it. */
const SMALL_PAGE_BYTES = 256 * 1024;
/** A worker gets its next page early, as this thread may be busy when it needs one. */
const PAGES_PER_WORKER = 2;
/** Each costs about 100 MB, and two keep up with any real service. */
const MAX_DEFAULT_WORKERS = 2;

/** Runs conversions in workers. This thread takes those of a small job, and any that would wait. */
export class Converter {
  readonly workers: number;
  #pool: Promise<Tinypool> | undefined;
  /** How many more pages the workers that have started can take. */
  #vacancies = 0;
  #turn = Promise.resolve();
  #bytes = 0;
  #isClosed = false;

  constructor(workers = Math.min(availableParallelism() - 1, MAX_DEFAULT_WORKERS)) {
    this.workers = workers;
  }

  /** How many conversions it takes to keep every thread at work. */
  get capacity(): number {
    return this.workers * PAGES_PER_WORKER + 1;
  }

  /** Starts the workers if this much JSON is worth it, so that they are ready when it comes. */
  expect(bytes: number): void {
    if (this.#pool || bytes < SMALL_JOB_BYTES || this.workers === 0 || this.#isClosed) return;
    this.#pool = this.#startPool();
  }

  /** The pages' bytes may be moved to a worker, and are then gone from this thread. */
  async convert(conversion: Conversion): Promise<Converted> {
    const bodies = conversion.pages.map(({ body }) => body);
    const bytes = bodies.reduce((sum, body) => sum + body.length, 0);
    this.#bytes += bytes;
    this.expect(this.#bytes);
    if (bytes < SMALL_PAGE_BYTES) return convertAndRelease(conversion);
    // A worker may have finished while this thread was decoding, and its word has to get through.
    if (this.#pool && this.#vacancies === 0) await this.#awaitTurn();
    if (!this.#pool || this.#vacancies === 0) return convertAndRelease(conversion);
    this.#vacancies--;
    // Small buffers are slices of a pool that others use too.
    const own = bodies
      .map((body) => body.buffer as ArrayBuffer)
      .filter((buffer) => buffer.byteLength > Buffer.poolSize);
    const running = (await this.#pool).run(conversion, { transferList: own });
    const outcome: Outcome = await running.finally(() => this.#vacancies++);
    if ('part' in outcome) return outcome;
    const { code, problem, remedy, details } = outcome;
    throw new ODataError(code as ODataErrorCode, problem, remedy, { details });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#pool)?.destroy();
  }

  #awaitTurn(): Promise<void> {
    this.#turn = this.#turn.then(() => nextTurn());
    return this.#turn;
  }

  async #startPool(): Promise<Tinypool> {
    const { Tinypool } = await import('tinypool');
    const pool = new Tinypool({
      // Through dist, so that it is found from the sources too.
      filename: new URL('../../dist/decode/worker.js', import.meta.url).href,
      minThreads: this.workers,
      maxThreads: this.workers,
      concurrentTasksPerWorker: PAGES_PER_WORKER,
    });
    const welcome = () => {
      this.#vacancies += PAGES_PER_WORKER;
    };
    // A worker that cannot start is never given a page, and this thread does the work.
    for (let count = 0; count < this.workers; count++) pool.run(undefined).then(welcome, () => {});
    return pool;
  }
}
