import { type Bench, type Contender, nodeJob } from '../../harness/contender.ts';
import { type Input, labelOf, runsOf } from './shapes.ts';

const JOBS = new URL('./jobs.js', import.meta.url);

function job(name: string, role: Contender['role'], exported: string, input: Input): Contender {
  return { name, role, command: nodeJob(JOBS, exported, input) };
}

export async function compareBridges(bench: Bench, input: Input): Promise<void> {
  const toArrow = [job('with a schema', 'ours', 'oursToArrow', input)];
  const toObjects = [job('rowsFromTable', 'ours', 'oursToObjects', input)];
  // apache-arrow takes and gives a decimal only as its 32-bit words.
  if (input.shape !== 'decimals and timestamps') {
    toArrow.push(job('inferring', 'ours', 'oursInferred', input));
    toArrow.push(job('vectorFromArray', 'peer', 'peerToArrow', input));
    toObjects.push(job('toJSON', 'peer', 'peerToObjects', input));
  }
  if (input.shape === 'long non-ASCII text') {
    toArrow.push(job('UTF-8', 'floor', 'encodeAlone', input));
    toObjects.push(job('UTF-8', 'floor', 'decodeAlone', input));
  }
  const [label, runs] = [labelOf(input), runsOf(input)];
  await bench.compare({ name: `Objects to Arrow: ${label}`, contenders: toArrow, runs });
  await bench.compare({ name: `Arrow to objects: ${label}`, contenders: toObjects, runs });
}

export function compareValidation(bench: Bench, input: Input): Promise<void> {
  return bench.compare({
    name: `Validate objects: ${labelOf(input)}`,
    runs: runsOf(input),
    contenders: [
      job('validateRows', 'ours', 'oursValidate', input),
      job('zod', 'peer', 'zodValidate', input),
    ],
  });
}
