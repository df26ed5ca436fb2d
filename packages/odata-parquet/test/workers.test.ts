import { once } from 'node:events';
import { createRequire } from 'node:module';
import { setImmediate } from 'node:timers/promises';
import { Metadata } from '@lakekit/metadata';
import { batchFromRows } from '@lakekit/metadata/arrow';
import { readFooter } from '@lakekit/metadata/parquet';
import { generateCbsTable } from '@lakekit/testkit/odata/index';
import { useTempDir } from '@lakekit/testkit/vitest';
import { Tinypool } from 'tinypool';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { downloadCbsDataset } from '../src/index.ts';
import { Encoder, parquetCodec } from '../src/write/encoder.ts';
import { QUICK, readParquet, spoil, useCbs } from './support.ts';

const tempDir = useTempDir();

const metadata = Metadata.fromDict({ columns: [{ name: 'n', type: 'int32' }] });
const batches = [batchFromRows(metadata, [{ n: 1 }, { n: null }])];

/** An encoder whose worker has taken over, and that worker's thread. */
async function useEncoder() {
  const here = vi.spyOn(createRequire(import.meta.url)('parquet-wasm'), 'writeParquet');
  onTestFinished(() => here.mockRestore());
  const encoder = new Encoder(1);
  onTestFinished(() => encoder.close());
  // Node tells of a thread a tick late, so one from the test before may still be announced.
  await setImmediate();
  const started = once(process, 'worker');
  encoder.expect({ expectedRows: 1e9, declared: metadata.columns });
  const [thread] = await started;
  // Until the worker has started, this thread does the work.
  await vi.waitFor(async () => {
    here.mockClear();
    await encoder.encode(metadata, batches);
    expect(here).not.toHaveBeenCalled();
  }, 60_000);
  return { encoder, thread };
}

async function expectUsualBytes(encoder) {
  const expected = (await parquetCodec()).encode(metadata, batches);
  expect(Buffer.compare(await encoder.encode(metadata, batches), expected)).toBe(0);
}

describe('a worker', () => {
  it('starts for a large table, and not for a small one', async () => {
    const small = generateCbsTable().v4;
    const large = generateCbsTable({ id: '90002NED', regions: 3000 }).v4;
    const cbs = await useCbs({ tables: [small, large] });
    const started = vi.fn();
    process.on('worker', started);
    onTestFinished(() => void process.off('worker', started));
    const options = { out: tempDir(), root: cbs.roots.v4, workers: 1, ...QUICK };
    await downloadCbsDataset(small.id, options);
    expect(started).not.toHaveBeenCalled();
    await downloadCbsDataset(large.id, options);
    expect(started).toHaveBeenCalledOnce();
  });

  it('that cannot encode a draft fails it by name, and goes on', async () => {
    const { encoder } = await useEncoder();
    const codec = await parquetCodec();
    const [draft] = codec.draft(metadata, batches);
    const drafting = vi.spyOn(codec, 'draft');
    onTestFinished(() => drafting.mockRestore());
    drafting.mockReturnValueOnce([{ ...draft, ipc: new Uint8Array([1, 2, 3, 4, 5, 6, 7, 0]) }]);
    await expect(encoder.encode(metadata, batches)).rejects.toMatchObject({
      code: 'PARQUET_ENCODE_FAILED',
    });
    await expectUsualBytes(encoder);
  });

  it('gives the bytes that this thread gives', async () => {
    await expectUsualBytes((await useEncoder()).encoder);
  });

  it('that is stopped leaves its work to this thread', async () => {
    const { encoder, thread } = await useEncoder();
    await thread.terminate();
    await expectUsualBytes(encoder);
  });

  it('that dies with a draft at hand fails it, and does not blame the data', async () => {
    const { encoder, thread } = await useEncoder();
    const dying = vi.spyOn(Tinypool.prototype, 'run');
    onTestFinished(() => dying.mockRestore());
    dying.mockImplementationOnce(function (...args) {
      const result = Tinypool.prototype.run.apply(this, args);
      thread.emit('error', new Error('out of memory'));
      return result;
    });
    await expect(encoder.encode(metadata, batches)).rejects.toMatchObject({
      code: 'WORKER_FAILED',
      message: expect.stringContaining('out of memory'),
    });
  });

  it('that fails between drafts does not end the program', async () => {
    const { encoder, thread } = await useEncoder();
    const ended = new Promise((resolve) => thread.once('exit', resolve));
    thread.emit('error', new Error('out of memory'));
    await ended;
    await expectUsualBytes(encoder);
  });

  it('is given a huge page in slices, of which none is kept if the page breaks', async () => {
    const table = generateCbsTable({ regions: 400 }).v4;
    const figures = table.sets.Observations;
    const textOf = (row) => `${row} é "${'x'.repeat(1000)}`;
    const at = (row) => ({ ...figures.at(row), StringValue: textOf(row) });
    const sets = { ...table.sets, Observations: { length: figures.length, at } };
    const cbs = await useCbs({ tables: [{ ...table, sets }] });
    spoil(cbs, /Observations$/, { fault: 'cut' }, 1);
    const { folder } = await downloadCbsDataset(table.id, { out: tempDir(), ...QUICK });
    const file = `${folder}/Observations.parquet`;
    expect((await readFooter(file)).rowGroups).toHaveLength(3);
    const { rows } = await readParquet(file);
    expect(rows).toHaveLength(30_000);
    expect(rows.filter(({ StringValue }, row) => StringValue !== textOf(row))).toEqual([]);

    spoil(cbs, /Observations$/, ({ body }) => ({ body: body.replace('"Id":15000', '"Id":1') }));
    await expect(downloadCbsDataset(table.id, { out: tempDir(), ...QUICK })).rejects.toThrow(
      'row id 1 after 14999',
    );
  });

  it('leaves the pages of a large table in order', async () => {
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
