import { readFooter } from '@lakekit/metadata/parquet';
import type { Column, Source } from '../model/warehouse.ts';
import { TEXT } from '../model/warehouse.ts';
import type { FileShape } from '../plan/copy.ts';
import type { SourceFile, Store } from '../sources/store.ts';
import { isGzipped, textOf } from './content.ts';
import { headerOf } from './csv.ts';
import { CsvRecords } from './csv-records.ts';
import { partitionValuesOf, slotsInHeader, slotsInSchema } from './match-columns.ts';
import { parquetFile } from './parquet.ts';

/** Reads a file's header or footer, so that Redshift's COPY by position matches by name. */
export async function shapeOf(source: Source, store: Store, file: SourceFile): Promise<FileShape> {
  if (source.format === 'parquet') return parquetShape(source, store, file);
  const plain = { gzip: isGzipped(source, file), fields: source.columns, constants: {} };
  const header =
    source.format === 'csv' && source.csv.header && (await readHeader(source, store, file));
  if (!header) return plain;
  const slots = slotsInHeader(source, header, file.url);
  const fields = header.map((_, slot) => source.columns[slots.indexOf(slot)] ?? unused(slot, TEXT));
  return { ...plain, fields };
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

async function parquetShape(source: Source, store: Store, file: SourceFile): Promise<FileShape> {
  const { metadata } = await readFooter(parquetFile(store, { file }));
  const slots = slotsInSchema(source, metadata, file.url);
  const fields = metadata.columns.map(({ dataType: type }, slot) => {
    const column = source.columns[slots.indexOf(slot)];
    return column
      ? { ...column, type: type.kind === 'null' ? column.type : type }
      : unused(slot, type);
  });
  const values = partitionValuesOf(file);
  const inPath = source.columns.filter(
    ({ name }, index) => slots[index] === -1 && values.has(name),
  );
  const constants = Object.fromEntries(inPath.map(({ name }) => [name, values.get(name) ?? null]));
  return { gzip: false, fields, constants };
}
