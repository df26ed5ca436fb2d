import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { compactDataset, deleteDataset, readRows, writeDataset } from '../src/index.ts';
import { dataKeys, expectRows, failure, parquetOf, times, useDisk } from './support.ts';

const disk = useDisk();
const BY_P = { partitionBy: ['p'] };
const OLD = [{ id: 1, p: 'a' }];

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

it('writes beside a plain file that is named metadata', async () => {
  const url = disk.fresh();
  await disk.put(`${url}metadata`, '');
  await writeDataset(url, OLD, BY_P);
  await expectRows(url, OLD);
});

describe('a partition that is a link to another folder', () => {
  async function linked() {
    const [url, archive] = [disk.fresh(), disk.fresh()];
    await writeDataset(url, OLD, BY_P);
    await disk.put(`${archive}x.parquet`, await parquetOf({ id: 'float64' }, [{ id: 2 }]));
    fs.symlinkSync(archive, `${url}p=b`);
    return { url, archive };
  }

  it.each([
    ['delete', (url) => deleteDataset(url)],
    ['a dry run', (url) => deleteDataset(url, { dryRun: true })],
    ['overwrite', (url) => writeDataset(url, OLD, { mode: 'overwrite' })],
    ['upsert', (url) => writeDataset(url, [{ id: 2, p: 'a' }], { mode: 'upsert', key: ['id'] })],
  ])('is read, but %s does not remove its files', async (_, change) => {
    const { url } = await linked();
    await expect(change(url)).rejects.toMatchObject(failure('NOT_A_DATASET', 'p=b is a link'));
    await expectRows(url, [...OLD, { id: 2, p: 'b' }]);
  });

  it('leaves the other partitions free to change, and goes when asked', async () => {
    const { url, archive } = await linked();
    await deleteDataset(url, { where: { p: 'a' } });
    await expectRows(url, [{ id: 2, p: 'b' }]);
    await deleteDataset(url, { recursive: true });
    expect(await dataKeys(disk, archive)).toEqual([]);
  });

  it.each([undefined, { p: { gte: 'a' } }])('is an error once it dangles', async (where) => {
    const { url, archive } = await linked();
    fs.rmSync(archive, { recursive: true });
    await expect(readRows(url, { where })).rejects.toMatchObject(failure('STORE_FAILED', 'p=b'));
  });
});

describe('a local path', () => {
  it('climbs out of a link as the system does, and not out of a missing folder', async () => {
    const root = disk.fresh();
    await writeDataset(`${root}sales`, OLD);
    await writeDataset(`${root}far/sales`, [{ id: 2 }]);
    fs.symlinkSync(`${root}far/sales`, `${root}link`);
    await expectRows(`${root}link/../sales`, [{ id: 2 }]);
    await expect(deleteDataset(`${root}sales/typo/..`)).rejects.toMatchObject(
      failure('URL_INVALID', 'does not exist'),
    );
  });

  it('may start with a tilde', async () => {
    const home = disk.fresh();
    vi.stubEnv('HOME', home);
    expect((await writeDataset('~/sales', OLD, { dryRun: true })).url).toBe(`${home}sales/`);
  });

  it.runIf(process.platform === 'linux')('is refused if a file has no UTF-8 name', async () => {
    const url = disk.fresh();
    await writeDataset(url, OLD);
    fs.writeFileSync(Buffer.from(`${url}caf\xe9.parquet`, 'latin1'), 'PAR1');
    await expect(readRows(url)).rejects.toMatchObject(failure('STORE_FAILED', 'not UTF-8'));
  });
});

describe('a full disk', () => {
  function fillUpAt(pattern: RegExp) {
    const { mkdirSync } = fs;
    vi.spyOn(fs, 'mkdirSync').mockImplementation((path, options) => {
      if (!pattern.test(String(path))) return mkdirSync(path, options);
      throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    });
  }

  it('under the temporary folder stops an upsert, which names that folder', async () => {
    const url = disk.fresh();
    await writeDataset(url, OLD, { key: ['id'] });
    const handle = await fs.promises.open(import.meta.filename);
    const full = Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    vi.spyOn(Object.getPrototypeOf(handle), 'write').mockRejectedValue(full);
    await handle.close();
    async function* rows() {
      for (let id = 0; id < 20; id++) yield { id, p: 'x'.repeat(2 ** 20) };
    }
    await expect(writeDataset(url, rows(), { mode: 'upsert' })).rejects.toMatchObject(
      failure('DISK_FULL', `${tmpdir()} is full`),
    );
    await expectRows(url, OLD);
  });

  it.each([
    ['among its files', /p=3$|\.end\./],
    ['at its commit', /\.end\./],
  ])('that stops a write %s gets its room back', async (_, pattern) => {
    const url = disk.fresh();
    await writeDataset(url, OLD, BY_P);
    const before = await disk.sizes(url);
    fillUpAt(pattern);
    const rows = times(5, (id) => ({ id, p: String(id) }));
    await expect(writeDataset(url, rows, { mode: 'overwrite' })).rejects.toMatchObject(
      failure('DISK_FULL', 'Free some space'),
    );
    const used = (sizes) => Object.entries(sizes).filter(([, bytes]) => bytes > 0);
    expect(used(await disk.sizes(url))).toEqual(used(before));
  });
});

it.each([
  ['Delta Lake', '_delta_log/00000000000000000000.json', 'p=a/'],
  ['Iceberg', 'metadata/00001-9f3c.metadata.json', 'data/p=a/'],
])('refuses a table of %s, whose files are not its rows', async (format, log, folder) => {
  const url = disk.fresh();
  await disk.put(url + log, '{}');
  await disk.put(`${url}${folder}x.parquet`, await parquetOf({ id: 'int32' }, [{ id: 1 }]));
  const refusal = failure('NOT_A_DATASET', format);
  await expect(readRows(url)).rejects.toMatchObject(refusal);
  await expect(readRows(url, { where: { p: 'a' } })).rejects.toMatchObject(refusal);
  await expect(compactDataset(url, { recursive: true })).rejects.toMatchObject(refusal);
});
