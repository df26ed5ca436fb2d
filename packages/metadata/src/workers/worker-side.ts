// Workers load this file, so it may import neither Arrow nor zod.
import { isLakekitError, type LakekitError } from '../errors.ts';

/** A task's result, or its error as plain data. A thrown error would lose its code on the way. */
export type Outcome<Result> =
  | { readonly result: Result }
  | { readonly error: Pick<LakekitError, 'code' | 'problem' | 'remedy' | 'details'> };

export interface Bundle<Task> {
  readonly tasks: readonly Task[];
  /** In shared memory: how many bundles the workers have been sent and have not yet done. */
  readonly backlog: Int32Array;
}

/** What a worker uses of the `Tinypool` class. */
export interface Mover {
  readonly transferableSymbol: symbol;
  readonly valueSymbol: symbol;
  move(value: never): unknown;
}

/**
 * Makes the default export of a `TaskPool`'s worker file.
 *
 * @param buffersOf The buffers of a result that are moved to the main thread instead of copied.
 */
export function serveTasks<Task, Result>(
  tinypool: Mover,
  run: (task: Task) => Result,
  buffersOf: (result: Result) => readonly ArrayBufferLike[],
): (bundle: Bundle<Task>) => unknown {
  return ({ tasks, backlog }) => {
    try {
      const outcomes = tasks.map((task) => outcomeOf(() => run(task)));
      const buffers = outcomes.flatMap((each) => ('result' in each ? buffersOf(each.result) : []));
      const reply = { [tinypool.transferableSymbol]: buffers, [tinypool.valueSymbol]: outcomes };
      return tinypool.move(reply as never);
    } finally {
      Atomics.sub(backlog, 0, 1);
    }
  };
}

function outcomeOf<Result>(work: () => Result): Outcome<Result> {
  try {
    return { result: work() };
  } catch (error) {
    if (!isLakekitError(error)) throw error;
    const { code, problem, remedy, details } = error;
    return { error: { code, problem, remedy, details } };
  }
}
