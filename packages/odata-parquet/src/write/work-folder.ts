import { mkdir, readdir, readFile, rm, rmdir, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '@lakekit/metadata';
import { absentIfMissing, ODataError } from '../errors.ts';

const BEAT_MS = 2000;
/** A lock that has not been touched for this long has lost its owner, wherever that ran. */
const STALE_MS = 30_000;

/** The hidden folder beside an output, in which it is made. */
export interface WorkFolder {
  /** The finished pages. They outlive a failure. */
  readonly pages: string;
  /** The output, until it is whole. */
  readonly staged: string;
  /** The previous output, for the moment that the two change places. */
  readonly previous: string;
}

/** Runs `work` as the only one that writes `output`. What a later run can use is left behind. */
export async function inWorkFolder<Result>(
  output: string,
  work: (folder: WorkFolder) => Promise<Result>,
): Promise<Result> {
  const root = join(dirname(output), `.${basename(output)}.partial`);
  const inside = (name: string) => join(root, name);
  const folder = { pages: inside('pages'), staged: inside('staged'), previous: inside('previous') };
  const remove = (path: string) => rm(path, { recursive: true, force: true });
  await lock(inside('lock'), output);
  const touch = () => void utimes(inside('lock'), new Date(), new Date()).catch(() => {});
  const beat = setInterval(touch, BEAT_MS).unref();
  let isDone = false;
  try {
    await remove(folder.staged);
    const result = await work(folder);
    isDone = true;
    return result;
  } finally {
    clearInterval(beat);
    if (isDone || !(await hasPages(folder))) await remove(folder.pages);
    await Promise.all([remove(folder.staged), remove(inside('lock'))]);
    // It fails, as it should, if anything is left.
    await rmdir(root).catch(() => {});
  }
}

async function hasPages({ pages }: WorkFolder): Promise<boolean> {
  const names = await readdir(pages, { recursive: true }).catch(() => []);
  return names.some((name) => name.endsWith('.page'));
}

async function lock(file: string, output: string): Promise<void> {
  if (await isAbandoned(file)) await rm(file, { force: true });
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, `${process.pid} ${hostname()}`, { flag: 'wx' });
  } catch (cause) {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    const options = { cause, details: { file: output } };
    if (code === 'EEXIST' && syscall === 'open') {
      const remedy = `Wait for it to end. If it was killed, wait ${STALE_MS / 1000} s.`;
      throw new ODataError(
        'OUTPUT_BUSY',
        `Another download is writing ${output}.`,
        remedy,
        options,
      );
    }
    const problem = `Cannot write ${output}: ${messageOf(cause)}.`;
    throw new ODataError('OUTPUT_INVALID', problem, 'Name another place.', options);
  }
}

async function isAbandoned(file: string): Promise<boolean> {
  const touched = await stat(file).catch(() => undefined);
  if (!touched) return false;
  const [pid, host] = (await readFile(file, 'utf8').catch(absentIfMissing))?.split(' ') ?? [];
  return (
    Date.now() - touched.mtimeMs > STALE_MS || (host === hostname() && !isRunning(Number(pid)))
  );
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
