import type { LakekitError } from '@lakekit/metadata';
import { Tinypool } from 'tinypool';
import { loadWasm, type Result, runTask, type Task } from './tasks.ts';

/** A thrown error would lose its code on the way between threads. */
export type Failure = Pick<LakekitError, 'code' | 'problem' | 'remedy' | 'details'>;

export default function work(tasks: readonly Task[]): unknown {
  loadWasm();
  const results = tasks.map(attempt);
  return Tinypool.move({
    [Tinypool.transferableSymbol]: results.flatMap(outputsOf).map(({ buffer }) => buffer),
    [Tinypool.valueSymbol]: results,
  } as never);
}

function attempt(task: Task): Result | Failure {
  try {
    return runTask(task);
  } catch (error) {
    const { code, problem, remedy, details } = error as LakekitError;
    if (problem === undefined) throw error;
    return { code, problem, remedy, details };
  }
}

function outputsOf(result: Result | Failure): Uint8Array[] {
  if (result instanceof Uint8Array) return [result];
  return Array.isArray(result) ? result.map(({ ipc }) => ipc) : [];
}
