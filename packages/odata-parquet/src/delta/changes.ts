import { KeyReader, refuseNonObject } from '@lakekit/metadata/internal/json';
import { mapConcurrently, optionName } from '@lakekit/metadata/internal/runtime';
import type { JsonCursor } from '@lakekit/metadata/json/syntax';
import { type Body, readEnvelope } from '../decode/envelope.ts';
import { type Members, marksDeletion, membersOf } from '../decode/members.ts';
import { hasCode, ODataError, withRemedy } from '../errors.ts';
import type { ServiceClient } from '../fetch/client.ts';
import { showUrl } from '../fetch/urls.ts';
import { keyOfRow } from './entity-keys.ts';
import { fetchWholeRow, type TrackedSet } from './whole-rows.ts';

export const DELETED_COLUMN = '_deleted';
/** An added or removed relationship, which is no row of the set. */
const LINK_CONTEXT = /\$(link|deletedLink)"$/;

/** With one of these, an entry may be a deletion or a link. */
const CONTROL_KEY = /^@(odata\.)?(removed|context)$/;
const LIVE_ROW = `{"${DELETED_COLUMN}":false,`;

/** Turns the entries of a delta reply into whole rows that say whether they are deleted. */
export async function rowsOfChanges(
  client: ServiceClient,
  set: TrackedSet,
  page: Body,
): Promise<Uint8Array[]> {
  const rows: (Uint8Array | undefined)[] = [];
  const others: { at: number; entry: string }[] = [];
  const isPlainRow = plainRowTest(client, set);
  const liveRow = Buffer.from(LIVE_ROW);
  readEnvelope(page, {
    read(cursor) {
      const start = cursor.at;
      if (isPlainRow(cursor)) {
        rows.push(Buffer.concat([liveRow, cursor.bytes.subarray(start + 1, cursor.at)]));
      } else {
        others.push({ at: rows.length, entry: cursor.fork(start).readSource() });
        rows.push(undefined);
      }
    },
  });
  await mapConcurrently(others, client.concurrency, async ({ at, entry }) => {
    const row = await rowOfChange(client, set, entry);
    if (row !== undefined) rows[at] = Buffer.from(row);
  });
  return rows.filter((row) => row !== undefined);
}

/** The test moves past an entry, and tells from its keys alone whether it is a whole, live row. */
function plainRowTest(client: ServiceClient, set: TrackedSet): (cursor: JsonCursor) => boolean {
  const needed = new Set([...set.expected, ...set.key.map(({ name }) => name)]);
  const keys = new KeyReader((name) => ({
    isNeeded: needed.has(name),
    isControl: CONTROL_KEY.test(name),
  }));
  return (cursor) => {
    refuseNonObject(cursor);
    let missing = needed.size;
    let hasControl = false;
    for (let key = keys.first(cursor); key; key = keys.next(cursor, key)) {
      if (key.target.isNeeded) missing--;
      hasControl ||= key.target.isControl;
      cursor.skipValue();
    }
    return missing === 0 && !hasControl && mayBeWhole(set, client);
  };
}

async function rowOfChange(client: ServiceClient, set: TrackedSet, entry: string) {
  const members = membersOf(entry);
  if (LINK_CONTEXT.test(members.get('@odata.context') ?? members.get('@context') ?? '')) return;
  const key = keyOfRow(members, set.key);
  if (!key) {
    const names = set.key.map(({ name }) => name).join(', ');
    const problem = `${showUrl(set.url)} reports a change without its key (${names}).`;
    throw new ODataError('RESPONSE_INVALID', problem, `Add the key to ${optionName('select')}.`);
  }
  if ([...members].some(([name, value]) => marksDeletion(name, () => value)))
    return deletedRow(key);
  const whole = isWhole(members, set, client) ? entry : await fetchWholeRow(client, set, key);
  return whole === undefined ? deletedRow(key) : whole.replace('{', LIVE_ROW);
}

function isWhole(members: Members, set: TrackedSet, client: ServiceClient): boolean {
  const needed = [...set.expected, ...set.key.map(({ name }) => name)];
  return mayBeWhole(set, client) && needed.every((name) => members.has(name));
}

/** With no list of properties to go by, only the rows of a first run can be trusted. */
function mayBeWhole({ expected }: TrackedSet, client: ServiceClient): boolean {
  return expected.length > 0 || typeof client.options.delta !== 'string';
}

function deletedRow(key: Members): string {
  const members = [...key].map(([name, value]) => `${JSON.stringify(name)}:${value}`);
  return `{${members.join()},"${DELETED_COLUMN}":true}`;
}

export function missingDeltaLink(url: string): ODataError {
  const problem = `${showUrl(url)} ended with no delta link, so it does not track changes.`;
  const remedy = `Turn on change tracking for the table, or use its /delta address. Or leave out ${optionName('delta')}.`;
  return new ODataError('RESPONSE_INVALID', problem, remedy, { details: { url: showUrl(url) } });
}

/** For `catch`, around a read that starts from a delta link. */
export function explainExpiredLink(error: unknown): never {
  if (!hasCode(error, 'REQUEST_REFUSED') || !error.details.isExpired) throw error;
  const remedy = `The delta link has expired, and deletions since then are unknown. Start afresh with ${optionName('delta', true)} and no link, and overwrite the stored rows with the result.`;
  throw withRemedy(error, remedy, 'DELTA_EXPIRED');
}
