// Calls that move little data are synchronous here: a trip through the thread pool costs far more.
import fs from 'node:fs';
import { promisify } from 'node:util';
import { DatasetError } from '../errors.ts';

/** How often a step is tried again after a rival's clean-up took away something that it needs. */
const RACE_ATTEMPTS = 5;

/** A read may have to wait for the disk, and a write only fills the system's cache. */
const LITTLE_BYTES = { read: 32 * 1024, write: 256 * 1024 };
const READS_PER_TURN = 32;

let reads = 0;
const read = promisify(fs.read);
const append = promisify(fs.appendFile);
const sync = promisify(fs.fsync);

/** A handler that swallows the errors with these codes. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    return undefined;
  };
}

export function unlessMissing<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    return ignoring('ENOENT')(error);
  }
}

export function despiteRaces(step: () => void): void {
  for (let attempt = 1; attempt < RACE_ATTEMPTS; attempt++) {
    if (unlessMissing(() => step() ?? true)) return;
  }
  step();
}

/** Returns how many bytes it got. */
export async function readAt(file: number, bytes: Uint8Array, position: number): Promise<number> {
  // The event loop needs its turns, for a write's heartbeat and for Ctrl-C.
  const isTurnDue = ++reads % READS_PER_TURN === 0;
  if (bytes.length <= LITTLE_BYTES.read && !isTurnDue)
    return fs.readSync(file, bytes, 0, bytes.length, position);
  return (await read(file, bytes, 0, bytes.length, position)).bytesRead;
}

export async function writeDurably(
  path: string,
  body: Uint8Array | AsyncIterable<Uint8Array>,
): Promise<void> {
  const file = fs.openSync(path, 'ax');
  try {
    for await (const chunk of body instanceof Uint8Array ? [body] : body) {
      if (chunk.length <= LITTLE_BYTES.write) fs.appendFileSync(file, chunk);
      else await append(file, chunk);
    }
    await sync(file);
  } finally {
    fs.closeSync(file);
  }
}

export async function flush(path: string): Promise<void> {
  const file = fs.openSync(path, 'r');
  try {
    // Some file systems cannot sync a folder.
    await sync(file).catch(ignoring('EINVAL', 'EPERM', 'ENOTSUP'));
  } finally {
    fs.closeSync(file);
  }
}

/** On a disk that ignores case, rows of `p=A` would land in `p=a` and read back as `a`. */
export function refuseOtherCase(folder: string): void {
  const partitionsOf = (path: string) => path.split('/').filter((name) => name.includes('='));
  const wanted = partitionsOf(folder).join('/');
  const actual = partitionsOf(fs.realpathSync.native(folder)).join('/');
  const fold = (path: string) => path.normalize().toLowerCase();
  if (actual === wanted || fold(actual) !== fold(wanted)) return;
  throw new DatasetError(
    'PARTITION_INVALID',
    `This disk cannot tell the folder ${wanted} from ${actual}.`,
    'Spell the values alike, or write to a case-sensitive disk or to S3.',
  );
}
