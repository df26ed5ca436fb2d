import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { deleteDataset, scanDataset, writeDataset } from '@lakekit/s3-dataset';
import { commandOf, findProgram, startDelayProxy, startMinio } from '@lakekit/testkit';
import { type Bench, type Contender, nodeJob, pythonJob } from '../../harness/contender.ts';
import type { FloorArgs } from './floors.ts';
import { type Args, checksumOf } from './jobs.ts';

const JOBS = new URL('./jobs.js', import.meta.url);
const FLOORS = new URL('./floors.js', import.meta.url);
const DELAY_MS = 25;

export type Place = 'S3' | 'disk';

/** Where the contenders read and write. They reach MinIO through the delay, and the checks directly. */
export class Rig {
  readonly #bench: Bench;
  #s3: Promise<{ root: string; endpoint: string }> | undefined;
  readonly #stored = new Map<string, string>();
  #count = 0;
  #env: NodeJS.ProcessEnv = {};

  constructor(bench: Bench) {
    this.#bench = bench;
  }

  async freshUrl(place: Place): Promise<string> {
    const name = `dataset-${++this.#count}/`;
    if (place === 'disk') return join(this.#bench.folder, name);
    this.#s3 ??= this.#startS3();
    const { root, endpoint } = await this.#s3;
    this.#env = { AWS_ENDPOINT_URL: endpoint };
    return root + name;
  }

  /** The input as a dataset, which is written once and must not be changed. */
  async stored(place: Place, input: string, by: string[], maxRowsPerFile?: number) {
    const id = JSON.stringify([place, input, maxRowsPerFile]);
    const known = this.#stored.get(id);
    if (known) return known;
    const url = await this.freshUrl(place);
    await writeDataset(url, scanDataset(input), { partitionBy: by, maxRowsPerFile });
    this.#stored.set(id, url);
    return url;
  }

  async #startS3() {
    const minio = this.#bench.own(await startMinio());
    const proxy = this.#bench.own(await startDelayProxy(minio.endpoint, DELAY_MS));
    Object.assign(process.env, minio.env);
    return { root: `s3://${await minio.createBucket()}/`, endpoint: proxy.endpoint };
  }

  ours(name: string, job: string, args: Partial<Args>): Contender {
    return { name, role: 'ours', command: nodeJob(JOBS, job, args), env: this.#env };
  }

  floor(name: string, job: string, args: FloorArgs): Contender {
    return { name, role: 'floor', command: nodeJob(FLOORS, job, args), env: this.#env, runs: 1 };
  }

  async s5cmd(...args: string[]): Promise<Contender> {
    const program = await findProgram('s5cmd', { name: 's5cmd', packages: ['s5cmd'] });
    const env = { ...this.#env, S3_ENDPOINT_URL: this.#env.AWS_ENDPOINT_URL };
    return { name: 's5cmd', role: 'peer', command: [program, '--log', 'error', ...args], env };
  }

  command(...args: string[]): Contender {
    return {
      name: 'command',
      role: 'ours',
      command: [commandOf('s3-dataset'), ...args],
      env: this.#env,
    };
  }

  async python(
    name: string,
    job: string,
    args: Partial<Args> & { threads?: number; format?: string },
  ): Promise<Contender> {
    const command = await pythonJob('s3-dataset/jobs.py', job, args);
    return { name, role: 'peer', command, env: this.#env };
  }
}

/** Makes contenders start from an empty or prepared dataset, and be judged by what it holds after. */
export function writing(
  url: string,
  contenders: readonly Contender[],
  prepare?: () => Promise<unknown>,
): Contender[] {
  const before = async () => {
    await (url.startsWith('s3:') ? deleteDataset(url) : rm(url, { recursive: true, force: true }));
    await prepare?.();
  };
  const outcome = async () =>
    checksumOf((await scanDataset(url, { columns: ['key'], onWarning: () => {} })).batches);
  return contenders.map((each) => ({ ...each, before, ...(each.role !== 'floor' && { outcome }) }));
}
