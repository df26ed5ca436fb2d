import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, describe, expect, it } from 'vitest';
import { readRows, writeDataset } from '../src/index.ts';
import { expectRows, failure, times, useDisk } from './support.ts';

const disk = useDisk();
const rows = times(600, (id) => ({ id, p: `p${id % 40}`, tags: [`t${id}`] }));
let started = 0;
const count = () => started++;
process.on('worker', count);
afterAll(() => void process.off('worker', count));

describe('worker threads', () => {
  it('start only when a job is large or asks for them', async () => {
    const url = disk.fresh();
    await writeDataset(url, rows, { partitionBy: ['p'] });
    await expectRows(url, rows);
    expect(started).toBe(0);
    await expectRows(url, rows, { workers: 1 });
    expect(started).toBe(1);
  });

  it('name a damaged file, and go on to serve other reads', async () => {
    const [sound, damaged] = [disk.fresh(), disk.fresh()];
    await writeDataset(sound, rows, { partitionBy: ['p'] });
    const [{ url }] = (await writeDataset(damaged, rows)).files;
    // The codec in the footer, which no checksum covers, turns from snappy into gzip.
    const bytes = readFileSync(url);
    bytes[bytes.lastIndexOf('\u0002id\u0015\u0002') + 4] = 4;
    writeFileSync(url, bytes);
    await Promise.all([
      expect(readRows(damaged, { workers: 1 })).rejects.toMatchObject(
        failure('PARQUET_INVALID', url),
      ),
      expectRows(sound, rows, { workers: 1 }),
    ]);
  });

  it('fail a write cleanly when one is stopped, and start anew for the next', async () => {
    const url = disk.fresh();
    await writeDataset(url, rows, { partitionBy: ['p'] });
    process.once('worker', (worker) => void worker.terminate());
    await expect(writeDataset(url, rows, { mode: 'overwrite', workers: 2 })).rejects.toMatchObject(
      failure('WORKER_FAILED', 'was stopped'),
    );
    await expectRows(url, rows, { workers: 2 });
  });

  it('start in a program that is given to Node as text', async () => {
    const url = disk.fresh();
    await writeDataset(url, rows, { partitionBy: ['p'] });
    const program = `import { readRows } from '${new URL('../dist/index.js', import.meta.url)}';
      console.log((await readRows(process.argv[1], { workers: 1 })).length);`;
    const args = ['--input-type=module', '--eval', program, url];
    expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).toContain('600');
  });
});
