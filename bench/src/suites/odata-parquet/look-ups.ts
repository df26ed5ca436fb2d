import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { downloadCbsDataset } from '@lakekit/odata-parquet';
import { commandOf } from '@lakekit/testkit';
import type { CbsStandIn } from '@lakekit/testkit/odata/index';
import { type Contender, nodeJob, pythonJob } from '../../harness/contender.ts';
import { fetchingAlone, JOBS } from './contenders.ts';
import type { Service } from './services.ts';

const WORDS = 'banen fryslan';

export async function info({ table }: Service): Promise<Contender[]> {
  const { id = '', root = '' } = table ?? {};
  const sets = ['', '/Properties', '/Dimensions', '/MeasureCodes'];
  return [
    command(['info', id, '--root', root], (report) => report.rows),
    library('countTable', { id, root }),
    await fetchingAlone(sets.map((set) => `${root}/${id}${set}`)),
  ];
}

export async function search({ server, urls }: Service<CbsStandIn>): Promise<Contender[]> {
  const root = server.roots.v4;
  const peer = await pythonJob('odata-parquet/download.py', 'search', { urls, words: WORDS });
  return [
    command(['search', WORDS, '--root', root, '--odata', 'v4'], (report) => report.length),
    library('search', { root, words: WORDS }),
    { name: 'Python', role: 'peer', command: peer },
    await fetchingAlone(urls),
  ];
}

/** A second download of a table, which finds that there is nothing to do. */
export async function unchanged({ table }: Service, folder: string): Promise<Contender[]> {
  const { id = '', root = '' } = table ?? {};
  const out = join(folder, 'unchanged');
  await rm(out, { recursive: true, force: true });
  await downloadCbsDataset(id, { root, out });
  return [
    command(['cbs', id, '--root', root, '--out', out], (report) => report.skipped || null),
    library('download', { id, root, out }),
    await fetchingAlone([`${root}/${id}`, `${root}/${id}/Properties`]),
  ];
}

function command(args: string[], pick: (report: Record<string, unknown>) => unknown): Contender {
  return {
    name: 'command',
    role: 'ours',
    command: [commandOf('odata-parquet'), ...args, '--json'],
    outcome: async (stdout) => pick(JSON.parse(stdout)),
  };
}

function library(job: string, args: object): Contender {
  return { name: 'library', role: 'ours', command: nodeJob(JOBS, job, args) };
}
