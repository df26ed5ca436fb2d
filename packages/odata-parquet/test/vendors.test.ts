import { describe, expect, it } from 'vitest';
import { scanEntitySet } from '../src/index.ts';
import {
  idsAt,
  itemsMetadata,
  numberedSet,
  QUICK,
  rowsAt,
  rowsOfSource,
  spoil,
  targetsOf,
  typesOf,
  upTo,
  useService,
  useVendor,
} from './support.ts';

const FORMATTED = 'OData.Community.Display.V1.FormattedValue';

describe('Dataverse', () => {
  it.each(['', '?$count=true'])(
    'gives the rows past the limit of its count (%s)',
    async (query) => {
      const { root } = await useVendor('dataverse', { accounts: numberedSet(12_001) });
      expect(await idsAt(`${root}/accounts${query}`)).toEqual(upTo(12_001));
    },
  );

  it.each([{}, { inferTypes: true }])('gives each expanded child once (%j)', async (options) => {
    const rows = upTo(30).map((line) => ({ line, order: line % 3 }));
    const orders = { ...numberedSet(4), children: { lines: 'order' } };
    const lines = { properties: { line: 'Int32', order: 'Int32' }, rows };
    const service = await useVendor('dataverse', { orders, lines }, { pageSize: 4 });
    const read = () => rowsAt(`${service.root}/orders?$expand=lines`, options);
    expect((await read()).map((order) => order.lines.length)).toEqual([10, 10, 10, 0]);
    // It sends only so many inline, and the link then has those and the rest.
    spoil(service, /expand/, ({ body }) => ({ body: body.replace(',{"line":27,"order":0}', '') }));
    expect((await read())[0].lines.map(({ line }) => Number(line))).toEqual(
      upTo(10).map((n) => n * 3),
    );
  });

  it('keeps the column of an expansion on a day with no rows', async () => {
    const orders = { ...numberedSet(0), children: { lines: 'id' } };
    const { root } = await useVendor('dataverse', { orders, lines: numberedSet(0) });
    const source = await scanEntitySet(`${root}/orders?$expand=lines($select=name)`, QUICK);
    expect(typesOf(source.metadata).lines).toBe('list<struct<name:string>>');
    expect(await rowsOfSource(source)).toEqual([]);
  });

  it('fails a FetchXML query that has more rows than one reply holds', async () => {
    const sets = { many: numberedSet(11), few: numberedSet(10) };
    const { root } = await useVendor('dataverse', sets, { pageSize: 10 });
    await expect(idsAt(`${root}/many?fetchXml=<fetch/>`)).rejects.toMatchObject({
      code: 'ROWS_MISMATCH',
      message: expect.stringContaining('more than these 10 rows'),
    });
    expect(await idsAt(`${root}/few?fetchXml=<fetch/>`)).toEqual(upTo(10));
  });

  it.each([
    { annotations: [FORMATTED] },
    { headers: { Prefer: `odata.include-annotations="${FORMATTED}",odata.maxpagesize=9` } },
    { headers: { prefer: 'odata.include-annotations="*"' } },
  ])('makes columns of the annotations that %j asks for', async (options) => {
    const rows = [
      { id: 1, state: null },
      { id: 2, state: 0, [`state@${FORMATTED}`]: 'Active' },
    ];
    const accounts = { properties: { id: 'Int32', state: 'Int32' }, rows };
    const { root, requests } = await useVendor('dataverse', { accounts }, { pageSize: 1 });
    expect(await rowsAt(`${root}/accounts`, options)).toEqual([
      { id: 1, state: null, state_FormattedValue: null },
      { id: 2, state: 0, state_FormattedValue: 'Active' },
    ]);
    expect(requests.at(-1).headers.prefer.match(/include-annotations/g)).toHaveLength(1);
    rows.pop();
    const types = { state_FormattedValue: 'string' };
    expect(await rowsAt(`${root}/accounts`, { ...options, types })).toEqual([
      { id: 1, state: null, state_FormattedValue: null },
    ]);
    expect(await rowsAt(`${root}/accounts`)).toEqual([{ id: 1, state: null }]);
  });

  it.each([false, true])('keeps the column of a cleared annotation (delta: %s)', async (delta) => {
    const rows = [{ id: 1, state: 0, [`state@${FORMATTED}`]: 'Active' }];
    const accounts = { properties: { id: 'Int32', state: 'Int32' }, rows };
    const { root } = await useVendor('dataverse', { accounts });
    const scan = () => scanEntitySet(`${root}/accounts`, { annotations: [FORMATTED], delta });
    const first = await scan();
    expect(await rowsOfSource(first)).toMatchObject([{ state_FormattedValue: 'Active' }]);
    rows[0] = { id: 1, state: null };
    const second = await scan();
    expect(await rowsOfSource(second)).toMatchObject([{ state_FormattedValue: null }]);
    expect(second.metadata.toDict()).toEqual(first.metadata.toDict());
  });

  it('warns of the columns that only a wildcard brings', async () => {
    const rows = [{ id: 1, state: 0, [`state@${FORMATTED}`]: 'Active' }];
    const accounts = { properties: { id: 'Int32', state: 'Int32' }, rows };
    const { root } = await useVendor('dataverse', { accounts });
    const warnings = [];
    const onWarning = ({ message }) => warnings.push(message);
    await rowsAt(`${root}/accounts`, { annotations: ['*'], onWarning });
    expect(warnings).toEqual([expect.stringContaining('a row has them: state_FormattedValue.')]);
  });
});

describe('Graph', () => {
  const users = (more = {}) => ({
    properties: { id: 'String', name: 'String', enabled: 'Boolean', skills: 'String' },
    rows: upTo(3).map((n) => ({ id: `u${n}`, name: `n${n}`, enabled: n > 0, skills: null })),
    defaults: ['id', 'name'],
    ...more,
  });

  it('takes $top as the page size, and still checks the count', async () => {
    const service = await useVendor('graph', { users: numberedSet(25) });
    expect(await idsAt(`${service.root}/users?$top=10`)).toEqual(upTo(25));
    spoil(service, /skiptoken=10/, ({ body }) => ({ body: body.replace('nextLink', 'other') }));
    await expect(idsAt(`${service.root}/users?$top=10`)).rejects.toThrow(/20 rows.*counts 25/);
  });

  it.each([false, true])(
    'is asked for the properties that it omits (two passes: %s)',
    async (twoPass) => {
      const set = users();
      const { root } = await useVendor('graph', { users: set }, { pageSize: 2 });
      expect(await rowsAt(`${root}/users`, { twoPass })).toEqual(set.rows);
    },
  );

  it('stops and names select if it refuses to give them all', async () => {
    const { root } = await useVendor('graph', { users: users({ unselectable: ['skills'] }) });
    await expect(rowsAt(`${root}/users`)).rejects.toMatchObject({
      code: 'COLUMNS_OMITTED',
      message: expect.stringMatching(/enabled, skills.*501.*select/),
    });
    const rows = await rowsAt(`${root}/users`, { select: ['id', 'enabled'] });
    expect(rows.at(-1)).toEqual({ id: 'u2', enabled: true });
  });

  it('has the declared types below a key that is a segment', async () => {
    const messages = {
      properties: { id: 'String', owner: 'String', sent: 'DateTimeOffset' },
      rows: [{ id: 'm', owner: 'u1', sent: '2024-01-02T03:04:05Z' }],
    };
    const sets = { users: users({ children: { messages: 'owner' } }), messages };
    const { root } = await useVendor('graph', sets);
    expect((await rowsAt(`${root}/users/u1/messages`))[0].sent).toEqual(
      new Date('2024-01-02T03:04:05Z'),
    );
  });
});

describe('SAP', () => {
  it.each([
    ['', {}, upTo(250)],
    ['', { checkCount: false }, upTo(250)],
    ['', { twoPass: true }, upTo(250)],
    ['?$filter=id ge 50', {}, upTo(250).slice(50)],
    ['?$top=130', {}, upTo(130)],
  ])(
    'is paged by $skip, in its session, as it gives no links (%s %j)',
    async (query, options, ids) => {
      const { root } = await useVendor('sap', { Items: numberedSet(250) });
      expect(await idsAt(`${root}/Items${query}`, options)).toEqual(ids);
    },
  );

  it.each([403, 500])('gives no short table if it answers %i while it is paged', async (status) => {
    const service = await useVendor('sap', { Items: numberedSet(250) });
    service.intercept(({ target }) => {
      if (target.includes('$count')) return { status: 404 };
      return /skip=200.*top=1$/.test(target) ? { status } : undefined;
    });
    await expect(idsAt(`${service.root}/Items?$filter=id ge 0`)).rejects.toThrow(
      `answered ${status}`,
    );
  });

  it.each([
    ['DateTime', '0000-00-00T00:00:00'],
    ['DateTime', ''],
    ['DateTimeOffset', '0000-00-00T00:00:00Z'],
    ['DateTimeOffset', '/Date(NaN)/'],
    ['Date', '0000-00-00'],
    ['Time', ''],
  ])('has null for the empty %s %j', async (type, value) => {
    const Items = { properties: { id: 'Int32', value: type }, rows: [{ id: 1, value }] };
    const { root } = await useVendor('sap', { Items });
    expect(await rowsAt(`${root}/Items`)).toEqual([{ id: 1, value: null }]);
  });

  it.each([
    ['Time', 'PT24H00M00S'],
    ['DateTime', '2024-01-02T03:04:05+01:00'],
  ])('has an odd %s %s, which types reads as text', async (type, value) => {
    const Items = { properties: { id: 'Int32', value: type }, rows: [{ id: 1, value }] };
    const { root } = await useVendor('sap', { Items });
    await expect(rowsAt(`${root}/Items`)).rejects.toMatchObject({
      code: 'VALUE_INVALID',
      message: expect.stringContaining("types: { value: 'string' }"),
    });
    expect(await rowsAt(`${root}/Items`, { types: { value: 'string' } })).toEqual(Items.rows);
  });
});

describe('SharePoint', () => {
  it.each([false, true])('gets distinct names for Id and ID (inferred: %s)', async (inferTypes) => {
    const items = { properties: { Id: 'Int64', ID: 'Int64' }, rows: [{ Id: 1, ID: 2 }] };
    const { root } = await useVendor('sharepoint', { items });
    const source = await scanEntitySet(`${root}/items`, { inferTypes, ...QUICK });
    expect(await rowsOfSource(source)).toEqual([{ Id: 1n, ID_2: 2n }]);
    const { metadata } = source;
    expect(await rowsAt(`${root}/items`, { inferTypes, metadata })).toEqual([{ Id: 1n, ID_2: 2n }]);
  });

  it('gets them inside an expanded item too', async () => {
    const { url } = await useService({ '/items': { value: [{ Tags: [{ Id: 1, ID: 2 }] }] } });
    const source = await scanEntitySet(`${url}/items`, QUICK);
    const expected = [{ Tags: [{ Id: 1n, ID_2: 2n }] }];
    expect(await rowsOfSource(source)).toEqual(expected);
    expect(await rowsAt(`${url}/items`, { metadata: source.metadata })).toEqual(expected);
  });
});

describe('a service behind a proxy', () => {
  it('needs keepOrigin, which the error names', async () => {
    const inner = await useService({});
    const { root } = await useVendor(
      'webApi',
      { Items: numberedSet(250) },
      { linkOrigin: inner.url },
    );
    await expect(idsAt(`${root}/Items`)).rejects.toThrow('keepOrigin: true');
    expect(await idsAt(`${root}/Items`, { keepOrigin: true })).toEqual(upTo(250));
  });
});

describe('a service whose links never end', () => {
  it('is given up soon after its count', async () => {
    let pages = 0;
    const service = await useService({
      '/$metadata': itemsMetadata({ id: 'Int32' }),
      '/Items/$count': '1',
      '/Items': () => ({
        value: upTo(100).map((n) => ({ id: pages * 100 + n })),
        '@odata.nextLink': `Items?$skiptoken=${++pages}`,
      }),
    });
    await expect(idsAt(`${service.url}/Items`)).rejects.toMatchObject({ code: 'LINK_LOOP' });
    expect(targetsOf(service, /skiptoken/).length).toBeLessThan(15);
  });
});
