import {
  errorOf,
  type Failure,
  isFailure,
  THREAD_SETTINGS,
  WorkerPool,
} from '@lakekit/metadata/workers';
import { inputOf, type Result, runTask, type Task } from './tasks.ts';

/** Small tasks go together, since a trip to a worker costs as much as one of them. */
const BUNDLE = { tasks: 16, bytes: 512 * 1024 };
/** A worker has its next bundle at hand while the main thread is busy with one of its own. */
const BUNDLES_PER_WORKER = 2;
/** Threads start with a task, and end when idle. */
const POOL_SETTINGS = {
  ...THREAD_SETTINGS,
  // The built file, also when this one runs from source.
  filename: new URL('../../dist/codec/worker.js', import.meta.url).href,
  minThreads: 0,
  idleTimeout: 2000,
  concurrentTasksPerWorker: BUNDLES_PER_WORKER,
  // Frequent small collections free the buffers of finished tasks.
  resourceLimits: { maxYoungGenerationSizeMb: 4 },
};

type Pool = WorkerPool<readonly Task[], (Result | Failure)[]>;

interface Waiting {
  readonly task: Task;
  readonly resolve: (result: Result) => void;
  readonly reject: (error: unknown) => void;
}

const crews = new Map<number, Crew>();

/** This thread and some workers, which all jobs share. Workers get tasks only while they run. */
export class Crew {
  readonly #workers: number;
  readonly #waiting: Waiting[] = [];
  #pool: Pool | undefined;
  #sent = 0;
  #isTurnDue = false;

  private constructor(workers: number) {
    this.#workers = workers;
  }

  static of(workers: number): Crew {
    const crew = crews.get(workers) ?? new Crew(workers);
    crews.set(workers, crew);
    return crew;
  }

  /** Resolves once a worker is starting. Idle workers end by themselves. */
  async start(): Promise<void> {
    if (this.#workers === 0 || this.#pool?.isRunning) return;
    const { Tinypool } = await import('tinypool');
    if (this.#pool?.isRunning) return;
    this.#pool = new WorkerPool(new Tinypool({ ...POOL_SETTINGS, maxThreads: this.#workers }));
    // A failure comes again with a task.
    this.#pool.run([]).catch(() => {});
  }

  run(task: Task): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ task, resolve, reject });
      this.#planTurn();
    });
  }

  // This thread takes one bundle in each round of the event loop, which keeps the transfers going.
  #planTurn(): void {
    if (this.#isTurnDue || this.#waiting.length === 0) return;
    this.#isTurnDue = true;
    setImmediate(() => {
      this.#isTurnDue = false;
      if (this.#pool?.isRunning) this.#fill(this.#pool);
      for (const each of this.#takeBundle()) runHere(each);
      this.#planTurn();
    });
  }

  #fill(pool: Pool): void {
    const room = this.#workers * BUNDLES_PER_WORKER;
    while (this.#sent < room && this.#waiting.length > 0) void this.#send(pool, this.#takeBundle());
  }

  #takeBundle(): Waiting[] {
    let [count, bytes] = [0, 0];
    for (const { task } of this.#waiting) {
      bytes += inputOf(task).length;
      if (++count === BUNDLE.tasks || bytes >= BUNDLE.bytes) break;
    }
    return this.#waiting.splice(0, count);
  }

  async #send(pool: Pool, bundle: readonly Waiting[]): Promise<void> {
    this.#sent++;
    try {
      const tasks = bundle.map(({ task }) => task);
      const buffers = tasks.map((task) => inputOf(task).buffer);
      const results = await pool.run(tasks, buffers);
      for (const [at, each] of bundle.entries()) settle(each, results[at] as Result | Failure);
    } catch (error) {
      for (const { reject } of bundle) reject(error);
    } finally {
      this.#sent--;
    }
  }
}

function runHere({ task, resolve, reject }: Waiting): void {
  try {
    resolve(runTask(task));
  } catch (error) {
    reject(error);
  }
}

function settle({ resolve, reject }: Waiting, result: Result | Failure): void {
  if (isFailure(result)) reject(errorOf(result));
  else resolve(result);
}
