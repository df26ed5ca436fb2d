import { readdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { commandOf } from '@lakekit/testkit';
import { type Bench, type Contender, nodeJob, pythonJob } from '../../harness/contender.ts';
import { generate, type Input } from './shapes.ts';

const JOBS = new URL('./jobs.js', import.meta.url);
const JSON_JOBS = new URL('./json-jobs.js', import.meta.url);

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
  await compareJson(bench, bench.scaled(200_000));
  await compareValidation(bench, { shape: 'usual', rows: bench.scaled(200_000) });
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

async function compareJson(bench: Bench, count: number): Promise<void> {
  const name = `JSON Lines to Arrow: usual, ${count} rows`;
  if (!bench.wants(name)) return;
  const path = join(bench.folder, 'usual.jsonl');
  const { rows } = generate({ shape: 'usual', rows: count });
  await writeFile(
    path,
    rows.map((row) => JSON.stringify({ ...row, id: Number(row.id) })).join('\n'),
  );
  const job = (exported: string) => nodeJob(JSON_JOBS, exported, path);
  const pyarrow = await pythonJob('metadata/json_lines.py', 'read', path);
  await bench.compare({
    name,
    contenders: [
      { name: 'decodeJson', role: 'ours', command: job('oursWithSchema') },
      { name: 'inferJson and decodeJson', role: 'ours', command: job('oursInferred') },
      { name: 'JSON.parse and tableFromJSON', role: 'peer', command: job('peerParse') },
      { name: 'pyarrow, one thread', role: 'peer', command: pyarrow },
    ],
  });
}

function compareValidation(bench: Bench, input: Input): Promise<void> {
  return bench.compare({
    name: `validate: ${input.shape}, ${input.rows} rows`,
    contenders: [
      { name: 'validateRows', role: 'ours', command: nodeJob(JOBS, 'oursValidate', input) },
      {
        name: 'checks written by hand',
        role: 'floor',
        command: nodeJob(JOBS, 'handValidate', input),
      },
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
