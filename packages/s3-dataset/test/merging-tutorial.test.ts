import { commandOf, outputOf, runPython } from '@lakekit/testkit';
import { usePython } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { deleteDataset, mergeDatasets, readRows, writeDataset } from '../src/index.ts';
import { dataKeys, folders, parquetOf, sorted, useDisk, useS3 } from './support.ts';

const disk = useDisk();
const s3 = await useS3();
const python = await usePython();

const COLUMNS = { id: 'int32', value: 'string', date: 'date32' };
const foo = { id: 1, value: 'foo', date: '2020-01-01' };
const boo = { id: 2, value: 'boo', date: '2020-01-02' };
const xoo = { id: 2, value: 'xoo', date: '2020-01-02' };
const bar = { id: 3, value: 'bar', date: '2020-01-03' };

const library = {
  name: 'the library',
  write: (url, rows) =>
    writeDataset(url, rows, { mode: 'overwrite', partitionBy: ['date'], types: COLUMNS }),
  merge: (source, target, mode) => mergeDatasets(source, target, { mode }),
  delete: (url) => deleteDataset(url),
  async read(url) {
    const rows = await readRows(url);
    return rows.map((row) => ({ ...row, date: (row.date as Date).toISOString().slice(0, 10) }));
  },
};

const run = (...args) => outputOf(commandOf('s3-dataset'), args);
const command = {
  name: 'the command',
  async write(url, rows) {
    const file = `${disk.fresh()}input.parquet`;
    await disk.put(file, await parquetOf(COLUMNS, rows));
    await run('write', file, url, '--mode', 'overwrite', '--partition-by', 'date');
  },
  merge: (source, target, mode) => run('merge', source, target, '--mode', mode),
  delete: (url) => run('delete', url),
  async read(url) {
    const lines = (await run('read', url, '--format', 'jsonl')).trimEnd().split('\n');
    return lines.map((line) => JSON.parse(line));
  },
};

const PYARROW = `
  import os, pyarrow.dataset as ds, pyarrow.fs as fs
  s3 = fs.S3FileSystem(endpoint_override=os.environ["AWS_ENDPOINT_URL"], region="us-east-1")
  def read(url):
      where = (url[5:], s3) if url.startswith("s3://") else (url, None)
      return ds.dataset(where[0], filesystem=where[1], partitioning="hive").to_table().to_pylist()
  result = read(args)
`;

describe.each([disk, s3].filter(Boolean))(
  "awswrangler's tutorial on merging, on $name",
  (place) => {
    it.each([library, command])('gives its five tables through $name', async (api) => {
      const root = place.fresh();
      const [first, second] = [`${root}dataset1/`, `${root}dataset2/`];
      const expectTable = async (url, rows) => {
        expect(sorted(await api.read(url))).toEqual(sorted(rows));
        expect(await folders(place, url)).toEqual([
          ...new Set(rows.map(({ date }) => `date=${date}`)),
        ]);
        if (python && api === library)
          expect(sorted(await runPython(PYARROW, url))).toEqual(sorted(rows));
      };

      await api.write(first, [foo, boo]);
      await expectTable(first, [foo, boo]);
      await api.write(second, [xoo, bar]);
      await expectTable(second, [xoo, bar]);
      await api.merge(second, first, 'append');
      await expectTable(first, [foo, xoo, boo, bar]);
      await api.merge(second, first, 'overwrite_partitions');
      await expectTable(first, [foo, xoo, bar]);
      await api.merge(second, first, 'overwrite');
      await expectTable(first, [xoo, bar]);

      for (const url of [first, second]) {
        await api.delete(url);
        expect(await dataKeys(place, url)).toEqual([]);
      }
    });
  },
);
