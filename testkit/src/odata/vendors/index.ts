import { type HttpStandIn, type Reply, type Request, startHttpStandIn } from '../http.ts';
import type { Row } from '../table.ts';
import { ChangeLog } from './changes.ts';
import { PROFILES, type Profile } from './profiles.ts';
import { Query, refusal } from './query.ts';
import { edmxOfSets, keyOf, type VendorSet, type VendorSets } from './sets.ts';
import { type SignInOptions, TokenIssuer } from './sign-in.ts';

export interface VendorOptions extends Partial<Profile> {
  /** Makes the service insist on a bearer token, which it hands out at `/token`. */
  readonly signIn?: SignInOptions;
  /** The origin in its links, as when it runs behind a proxy. */
  readonly linkOrigin?: string;
}

export interface VendorStandIn extends HttpStandIn {
  /** The service root. */
  readonly root: string;
  readonly issuer: TokenIssuer | undefined;
  /** Adds a row, or sets some properties of the one with its key, and tracks the change. */
  put(set: string, row: Row): void;
  remove(set: string, key: unknown): void;
  expireDeltaLinks(): void;
}

interface Service {
  readonly profile: Profile;
  readonly sets: VendorSets;
  readonly origin: string;
  readonly changes: ChangeLog;
}

const SESSION = 'SESSIONID=4f1c9a7e2b6d8035';
const NOT_FOUND = refusal(404, 'Resource not found.');

/** A company's OData service on loopback, which behaves as that vendor's does. */
export async function startVendorStandIn(
  vendor: keyof typeof PROFILES,
  sets: VendorSets,
  options: VendorOptions = {},
): Promise<VendorStandIn> {
  const profile: Profile = { ...PROFILES[vendor], ...options };
  const issuer = options.signIn && new TokenIssuer(options.signIn);
  const changes = new ChangeLog(profile);
  const server = await startHttpStandIn((request) => {
    if (issuer && request.url.pathname === '/token') return issuer.grant(request);
    if (issuer && !issuer.accepts(request)) {
      return refusal(401, `${request.headers.authorization} is invalid or has expired.`);
    }
    const origin = options.linkOrigin ?? request.url.origin;
    const reply = route(request, { profile, sets, origin, changes });
    return profile.hasSession ? inSession(request, reply) : reply;
  });
  return Object.assign(server, {
    root: server.url + profile.root,
    issuer,
    put: (set: string, row: Row) => changes.put(sets[set] as VendorSet, row),
    remove: (set: string, key: unknown) => changes.remove(sets[set] as VendorSet, key),
    expireDeltaLinks: () => changes.expireLinks(),
  });
}

function inSession({ url, headers }: Request, reply: Reply): Reply {
  if (headers.cookie?.includes(SESSION)) return reply;
  if (url.searchParams.has('$skip')) return refusal(403, 'There is no session.');
  return { ...reply, headers: { ...reply.headers, 'set-cookie': `${SESSION}; Path=/; HttpOnly` } };
}

function route(request: Request, service: Service): Reply {
  const { profile, sets } = service;
  const path = decodeURIComponent(request.url.pathname);
  if (!path.startsWith(`${profile.root}/`)) return NOT_FOUND;
  const resource = path.slice(profile.root.length + 1);
  if (resource === '$metadata') return { body: edmxOfSets(sets) };
  const shape = profile.keyAsSegment
    ? /^(\w+)(?:\/(?!delta$|\$)([^/]+))?(?:\/(.+))?$/
    : /^(\w+)(?:\('?(.+?)'?\))?(?:\/(.+))?$/;
  const [, name = '', key, rest] = shape.exec(resource) ?? [];
  if (!sets[name]) return NOT_FOUND;
  const query = new Query(request, name, service);
  if (key === undefined) return query.checkSelect() ?? serveSet(query, rest, service);
  if (rest === undefined) return query.checkSelect() ?? serveEntity(query, key);
  if (!query.set.children?.[rest]) return NOT_FOUND;
  return new Query(request, rest, service).page(query.childrenOf(key, rest));
}

function serveSet(query: Query, rest: string | undefined, { profile, changes }: Service): Reply {
  const { rows } = query.set;
  if (rest === '$count')
    return { body: String(Math.min(query.filter(rows).length, profile.countLimit ?? Infinity)) };
  if (rest === 'delta' && profile.delta === 'function') return changes.serve(query);
  if (rest !== undefined) return NOT_FOUND;
  const isTracked = query.prefers('odata.track-changes') || query.option('$deltatoken');
  return isTracked && profile.delta === 'preference' ? changes.serve(query) : query.page(rows);
}

function serveEntity(query: Query, key: string): Reply {
  const row = query.set.rows.find((each) => String(each[keyOf(query.set)]) === key);
  if (!row) return NOT_FOUND;
  const context = `${query.base}/$metadata#${query.name}/$entity`;
  return { body: JSON.stringify({ '@odata.context': context, ...query.present(row) }) };
}
