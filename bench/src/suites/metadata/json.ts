import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { chunksOf, stringifyJson } from '@lakekit/metadata/internal/runtime';
import { commandOf } from '@lakekit/testkit';
import { type Bench, type Contender, nodeJob, pythonJob } from '../../harness/contender.ts';
import { generate, type Input, labelOf, runsOf } from './shapes.ts';

const JOBS = new URL('./json-jobs.js', import.meta.url);
const PEERS = 'metadata/json_lines.py';

async function fileOf(bench: Bench, input: Input): Promise<string> {
  const path = join(bench.folder, `${input.shape} ${input.rows}.jsonl`);
  if (existsSync(path)) return path;
  function* lines() {
    for (const rows of chunksOf(generate(input).rows, 1000)) {
      yield rows.map((row) => `${stringifyJson(row)}\n`).join('');
    }
  }
  await writeFile(path, lines());
  return path;
}

export async function compareJson(bench: Bench, input: Input): Promise<void> {
  const name = `JSON Lines to Arrow: ${labelOf(input)}`;
  if (!bench.wants(name)) return;
  const args = { path: await fileOf(bench, input), shape: input.shape };
  const pyarrow = (threads: boolean) => pythonJob(PEERS, 'read', { ...args, threads });
  const contenders: Contender[] = [
    { name: 'with a schema', role: 'ours', command: nodeJob(JOBS, 'oursWithSchema', args) },
    { name: 'inferring', role: 'ours', command: nodeJob(JOBS, 'oursInferred', args) },
    { name: 'pyarrow on one thread', role: 'peer', command: await pyarrow(false) },
    { name: 'pyarrow', role: 'peer', command: await pyarrow(true) },
  ];
  // It cannot infer a list of strings, and takes 10 s for a million rows.
  if (input.shape !== 'nested' && input.rows < 1_000_000) {
    contenders.push({
      name: 'tableFromJSON',
      role: 'peer',
      command: nodeJob(JOBS, 'peerParse', args),
    });
  }
  await bench.compare({ name, contenders, runs: runsOf(input) });
}

export async function compareInference(bench: Bench, input: Input): Promise<void> {
  const name = `The infer command on JSON Lines: ${labelOf(input)}`;
  if (!bench.wants(name)) return;
  const path = await fileOf(bench, input);
  const namesIn = async (stdout: string) =>
    JSON.parse(stdout).columns.map((column: { name: string }) => column.name);
  await bench.compare({
    name,
    runs: runsOf(input),
    contenders: [
      {
        name: 'command',
        role: 'ours',
        command: [commandOf('metadata'), 'infer', path],
        outcome: namesIn,
      },
      { name: 'DuckDB', role: 'peer', command: await pythonJob(PEERS, 'describe', { path }) },
    ],
  });
}
