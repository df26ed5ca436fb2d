import { ingest, scanFile } from '@lakekit/pg-ingest';
import type { Timed } from '../../harness/contender.ts';
import { cellsOf, SHAPES } from './shapes.ts';

export function scan({ file }: { file: string }, timed: Timed) {
  return timed(async () => {
    const { metadata, batches } = await scanFile(file);
    let rows = 0;
    for await (const batch of batches) rows += batch.numRows;
    return { rows, columns: metadata.columns.length };
  });
}

export function loadObjects({ db, rows }: { db: string; rows: number }, timed: Timed) {
  const objects = Array.from(cellsOf(SHAPES.narrow, rows), ([id, kind, price, units]) => ({
    id: Number(id),
    kind,
    price,
    units: Number(units),
  }));
  return timed(async () => (await ingest(objects, { db, table: 't', raw: false })).inserted);
}
