import { scanCbsTable } from '@lakekit/odata-parquet';

export async function scan({ id, root }: { id: string; root: string }): Promise<number> {
  let rows = 0;
  for await (const batch of (await scanCbsTable(id, { root, odata: 'v4' })).batches) {
    rows += batch.numRows;
  }
  return rows;
}
