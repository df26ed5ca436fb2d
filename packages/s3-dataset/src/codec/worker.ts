import { type Failure, isFailure, resultOrFailure } from '@lakekit/metadata/workers';
import { Tinypool } from 'tinypool';
import { loadWasm, type Result, runTask, type Task } from './tasks.ts';

export default function work(tasks: readonly Task[]): unknown {
  loadWasm();
  const results = tasks.map((task) => resultOrFailure(() => runTask(task)));
  return Tinypool.move({
    [Tinypool.transferableSymbol]: results.flatMap(outputsOf).map(({ buffer }) => buffer),
    [Tinypool.valueSymbol]: results,
  } as never);
}

function outputsOf(result: Result | Failure): Uint8Array[] {
  if (isFailure(result)) return [];
  return result instanceof Uint8Array ? [result] : result.map(({ ipc }) => ipc);
}
