import { LakekitError } from '../errors.ts';
import { findOwnFile } from '../runtime/own-file.ts';
import { type ThreadPool, WorkerPool } from './worker-pool.ts';
import type { Bundle, Outcome } from './worker-side.ts';

/** How a package starts its workers. */
export interface WorkerSetup {
  /** Resolves the file whose default export `serveTasks` made. Without it, this thread works alone. */
  readonly workerFile: () => string;
  readonly loadTinypool: () => Promise<{ Tinypool: new (settings: object) => ThreadPool }>;
}

export interface TaskKind<Task, Result> extends WorkerSetup {
  /** Does in this thread what the worker file does. */
  readonly run: (task: Task) => Result | Promise<Result>;
  /** The bytes of a task. Their whole buffer is moved to the worker. */
  readonly inputOf: (task: Task) => Uint8Array;
}

/** Small tasks go together, since a trip to a worker costs as much as one of them. */
const BUNDLE = { tasks: 16, bytes: 512 * 1024 };
/** A worker has its next bundles at hand while the main thread is busy. */
const BUNDLES_PER_WORKER = 3;
const THREAD_SETTINGS = {
  // Some of the program's own flags, such as --input-type, keep a worker from starting.
  execArgv: [],
  minThreads: 0,
  idleTimeout: 2000,
  // Tinypool counts a bundle until this thread has read the reply, so it must hold none back.
  concurrentTasksPerWorker: 1000,
  // Frequent small collections free the buffers of finished tasks.
  resourceLimits: { maxYoungGenerationSizeMb: 4 },
};

type Threads<Task, Result> = WorkerPool<Bundle<Task>, Outcome<Result>[]>;

interface Waiting<Task, Result> {
  readonly task: Task;
  readonly resolve: (result: Result | Promise<Result>) => void;
  readonly reject: (error: unknown) => void;
}

/** Runs tasks in this thread, and after `start` in workers too. Idle workers end by themselves. */
export class TaskPool<Task, Result> {
  readonly workers: number;
  readonly #kind: TaskKind<Task, Result>;
  readonly #waiting: Waiting<Task, Result>[] = [];
  #threads: Threads<Task, Result> | undefined;
  /** The workers count it down themselves, as this thread may be too busy to read their replies. */
  #backlog = newCounter();
  #isScheduled = false;

  constructor(kind: TaskKind<Task, Result>, workers: number) {
    this.#kind = kind;
    this.workers = workers;
  }

  /** Resolves once a worker is starting, or at once if there are to be none. */
  async start(): Promise<void> {
    if (this.workers === 0 || this.#threads?.isRunning) return;
    const filename = findOwnFile(this.#kind.workerFile)?.href;
    if (filename === undefined) return;
    const { Tinypool } = await this.#kind.loadTinypool();
    if (this.#threads?.isRunning) return;
    const settings = { ...THREAD_SETTINGS, filename, maxThreads: this.workers };
    this.#threads = new WorkerPool(new Tinypool(settings));
    this.#backlog = newCounter();
    // An empty bundle starts a thread. If that fails, so will the first task.
    void this.#send(this.#threads, []);
  }

  run(task: Task): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ task, resolve, reject });
      this.#feed(() => this.#bundleLength() !== undefined);
      this.#schedule();
    });
  }

  // This thread takes one bundle in each round of the event loop, which keeps its I/O going.
  #schedule(): void {
    if (this.#isScheduled || this.#waiting.length === 0) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      this.#feed(() => this.#waiting.length > 0);
      for (const { task, resolve } of this.#takeBundle()) resolve(this.#runHere(task));
      this.#schedule();
    });
  }

  async #runHere(task: Task): Promise<Result> {
    return this.#kind.run(task);
  }

  #feed(hasBundle: () => boolean): void {
    const room = this.workers * BUNDLES_PER_WORKER;
    while (this.#threads?.isRunning && Atomics.load(this.#backlog, 0) < room && hasBundle()) {
      void this.#send(this.#threads, this.#takeBundle());
    }
  }

  /** How many of the waiting tasks fill a bundle, if they do. */
  #bundleLength(): number | undefined {
    let [count, bytes] = [0, 0];
    for (const { task } of this.#waiting) {
      bytes += this.#kind.inputOf(task).length;
      if (++count === BUNDLE.tasks || bytes >= BUNDLE.bytes) return count;
    }
    return undefined;
  }

  #takeBundle(): Waiting<Task, Result>[] {
    return this.#waiting.splice(0, this.#bundleLength() ?? this.#waiting.length);
  }

  async #send(threads: Threads<Task, Result>, bundle: Waiting<Task, Result>[]): Promise<void> {
    Atomics.add(this.#backlog, 0, 1);
    try {
      const tasks = bundle.map(({ task }) => task);
      const buffers = tasks.map((task) => this.#kind.inputOf(task).buffer);
      const outcomes = await threads.run({ tasks, backlog: this.#backlog }, buffers);
      for (const [at, each] of bundle.entries()) settle(each, outcomes[at] as Outcome<Result>);
    } catch (error) {
      for (const { reject } of bundle) reject(error);
    }
  }
}

function newCounter(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}

function settle<Result>(waiting: Waiting<unknown, Result>, outcome: Outcome<Result>): void {
  if ('result' in outcome) {
    waiting.resolve(outcome.result);
    return;
  }
  const { code, problem, remedy, details } = outcome.error;
  waiting.reject(new LakekitError(code, problem, remedy, { details }));
}
