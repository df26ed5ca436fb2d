import { fileURLToPath } from 'node:url';
import { findPython } from '@lakekit/testkit';

/** One way to do a workload. Each run is a process of its own, so that its memory can be measured. */
export interface Contender {
  readonly name: string;
  /** A floor does only part of the work, such as the server's or the encoder's. */
  readonly role: 'ours' | 'peer' | 'floor';
  /** A program, or a `.js` file, and its arguments. It is timed whole, unless it is a job. */
  readonly command: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** Caps `--runs` for this one, which is slow and does not decide a ratio. */
  readonly runs?: number;
  /** Runs before each run, untimed. */
  readonly before?: () => Promise<unknown>;
  /** What the run made, such as a row count and a checksum. By default, what the job returned. */
  readonly outcome?: (stdout: string) => Promise<unknown>;
}

export interface Workload {
  readonly name: string;
  /** The outcomes of all but the floors must be equal. Ratios are to the first of ours. */
  readonly contenders: readonly Contender[];
  /** Caps `--runs`, for a workload that is slow. */
  readonly runs?: number;
}

/** What a suite gets. A suite is `suites/<package>.ts` or `suites/<package>/index.ts`. */
export interface Bench {
  /** Scratch space, removed afterwards. */
  readonly folder: string;
  /** A row or file count under `--scale`. */
  scaled(count: number): number;
  /** Whether `--only` lets this workload run. Ask before generating its input. */
  wants(workload: string): boolean;
  /** Stops this server when the suite ends. */
  own<Server extends { stop(): Promise<unknown> }>(server: Server): Server;
  compare(workload: Workload): Promise<void>;
}

/** Wraps the part of a job that counts. Loading and preparing the input stay outside. */
export type Timed = <Result>(work: () => Result | Promise<Result>) => Promise<Result>;

/** Starts the last line of a job's output, which holds its seconds and its outcome as JSON. */
export const JOB_MARK = 'JOB ';

/** The command that calls `name(args, timed)` of a module and reports what that returns. */
export function nodeJob(module: URL, name: string, args: unknown): string[] {
  const runner = fileURLToPath(new URL('./run-job.js', import.meta.url));
  return [runner, module.href, name, JSON.stringify(args)];
}

/** The same for `name(args, timed)` in `peers/<file>`, where `timed` is used as `with timed():`. */
export async function pythonJob(file: string, name: string, args: unknown): Promise<string[]> {
  const inPeers = (path: string) => fileURLToPath(new URL(`../../peers/${path}`, import.meta.url));
  return [await findPython(), inPeers('run_job.py'), inPeers(file), name, JSON.stringify(args)];
}

/** For a slow contender that does not decide the ratio. */
export function once(contender: Contender): Contender {
  return { ...contender, runs: 1 };
}
