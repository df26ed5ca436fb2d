// biome-ignore assist/source/organizeImports: the harness must replace modules before they load
import { freshMemory, intercepted, markerKinds, never, plainRows, rowText } from './harness.ts';
import { findUnsettledWrite } from '@lakekit/metadata/internal/storage';
import { afterEach, describe, expect, it, vi } from 'vitest';
import {
  compactDataset,
  convertDataset,
  readRows,
  recoverDataset,
  writeDataset,
} from '../../src/index.ts';
import { listAll } from '../../src/store/store.ts';
import { failure, times } from '../support.ts';

const DAY_MS = 86_400_000;
const LAYOUT = { partitionBy: ['part'], key: ['id'], types: { id: 'int32' } };
const APPEND = { mode: 'append' } as const;
const row = (part, id, value = 'old') => ({ part, id, value });
const FIRST = [row('a', 1), row('b', 2)];
const textsOf = (rows) => rows.map(rowText).sort();

afterEach(() => void vi.useRealTimers());

async function dataset(rows = FIRST, options = {}) {
  const store = freshMemory();
  await writeDataset(store.url, rows, { ...LAYOUT, ...options });
  return store;
}

/** The store calls of a job. A listing counts once, however many of the small pages it has. */
async function callsOf(job) {
  const calls = [];
  await job(
    intercepted((call, perform) => {
      if (call.name !== 'list') calls.push(call);
      return perform();
    }),
  );
  return calls;
}

/** Runs an append up to its first call of this name. It goes on once `resume` resolves. */
function appendUntil(url, rows, name, resume = never(), more = {}) {
  return new Promise<{ running: Promise<unknown> }>((stopped) => {
    const options = intercepted(async (call, perform) => {
      if (call.name === name) await (stopped({ running }) ?? resume);
      return perform();
    });
    const running = writeDataset(url, rows, { ...APPEND, ...options, ...more });
  });
}

describe('steady appends', () => {
  /** Options with which a whole append, to two partitions, comes before each call of a job. */
  function amongAppends(url) {
    let id = 100;
    return intercepted(async ({ name }, perform) => {
      const isListing = name === 'listMarkers' || (name === 'list' && id % 3 !== 0 && id < 130);
      if (isListing) await writeDataset(url, [row('a', ++id), row('z', id)], APPEND);
      return perform();
    });
  }

  it.each([undefined, { part: ['a', 'z'] }])('fail no read where %j', async (where) => {
    const { url } = await dataset();
    const rows = await readRows(url, { where, ...amongAppends(url) });
    const idsIn = (part) => rows.filter((each) => each.part === part).map(({ id }) => id);
    expect(idsIn('z').length).toBeGreaterThan(0);
    expect(idsIn('a')).toEqual([1, ...idsIn('z')]);
  });

  it('starve no upsert and no compaction', async () => {
    const { url } = await dataset();
    await writeDataset(url, [row('a', 1, 'new')], { mode: 'upsert', ...amongAppends(url) });
    await compactDataset(url, amongAppends(url));
    expect(await readRows(url, { where: 'id < 100' })).toEqual([row('a', 1, 'new'), row('b', 2)]);
  });
});

describe('a killed append', () => {
  it('is cleared by any later write once it has expired', async () => {
    const store = await dataset();
    await appendUntil(store.url, [row('c', 3)], 'putOutcome');
    await writeDataset(store.url, [row('d', 4)], APPEND);
    expect(await plainRows(store)).toContain('c/3/old');
    store.clock += 31_000;
    await writeDataset(store.url, [row('e', 5)], APPEND);
    expect(await plainRows(store)).toEqual(textsOf([...FIRST, row('d', 4), row('e', 5)]));
  });

  it('costs a read no request after recover, unsettles nothing, and is forgotten after 7 days', async () => {
    const store = await dataset();
    const read = (options) => readRows(store.url, options);
    const usual = await callsOf(read);
    for (let id = 10; id < 60; id++) await appendUntil(store.url, [row('c', id)], 'putOutcome');
    expect(findUnsettledWrite(await listAll(store, ''))).toBeDefined();
    expect((await recoverDataset(store.url, { leaseSeconds: 0 })).aborted).toHaveLength(50);
    expect(await callsOf(read)).toEqual(usual);
    expect(findUnsettledWrite(await listAll(store, ''))).toBeUndefined();
    expect(await readRows(freshMemory().copyFrom(store).url)).toEqual(FIRST);
    store.clock += 8 * DAY_MS;
    await writeDataset(store.url, [row('d', 4)], APPEND);
    expect(await markerKinds(store)).toEqual(['commit']);
  });

  it('frees its idempotency key', async () => {
    const store = await dataset();
    const job = { idempotencyKey: 'job' };
    await appendUntil(store.url, [row('c', 3)], 'putOutcome', never(), job);
    store.clock += 31_000;
    expect((await writeDataset(store.url, [row('c', 3)], job)).alreadyApplied).toBe(false);
    expect(await plainRows(store)).toEqual(textsOf([...FIRST, row('c', 3)]));
  });
});

it('commits nothing after a pause so long that its abort is forgotten', async () => {
  const store = await dataset();
  let wake = () => {};
  const pause = new Promise<never>((resolve) => {
    wake = resolve;
  });
  const { running } = await appendUntil(store.url, [row('c', 3)], 'upload', pause);
  for (const days of [1, 8]) {
    store.clock += days * DAY_MS;
    await recoverDataset(store.url);
  }
  expect(await markerKinds(store)).toEqual(['commit']);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 9 * DAY_MS });
  wake();
  await expect(running).rejects.toMatchObject(failure('WRITE_ABORTED'));
  expect(await plainRows(store)).toEqual(textsOf(FIRST));
});

it('refuses an append whose marker lands only after a conversion to Iceberg has looked', async () => {
  const store = await dataset();
  let hasListed = () => {};
  const listed = new Promise<void>((resolve) => {
    hasListed = resolve;
  });
  const options = intercepted(async ({ name, key }, perform) => {
    if (name === 'putMarkerOnce') await listed.then(() => convertDataset(store.url));
    const result = await perform();
    if (name === 'list' && key === '' && result.done) hasListed();
    return result;
  });
  await expect(
    writeDataset(store.url, [row('c', 3)], { ...APPEND, ...options }),
  ).rejects.toMatchObject(failure('NOT_A_DATASET'));
  expect(await readRows(store.url)).toEqual(FIRST);
  expect(await listAll(store, 'part=c/')).toEqual([]);
});

it('remembers a key and an order that were stated while a later append ran', async () => {
  const store = await dataset(FIRST, { key: [] });
  let append: Promise<unknown> | undefined;
  const options = intercepted(async ({ name }, perform) => {
    if (name === 'upload') append ??= writeDataset(store.url, [row('c', 3)]);
    await append;
    return perform();
  });
  await writeDataset(store.url, [row('a', 1, 'v2')], { key: ['id'], orderBy: 'value', ...options });
  await writeDataset(store.url, [row('a', 1, 'v1')], { mode: 'upsert' });
  await expect(writeDataset(store.url, [row('c', 3)])).rejects.toMatchObject(failure('KEY_EXISTS'));
  expect(await readRows(store.url)).toEqual([row('a', 1, 'v2'), row('b', 2), row('c', 3)]);
});

it('keeps an idempotency key for 7 days', async () => {
  const store = await dataset();
  const run = () => writeDataset(store.url, [row('c', 3)], { ...APPEND, idempotencyKey: 'job' });
  await run();
  store.clock += 6.9 * DAY_MS;
  expect((await run()).alreadyApplied).toBe(true);
  store.clock += 0.2 * DAY_MS;
  expect((await run()).alreadyApplied).toBe(false);
  expect(await listAll(store, '_lakekit-keys/')).toHaveLength(1);
});

it.each([true, false])(
  'is safe to retry after COMMIT_UNKNOWN, where it had landed: %s',
  async (lands) => {
    const store = await dataset();
    let isDown = false;
    const options = intercepted(async ({ name }, perform) => {
      if (!isDown && name === 'putOutcome' && lands) await perform();
      isDown ||= name === 'putOutcome';
      if (isDown) throw new Error('S3 is away');
      return perform();
    });
    const job = { ...APPEND, idempotencyKey: 'job' };
    await expect(
      writeDataset(store.url, [row('a', 3)], { ...job, ...options }),
    ).rejects.toMatchObject(failure('COMMIT_UNKNOWN', 'same idempotency key'));
    store.clock += 31_000;
    await compactDataset(store.url);
    expect((await writeDataset(store.url, [row('a', 3)], job)).alreadyApplied).toBe(lands);
    expect(textsOf(await readRows(store.url))).toEqual(textsOf([...FIRST, row('a', 3)]));
  },
);

it.each([
  ['int64', (n) => BigInt(n - 100)],
  ['date32', (n) => new Date((n - 100) * DAY_MS)],
])('opens only the files whose range holds a key of the type %s', async (type, idOf) => {
  const rows = times(400, (n) => row('a', idOf(n)));
  const { url } = await dataset(rows, { types: { id: type }, maxRowsPerFile: 4 });
  const changed = [0, 99, 100, 399].map((n) => row('a', idOf(n), 'new'));
  const calls = await callsOf((options) =>
    writeDataset(url, changed, { mode: 'upsert', ...options }),
  );
  const opened = new Set(calls.filter(({ name }) => name === 'read').map(({ key }) => key));
  expect(opened.size).toBe(4);
  expect(await readRows(url, { where: { value: 'new' } })).toEqual(changed);
  expect(await readRows(url)).toHaveLength(400);
});

it('puts no text key into a name', async () => {
  const store = await dataset([row('a', 'jane')], { types: {} });
  expect([...store.objects.keys()].join()).not.toMatch(/jane|-k/);
});
