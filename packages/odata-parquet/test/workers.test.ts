import { parseType } from '@lakekit/metadata';
import { generateCbsTable } from '@lakekit/testkit/odata/index';
import { useTempDir } from '@lakekit/testkit/vitest';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Converter } from '../src/decode/converter.ts';
import { convertPages, parquetCodec } from '../src/decode/pages.ts';
import { plainPlan } from '../src/decode/plan.ts';
import { downloadCbsDataset } from '../src/index.ts';
import { QUICK, spoil, useCbs } from './support.ts';

const tempDir = useTempDir();
const fields = [{ name: 'n', type: parseType('int32') }];
const plan = plainPlan('Items', { fields, spellings: new Map() }, []);
const json = JSON.stringify({ value: Array.from({ length: 40_000 }, (_, n) => ({ n })) });
const conversionOf = (text) => {
  return {
    plan,
    format: 'parquet',
    pages: [{ url: 'http://h.invalid/', body: Buffer.from(text) }],
  };
};

describe('a worker', () => {
  it('gives the bytes and the errors that this thread gives', async () => {
    const converter = new Converter(1);
    onTestFinished(() => converter.close());
    converter.expect(1e9);
    // Until the worker has started, this thread does the work and the page stays here.
    for (let isMoved = false; !isMoved; ) {
      const conversion = conversionOf(json);
      const { part } = await converter.convert(conversion);
      isMoved = conversion.pages[0].body.length === 0;
      const expected = await convertPages(conversionOf(json));
      expect(Buffer.compare(part.bytes, expected.bytes)).toBe(0);
    }
    const broken = conversionOf(json.slice(0, -1));
    await expect(converter.convert(broken)).rejects.toMatchObject({ code: 'RESPONSE_BROKEN' });
    expect(broken.pages[0].body).toHaveLength(0);
  });

  it('leaves the pages of a large table in order, in buffers that are used again', async () => {
    const table = generateCbsTable({ regions: 3400 }).v4;
    const cbs = await useCbs({ tables: [table], pageSize: 12_000 });
    spoil(cbs, /skip=240000/, { fault: 'short' }, 1);
    const { folder } = await downloadCbsDataset(table.id, { out: tempDir(), workers: 2, ...QUICK });
    const { batches } = await (await parquetCodec()).scan(`${folder}/Observations.parquet`);
    let [row, wrong] = [0, 0];
    for await (const batch of batches) {
      for (const value of batch.getChild('Value')) {
        if (value !== table.sets.Observations.at(row++).Value) wrong++;
      }
    }
    expect([row, wrong]).toEqual([255_000, 0]);
  });
});
