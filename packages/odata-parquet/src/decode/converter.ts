import { availableParallelism } from 'node:os';
import type { Tinypool } from 'tinypool';
import { ODataError, type ODataErrorCode } from '../errors.ts';
import { type Conversion, convertPages, type Part } from './pages.ts';
import type { Outcome } from './worker.ts';

/** Up to this much JSON in all, a worker would take longer to start than the work does. */
const SMALL_JOB_BYTES = 12 * 1024 * 1024;
/** Below this, handing a page over costs more than decoding it. */
const SMALL_PAGE_BYTES = 256 * 1024;

/** Runs conversions in this thread while the job is small, and from then on in workers. */
export class Converter {
  readonly workers: number;
  #pool: Promise<Tinypool> | undefined;
  #bytes = 0;
  #isClosed = false;

  constructor(workers = Math.min(availableParallelism(), 2)) {
    this.workers = workers;
  }

  /** The pages' bytes may be moved to a worker, and are then gone from this thread. */
  async convert(conversion: Conversion): Promise<Part> {
    const bodies = conversion.pages.map(({ body }) => body);
    const bytes = bodies.reduce((sum, body) => sum + body.length, 0);
    this.#bytes += bytes;
    const isSmall = bytes < SMALL_PAGE_BYTES || this.#bytes < SMALL_JOB_BYTES;
    if (this.workers === 0 || this.#isClosed || isSmall) return convertPages(conversion);
    this.#pool ??= this.#startPool();
    const whole = bodies.filter((body) => body.length === body.buffer.byteLength);
    const transferList = whole.map((body) => body.buffer as ArrayBuffer);
    const outcome: Outcome = await (await this.#pool).run(conversion, { transferList });
    if ('part' in outcome) return outcome.part;
    const { code, problem, remedy, details } = outcome;
    throw new ODataError(code as ODataErrorCode, problem, remedy, { details });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#pool)?.destroy();
  }

  async #startPool(): Promise<Tinypool> {
    const { Tinypool } = await import('tinypool');
    // Through dist, so that it is found from the sources too.
    const filename = new URL('../../dist/decode/worker.js', import.meta.url).href;
    return new Tinypool({ filename, minThreads: this.workers, maxThreads: this.workers });
  }
}
