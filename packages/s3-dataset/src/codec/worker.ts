import { Tinypool } from 'tinypool';
import { loadParquet, runTask, type Task } from './tasks.ts';

export async function warmUp(): Promise<void> {
  await loadParquet();
}

export default async function work(task: Task): Promise<unknown> {
  const result = await runTask(task);
  return result instanceof Uint8Array ? Tinypool.move(result) : result;
}
