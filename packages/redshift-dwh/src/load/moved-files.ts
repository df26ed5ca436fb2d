import { basename } from 'node:path';
import { sql } from '@lakekit/metadata/sql';
import type { LoadedFile } from '../plan/files.ts';
import { confirmMoves, MOVES, pairFiles } from '../plan/moves.ts';
import { drop } from '../plan/step.ts';
import { runStage } from './execute.ts';
import type { LandJob } from './land.ts';

/**
 * A log whose location has changed would count each of its rows twice. So a file that has the name
 * and the rows of one at an earlier location takes that one's place, and its id.
 *
 * @param elsewhere The landed files that lie outside the present location.
 */
export async function recogniseMoves(
  { session, context, delta, files }: LandJob,
  landed: readonly LoadedFile[],
  elsewhere: readonly LoadedFile[],
): Promise<{ files: readonly LoadedFile[]; replacedIds: number[] }> {
  const paths = new Map(files.map(({ url, key }) => [url, key || basename(url)]));
  const pairs = pairFiles(landed, paths, elsewhere);
  if (pairs.length === 0) return { files: landed, replacedIds: [] };
  const label = `comparing the files of ${delta.source.name}`;
  await runStage(session, { label, steps: confirmMoves(context, delta, pairs) });
  const { rows } = await session.run(sql`select "_moved_id", "_earlier_id" from ${MOVES}`);
  await session.run(drop(MOVES).sql);
  const earlierIds = new Map(rows.map(([id, earlierId]) => [Number(id), Number(earlierId)]));
  return {
    files: landed.map((file) => ({ ...file, id: earlierIds.get(file.id) ?? file.id })),
    replacedIds: [...earlierIds.values()],
  };
}
