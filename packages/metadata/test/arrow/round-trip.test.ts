import { runPython } from '@lakekit/testkit';
import { usePython } from '@lakekit/testkit/vitest';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  batchFromRows,
  castBatch,
  concatBatches,
  createBuilder,
  fromArrowSchema,
  jsonReader,
  takeRows,
  textReader,
  toArrowSchema,
  valueReader,
} from '../../src/arrow/index.ts';
import { float16FromBits, float16ToBits } from '../../src/arrow/values/float.ts';
import { Metadata, parseType } from '../../src/index.ts';
import {
  batchesFromIpc,
  batchesToIpc,
  civilFromDays,
  daysFromCivil,
  rowsFromBatch,
} from '../../src/internal/columns.ts';
import { exactly, scalarTypes, tablesOf, valuesOf } from '../arbitraries.ts';

const python = await usePython();
const settings = { seed: 1, numRuns: 400 };

function expectRows(metadata, batches, rows) {
  expect(exactly(batches.flatMap((batch) => rowsFromBatch(metadata, batch)))).toEqual(
    exactly(rows),
  );
}

describe('any schema and rows', () => {
  it('come back from Arrow as they went in', () => {
    const property = fc.property(tablesOf(), ({ metadata, rows }) => {
      const batch = batchFromRows(metadata, rows);
      expect(fromArrowSchema(batch.schema).toDict()).toEqual(metadata.toDict());
      expectRows(metadata, [batch], rows);
    });
    fc.assert(property, settings);
  });

  it('survive slicing, joining, picking and IPC', () => {
    const picks = fc.array(fc.nat());
    const property = fc.property(
      tablesOf(),
      fc.nat(),
      picks,
      ({ metadata, rows }, cut, numbers) => {
        fc.pre(rows.length > 1);
        const batch = batchFromRows(metadata, rows);
        const at = 1 + (cut % (rows.length - 1));
        const halves = [batch.slice(at), batch.slice(0, at)];
        const turned = [...rows.slice(at), ...rows.slice(0, at)];
        const crossed = batchesFromIpc(batchesToIpc(halves));
        expectRows(
          metadata,
          halves.map((half) => castBatch(half, metadata)),
          turned,
        );
        expectRows(metadata, crossed, turned);
        expectRows(metadata, [concatBatches(halves)], turned);
        expectRows(metadata, [concatBatches(crossed)], turned);
        const indices = numbers.map((number) => number % (rows.length - at));
        const picked = indices.map((index) => turned[index]);
        expectRows(metadata, [takeRows(halves[0], Uint32Array.from(indices))], picked);
      },
    );
    fc.assert(property, settings);
  });

  it.skipIf(!python)('are valid Arrow to pyarrow, sliced too', async () => {
    const tables = fc
      .sample(tablesOf(), { seed: 2, numRuns: 150 })
      .filter((t) => t.rows.length > 3);
    const streams = tables.map(({ metadata, rows }) =>
      Buffer.from(batchesToIpc([batchFromRows(metadata, rows).slice(3)])).toString('base64'),
    );
    const script = `
      import base64, pyarrow as pa
      result = []
      for stream in args:
          table = pa.ipc.open_stream(base64.b64decode(stream)).read_all()
          table.validate(full=True)
          sink = pa.BufferOutputStream()
          with pa.ipc.new_stream(sink, table.schema) as writer:
              writer.write_table(table)
          result.append(base64.b64encode(sink.getvalue().to_pybytes()).decode())`;
    const rewritten = await runPython(script, streams);
    for (const [index, { metadata, rows }] of tables.entries()) {
      const batches = batchesFromIpc(new Uint8Array(Buffer.from(rewritten[index], 'base64')));
      expectRows(
        metadata,
        batches.map((batch) => castBatch(batch, metadata)),
        rows.slice(3),
      );
    }
  });
});

describe('the text of a value', () => {
  it('reads back as the value, from a string and from bytes', () => {
    const typed = scalarTypes.chain((type) => fc.tuple(fc.constant(type), valuesOf(type)));
    const property = fc.property(typed, ([type, value]) => {
      const first = createBuilder(type);
      first.append(value);
      const text = textReader(first.finish(), type)(0);
      const second = createBuilder(type);
      second.appendText(text);
      second.appendUtf8(Buffer.from(`9${text}9`), 1, Buffer.byteLength(text) + 1);
      expect(exactly([0, 1].map(valueReader(second.finish(), type)))).toEqual(
        exactly([value, value]),
      );
    });
    fc.assert(property, { seed: 3, numRuns: 5000 });
  });

  it('is JSON that parses back, whatever a string holds', () => {
    const type = parseType('string');
    const property = fc.property(
      fc.option(fc.string({ unit: 'binary-ascii' })),
      fc.string({ unit: 'grapheme' }),
      (...texts) => {
        const builder = createBuilder(type);
        for (const text of texts) builder.append(text);
        expect([0, 1].map(jsonReader(builder.finish(), type))).toEqual(
          texts.map((text) => JSON.stringify(text)),
        );
      },
    );
    fc.assert(property, { seed: 6, numRuns: 2000 });
  });

  it('is not taken from the low bytes of other characters', () => {
    // U+0131 ends in the byte of "1".
    expect(() => createBuilder(parseType('date32')).append('2024-01-3\u0131')).toThrow(
      'not a valid',
    );
    expect(() => createBuilder(parseType('decimal128(9,3)')).append('\u0131')).toThrow('\u0131');
  });

  it('gives the same number, or the same refusal, from bytes as from a string', () => {
    const types = fc.constantFrom(
      'int8',
      'int32',
      'int64',
      'uint64',
      'float64',
      'float32',
      'decimal128(9,3)',
      'decimal128(38,20)',
      'decimal128(38,38)',
      'decimal128(20,12)',
      'decimal128(3,3)',
    );
    const texts = fc.oneof(
      fc.stringMatching(/^-?\d{0,17}(\.\d{0,5}0{0,3})?$/),
      fc.bigInt(-(2n ** 64n), 2n ** 64n).map(String),
      fc.stringMatching(/^-?\d{0,8}\.\d{10}\d{0,10}$/),
      fc.constantFrom('99999999.999999999999', '999999999999.99999', '100000000.0000000000'),
    );
    const property = fc.property(types.map(parseType), texts, (type, text) => {
      const outcome = (append) => {
        const builder = createBuilder(type);
        try {
          append(builder);
        } catch (error) {
          return error.code;
        }
        return valueReader(builder.finish(), type)(0);
      };
      const fromBytes = outcome((builder) => builder.appendUtf8(Buffer.from(text), 0, text.length));
      expect(fromBytes).toBe(outcome((builder) => builder.appendText(text)));
    });
    fc.assert(property, { seed: 4, numRuns: 5000 });
  });
});

describe('our own arithmetic', () => {
  it("has Date's calendar", () => {
    const property = fc.property(fc.integer({ min: -1e8, max: 1e8 }), (days) => {
      const date = new Date(days * 864e5);
      const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
      expect(civilFromDays(days)).toEqual({ year, month, day });
      expect(daysFromCivil(year, month, day)).toBe(days);
    });
    fc.assert(property, { seed: 5, numRuns: 5000 });
  });

  it('keeps every float16', () => {
    const all = Array.from({ length: 0x10000 }, (_, bits) => bits);
    const changed = all.filter((bits) => float16ToBits(float16FromBits(bits)) !== bits);
    expect(changed.filter((bits) => !Number.isNaN(float16FromBits(bits)))).toEqual([]);
    expect([1, 0x3c00, 0x7bff].map(float16FromBits)).toEqual([2 ** -24, 1, 65504]);
  });
});

describe('an Arrow schema', () => {
  const metadata = Metadata.fromDict({
    name: 't',
    description: 'A table',
    primary_key: ['id', 'at'],
    partitions: ['at'],
    columns: [
      { name: 'id', type: 'int64', nullable: false, description: 'The id' },
      { name: 'at', type: 'timestamp(us, Europe/Amsterdam)' },
      { name: 'nothing', type: 'null' },
    ],
  });

  it('keeps nullability, zones, descriptions and keys', () => {
    expect(fromArrowSchema(toArrowSchema(metadata)).toDict()).toEqual(metadata.toDict());
  });

  it('loses a key with one of its columns', () => {
    const selected = fromArrowSchema(toArrowSchema(metadata).select(['id']));
    expect(selected).toMatchObject({ primaryKey: [], partitions: [] });
  });
});
