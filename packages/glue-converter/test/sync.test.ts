import { EventEmitter, once } from 'node:events';
import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import { Metadata } from '@lakekit/metadata';
import { HIVE_NULL, type Partition, partitionFolder } from '@lakekit/metadata/internal/storage';
import { describe, expect, it } from 'vitest';
import { GlueTable } from '../src/index.ts';
import { days, failing, racing, useCatalog } from './catalog.ts';
import { columns, failure, typesOf } from './schemas.ts';

const { server, newCase } = await useCatalog();

async function dailyTable(options?) {
  const made = newCase(options);
  await made.glue.generateFromMeta(made.daily());
  return {
    ...made,
    sync: (more = {}) => made.glue.syncPartitions({ ...made.target, ...more }),
    /** Each partition's values, with its location below the table's. */
    registered: async () => {
      const pairs = (await made.partitions()).map(({ Values, StorageDescriptor: storage }) => [
        Values.join('|'),
        storage.Location.replace(made.location, ''),
      ]);
      return Object.fromEntries(pairs);
    },
  };
}

/** An interceptor under which Glue answers 200 and fails the items that `codeOf` gives a code. */
function failingItems(codeOf) {
  return async ({ operation, input }, pass) => {
    if (operation !== 'BatchCreatePartition') return pass();
    const judged = input.PartitionInputList.map((item) => ({
      item,
      ErrorCode: codeOf(item.Values[0]),
    }));
    await pass({
      ...input,
      PartitionInputList: judged.filter((j) => !j.ErrorCode).map((j) => j.item),
    });
    const failed = judged.filter(({ ErrorCode }) => ErrorCode);
    return {
      Errors: failed.map(({ item, ErrorCode }) => ({
        PartitionValues: item.Values,
        ErrorDetail: { ErrorCode },
      })),
    };
  };
}

describe.skipIf(!server)('a given list', () => {
  it("is registered in key order with the table's storage, whatever the case and order of its names", async () => {
    const { glue, schema, target, partitions, table, location } = newCase({
      csv: { serde: 'open' },
    });
    const types = columns({ id: 'string', Year: 'int16', City: 'string' });
    await glue.generateFromMeta(
      schema({ file_format: 'csv', columns: types, partitions: ['Year', 'City'] }),
    );
    const given = [
      { values: { City: null, Year: '2024' }, location: 's3://other/a/' },
      { values: { City: 'a/b', Year: '2025' } },
    ];
    const { added } = await glue.syncPartitions({ ...target, partitions: given });
    expect(added[0]).toEqual({ values: { year: '2024', city: null }, location: 's3://other/a/' });
    const storage = (await table()).StorageDescriptor;
    expect(await partitions()).toMatchObject([
      { Values: ['2024', HIVE_NULL], StorageDescriptor: { ...storage, Location: 's3://other/a/' } },
      {
        Values: ['2025', 'a/b'],
        StorageDescriptor: { ...storage, Location: `${location}Year=2025/City=a%2Fb/` },
      },
    ]);
  });

  it('is looked up while the table is fetched, and again if its values are in another order', async () => {
    const { glue, daily, target, writesOf } = newCase();
    await glue.generateFromMeta(daily(undefined, { partitions: ['city', 'day'] }));
    const sync = (values) => glue.syncPartitions({ ...target, partitions: [{ values }] });
    const gate = new EventEmitter();
    const lookUp = once(gate, 'BatchGetPartition');
    server.intercept = async ({ operation }, pass) => {
      gate.emit(operation);
      if (operation === 'GetTable') await lookUp;
      return pass();
    };
    await sync({ city: 'a', day: 'b' });
    expect(await writesOf(() => sync({ day: 'b', city: 'a' }))).toEqual([]);
    expect((await sync({ day: 'a', city: 'b' })).added).toHaveLength(1);
  });

  it('reaches Glue as the SDK would have written it, whatever text it holds', async () => {
    const { glue, daily, client, s3Client, target } = newCase();
    const text = '"Columns":[] é😀 $& \\';
    const dict = daily();
    await glue.generateFromMeta({
      ...dict,
      columns: dict.columns.map((c) => ({ ...c, description: text })),
    });
    const inputs = [];
    const send = (command) => {
      if (command.input.PartitionInputList) inputs.push(command.input);
      return client.send(command);
    };
    const partitions = [...days(2), { values: { day: text } }];
    await new GlueTable({ client: { send }, s3Client }).syncPartitions({ ...target, partitions });
    expect(inputs[0].PartitionInputList[2].StorageDescriptor.Columns[1].Comment).toBe(text);
    const sent = server.calls.findLast(({ operation }) => operation === 'BatchCreatePartition');
    expect(sent.input).toEqual(inputs[0]);
  });

  it('is left to the SDK to write if that does not speak JSON', async () => {
    const { sync, client, partitions } = await dailyTable();
    const relabel = (next) => (args) => {
      args.request.headers['content-type'] = 'application/cbor';
      return next(args);
    };
    client.middlewareStack.add(relabel, { step: 'serialize', priority: 'low' });
    await sync({ partitions: days(2) });
    expect(await partitions()).toHaveLength(2);
  });

  it('goes in batches side by side, and a second run writes nothing', async () => {
    const { sync, writesOf, partitions } = await dailyTable({ concurrency: 3 });
    const gate = new EventEmitter();
    const allThree = once(gate, 'open');
    let arrived = 0;
    server.intercept = async ({ operation }, pass) => {
      if (operation === 'BatchCreatePartition' && ++arrived === 3) gate.emit('open');
      if (operation === 'BatchCreatePartition') await allThree;
      return pass();
    };
    const progress = [];
    await sync({ partitions: days(250), onProgress: (step) => progress.push(step) });
    expect([arrived, (await partitions()).length]).toEqual([3, 250]);
    expect(progress.at(-1)).toEqual({
      phase: 'registering',
      done: 250,
      total: 250,
      unit: 'partitions',
    });
    const again = async () => {
      expect((await sync({ partitions: days(250) })).unchanged).toBe(250);
      expect((await sync({ partitions: days(250), prune: true })).unchanged).toBe(250);
    };
    expect(await writesOf(again)).toEqual([]);
  });

  it('moves a partition that is registered elsewhere, also by a writer that has just come between', async () => {
    const { sync, registered } = await dailyTable();
    const at = (day, location) => [{ values: { day }, location }];
    await sync({ partitions: at('a', 's3://old/a') });
    expect((await sync({ partitions: at('a', 's3://old/a/') })).unchanged).toBe(1);
    server.intercept = racing('BatchCreatePartition', () =>
      sync({ partitions: at('b', 's3://old/b/') }),
    );
    const report = await sync({
      partitions: [...at('a', 's3://new/a/'), ...at('b', 's3://new/b/')],
    });
    expect(report).toMatchObject({ added: [], moved: [{}, {}], unchanged: 0 });
    expect(await registered()).toEqual({ a: 's3://new/a/', b: 's3://new/b/' });
  });

  it.each([
    ['does not fit', { month: '1' }],
    ['does not fit', { day: '1', month: '1' }],
    ['emptyAsNull', { day: '' }],
    ['read as null', { day: HIVE_NULL }],
    ['over 1024', { day: 'x'.repeat(1025) }],
  ])('is refused whole, saying "%s"', async (cause, values) => {
    const { sync, registered } = await dailyTable();
    await expect(sync({ partitions: [...days(1), { values }] })).rejects.toThrow(
      failure('PARTITION_INVALID', cause),
    );
    expect(await registered()).toEqual({});
  });

  it('may have an empty value registered as null', async () => {
    const { sync, registered } = await dailyTable();
    await sync({ partitions: [{ values: { day: '' } }], emptyAsNull: true });
    expect(await registered()).toEqual({ [HIVE_NULL]: 'day=/' });
  });

  it("may be an unpartitioned dataset's", async () => {
    const { glue, schema, location } = newCase();
    const { sync } = await glue.generateFromMeta(schema(), {
      partitions: [{ values: {}, location }],
      prune: true,
    });
    expect(sync).toMatchObject({ added: [], removed: [], unchanged: 0 });
  });
});

describe.skipIf(!server)("a dataset's write report", () => {
  /** The fields of s3-dataset's report, which this package may not import. */
  function reportOf(location, types, folders) {
    const metadata = Metadata.from({
      name: 'trips',
      table_location: location,
      file_format: 'parquet',
      columns: columns({ Perioden: 'string', ...types, day: 'date32' }),
      partitions: ['day', 'Perioden'],
      primary_key: ['Id'],
    });
    const partitions = folders.map(([day, Perioden]): Partition => {
      const values = { day, Perioden };
      return { values, location: location + partitionFolder(metadata.partitions, values) };
    });
    return { metadata, partitions };
  }

  it('becomes a table as it is, and a later one adds its columns and partitions', async () => {
    const { glue, database, location, partitions, table, writesOf } = newCase();
    const publish = (report) =>
      glue.generateFromMeta(report.metadata, {
        databaseName: database,
        partitions: report.partitions,
      });
    const first = reportOf(location, { Id: 'uint32' }, [['2024-01-31', '2024:Q1']]);
    expect(await publish(first)).toMatchObject({ action: 'created', sync: { added: [{}] } });
    expect(await writesOf(() => publish(first))).toEqual([]);
    await publish(
      reportOf(location, { Id: 'uint32', fare: 'decimal128(9,2)' }, [['2024-02-01', null]]),
    );
    const { Parameters, PartitionKeys, StorageDescriptor } = await table();
    const { Columns } = StorageDescriptor;
    expect([Parameters.primary_key, typesOf(PartitionKeys), typesOf(Columns)]).toEqual([
      "['Id']",
      { day: 'date', perioden: 'string' },
      { id: 'bigint', fare: 'decimal(9,2)' },
    ]);
    const stored = (folder) => ({ Columns, Location: location + folder });
    expect(await partitions()).toMatchObject([
      {
        Values: ['2024-01-31', '2024:Q1'],
        StorageDescriptor: stored('day=2024-01-31/Perioden=2024%3AQ1/'),
      },
      {
        Values: ['2024-02-01', HIVE_NULL],
        StorageDescriptor: stored(`day=2024-02-01/Perioden=${HIVE_NULL}/`),
      },
    ]);
  });
});

describe.skipIf(!server)('partitions on S3', () => {
  it('are the folders that hold data, matched without case and decoded', async () => {
    const { glue, schema, put, partitions, codes, location } = newCase();
    await Promise.all([
      ...['Perioden=2020JJ00/k=a%3Ab c/1.parquet', `perioden=2021/k=${HIVE_NULL}/deeper/1`].map(
        (key) => put(key),
      ),
      ...[
        'Perioden=hidden/k=1/_SUCCESS',
        '_temporary/Perioden=t/k=1/1',
        'Perioden=crc/k=1/.1.crc',
      ].map((key) => put(key)),
      ...['_lakekit.version', 'Perioden=empty/k=1/', 'Perioden=empty/k=2/0.parquet'].map((key) =>
        put(key, ''),
      ),
    ]);
    const types = columns({ id: 'int64', Perioden: 'string', k: 'string' });
    const dict = schema({
      columns: types,
      partitions: ['Perioden', 'k'],
      table_location: location.slice(0, -1),
    });
    await glue.generateFromMeta(dict, { runMsckRepair: true });
    expect(
      (await partitions()).map(({ Values, StorageDescriptor }) => [
        Values,
        StorageDescriptor.Location,
      ]),
    ).toEqual([
      [['2020JJ00', 'a:b c'], `${location}Perioden=2020JJ00/k=a%3Ab c/`],
      [['2021', HIVE_NULL], `${location}perioden=2021/k=${HIVE_NULL}/`],
    ]);
    expect(codes()).toEqual([]);
  });

  it('come with a warning of files that no query will see, and of an unsettled write', async () => {
    const { sync, put, warnings } = await dailyTable();
    await Promise.all([
      put('day=a/1'),
      put('day=file'),
      put('month=1/1'),
      put('_lakekit.abc.open', ''),
    ]);
    expect((await sync()).added).toHaveLength(1);
    expect(warnings).toMatchObject([
      { code: 'FILES_OUTSIDE_PARTITIONS', message: expect.stringContaining(': 2, such as') },
      { code: 'WRITE_UNSETTLED' },
    ]);
  });

  it('are refused in the folder of an Iceberg table', async () => {
    const { sync, put } = await dailyTable();
    await Promise.all([put('day=a/1'), put('metadata/v1.metadata.json')]);
    await expect(sync()).rejects.toMatchObject({ code: 'TABLE_PROTECTED' });
  });

  it('are refused in the data folder of an Iceberg table', async () => {
    const { glue, daily, location, put, target } = newCase();
    await glue.generateFromMeta(daily(undefined, { table_location: `${location}data/` }));
    await Promise.all([put('data/day=a/1'), put('metadata/00001-a.metadata.json')]);
    await expect(glue.syncPartitions(target)).rejects.toMatchObject({ code: 'TABLE_PROTECTED' });
  });

  it('are found without listing every file of a large one', async () => {
    const { put, client, s3Client, target } = await dailyTable();
    await Promise.all([
      ...Array.from({ length: 12 }, (_, index) => put(`day=a/${index}`)),
      put('day=a0/_x'),
      put('day=a0/_y'),
      put('day=a0/z'),
      put('day=b/1'),
    ]);
    let pages = 0;
    const send = ({ input }) => {
      pages++;
      return s3Client.send(new ListObjectsV2Command({ ...input, MaxKeys: 2 }));
    };
    const { added } = await new GlueTable({ client, s3Client: { send } }).syncPartitions(target);
    expect([added.map(({ values }) => values.day), pages]).toEqual([['a', 'a0', 'b'], 3]);
  });

  it('are refused when two folders spell one value', async () => {
    const { sync, put } = await dailyTable();
    await Promise.all([put('day=a b/1'), put('day=a%20b/1')]);
    await expect(sync()).rejects.toThrow(failure('PARTITION_CONFLICT', 'day=a%20b/'));
  });

  it('are not registered twice under two spellings, nor taken from a place that has data', async () => {
    const { sync, put, location, registered, codes } = await dailyTable();
    await Promise.all([put('day=01/1'), put('day=x/1'), put('_custom/1'), put('day=y/1')]);
    const byHand = { 1: 'day=01/', x: '_custom/', y: '_gone/' };
    await sync({
      partitions: Object.entries(byHand).map(([day, folder]) => ({
        values: { day },
        location: location + folder,
      })),
    });
    await sync({ prune: true });
    expect(await registered()).toEqual({ ...byHand, y: 'day=y/' });
    expect(codes()).toEqual(['PARTITION_KEPT']);
  });

  it('are removed on request once their folders are empty, and only then', async () => {
    const { sync, put, remove, registered, writesOf } = await dailyTable();
    await Promise.all([put('day=kept/1'), put('day=gone/1')]);
    await sync({ partitions: days(45) });
    await sync();
    await remove('day=gone/1');
    const harmless = async () => {
      await sync();
      expect((await sync({ prune: true, dryRun: true })).removed).toHaveLength(46);
    };
    expect(await writesOf(harmless)).toEqual([]);
    expect((await sync({ partitions: days(1), prune: true })).removed).toHaveLength(45);
    expect(Object.keys(await registered())).toEqual(['d0', 'kept']);
  });

  it('are not pruned when the bucket cannot be listed', async () => {
    const { glue, daily, target, partitions } = newCase();
    await glue.generateFromMeta(daily(), {
      tableLocation: 's3://no-such-bucket/t/',
      partitions: days(1),
    });
    await expect(glue.syncPartitions({ ...target, prune: true })).rejects.toThrow(
      failure('AWS_FAILED', 'NoSuchBucket'),
    );
    expect(await partitions()).toHaveLength(1);
  });
});

describe.skipIf(!server)("Glue's failures", () => {
  it('throttled calls and items are tried again', async () => {
    const { sync, partitions } = await dailyTable();
    const unlucky = new Map([
      ['d3', 'ThrottlingException'],
      ['d104', 'InternalServiceException'],
    ]);
    const items = failingItems((day) => {
      const code = unlucky.get(day);
      unlucky.delete(day);
      return code;
    });
    const calls = failing('BatchCreatePartition', 'ThrottlingException', 4);
    server.intercept = (call, pass) => calls(call, () => items(call, pass));
    expect((await sync({ partitions: days(110) })).added).toHaveLength(110);
    expect([unlucky.size, (await partitions()).length]).toEqual([0, 110]);
  });

  it('a refused item is named, and holds up no other', async () => {
    const { sync, partitions } = await dailyTable({ concurrency: 1 });
    server.intercept = failingItems((day) => day === 'd7' && 'InvalidInputException');
    await expect(sync({ partitions: days(110) })).rejects.toThrow(
      failure('PARTITIONS_FAILED', '["d7"]: InvalidInputException'),
    );
    expect(await partitions()).toHaveLength(109);
  });

  it("an abort starts no further batch, and rejects with the signal's reason", async () => {
    const { sync, partitions } = await dailyTable({ concurrency: 1 });
    const controller = new AbortController();
    const run = sync({
      partitions: days(110),
      signal: controller.signal,
      onProgress: () => controller.abort('enough'),
    });
    await expect(run).rejects.toBe('enough');
    expect(await partitions()).toHaveLength(100);
  });

  it('the catalog id goes on every call', async () => {
    const { glue, daily, target } = newCase({ catalogId: '123456789012' });
    await glue.generateFromMeta(daily(), { partitions: days(2) });
    await glue.syncPartitions({ ...target, partitions: days(2) });
    await glue.generateFromMeta(daily({ id: 'int64' }), { partitions: days(1), prune: true });
    await glue.generateFromMeta(await glue.generateToMeta(target), { ifExists: 'recreate' });
    expect(new Set(server.calls.map(({ operation }) => operation)).size).toBe(11);
    expect(server.calls.filter(({ input }) => input.CatalogId !== '123456789012')).toEqual([]);
  });
});
