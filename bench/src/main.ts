import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { Argument, Command, wholeNumber } from '@lakekit/metadata/internal/cli';
import { isolateEnvironment, makeTempDir } from '@lakekit/testkit';
import type { Bench, Workload } from './harness/contender.ts';
import { measure } from './harness/measure.ts';
import { formatResult, type Result } from './harness/report.ts';
import { saveResults } from './harness/results-file.ts';

interface Settings {
  readonly only: string;
  readonly scale: number;
  readonly runs: number;
  readonly save?: true;
}

const PACKAGES = readdirSync(new URL('../../packages/', import.meta.url));

function describeMachine(): string {
  const memory = Math.round(totalmem() / 2 ** 30);
  return `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory} GiB, Node ${process.version}.`;
}

/** A workload that fails, fails the command, but the others still run. */
async function runWorkload(workload: Workload, runs: number): Promise<Result[]> {
  try {
    const result = { workload: workload.name, measurements: await measure(workload, runs) };
    console.log(formatResult(result));
    return [result];
  } catch (error) {
    console.error(`\nFAILED: ${workload.name}\n`, error);
    process.exitCode = 1;
    return [];
  }
}

async function runSuite(name: string, { only, scale, runs, save }: Settings): Promise<void> {
  const file = new URL(`./suites/${name}.js`, import.meta.url);
  const suite = await import(existsSync(file) ? file.href : `./suites/${name}/index.js`);
  const servers: { stop(): Promise<unknown> }[] = [];
  const results: Result[] = [];
  const bench: Bench = {
    folder: await makeTempDir(),
    scaled: (count) => Math.max(1, Math.round(count * scale)),
    wants: (workload) => new RegExp(only, 'i').test(workload),
    own: (server) => {
      servers.unshift(server);
      return server;
    },
    compare: async (workload) => {
      if (bench.wants(workload.name)) results.push(...(await runWorkload(workload, runs)));
    },
  };
  console.log(`\n# ${name}`);
  try {
    await suite.default(bench);
    const isWhole = only === '';
    if (scale === 1 && (isWhole || save)) {
      saveResults({ suite: name, machine: describeMachine(), results, isWhole });
    }
  } finally {
    for (const server of servers) await server.stop();
    await rm(bench.folder, { recursive: true, force: true });
  }
}

async function runSuites(names: string[], settings: Settings): Promise<void> {
  isolateEnvironment();
  // Node parses these certificates at every start, in about 30 ms, and no contender uses TLS.
  delete process.env.NODE_EXTRA_CA_CERTS;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  // Exiting, unlike dying of the signal, stops the servers.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
  console.log(`${describeMachine()} Medians of up to ${settings.runs} runs.`);
  for (const name of names.length > 0 ? names : PACKAGES) await runSuite(name, settings);
}

await new Command('pnpm bench')
  .description('Times lakekit and its peers in turn, and checks that their outputs agree.')
  .addArgument(new Argument('[package...]').choices(PACKAGES))
  .option('--only <pattern>', 'run the workloads whose name matches', '')
  .option('--save', 'write the figures to bench/results.md, as a run without --only does')
  .option('--scale <factor>', 'multiply the size of every input', Number, 1)
  .option('--runs <count>', 'how often to run each contender at most', wholeNumber, 3)
  .action(runSuites)
  .parseAsync();
