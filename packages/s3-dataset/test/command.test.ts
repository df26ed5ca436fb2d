import { commandOf, runCommand } from '@lakekit/testkit';
import { expect, it } from 'vitest';
import { writeDataset } from '../src/index.ts';
import { dataKeys, expectRows, parquetOf, schema, times, useDisk } from './support.ts';

const disk = useDisk();
const run = (...args) => runCommand(commandOf('s3-dataset'), args);

it('prints CSV in which text cannot become a formula, and numbers stay numbers', async () => {
  const url = disk.fresh();
  const texts = ['=1+1', ' @SUM(A1)', '-2', 'a;=b', 'say "hi", twice', '', null];
  await writeDataset(
    url,
    texts.map((text) => ({ '+n': -2, text })),
  );
  const lines = [
    "'+n,text",
    "-2,'=1+1",
    "-2,' @SUM(A1)",
    "-2,'-2",
    '-2,"a;=b"',
    '-2,"say ""hi"", twice"',
    '-2,""',
    '-2,',
    '',
  ];
  expect((await run('read', url, '--format', 'csv')).stdout).toBe(lines.join('\n'));
  expect((await run('read', url, '--format', 'csv', '--raw', '--limit', '1')).stdout).toBe(
    '+n,text\n-2,=1+1\n',
  );
});

it('prints every digit as JSON Lines, and says when a table is cut short', async () => {
  const url = disk.fresh();
  await writeDataset(
    url,
    times(1001, (n) => ({ n, big: 2n ** 62n + 1n })),
  );
  const lines = await run('read', url, '--where', 'n > 0', '--where', 'n < 2', '--columns', 'big');
  expect(lines.stdout).toBe('{"big":4611686018427387905}\n');
  const table = await run('read', url, '--format', 'table');
  expect(table.stdout.split('\n')).toHaveLength(1003);
  expect(table.stderr).toContain('first 1,000 rows');
});

it('writes, upserts, inspects, compacts, recovers and deletes', async () => {
  const [url, files] = [disk.fresh(), disk.fresh()];
  const rows = times(4, (id) => ({ id, p: `p${id % 2}` }));
  await disk.put(`${files}in.parquet`, await parquetOf({ id: 'float64', p: 'string' }, rows));
  await disk.put(
    `${files}schema.json`,
    schema({ id: 'int32', p: 'string' }, { partitions: ['p'] }).toJson(),
  );
  const write = ['write', `${files}in.parquet`, url, '--max-rows-per-file', '1'];
  expect((await run(...write, '--metadata', `${files}schema.json`)).stdout).toContain(
    '4 rows, 4 new files',
  );
  const upsert = JSON.parse(
    (await run(...write, '--mode', 'upsert', '--key', 'id', '--json')).stdout,
  );
  expect(upsert).toMatchObject({ rows: 4, metadata: { table_location: url, primary_key: ['id'] } });
  expect((await run('inspect', url)).stdout).toMatch(
    /4 rows, 4 files, 2 partitions.*id +int32 +key/s,
  );
  expect((await run('compact', url, '--target-file-bytes', '1MB')).stdout).toContain(
    '4 files removed',
  );
  expect((await run('recover', url)).stdout).toContain('nothing to recover');
  expect((await run('delete', url, '--where', 'p = p0', '--dry-run')).stdout).toContain(
    `remove ${url}p=p0/`,
  );
  expect(await dataKeys(disk, url)).toHaveLength(2);
});

it('exits 2 for wrong usage and 1 for a failure, with no stack trace', async () => {
  expect(await run('read', disk.fresh(), '--colums', 'a')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--columns'),
  });
  const missing = await run('read', disk.fresh());
  expect(missing).toMatchObject({ code: 1, stdout: '' });
  expect(missing.stderr).toMatch(/^error \[DATASET_NOT_FOUND\]: [^\n]+\n$/);
});

it("writes another program's folders with the types given, but not into themselves", async () => {
  const [source, url] = [disk.fresh(), disk.fresh()];
  await disk.put(`${source}y=2020/x.parquet`, await parquetOf({ id: 'int32' }, [{ id: 1 }]));
  await run('write', source, url, '--types', 'y=int32');
  await expectRows(url, [{ id: 1, y: 2020 }]);
  expect(await run('write', `${source}y=2020/x.parquet`, source)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('DATASETS_OVERLAP'),
  });
});
