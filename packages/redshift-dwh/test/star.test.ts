import { runPython, seededRandom } from '@lakekit/testkit';
import { usePython } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import {
  changesOf,
  countsOf,
  edited,
  landing,
  play,
  shop,
  song,
  source,
  sparkify,
} from './models.ts';
import { dialectsOf, failureOf, useAllSites } from './site.ts';

const sites = await useAllSites();
const python = await usePython();

const item = (sku, label, at = 1) => ({ sku, label, at });
const SALES =
  'select s.id, i.label from sale s left join item i on i.item_key = s.item_key order by 1';

describe.each(dialectsOf(sites))('on %s', (dialect, newSite) => {
  const loaded = async (model, files) => {
    const site = newSite();
    for (const [name, rows] of Object.entries(files)) await site.write(`${name}/1.json`, rows);
    return { ...site, report: await site.load(model) };
  };

  describe('Sparkify', () => {
    it('has one row a user, with the latest level, and a second run doubles nothing', async () => {
      const events = [
        play({ ts: 3000, level: 'paid' }),
        play({ ts: 1000 }),
        play({ page: 'Home', userId: '', ts: 2000 }),
      ];
      const site = await loaded('sparkify', { events, songs: [song()] });
      expect(await site.rows('select user_id, level from users')).toEqual(['7 paid']);
      const again = await site.load('sparkify');
      expect(countsOf(again)).toEqual({ users: 1, artists: 1, songs: 1, time: 2, songplays: 2 });
      expect(changesOf(again)).toBe(0);
    });

    it('has the times of plays only, with their milliseconds and parts', async () => {
      const events = [play({ ts: Date.UTC(2018, 11, 31, 23, 5, 6, 789) }), play({ page: 'Home' })];
      const site = await loaded('sparkify', { events, songs: [song()] });
      expect(await site.rows('select * from "time"')).toEqual([
        '2018-12-31 23:05:06.789 23 31 1 12 2018 1',
      ]);
    });

    it('gives a play one song: that of the closest duration, and then of the lowest id', async () => {
      const songs = [
        ['S4', 100],
        ['S3', 200],
        ['S5', 200],
        ['S2', 300],
        ['S6', null],
      ].map(([id, duration]) => song({ song_id: id, duration }));
      const lengths = [5, 149, 150, 200, 250, 251, 900, null];
      const site = await loaded('sparkify', {
        songs,
        events: lengths.map((length, ts) => play({ length, ts })),
      });
      expect(await site.rows('select song_id from songplays order by start_time')).toEqual(
        'S4 S4 S3 S3 S2 S2 S2 S2'.split(' '),
      );
    });

    it("matches any spelling of an artist's name, and breaks a tie between them by bytes", async () => {
      const songs = [
        song({ artist_name: 'band' }),
        song({ song_id: 'S2', artist_name: 'Band ft. X', year: 0, artist_location: '' }),
      ];
      const site = await loaded('sparkify', {
        songs,
        events: [play({ artist: 'band' }), play({ artist: 'Nobody', ts: 1 })],
      });
      expect(await site.rows('select name, location from artists')).toEqual(['Band ft. X null']);
      expect(await site.rows('select "year" from songs order by song_id')).toEqual([
        '1999',
        'null',
      ]);
      expect([countsOf(site.report).songplays, site.report.lookups[0].unmatched]).toEqual([1, 1]);
    });

    it('counts a play once if it is delivered twice, and says so', async () => {
      const site = await loaded('sparkify', { events: [play(), play()], songs: [song()] });
      expect(site.report.tables.at(-1)).toMatchObject({ rows: 1, repeats: 1 });
      await site.write('events/2.json', [play()]);
      expect((await site.load('sparkify')).tables.at(-1)).toMatchObject({ rows: 1, repeats: 1 });
    });

    it('rolls everything back if two plays of one grain differ', async () => {
      const site = await loaded('sparkify', { events: [play()], songs: [song()] });
      await site.write('events/2.json', [play({ location: 'There' }), play({ userId: '8' })]);
      expect(await failureOf(site.load('sparkify'))).toMatchObject({
        code: 'CHECK_FAILED',
        message: expect.stringMatching(/songplays.*grain/s),
      });
      expect(
        await site.rows(
          'select (select count(*) from users), (select count(*) from staging_events)',
        ),
      ).toEqual(['1 1']);
    });

    it.each([false, true])(
      'refuses a play of a user that the dimension lacks (later run: %s)',
      async (isLater) => {
        const model = edited(sparkify, ({ dimensions }) =>
          Object.assign(dimensions.users, { where: 'userid = 7' }),
        );
        const site = newSite();
        await site.write('songs/1.json', [song()]);
        await site.write('events/1.json', [play()]);
        if (isLater) await site.load(model);
        await site.write('events/2.json', [play({ userId: '8123' })]);
        expect(await failureOf(site.load(model))).toMatchObject({
          code: 'CHECK_FAILED',
          message: expect.stringMatching(/user_id.*8123/s),
        });
      },
    );
  });

  describe('a dimension', () => {
    it('takes the most frequent values, counted over all runs', async () => {
      const model = shop({ rule: 'most_frequent' });
      const site = await loaded(model, {
        items: [item('a', 'z'), item('a', 'z'), item('a', null)],
        sales: [{ id: 1, sku: 'a' }],
      });
      await site.write('items/2.json', [item('a', 'y')]);
      await site.load(model);
      expect(await site.rows(SALES)).toEqual(['1 z']);
      await site.write('items/3.json', [item('a', 'y'), item('a', null)]);
      await site.load(model);
      expect(await site.rows('select * from item')).toEqual(['1 a y']);
    });

    it('does not let a late row beat a newer one, and ignores blanks after a key', async () => {
      const site = await loaded(shop(), {
        items: [item('a', 'new', 5)],
        sales: [{ id: 1, sku: 'a  ' }],
      });
      await site.write('items/2.json', [item('a ', 'old', 4)]);
      expect(changesOf(await site.load(shop()))).toBe(0);
      expect(await site.rows(SALES)).toEqual(['1 new']);
    });

    it("keeps history, gives each fact the version of its time, and keeps a version's key", async () => {
      const model = shop({ rule: { history: 'at' } });
      const sales = [5, 10, 17, 20, 35].map((at, id) => ({ id, sku: 'a', at }));
      const site = await loaded(model, {
        items: [item('a', 'x', 10), item('a', 'y', 20), item('a', 'y', 25), item('a', 'x', 30)],
        sales,
      });
      expect(await site.rows(SALES)).toEqual(['0 null', '1 x', '2 x', '3 y', '4 x']);
      await site.write('items/2.json', [item('a', 'y', 15), item('a', 'w', 0)]);
      await site.load(model);
      expect(await site.rows('select * from item order by valid_from')).toEqual([
        '4 a w 0 10 f',
        '1 a x 10 15 f',
        '2 a y 15 30 f',
        '3 a x 30 null t',
      ]);
      expect(await site.rows(SALES)).toEqual(['0 w', '1 x', '2 y', '3 y', '4 x']);
    });

    it('refuses a null key in a later run too', async () => {
      const model = shop({ rule: 'most_frequent' });
      const site = await loaded(model, { items: [item('a', 'x')], sales: [{ id: 1, sku: 'a' }] });
      await site.write('items/2.json', [item(null, 'x')]);
      expect((await failureOf(site.load(model))).message).toMatch(/key of item would be null/);
    });

    it('counts computed text in bytes, and rounds a computed decimal', async () => {
      const model = edited(shop(), ({ dimensions, facts }) => {
        dimensions.item.columns.label = {
          sql: "label || '!' -- loud",
          type: 'string',
          maxBytes: 4,
        };
        facts.sale.measures.amount = { sql: 'amount / 3', type: 'decimal128(8,2)' };
      });
      const site = await loaded(model, {
        items: [item('a', 'abc')],
        sales: [{ id: 1, sku: 'a', amount: 2 }],
      });
      expect(await site.rows('select amount from sale')).toEqual(['0.67']);
      await site.write('items/2.json', [item('b', 'éé')]);
      expect((await failureOf(site.load(model))).message).toMatch(
        /item.label holds 4 bytes.*sku = b, bytes = 5/s,
      );
    });
  });

  describe('a row that a lookup does not match', () => {
    const files = {
      items: [item('a', 'x')],
      sales: [
        { id: 1, sku: 'a' },
        { id: 2, sku: 'b' },
        { id: 3, sku: null },
      ],
    };

    it.each([
      ['drop', ['1 1']],
      ['null', ['1 1', '2 null', '3 null']],
      ['unknown', ['1 1', '2 -1', '3 -1']],
    ])(
      'follows the policy %s, is counted, and is matched when its row arrives',
      async (unmatched, rows) => {
        const model = shop({ unmatched });
        const site = await loaded(model, files);
        expect(await site.rows('select id, item_key from sale order by 1')).toEqual(rows);
        expect(site.report.lookups).toEqual([
          { fact: 'sale', lookup: 'item', policy: unmatched, unmatched: 2 },
        ]);
        await site.write('items/2.json', [item('b', 'y')]);
        expect((await site.load(model)).lookups[0].unmatched).toBe(1);
        expect(await site.rows('select sale_key, item_key from sale where id = 2')).toEqual([
          '2 2',
        ]);
        expect((await site.check(model)).passed).toBe(true);
      },
    );

    it('stops the load under the policy fail', async () => {
      const error = await failureOf(loaded(shop({ unmatched: 'fail' }), files));
      expect(error).toMatchObject({
        code: 'CHECK_FAILED',
        details: { examples: [{ id: '2' }, { id: '3' }] },
      });
    });

    it('gets unknown members down a chain of references, which no real row may take', async () => {
      const model = edited(sparkify, ({ dimensions, facts }) => {
        facts.songplays.lookups.song.unmatched = 'unknown';
        dimensions.artists.unknown = { artist_id: "n'a\\", name: 'Nobody' };
      });
      const site = await loaded(model, { events: [play({ song: 'Other' })], songs: [song()] });
      const joined =
        'select s.title, a.artist_id, a.name from songplays p join songs s using (song_id) join artists a on a.artist_id = s.artist_id';
      expect(await site.rows(joined)).toEqual(["unknown n'a\\ Nobody"]);
      await site.write('songs/2.json', [song({ song_id: 'unknown' })]);
      expect((await failureOf(site.load(model))).message).toMatch(
        /songs has the key of its unknown member/,
      );
    });
  });

  describe('later runs', () => {
    it.each([
      ['log', ['1 x', '2 x']],
      ['mirror', ['2 x']],
    ])(
      'treat a vanished file of a %s as it asks, and replace the rows of a changed one',
      async (mode, rows) => {
        const model = shop({ mode });
        const site = await loaded(model, {
          items: [item('a', 'old')],
          sales: [{ id: 1, sku: 'a' }],
        });
        await site.write('sales/2.json', [{ id: 2, sku: 'a' }]);
        await site.remove('sales/1.json');
        await site.write('items/1.json', [item('a', 'x', 0)]);
        const { sources } = await site.load(model);
        expect(sources.map((one) => [one.newFiles, one.changedFiles, one.removedFiles])).toEqual([
          [0, 1, 0],
          [1, 0, mode === 'log' ? 0 : 1],
        ]);
        expect(await site.rows(SALES)).toEqual(rows);
      },
    );

    it('give a row that returns its old surrogate key, and no other row', async () => {
      const model = shop({ mode: 'mirror' });
      const site = await loaded(model, {
        items: [item('a', 'x'), item('b', 'x')],
        sales: [{ id: 1, sku: 'b' }],
      });
      for (const skus of ['a', 'ac', 'abc']) {
        await site.write(
          'items/1.json',
          [...skus].map((sku) => item(sku, 'x')),
        );
        await site.load(model);
      }
      expect(await site.rows('select item_key, sku from item order by 1')).toEqual([
        '1 a',
        '2 b',
        '3 c',
      ]);
      expect(await site.rows('select sale_key, item_key from sale')).toEqual(['1 2']);
    });

    const cases = [
      ['most_frequent', 'drop', 'mirror'],
      [{ latest: 'at' }, 'unknown', 'log'],
      [{ history: 'at' }, 'null', 'mirror'],
      [{ history: 'at' }, 'drop', 'log'],
    ];
    it.each(cases)(
      'equal one run, whatever happens to the files (%j, %s, %s)',
      async (rule, unmatched, mode) => {
        const random = seededRandom(JSON.stringify([rule, unmatched, mode, dialect]).length);
        const model = edited(shop({ rule, unmatched, mode }), ({ facts, dimensions }) => {
          facts.sale.lookups.near = {
            source: 'items',
            on: { sku: 'sku' },
            closest: { at: 'at' },
            columns: { near: 'label' },
            unmatched: 'null',
          };
          dimensions.day = {
            source: 'sales',
            key: 'moment',
            time: { from: 'at', epoch: 'seconds' },
            parts: ['hour'],
          };
          facts.sale.columns.moment = { from: 'at', epoch: 'seconds', references: 'day' };
        });
        const makers = {
          items: () =>
            item(random.pick([...'abcd']), random.pick(['x', 'Y', null]), random.below(8)),
          sales: (id = random.below(25)) => ({ id, sku: 'abcde'[id % 5], at: id % 9 }),
        };
        const content = async ({ rows }) =>
          [
            await rows(
              `select sku, label${rule.history ? ', valid_from, valid_to, is_current' : ''} from item`,
            ),
            await rows(
              `select s.id, s.near, s.moment, i.sku, i.label${rule.history ? ', i.valid_from' : ''} from sale s left join item i on i.item_key = s.item_key`,
            ),
            await rows('select * from "day"'),
          ].map((rows) => rows.sort());
        const files = new Map([
          ['items/0.json', [makers.items()]],
          ['sales/0.json', [makers.sales()]],
        ]);
        const site = newSite();
        for (const [key, rows] of files) await site.write(key, rows);
        const keys = new Map();
        for (let step = 1; step <= (dialect === 'Redshift' ? 6 : 15); step++) {
          for (const name of random.pick([['items'], ['sales'], ['items', 'sales']])) {
            const key = `${name}/${1 + random.below(3)}.json`;
            const removes = mode === 'mirror' && files.has(key) && random.next() < 0.4;
            if (removes) files.delete(key);
            else
              files.set(
                key,
                Array.from({ length: 1 + random.below(6) }, () => makers[name]()),
              );
            await (removes ? site.remove(key) : site.write(key, files.get(key)));
          }
          const report = await site.load(model);
          for (const row of await site.rows('select id, sale_key from sale')) {
            const [id, key] = row.split(' ');
            expect(key).toBe(keys.get(id) ?? key);
            keys.set(id, key);
          }
          if (step % 3 !== 0) continue;
          const fresh = sites.local();
          for (const [key, rows] of files) await fresh.write(key, rows);
          expect(report.lookups).toEqual((await fresh.load(model)).lookups);
          expect(await content(site)).toEqual(await content(fresh));
        }
        expect(new Set(keys.values()).size).toBe(keys.size);
      },
    );

    it('queue when they start together', async () => {
      const site = newSite();
      await site.write('items/1.json', [item('a', 'x')]);
      await site.write('sales/1.json', [{ id: 1, sku: 'a' }]);
      const reports = await Promise.all([1, 2, 3].map(() => site.load(shop())));
      expect(reports.map(changesOf).sort()).toEqual([0, 0, 2]);
      expect(site.warnings).toEqual([]);
    });
  });

  describe("the model's own checks", () => {
    const model = { ...shop(), checks: { positive: 'select id from sale where amount < 0;\n' } };

    it('roll a load back, and are run by checkWarehouse with those of the keys', async () => {
      const site = await loaded(model, {
        items: [item('a', 'x')],
        sales: [{ id: 1, sku: 'a', amount: 1 }],
      });
      await site.write('sales/2.json', [{ id: 2, sku: 'a', amount: -1 }]);
      expect((await failureOf(site.load(model))).message).toMatch(
        /The check "positive" found rows:\n {2}id = 2/,
      );
      expect(await site.rows('select id from sale')).toEqual(['1']);
      await site.rows('update sale set amount = -5');
      const { passed, checks } = await site.check(model);
      expect([passed, checks.filter((one) => !one.passed)]).toEqual([
        false,
        [{ name: 'positive', passed: false, examples: [{ id: '1' }] }],
      ]);
    });
  });

  describe('a changed model', () => {
    const files = { items: [{ ...item('b', 'x'), color: 'red' }], sales: [{ id: 1, sku: 'b' }] };

    it('adds columns, and fills them from the files that it has loaded', async () => {
      const site = await loaded(shop(), files);
      const model = edited(shop(), ({ sources, dimensions, facts }) => {
        sources.items.metadata.columns.push({ name: 'color', type: 'string' });
        dimensions.item.columns.color = { nullable: false };
        facts.sale.lookups.item.columns = { item_key: 'item_key', color: 'color' };
      });
      await site.load(model);
      expect(await site.rows('select * from item')).toEqual(['1 b x red']);
      expect(await site.rows('select sale_key, item_key, color from sale')).toEqual(['1 1 red']);
      expect((await site.load(model)).tables.map(({ action }) => action)).toEqual(['keep', 'keep']);
    });

    it.each([
      [
        'an expression',
        (item) => Object.assign(item.columns, { label: { sql: 'upper(label)', type: 'string' } }),
        /value label was label, and is \(upper\(label\)\)/,
      ],
      [
        'a rule',
        (item) => Object.assign(item, { rule: 'most_frequent' }),
        /rule was latest by at, int32, and is most_frequent/,
      ],
      ['a dropped column', (item) => delete item.columns.label, /column label is gone/],
      [
        'a narrower column',
        (item) => Object.assign(item.columns, { label: { maxBytes: 5 } }),
        /column label holds 65535 bytes, not 5/,
      ],
    ])(
      'stops at %s until a full refresh, which keeps keys and the rows of vanished files',
      async (_, edit, difference) => {
        const site = await loaded(shop(), files);
        await site.write('items/2.json', [item('a', 'y')]);
        await site.remove('items/1.json');
        await site.load(shop());
        const model = edited(shop(), ({ dimensions }) => edit(dimensions.item));
        expect(await failureOf(site.load(model))).toMatchObject({
          code: 'MODEL_CHANGED',
          message: expect.stringMatching(difference),
        });
        await site.load(model, { fullRefresh: true });
        expect(await site.rows('select item_key, sku from item order by 1')).toEqual([
          '1 b',
          '2 a',
        ]);
        expect(await site.rows('select sale_key, item_key from sale')).toEqual(['1 1']);
        expect(changesOf(await site.load(model))).toBe(0);
      },
    );

    it('carries the rows of vanished files over to a wider type, and to no other', async () => {
      const site = await loaded(landing({ n: 'int32' }), { rows: [{ n: 1 }] });
      await site.write('rows/2.json', [{ n: 2 }]);
      await site.remove('rows/1.json');
      expect(
        (await failureOf(site.load(landing({ n: 'int16' }), { fullRefresh: true }))).message,
      ).toMatch(/files that have vanished/);
      await site.load(landing({ n: 'int64' }), { fullRefresh: true });
      expect(await site.rows('select n from landing_rows order by 1')).toEqual(['1', '2']);
    });

    it('widens text with no refresh', async () => {
      const sized = (maxBytes) => landing({ name: { type: 'string', maxBytes } });
      const site = await loaded(sized(2), { rows: [{ name: 'ab' }] });
      await site.write('rows/2.json', [{ name: 'abc' }]);
      expect((await site.load(sized(3))).sources[0].rows).toBe(1);
    });

    it('adds a table, and drops one only in a full refresh', async () => {
      const bare = { ...shop(), facts: {} };
      const site = await loaded(bare, files);
      expect(countsOf(await site.load(shop()))).toEqual({ item: 1, sale: 1 });
      expect((await failureOf(site.load(bare))).message).toMatch(
        /sale: the model no longer has this table/,
      );
      await site.load(bare, { fullRefresh: true });
      expect(countsOf(await site.load(shop()))).toEqual({ item: 1, sale: 1 });
    });

    it('never takes over a table that it did not make', async () => {
      const site = await loaded(landing({ sku: 'string' }, { table: 'item' }), {
        rows: files.items,
      });
      const model = { ...shop(), sources: { ...shop().sources, more: source({ sku: 'string' }) } };
      expect((await failureOf(site.load(model, { fullRefresh: true }))).code).toBe(
        'TABLE_CONFLICT',
      );
      expect(await site.rows('select sku from item')).toEqual(['b']);
    });
  });
});

describe.skipIf(!sites.redshift || !python)('all that was sent to Redshift', () => {
  it("parses in sqlglot's Redshift dialect", async () => {
    const shapes = new Map(
      sites.redshift.statements.map((text) => [text.replace(/'[^']*'|\d+/g, ''), text]),
    );
    const script = `
      import logging, sqlglot
      logging.disable()
      result = []
      for text in args:
          try:
              if isinstance(sqlglot.parse_one(text, read="redshift"), sqlglot.exp.Command): result.append(text)
          except Exception as error:
              result.append(f"{error} in {text}")`;
    const parsed = [...shapes.values()];
    expect(parsed.length).toBeGreaterThan(200);
    // It takes a search path of two schemas as a command, without looking into it.
    const unparsed = await runPython(script, parsed);
    expect(unparsed.filter((text) => !/^set (local )?search_path to/.test(text))).toEqual([]);
  });
});
