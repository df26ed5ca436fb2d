import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkWarehouse, readWarehouse } from '@lakekit/redshift-dwh';
import {
  eventFileName,
  generateSparkify,
  toJsonLines,
  writeSparkify,
} from '@lakekit/testkit/redshift/index';
import { type Contender, nodeJob, once } from '../../harness/contender.ts';
import {
  COMMAND,
  commandAndLibrary,
  fromEmpty,
  JOBS,
  type Load,
  loadFloor,
  psqlScript,
  runCommand,
  type Site,
} from './contenders.ts';
import { contentOf, type Restore, snapshot } from './database.ts';
import { serverFloor } from './recording.ts';

const USER = { dimension: 'users', on: { user_id: 'userid' }, asOf: 'ts', unmatched: 'fail' };
const ARTIST = {
  dimension: 'artists',
  on: { artist_id: 'artist_id' },
  columns: { artist_location: 'location' },
  unmatched: 'fail',
};

/** Above this many events, the plain script is too slow to be worth a run. */
const MOST_FOR_PLAIN = 100_000;

/** A month of events with a song for every ten, and the tables that a first load makes of them. */
export class Month {
  readonly #site: Site;
  readonly #size: { events: number; songs: number };
  readonly #runs: number;
  #written: Promise<Load> | undefined;
  #loaded: Promise<{ floor: Contender; restore: Restore }> | undefined;

  constructor(site: Site, events: number, runs = Number.POSITIVE_INFINITY) {
    this.#site = site;
    this.#size = { events: site.bench.scaled(events), songs: site.bench.scaled(events / 10) };
    this.#runs = runs;
  }

  firstLoad(): Promise<void> {
    return this.#compare('first load', this.#runs, async (load) => {
      const setting = fromEmpty(this.#site);
      const plain = psqlScript(this.#site, 'plain', load.sources, setting);
      return [
        ...commandAndLibrary(this.#site, load, setting),
        ...(this.#size.events <= MOST_FOR_PLAIN ? [once(plain)] : []),
        psqlScript(this.#site, 'tuned', load.sources, setting),
        (await this.#load()).floor,
      ];
    });
  }

  nothingNew(): Promise<void> {
    return this.#compare('nothing new', 3, async (load) => {
      await (await this.#load()).restore();
      const setting = {
        before: async () => {},
        outcome: () => contentOf(this.#site.postgres, { users: '*' }),
      };
      return this.#withFloor(load, setting.before, setting.outcome);
    });
  }

  check(): Promise<void> {
    return this.#compare('check', this.#runs, async () => {
      const { bench, postgres } = this.#site;
      await (await this.#load()).restore();
      const command = [COMMAND, 'check', 'sparkify', '--db', postgres.url, '--json'];
      const outcome = async (stdout: string) => JSON.parse(stdout).passed;
      return [
        { name: 'command', role: 'ours', command, outcome },
        { name: 'library', role: 'ours', command: nodeJob(JOBS, 'check', { db: postgres.url }) },
        await serverFloor(
          bench,
          postgres,
          async () => {},
          (db) => checkWarehouse('sparkify', { db }),
        ),
      ];
    });
  }

  query(): Promise<void> {
    return this.#compare('query top_songs', this.#runs, async () => {
      const { url, psql } = this.#site.postgres;
      await (await this.#load()).restore();
      const text = (await readWarehouse('sparkify')).analyses.top_songs ?? '';
      const cells = async (stdout: string) =>
        stdout
          .trim()
          .split('\n')
          .map((line) => line.split('|'));
      const rowsOf = async (stdout: string) =>
        JSON.parse(stdout).map((row: object) => Object.values(row).map(String));
      const command = [COMMAND, 'query', 'sparkify', 'top_songs', '--db', url, '--json'];
      return [
        { name: 'command', role: 'ours', command, outcome: rowsOf },
        { name: 'library', role: 'ours', command: nodeJob(JOBS, 'topSongs', { db: url }) },
        { name: 'psql', role: 'peer', command: [psql, url, '-XAtc', text], outcome: cells },
      ];
    });
  }

  fullRefresh(): Promise<void> {
    return this.#compare('full refresh', 1, async (load) =>
      this.#withFloor({ ...load, fullRefresh: true }, (await this.#load()).restore),
    );
  }

  /** The peer adds the day to our tables, as a script that knows which file is new would. */
  oneMoreDay(): Promise<void> {
    return this.#compare('one more day', 2, async (load) => {
      const { restore } = await this.#load();
      const events = await this.#writeNextDay(load);
      const outcome = () => contentOf(this.#site.postgres, DAILY_TABLES);
      return [
        ...(await this.#withFloor(load, restore, outcome)),
        psqlScript(this.#site, 'daily', { events }, { before: restore, outcome }),
      ];
    });
  }

  /** A first load, which is only the measure for the day after it, and that day. */
  async chainedLookups(): Promise<void> {
    const { postgres } = this.#site;
    const outcome = () => contentOf(postgres, { users: '*', songplays: '*' });
    const { before } = fromEmpty(this.#site);
    await this.#compare('chained lookups, first load', 1, async (month) => {
      const command = runCommand(postgres.url, await this.#chained(month));
      return [{ name: 'command', role: 'ours', command, before, outcome }];
    });
    await this.#compare('chained lookups, one more day', 2, async (month) => {
      const load = await this.#chained(month);
      if (!this.#wants('chained lookups, first load')) await loadFloor(this.#site, load, before);
      const restore = await snapshot(postgres);
      await this.#writeNextDay(load);
      return this.#withFloor(load, restore, outcome);
    });
  }

  #nameOf(job: string): string {
    return `${job}, ${this.#size.events.toLocaleString('en')} events`;
  }

  #wants(job: string): boolean {
    return this.#site.bench.wants(this.#nameOf(job));
  }

  async #compare(
    job: string,
    runs: number,
    contendersFor: (load: Load) => Promise<Contender[]>,
  ): Promise<void> {
    if (!this.#wants(job)) return;
    const load = await this.#write();
    const contenders = await contendersFor(load);
    await this.#site.bench.compare({ name: this.#nameOf(job), contenders, runs });
    await rm(nextDayOf(load), { force: true });
  }

  async #withFloor(
    load: Load,
    before: Restore,
    outcome = fromEmpty(this.#site).outcome,
  ): Promise<Contender[]> {
    const ours = commandAndLibrary(this.#site, load, { before, outcome });
    return [...ours, await loadFloor(this.#site, load, before)];
  }

  #write(): Promise<Load> {
    this.#written ??= mkdtemp(join(this.#site.bench.folder, 'sparkify-')).then(async (folder) => ({
      model: 'sparkify',
      sources: await writeSparkify(folder, this.#size),
    }));
    return this.#written;
  }

  /** The load that is recorded for the floor is also the one that later runs start from. */
  #load(): Promise<{ floor: Contender; restore: Restore }> {
    this.#loaded ??= this.#write().then(async (load) => ({
      floor: await loadFloor(this.#site, load, fromEmpty(this.#site).before),
      restore: await snapshot(this.#site.postgres),
    }));
    return this.#loaded;
  }

  async #writeNextDay(load: Load): Promise<string> {
    await writeFile(nextDayOf(load), toJsonLines(generateSparkify(this.#size).eventsOfDay(30)));
    return nextDayOf(load);
  }

  /** Users keep every version. A play finds the one of its time, and its artist through its song. */
  async #chained(load: Load): Promise<Load> {
    const model = JSON.parse(JSON.stringify((await readWarehouse('sparkify')).definition));
    const { columns, lookups } = model.facts.songplays;
    Object.assign(model.dimensions.users, { rule: { history: 'ts' }, surrogateKey: 'user_key' });
    columns.user_id = 'userid';
    Object.assign(lookups, { user: USER, artist: ARTIST });
    const file = join(this.#site.bench.folder, 'chained.json');
    await writeFile(file, JSON.stringify(model));
    return { ...load, model: file };
  }
}

const DAILY_TABLES = { users: '*', '"time"': '*', songplays: '*' };

function nextDayOf({ sources }: Load): string {
  return join(sources.events ?? '', eventFileName(30));
}
