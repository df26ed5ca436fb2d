import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const run = promisify(execFile);
const TOOLS = process.env.LAKEKIT_TOOLS ?? fileURLToPath(new URL('../../.tools', import.meta.url));
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

/** A program is neither on this machine nor installable. Outside CI that skips tests. */
export class UnavailableError extends Error {}

/** conda-forge packages that are installed together, into `.tools/<name>`. */
export interface Toolset {
  readonly name: string;
  readonly packages: readonly string[];
}

/** The first such program on PATH or in Debian's places. */
export function programOnPath(program: string): string | undefined {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).sort().reverse() : [];
  const debian = versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin'));
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...debian];
  return folders.map((folder) => join(folder, program)).find((path) => existsSync(path));
}

/** The machine's own program if it has one, otherwise conda-forge's. */
export async function findProgram(program: string, toolset: Toolset): Promise<string> {
  return programOnPath(program) ?? join(await installToolset(toolset), 'bin', program);
}

/** Installs the packages unless that is done, and returns their prefix. */
export async function installToolset({ name, packages }: Toolset): Promise<string> {
  const prefix = join(TOOLS, name);
  const receipt = join(prefix, '.installed');
  const wanted = packages.join(' ');
  const isInstalled = async () => (await readFile(receipt, 'utf8').catch(() => '')) === wanted;
  if (await isInstalled()) return prefix;
  const installer = ['micromamba', 'mamba', 'conda'].map(programOnPath).find(Boolean);
  if (!installer) {
    throw new UnavailableError(`${name} is not installed, nor is micromamba, mamba or conda.`);
  }
  await withInstallLock(async () => {
    if (await isInstalled()) return;
    await rm(prefix, { recursive: true, force: true });
    const args = ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
    await run(installer, [...args, ...packages], { maxBuffer: 2 ** 28 }).catch((cause) => {
      throw new UnavailableError(`${name} could not be installed: ${cause.message}`, { cause });
    });
    await writeFile(receipt, wanted);
  });
  return prefix;
}

/** Test files run side by side, and installers do not share their package cache well. */
async function withInstallLock(install: () => Promise<void>): Promise<void> {
  const lock = join(TOOLS, 'install.lock');
  await mkdir(TOOLS, { recursive: true });
  while (!(await tryLock(lock))) await sleep(250);
  try {
    await install();
  } finally {
    await rm(lock, { force: true });
  }
}

async function tryLock(lock: string): Promise<boolean> {
  try {
    await writeFile(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    const owner = Number(await readFile(lock, 'utf8').catch(() => ''));
    if (owner > 0 && !isAlive(owner)) await rm(lock, { force: true });
    return false;
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
