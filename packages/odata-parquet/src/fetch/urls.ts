import { unescape as unescapeQuery } from 'node:querystring';
import { ODataError } from '../errors.ts';

/** The offset in a link that pages by position. */
export const SKIP = /([?&](?:\$|%24)skip=)(\d+)(?=&|$)/;

export type FilterForm = 'same' | 'opposite' | 'none';

const MAX_SHOWN_LENGTH = 600;
const LOGIN = /(?<=^\w+:\/\/)[^/?]*@/;
/** Stands in a saved link for the value of a custom option. */
const HIDDEN = '=<hidden>';

/** `new URL` would re-encode the query, and a service may tell `'` from `%27` in its own token. */
function split(url: string): { address: string; query: string } {
  const [, address = '', query = ''] = /^([^?#]*)(\?[^#]*)?/.exec(url) ?? [];
  return { address, query };
}

/** What goes on the wire. Only characters that a request line cannot hold are encoded. */
export function requestTarget(url: string): { origin: string; path: string } {
  const { address, query } = split(url);
  const { origin, pathname } = new URL(address);
  return { origin, path: pathname + query.replace(/[^!-~]+/g, encodeURIComponent) };
}

export function resolveLink(link: string, base: string): string {
  const { address, query } = split(link);
  const resolved = URL.parse(address, split(base).address);
  if (resolved && /^https?:$/.test(resolved.protocol)) return resolved.href + query;
  const problem = `${showUrl(base)} links to ${JSON.stringify(showUrl(link))}, which is no http(s) URL.`;
  throw new ODataError('RESPONSE_INVALID', problem, 'Report it to the owner of the service.');
}

/** A relative link starts from the context URL, though never from https down to http. */
export function resolveNextLink(link: string, context: string | undefined, url: string): string {
  // A bare query cannot be meant for $metadata.
  const base = context === undefined || link.startsWith('?') ? url : resolveLink(context, url);
  const isDowngrade = url.startsWith('https:') && new URL(base).host === new URL(url).host;
  return resolveLink(link, isDowngrade ? base.replace(/^http:/, 'https:') : base);
}

/** Adds the options that have a value. */
export function withQuery(url: string, options: Record<string, string | undefined>): string {
  const { address, query } = split(url);
  const added = Object.entries(options).flatMap(([name, value]) =>
    value === undefined ? [] : [`${name}=${encodeURIComponent(value).replaceAll('%2C', ',')}`],
  );
  const parts = [query.slice(1), ...added].filter((part) => part !== '');
  return parts.length > 0 ? `${address}?${parts.join('&')}` : address;
}

/** Sets `$name`, in place of any value that the URL has for it. With no value it is removed. */
export function withOption(url: string, name: string, value: string | undefined): string {
  const { address, query } = split(url);
  const others = query
    .slice(1)
    .split('&')
    .filter((part) => !isOption(part, name));
  return withQuery(`${address}?${others.join('&')}`, { [`$${name}`]: value });
}

/** A query of the same service with only the URL's `$filter`, its opposite, or no filter. */
export function withFilterOnly(url: string, path: string, form: FilterForm): string {
  const bare = withOption(withPath(url, path), 'filter', undefined);
  const given = split(url)
    .query.slice(1)
    .split('&')
    .find((part) => isOption(part, 'filter'));
  if (given === undefined || form === 'none') return bare;
  // It stays as it is written, as services differ in what they take a plus sign for.
  const filter = given.replace(/^[^=]*=/, '');
  const value = form === 'same' ? filter : `not%20(${filter})`;
  return `${bare}${bare.includes('?') ? '&' : '?'}$filter=${value}`;
}

function isOption(part: string, name: string): boolean {
  return unescapeQuery(nameOf(part)).toLowerCase().replace('$', '') === name;
}

export function pathSegments(url: string): string[] {
  return new URL(url).pathname.split('/').filter((segment) => segment !== '');
}

export function decodedSegments(url: string): string[] {
  return pathSegments(url).map((segment) => unescapeQuery(segment));
}

export function withOrigin(url: string, origin: string): string {
  return url.replace(/^\w+:\/\/[^/?]*/, () => origin);
}

export function withoutLogin(url: string): string {
  return url.replace(LOGIN, '');
}

/** Another resource of the same service. It keeps custom options, such as `sap-client` or a key. */
export function withPath(url: string, path: string): string {
  const custom = customOptions(url).filter((part) => !/^fetchXml=/i.test(part));
  return new URL(url).origin + path + (custom.length > 0 ? `?${custom.join('&')}` : '');
}

/** The value of `$name`, whose dollar OData 4.01 lets one leave out. */
export function queryOption(url: string, name: string): string | undefined {
  const options = [...new URL(url).searchParams];
  return options.find(([key]) => key.toLowerCase().replace('$', '') === name)?.[1];
}

export function hasOption(url: string, ...names: string[]): boolean {
  return names.some((name) => queryOption(url, name) !== undefined);
}

/** For messages: with no password, and no value of a custom option, which may be a key. */
export function showUrl(url: string): string {
  const hide = (part: string) => (isCustomOption(part) ? part.replace(/=.*/, '=***') : part);
  const whole = mapOptions(withoutLogin(url), hide);
  return whole.length > MAX_SHOWN_LENGTH ? `${whole.slice(0, MAX_SHOWN_LENGTH)}...` : whole;
}

/** What `showUrl` hides, as it is written and decoded. A service may quote it in a reply. */
export function secretsIn(url: string): string[] {
  const custom = customOptions(url);
  const values = [new URL(url).password, ...custom.map((part) => part.replace(/^[^=]*=?/, ''))];
  return values.flatMap((value) => [value, unescapeQuery(value)]);
}

/** A link that is safe to save: without a login, or the custom options that it has from `first`. */
export function hideSecrets(link: string, first: string): string {
  const secrets = customOptions(first).map((part) => unescapeQuery(part));
  const isSecret = (part: string) => secrets.includes(unescapeQuery(part));
  return mapOptions(withoutLogin(link), (part) => (isSecret(part) ? nameOf(part) + HIDDEN : part));
}

/** Undoes `hideSecrets`, but for the login, which is sent as a header. */
export function restoreSecrets(link: string, first: string): string {
  const hidden = (part: string) => unescapeQuery(nameOf(part)) + HIDDEN;
  const originals = new Map(customOptions(first).map((part) => [hidden(part), part]));
  return mapOptions(link, (part) => originals.get(unescapeQuery(part)) ?? part);
}

function mapOptions(url: string, change: (part: string) => string): string {
  const { address, query } = split(url);
  return address + (query && `?${query.slice(1).split('&').map(change).join('&')}`);
}

function nameOf(part: string): string {
  return part.replace(/=.*/s, '');
}

function customOptions(url: string): string[] {
  return split(url).query.slice(1).split('&').filter(isCustomOption);
}

function isCustomOption(part: string): boolean {
  return /^(?!\$|%24)./.test(part);
}
