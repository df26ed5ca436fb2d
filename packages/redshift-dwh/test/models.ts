import { readWarehouse } from '../src/index.ts';

export const sparkify = (await readWarehouse('sparkify')).definition;

/** A copy of a model, changed by `edit`. */
export function edited(model, edit) {
  const copy = structuredClone(model);
  edit(copy);
  return copy;
}

/** Sparkify with each user's level tracked, and each play tied to the version of its time. */
export const withHistory = edited(sparkify, ({ dimensions, facts }) => {
  const at = { from: 'ts', epoch: 'milliseconds' };
  Object.assign(dimensions.users, { rule: { history: at }, surrogateKey: 'user_key' });
  facts.songplays.columns.user_id = 'userid';
  facts.songplays.lookups.user = {
    dimension: 'users',
    on: { user_id: 'userid' },
    asOf: at,
    unmatched: 'fail',
  };
});

export function source(types, fields = {}) {
  const columns = Object.entries(types).map(([name, type]) => ({
    name,
    ...(typeof type === 'string' ? { type } : type),
  }));
  return { format: 'json', mode: 'log', metadata: { columns }, ...fields };
}

/** A model that only lands one source, called `rows`. */
export function landing(types, fields) {
  return { name: 'plain', sources: { rows: source(types, fields) } };
}

export function shop({ rule = { latest: 'at' }, unmatched = 'null', mode = 'log' } = {}) {
  const lookup = {
    dimension: 'item',
    on: { sku: 'sku' },
    unmatched,
    ...(rule.history && { asOf: 'at' }),
  };
  return {
    name: 'shop',
    sources: {
      items: source({ sku: 'string', label: 'string', at: 'int32' }, { mode }),
      sales: source(
        { id: 'int32', sku: 'string', at: 'int32', amount: 'decimal128(8,2)' },
        { mode, optional: ['at', 'amount'] },
      ),
    },
    dimensions: {
      item: {
        source: 'items',
        key: ['sku'],
        surrogateKey: 'item_key',
        rule,
        columns: { sku: 'sku', label: 'label' },
      },
    },
    facts: {
      sale: {
        source: 'sales',
        grain: ['id'],
        surrogateKey: 'sale_key',
        columns: { id: 'id' },
        measures: { amount: 'amount' },
        lookups: { item: lookup },
      },
    },
  };
}

export function play(fields = {}) {
  const who = { userId: '7', firstName: 'Ada', lastName: 'Reed', gender: 'F', level: 'free' };
  const what = { page: 'NextSong', artist: 'Band', song: 'Tune', length: 200 };
  return {
    ...who,
    ...what,
    sessionId: 1,
    location: 'Here',
    userAgent: 'Agent',
    ts: 1_541_105_830_796,
    ...fields,
  };
}

export function song(fields = {}) {
  return {
    song_id: 'S1',
    title: 'Tune',
    artist_id: 'A1',
    artist_name: 'Band',
    duration: 200,
    year: 1999,
    ...fields,
  };
}

/** Every table of Sparkify, less the surrogate keys, which depend on the order of arrival. */
export async function sparkifyContent({ rows }, users = '*') {
  const plays = 'start_time, user_id, level, session_id, location, user_agent, song_id, artist_id';
  const tables = { users, artists: '*', songs: '*', '"time"': '*', songplays: plays };
  const content = {};
  for (const [table, columns] of Object.entries(tables)) {
    content[table] = (await rows(`select ${columns} from ${table}`)).sort();
  }
  return content;
}

export const countsOf = ({ tables }) =>
  Object.fromEntries(tables.map(({ name, rows }) => [name, rows]));
export const changesOf = ({ tables }) =>
  tables.reduce((sum, one) => sum + one.inserted + one.updated + one.deleted, 0);

export const item = (sku, label, at = 1) => ({ sku, label, at });
export const SALES =
  'select s.id, i.label from sale s left join item i on i.item_key = s.item_key order by 1';
