import { chmodSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { describeGrammar } from './grammar.ts';
import { changesOf, edited, item, shop } from './models.ts';
import { dialectsOf, failureOf, loadedSite, useAllSites } from './site.ts';

const sites = await useAllSites();
const sales = (...ids) => ids.map((id) => ({ id, sku: 'a', at: 1 }));
const IDS = 'select id from sale order by 1';

describe.each(dialectsOf(sites))('on %s', (_, newSite) => {
  const loaded = (model, ids) =>
    loadedSite(newSite(), model, { items: [item('a', 'x')], sales: sales(...ids) });

  describe("a log's file that is overwritten", () => {
    it('stops the load, in a full refresh too, unless it grew or was corrected', async () => {
      const site = await loaded(shop(), [1]);
      await site.write('sales/1.json', sales(2));
      for (const fullRefresh of [false, true]) {
        expect(await failureOf(site.load(shop(), { fullRefresh }))).toMatchObject({
          code: 'FILE_OVERWRITTEN',
          message: expect.stringMatching(
            /1.json has changed.*id = 1.*onChangedFile: append.*replace/s,
          ),
        });
      }
      await site.write('sales/1.json', [{ id: 1, sku: 'a', amount: 5 }, ...sales(2)]);
      await site.load(shop());
      expect(await site.rows('select id, amount from sale order by 1')).toEqual([
        '1 5.00',
        '2 null',
      ]);
    });

    it('stops the load if a version of a history would go', async () => {
      const model = shop({ rule: { history: 'at' } });
      const site = await loaded(model, [1]);
      await site.write('items/1.json', [item('a', 'y', 2)]);
      expect((await failureOf(site.load(model))).message).toMatch(
        /item would lose.*sku = a, at = 1/s,
      );
    });

    it('stops the load if a snapshot that closed a member would go', async () => {
      const model = edited(shop({ rule: { history: 'at' } }), ({ dimensions }) =>
        Object.assign(dimensions.item, { missing: 'close' }),
      );
      const snapshot = (skus, at) => [...skus].map((sku) => item(sku, 'x', at));
      const site = await loadedSite(newSite(), model, {
        items: snapshot('abc', 1),
        sales: sales(1),
      });
      await site.write('items/today.json', snapshot('ab', 2));
      await site.load(model);
      await site.write('items/today.json', snapshot('abc', 3));
      expect((await failureOf(site.load(model))).message).toMatch(/lose the snapshots.*at = 2/s);
    });

    it.each([
      ['append', ['1', '2', '3']],
      ['replace', ['3']],
    ])('follows onChangedFile: %s', async (onChangedFile, ids) => {
      const model = edited(shop(), ({ sources }) =>
        Object.assign(sources.sales, { onChangedFile }),
      );
      const site = await loaded(model, [1]);
      for (const id of [2, 3]) {
        await site.write('sales/1.json', sales(id));
        await site.load(model);
      }
      expect(changesOf(await site.load(model, { fullRefresh: true }))).toBe(0);
      expect(await site.rows(IDS)).toEqual(ids);
    });
  });

  describe('a mirror whose export fails', () => {
    const model = edited(shop({ mode: 'mirror' }), ({ sources }) =>
      Object.assign(sources.sales, { filesPerCopy: 1 }),
    );

    it('keeps its rows if a file or the folder is empty, or over half would go', async () => {
      const site = await loaded(model, [1, 2, 3]);
      await site.write('sales/2.json', sales(4));
      await site.load(model);
      const refusal = async () => {
        const { code, message } = await failureOf(site.load(model));
        expect([code, await site.rows(IDS)]).toEqual(['REMOVAL_REFUSED', ['1', '2', '3', '4']]);
        return message;
      };
      for (const text of ['', '\n']) {
        await site.write('sales/2.json', text);
        expect(await refusal()).toMatch(/2.json had rows, and is now empty.*allowRemoval/s);
      }
      await site.remove('sales/2.json');
      await site.write('sales/1.json', sales(1));
      expect(await refusal()).toMatch(/sale would go from 4 rows to 1/);
      await site.remove('sales/1.json');
      expect(await refusal()).toMatch(/"sales" had rows, and now has none/);
      await site.load(model, { allowRemoval: true });
      expect(await site.rows(IDS)).toEqual([]);
    });

    it('keeps its rows if a new file would make up for one that is cut short', async () => {
      const site = await loaded(model, [1, 2, 3, 4]);
      await site.write('sales/1.json', sales(1));
      await site.write('sales/2.json', sales(5, 6));
      expect((await failureOf(site.load(model))).message).toMatch(
        /sale would lose 3 of its 4 rows/,
      );
      await site.write('sales/2.json', sales(2, 3, 4));
      await site.load(model);
      expect(await site.rows(IDS)).toEqual(['1', '2', '3', '4']);
    });

    it('gives the counts in a dry run', async () => {
      const site = await loaded(model, [1, 2, 3]);
      await site.write('sales/1.json', sales(1));
      expect((await site.load(model, { dryRun: true })).tables[1]).toMatchObject({
        rows: 1,
        deleted: 2,
      });
      expect(site.warnings).toMatchObject([{ code: 'REMOVAL_REFUSED' }]);
      expect(await site.rows(IDS)).toEqual(['1', '2', '3']);
    });
  });

  it('refuses a mirror that is cut short, if a lookup looks in it', async () => {
    const model = edited(shop({ mode: 'mirror' }), (own) => {
      const lookup = { source: 'items', on: { sku: 'sku' }, columns: { label: 'label' } };
      own.facts.sale.lookups = { item: { ...lookup, unmatched: 'null' } };
      own.dimensions = {};
    });
    const items = [...'abc'].map((sku) => item(sku, 'x'));
    const site = await loadedSite(newSite(), model, { items, sales: sales(1) });
    await site.write('items/1.json', items.slice(2));
    expect((await failureOf(site.load(model))).message).toMatch(
      /"items" would go from 3 rows to 1/,
    );
    await site.write('items/2.json', [item('d', 'x'), item('e', 'x')]);
    expect((await failureOf(site.load(model))).message).toMatch(
      /"items" would lose 2 of its 3 rows/,
    );
  });

  it("keeps a log's vanished rows when the source or its column is renamed", async () => {
    const site = await loadedSite(newSite(), shop(), {
      items: [item('a', 'x')],
      sales: [{ id: 1, sku: 'a', amount: 5 }],
    });
    await site.remove('sales/1.json');
    await site.write('sales/2.json', [{ id: 2, sku: 'a', total: 6 }]);
    const options = { fullRefresh: true };
    const withTotal = edited(shop(), ({ sources, facts }) => {
      sources.sales.metadata.columns.at(-1).name = 'total';
      sources.sales.optional = ['at'];
      facts.sale.measures = { amount: 'total' };
    });
    expect((await failureOf(site.load(withTotal, options))).message).toMatch(
      /coalesce\(total, amount\)/,
    );
    const renamed = (table) =>
      edited(shop(), ({ sources, facts }) => {
        sources.sold = { ...sources.sales, table };
        delete sources.sales;
        facts.sale.source = 'sold';
      });
    options.sources = { sold: site.urlOf('sales') };
    expect((await failureOf(site.load(renamed(), options))).message).toMatch(
      /give it table: landing_sales/,
    );
    await site.load(renamed('landing_sales'), options);
    expect(await site.rows('select id, amount from sale order by 1')).toEqual(['1 5.00', '2 null']);
  });

  it("keeps a log's vanished rows when its ids become text", async () => {
    const site = await loaded(shop(), [1]);
    await site.remove('sales/1.json');
    await site.write('sales/2.json', sales('A2'));
    const model = edited(shop(), ({ sources }) =>
      Object.assign(sources.sales.metadata.columns[0], { type: 'string' }),
    );
    await site.load(model, { fullRefresh: true });
    expect(await site.rows(IDS)).toEqual(['1', 'A2']);
  });

  it('forgets only the last content of a file that appends, however often it is asked', async () => {
    const model = edited(shop(), ({ sources }) =>
      Object.assign(sources.sales, { onChangedFile: 'append' }),
    );
    const site = await loaded(model, [1]);
    const deliver = async (id) => {
      await site.write('sales/1.json', sales(id));
      await site.load(model);
    };
    const forget = () => site.forget(model, 'sales/1.json');
    await deliver(2);
    await forget();
    await forget();
    await site.load(model);
    expect(await site.rows(IDS)).toEqual(['1']);
    await deliver(3);
    await deliver(4);
    await forget();
    expect(await site.rows(IDS)).toEqual(['1', '3']);
  });

  it('leaves a forgotten file out after it was moved, and stops if it was renamed', async () => {
    const site = await loaded(shop(), [1]);
    await site.write('sales/bad.json', sales(7));
    await site.load(shop());
    await site.forget(shop(), 'bad.json');
    await site.rename('sales/bad.json', 'sales/archive/bad.json');
    await site.load(shop());
    await site.rename('sales/archive/bad.json', 'sales/bad-old.json');
    expect((await failureOf(site.load(shop()))).message).toMatch(/bad-old.json .* was forgotten/);
    expect(await site.rows(IDS)).toEqual(['1']);
  });

  it("stops at a forgotten file's rows under any name, unless they are asked for", async () => {
    const site = newSite();
    await site.write('items/1.json', [item('a', 'x')]);
    await site.write('sales/1.json', sales(1));
    await site.write('sales/bad.json', sales(7, 8));
    await site.load(shop());
    await site.forget(shop(), 'bad.json');
    await site.write('sales/2.json', sales(2));
    for (const name of ['sales/copy.json', 'sales/bad.json']) {
      await site.write(name, sales(8, 7));
      expect((await failureOf(site.load(shop()))).message).toMatch(/same rows as \S+bad.json/);
      await site.remove(name);
    }
    await site.write('sales/copy.json', sales(8, 7));
    await site.load(shop(), { allowForgotten: true });
    await site.rename('sales/copy.json', 'sales/good.json');
    await site.load(shop(), { fullRefresh: true });
    expect(await site.rows(IDS)).toEqual(['1', '2', '7', '8']);
  });

  it('leaves no table after a dry run of a first load', async () => {
    const site = newSite();
    await site.write('items/1.json', [item('a', 'x')]);
    await site.write('sales/1.json', sales(1, 2));
    expect((await site.load(shop(), { dryRun: true })).tables[1]).toMatchObject({
      action: 'create',
      inserted: 2,
    });
    expect((await failureOf(site.rows('select 1 from dwh_state'))).message).toMatch(
      /does not exist/,
    );
  });

  it("forgets a file's rows until the file changes, and loads nothing meanwhile", async () => {
    const site = newSite();
    await site.write('items/1.json', [item('a', 'x')]);
    await site.write('sales/1.json', sales(1));
    await site.write('sales/bad.json', sales(7, 8));
    await site.load(shop());
    await site.write('sales/2.json', sales(2));
    expect((await failureOf(site.forget(shop(), '1.json'))).message).toMatch(
      /may be .*1.json or .*1.json/,
    );
    expect((await site.forget(shop(), site.urlOf('sales/bad.json'))).tables[1].deleted).toBe(2);
    expect(await site.rows(IDS)).toEqual(['1']);
    await site.load(shop(), { fullRefresh: true });
    expect(await site.rows(IDS)).toEqual(['1', '2']);
    await site.write('sales/bad.json', sales(3));
    await site.load(shop());
    expect(await site.rows(IDS)).toEqual(['1', '2', '3']);
  });
});

it('leaves a forgotten file out after its rights changed, and says so', async () => {
  const site = await loadedSite(sites.local(), shop(), {
    items: [item('a', 'x')],
    sales: sales(1),
  });
  await site.forget(shop(), 'sales/1.json');
  chmodSync(site.urlOf('sales/1.json'), 0o600);
  await site.load(shop());
  expect([await site.rows(IDS), site.warnings]).toMatchObject([[], [{ code: 'FILES_SKIPPED' }]]);
});

describeGrammar(sites);
