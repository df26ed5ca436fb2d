import { existsSync, readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { startCommand } from '@lakekit/testkit';
import { type Contender, JOB_MARK, type Workload } from './contender.ts';

interface Run {
  readonly seconds: number;
  readonly peakBytes: number;
  readonly outcome: unknown;
}

export interface Measurement {
  readonly contender: Contender;
  readonly runs: number;
  /** The median. */
  readonly seconds: number;
  /** The highest resident memory of any run, threads and child processes included. 0 where the system does not say. */
  readonly peakBytes: number;
}

const MEMORY_POLL_MS = 10;
/** A contender that has taken this long, with its preparation and checks, gets no further run. */
const ENOUGH_MS = 6000;

/** Runs the contenders in turn, round after round, so that a slow spell hits them all. */
export async function measure(workload: Workload, rounds: number): Promise<Measurement[]> {
  const all = workload.contenders.map((contender) => ({
    contender,
    runs: [] as Run[],
    spentMs: 0,
  }));
  for (let round = 0; round < Math.min(rounds, workload.runs ?? rounds); round++) {
    for (const each of all) {
      if (round >= (each.contender.runs ?? rounds) || each.spentMs >= ENOUGH_MS) continue;
      const start = performance.now();
      each.runs.push(await runOnce(each.contender));
      each.spentMs += performance.now() - start;
    }
    checkAgreement(workload, all);
  }
  return all.map(({ contender, runs }) => ({
    contender,
    runs: runs.length,
    seconds: median(runs.map((run) => run.seconds)),
    peakBytes: Math.max(...runs.map((run) => run.peakBytes)),
  }));
}

async function runOnce(contender: Contender): Promise<Run> {
  await contender.before?.();
  const [program = '', ...args] = contender.command;
  const { child, result } = startCommand(program, args, { env: contender.env });
  // Not before: forking this process takes up to 0.1 s once it holds a suite's inputs.
  const start = performance.now();
  let peakBytes = 0;
  const poll = setInterval(() => {
    peakBytes = Math.max(peakBytes, peakMemoryOf(child.pid));
  }, MEMORY_POLL_MS);
  const { code, stdout, stderr } = await result.finally(() => clearInterval(poll));
  const wall = (performance.now() - start) / 1000;
  if (code !== 0) throw new Error(`${contender.name} exited with ${code}:\n${stderr}`);
  const lastLine = stdout.slice(stdout.trimEnd().lastIndexOf('\n') + 1);
  const job = lastLine.startsWith(JOB_MARK) ? JSON.parse(lastLine.slice(JOB_MARK.length)) : {};
  const outcome = contender.outcome ? await contender.outcome(stdout) : job.outcome;
  return { seconds: job.seconds ?? wall, peakBytes, outcome };
}

function peakMemoryOf(pid: number | undefined): number {
  try {
    const status = readFileSync(`/proc/${pid}/status`, 'latin1');
    const own = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) * 1024;
    return childrenOf(pid).reduce((sum, child) => sum + peakMemoryOf(child), own);
  } catch {
    return 0;
  }
}

/** Such as the two commands of a pipe. */
function childrenOf(pid: number | undefined): number[] {
  const path = `/proc/${pid}/task/${pid}/children`;
  const listed = existsSync(path) ? readFileSync(path, 'latin1').match(/\d+/g) : null;
  return listed?.map(Number) ?? [];
}

function checkAgreement(
  workload: Workload,
  all: readonly { contender: Contender; runs: readonly Run[] }[],
): void {
  const outcomes = all
    .filter(({ contender }) => contender.role !== 'floor')
    .map(({ contender, runs }) => ({ name: contender.name, outcome: runs.at(-1)?.outcome }));
  const expected = outcomes[0]?.outcome ?? null;
  if (expected !== null && outcomes.every(({ outcome }) => isDeepStrictEqual(outcome, expected))) {
    return;
  }
  const lines = outcomes.map(({ name, outcome }) => `  ${name}: ${JSON.stringify(outcome)}`);
  throw new Error(`The outcomes of "${workload.name}" differ or are missing:\n${lines.join('\n')}`);
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}
