import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runPython, seededRandom } from '@lakekit/testkit';
import { usePython } from '@lakekit/testkit/vitest';
import { describe, expect, it } from 'vitest';
import { describeGrammar } from './grammar.ts';
import { source } from './models.ts';
import { dialectsOf, failureOf, useAllSites } from './site.ts';

const [sites, python] = await Promise.all([useAllSites(), usePython()]);

const MODEL = {
  name: 'business',
  sources: {
    customers: source({ customer_id: 'int32', tier: 'string', seen: 'date32' }, { format: 'csv' }),
    categories: source({ category_id: 'int32', category: 'string' }, { mode: 'mirror' }),
    products: source({ sku: 'string', category_id: 'int32', revision: 'int32', op: 'string' }),
    orders: source({
      order_id: 'int32',
      customer_id: 'int32',
      ordered: 'date32',
      revision: 'int32',
      op: 'string',
    }),
    lines: source({
      order_id: 'int32',
      sku: 'string',
      quantity: 'int32',
      revision: 'int32',
      op: 'string',
    }),
  },
  dimensions: {
    days: { calendar: { fiscalYearStart: 2 } },
    customer: {
      source: 'customers',
      key: ['customer_id'],
      surrogateKey: 'customer_key',
      rule: { history: 'seen' },
      missing: 'close',
      columns: { customer_id: 'customer_id', tier: 'tier' },
    },
    product: {
      source: 'products',
      key: ['sku'],
      surrogateKey: 'product_key',
      rule: { history: 'revision' },
      deletedWhen: { op: 'D' },
      columns: { sku: 'sku' },
      lookups: {
        group: {
          source: 'categories',
          on: { category_id: 'category_id' },
          columns: { category: 'category' },
          unmatched: 'null',
        },
      },
    },
    header: {
      source: 'orders',
      key: ['order_id'],
      rule: { latest: 'revision' },
      deletedWhen: { op: 'D' },
      columns: { order_id: 'order_id', customer_id: 'customer_id', ordered: 'ordered' },
    },
  },
  facts: {
    sale: {
      source: 'lines',
      grain: ['order_id', 'sku'],
      rule: { latest: 'revision' },
      deletedWhen: { op: 'D' },
      columns: { order_id: 'order_id', sku: 'sku' },
      measures: { quantity: 'quantity' },
      lookups: {
        header: {
          dimension: 'header',
          on: { order_id: 'order_id' },
          columns: { buyer: 'customer_id', ordered: { references: 'days' } },
          unmatched: 'drop',
        },
        who: {
          dimension: 'customer',
          on: { customer_id: 'buyer' },
          asOf: 'ordered',
          unmatched: 'null',
        },
        what: { dimension: 'product', on: { sku: 'sku' }, asOf: 'revision', unmatched: 'null' },
      },
    },
  },
};

/** Each runs on the warehouse and on DuckDB's views. Neither shows a surrogate key. */
const QUERIES = [
  'select customer_id, tier, valid_from, valid_to from customer',
  'select sku, category, valid_from, valid_to from product',
  'select order_id, customer_id, ordered from header',
  'select "date", "week", iso_year, fiscal_year, day_name from days',
  `select order_id, s.sku, quantity, ordered, buyer, tier, c.valid_from, category, p.valid_from
   from sale as s left join customer as c using (customer_key) left join product as p using (product_key)`,
];

const ORACLE = `
import duckdb
def latest(source, key):
    return f"""(select * from read_json('{folder}/{source}/*.json', filename = true)
      qualify row_number() over (partition by {key} order by revision desc, filename desc) = 1)"""
def history(observations, key, value, surrogate):
    return f"""select row_number() over () as {surrogate}, * from (
        select *, moment as valid_from, lead(moment) over w as valid_to from (
          select * from ({observations}) window w as (partition by {key} order by moment)
          qualify (present, if(present, {value}, null))
            is distinct from lag((present, if(present, {value}, null))) over w)
        window w as (partition by {key} order by moment))
      where present"""
def during(alias, time):
    return f"{time} >= {alias}.valid_from and ({alias}.valid_to is null or {time} < {alias}.valid_to)"
result = []
db = duckdb.connect(config = {"threads": 1})
for folder in args["folders"]:
    customers = f"""select customer_id, tier, seen as moment, s.filename is not null as present
      from (select distinct seen from snapshots) cross join (select distinct customer_id from snapshots)
      left join snapshots as s using (customer_id, seen)"""
    products = f"""select sku, category, revision as moment, op <> 'D' as present
      from {latest("products", "sku, revision")}
      left join read_json('{folder}/categories/all.json') using (category_id)"""
    db.execute(f"""
      create or replace table snapshots as
        select * from read_csv('{folder}/customers/*.csv', filename = true, union_by_name = true)
        qualify filename = max(filename) over (partition by customer_id, seen);
      create or replace table customer as {history(customers, "customer_id", "tier", "customer_key")};
      create or replace table product as {history(products, "sku", "category", "product_key")};
      create or replace table header as select * from {latest("orders", "order_id")} where op <> 'D';
      create or replace table sale as
        select order_id, l.sku, quantity, ordered, h.customer_id as buyer, customer_key, product_key
        from {latest("lines", "order_id, sku")} as l join header as h using (order_id)
        left join customer as c on c.customer_id = h.customer_id and {during("c", "ordered")}
        left join product as p on p.sku = l.sku and {during("p", "l.revision")}
        where l.op <> 'D';
      create or replace table days as
        select d::date as "date", week(d) as "week", isoyear(d) as iso_year,
          year(d + interval 11 month) as fiscal_year, dayname(d) as day_name
        from (select unnest(generate_series(min(ordered), max(ordered), interval 1 day)) as d from sale)""")
    text = lambda row: " ".join("null" if value is None else str(value) for value in row)
    result.append([sorted(map(text, db.execute(query).fetchall())) for query in args["queries"]])`;

/** Makes the exports of a business whose rows come late, are corrected, deleted and return. */
function exporter({ below, pick, shuffled }) {
  const some = (keys, least) => shuffled(keys).slice(0, least + below(keys.length - least + 1));
  const date = () => new Date(Date.UTC(2024, 11, 25 + 3 * below(15))).toISOString().slice(0, 10);
  const change = (day) => ({ revision: below(day + 3), op: pick([...'UUUUD']) });
  const json = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  const [ids, skus] = [[1, 2, 3, 4, 5], [...'abcd']];
  return {
    customers: (_day, seen = date()) =>
      ['customer_id,tier,seen', ...some(ids, 3).map((id) => [id, pick(['gold', 'tin']), seen])]
        .map((row) => `${row}\n`)
        .join(''),
    categories: () => json(some(ids, 3).map((id) => ({ category_id: id, category: pick(skus) }))),
    products: (day) =>
      json(some(skus, 1).map((sku) => ({ sku, category_id: pick(ids), ...change(day) }))),
    orders: (day) =>
      json(
        some(ids, day === 0 ? 4 : 1).map((order_id) => ({
          order_id,
          customer_id: pick(ids),
          ordered: date(),
          ...change(day),
        })),
      ),
    lines: (day) =>
      json(
        some(ids, day === 0 ? 3 : 1).flatMap((order_id) =>
          some(skus, 1).map((sku) => ({ order_id, sku, quantity: below(9) - 2, ...change(day) })),
        ),
      ),
  };
}

const contentOf = async ({ rows }) => {
  const content = [];
  for (const query of QUERIES) content.push((await rows(query)).sort());
  return content;
};

/** A site, with the files that should count and all that can happen to them on a day. */
function business(site, random) {
  const files = new Map();
  const exports = exporter(random);
  const put = (key, text) => site.write(key, files.set(key, text).get(key));
  let count = 100;
  // The order of the paths, which decides ties, is not the order of arrival.
  const newKey = (name) =>
    `${name}/${random.below(10)}-${++count}.${name === 'customers' ? 'csv' : 'json'}`;
  const deliver = (name, day) =>
    put(name === 'categories' ? 'categories/all.json' : newKey(name), exports[name](day));
  const anyLogFile = () => random.pick([...files].filter(([key]) => !key.startsWith('categories')));
  const load = () => site.load(MODEL, { allowRemoval: true });

  async function failsWith(code) {
    const before = await contentOf(site);
    expect((await failureOf(site.load(MODEL))).code).toBe(code);
    expect(await contentOf(site)).toEqual(before);
  }
  const mishaps = [
    async function sendAgain() {
      const [key, text] = anyLogFile();
      await put(newKey(dirname(key)), text.replace(/\r?\n/g, '\r\n'));
    },
    async function cutOff(day) {
      const [key, text] = [newKey('lines'), exports.lines(day)];
      await site.write(key, text.slice(0, -5));
      await failsWith('LOAD_FAILED');
      await put(key, text);
    },
    async function exportNothing(day) {
      await site.write('categories/all.json', '');
      await failsWith('REMOVAL_REFUSED');
      await deliver('categories', day);
    },
    async function forgetWrongFile(day) {
      const name = random.pick(['customers', 'products', 'orders', 'lines']);
      const key = newKey(name);
      await site.write(key, exports[name](day));
      await load();
      await site.forget(MODEL, site.urlOf(key));
    },
    async function stillUploading(day) {
      await site.write(`${newKey('orders')}.part`, exports.orders(day));
    },
  ];
  return { files, deliver, load, mishaps: random.shuffled(mishaps) };
}

function copyForOracle(files) {
  const folder = sites.tempDir();
  for (const [key, text] of files) {
    mkdirSync(dirname(join(folder, key)), { recursive: true });
    writeFileSync(join(folder, key), text);
  }
  return folder;
}

describe.skipIf(!python).each(dialectsOf(sites))('on %s', (dialect, newSite) => {
  const [seeds, days] = dialect === 'Redshift' ? [[4], 6] : [[1, 2, 3], 12];

  it.each(seeds)('each day equals DuckDB over the raw files (seed %i)', async (seed) => {
    const [site, random] = [newSite(), seededRandom(seed)];
    const { files, deliver, load, mishaps } = business(site, random);
    const [folders, contents] = [[], []];
    for (let day = 0; day < days; day++) {
      for (const name of Object.keys(MODEL.sources)) {
        if (day === 0 || random.next() < 0.45) await deliver(name, day);
      }
      if (day > 0) await mishaps[day % mishaps.length](day);
      await load();
      folders.push(copyForOracle(files));
      contents.push(await contentOf(site));
    }
    const expected = await runPython(ORACLE, { folders, queries: QUERIES });
    for (const [day, content] of contents.entries()) {
      expect(content, `day ${day}`).toEqual(expected[day]);
    }
    expect(contents.flatMap((content) => content.at(-1)).length).toBeGreaterThan(days);
  });
});

describeGrammar(sites);
