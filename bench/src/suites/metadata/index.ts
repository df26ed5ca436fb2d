import type { Bench } from '../../harness/contender.ts';
import { compareHelp, timeSchemaCommands } from './commands.ts';
import { compareInference, compareJson } from './json.ts';
import { compareBridges, compareValidation } from './objects.ts';
import type { Input } from './shapes.ts';

const INPUTS: readonly Input[] = [
  { shape: 'usual', rows: 100 },
  { shape: 'usual', rows: 200_000 },
  { shape: 'usual', rows: 2_000_000 },
  { shape: '500 columns', rows: 5000 },
  { shape: 'long non-ASCII text', rows: 100_000 },
  { shape: 'mostly null', rows: 200_000 },
  { shape: 'nested', rows: 200_000 },
  { shape: 'decimals and timestamps', rows: 200_000 },
];

export default async function suite(bench: Bench): Promise<void> {
  const inputs = INPUTS.map(({ shape, rows }) => ({ shape, rows: bench.scaled(rows) }));
  const usual = inputs.filter(({ shape }) => shape === 'usual');
  for (const input of inputs) await compareBridges(bench, input);
  for (const input of usual) await compareValidation(bench, input);
  for (const input of inputs) await compareJson(bench, input);
  for (const input of usual) await compareInference(bench, input);
  for (const width of [10, 500, 5000]) await timeSchemaCommands(bench, width);
  await compareHelp(bench);
}
