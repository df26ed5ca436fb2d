import { readdirSync } from 'node:fs';
import { commandOf } from '@lakekit/testkit';
import { type Bench, type Contender, nodeJob } from '../../harness/contender.ts';
import type { Input } from './shapes.ts';

const JOBS = new URL('./jobs.js', import.meta.url);

const INPUTS: readonly Input[] = [
  { shape: 'usual', rows: 100 },
  { shape: 'usual', rows: 200_000 },
  { shape: 'usual', rows: 2_000_000 },
  { shape: '500 columns', rows: 5000 },
  { shape: 'long non-ASCII text', rows: 100_000 },
  { shape: 'mostly null', rows: 200_000 },
  { shape: 'nested', rows: 200_000 },
];

export default async function suite(bench: Bench): Promise<void> {
  for (const { shape, rows } of INPUTS)
    await compareBridges(bench, { shape, rows: bench.scaled(rows) });
  await compareHelp(bench);
}

async function compareBridges(bench: Bench, input: Input): Promise<void> {
  const job = (name: string, role: Contender['role'], exported: string) => ({
    name,
    role,
    command: nodeJob(JOBS, exported, input),
  });
  const label = `${input.shape}, ${input.rows} rows`;
  await bench.compare({
    name: `objects to Arrow: ${label}`,
    contenders: [
      job('toTableSource', 'ours', 'oursToArrow'),
      job('toTableSource, no schema', 'ours', 'oursInferred'),
      job('vectorFromArray', 'peer', 'peerToArrow'),
    ],
  });
  await bench.compare({
    name: `Arrow to objects: ${label}`,
    contenders: [
      job('rowsFromTable', 'ours', 'oursToObjects'),
      job('toArray and toJSON', 'peer', 'peerToObjects'),
    ],
  });
}

function compareHelp(bench: Bench): Promise<void> {
  const packages = readdirSync(new URL('../../../../packages/', import.meta.url));
  const helps = packages.map(
    (name): Contender => ({
      name,
      role: 'ours',
      command: [commandOf(name), '--help'],
      outcome: async (stdout) => stdout.includes('Usage:'),
    }),
  );
  const bare: Contender = {
    name: 'bare Node',
    role: 'floor',
    command: [process.execPath, '-e', ''],
  };
  return bench.compare({ name: '--help', contenders: [...helps, bare] });
}
