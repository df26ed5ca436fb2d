import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export interface CommandOptions {
  /** Added to this process's variables. `undefined` removes one. */
  readonly env?: NodeJS.ProcessEnv | undefined;
  readonly cwd?: string | undefined;
  readonly input?: string | Uint8Array | undefined;
}

export interface CommandResult {
  /** Null if a signal ended it. */
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** The path of a package's command, such as `commandOf('pg-ingest')`. */
export function commandOf(packageName: string): string {
  const path = `../../packages/${packageName}/bin/${packageName}.js`;
  return fileURLToPath(new URL(path, import.meta.url));
}

/** Starts a program, or a `.js` file under this Node. The child is there to be signalled. */
export function startCommand(
  program: string,
  args: readonly string[],
  { env, cwd, input }: CommandOptions = {},
): { child: ChildProcess; result: Promise<CommandResult> } {
  const [file, ...rest] = /\.[cm]?js$/.test(program) ? [process.execPath, program] : [program];
  const child = spawn(file, [...rest, ...args], { env: { ...process.env, ...env }, cwd });
  // A command may exit before it has read its input.
  child.stdin.on('error', () => {}).end(input);
  const ending = [once(child, 'close'), child.stdout.toArray(), child.stderr.toArray()] as const;
  const result = Promise.all(ending).then(([[code], stdout, stderr]) => ({
    code,
    stdout: Buffer.concat(stdout).toString(),
    stderr: Buffer.concat(stderr).toString(),
  }));
  return { child, result };
}

/** Runs a program to its end. A failure is a result, not an error. */
export function runCommand(
  program: string,
  args: readonly string[],
  options?: CommandOptions,
): Promise<CommandResult> {
  return startCommand(program, args, options).result;
}

/** Runs a program that must succeed, and returns its stdout. */
export async function outputOf(
  program: string,
  args: readonly string[],
  options?: CommandOptions,
): Promise<string> {
  const { code, stdout, stderr } = await runCommand(program, args, options);
  if (code !== 0)
    throw new Error(`${program} exited with ${code}:\n${stderr}${stdout.slice(-2000)}`);
  return stdout;
}
