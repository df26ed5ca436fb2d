import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { commandOf, queryPostgres, runCommand } from '@lakekit/testkit';
import { useMinio, usePostgres, useTempDir } from '@lakekit/testkit/vitest';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { allPackages } from '../src/packages.ts';

const tempDir = useTempDir();
const [postgres, minio] = await Promise.all([usePostgres(), useMinio()]);
const [bin, cwd] = [tempDir(), tempDir()];
for (const { id, bin: commands } of allPackages()) {
  symlinkSync(commandOf(id), join(bin, ...Object.keys(commands)));
}

function shell(line) {
  const env = { ...minio.env, DATABASE_URL: postgres.url, PATH: `${bin}:${process.env.PATH}` };
  return runCommand('bash', ['-o', 'pipefail', '-c', line], { cwd, env });
}

async function succeed(line) {
  const { code, stdout, stderr } = await shell(line);
  expect(code, stderr).toBe(0);
  return stdout;
}

const query = (text) => queryPostgres(postgres.url, text);
const csvOf = async (url) =>
  (await succeed(`s3-dataset read ${url} --format csv`)).trim().split('\n').sort();

const readDataset = (name, columns) =>
  succeed(`s3-dataset read ${name} --columns ${columns} --format csv`);

/** In the form that `readDataset` gives, with times in UTC. */
async function readTable(name, columns) {
  const texts = columns.split(',').map((column) => `${column}::text`);
  const rows = await query(`select ${texts} from ${name}, set_config('timezone', 'UTC', true)`);
  return `${[columns, ...rows.map(Object.values)].join('\n')}\n`;
}

const MODEL = {
  name: 'crm',
  schema: 'crm',
  sources: {
    customers: {
      location: 'customers',
      format: 'parquet',
      mode: 'log',
      metadata: {
        columns: [
          { name: 'Id', type: 'int64' },
          { name: 'City', type: 'string' },
        ],
      },
    },
  },
  facts: { signup: { source: 'customers', grain: ['id'], columns: { id: 'Id', city: 'City' } } },
};

describe.runIf(postgres && minio)('a pipe', () => {
  beforeAll(async () => {
    writeFileSync(join(cwd, 'model.json'), JSON.stringify(MODEL));
    await query(`
      create table orders (id bigint primary key, day date, total numeric(12,2), tags text[]);
      insert into orders values
        (9007199254740993, '2027-01-01', 19.90, '{a,"b,c"}'), (2, '2026-12-31', null, null)`);
  });

  it('takes files on S3 to a dataset, day after day', async () => {
    const Bucket = await minio.createBucket();
    const client = new S3Client(minio.clientConfig);
    const drop = (Key, Body) => client.send(new PutObjectCommand({ Bucket, Key, Body }));
    const line = `pg-ingest scan s3://${Bucket}/drops/ --arrow |
      s3-dataset write - s3://${Bucket}/sales/ --mode upsert`;
    await drop('drops/1.csv', 'id,amount\n1,10.5\n2,3\n');
    await succeed(`${line} --key id`);
    await drop('drops/2.csv', 'id,amount\n2,4.5\n3,1\n');
    await succeed(line);
    const rows = (await csvOf(`s3://${Bucket}/sales/`)).slice(0, -1);
    expect(rows.map((row) => row.split(',').map(Number))).toEqual([
      [1, 10.5],
      [2, 4.5],
      [3, 1],
    ]);
  });

  it('refuses amounts in another currency than the dataset or the schema has', async () => {
    writeFileSync(join(cwd, 'dollars.csv'), 'id,amount\n1,$5.00\n');
    writeFileSync(join(cwd, 'euros.csv'), 'id,amount\n2,€5.00\n');
    await succeed(`pg-ingest scan dollars.csv --arrow | s3-dataset write - money &&
      pg-ingest scan dollars.csv --arrow | lakekit-metadata infer - > money.json`);
    const write = await shell('pg-ingest scan euros.csv --arrow | s3-dataset write - money');
    expect(write.stderr).toContain("amounts in $, and the input's are in €");
    const scan = await shell('pg-ingest scan euros.csv --metadata money.json');
    expect(scan.stderr).toContain('would mix amounts');
    expect(await csvOf('money')).toHaveLength(2);
  });

  describe.each([
    ['s3-dataset', (name) => `s3-dataset write - ${name} --mode upsert --key id`, readDataset],
    ['pg-ingest', (name) => `pg-ingest - --table ${name} --key id`, readTable],
  ])('from a scan to a keyed write by %s', (_, writer, read) => {
    const land = (files, name) => `pg-ingest scan ${files} --arrow | ${writer(name)}`;

    it.each([
      ['csv', 'id,amount\n1,99\n'],
      ['jsonl', '{"id":1,"amount":99}'],
    ])('keeps the stored values of a column that a %s file lacks', async (kind, text) => {
      const columns = Object.entries({ id: 'int64', v: 'string', amount: 'int64' });
      const schema = { columns: columns.map(([name, type]) => ({ name, type })) };
      writeFileSync(join(cwd, 'schema.json'), JSON.stringify(schema));
      writeFileSync(join(cwd, 'all.csv'), 'id,v,amount\n1,Ann,5\n');
      writeFileSync(join(cwd, `fix.${kind}`), text);
      const fix = (name) => land(`fix.${kind} --metadata schema.json`, name);
      await succeed(land('all.csv --metadata schema.json', `old_${kind}`));
      await succeed(`${fix(`old_${kind}`)} && ${fix(`old_${kind}`)} --metadata schema.json`);
      expect(await read(`old_${kind}`, 'id,v,amount')).toBe('id,v,amount\n1,Ann,99\n');
      await succeed(fix(`new_${kind}`));
      expect(await read(`new_${kind}`, 'id,v,amount')).toBe('id,v,amount\n1,,99\n');
    });

    it('takes files that gain a column, and refuses one that has lost it', async () => {
      writeFileSync(join(cwd, 'day1.csv'), 'id,amount\n1,5\n');
      writeFileSync(join(cwd, 'day2.csv'), 'id,v,amount\n1,Ann,6\n');
      writeFileSync(join(cwd, 'day3.csv'), 'id,amount\n1,7\n');
      await succeed(land('day1.csv day2.csv', 'days'));
      const { stderr } = await shell(land('day?.csv', 'days'));
      expect(stderr).toContain('day3.csv lacks the column "v"');
      expect(await read('days', 'id,v,amount')).toBe('id,v,amount\n1,Ann,6\n');
    });

    it('lets the file with the latest date win, and picks no winner if that is in doubt', async () => {
      writeFileSync(join(cwd, '31-01-2027.csv'), 'id,v\n1,january\n');
      writeFileSync(join(cwd, '01-02-2027.csv'), 'id,v\n1,february\n');
      writeFileSync(join(cwd, '02-01-2027.csv'), 'id,v\n1,unclear\n');
      const doubtful = land('01-02-2027.csv 02-01-2027.csv', 'dated');
      expect((await shell(doubtful)).stderr).toMatch(/tell which (row )?is/);
      await succeed(land('01-02-2027.csv 31-01-2027.csv', 'dated'));
      expect((await shell(doubtful)).stderr).toMatch(/tell which (row )?is/);
      expect(await read('dated', 'v')).toContain('february');
    });

    it('takes times in UTC into a column with no zone, and refuses other offsets', async () => {
      writeFileSync(join(cwd, 'local.csv'), 'id,v\n1,2027-01-01 09:00\n');
      writeFileSync(join(cwd, 'utc.csv'), 'id,v\n1,2027-01-01T10:00:00Z\n');
      writeFileSync(join(cwd, 'offset.csv'), 'id,v\n1,2027-01-01T10:00:00+02:00\n');
      await succeed(`${land('local.csv', 'clock')} && ${land('utc.csv', 'clock')}`);
      expect((await shell(land('offset.csv', 'clock'))).stderr).toContain('times with an offset');
      expect(await read('clock', 'v')).toContain('10:00:00');
      await succeed(land('offset.csv', 'instant'));
      expect(await read('instant', 'v')).toContain('08:00:00');
    });
  });

  it('refuses a scan whose file lacks a column that a warehouse needs', async () => {
    writeFileSync(join(cwd, 'customer.json'), JSON.stringify(MODEL.sources.customers.metadata));
    const { stderr } = await shell(`printf 'Id\\n1\\n' |
      pg-ingest scan - --metadata customer.json --arrow |
      redshift-dwh run model.json --source customers=-`);
    expect(stderr).toMatch(/No new record of the source "customers" has "city"/i);
  });

  it('refuses times with an offset for a column of a warehouse that has no zone', async () => {
    const columns = [{ name: 'at', type: 'timestamp(us)' }];
    const sources = { visits: { ...MODEL.sources.customers, metadata: { columns } } };
    const facts = { visit: { source: 'visits', grain: ['seen'], columns: { seen: 'at' } } };
    writeFileSync(
      join(cwd, 'web.json'),
      JSON.stringify({ name: 'web', schema: 'web', sources, facts }),
    );
    const line = (time) => `printf 'at\\n${time}\\n' | pg-ingest scan - --arrow |
      redshift-dwh run web.json --source visits=-`;
    await succeed(line('2027-01-01T10:00:00Z'));
    expect((await shell(line('2027-01-01T10:00:00+02:00'))).stderr).toContain('with an offset');
    expect(await query('select seen::text from web.visit')).toEqual([
      { seen: '2027-01-01 10:00:00' },
    ]);
  });

  it('takes a table to a dataset and back unchanged', async () => {
    await succeed(`
      pg-ingest query "select * from orders" --arrow | s3-dataset write - ./orders --mode overwrite &&
      s3-dataset read ./orders --where "day >= 2027-01-01" --arrow | pg-ingest - --table recent`);
    const asText = (table) =>
      query(`select t::text, pg_typeof(total) from ${table} t where day >= '2027-01-01'`);
    expect(await asText('recent')).toEqual(await asText('orders'));
    expect(await query('select * from recent')).toHaveLength(1);
  });

  it('takes an OData set to a warehouse', async () => {
    const service = createServer(({ url }, response) => {
      if (url === '/Customers') response.end('{"value":[{"Id":1,"City":"Delft"}]}');
      else response.writeHead(404).end();
    });
    await once(service.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void service.close());
    await succeed(`odata-parquet get http://127.0.0.1:${service.address().port}/Customers --arrow |
      redshift-dwh run model.json --source customers=-`);
    expect(await query('select id::int, city from crm.signup')).toEqual([{ id: 1, city: 'Delft' }]);
  });

  it('keeps keys and descriptions', async () => {
    const columns = [{ name: 'id', type: 'int64', nullable: false, description: 'The number' }];
    writeFileSync(join(cwd, 'keyed.json'), JSON.stringify({ columns, primary_key: ['id'] }));
    const schema = await succeed(`
      pg-ingest query "select id from orders" --arrow |
        s3-dataset write - ./keyed --metadata keyed.json > /dev/null &&
      s3-dataset read ./keyed --arrow | lakekit-metadata infer -`);
    expect(JSON.parse(schema)).toMatchObject({ columns, primary_key: ['id'] });
  });

  describe.each([
    ['s3-dataset write - ./target --mode overwrite', () => csvOf('./target')],
    ['pg-ingest - --table target --mode replace', () => query('select * from target')],
    ['redshift-dwh run model.json --source customers=-', () => query('select * from crm.signup')],
  ])('into %s', (writer, state) => {
    const reader = (sql) => `pg-ingest query '${sql}' --arrow`;
    const rows = (from, to) =>
      `select n::int8 "Id", (1 / (50000 - n))::text "City" from generate_series(${from}, ${to}) n`;

    it('changes nothing if the reader fails, or its stream is cut off', async () => {
      await succeed(`${reader(rows(10, 12))} | ${writer}`);
      const before = await state();
      await succeed(`${reader(rows(20, 30))} > whole.arrows`);
      const cuts = [0, 3, -200, -8, -1].map((bytes) => `head -c ${bytes} whole.arrows`);
      for (const broken of [reader(rows(100, 60_000)), ...cuts]) {
        expect((await shell(`${broken} | ${writer}`)).stderr, broken).toContain('INPUT_CUT_OFF');
      }
      expect(await state()).toEqual(before);
    });
  });

  it('never goes to a terminal, which gets a progress bar instead', async () => {
    const onTerminal = (line) => shell(`script -qec '${line}' /dev/null`);
    expect(await onTerminal('s3-dataset read ./orders --arrow')).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('the output is a terminal'),
    });
    expect(await onTerminal('s3-dataset merge ./orders ./copy')).toMatchObject({ code: 0 });
  });

  it.each([
    ['s3-dataset write sales.csv ./sales', 'pg-ingest scan'],
    ['lakekit-metadata infer sales.csv', 'pg-ingest scan'],
    ['pg-ingest ./orders/*.parquet --table other', 's3-dataset read'],
    ['odata-parquet get http://127.0.0.1:9/Sales --out s3://bucket/sales', 's3-dataset write -'],
  ])('is named by %s', async (line, advice) => {
    writeFileSync(join(cwd, 'sales.csv'), 'id,city\n1,Delft\n');
    expect((await shell(line)).stderr).toContain(advice);
  });
});
