import { basename } from 'node:path';
import { sql } from '@lakekit/metadata/sql';
import type { LoadedFile } from '../plan/files.ts';
import { confirmMoves, MOVES, pairFiles, type Vanished } from '../plan/moves.ts';
import { drop } from '../plan/step.ts';
import { runStage } from './execute.ts';
import type { LandJob } from './land.ts';

/**
 * The rows of a log's file that is moved or renamed would count twice. So a file that looks like a
 * vanished one, and has the same rows, takes that one's place and its id.
 */
export async function recogniseMoves(
  { session, context, delta, files }: LandJob,
  landed: readonly LoadedFile[],
  vanished: Vanished,
): Promise<{ files: readonly LoadedFile[]; replacedIds: number[] }> {
  if (vanished.elsewhere.length + vanished.here.length === 0)
    return { files: landed, replacedIds: [] };
  const paths = new Map(files.map(({ url, key }) => [url, key || basename(url)]));
  const pairs = pairFiles(landed, paths, vanished);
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
