import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commandOf } from '@lakekit/testkit';
import type { MemoryGlue } from '@lakekit/testkit/glue/index';
import { type Bench, type Contender, nodeJob, pythonJob } from '../../harness/contender.ts';
import { fingerprint } from './catalog.ts';
import type { Stages } from './requests.ts';

const JOBS = new URL('./jobs.js', import.meta.url);
const REQUESTS = new URL('./requests.js', import.meta.url);

export const DELAY_MS = 25;
export const USUAL_WIDTH = 10;

export interface Rig {
  readonly bench: Bench;
  readonly glue: MemoryGlue;
  readonly env: Record<string, string>;
}

export function save({ bench }: Rig, name: string, value: unknown): string {
  const file = join(bench.folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(value));
  return file;
}

export function library(job: string, args: unknown): Contender {
  return { name: 'library', role: 'ours', command: nodeJob(JOBS, job, args) };
}

export function command(...args: string[]): Contender {
  return { name: 'command', role: 'ours', command: [commandOf('glue-converter'), ...args] };
}

export async function boto(
  job: string,
  args: { threads: number; withColumns?: boolean; file?: string },
): Promise<Contender> {
  const pace = args.threads === 1 ? 'in turn' : `on ${args.threads} threads`;
  return {
    name: `boto3 ${pace}${args.withColumns === false ? ', no columns' : ''}`,
    role: 'peer',
    command: await pythonJob('glue-converter/boto.py', job, args),
  };
}

/** awswrangler's partitions carry no columns, which is less work than ours. The last peer's do. */
export async function registrars(job: string, args: { file?: string } = {}): Promise<Contender[]> {
  return [
    await boto(job, { ...args, threads: 1, withColumns: false }),
    await boto(job, { ...args, threads: 16, withColumns: false }),
    await boto(job, { ...args, threads: 16, withColumns: true }),
  ];
}

export function requestsAlone(rig: Rig, stages: Stages): Contender {
  const args = { file: save(rig, 'requests.json', stages) };
  return { name: 'requests', role: 'floor', command: nodeJob(REQUESTS, 'sendAlone', args) };
}

/** By default the outcome is what the catalog holds afterwards. */
export function compare(
  { bench, glue, env }: Rig,
  name: string,
  contenders: readonly Contender[],
  { runs, ...shared }: Pick<Contender, 'before' | 'outcome' | 'env'> & { runs?: number },
): Promise<void> {
  const outcome = () => fingerprint(glue, false);
  return bench.compare({
    name,
    contenders: contenders.map((contender) => ({ env, outcome, ...shared, ...contender })),
    ...(runs && { runs }),
  });
}
