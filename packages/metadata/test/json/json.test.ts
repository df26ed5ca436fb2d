import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { rowsFromSource } from '../../src/arrow/index.ts';
import { Metadata } from '../../src/index.ts';
import { rowsFromBatch } from '../../src/internal/columns.ts';
import {
  decodeJson,
  inferJson,
  JsonCursor,
  RecordDecoder,
  RecordStream,
} from '../../src/json/index.ts';

const schema = (types) =>
  Metadata.fromDict({ columns: Object.entries(types).map(([name, type]) => ({ name, type })) });

function cut(text, size = 1 << 16) {
  const bytes = Buffer.from(text);
  const count = Math.ceil(bytes.length / size);
  return Array.from({ length: count }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
}

async function read(text, metadata, options = {}, size = undefined) {
  const batches = decodeJson(Readable.from(cut(text, size)), metadata, options);
  const rows = [];
  for await (const row of rowsFromSource({ metadata, batches })) rows.push(row);
  return rows;
}

async function typesOf(text, options = {}) {
  const { columns } = await inferJson(cut(text), options);
  return Object.fromEntries(columns.map(({ name, type }) => [name, type]));
}

describe('decoding JSON', () => {
  it('keeps every digit', async () => {
    const text = '{"i":9223372036854775807,"d":12345678901234567890.123456789,"q":"12"}';
    const metadata = schema({ i: 'int64', d: 'decimal128(38,9)', q: 'int32' });
    expect(await read(text, metadata)).toEqual([
      { i: 9223372036854775807n, d: '12345678901234567890.123456789', q: 12 },
    ]);
  });

  it('reads every kind of escape, in short and long strings', async () => {
    const escapes = String.raw`\"\\\/\b\f\n\r\t\u0000\u007F\u00e9\u07ff\u0800\uffff\uD83D\ude00é`;
    for (const text of [`{"s":"${escapes}"}`, `{"\\u0073":"${escapes.repeat(2000)}"}`]) {
      expect(await read(text, schema({ s: 'string' }))).toEqual([JSON.parse(text)]);
    }
  });

  it('gives a string column the source text of other values', async () => {
    const rows = await read('{"s":1.50}{"s":{"a": [1]}} {"s":true}', schema({ s: 'string' }));
    expect(rows.map((row) => row.s)).toEqual(['1.50', '{"a": [1]}', 'true']);
  });

  it('agrees with JSON.parse for any key order, spacing and chunk size', async () => {
    const text = fc.string({ unit: 'binary' });
    const record = fc.record({
      s: fc.option(text),
      'é"': fc.option(fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0)),
      flag: fc.option(fc.boolean()),
      items: fc.option(fc.array(fc.record({ n: fc.option(fc.integer()), t: text }))),
    });
    const metadata = schema({
      s: 'string',
      'é"': 'float64',
      flag: 'bool',
      items: 'list<struct<n:int32,t:string>>',
    });
    const shuffled = record.chain((row) =>
      fc.shuffledSubarray(Object.entries(row), { minLength: 4 }).map(Object.fromEntries),
    );
    const inputs = [fc.array(shuffled), fc.nat(2), fc.integer({ min: 1, max: 90 })] as const;
    const property = fc.asyncProperty(...inputs, async (rows, indent, size) => {
      const texts = rows.map((row) => JSON.stringify(row, null, indent));
      const found = await read(texts.join(indent ? '' : '\r\n'), metadata, {}, size);
      expect(found).toEqual(texts.map((one) => JSON.parse(one)));
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('accepts exactly the syntax that JSON.parse accepts', () => {
    const pieces = [...'{}[]:,"\\ -+.0159eEu\n', 'null', 'true', '"a"', '\\u00e9'];
    const value = fc.array(fc.constantFrom(...pieces), { maxLength: 6 });
    const succeeds = (action) => {
      try {
        action();
        return true;
      } catch {
        return false;
      }
    };
    const property = fc.property(value, (parts) => {
      const text = `{"v":[${parts.join('')}]}`;
      const stream = new RecordStream(new RecordDecoder(metadata));
      const ours = succeeds(() => [stream.push(Buffer.from(text)), stream.end()]);
      expect(ours).toBe(succeeds(() => JSON.parse(text)));
    });
    const metadata = schema({ v: 'string' });
    fc.assert(property, { seed: 2, numRuns: 3000 });
  });

  it('reads a number as JSON.parse does, and refuses what that refuses', () => {
    const metadata = schema({ v: 'float64' });
    const pieces = fc.constantFrom(...'-.0019e ', '12345', '987654321');
    const outcome = (read) => {
      try {
        return read();
      } catch {
        return 'refused';
      }
    };
    const property = fc.property(fc.array(pieces, { maxLength: 6 }), fc.nat(20), (parts, room) => {
      const text = `{"v":${parts.join('')}}${' '.repeat(room)}`;
      // Values that a double cannot hold are refused by a rule of their own.
      fc.pre(!/e-?\d{3}/.test(text));
      const ours = () => {
        const decoder = new RecordDecoder(metadata);
        decoder.read(new JsonCursor(Buffer.from(text)));
        return rowsFromBatch(metadata, decoder.flush())[0].v;
      };
      const expected = outcome(() => JSON.parse(text).v);
      fc.pre(!(Math.abs(expected) > Number.MAX_SAFE_INTEGER));
      expect(outcome(ours)).toBe(expected);
    });
    fc.assert(property, { seed: 4, numRuns: 3000 });
  });

  it('refuses only the strings that are no UTF-8, of bytes that have some', async () => {
    const [good, bad] = [Buffer.from('{"s":"é\\n"}\n'), Buffer.from('{"s":"é\\n"}\n', 'latin1')];
    const lines = [];
    const onReject = ({ line }) => lines.push(line);
    const rows = await read(Buffer.concat([good, bad, good]), schema({ s: 'string' }), {
      onReject,
    });
    expect([rows, lines]).toEqual([[{ s: 'é\n' }, { s: 'é\n' }], [2]]);
  });

  it.each([
    ['{"n":1}\n{"n":1.5}', /^f\.jsonl, line 2, column "n": 1\.5 is not a whole number/],
    ['{"n":1}\n\n{"m":1}', /line 3, column "m": 1 stands under a name that the schema lacks/],
    ['{"n":1,"n":2}', /column "n": 2 is a second value/],
    ['{"n":[1]}', /\[1\] does not fit int32/],
    ['{"n":1}\n{"n":12', /line 2: The JSON is cut short/],
    ['{"s":"a\\ud83d"}', /column "s".*half of a surrogate pair/],
    ['{"s":"\\u12g4"}', /Expected an escape/],
    ['[\n{"n":1}\n]', /line 1: .*is not an object\. Give one object after another/],
    [`{"n":${'['.repeat(100_000)}`, /nested more than 64 deep/],
    [Buffer.from('\ufeff{"n":1}', 'utf16le'), /UTF-16/],
    [Buffer.from('{"s":"é"}', 'latin1'), /column "s".*not valid UTF-8/],
  ])('names the place and the cause of bad input %#', async (text, message) => {
    const reading = read(text, schema({ n: 'int32', s: 'string' }), { source: 'f.jsonl' }, 5);
    await expect(reading).rejects.toThrow(message);
  });

  it('refuses a misspelt option, and too few paths', async () => {
    const metadata = schema({ n: 'int32' });
    await expect(read('{}', metadata, { ignorecase: true })).rejects.toThrow(/"ignoreCase"/);
    await expect(read('{}', metadata, { paths: [] })).rejects.toThrow(/one path for each/);
    await expect(typesOf('{}', { onreject() {} })).rejects.toThrow(/"onReject"/);
  });

  it('refuses a record past the limit before it ends', () => {
    const stream = new RecordStream(new RecordDecoder(schema({ s: 'string' })), {
      maxRecordBytes: 10,
    });
    expect(() => stream.push(Buffer.from('{"s":"0123456789'))).toThrow(/longer than 10 bytes/);
  });

  it('reads every record of large chunks, the last without a line end too', async () => {
    const rows = Array.from({ length: 5000 }, (_, id) => ({ id }));
    const text = rows.map((row) => JSON.stringify(row)).join('\n');
    const ids = schema({ id: 'int32' });
    expect(await read(text, ids, {}, 20_000)).toEqual(rows);
    await expect(read(text.slice(0, -1), ids, {}, 20_000)).rejects.toThrow('Line 5000');
  });

  it.each([1, 7, 1000])('rejects bad records and goes on, in chunks of %i', async (size) => {
    const lines = [
      '\ufeff{"id":1,"l":["a"],"b":false}',
      '{"b":true,"l":["x","y"],"id":"two"}',
      '{"id":3,"l":["z"',
      '{"l":null}',
      'garbage',
      '{"id":6,"l":["c"],"b":false}',
    ];
    const metadata = schema({ id: 'int32', l: 'list<string>', b: 'bool' });
    const [kept, rejected] = [[], []];
    const options = {
      onRecord: ({ line }) => kept.push(line),
      onReject: ({ line, bytes }, error) => rejected.push([line, String(bytes), error.code]),
    };
    const required = metadata.updateColumn('id', { nullable: false });
    expect(await read(lines.join('\r\n'), required, options, size)).toEqual([
      { id: 1, l: ['a'], b: false },
      { id: 6, l: ['c'], b: false },
    ]);
    expect(kept).toEqual([1, 6]);
    expect(rejected).toEqual([
      [2, lines[1], 'VALUE_INVALID'],
      [3, lines[2], 'SYNTAX_INVALID'],
      [4, lines[3], 'VALUE_INVALID'],
      [5, lines[4], 'SYNTAX_INVALID'],
    ]);
  });

  it('matches keys in any case, reads blanks as null and tells which keys it saw', () => {
    const metadata = schema({ userid: 'int32', name: 'string', never: 'string' });
    const options = { ignoreCase: true, blankAsNull: true, ignoreKey: () => true };
    const decoder = new RecordDecoder(metadata, options);
    new RecordStream(decoder).push(Buffer.from('{"userId":" ","NAME":"","other":[1]}'));
    expect(rowsFromBatch(metadata, decoder.flush())).toEqual([
      { userid: null, name: '', never: null },
    ]);
    expect(decoder.seenColumns).toEqual(['userid', 'name']);
    expect(decoder.matchedKeys).toBe(2);
  });

  it('picks columns by path, also from inside each other', async () => {
    const metadata = schema({ whole: 'string', second: 'int32', absent: 'int32' });
    const paths = [['a'], ['a', 'b', 1], ['x', 'y']];
    expect(await read('{"z":0,"a":{"b":[1,2]}}', metadata, { paths })).toEqual([
      { whole: '{"b":[1,2]}', second: 2, absent: null },
    ]);
    await expect(read('{"a":{"b":[1,"x"]}}', metadata, { paths })).rejects.toThrow(/"second"/);
    await expect(read('{"a":{"b":[1]}}', metadata, { paths })).rejects.toThrow(/no item 1/);
  });
});

describe('inferring types from JSON', () => {
  it.each([
    ['1 -9223372036854775808', 'int64'],
    ['1 2.5 1e-7 0.30000000000000004', 'float64'],
    ['9223372036854775808', 'decimal128(38,0)'],
    ['1234567890123456789 8999999999999999999', 'int64'],
    ['1234567890123456789 9223372036854775808', 'decimal128(38,0)'],
    ['9007199254740993 0.5', 'decimal128(38,1)'],
    ['0.1234567890123456789', 'decimal128(38,19)'],
    ['1e400', 'string'],
    ['1 "a"', 'string'],
    ['{} null', 'string'],
    ['null', 'null'],
    ['[] [true]', 'list<bool>'],
    ['{"a":1} {"b":"x"}', 'struct<a:int64,b:string>'],
  ])('reads %s as %s', async (values, type) => {
    const text = values.replace(/\S+/g, '{"v":$&}');
    const metadata = await inferJson(cut(text, 3));
    expect(metadata.columns[0].dataType).toEqual(schema({ v: type }).columns[0].dataType);
    expect(await read(text, metadata)).toHaveLength(values.split(' ').length);
  });

  it('learns nothing from a broken record', async () => {
    const types = await typesOf('{"a":1}\n{"a":"x","b":2,\n{"a":3}\n', { onReject() {} });
    expect(types).toEqual({ a: 'int64' });
  });

  it('keeps an object whose keys are data as text', async () => {
    const text = Array.from({ length: 10_010 }, (_, n) => `{"m":{"k${n}":1}}`).join('\n');
    expect(await typesOf(text)).toEqual({ m: 'string' });
  });
});
