import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { isLakekitError, messageOf } from '../errors.ts';
import { type CommandContext, createContext } from './context.ts';
import { printableLines } from './format.ts';
import { ProgressBar } from './progress-bar.ts';

const EXIT_FAILED = 1;
const EXIT_USAGE = 2;
const EXIT_SIGNALLED = { SIGINT: 130, SIGTERM: 143 } as const;

/** A command with `--json`, `--debug`, and the version and description of its package.json. */
export function createProgram(name: string, packageJson: URL): Command {
  const { version, description } = JSON.parse(readFileSync(packageJson, 'utf8'));
  return new Command(name)
    .description(description)
    .version(version)
    .option('--json', 'print the report as JSON')
    .option('--debug', 'show the stack trace of an error')
    .configureHelp({ showGlobalOptions: true })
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
    const bar = new ProgressBar();
    const signal = abortOnSignals(bar);
    const context = createContext(command.optsWithGlobals().json === true, signal, bar);
    try {
      await handler(context, ...([...args, options] as Args));
    } catch (error) {
      if (!signal.aborted) throw error;
      context.notice('Stopped.');
    } finally {
      bar.clear();
    }
  };
}

/** Parses the command line, runs the command and sets the exit code. It never rejects. */
export async function runProgram(program: Command): Promise<void> {
  // The AWS SDK's notice about future Node versions is for who installs it, not for every run.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` that has seen enough is no failure.
    if (error.code === 'EPIPE') process.exit();
    process.exit(reportError(error, false));
  });
  try {
    await program.parseAsync();
  } catch (error) {
    process.exitCode = reportError(error, program.opts().debug === true);
  }
}

/** The first signal lets the job clean up after itself. A second one ends the process. */
function abortOnSignals(bar: ProgressBar): AbortSignal {
  const controller = new AbortController();
  for (const [name, exitCode] of Object.entries(EXIT_SIGNALLED)) {
    process.on(name, () => {
      bar.clear();
      if (controller.signal.aborted) process.exit(exitCode);
      process.stderr.write('Stopping. Press Ctrl-C again to skip the clean-up.\n');
      process.exitCode = exitCode;
      controller.abort();
    });
  }
  return controller.signal;
}

function reportError(error: unknown, debug: boolean): number {
  // Commander has printed its own message by now.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  const label = isLakekitError(error) ? `error [${error.code}]` : 'error';
  const text = debug ? inspect(error, { depth: 5 }) : `${label}: ${messageOf(error)}`;
  process.stderr.write(`${printableLines(text)}\n`);
  return isLakekitError(error, 'OPTION_INVALID') ? EXIT_USAGE : EXIT_FAILED;
}
