import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { programOnPath, startPostgres } from '@lakekit/testkit';
import type { Bench } from '../../harness/contender.ts';
import { aggregate, append, appendEveryWay, rejects, replace, withRaw } from './appends.ts';
import { exportTables } from './exports.ts';
import { firstKeyedLoad, history, reload, shadow, snapshot } from './keyed.ts';
import { fewRowsIntoHistory, oneNewFile } from './small-loads.ts';
import {
  embedded,
  gzip,
  jsonLines,
  objects,
  scan,
  scanJsonLines,
  smallFiles,
  standardInput,
} from './sources.ts';
import { prune, reconcile } from './upkeep.ts';
import { scanWorkbooks } from './workbooks.ts';
import { type Input, Workload } from './workload.ts';

type Job = readonly [name: string, run: (workload: Workload) => Promise<void>];

const APPEND: Job = ['append', append];
const EVERY_WAY: Job = ['append', appendEveryWay];
const RAW: Job = ['append with the raw table', withRaw];
const KEYED: readonly Job[] = [
  ['first keyed load', firstKeyedLoad],
  ['reload, 1% changed', reload],
];
const SCAN: Job = ['scanFile', scan];
const NARROW: Input = { shape: 'narrow', rows: 1_000_000 };

/** The headline workloads get several runs. One must do for the rest, as the server's work adds up. */
const PLAN: readonly (readonly [Input, readonly Job[]])[] = [
  [NARROW, [EVERY_WAY, RAW, ...KEYED, SCAN]],
  [
    { ...NARROW, runs: 1 },
    [
      ['history, 1% changed', history],
      ['shadow columns, 1% changed', shadow],
      ['snapshot, 1% missing', snapshot],
      ['replace', replace],
      ['append with an aggregate', aggregate],
      ['append, 1 bad row in 1,000', rejects],
      ['gzip', gzip],
      ['standard input', standardInput],
      ['JSON Lines', jsonLines],
      ['scanFile of JSON Lines', scanJsonLines],
      ['objects and Arrow', objects],
      ['reconcile', reconcile],
      ['prune', prune],
    ],
  ],
  [{ shape: 'narrow', rows: 100 }, [EVERY_WAY, RAW, ...KEYED, SCAN]],
  [{ shape: 'slim', rows: 100_000, runs: 2 }, [APPEND, ...KEYED, ['embedded database', embedded]]],
  [{ shape: 'quoted', rows: 500_000, runs: 1 }, [APPEND, SCAN]],
  [{ shape: 'text keys in no order', rows: 1_000_000, runs: 1 }, KEYED],
  [{ shape: '500 columns', rows: 10_000, runs: 1 }, [APPEND, SCAN]],
  [{ shape: 'long non-ASCII text', rows: 50_000, runs: 1 }, [APPEND, SCAN]],
  [{ shape: 'mostly null', rows: 500_000, runs: 1 }, [APPEND, SCAN]],
  [{ shape: 'decimals and timestamps', rows: 500_000, runs: 1 }, [APPEND, SCAN]],
  [{ shape: 'long ids, flags and offsets', rows: 500_000, runs: 1 }, [APPEND, SCAN]],
  [{ shape: 'narrow', rows: 100_000 }, [['files of 10 rows', smallFiles]]],
  [
    { ...NARROW, runs: 2 },
    [
      ['one new file beside loaded ones of 1,000 rows, append', oneNewFile([])],
      ['one new file beside loaded ones of 1,000 rows, keyed', oneNewFile(['--key', 'id'])],
    ],
  ],
  [{ shape: 'narrow', rows: 5_000_000 }, [['100 rows into a history', fewRowsIntoHistory]]],
  [{ shape: 'narrow', rows: 10_000_000, runs: 1 }, [APPEND, SCAN]],
];

export default async function suite(bench: Bench): Promise<void> {
  await scanWorkbooks(bench);
  const server = bench.own(await startPostgres({ durable: true }));
  await exportTables(bench, server);
  if (!programOnPath('pgloader'))
    console.error('pgloader is not installed (Debian has it), so it is left out.');
  const folder = join(bench.folder, 'input');
  for (const [at, [input, jobs]] of PLAN.entries()) {
    for (const [name, run] of jobs) {
      const workload = new Workload(bench, server, name, input, folder);
      if (bench.wants(workload.name)) await run(workload);
    }
    const [next] = PLAN[at + 1] ?? [];
    const isSame = next?.shape === input.shape && next.rows === input.rows;
    if (!isSame) await rm(folder, { recursive: true, force: true });
  }
}
