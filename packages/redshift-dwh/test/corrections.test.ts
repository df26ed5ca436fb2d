import { describe, expect, it } from 'vitest';
import { describeGrammar } from './grammar.ts';
import { edited, item, SALES, shop, source } from './models.ts';
import { dialectsOf, failureOf, loadedSite, useAllSites } from './site.ts';

const sites = await useAllSites();
const VERSIONS = 'select sku, label, valid_from, valid_to, is_current from item order by 1, 3';

describe.each(dialectsOf(sites))('on %s', (_, newSite) => {
  const loaded = (model, files) =>
    loadedSite(newSite(), model, { sales: [{ id: 1, sku: 'a', at: 5 }], ...files });

  it.each([{ latest: 'at' }, { history: 'at' }])(
    'gives a tie under %j to the later path, and counts the others',
    async (rule) => {
      const model = shop({ rule });
      const site = await loaded(model, { items: [item('a', 'bronze')] });
      await site.write('items/3.json', [
        item('a', 'gold'),
        item('b', 'y'),
        item('b', 'x'),
        item('b', 'x'),
      ]);
      expect((await site.load(model)).tables[0].ties).toBe(1);
      await site.write('items/2.json', [item('a', 'amber')]);
      await site.load(model);
      expect(await site.rows('select sku, label from item order by 1')).toEqual(['a gold', 'b x']);
      await site.rename('items/1.json', 'items/4.json');
      await site.load(model);
      expect(await site.rows(SALES)).toEqual(['1 bronze']);
    },
  );

  it('counts a number in a path by its value', async () => {
    const site = await loaded(shop(), { items: [item('a', 'bronze')] });
    await site.write('items/day9.json', [item('a', 'silver')]);
    await site.write('items/day10.json', [item('a', 'gold')]);
    await site.load(shop());
    expect(await site.rows(SALES)).toEqual(['1 gold']);
  });

  it('names the files of a conflict, and takes the correction once the fact has a rule', async () => {
    const site = await loaded(shop(), { items: [item('a', 'x')] });
    await site.write('sales/2.json', [{ id: 1, sku: 'a', at: 6, amount: 2 }]);
    expect((await failureOf(site.load(shop()))).message).toMatch(
      /id = 1, file = \S+1.json, other_file = \S+2.json.*latest/s,
    );
    const model = edited(shop({ unmatched: 'null' }), ({ facts }) => {
      Object.assign(facts.sale, { rule: { latest: 'at' }, deletedWhen: 'amount < 0' });
    });
    const after = async (name, row) => {
      await site.write(`sales/${name}.json`, [{ id: 1, sku: 'a', ...row }]);
      await site.load(model);
      return site.rows('select sale_key, amount from sale');
    };
    expect(await after(3, { at: 4, amount: 9, sku: 'late' })).toEqual(['1 2.00']);
    expect(await after(4, { at: 8, amount: -1 })).toEqual([]);
    expect(await after(5, { at: 7, amount: 3 })).toEqual([]);
    expect(await after(6, { at: 9, amount: 4 })).toEqual(['1 4.00']);
    expect((await failureOf(after(7, { id: null, at: 1 }))).message).toMatch(
      /key of sale would be null/,
    );
    expect((await failureOf(after(7, { amount: -1 }))).message).toMatch(/have no time.*id = 1/s);
  });

  it('deletes a fact that has no rule if any of its rows says so', async () => {
    const model = edited(shop(), ({ facts }) =>
      Object.assign(facts.sale, { deletedWhen: { sku: null } }),
    );
    const site = await loaded(model, { items: [item('a', 'x')] });
    await site.write('sales/0.json', [
      { id: 1, sku: null },
      { id: 2, sku: 'a' },
    ]);
    expect((await site.load(model)).lookups[0].unmatched).toBe(0);
    expect(await site.rows(SALES)).toEqual(['2 x']);
  });

  it('takes a deleted member out of a dimension, and gives it its key when it returns', async () => {
    const model = edited(shop(), ({ dimensions }) =>
      Object.assign(dimensions.item, { deletedWhen: { label: 'gone' } }),
    );
    const site = await loaded(model, { items: [item('a', 'x')] });
    await site.write('items/2.json', [item('a', 'gone', 2), item('b', 'y')]);
    await site.load(model);
    expect(await site.rows(SALES)).toEqual(['1 null']);
    await site.write('items/3.json', [item('a', 'x', 3)]);
    await site.load(model);
    expect(await site.rows('select item_key from sale')).toEqual(['1']);
  });

  it.each([
    [{ deletedWhen: { label: null } }, [item('a', null, 4)]],
    [{ missing: 'close' }, []],
  ])(
    'ends a version under %j, and starts a new one when the member returns',
    async (fields, tombstones) => {
      const model = edited(shop({ rule: { history: 'at' } }), ({ dimensions }) =>
        Object.assign(dimensions.item, fields),
      );
      const site = await loaded(model, { items: [item('a', 'x', 1), item('b', 'x', 1)] });
      await site.write('items/2.json', [item('b', 'x', 4), ...tombstones]);
      await site.load(model);
      expect(await site.rows(SALES)).toEqual(['1 null']);
      await site.write('items/3.json', [item('a', 'x', 7), item('b', 'x', 7)]);
      await site.load(model);
      expect(await site.rows(VERSIONS)).toEqual(['a x 1 4 f', 'a x 7 null t', 'b x 1 null t']);
    },
  );

  it('refuses a snapshot that would close most members', async () => {
    const model = edited(shop({ rule: { history: 'at' } }), ({ dimensions }) =>
      Object.assign(dimensions.item, { missing: 'close' }),
    );
    const site = await loaded(model, { items: [...'abc'].map((sku) => item(sku, 'x')) });
    await site.write('items/2.json', [item('a', 'x', 2)]);
    expect((await failureOf(site.load(model))).message).toMatch(/from 3 current rows to 1/);
    await site.write(
      'items/3.json',
      [...'abc'].map((sku) => item(sku, 'x', 3)),
    );
    expect((await failureOf(site.load(model))).message).toMatch(/snapshot of 2, item would go/);
    await site.load(model, { allowRemoval: true });
    await site.write(
      'items/4.json',
      [...'ab'].map((sku) => item(sku, 'x', 4)),
    );
    expect((await site.load(model)).tables[0].updated).toBe(1);
  });

  it('refuses a snapshot that has no rows', async () => {
    const model = edited(shop({ rule: { history: 'at' } }), ({ dimensions, sources }) => {
      dimensions.item.missing = 'close';
      sources.items.format = 'csv';
    });
    const site = newSite();
    await site.write('sales/1.json', [{ id: 1, sku: 'a', at: 5 }]);
    await site.write('items/1.csv', 'sku,label,at\na,x,1\n');
    await site.load(model);
    for (const text of ['', 'sku,label,at\n']) {
      await site.write('items/2.csv', text);
      expect(await failureOf(site.load(model))).toMatchObject({
        code: 'REMOVAL_REFUSED',
        message: expect.stringMatching(/2.csv has no rows.*every version of item/),
      });
    }
    await site.load(model, { allowRemoval: true });
    await site.load(model, { fullRefresh: true });
    expect(await site.rows(VERSIONS)).toEqual(['a x 1 null t']);
  });

  it.each([
    ['date32', '2024-03-02', 'timestamp(s, UTC)', ['2024-03-02T07:59:59Z', '2024-03-02T08:00:00Z']],
    ['timestamp(s, UTC)', '2024-03-02T05:00:00Z', 'date32', ['2024-03-01', '2024-03-02']],
  ])(
    "compares a history by %s in the calendar's time zone",
    async (type, start, eventType, times) => {
      const model = edited(shop({ rule: { history: 'at' } }), ({ dimensions, sources }) => {
        dimensions.days = { calendar: { timeZone: 'America/Los_Angeles' } };
        sources.items.metadata.columns[2].type = type;
        sources.sales.metadata.columns[2].type = eventType;
      });
      const sales = times.map((at, id) => ({ id, sku: 'a', at }));
      const site = await loaded(model, { items: [item('a', 'x', start)], sales });
      expect(await site.rows(SALES)).toEqual(['0 null', '1 x']);
      model.dimensions.others = { calendar: {} };
      expect((await failureOf(site.load(model))).message).toMatch(/asOf.*Los_Angeles or in UTC/);
    },
  );

  it('stops at a lookup with two matches, unless it takes the least', async () => {
    const model = (ties) =>
      edited(shop(), ({ facts }) => {
        facts.sale.lookups = {
          tier: {
            source: 'items',
            on: { sku: 'sku' },
            columns: { label: 'label' },
            unmatched: 'fail',
            ties,
          },
        };
      });
    const site = await loaded(model(), {
      items: [item('a', 'gold'), item('a', 'gold', 2), item('z', '1'), item('z', '2')],
    });
    await site.write('items/2.json', [item('a', 'bronze')]);
    expect((await failureOf(site.load(model()))).message).toMatch(
      /"tier".*= a, file = \S+1.json, other_file = \S+2.json.*ties: least/s,
    );
    expect((await site.load(model('least'))).tables[1].ties).toBe(1);
    expect(await site.rows('select label from sale')).toEqual(['bronze']);
  });

  it("lets a line reach its customer's history through its order, however late a link comes", async () => {
    const model = edited(shop({ rule: { history: 'at' } }), ({ sources, facts }) => {
      sources.orders = source(
        { id: 'int32', buyer: 'string', ordered: 'int32' },
        { mode: 'mirror' },
      );
      const columns = { buyer: 'buyer', ordered: 'ordered' };
      facts.sale.lookups = {
        header: { source: 'orders', on: { id: 'id' }, columns, unmatched: 'fail' },
        who: { dimension: 'item', on: { sku: 'buyer' }, asOf: 'ordered', unmatched: 'unknown' },
      };
    });
    const order = (buyer) => [{ id: 1, buyer, ordered: 5 }];
    const site = await loaded(model, {
      items: [item('b', 'x'), item('c', 'z')],
      orders: order('b'),
    });
    const after = async (key, rows) => {
      await site.write(key, rows);
      await site.load(model);
      return site.rows(SALES);
    };
    expect(await site.rows(SALES)).toEqual(['1 x']);
    expect(await after('items/2.json', [item('b', 'y', 3)])).toEqual(['1 y']);
    expect(await after('orders/1.json', order('c'))).toEqual(['1 z']);
    expect(await after('orders/1.json', order('d'))).toEqual(['1 null']);
  });

  it('keeps a row that one lookup drops from failing the next, until its match arrives', async () => {
    const model = edited(shop({ unmatched: 'drop' }), ({ facts: { sale } }) => {
      sale.lookups.item.columns = { label: 'label' };
      const columns = { other: 'label' };
      sale.lookups.next = { source: 'items', on: { sku: 'label' }, columns, unmatched: 'fail' };
    });
    const site = await loaded(model, { items: [item('b', 'x')] });
    expect(site.report.lookups.map(({ unmatched }) => unmatched)).toEqual([1, 0]);
    await site.write('items/2.json', [item('a', 'c')]);
    expect((await failureOf(site.load(model))).message).toMatch(/"next" finds nothing/);
    await site.write('items/3.json', [item('c', 'z')]);
    await site.load(model);
    expect(await site.rows('select id, label, other from sale')).toEqual(['1 c z']);
  });

  it('has a calendar that follows the dates of several columns, in its time zone', async () => {
    const calendar = {
      from: '2024-12-29',
      to: '2024-12-30',
      fiscalYearStart: 4,
      timeZone: 'Asia/Tokyo',
    };
    const columns = { id: 'id', made: { references: 'day' }, due: { references: 'day' } };
    const model = {
      name: 'dated',
      sources: { tasks: source({ id: 'int32', made: 'timestamp(s, UTC)', due: 'date32' }) },
      dimensions: { day: { calendar } },
      facts: { task: { source: 'tasks', grain: ['id'], columns } },
    };
    const site = await loadedSite(newSite(), model, {
      tasks: [{ id: 1, made: '2024-12-31T15:00:00Z', due: null }],
    });
    expect(await site.rows('select made from task')).toEqual(['2025-01-01']);
    expect(await site.rows('select * from "day" order by 1')).toEqual([
      '2024-12-29 2024 4 12 29 0 52 2024 2025 3 December Sunday',
      '2024-12-30 2024 4 12 30 1 1 2025 2025 3 December Monday',
      '2024-12-31 2024 4 12 31 2 1 2025 2025 3 December Tuesday',
      '2025-01-01 2025 1 1 1 3 1 2025 2025 4 January Wednesday',
    ]);
    const daysWith = async (due) => {
      await site.write('tasks/2.json', [{ id: 2, made: null, due }]);
      return (await site.load(model)).tables[0].rows;
    };
    expect([
      await daysWith('2021-01-01'),
      await daysWith('2025-01-03'),
      await daysWith('1900-01-01'),
    ]).toEqual([1462, 6, 5]);
    expect((await failureOf(daysWith('9999-12-31'))).message).toMatch(/more than 100000 days/);
  });
});

it('stops a new file whose correction would lose a tie to rows that were passed', async () => {
  const site = await loadedSite(sites.local(), shop(), {
    items: [item('a', 'first')],
    sales: [{ id: 1, sku: 'a' }],
  });
  const pass = (label) => site.load(shop(), { sources: { items: [item('a', label)] } });
  await pass('second');
  await site.write('items/1.json', [item('a', 'first'), item('b', 'grown')]);
  await site.load(shop(), { fullRefresh: true });
  expect(await site.rows(SALES)).toEqual(['1 second']);
  await site.write('items/2.json', [item('a', 'third')]);
  expect((await failureOf(site.load(shop()))).message).toMatch(/2.json.*would lose.*sku = a/s);
  await pass('third');
  await site.load(shop());
  expect(await site.rows(SALES)).toEqual(['1 third']);
});

describeGrammar(sites);
