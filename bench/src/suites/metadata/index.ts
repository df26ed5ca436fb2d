import type { Bench } from '../../harness/contender.ts';
import { compareHelp, timeSchemaCommands } from './commands.ts';
import { compareInference, compareJson } from './json.ts';
import { compareBridges, compareValidation } from './objects.ts';
import type { Input } from './shapes.ts';

const INPUTS: readonly Input[] = [
  { shape: 'usual', rows: 100 },
  { shape: 'usual', rows: 200_000 },
  { shape: '500 columns', rows: 5000, runs: 1 },
  { shape: 'long non-ASCII text', rows: 100_000, runs: 1 },
  { shape: 'mostly null', rows: 200_000, runs: 1 },
  { shape: 'nested', rows: 200_000, runs: 1 },
  { shape: 'decimals and timestamps', rows: 200_000, runs: 1 },
];
/** Only as a file, since each contender would spend seconds on making that many objects. */
const TENFOLD: Input = { shape: 'usual', rows: 2_000_000, runs: 1 };

export default async function suite(bench: Bench): Promise<void> {
  const scaled = (input: Input) => ({ ...input, rows: bench.scaled(input.rows) });
  const inputs = INPUTS.map(scaled);
  const usual = inputs.filter(({ shape }) => shape === 'usual');
  const tenfold = scaled(TENFOLD);
  for (const input of inputs) await compareBridges(bench, input);
  for (const input of usual) await compareValidation(bench, input);
  for (const input of [...inputs, tenfold]) await compareJson(bench, input);
  for (const input of [...usual, tenfold]) await compareInference(bench, input);
  for (const width of [10, 500, 5000]) await timeSchemaCommands(bench, width);
  await compareHelp(bench);
}
