import { join } from 'node:path';
import { readFooter } from '@lakekit/metadata/parquet';
import { parquetCodec } from '../decode/pages.ts';
import type { EntitySet } from '../read/entity-set.ts';
import { downloadSet, type Written, writeDurably } from '../write/parquet-file.ts';
import type { WorkFolder } from '../write/work-folder.ts';
import { describeDataSet } from './data-set.ts';
import type { CbsDownloadOptions } from './download.ts';
import type { DownloadedFile } from './manifest.ts';
import { pivotOf } from './scan.ts';
import { writeSideSet } from './side-sets.ts';
import type { CbsTable } from './table.ts';

const UNTYPED = 'UntypedDataSet';
const WIDE = 'Wide';

/** Writes the Parquet file and the schema file of each set into the staged folder. */
export async function stageSets(table: CbsTable, work: WorkFolder, options: CbsDownloadOptions) {
  const { data } = table.names;
  const sideSets = table.sets.filter((set) => set !== data && set !== UNTYPED);
  const dataSets = options.untyped && table.sets.includes(UNTYPED) ? [data, UNTYPED] : [data];
  // All that describes the table comes first, so that the check after the last page covers it.
  const [sets] = await Promise.all([
    Promise.all(dataSets.map((name) => describeDataSet(table, options, name))),
    ...sideSets.map((set) => table.pages(set)),
  ]);
  const figures = stageFigures(table, sets, work, options);
  const others = stageSideSets(table, sideSets, work, options);
  // Neither may still be writing when a failure has the folder removed.
  await Promise.allSettled([figures, others]);
  const { files, resumedPages } = await figures;
  return { files: [...files, ...(await others)], resumedPages };
}

function fileOf(work: WorkFolder, set: string): string {
  return join(work.staged, `${set}.parquet`);
}

async function stageFigures(
  table: CbsTable,
  sets: readonly EntitySet[],
  work: WorkFolder,
  options: CbsDownloadOptions,
) {
  const resumption = { key: table.revision, maxAgeMs: table.modified === '' ? 0 : Infinity };
  const files: DownloadedFile[] = [];
  let resumedPages = 0;
  for (const set of sets) {
    const places = { file: fileOf(work, set.name), pages: join(work.pages, set.name) };
    const download = { ...places, ...resumption, compression: options.compression };
    const report = await downloadSet(table.session, set, download);
    resumedPages += report.resumedPages;
    files.push(await writeSchema(work.staged, set.name, report));
  }
  const wide = await writeWide(table, fileOf(work, table.names.data), fileOf(work, WIDE), options);
  if (wide) files.push(await writeSchema(work.staged, WIDE, wide));
  return { files, resumedPages };
}

async function stageSideSets(
  table: CbsTable,
  sets: readonly string[],
  work: WorkFolder,
  { compression }: CbsDownloadOptions,
): Promise<DownloadedFile[]> {
  const files: DownloadedFile[] = [];
  for (const set of sets) {
    const written = await writeSideSet(table, set, { file: fileOf(work, set), compression });
    files.push(await writeSchema(work.staged, set, written));
  }
  return files;
}

async function writeWide(table: CbsTable, from: string, file: string, options: CbsDownloadOptions) {
  const pivot = await pivotOf(table, options);
  if (!pivot) return undefined;
  const parquet = await parquetCodec();
  const wide = await pivot(await parquet.scan(from), (await readFooter(from)).rows);
  const chunks = parquet.encodeStream(wide, { compression: options.compression });
  const bytes = await writeDurably(file, chunks);
  return { metadata: wide.metadata, rows: (await readFooter(file)).rows, bytes };
}

async function writeSchema(folder: string, set: string, written: Written): Promise<DownloadedFile> {
  const { metadata, rows, bytes } = written;
  const schemaFile = `${set}.schema.json`;
  await writeDurably(join(folder, schemaFile), metadata.toJson());
  return { set, file: `${set}.parquet`, schemaFile, rows, bytes };
}
