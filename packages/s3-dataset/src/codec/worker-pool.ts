import { messageOf } from '@lakekit/metadata';
import type { Tinypool } from 'tinypool';
import { DatasetError } from '../errors.ts';
import { inputOf, type Result, type Task } from './tasks.ts';
import type { Failure } from './worker.ts';

/** A worker has its next bundle at hand while the main thread is busy with one of its own. */
export const BUNDLES_PER_WORKER = 2;
const IDLE_MS = 2000;
/** The built file, also when this one runs from source. */
const WORKER = new URL('../../dist/codec/worker.js', import.meta.url);

/** Threads that start with a task and end when idle. If one dies, all tasks under way fail. */
export class WorkerPool {
  readonly #pool: Tinypool;
  readonly #watched = new WeakSet<object>();
  #death: unknown;

  constructor(Pool: typeof Tinypool, maxThreads: number) {
    this.#pool = new Pool({
      filename: WORKER.href,
      minThreads: 0,
      maxThreads,
      concurrentTasksPerWorker: BUNDLES_PER_WORKER,
      idleTimeout: IDLE_MS,
      // Some of the program's own flags, such as --input-type, keep a worker from starting.
      execArgv: [],
      // Frequent small collections free the buffers of finished tasks.
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    // Without a listener, a worker that fails between tasks would end the process.
    this.#pool.on('error', () => {});
  }

  get isRunning(): boolean {
    return this.#pool.threads.length > 0;
  }

  /** Takes the tasks' buffers away from this thread. */
  async run(tasks: readonly Task[]): Promise<(Result | Failure)[]> {
    const transferList = tasks.map((task) => inputOf(task).buffer) as never;
    try {
      const results = this.#pool.run(tasks, { transferList });
      this.#watchThreads();
      return await results;
    } catch (error) {
      const cause = this.#death ?? error;
      const problem = `A worker thread failed: ${messageOf(cause)}.`;
      throw new DatasetError('WORKER_FAILED', problem, 'Try again with workers: 0.', { cause });
    }
  }

  // Tinypool would leave the tasks in its queue, and those of a thread that just ends, waiting.
  #watchThreads(): void {
    for (const thread of this.#pool.threads) {
      if (this.#watched.has(thread)) continue;
      this.#watched.add(thread);
      thread.on('error', (error) => this.#stop(error));
      thread.on('exit', () => {
        if (this.#pool.threads.includes(thread)) this.#stop(new Error('it was stopped'));
      });
    }
  }

  #stop(cause: unknown): void {
    this.#death = cause;
    this.#pool.destroy().catch(() => {});
  }
}
