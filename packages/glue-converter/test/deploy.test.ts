import { readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { Metadata } from '@lakekit/metadata';
import { GlueFault } from '@lakekit/testkit/glue/index';
import { describe, expect, it, vi } from 'vitest';
import { GlueConverter } from '../src/index.ts';
import { days, failing, racing, useCatalog } from './catalog.ts';
import { columns, failure, typesOf } from './schemas.ts';

const { server, newCase } = await useCatalog();
const columnsOf = (owner) => typesOf(owner.StorageDescriptor.Columns);
const distinct = (items) =>
  [...new Set(items.map((item) => JSON.stringify(item)))].map((text) => JSON.parse(text));

describe.skipIf(!server)('a first deploy', () => {
  it('creates the database only if it is missing', async () => {
    const { glue, schema, writesOf } = newCase();
    expect(await writesOf(() => glue.generateFromMeta(schema()))).toContain('CreateDatabase');
    expect(await writesOf(() => glue.generateFromMeta(schema({ name: 'other' })))).toEqual([
      'CreateTable',
    ]);
  });

  it('makes no call for a schema or a partition that Glue would refuse', async () => {
    const { glue, schema, daily } = newCase();
    await expect(glue.generateFromMeta(schema({ name: '' }))).rejects.toThrow(
      failure('LIMIT_EXCEEDED'),
    );
    const partitions = [{ values: { month: '1' } }];
    await expect(glue.generateFromMeta(daily(), { partitions })).rejects.toThrow(
      failure('PARTITION_INVALID'),
    );
    expect(server.calls).toEqual([]);
  });

  it('gets a comment with line breaks past Glue, which refuses one as it is', async () => {
    const { glue, schema, table, client } = newCase();
    const dict = schema({ columns: [{ name: 'id', type: 'int64', description: 'one\ntwo' }] });
    await glue.generateFromMeta(dict);
    expect((await table()).StorageDescriptor.Columns[0].Comment).toBe('one two');
    const raw = new GlueConverter({ onWarning: () => {} }).generateFromMeta(dict);
    raw.TableInput.StorageDescriptor.Columns[0].Comment = 'one\ntwo';
    await expect(client.updateTable(raw)).rejects.toThrow('one line');
  });

  it('warns of a table that would show no rows', async () => {
    const { glue, daily, codes } = newCase({ ignoreWarnings: false });
    await glue.generateFromMeta(daily(), { tableLocation: 's3:/typo' });
    expect(codes()).toEqual(['LOCATION_NOT_S3', 'PARTITIONS_UNREGISTERED']);
  });

  it('updates the table that another writer has just created', async () => {
    const { glue, schema, table } = newCase();
    server.intercept = racing('CreateTable', () =>
      glue.generateFromMeta(schema({ columns: columns({ id: 'int64' }) })),
    );
    expect((await glue.generateFromMeta(schema())).action).toBe('updated');
    expect(columnsOf(await table())).toEqual({ id: 'bigint', city: 'string' });
  });
});

describe.skipIf(!server)('an update in place', () => {
  it('gives up on a table that another writer keeps changing', async () => {
    const { glue, schema } = newCase();
    await glue.generateFromMeta(schema({ columns: columns({ id: 'int64' }) }));
    server.intercept = async ({ operation }, pass) => {
      if (operation !== 'UpdateTable') return pass();
      throw new GlueFault('ConcurrentModificationException', 'The table has a newer version.');
    };
    // This makes each wait between the attempts zero.
    const random = vi.spyOn(Math, 'random').mockReturnValue(-1);
    const deployed = glue.generateFromMeta(schema()).finally(() => random.mockRestore());
    await expect(deployed).rejects.toMatchObject({ code: 'TABLE_CONTENDED' });
  });

  it('writes nothing when nothing changed, whatever the case of names or a final slash', async () => {
    const { glue, schema, location, writesOf, table } = newCase();
    const dict = schema({
      name: 'Trips',
      columns: columns({ TripId: 'int64', Day: 'string' }),
      partitions: ['Day'],
      primary_key: ['TripId'],
    });
    await glue.generateFromMeta(dict);
    const again = async () => {
      await glue.generateFromMeta(dict, { tableLocation: location.slice(0, -1) });
      await glue.generateFromMeta(Metadata.fromDict(dict).columnNamesToLower());
    };
    expect(await writesOf(again)).toEqual([]);
    expect((await table()).VersionId).toBe('0');
  });

  it.each([
    ['UpdateTable', 'update', 'register'],
    ['BatchCreatePartition', 'register', 'update'],
  ])(
    'gives its columns to a partition that is registered around %s',
    async (call, first, second) => {
      const { glue, daily, partitions, names } = newCase();
      await glue.generateFromMeta(daily(), { partitions: days(1) });
      const target = { database: names.DatabaseName, table: names.TableName };
      const jobs = {
        update: () => glue.generateFromMeta(daily({ id: 'int64', fare: 'float64' })),
        register: () => glue.syncPartitions({ ...target, partitions: days(2) }),
      };
      server.intercept = racing(call, jobs[second]);
      await jobs[first]();
      const columns = { id: 'bigint', fare: 'double' };
      expect((await partitions()).map(columnsOf)).toEqual([columns, columns]);
    },
  );

  it('never deletes the table, and brings every partition along with its own parameters', async () => {
    const { glue, daily, writesOf, partitions, client, names, table } = newCase();
    await glue.generateFromMeta(daily(), { partitions: days(129) });
    const own = {
      Values: ['own'],
      Parameters: { numRows: '5' },
      StorageDescriptor: { Location: 's3://other/x/' },
    };
    await client.createPartition({ ...names, PartitionInput: own });
    const wider = daily({ id: 'int64', city: 'string', fare: 'float64' });
    const writes = await writesOf(async () => {
      expect(await glue.generateFromMeta(wider)).toMatchObject({
        action: 'updated',
        partitionsUpdated: 130,
      });
    });
    expect(writes).toEqual(['BatchUpdatePartition', 'BatchUpdatePartition', 'UpdateTable']);
    const all = await partitions();
    expect(distinct([await table(), ...all].map(columnsOf))).toEqual([
      { id: 'bigint', city: 'string', fare: 'double' },
    ]);
    expect(all).toHaveLength(130);
    expect(all.at(-1)).toMatchObject(own);
  });

  it('keeps the columns in schema order and the keys apart after an edit', async () => {
    const { glue, daily, table } = newCase();
    await glue.generateFromMeta(daily());
    await glue.generateFromMeta(
      Metadata.fromDict(daily()).addColumn({ name: 'fare', type: 'float64' }),
    );
    expect(Object.keys(columnsOf(await table()))).toEqual(['id', 'city', 'fare']);
    expect((await table()).PartitionKeys).toEqual([{ Name: 'day', Type: 'string' }]);
  });

  it('keeps what the schema does not speak of', async () => {
    const { glue, schema, create, table } = newCase();
    const { TableInput: old } = new GlueConverter({
      csv: { serde: 'open', sep: ';' },
    }).generateFromMeta(schema({ file_format: 'csv' }));
    old.StorageDescriptor.Columns[1] = {
      Name: 'city',
      Type: 'varchar(20)',
      Comment: 'Where',
      Parameters: { pii: 'no' },
    };
    Object.assign(old, { Owner: 'ops', Description: 'By hand', Retention: 7 });
    Object.assign(old.Parameters, {
      team: 'a',
      primary_key: "['id']",
      'skip.header.line.count': '1',
    });
    await create(old);
    await glue.generateFromMeta(
      schema({
        file_format: 'csv',
        columns: columns({ id: 'int64', city: 'string', fare: 'float64' }),
      }),
    );
    old.StorageDescriptor.Columns.push({ Name: 'fare', Type: 'double' });
    expect(await table()).toMatchObject(old);
  });

  it('changes and clears comments without rewriting the partitions', async () => {
    const { glue, daily, table, writesOf } = newCase();
    const described = (description) =>
      Metadata.fromDict(daily()).updateColumn('id', { description });
    await glue.generateFromMeta(described('Old'), { partitions: days(2) });
    expect(
      await writesOf(() => glue.generateFromMeta(described('New'), { skipArchive: true })),
    ).toEqual(['UpdateTable']);
    expect(server.calls.at(-1).input).toMatchObject({ VersionId: '0', SkipArchive: true });
    expect((await table()).StorageDescriptor.Columns[0].Comment).toBe('New');
    await glue.generateFromMeta(described(''));
    expect((await table()).StorageDescriptor.Columns[0].Comment).toBe('');
  });

  it('makes the primary key follow a rename, and drops it with its column or on request', async () => {
    const { glue, schema, table, codes } = newCase();
    const keyed = Metadata.fromDict(
      schema({ primary_key: ['id'], glue_table_properties: { team: 'a' } }),
    );
    await glue.generateFromMeta(keyed);
    await glue.generateFromMeta(keyed.renameColumn('id', 'trip'));
    expect((await table()).Parameters.primary_key).toBe("['trip']");
    expect(codes()).toContain('CHANGE_BREAKING');
    await glue.generateFromMeta(schema(), { removeProperties: ['team'] });
    expect((await table()).Parameters).toEqual({ classification: 'parquet' });
  });

  it("gives partitions the table's new SerDe, which takes over the separator and the header", async () => {
    const first = newCase({ csv: { sep: ';', skipHeader: true } });
    const dict = first.daily(undefined, { file_format: 'csv' });
    await first.glue.generateFromMeta(dict, { partitions: days(2) });
    await newCase({ csv: { serde: 'open' } }).glue.generateFromMeta(dict);
    const owners = [await first.table(), ...(await first.partitions())];
    expect(distinct(owners.map((owner) => owner.StorageDescriptor.SerdeInfo))).toMatchObject([
      {
        SerializationLibrary: 'org.apache.hadoop.hive.serde2.OpenCSVSerde',
        Parameters: { separatorChar: ';', quoteChar: '"', 'skip.header.line.count': '1' },
      },
    ]);
  });

  it.each([
    ['partition keys change', { partitions: ['day', 'city'] }],
    [
      'partition key "day" changes from string to date',
      { columns: columns({ id: 'int32', city: 'string', day: 'date32' }) },
    ],
    ['location changes', { table_location: 's3://elsewhere/' }],
    ['format changes from "csv" to "json"', { file_format: 'json' }],
    ['"city" moves from place 2 to 1', { columns: columns({ city: 'string', day: 'string' }) }],
  ])('is refused when %s, until no partition is registered', async (difference, change) => {
    const { glue, daily, writesOf, target } = newCase();
    const dict = daily(undefined, { file_format: 'csv' });
    await glue.generateFromMeta(dict, { partitions: days(1) });
    const deploy = (options?) => glue.generateFromMeta({ ...dict, ...change }, options);
    const attempts = async () => {
      await expect(deploy()).rejects.toThrow(failure('CHANGE_REFUSED', difference));
      expect((await deploy({ dryRun: true })).action).toBe('refused');
    };
    expect(await writesOf(attempts)).toEqual([]);
    await glue.syncPartitions({ ...target, prune: true });
    expect((await deploy({ allowMove: true })).action).toBe('updated');
    expect((await deploy()).action).toBe('unchanged');
  });

  it.each([
    ['a view', { TableType: 'VIRTUAL_VIEW', ViewOriginalText: 'select 1' }],
    ['an Iceberg table', { Parameters: { table_type: 'ICEBERG' } }],
    ['a Delta Lake table', { Parameters: { 'spark.sql.sources.provider': 'DELTA' } }],
  ])('never touches %s', async (kind, fields) => {
    const { glue, schema, create, writesOf, target } = newCase();
    await create(fields);
    const refusal = failure('TABLE_PROTECTED', kind);
    const attempts = async () => {
      await expect(glue.generateFromMeta(schema())).rejects.toThrow(refusal);
      await expect(glue.generateFromMeta(schema(), { ifExists: 'recreate' })).rejects.toThrow(
        refusal,
      );
      await expect(glue.syncPartitions({ ...target, prune: true })).rejects.toThrow(refusal);
    };
    expect(await writesOf(attempts)).toEqual([]);
  });

  it("rereads after a conflict, and loses none of the other writer's columns or properties", async () => {
    const { glue, daily, table, partitions } = newCase();
    await glue.generateFromMeta(daily({ id: 'int32' }), { partitions: days(3) });
    const theirs = daily({ id: 'int32', a: 'bool' }, { glue_table_properties: { by: 'them' } });
    server.intercept = racing('UpdateTable', () => glue.generateFromMeta(theirs));
    await glue.generateFromMeta(daily({ id: 'int32', b: 'bool' }));
    expect(distinct([await table(), ...(await partitions())].map(columnsOf))).toEqual([
      { id: 'int', a: 'boolean', b: 'boolean' },
    ]);
    expect((await table()).Parameters.by).toBe('them');
  });

  it('lets writers that run side by side each add their column', async () => {
    const { glue, daily, table, partitions } = newCase();
    await glue.generateFromMeta(daily({ id: 'int32' }), { partitions: days(2) });
    const add = (name) =>
      glue.generateFromMeta(daily({ id: 'int32', [name]: 'bool' }), { keepColumns: true });
    await Promise.all(['a', 'b', 'c', 'd'].map(add));
    const [types, ...others] = distinct([await table(), ...(await partitions())].map(columnsOf));
    expect([Object.keys(types).sort(), others]).toEqual([['a', 'b', 'c', 'd', 'id'], []]);
  });

  it('sets the partitions back when the table may not be updated', async () => {
    const { glue, daily, partitions } = newCase();
    await glue.generateFromMeta(daily(), { partitions: days(3) });
    server.intercept = failing('UpdateTable', 'AccessDeniedException');
    await expect(glue.generateFromMeta(daily({ id: 'int64' }))).rejects.toThrow(
      failure('AWS_FAILED', 'Allow glue:UpdateTable'),
    );
    expect(distinct((await partitions()).map(columnsOf))).toEqual([{ id: 'int', city: 'string' }]);
  });

  it('is finished by the next run when the connection dies between two batches', async () => {
    const { glue, daily, partitions } = newCase({ concurrency: 1 });
    await glue.generateFromMeta(daily(), { partitions: days(101) });
    let batches = 0;
    server.intercept = (call, pass) => {
      if (call.operation === 'BatchUpdatePartition') batches++;
      return batches > 1 ? Promise.reject(new Error('gone')) : pass();
    };
    await expect(glue.generateFromMeta(daily({ id: 'int64' }))).rejects.toThrow(
      'Some partitions may have the new columns',
    );
    server.intercept = undefined;
    await glue.generateFromMeta(daily({ id: 'int64' }));
    expect(distinct((await partitions()).map(columnsOf))).toEqual([{ id: 'bigint' }]);
  });
});

describe.skipIf(!server)('ifExists', () => {
  it("'fail' leaves the table alone", async () => {
    const { glue, schema } = newCase({ ifExists: 'fail' });
    await glue.generateFromMeta(schema());
    await expect(glue.generateFromMeta(schema())).rejects.toThrow(failure('TABLE_EXISTS'));
  });

  it("'recreate' validates, then deletes and creates", async () => {
    const { glue, daily, writesOf, table, partitions } = newCase();
    await glue.generateFromMeta(daily(undefined, { glue_table_properties: { old: '1' } }), {
      partitions: days(2),
    });
    const recreate = (dict) => glue.generateFromMeta(dict, { ifExists: 'recreate' });
    const attempts = async () => {
      await expect(recreate(daily({ id: 'uint64' }))).rejects.toThrow(failure('TYPE_UNSUPPORTED'));
      await recreate(daily(undefined, { file_format: 'orc' }));
    };
    expect(await writesOf(attempts)).toEqual(['DeleteTable', 'CreateTable']);
    expect([(await table()).Parameters, await partitions()]).toEqual([
      { classification: 'orc' },
      [],
    ]);
  });

  it("'recreate' puts the table, its partitions and its indexes back if the create is refused", async () => {
    const { glue, daily, table, partitions } = newCase();
    await glue.generateFromMeta(daily(), { partitions: days(120) });
    const state = async () => {
      const { CreateTime: _created, ...rest } = await table();
      const stored = (await partitions()).map(({ Values, StorageDescriptor }) => [
        Values[0],
        StorageDescriptor,
      ]);
      return [rest, Object.fromEntries(stored)];
    };
    const before = await state();
    const refuse = failing('CreateTable', 'InvalidInputException', 1);
    const index = {
      IndexName: 'by_day',
      Keys: [{ Name: 'day', Type: 'string' }],
      IndexStatus: 'ACTIVE',
    };
    server.intercept = async (call, pass) =>
      call.operation === 'GetPartitionIndexes'
        ? { PartitionIndexDescriptorList: [index] }
        : refuse(call, pass);
    const recreate = glue.generateFromMeta(daily({ id: 'string' }), { ifExists: 'recreate' });
    await expect(recreate).rejects.toThrow(failure('AWS_FAILED', 'were put back'));
    expect(await state()).toEqual(before);
    const { input } = server.calls.findLast(({ operation }) => operation === 'CreateTable');
    expect(input.PartitionIndexes).toEqual([{ IndexName: 'by_day', Keys: ['day'] }]);
  });

  it("'recreate' saves the old table to a file if it cannot be put back", async () => {
    const { glue, daily } = newCase();
    await glue.generateFromMeta(daily(), { partitions: days(2) });
    server.intercept = failing('CreateTable', 'AccessDeniedException');
    const error = await glue
      .generateFromMeta(daily(), { ifExists: 'recreate' })
      .catch((thrown) => thrown);
    expect(error).toEqual(failure('RESTORE_FAILED', error.details.file));
    const lines = readFileSync(error.details.file, 'utf8').trim().split('\n');
    rmSync(dirname(error.details.file), { recursive: true });
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([
      { TableInput: { Name: 'trips' } },
      { Values: ['d0'] },
      { Values: ['d1'] },
    ]);
  });

  it("'recreate' is finished by the next run if it was killed after the delete", async () => {
    const { glue, client, database, daily, partitions } = newCase();
    await glue.generateFromMeta(daily(), { partitions: days(3) });
    await client.deleteTable({ DatabaseName: database, Name: 'trips' });
    const options = { ifExists: 'recreate', partitions: days(2) };
    expect((await glue.generateFromMeta(daily({ id: 'string' }), options)).action).toBe('created');
    expect((await partitions()).map(columnsOf)).toEqual([{ id: 'string' }, { id: 'string' }]);
  });

  it("'recreate' does not stop between the delete and the create", async () => {
    const { glue, schema, table } = newCase();
    await glue.generateFromMeta(schema());
    const controller = new AbortController();
    server.intercept = racing('DeleteTable', () => controller.abort());
    await glue.generateFromMeta(schema({ description: 'New' }), {
      ifExists: 'recreate',
      signal: controller.signal,
    });
    expect((await table()).Description).toBe('New');
  });
});

describe.skipIf(!server)('a location', () => {
  it.each(['', 'data/', 'data/day=a/'])('"%s" of an Iceberg table is refused', async (folder) => {
    const { glue, schema, location, bucket, put, writesOf } = newCase();
    await put('metadata/00001-a.metadata.json');
    const refused = async (options) => {
      const attempt = () =>
        expect(
          glue.generateFromMeta(schema(), { tableLocation: location + folder, ...options }),
        ).rejects.toThrow(failure('TABLE_PROTECTED', `Iceberg table ${location}`));
      expect(await writesOf(attempt)).toEqual([]);
    };
    await refused({});
    await glue.generateFromMeta(schema(), { tableLocation: `s3://${bucket}/plain/${folder}` });
    for (const options of [{}, { dryRun: true }, { ifExists: 'recreate' }]) await refused(options);
  });

  it('need not be one that the caller can list', async () => {
    const { glue, schema } = newCase({ s3Client: { send: () => Promise.reject(new Error('No')) } });
    expect((await glue.generateFromMeta(schema())).action).toBe('created');
  });

  it('moves only when that is asked for', async () => {
    const { glue, schema, table, location } = newCase();
    await glue.generateFromMeta(schema());
    const moved = schema({ table_location: 's3://lake/subset/' });
    await expect(glue.generateFromMeta(moved)).rejects.toThrow(failure('CHANGE_REFUSED'));
    expect(await glue.generateFromMeta(moved, { dryRun: true })).toMatchObject({
      action: 'refused',
    });
    expect((await table()).StorageDescriptor.Location).toBe(location);
    await glue.generateFromMeta(moved, { allowMove: true });
    expect((await table()).StorageDescriptor.Location).toBe('s3://lake/subset/');
    await glue.generateFromMeta(moved, { tableLocation: location });
    expect((await table()).StorageDescriptor.Location).toBe(location);
  });

  it.each([
    ['lake/trips', ['LOCATION_NOT_S3']],
    ['s3://lake//trips/', ['LOCATION_NOT_FOLDER']],
    ['s3://lake/trips/*', ['LOCATION_NOT_FOLDER']],
    ['s3://lake/trips/all.csv', ['LOCATION_NOT_FOLDER']],
    ['s3://lake/trips.parquet/', []],
  ])('of %s gives the warnings %j, in a dry run too', async (tableLocation, expected) => {
    const made = newCase();
    await made.glue.generateFromMeta(made.schema(), { tableLocation, dryRun: true });
    expect(made.codes()).toEqual(expected);
  });
});
