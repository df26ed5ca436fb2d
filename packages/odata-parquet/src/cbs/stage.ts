import { join } from 'node:path';
import { readFooter } from '@lakekit/metadata/parquet';
import { parquetCodec } from '../decode/pages.ts';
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
  const fileOf = (set: string) => join(work.staged, `${set}.parquet`);
  const to = (set: string) => ({ file: fileOf(set), compression: options.compression });
  const written = new Map<string, Written>();
  const sideSets = table.sets.filter((set) => set !== data && set !== UNTYPED);
  const dataSets = options.untyped && table.sets.includes(UNTYPED) ? [data, UNTYPED] : [data];
  const sidePages = Promise.all(sideSets.map((set) => table.pages(set)));
  const resumption = { key: table.revision, maxAgeMs: table.modified === '' ? 0 : Infinity };
  let resumedPages = 0;

  // All that describes the table comes first, so that the check after the last page covers it.
  const describing = Promise.all(dataSets.map((name) => describeDataSet(table, options, name)));
  const [sets] = await Promise.all([describing, sidePages]);
  for (const set of sets) {
    const download = { ...to(set.name), ...resumption, pages: join(work.pages, set.name) };
    const report = await downloadSet(table.session, set, download);
    resumedPages += report.resumedPages;
    written.set(set.name, report);
  }
  for (const set of sideSets) written.set(set, await writeSideSet(table, set, to(set)));
  const wide = await writeWide(table, fileOf(data), fileOf(WIDE), options);
  if (wide) written.set(WIDE, wide);
  const files = [...written].map(([set, report]) => writeSchema(work.staged, set, report));
  return { files: await Promise.all(files), resumedPages };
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
