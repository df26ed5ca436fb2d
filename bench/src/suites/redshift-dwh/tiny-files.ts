import { mkdtemp, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { startDelayProxy, startMinio } from '@lakekit/testkit';
import { writeSparkify } from '@lakekit/testkit/redshift/index';
import { type Contender, nodeJob } from '../../harness/contender.ts';
import {
  commandAndLibrary,
  fromEmpty,
  JOBS,
  loadFloor,
  psqlScript,
  runCommand,
  type Site,
} from './contenders.ts';
import { upload } from './jobs.ts';

const LATENCY_MILLIS = 20;

/** A song a file, as the real Sparkify data has them. */
export async function compareTinyFiles(site: Site): Promise<void> {
  const { bench } = site;
  const size = { events: bench.scaled(8000), songs: bench.scaled(5000), songsPerFile: 1 };
  const label = `${size.songs.toLocaleString('en')} tiny files`;
  const [onDisk, onS3] = [`${label} on a disk`, `${label} on S3`];
  if (!bench.wants(onDisk) && !bench.wants(onS3)) return;
  const sources = await writeSparkify(await mkdtemp(join(bench.folder, 'tiny-')), size);
  const load = { model: 'sparkify', sources };
  const setting = fromEmpty(site);
  await bench.compare({
    name: onDisk,
    contenders: [
      ...commandAndLibrary(site, load, setting),
      psqlScript(site, 'tuned', sources, setting),
      await loadFloor(site, load, setting.before),
    ],
  });
  if (bench.wants(onS3))
    await bench.compare({ name: onS3, runs: 1, contenders: await fromS3(site, sources) });
}

async function fromS3(
  site: Site,
  sources: { events: string; songs: string },
): Promise<Contender[]> {
  const minio = site.bench.own(await startMinio());
  const far = site.bench.own(await startDelayProxy(minio.endpoint, LATENCY_MILLIS));
  const bucket = await minio.createBucket();
  await upload(minio.clientConfig, bucket, sources.songs, await readdir(sources.songs));
  const load = { model: 'sparkify', sources: { ...sources, songs: `s3://${bucket}/` } };
  const ours = {
    role: 'ours',
    command: runCommand(site.postgres.url, load),
    ...fromEmpty(site),
  } as const;
  const env = { AWS_ENDPOINT_URL: minio.endpoint };
  return [
    { ...ours, name: 'command', env },
    { ...ours, name: `${LATENCY_MILLIS} ms away`, env: { AWS_ENDPOINT_URL: far.endpoint } },
    { name: 'the SDK alone', role: 'floor', command: nodeJob(JOBS, 'fetchAll', { bucket }), env },
  ];
}
