import { generateCbsTable } from '@lakekit/testkit/odata/index';
import { describe, expect, it } from 'vitest';
import { scanCbsTable } from '../src/index.ts';
import {
  idsAt,
  numberedSet,
  QUICK,
  rowsOfSource,
  spoil,
  upTo,
  useCbs,
  useService,
  useVendor,
} from './support.ts';

function withoutLink({ body }) {
  return { body: String(body).replace(/nextLink/, 'other') };
}

/** Answers as if the request had no filter. */
function ignoreFilters(server, pattern = /./) {
  server.intercept(async ({ url }) => {
    if (!url.searchParams.has('$filter') || !pattern.test(url.pathname)) return undefined;
    const plain = new URL(url);
    plain.searchParams.delete('$filter');
    const reply = await fetch(plain);
    return { status: reply.status, body: await reply.text() };
  });
}

async function useItems(vendor = 'webApi') {
  const service = await useVendor(vendor, { Items: numberedSet(35) }, { pageSize: 10 });
  const warnings = [];
  const onWarning = ({ code }) => warnings.push(code);
  const ids = (filter) => idsAt(`${service.root}/Items`, { filter, onWarning });
  return { service, warnings, ids };
}

describe('a filtered entity set', () => {
  it.each([
    ['id lt 25', 25],
    ['id ge 0', 35],
  ])('must agree with the count of %s', async (filter, count) => {
    const { service, warnings, ids } = await useItems('dataverse');
    expect(await ids(filter)).toEqual(upTo(count));
    expect(warnings).toEqual([]);
    spoil(service, /skiptoken=10/, withoutLink);
    await expect(ids(filter)).rejects.toThrow(`gave 20 rows, but the service counts ${count}`);
  });

  it('is not held to a count that ignores the filter', async () => {
    const { service, warnings, ids } = await useItems();
    ignoreFilters(service, /count$/);
    expect(await ids('id lt 25')).toEqual(upTo(25));
    expect(warnings).toEqual(['COUNT_UNKNOWN']);
  });

  it('is asked for a further row if it has no count', async () => {
    const { service, ids } = await useItems();
    service.intercept(({ target }, reply) => {
      if (target.includes('$count')) return { status: 404 };
      return target.endsWith('skip=10') ? withoutLink(reply) : undefined;
    });
    await expect(ids('id lt 25')).rejects.toThrow('no link after 20 rows, but has more');
  });

  it('is refused if the service ignores the filter', async () => {
    const { service, ids } = await useItems();
    ignoreFilters(service);
    await expect(ids('id lt 25')).rejects.toThrow('ignores $filter');
  });

  it('is refused if the service ignores every option, and has no count', async () => {
    const { url } = await useService({ '/Items': { value: [{ id: 1 }, { id: 2 }] } });
    await expect(idsAt(`${url}/Items?$filter=id eq 1`)).rejects.toThrow('ignores $filter');
  });
});

describe.each(['v3', 'v4'])('a filtered CBS table in %s', (odata) => {
  const table = generateCbsTable({ regions: 3, years: 2, measures: 2 })[odata];
  const scan = (options) => rowsOfSource(scanCbsTable(table.id, { odata, ...QUICK, ...options }));
  const filter = "trim(RegioS) eq 'GM0001'";

  it.each([{ filter }, { where: { RegioS: ['GM0001'] } }])(
    'is refused if a link is left out too early (%j)',
    async (options) => {
      const cbs = await useCbs({ tables: [table], pageSize: 3 });
      expect((await scan(options)).length).toBeGreaterThan(6);
      spoil(cbs, /filter.*skip=3$/, withoutLink);
      await expect(scan(options)).rejects.toThrow('no link after 6 rows, but has more');
    },
  );

  it('is refused if the service ignores the filter', async () => {
    ignoreFilters(await useCbs({ tables: [table] }));
    await expect(scan({ filter })).rejects.toThrow('ignores $filter');
  });
});
