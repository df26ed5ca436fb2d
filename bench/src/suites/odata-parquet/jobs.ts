import type { TableSource } from '@lakekit/metadata/arrow';
import {
  downloadCbsDataset,
  entitySetToParquet,
  getCbsTableInfo,
  scanCbsTable,
  scanEntitySet,
  searchCbsTables,
} from '@lakekit/odata-parquet';
import type { Timed } from '../../harness/contender.ts';

interface Args {
  readonly id: string;
  readonly root: string;
  readonly set?: string;
  readonly url: string;
  readonly out: string;
  readonly words: string;
  readonly options?: object;
}

export async function download({ id, root, out }: Args): Promise<boolean> {
  return (await downloadCbsDataset(id, { root, out })).skipped;
}

export async function countTable({ id, root }: Args): Promise<number | undefined> {
  return (await getCbsTableInfo(id, { root })).rows;
}

export async function search({ root, words }: Args): Promise<number> {
  return (await searchCbsTables(words, { root, odata: 'v4' })).length;
}

export async function toParquet({ url, out }: Args): Promise<void> {
  await entitySetToParquet(url, { out });
}

export async function scanTable(args: Args): Promise<number> {
  return countRows(await sourceOf(args));
}

export async function scanSet({ url }: Args): Promise<number> {
  return countRows(await scanEntitySet(url));
}

/** Times only what a worker does, on row groups that are ready for it. */
export async function onlyEncode(args: Args, timed: Timed): Promise<void> {
  const { loadParquetCodec } = await import('@lakekit/metadata/parquet');
  const { encodeDraft } = await import('@lakekit/metadata/parquet/draft');
  const wasm = await import('parquet-wasm');
  const codec = await loadParquetCodec(async () => wasm);
  const { metadata, batches } = await sourceOf(args);
  const all = [];
  for await (const batch of batches) all.push(batch);
  const drafts = [...codec.draft(metadata, all)];
  await timed(() => drafts.map((draft) => encodeDraft(wasm, draft)));
}

function sourceOf({ id, root, set, url, options }: Args): Promise<TableSource> {
  if (!set) return scanEntitySet(url);
  return scanCbsTable(id, { root, odata: set === 'Observations' ? 'v4' : 'v3', ...options });
}

async function countRows({ batches }: TableSource): Promise<number> {
  let rows = 0;
  for await (const batch of batches) rows += batch.numRows;
  return rows;
}
