import { type PostgresServer, queryPostgres } from '@lakekit/testkit';

const SPARKIFY_COLUMNS = {
  users: '*',
  artists: '*',
  songs: '*',
  '"time"': '*',
  songplays: 'start_time, user_id, level, session_id, location, user_agent, song_id, artist_id',
};

/** Empties the database, and lets the server finish the writes of the run before. */
export async function reset({ url, superuserUrl }: PostgresServer): Promise<void> {
  await queryPostgres(url, 'drop schema public cascade; create schema public');
  await queryPostgres(superuserUrl, 'checkpoint');
}

/** Leaves the database as the night between two daily runs would. */
export async function settle({ url, superuserUrl }: PostgresServer): Promise<void> {
  await queryPostgres(url, 'vacuum analyze');
  await queryPostgres(superuserUrl, 'checkpoint');
}

/** Each table's number of rows and a sum of their hashes. */
export async function contentOf(
  { url }: PostgresServer,
  tables: Readonly<Record<string, string>> = SPARKIFY_COLUMNS,
): Promise<unknown> {
  const sums = Object.entries(tables).map(
    ([table, columns]) =>
      `(select count(*) || ' ' || sum(hashtext(r::text)) from (select ${columns} from ${table}) as r) as ${table}`,
  );
  return queryPostgres(url, `select ${sums}`);
}
