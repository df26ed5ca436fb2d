import { parseFilter } from '@lakekit/metadata/internal/filter';
import type { Snapshot } from '../format/table.ts';
import { NO_COLUMNS, type TableSchema } from '../format/table-schema.ts';
import type { ReadOptions } from '../options.ts';
import { type Selection, selectFiles } from '../rows/select-files.ts';
import type { DatasetUrl } from '../store/open.ts';
import { readSnapshot } from './open-table.ts';

/**
 * Opens a table for reading, and picks the files that the options' filters leave.
 *
 * @param wantsAll Whether all of each file will be read.
 */
export async function select(
  url: DatasetUrl,
  options: ReadOptions,
  wantsAll: boolean,
  onOpened?: () => void,
): Promise<Selection & { readonly snapshot: Snapshot; readonly schema: TableSchema }> {
  const filter = options.where === undefined ? undefined : parseFilter(options.where);
  const snapshot = await readSnapshot(url, options, { ...options, filter, wantsAll }, onOpened);
  const { schema = NO_COLUMNS } = snapshot;
  if (schema.metadata.columns.length === 0) return { snapshot, schema, files: [], predicates: [] };
  for (const name of options.columns ?? []) schema.metadata.requireColumn(name);
  return { snapshot, schema, ...(await selectFiles(snapshot, schema, options)) };
}
