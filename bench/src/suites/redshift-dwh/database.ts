import { type PostgresServer, queryPostgres } from '@lakekit/testkit';

const SPARKIFY_COLUMNS = {
  users: '*',
  artists: '*',
  songs: '*',
  '"time"': '*',
  songplays: 'start_time, user_id, level, session_id, location, user_agent, song_id, artist_id',
};

/** Puts the database into the state that a run starts from. */
export type Restore = () => Promise<void>;

let snapshots = 0;

const nameOf = ({ url }: PostgresServer) => new URL(url).pathname.slice(1);

/** Empties the database, and lets the server finish the writes of the run before. */
export async function reset({ url, superuserUrl }: PostgresServer): Promise<void> {
  await queryPostgres(url, 'drop schema public cascade; create schema public');
  await queryPostgres(superuserUrl, 'checkpoint');
}

/** Keeps the database as the night between two daily runs would leave it. */
export async function snapshot(postgres: PostgresServer): Promise<Restore> {
  const { url, superuserUrl } = postgres;
  const [own, kept] = [nameOf(postgres), `snapshot_${++snapshots}`];
  const copy = (from: string, to: string) =>
    queryPostgres(
      superuserUrl,
      `create database ${to} owner lakekit template ${from} strategy file_copy`,
    );
  await queryPostgres(url, 'vacuum analyze');
  await copy(own, kept);
  return async () => {
    await queryPostgres(superuserUrl, `drop database ${own} with (force)`);
    await copy(kept, own);
  };
}

/** Each table's number of rows and a sum of their hashes. */
export async function contentOf(
  { url }: PostgresServer,
  tables: Readonly<Record<string, string>> = SPARKIFY_COLUMNS,
): Promise<unknown> {
  const sums = Object.entries(tables).map(
    ([table, columns]) =>
      `(select count(*) || ' ' || sum(hash_record(r)) from (select ${columns} from ${table}) as r) as ${table}`,
  );
  return queryPostgres(url, `select ${sums}`);
}
