// biome-ignore assist/source/organizeImports: the harness must replace modules before they load
import {
  freshMemory,
  hooks,
  intercepted,
  markerKinds,
  never,
  plainRows,
  rowText,
} from './harness.ts';
import { setImmediate } from 'node:timers/promises';
import { type Random, seededRandom } from '@lakekit/testkit';
import { expect, it } from 'vitest';
import {
  alterDataset,
  compactDataset,
  deleteRows,
  inspectDataset,
  deleteDataset,
  readRows,
  recoverDataset,
  writeDataset,
} from '../../src/index.ts';
import { times } from '../support.ts';

const SEEDS = Number(process.env.LAKEKIT_INTERLEAVINGS ?? 300);
const HOUR_MS = 3_600_000;
const MODES = [
  'append',
  'append',
  'overwrite',
  'overwrite_partitions',
  'upsert',
  'compact',
  'delete',
  'retype',
  'delete rows',
  'alter',
  'feed',
  'idempotent',
  'idempotent',
  'checked',
  'guarded',
];
/** What may race to create a dataset. Two of them give a column another type than the rest. */
const FIRST_MODES = ['append', 'other type', 'overwrite', 'retype', 'upsert', 'checked'];
const FIRST = ['a', 'a', 'b', 'c'].map((part, id) => ({ part, id, value: 'first', by: 'first' }));

const APPENDS = ['append', 'other type', 'idempotent', 'checked', 'guarded'];
const WITHOUT_ROWS = ['compact', 'delete', 'delete rows', 'alter'];

const textOf = (rows) => rows.map(rowText).sort().join();

class Writer {
  readonly mode: string;
  readonly rows;
  /** The key that it deletes, in the modes that delete one. */
  readonly goneId: number;
  /** The writes that committed after it opened, and whether that was too late for it to have read. */
  overlaps = new Map<string, boolean>();
  hasStored = false;
  hasCommitted = false;
  readonly name: string;

  constructor(name: string, modes: string[], random: Random) {
    this.name = name;
    this.mode = random.pick(modes);
    const parts = random.shuffled(['a', 'b', 'c', 'd']).slice(0, 2);
    const ids = random.shuffled(this.mode === 'checked' ? [4, 5, 6] : [0, 1, 2, 3, 4]);
    this.goneId = ids[2];
    const value = ['retype', 'other type'].includes(this.mode) ? true : name;
    const addsRows = !WITHOUT_ROWS.includes(this.mode);
    this.rows = addsRows ? parts.map((part, at) => ({ part, id: ids[at], value, by: name })) : [];
  }

  run(url, options, version) {
    if (this.mode === 'compact') return compactDataset(url, options);
    if (this.mode === 'delete') return deleteDataset(url, { where: 'part in (a, b)', ...options });
    if (this.mode === 'delete rows')
      return deleteRows(url, { where: { id: this.goneId }, ...options });
    if (this.mode === 'alter') return alterDataset(url, { types: { id: 'int32' }, ...options });
    const own = {
      retype: { mode: 'overwrite' },
      'other type': { mode: 'append' },
      feed: { mode: 'upsert', orderBy: 'id', deletedWhen: { by: 'nobody' } },
      idempotent: { mode: 'append', idempotencyKey: 'the same job' },
      checked: {},
      guarded: { mode: 'append', ifVersion: version },
    }[this.mode] ?? { mode: this.mode };
    const deletions =
      this.mode === 'feed' ? [{ ...this.rows[0], id: this.goneId, by: 'nobody' }] : [];
    const layout = { partitionBy: ['part'], key: ['id'] };
    return writeDataset(url, [...this.rows, ...deletions], { ...layout, ...own, ...options });
  }

  removes({ part, id }): boolean {
    if (['delete rows', 'feed'].includes(this.mode) && id === this.goneId) return true;
    if (['upsert', 'feed'].includes(this.mode)) return this.rows.some((row) => row.id === id);
    if (this.mode === 'overwrite_partitions') return this.rows.some((row) => row.part === part);
    if (this.mode === 'delete') return part === 'a' || part === 'b';
    return this.mode === 'overwrite' || this.mode === 'retype';
  }

  /** An append that commits while this one opens counts wholly before it, or wholly after. */
  statesAfter(state): object[][] {
    let choices: string[][] = [[]];
    for (const [name, isLate] of this.overlaps) {
      const spared = choices.map((names) => [...names, name]);
      choices = isLate ? spared : [...choices, ...spared];
    }
    return choices.map((spared) => [
      ...state.filter((row) => spared.includes(row.by) || !this.removes(row)),
      ...this.rows,
    ]);
  }
}

/** Lets one waiting store call through at a time, and keeps the states that the dataset may be in. */
class World {
  readonly store = freshMemory();
  readonly writers: Writer[] = [];
  states: object[][];
  readonly history: object[][][];
  /** The writer that led from each entry of the history to the next. */
  readonly commits: Writer[] = [];
  readonly #random: Random;
  readonly #waiting: { weight: () => number; go: () => void }[] = [];
  #running = 0;

  constructor(random: Random, first: object[]) {
    this.#random = random;
    this.states = [first];
    this.history = [this.states];
  }

  /** Starts a job that pauses at random, and may be killed or lose a reply. */
  start(job, { writer = undefined, clockError = 0, hasFaults = true } = {}) {
    const random = this.#random;
    const killAt = hasFaults && random.below(4) === 0 ? random.below(70) : -1;
    const failAt = hasFaults && random.below(5) === 0 ? random.below(70) : -1;
    let [calls, speed, isDead] = [0, 1, false];
    const options = intercepted(async (call, perform) => {
      if (random.below(8) === 0) speed = random.pick([0.01, 1, 1, 100]);
      await new Promise<void>((go) => this.#waiting.push({ weight: () => speed, go }));
      // A job that has failed may have left a request waiting.
      if (!isDead && !ending.isOver && calls === killAt) this.#running--;
      isDead ||= calls === killAt;
      if (isDead) return never();
      const number = calls++;
      if (writer) this.#note(writer, call);
      const result = await perform();
      if (writer && call.name === 'putOutcome') this.#noteOutcome(writer, call.key);
      if (call.name === 'upload' && hasFaults && random.below(6) === 0)
        return this.#landAgain(call.key);
      if (number !== failAt) return result;
      if (call.name === 'putMarkerOnce') return false;
      throw Object.assign(new Error('A lost reply'), { code: 'LOST' });
    }, clockError);
    const ending = { value: undefined, error: undefined, isOver: false, from: 0, to: 0 };
    this.#running++;
    const end = (fields) => {
      Object.assign(ending, fields, { isOver: true, to: this.history.length });
      if (!isDead) this.#running--;
    };
    const begin = async () => {
      for (let wait = random.below(12); wait > 0; wait--) {
        await new Promise<void>((go) => this.#waiting.push({ weight: () => 0.2, go }));
      }
      ending.from = this.history.length - 1;
      return job(options);
    };
    begin().then(
      (value) => end({ value }),
      (error) => end({ error }),
    );
    return ending;
  }

  /** The upload was a retry, and its first request arrives at some later time. */
  #landAgain(key) {
    const object = this.store.objects.get(key);
    this.#waiting.push({
      weight: () => 0.02,
      go: () => object && this.store.objects.set(key, object),
    });
    return { mayLandAgain: true };
  }

  #note(writer, { name, key }) {
    if (name === 'putMarkerOnce') Object.assign(writer, { openKey: key, overlaps: new Map() });
    if (name === 'upload' || (name === 'putMarker' && key.includes('.drop.')))
      writer.hasStored = true;
  }

  #noteOutcome(writer, key) {
    const isOwn = key.split('.')[1] === writer.openKey?.split('.')[1];
    const counts =
      this.store.objects.get(key)?.value === 'commit' && this.store.objects.has(writer.openKey);
    if (!isOwn || !counts || writer.hasCommitted) return;
    writer.hasCommitted = true;
    this.states = this.states.flatMap((state) => writer.statesAfter(state));
    this.history.push(this.states);
    this.commits.push(writer);
    if (!APPENDS.includes(writer.mode)) return;
    for (const other of this.writers) other.overlaps.set(writer.name, other.hasStored);
  }

  async runToEnd() {
    for (await setImmediate(); this.#running > 0; await setImmediate()) {
      const files = new Set(await plainRows(this.store));
      const isHeld = (state) => state.every((row) => files.has(rowText(row)));
      expect(this.states.some(isHeld), 'the files hold every committed row').toBe(true);
      const ranks = this.#waiting.map(({ weight }) => this.#random.next() ** (1 / weight()));
      this.#waiting.splice(ranks.indexOf(Math.max(...ranks)), 1)[0]?.go();
      this.store.clock += 20;
    }
  }
}

function rowsOrNone(url, options?) {
  return readRows(url, options).catch((error) => {
    if (error.code !== 'DATASET_NOT_FOUND') throw error;
    return [];
  });
}

async function play(seed: number, counts: Record<string, number>) {
  const random = seededRandom(seed);
  const isNew = seed % 4 === 0;
  const world = new World(random, isNew ? [] : FIRST);
  const { url } = world.store;
  hooks.onBackOff = () => {
    world.store.clock += 3000;
  };
  for (const half of isNew ? [] : [0, 1]) {
    const rows = FIRST.filter(({ id }) => id % 2 === half);
    await writeDataset(url, rows, { partitionBy: ['part'], key: ['id'] });
  }
  const version = isNew ? undefined : (await inspectDataset(url)).version;
  const possible = isNew ? FIRST_MODES : MODES;
  const read = isNew ? rowsOrNone : readRows;
  // Some guarantees are between writes of one mode.
  const modes = random.below(4) === 0 ? [random.pick(possible)] : possible;
  const create = (index) => new Writer(`w${index}`, modes, random);
  world.writers.push(...times(1 + random.below(3), create));
  const writes = world.writers.map((writer) =>
    world.start((options) => writer.run(url, options, version), { writer }),
  );
  const clockError = random.pick([HOUR_MS, 0, -10_000]);
  world.start((options) => recoverDataset(url, options), { clockError });
  const reads = [undefined, { part: ['a', 'b'] }].map((where) => ({
    keeps: ({ part }) => !where || where.part.includes(part),
    ending: world.start((options) => read(url, { where, ...options }), { hasFaults: false }),
  }));
  await world.runToEnd();

  const count = (what) => {
    counts[what] = (counts[what] ?? 0) + 1;
  };
  for (const [index, { error, isOver, value }] of writes.entries()) {
    const { hasCommitted, mode } = world.writers[index];
    count(isOver ? (error?.code ?? 'written') : 'killed');
    expect([
      undefined,
      'LOST',
      'WRITE_ABORTED',
      'CLEANUP_FAILED',
      'SCHEMA_MISMATCH',
      'VALUE_INVALID',
      'KEY_EXISTS',
      // An aborted write may miss the files that it was reading before it learns of the abort.
      'DATASET_CHANGED',
    ]).toContain(error?.code);
    if (error) expect(error.code, error.stack).toBeDefined();
    const changes = value?.removedFiles.length > 0 || value?.files?.length > 0;
    if (changes || error)
      expect(hasCommitted, mode).toBe(!error || error.code === 'CLEANUP_FAILED');
  }
  for (const { ending, keeps } of reads) {
    count(ending.error?.code ?? 'read');
    if (ending.error) {
      expect(ending.error).toMatchObject({ code: 'DATASET_CHANGED' });
      expect(
        world.commits.some(({ mode }) => !APPENDS.includes(mode)),
        'a write has replaced',
      ).toBe(true);
      continue;
    }
    // Each append that commits during a read is in it wholly or not at all.
    let during = world.history.slice(ending.from, ending.to).flat();
    for (const { mode, name } of world.commits.slice(ending.from, ending.to - 1)) {
      const without = during.map((state) => state.filter(({ by }) => by !== name));
      if (APPENDS.includes(mode)) during = [...during, ...without];
    }
    expect(during.map((state) => textOf(state.filter(keeps)))).toContain(textOf(ending.value));
  }
  const inMode = (mode) => world.commits.filter((writer) => writer.mode === mode);
  expect(inMode('idempotent').length).toBeLessThan(2);
  expect(inMode('guarded').length).toBeLessThan(2);
  if (writes.some(({ value }) => value?.alreadyApplied)) {
    count('already applied');
    expect(inMode('idempotent')).toHaveLength(1);
  }
  if (world.commits.every(({ mode }) => mode === 'checked')) {
    const ids = world.commits.flatMap(({ rows }) => rows.map(({ id }) => id));
    expect(new Set(ids).size).toBe(ids.length);
  }
  const settled = textOf(await read(url));
  expect(world.states.map(textOf)).toContain(settled);
  await recoverDataset(url, { leaseSeconds: 0 });
  expect(textOf(await read(url))).toBe(settled);
  expect((await plainRows(world.store)).join()).toBe(settled);
  const lasting = ['commit', 'aborted', 'end', 'late', 'stale'];
  expect((await markerKinds(world.store)).filter((kind) => !lasting.includes(kind))).toEqual([]);
}

it(
  'keeps the commit rules however writers, a recoverer with a wrong clock and readers interleave',
  async () => {
    const counts = {};
    for (let seed = 1; seed <= SEEDS; seed++) {
      await play(seed, counts).catch((cause) => {
        throw new Error(`With the random start ${seed}: ${cause.message}`, { cause });
      });
    }
    const endings = [
      'written',
      'killed',
      'WRITE_ABORTED',
      'read',
      'DATASET_CHANGED',
      'already applied',
    ];
    expect(Object.keys(counts)).toEqual(expect.arrayContaining(endings));
  },
  SEEDS * 400,
);
