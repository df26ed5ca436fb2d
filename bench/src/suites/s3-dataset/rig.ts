import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { deleteDataset, scanDataset } from '@lakekit/s3-dataset';
import { commandOf, startDelayProxy, startMinio } from '@lakekit/testkit';
import { type Bench, type Contender, nodeJob, pythonJob } from '../../harness/contender.ts';
import { type Args, checksumOf } from './jobs.ts';

const JOBS = new URL('./jobs.js', import.meta.url);
const DELAY_MS = 25;

export type Place = 'S3' | 'disk';

/** Where the contenders read and write. They reach MinIO through the delay, and the checks directly. */
export class Rig {
  readonly #bench: Bench;
  #s3: Promise<{ root: string; endpoint: string }> | undefined;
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

  async #startS3() {
    const minio = this.#bench.own(await startMinio());
    const proxy = this.#bench.own(await startDelayProxy(minio.endpoint, DELAY_MS));
    Object.assign(process.env, minio.env);
    return { root: `s3://${await minio.createBucket()}/`, endpoint: proxy.endpoint };
  }

  ours(name: string, job: string, args: Partial<Args>): Contender {
    return { name, role: 'ours', command: nodeJob(JOBS, job, args), env: this.#env };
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
    args: Partial<Args> & { threads?: number },
  ): Promise<Contender> {
    return this.peer(name, await pythonJob('s3-dataset/jobs.py', job, args));
  }

  peer(name: string, command: readonly string[]): Contender {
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
  return contenders.map((contender) => ({ ...contender, before, outcome }));
}
