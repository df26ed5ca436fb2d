import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { Command, CommanderError, type ParseOptionsResult } from 'commander';
import { isLakekitError, messageOf } from '../errors.ts';
import { redact, registerSecret, registerSecretsIn } from '../redact.ts';
import { stringifyJson } from '../runtime/exact-json.ts';
import { nameOptionsAsFlags } from '../runtime/option-name.ts';
import { type CommandContext, createContext, hasWrittenResults } from './context.ts';
import { printableLines } from './format.ts';
import { collectGarbageLessOften } from './heap.ts';
import { beginArrow } from './pipe.ts';
import { ProgressBar } from './progress-bar.ts';

const EXIT_FAILED = 1;
const EXIT_USAGE = 2;
const EXIT_SIGNALLED = { SIGINT: 130, SIGTERM: 143 } as const;
/** npx and pnpm pass on the Ctrl-C that the terminal has sent already, so one press arrives twice. */
const ECHO_MILLIS = 300;
const SECRET_VARIABLE = /(PASSWORD|SECRET|TOKEN|API_KEY|SECRET_ACCESS_KEY)$/i;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const SECRET_FLAG = /^--[\w-]*(password|secret|token)$/;
/** `user:password@host`, as typed without its scheme. */
const BARE_LOGIN = /^[^\s:/]+:(?!\/)(.+)@/;
/** SQL whose first line is a comment starts like a flag. */
const COMMENTED_SQL = /^--(?![\w-]+=).*[\r\n]/;

class Program extends Command {
  override createCommand(name?: string): Command {
    return new Program(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(args);
    const [first = '', ...rest] = unknown;
    if (!COMMENTED_SQL.test(first)) return { operands, unknown };
    return { operands: [...operands, first], unknown: rest };
  }
}

/** A command with `--json`, `--debug`, and the version and description of its package.json. */
export function createProgram(name: string, packageJson: URL): Command {
  const { version, description } = JSON.parse(readFileSync(packageJson, 'utf8'));
  return new Program(name)
    .description(description)
    .version(version)
    .option('--json', 'print the report as JSON')
    .option('--debug', 'show the stack trace of an error')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(redact(text)) })
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();
}

export function withExamples(command: Command, examples: readonly string[]): Command {
  return command.addHelpText('after', ['\nExamples:', ...examples].join('\n  '));
}

/**
 * Wraps a handler for `command.action()`. It gets the context, then the arguments, then the
 * command's own options. Import the library inside it, so that `--help` loads only commander.
 */
export function action<Args extends unknown[]>(
  handler: (context: CommandContext, ...args: Args) => Promise<void>,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    const command = args.pop() as Command;
    const { json: _json, debug: _debug, ...options } = args.pop() as Record<string, unknown>;
    const bar = await ProgressBar.create();
    const { signal, exitCode } = abortOnSignals(bar);
    const output = { json: command.optsWithGlobals().json === true, arrow: options.arrow === true };
    const context = createContext(output, signal, bar);
    try {
      if (output.arrow) await beginArrow(context);
      await handler(context, ...([...args, options] as Args));
    } catch (error) {
      if (!signal.aborted) throw error;
      // An error during the stop is still shown: it may say that the commit's outcome is unknown.
      const isNews = isLakekitError(error) && error.cause !== signal.reason;
      context.notice(isNews ? describeError(error) : 'Stopped.');
      process.exitCode = exitCode();
    } finally {
      bar.clear();
    }
  };
}

let cleanUpBeforeExit: (() => Promise<unknown>) | undefined;

/** A command ends at once when its stdout is closed. One that holds something on a server frees it first. */
export function whenStdoutCloses(cleanUp: () => Promise<unknown>): void {
  cleanUpBeforeExit = cleanUp;
}

/** Parses the command line, runs the command and sets the exit code. It never rejects. */
export async function runProgram(program: Command): Promise<void> {
  // Otherwise the AWS SDK warns about future Node versions on every run.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  nameOptionsAsFlags();
  registerCallersSecrets();
  collectGarbageLessOften();
  let isStdoutClosed = false;
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` that has seen enough is no failure.
    const exitCode = error.code === 'EPIPE' ? process.exitCode : reportError(error, {});
    if (!cleanUpBeforeExit) process.exit(exitCode);
    isStdoutClosed = true;
    void cleanUpBeforeExit().finally(() => process.exit(exitCode ?? 0));
  });
  // A job goes on even if nobody reads stderr any more.
  process.stderr.on('error', () => {});
  try {
    await program.parseAsync();
  } catch (error) {
    if (!isStdoutClosed) process.exitCode = reportError(error, program.opts());
  }
}

/** A server may quote a password back, and the parser quotes an argument that it does not know. */
function registerCallersSecrets(): void {
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (SECRET_VARIABLE.test(name)) registerSecret(value);
    else registerSecretsIn(value);
  }
  for (const [index, argument] of process.argv.entries()) {
    registerSecretsIn(argument);
    registerSecret(BARE_LOGIN.exec(argument)?.[1]);
    if (SECRET_FLAG.test(argument)) registerSecret(process.argv[index + 1]);
  }
}

/**
 * The first signal lets the job clean up after itself. A second one ends the process. A job that
 * is too far on to stop exits 0, so that a script does not run it again.
 */
function abortOnSignals(bar: ProgressBar): { signal: AbortSignal; exitCode: () => number } {
  const controller = new AbortController();
  let first: { at: number; exitCode: number } | undefined;
  for (const [name, exitCode] of Object.entries(EXIT_SIGNALLED)) {
    process.on(name, () => {
      bar.clear();
      if (first && performance.now() - first.at > ECHO_MILLIS) process.exit(exitCode);
      if (first) return;
      first = { at: performance.now(), exitCode };
      process.stderr.write('Stopping. Press Ctrl-C again to skip the clean-up.\n');
      controller.abort();
    });
  }
  return { signal: controller.signal, exitCode: () => first?.exitCode ?? EXIT_FAILED };
}

function describeError(error: unknown): string {
  return `${isLakekitError(error) ? `error [${error.code}]` : 'error'}: ${messageOf(error)}`;
}

/** Returns the exit code. */
function reportError(error: unknown, { debug, json }: { debug?: true; json?: true }): number {
  const isParser = error instanceof CommanderError;
  if (isParser && error.exitCode === 0) return 0;
  // Commander has printed its own message by now.
  if (!isParser) {
    const text = debug ? inspect(error, { depth: 5 }) : describeError(error);
    process.stderr.write(`${printableLines(redact(text))}\n`);
  }
  // The next command of a pipe would take the JSON for rows.
  const isStdoutTaken = hasWrittenResults() || process.argv.includes('--arrow');
  if (json && !isStdoutTaken) process.stdout.write(`${errorAsJson(error)}\n`);
  return isParser || isLakekitError(error, 'OPTION_INVALID') ? EXIT_USAGE : EXIT_FAILED;
}

function errorAsJson(error: unknown): string {
  const fallback = error instanceof CommanderError ? 'OPTION_INVALID' : 'UNEXPECTED';
  const { code, details } = isLakekitError(error) ? error : { code: fallback, details: {} };
  const json = stringifyJson({ error: { code, message: messageOf(error), details } }, 2);
  return json.replace(JSON_STRING, (text) => JSON.stringify(redact(JSON.parse(text))));
}
