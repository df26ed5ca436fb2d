import { readFooter } from '@lakekit/metadata/parquet';
import { inFilesOf } from '../model/sources.ts';
import type { Column, Source } from '../model/warehouse.ts';
import { namesOf, TEXT } from '../model/warehouse.ts';
import type { FileShape } from '../plan/copy.ts';
import type { SourceFile, Store } from '../sources/store.ts';
import { isGzipped, textOf } from './content.ts';
import { headerOf } from './csv.ts';
import { CsvRecords } from './csv-records.ts';
import { slotsInHeader, slotsInSchema, unrelatedFile } from './match-columns.ts';
import { parquetFile } from './parquet.ts';
import { folderValuesOf } from './partitions.ts';

/** Reads a file's header or footer, so that Redshift's COPY by position matches by name. */
export async function shapeOf(source: Source, store: Store, file: SourceFile): Promise<FileShape> {
  const isParquet = source.format === 'parquet';
  const fields = await (isParquet ? parquetFields : textFields)(inFilesOf(source), store, file);
  const values = folderValuesOf(source, file);
  const inPath = isParquet
    ? namesOf(source.columns).filter((name) => values.has(name) && !namesOf(fields).includes(name))
    : source.inFolders;
  const constants = Object.fromEntries(inPath.map((name) => [name, values.get(name) ?? null]));
  return { gzip: isGzipped(source, file), fields, constants };
}

async function textFields(
  source: Source,
  store: Store,
  file: SourceFile,
): Promise<readonly Column[]> {
  const header =
    source.format === 'csv' && source.csv.header && (await readHeader(source, store, file));
  if (!header) return source.columns;
  const slots = slotsInHeader(source, header, file.url);
  return header.map((_, slot) => source.columns[slots.indexOf(slot)] ?? unused(slot, TEXT));
}

function unused(slot: number, type: Column['type']): Column {
  return { name: `_unused_${slot + 1}`, type, nullable: true };
}

async function readHeader(
  source: Source,
  store: Store,
  file: SourceFile,
): Promise<string[] | undefined> {
  let header: string[] | undefined;
  const records = new CsvRecords(file.url, source.csv, (record) => {
    header ??= headerOf(record, file.url);
  });
  for await (const chunk of textOf(source, store, { file })) {
    records.push(chunk);
    if (header) return header;
  }
  records.end();
  return header;
}

async function parquetFields(source: Source, store: Store, file: SourceFile): Promise<Column[]> {
  const { metadata } = await readFooter(parquetFile(store, { file }));
  const slots = slotsInSchema(source, metadata, file.url);
  if (slots.every((slot) => slot === -1)) throw unrelatedFile(source, file.url);
  return metadata.columns.map(({ dataType: type }, slot) => {
    const column = source.columns[slots.indexOf(slot)];
    return column
      ? { ...column, type: type.kind === 'null' ? column.type : type }
      : unused(slot, type);
  });
}
