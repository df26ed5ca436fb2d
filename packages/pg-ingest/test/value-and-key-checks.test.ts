import { usePostgres } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { tableIn, useFiles } from './harness.ts';

const server = await usePostgres();
const file = useFiles();
const fresh = () => tableIn(server.url, file);
const failure = (code, text = '') => ({ code, message: expect.stringContaining(text) });

async function made(columns) {
  const table = fresh();
  await table.query(`create table $t (${columns})`);
  return table;
}

describe.skipIf(!server)('rows that refer to each other', () => {
  async function staff() {
    const table = await made('id int primary key, boss int references $t on delete cascade');
    await table.load('id,boss\n1,\n2,1\n3,2\n4,3\n5,1\n', { key: ['id'] });
    return table;
  }

  it('move to a new parent before the old one is deleted', async () => {
    const table = await staff();
    const report = await table.load('id,boss\n1,\n3,6\n4,3\n5,1\n6,1\n', { missing: 'delete' });
    expect(report).toMatchObject({ inserted: 1, updated: 1, deleted: 1 });
    expect(await table.rows()).toEqual(['1|∅', '3|6', '4|3', '5|1', '6|1']);
  });

  it('are not lost to a cascade while the file has them', async () => {
    const table = await staff();
    const loading = table.load('id,boss\n1,\n3,2\n4,3\n5,1\n', { missing: 'delete' });
    await expect(loading).rejects.toMatchObject(failure('REMOVAL_REFUSED', 'cascade to 2'));
    expect(await table.rows()).toHaveLength(5);
  });
});

describe.skipIf(!server)('a value keeps its meaning', () => {
  it('as a key such as 1.10 beside 1.1', async () => {
    const table = fresh();
    await table.load('code,name\n1.1,a\n1.2,b\n', { key: ['code'] });
    await table.load('code,name\n1.10,c\n');
    expect(await table.rows('select * from $t order by 2')).toEqual(['1.1|a', '1.2|b', '1.10|c']);
  });

  it('as a JSON number with an exponent', async () => {
    const table = fresh();
    await table.loadFrom(file('{"n":1e3}\n{"n":5}\n', 'data.jsonl'));
    expect(await table.rows()).toEqual(['5', '1000']);
  });

  it.each([
    ['date', '20240131', '2024-01-31', '01022024'],
    ['interval(0)', '90 seconds', '00:01:30', '1.5 seconds'],
    ['timetz', '10:00:00.5+02', '10:00:00.5+02', '10:00:00.1234567+02'],
  ])('in a %s, or is rejected', async (type, good, stored, bad) => {
    const table = await made(`id int, v ${type}`);
    const { rejects } = await table.load(`id,v\n1,${good}\n2,${bad}\n`, { maxRejects: 1 });
    expect([await table.rows(), rejects[0].value]).toEqual([[`1|${stored}`], bad]);
  });

  it.each([
    ['Europe/Berlin', 1],
    ['Europe/Berlin', 2],
    ['+02:00', 2],
    ['UTC+2', 1],
  ])('in the time zone %s on %i connections, and in the next load', async (timeZone, jobs) => {
    const table = await made('id int, v timestamptz');
    await table.load('id,v\n1,2024-07-31 12:00\n', { timeZone, jobs });
    await table.load('id,v\n2,2024-07-31 13:00\n', { jobs });
    expect(await table.rows()).toEqual(['1|2024-07-31 10:00:00+00', '2|2024-07-31 11:00:00+00']);
  });

  it('between stray quotes, by which no row of a snapshot counts as missing', async () => {
    const table = fresh();
    await table.load('id,v,w\n1,x,a\n2,x,b\n3,x,c\n', { key: ['id'] });
    const dittos = 'id,v,w\n1,x,a\n2,",b\n3,",c\n';
    await expect(table.load(dittos, { missing: 'delete' })).rejects.toThrow("quote: 'none'");
    const report = await table.load(dittos, { missing: 'delete', quote: 'none' });
    expect(report).toMatchObject({ updated: 2, deleted: 0 });
  });

  it('in files of two locales', async () => {
    const paths = [file('id;v\n1;1,50\n', 'de.csv'), file('id,v\n2,2.125\n', 'us.csv')];
    await expect(fresh().loadFrom(paths)).rejects.toMatchObject(failure('DECIMAL_MARK_AMBIGUOUS'));
  });

  it('in a domain that the options name', async () => {
    const table = fresh();
    await table.query('create domain $t_price as numeric(5,2)');
    const loading = table.load('id,v\n1,0.005\n', { types: { v: `${table.name}_price` } });
    await expect(loading).rejects.toMatchObject(failure('ROW_INVALID', 'round'));
  });
});

describe.skipIf(!server)('a table that its owner has changed', () => {
  it('is not updated by a key that it now has twice', async () => {
    const table = fresh();
    await table.load('id,v\n1,a\n', { key: ['id'] });
    await table.query("alter table $t drop constraint $t_pkey; insert into $t values (1, 'b')");
    await expect(table.load('id,v\n1,c\n')).rejects.toMatchObject(failure('TABLE_CONFLICT'));
  });

  it('is not replaced while a policy hides rows', async () => {
    const table = fresh();
    await table.load('id,v\n1,a\n');
    await table.query('alter table $t enable row level security, force row level security');
    const loading = table.load('id,v\n', { mode: 'replace' });
    await expect(loading).rejects.toMatchObject(failure('REMOVAL_REFUSED', 'row-level'));
  });
});

describe.skipIf(!server)('a row that a constraint refuses', () => {
  it.each([
    ['id int primary key', 'id\n1\n1\n', 'To update rows by key'],
    ['id int check (id > 0)', 'id\n1\n-1\n', 'leave out bad rows'],
  ])('gets no advice about types or nulls: %s', async (columns, content, advice) => {
    const table = await made(columns);
    const { message } = await table.load(content).catch((error) => error);
    expect(message).toContain(advice);
    expect(message).not.toMatch(/no value|a type that/);
  });

  it.each([
    ['plain rows', 'a', 'b', 5],
    ['a line break in a later row', 'a', '"b\nc\nd"', 7],
    ['a line break in the first row', '"a\nb"', 'c', 6],
    ['a carriage return in the first row', '"a\rb"', 'c', undefined],
  ])('is named by its line after %s', async (_, first, second, line) => {
    const table = await made('id int primary key, v text');
    const loading = table.load(`id,v\n1,${first}\n\n2,${second}\n1,x\n3,y\n4,z\n`);
    await expect(loading).rejects.toMatchObject({
      code: 'ROW_INVALID',
      details: { column: 'id', value: '1', ...(line && { line }) },
    });
  });

  it.each([
    ['id int primary key, p int', 7, 'id'],
    ['id int, p int check (p < 9)', 40_000, 'p'],
    ['id int unique, p int references $t (id)', 40_000, 'p'],
  ])('is found among many rows of several files: %s', async (columns, id, column) => {
    const table = await made(columns);
    const rows = (from) => Array.from({ length: 15_000 }, (_, at) => `${from + at},1\n`).join('');
    const files = [
      file(`id,p\n${rows(1)}`, 'a.csv'),
      file(`id,p\n${rows(20_000)}${id},99999\n50000,1\n`, 'b.csv'),
    ];
    await expect(table.loadFrom(files)).rejects.toMatchObject({
      details: { file: 'b.csv', line: 15_002, column },
    });
    expect(await table.loadFrom(files, { maxRejects: 1 })).toMatchObject({ inserted: 30_001 });
    expect(await table.rows('select count(*) from $t_raw')).toEqual(['30002']);
  });
});

describe.skipIf(!server)('the aggregate', () => {
  it('can be asked for after the load, and follows a new name', async () => {
    const table = fresh();
    await table.load('r,v\na,1\n');
    await table.load('r,v\na,1\n', { aggregate: { sum: ['v'] } });
    await table.load('r,v\na,2\n');
    expect(await table.rows('select * from $t_aggregate')).toEqual(['2|3']);
    await table.load('r,v\na,4\n', { aggregate: { table: `${table.name}_sums`, sum: ['v'] } });
    expect(await table.rows("select *, to_regclass('$t_aggregate') from $t_sums")).toEqual([
      '3|7|∅',
    ]);
  });

  it('says which value keeps a column from being summed', async () => {
    const loading = fresh().load('r,v\na,1\nb,2\nc,ca. 3\n', { aggregate: { sum: ['v'] } });
    await expect(loading).rejects.toMatchObject(failure('OPTION_INVALID', 'line 4'));
  });
});
