import { expect, it } from 'vitest';
import { TaskPool } from '../src/workers/task-pool.ts';
import { serveTasks } from '../src/workers/worker-side.ts';

/** A pool whose worker does its bundles only when `work` is called. */
async function poolWithSteppedWorker() {
  const mover = { transferableSymbol: Symbol(), valueSymbol: Symbol(), move: (reply) => reply };
  const serve = serveTasks(
    mover,
    () => 'worker',
    () => [],
  );
  const sent = [];
  class Tinypool {
    threads = [{ on() {} }];
    on() {}
    run(bundle) {
      return new Promise((resolve) => sent.push(() => resolve(serve(bundle)[mover.valueSymbol])));
    }
  }
  const kind = {
    workerFile: () => import.meta.url,
    loadTinypool: async () => ({ Tinypool }),
    run: () => 'main',
    inputOf: (task) => task,
  };
  const pool = new TaskPool(kind, 1);
  await pool.start();
  const work = () => {
    for (const bundle of sent.splice(0)) bundle();
  };
  work();
  return { runLargeTask: () => pool.run(new Uint8Array(2 ** 20)), work };
}

it('keeps a worker supplied while this thread is too busy to read its replies', async () => {
  const { runLargeTask, work } = await poolWithSteppedWorker();
  const results = [];
  for (let count = 0; count < 10; count++) {
    results.push(runLargeTask());
    work();
  }
  expect(await Promise.all(results)).toEqual(Array(10).fill('worker'));
});

it('does in this thread what a worker has no room for', async () => {
  const { runLargeTask, work } = await poolWithSteppedWorker();
  const results = Array.from({ length: 5 }, runLargeTask);
  await results[4];
  work();
  expect(await Promise.all(results)).toEqual(['worker', 'worker', 'worker', 'main', 'main']);
});
