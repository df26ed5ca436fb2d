import { once } from 'node:events';
import { get } from 'node:http';
import { finished } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import { seededRandom } from '@lakekit/testkit';
import {
  type CbsStandIn,
  type CbsTable,
  generateCbsTable,
  type HttpStandIn,
  type Row,
  startCbsStandIn,
  startHttpStandIn,
} from '@lakekit/testkit/odata/index';
import type { Served } from './contenders.ts';

export interface Service<Server = HttpStandIn> extends Served {
  readonly server: Server;
}

const V4_PAGE_ROWS = 100_000;
const TOPICS = 'Banen Omzet Fryslân Inwoners Zorg Energie Prijzen Wonen Handel Vervoer'.split(' ');
const ORDER_TYPES = {
  Id: 'int64',
  Placed: 'timestamp',
  Total: 'decimal',
  Address: 'address',
  Tags: 'tags',
  Note: 'string',
};
const ORDERS_METADATA = `<edmx:Edmx xmlns:edmx="urn:x"><edmx:DataServices><Schema Namespace="N">
  <ComplexType Name="Address">
    <Property Name="City" Type="Edm.String"/><Property Name="Number" Type="Edm.Int32"/>
  </ComplexType>
  <EntityType Name="Order">
    <Key><PropertyRef Name="Id"/></Key><Property Name="Id" Type="Edm.Int64"/>
    <Property Name="Placed" Type="Edm.DateTimeOffset"/>
    <Property Name="Total" Type="Edm.Decimal" Precision="18" Scale="2"/>
    <Property Name="Address" Type="N.Address"/>
    <Property Name="Tags" Type="Collection(Edm.String)"/><Property Name="Note" Type="Edm.String"/>
  </EntityType>
  <EntityContainer Name="C"><EntitySet Name="Orders" EntityType="N.Order"/></EntityContainer>
</Schema></edmx:DataServices></edmx:Edmx>`;

/** 1,000 observations for each region. */
export function observations(regions: number): CbsTable {
  return generateCbsTable({ regions, years: 20, measures: 10 }).v4;
}

export function withText(table: CbsTable): CbsTable {
  const rows = table.sets.Observations ?? [];
  const at = (index: number): Row => {
    const StringValue = `Súdwest-Fryslân ${index}: "één" cijfer\r\n`.repeat(5).trim();
    return { ...rows.at(index), StringValue };
  };
  return { ...table, sets: { ...table.sets, Observations: { length: rows.length, at } } };
}

/** The stand-in makes its pages now, so that no contender waits for that. */
export async function serveTable(table: CbsTable): Promise<Service<CbsStandIn>> {
  const server = await startCbsStandIn({ tables: [table], cache: true });
  const isV3 = table.version === 'v3';
  const [root, set] = [server.roots[table.version], isV3 ? 'TypedDataSet' : 'Observations'];
  const rows = table.sets[set] ?? [];
  const first = `${root}/${table.id}/${set}${isV3 ? '?$format=json' : ''}`;
  const urls = pageUrls(first, rows.length, isV3 ? 10_000 : V4_PAGE_ROWS);
  await warm(urls);
  return { server, urls, types: typesOf(rows.at(0) ?? {}), table: { id: table.id, root, set } };
}

/** One small table under several ids, of which the first is that of `table`. */
export async function serveTables(ids: readonly string[]): Promise<Service<CbsStandIn>> {
  const table = observations(3);
  const tables = ids.map((id) => ({ ...table, id, info: { ...table.info, Identifier: id } }));
  const server = await startCbsStandIn({ tables, cache: true });
  const types = typesOf(table.sets.Observations?.at(0) ?? {});
  const first = { id: ids[0] ?? '', root: server.roots.v4, set: 'Observations' };
  return { server, urls: [], types, table: first };
}

/** CBS's own catalogue has about 5,000 tables. */
export async function serveCatalogue(count: number): Promise<Service<CbsStandIn>> {
  const table = observations(1);
  const random = seededRandom(1);
  const prose = (length: number) => Array.from({ length }, () => random.pick(TOPICS)).join(' ');
  const tables = Array.from({ length: count }, (_, at) => {
    const id = `${10_000 + at}NED`;
    const Description = `${prose(3)} ${'Deze tabel geeft cijfers per regio en per jaar. '.repeat(20)}`;
    return { ...table, id, info: { ...table.info, Identifier: id, Title: prose(2), Description } };
  });
  const server = await startCbsStandIn({ tables, cache: true });
  const fields = 'Identifier,Title,Language,Modified,Description';
  const urls = [`${server.roots.v4}/Datasets?$select=${fields}`];
  await warm(urls);
  return { server, urls, types: {} };
}

/** So many pages would take minutes to make, so they are copies of the second, with other ids. */
export async function serveCopies(pages: number): Promise<Service> {
  const count = pages * V4_PAGE_ROWS;
  const service = await serveTable({ ...observations(300), count });
  const urls = pageUrls(service.urls[0] ?? '', count, V4_PAGE_ROWS);
  const second = await (await fetch(service.urls[1] ?? '')).text();
  const rows = second.slice(0, second.lastIndexOf(']') + 1);
  const bodyOf = (page: number) => {
    const link = urls[page + 1] ? `,"@odata.nextLink":"${urls[page + 1]}"` : '';
    return Buffer.from(`${rows.replaceAll('{"Id":1', `{"Id":${page}`)}${link}}`);
  };
  const bodies = new Map(urls.slice(1).map((url, at) => [url, bodyOf(at + 1)]));
  service.server.intercept(({ url }) => {
    const body = bodies.get(url.href);
    return body && { body };
  });
  return { ...service, urls };
}

/** Orders with decimals, timestamps, a struct, a list and a column that is mostly null, zipped. */
export async function serveOrders(count: number, pageRows: number): Promise<Service> {
  const bodies = new Map<string, Buffer>();
  const server = await startHttpStandIn(({ url }) => {
    if (url.pathname === '/token') return { body: '{"access_token":"t","token_type":"Bearer"}' };
    if (url.pathname === '/$metadata') return { body: ORDERS_METADATA };
    if (url.pathname === '/Orders/$count') return { body: String(count) };
    const body = bodies.get(url.href);
    return body ? { body, headers: { 'content-encoding': 'gzip' } } : { status: 404 };
  });
  const urls = pageUrls(`${server.url}/Orders`, count, pageRows);
  for (const [page, url] of urls.entries()) {
    const length = Math.min(pageRows, count - page * pageRows);
    const value = Array.from({ length }, (_, at) => orderAt(page * pageRows + at));
    const next = urls[page + 1];
    const link = next ? { '@odata.nextLink': next } : { '@odata.deltaLink': '?$deltatoken=1' };
    const json = JSON.stringify({ value, ...link });
    bodies.set(url, gzipSync(json, { level: 1 }));
  }
  return { server, urls, types: ORDER_TYPES };
}

export function pageUrls(first: string, rows: number, pageRows: number): string[] {
  const linkTo = (page: number) =>
    `${first}${first.includes('?') ? '&' : '?'}$skip=${page * pageRows}`;
  const length = Math.ceil(rows / pageRows);
  return Array.from({ length }, (_, page) => (page === 0 ? first : linkTo(page)));
}

/** Not through `fetch`, which would spell a quote in the query otherwise than the contenders do. */
export async function warm(urls: readonly string[]): Promise<void> {
  for (const url of urls) {
    const { origin } = new URL(url);
    const [reply] = await once(get(origin, { path: url.slice(origin.length) }), 'response');
    await finished(reply.resume());
  }
}

function orderAt(Id: number): Row {
  const mixed = Math.imul(Id + 1, 0x9e3779b1) >>> 8;
  return {
    Id,
    Placed: new Date(1_700_000_000_000 + Id * 61_007).toISOString(),
    Total: (mixed % 1_000_000) / 100,
    Address: { City: `Stad ${mixed % 342}`, Number: mixed % 199 },
    Tags: ['spoed', 'cadeau', 'zakelijk'].slice(mixed % 4),
    Note: mixed % 20 === 0 ? `Graag vóór ${mixed % 24} uur` : null,
  };
}

function typesOf(row: Row): Record<string, string> {
  const typeOf = (name: string) => {
    if (/^(Omzet_|Value$)/.test(name)) return 'float64';
    if (name === 'Id') return 'int64';
    return /^ID$|_\d+$/.test(name) ? 'int32' : 'string';
  };
  return Object.fromEntries(Object.keys(row).map((name) => [name, typeOf(name)]));
}
