import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../errors.ts';
import { Instance } from './instance.ts';
import type { Reply, Request, WorkerSettings } from './messages.ts';
import { applyTemplate, templateFor } from './template.ts';

async function serve(port: MessagePort, settings: WorkerSettings): Promise<void> {
  const answer = async (work: () => Promise<Reply>) => {
    port.postMessage(await work().catch((error) => ({ crash: describeCrash(error) })));
  };
  await answer(async () => {
    await applyTemplate(settings.folder, templateFor(settings.pgliteUrl));
    const instance = await Instance.start(settings);
    port.on('message', (request: Request) => {
      void answer(() => (request === 'close' ? instance.close() : instance.run(request)));
    });
    return {};
  });
}

/** Emscripten throws plain objects, with only an `errno` for a file that cannot be written. */
function describeCrash(error: unknown): string {
  const { code, errno, message } = Object(error);
  if (errno === 51 || code === 'ENOSPC') return 'the disk is full';
  return message ?? (errno === undefined ? messageOf(error) : `file error ${errno}`);
}

if (parentPort) void serve(parentPort, workerData);
