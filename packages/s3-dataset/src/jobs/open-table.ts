// The one place that knows the table formats.
import { isLakekitError } from '@lakekit/metadata';
import { optionName } from '@lakekit/metadata/internal/runtime';
import { DatasetError } from '../errors.ts';
import { openDataset, openForWriting } from '../format/hive/dataset.ts';
import { HiveTable, singleFileSnapshot } from '../format/hive/hive-table.ts';
import { findVersionHint } from '../format/iceberg/catalog/version-hint.ts';
import type { IcebergTable } from '../format/iceberg/iceberg-table.ts';
import type { ReadRequest, Snapshot, Table } from '../format/table.ts';
import type { ConvertOptions, StorageOptions, StoreOptions, WriteOptions } from '../options.ts';
import { hasParquetExtension } from '../store/file-names.ts';
import { type DatasetUrl, folderUrl, isGlueUrl, openStore } from '../store/open.ts';
import type { Store } from '../store/store.ts';

type OpenOptions = StoreOptions & StorageOptions & Pick<WriteOptions, 'tableFormat' | 'location'>;

/**
 * Opens a table for a job that changes it. It need not exist yet.
 *
 * @param listsAhead Saves a Hive dataset a round trip, and costs an Iceberg table a needless listing.
 */
export async function openTable(
  url: DatasetUrl,
  options: OpenOptions,
  listsAhead = false,
): Promise<Table> {
  const isNamed = isGlueUrl(url) || isMetadataFile(url);
  const dataset = isNamed ? undefined : await openForWriting(url, options);
  const hive = dataset && new HiveTable(dataset);
  if (listsAhead && options.tableFormat !== 'iceberg') hive?.listAhead();
  const iceberg = await findIceberg(url, options, dataset?.store);
  if (dataset && options.location !== undefined) {
    const problem = `Only a glue:// table takes ${optionName('location')}.`;
    throw new DatasetError('OPTION_INVALID', problem, 'Leave it out.');
  }
  if (!iceberg) return hive as HiveTable;
  if (options.tableFormat !== 'hive') return iceberg;
  const problem = `${iceberg.url} names an Iceberg table, not a Hive dataset.`;
  throw new DatasetError('OPTION_INVALID', problem, `Leave ${optionName('tableFormat')} out.`);
}

/** The Hive dataset at this URL, and the Iceberg table that is to take its place. */
export async function openForConversion(
  url: DatasetUrl,
  options: ConvertOptions,
): Promise<{ dataset: HiveTable; table: IcebergTable }> {
  const dataset = await openTable(url, options);
  if (!(dataset instanceof HiveTable)) {
    const problem = `${dataset.url} is an Iceberg table already.`;
    throw new DatasetError('OPTION_INVALID', problem, 'Nothing is left to convert.');
  }
  const target = { ...options, tableFormat: 'iceberg', location: dataset.url } as const;
  return { dataset, table: (await findIceberg(options.catalog ?? url, target)) as IcebergTable };
}

function isMetadataFile(url: DatasetUrl): boolean {
  return /\.metadata\.json(\.gz)?$/.test(String(url));
}

/** Iceberg's code is loaded only for a table that has this format, or is to get it. */
async function findIceberg(
  url: DatasetUrl,
  options: OpenOptions,
  folder?: Store,
): Promise<IcebergTable | undefined> {
  options.signal?.throwIfAborted();
  const load = async () => (await import('../format/iceberg/iceberg-table.ts')).IcebergTable;
  // An archive class suits data files, but every read needs the metadata.
  const access = { ...options, storageClass: undefined };
  if (isGlueUrl(url)) return (await load()).inGlue(String(url), access);
  if (isMetadataFile(url))
    return (await load()).ofMetadataFile(folderUrl(url).slice(0, -1), access);
  const store = folder && !options.storageClass ? folder : await openStore(folderUrl(url), access);
  const hint = await findVersionHint(store);
  if (hint === undefined && options.tableFormat !== 'iceberg') return undefined;
  return (await load()).inFolder(store, access, hint ?? 0);
}

/**
 * The present state of the table, the partition or the one Parquet file that the URL names.
 *
 * @param onOpened Called after the first replies, for work that can be done while the others come.
 */
export async function readSnapshot(
  url: DatasetUrl,
  options: StoreOptions,
  request: ReadRequest,
  onOpened?: () => void,
): Promise<Snapshot> {
  const isFileFirst = hasParquetExtension(String(url));
  const single = isFileFirst ? await singleFileSnapshot(url, options, request) : undefined;
  if (single) return single;
  const iceberg = await findIceberg(url, { ...options, tableFormat: undefined });
  onOpened?.();
  if (iceberg) return iceberg.snapshot(request);
  try {
    return await new HiveTable(await openDataset(url, options)).snapshot(request);
  } catch (error) {
    const isNoFolder =
      isLakekitError(error, 'DATASET_NOT_FOUND') || isLakekitError(error, 'URL_INVALID');
    const late = isNoFolder && !isFileFirst && (await singleFileSnapshot(url, options, request));
    if (!late) throw error;
    return late;
  }
}
