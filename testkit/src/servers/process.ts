import { type SpawnOptions, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Server {
  stop(): Promise<void>;
}

export interface ServerProcess {
  readonly program: string;
  readonly args: readonly string[];
  readonly options?: SpawnOptions;
  /** Polled until it resolves. */
  readonly ready: () => Promise<unknown>;
  readonly stopSignal?: NodeJS.Signals;
  /** Removed when the server stops. */
  readonly folder?: string;
}

const START_TIMEOUT_MS = 180_000;

export function makeTempDir(): Promise<string> {
  return mkdtemp(join(tmpdir(), 'lakekit-test-'));
}

/** Below the range that the kernel hands out, so that no client takes it before the server does. */
export async function freePort(): Promise<number> {
  const port = randomInt(12_000, 32_000);
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

/** Starts a server and waits until it answers. It also ends when this process exits. */
export async function startServerProcess(server: ServerProcess): Promise<Server> {
  const child = spawn(server.program, server.args, { ...server.options, stdio: 'pipe' });
  let log = '';
  let hasEnded = false;
  const record = (text: unknown) => {
    log = `${log}${text}`.slice(-4000);
  };
  child.stdout.on('data', record);
  child.stderr.on('data', record);
  child.on('error', record);
  const ended = new Promise((resolve) => child.on('close', resolve)).then(() => {
    hasEnded = true;
  });
  const kill = () => child.kill(server.stopSignal ?? 'SIGKILL');
  process.on('exit', kill);
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await ended;
    if (server.folder) await rm(server.folder, { recursive: true, force: true });
  };
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!hasEnded && Date.now() < deadline) {
    if (await succeeds(server.ready())) return { stop };
    await sleep(50);
  }
  await stop();
  throw new Error(`${server.program} did not start:\n${log}`);
}

function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}

export async function expectOk(url: string): Promise<void> {
  const response = await fetch(url);
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
}
