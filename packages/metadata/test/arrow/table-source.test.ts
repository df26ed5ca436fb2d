import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Readable } from 'node:stream';
import { runPython } from '@lakekit/testkit';
import { usePython, useTempDir } from '@lakekit/testkit/vitest';
import * as arrow from 'apache-arrow';
import * as arrow17 from 'apache-arrow-17';
import { describe, expect, it, vi } from 'vitest';
import {
  batchFromRows,
  closeSource,
  createBuilder,
  PreciseDate,
  rowsFromSource,
  rowsFromTable,
  tableFromSource,
  toTableSource,
} from '../../src/arrow/index.ts';
import { Metadata, parseType } from '../../src/index.ts';
import { exactly } from '../arbitraries.ts';

const python = await usePython();
const tempDir = useTempDir();
const schemaOf = (type, more = {}) => Metadata.from({ columns: [{ name: 'a', type, ...more }] });

async function* streamOf(items) {
  yield* items;
}

/** Goes through IPC, where a table of another copy of Arrow throws or loses its rows. */
async function read(input, options) {
  const source = await toTableSource(input, options);
  const table = arrow.tableFromIPC(arrow.tableToIPC(await tableFromSource(source)));
  const types = Object.fromEntries(source.metadata.columns.map(({ name, type }) => [name, type]));
  return { types, rows: rowsFromTable(table) };
}

describe.each([
  ['an array', (rows) => rows],
  ['a stream', streamOf],
])('plain objects in %s', (_, feed) => {
  it('get their types inferred, and come back the same', async () => {
    const row = {
      number: 1,
      big: 2n ** 62n,
      text: '\uFEFFé',
      flag: false,
      at: new Date(-1),
      fine: new PreciseDate(5, 7),
      bytes: Uint8Array.of(1),
      lists: [['a'], [], null],
      record: { inner: { n: 1n } },
      map: new Map([[1n, 'x']]),
      nothing: null,
    };
    const { types, rows } = await read(feed([row]));
    expect(Object.values(types)).toEqual([
      ...[
        'float64',
        'int64',
        'string',
        'bool',
        'timestamp(ms, UTC)',
        'timestamp(ns, UTC)',
        'binary',
      ],
      ...['list<list<string>>', 'struct<inner:struct<n:int64>>', 'map_<int64,string>', 'null'],
    ]);
    expect(exactly(rows)).toEqual(exactly([row]));
  });

  it('may bring a key, a field or a bigint late', async () => {
    const early = [...Array(300).fill({}), ...Array(40_000).fill({ n: 1, s: { a: null } })];
    const { types, rows } = await read(
      feed([...early, { late: 'x', s: { b: [1], a: 'y' }, n: 2n }]),
    );
    expect(types).toEqual({ n: 'int64', s: 'struct<a:string,b:list<float64>>', late: 'string' });
    expect([rows.length, rows[0], rows[300], rows.at(-1)]).toEqual([
      40_301,
      { n: null, s: null, late: null },
      { n: 1n, s: { a: null, b: null }, late: null },
      { n: 2n, s: { a: 'y', b: [1] }, late: 'x' },
    ]);
  });

  it('take single types from `types`, and then from the target', async () => {
    const date = new Date('2020-01-01');
    const options = { types: { date: 'date32' }, target: schemaOf('int8') };
    const source = await toTableSource(feed([{ date, a: 1, b: date }]), options);
    expect(source.metadata.columns.map(({ type }) => type)).toEqual([
      'date32',
      'int8',
      'timestamp(ms, UTC)',
    ]);
    expect(source.inferred).toEqual(['b']);
    expect((await rowsFromSource(source).next()).value).toEqual({ date, a: 1, b: date });
    const misspelt = toTableSource(feed([{ date }]), { types: { dat: 'date32' } });
    await expect(misspelt).rejects.toThrow('Did you mean "date"?');
  });

  const circle = {};
  circle.self = circle;
  class Money {
    #cents = 5;
    toString() {
      return `${this.#cents}`;
    }
  }
  it.each([
    [[{ a: 1 }, { a: 'x' }], 'Row 2, column "a": "x" (string) differs'],
    [[{ a: 1.5 }, { a: 1n }], 'Row 1, column "a": 1.5 is not a whole number'],
    [[{ a: 1 }, [1]], 'Row 2: [ 1 ] is not a row'],
    [[{ a: new Set() }], 'of no type'],
    [[{ a: Promise.resolve() }], 'of no type'],
    [[{ a: new Money() }], 'of no type'],
    [[circle], 'in a circle'],
    [[{}], 'no keys'],
  ])('are refused when they are %#', async (rows, message) => {
    await expect(read(feed(rows))).rejects.toThrow(message);
  });
});

describe('a value that does not fit its column', () => {
  it.each([
    ['int8', 128, 'out of range'],
    ['uint64', -1n, 'out of range'],
    ['int64', 2 ** 53, 'Pass a bigint'],
    ['int32', 1.5, 'not a whole number'],
    ['int32', '1', 'does not fit int32'],
    ['float64', 2n ** 53n + 1n, 'more digits'],
    ['float32', 16_777_217, 'more digits'],
    ['float32', 1e39, 'out of range'],
    ['decimal128(5,2)', 0.1 + 0.2, 'more decimals'],
    ['decimal128(5,2)', '1000', 'out of range'],
    ['decimal128(5,2)', '1e999999999', 'out of range'],
    ['string', 7, 'takes a string'],
    ['string', '\ud83d', 'surrogate'],
    ['bool', 0, 'true or false'],
    ['binary(2)', Uint8Array.of(1), 'of 2 bytes'],
    ['date32', '2021-02-29', 'not a valid date32'],
    ['date32', new Date(2020, 0, 1), 'time of day'],
    ['time32(s)', '24:00:00', 'not a valid'],
    ['timestamp(s)', new Date(1), 'more digits of a second'],
    ['timestamp(ms)', new Date(Number.NaN), 'no point in time'],
    ['timestamp(ns)', new Date('9999-12-31'), 'out of range'],
    ['timestamp(ms)', '2020-01-01T00:00:00+05:00', 'has an offset'],
    ['timestamp(ms, Asia/Tokyo)', '2020-01-01 00:00', 'has no offset'],
    ['list<int8>', 'ab', 'takes an array'],
    ['map_<string,int8>', new Map([[null, 1]]), 'null key'],
    ['struct<name:int8>', { nmae: 1 }, 'Did you mean "name"?'],
  ])('%s refuses %o by row and column', async (type, value, reason) => {
    const rows = [...Array(300).fill({}), { a: value }];
    await expect(read(rows, { metadata: schemaOf(type) })).rejects.toMatchObject({
      code: 'VALUE_INVALID',
      message: expect.stringContaining(reason),
      details: { row: 301, column: 'a' },
    });
  });

  it('includes null where the column is not nullable', async () => {
    const metadata = schemaOf('int8', { nullable: false });
    await expect(read([{ a: 1 }, {}], { metadata })).rejects.toThrow('Row 2, column "a": null');
  });
});

describe('a long integer, given as text for a float64', () => {
  const append = (text) => createBuilder(parseType('float64')).appendText(text);

  it('is refused if it would become another number', () => {
    expect(() => append('9007199254740993')).toThrow('more digits than float64');
  });

  it.each([String(2 ** 62), String(2n ** 62n)])('may be %s, which spells a double', (text) => {
    expect(() => append(text)).not.toThrow();
  });
});

describe('rows that are not quite plain', () => {
  it('are read through the getters of their class', async () => {
    class Sale {
      get a() {
        return 5;
      }
    }
    expect((await read([new Sale()], { metadata: schemaOf('int8') })).rows).toEqual([{ a: 5 }]);
  });

  class Reading {
    n = 0;
    at = new Date(0);
    tags = [];
    inner = { bytes: Buffer.alloc(1), by: new Map() };
  }
  const readingTypes = [
    'float64',
    'timestamp(ms)',
    'list<float64>',
    'struct<bytes:binary,by:map_<string,float64>>',
  ];
  const columns = Object.keys(new Reading()).map((name, at) => ({ name, type: readingTypes[at] }));

  it.each([{}, { metadata: { columns } }])(
    'may be one object that a generator fills again and again, at any depth',
    async (options) => {
      const fill = (row, n) => {
        row.n = row.tags[0] = row.inner.bytes[0] = row.at.setTime(n);
        row.inner.by.set('n', n);
        return row;
      };
      function* reusing() {
        const row = new Reading();
        for (const n of [1, 2, 3]) yield fill(row, n);
      }
      const fresh = await read(
        [1, 2, 3].map((n) => fill(new Reading(), n)),
        options,
      );
      expect(await read(reusing(), options)).toEqual(fresh);
    },
  );

  it('are not made of a date64 that has a time of day', async () => {
    const day = arrow.vectorFromArray([new Date(0), new Date(5000)], new arrow.DateMillisecond());
    await expect(read(new arrow.Table({ day }))).rejects.toThrow(
      /Row 2, column "day".*time of day/,
    );
  });

  it('may have names that look like code', async () => {
    const names = ['"}); throw 1; ({"', '\\', '\u2028', '*/', '__proto__', 'read0'];
    const rows = [Object.fromEntries(names.map((name) => [name, name]))];
    expect(exactly((await read(rows)).rows)).toEqual(exactly(rows));
  });

  it('are not made of a timestamp that no Date holds', async () => {
    const data = arrow.makeData({
      type: new arrow.TimestampSecond(),
      data: BigInt64Array.of(0n, 2n ** 50n),
    });
    const table = new arrow.Table({
      id: arrow.makeVector(Int8Array.of(1, 2)),
      at: arrow.makeVector(data),
    });
    await expect(read(table)).rejects.toThrow('Row 2, column "at"');
  });

  it('may have columns called schema, metadata and batches', async () => {
    const rows = [{ schema: 's', data: 'd', numRows: 1, metadata: 'm', batches: [1] }];
    expect((await read(rows)).rows).toEqual(rows);
  });
});

describe.each([
  ['this copy', arrow],
  ['the CommonJS build', createRequire(import.meta.url)('apache-arrow')],
  ['version 17', arrow17],
])('a table of %s of apache-arrow', (_, library) => {
  const table = new library.Table({
    id: library.makeVector(BigInt64Array.of(1n, 2n, 3n)),
    word: library.vectorFromArray(['a', null, 'a']),
    day: library.vectorFromArray(
      [new Date(0), new Date(864e5), null],
      new library.DateMillisecond(),
    ),
    pair: library.vectorFromArray(
      [
        [1, 2],
        [3, 4],
        [5, 6],
      ],
      new library.FixedSizeList(2, new library.Field('item', new library.Int8(), true)),
    ),
  }).slice(1);
  const rows = [
    { id: 2n, word: null, day: new Date(864e5), pair: [3, 4] },
    { id: 3n, word: 'a', day: null, pair: [5, 6] },
  ];

  it('gives its rows whole, by batch and as a stream of batches', async () => {
    const types = { id: 'int64', word: 'string', day: 'date64', pair: 'list<int8>' };
    for (const input of [
      table,
      table.batches[0],
      streamOf(table.batches),
      Promise.resolve(table),
    ]) {
      expect(await read(input)).toEqual({ types, rows });
    }
  });

  it('keeps its buffers', async () => {
    const ours = await tableFromSource(await toTableSource(table));
    const bufferOf = (from) => from.getChild('id').data[0].values.buffer;
    expect(bufferOf(ours)).toBe(bufferOf(table));
  });
});

describe('Arrow input', () => {
  it.skipIf(!python)('may hold views and dictionaries, and is refused for a duration', async () => {
    const script = `
      import base64, pyarrow as pa
      def ipc(**columns):
          table, sink = pa.table(columns), pa.BufferOutputStream()
          with pa.ipc.new_stream(sink, table.schema) as writer:
              writer.write_table(table)
          return base64.b64encode(sink.getvalue().to_pybytes()).decode()
      words = ['first', 'short', None, 'long enough to need a buffer']
      result = [
          ipc(view=pa.array(words, pa.string_view()), coded=pa.array([None] * 4, pa.string()).dictionary_encode()),
          ipc(wait=pa.array([1], pa.duration('s')))]`;
    const [views, durations] = (await runPython(script)).map((text) =>
      arrow.tableFromIPC(Buffer.from(text, 'base64')),
    );
    const words = ['short', null, 'long enough to need a buffer'];
    expect((await read(views.slice(1))).rows).toEqual(words.map((view) => ({ view, coded: null })));
    await expect(read(durations)).rejects.toMatchObject({ code: 'TYPE_UNSUPPORTED' });
  });

  const cast = async (from, value, to) =>
    (await read(batchFromRows(schemaOf(from), [{ a: value }]), { metadata: schemaOf(to) })).rows[0]
      .a;

  it.each([
    ['float64', 3, 'int64', 3n],
    ['float64', 0.5, 'float32', 0.5],
    ['int32', 3, 'decimal128(5,2)', '3.00'],
    ['decimal128(5,2)', '3.00', 'int8', 3],
    ['string', 'x', 'large_string', 'x'],
    ['string', '2020-01-02', 'date32', new Date('2020-01-02')],
    ['timestamp(ns)', new Date(5), 'timestamp(ms)', new Date(5)],
    ['struct<x:int8>', { x: 1 }, 'struct<y:bool,x:int64>', { y: null, x: 1n }],
    ['null', null, 'list<int8>', null],
  ])('is cast from %s %o to %s', async (from, value, to, expected) => {
    expect(await cast(from, value, to)).toEqual(expected);
  });

  it.each([
    ['float64', 3.5, 'int64'],
    ['float64', 0.1, 'float32'],
    ['list<float64>', [0.1], 'list<float32>'],
    ['decimal128(5,2)', '0.10', 'float64'],
    ['decimal128(5,2)', '0.10', 'string'],
    ['string', '007', 'int32'],
    ['string', '007', 'decimal128(5,0)'],
    ['timestamp(ns)', new PreciseDate(0, 1), 'timestamp(us)'],
    ['struct<x:int8,y:int8>', { x: 1, y: 2 }, 'struct<x:int8>'],
  ])('is not cast from %s %o to %s', async (from, value, to) => {
    await expect(cast(from, value, to)).rejects.toThrow('Row 1, column "a');
  });

  it('is refused when a later batch has another column', async () => {
    const batches = [arrow.tableFromArrays({ a: [1] }), arrow.tableFromArrays({ b: [1] })];
    await expect(read(batches.flatMap((table) => table.batches))).rejects.toMatchObject({
      code: 'SCHEMA_MISMATCH',
    });
  });
});

describe('a source', () => {
  it.each([undefined, 'a,b', { a: 1 }])('is not made of %o', async (input) => {
    await expect(toTableSource(input)).rejects.toMatchObject({ code: 'INPUT_INVALID' });
  });

  it('passes on the failure of its input', async () => {
    async function* failing() {
      yield { a: 1 };
      throw new Error('cut off');
    }
    await expect(read(failing())).rejects.toThrow('cut off');
    await expect(read(failing(), { metadata: schemaOf('int8') })).rejects.toThrow('cut off');
  });

  async function* endless(freed, onRow) {
    try {
      for (; ; onRow?.()) yield { a: 1 };
    } finally {
      freed();
    }
  }

  it('frees its input when it is closed unread', async () => {
    const freed = vi.fn();
    await closeSource(await toTableSource(endless(freed), { metadata: schemaOf('int8') }));
    expect(freed).toHaveBeenCalledOnce();
  });

  it.each([
    { typs: {} },
    { types: { a: 'int46' } },
    { metadata: schemaOf('int8'), types: { b: 'int8' } },
  ])('frees its input when the options are refused, %#', async (options) => {
    const freed = vi.fn();
    const source = await toTableSource(endless(freed), { metadata: schemaOf('int8') });
    await expect(toTableSource(rowsFromSource(source), options)).rejects.toThrow();
    expect(freed).toHaveBeenCalledOnce();
  });

  it('stops inferring from a stream on an abort', async () => {
    const [freed, stop] = [vi.fn(), new AbortController()];
    const rows = endless(freed, () => stop.abort(new Error('enough')));
    await expect(toTableSource(rows, { signal: stop.signal })).rejects.toThrow('enough');
    expect(freed).toHaveBeenCalledOnce();
  });

  it('throws when it is read a second time, rather than seem empty', async () => {
    const source = await toTableSource([{ a: 1 }]);
    expect((await read(source)).rows).toEqual([{ a: 1 }]);
    await expect(read(source)).rejects.toThrow('read only once');
    await expect(tableFromSource(source)).rejects.toThrow('read only once');
    const stream = Readable.from([{ a: 1 }]);
    await read(stream);
    await expect(read(stream)).rejects.toThrow('read only once');
  });

  it('spools a long stream through a file that it leaves no trace of', async () => {
    const folder = tempDir();
    vi.stubEnv('TMPDIR', folder);
    const rows = Array.from({ length: 3000 }, (_, n) => ({ n, text: `${n}`.padEnd(10_000) }));
    const source = await toTableSource(streamOf(rows));
    vi.unstubAllEnvs();
    expect(readdirSync(folder)).toEqual([]);
    expect((await read(source)).rows).toEqual(rows);
  });
});
