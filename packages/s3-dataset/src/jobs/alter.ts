import { isLakekitError, type Metadata } from '@lakekit/metadata';
import { checkOptions } from '@lakekit/metadata/internal/runtime';
import type { RecordBatch } from 'apache-arrow';
import { preloadCodec } from '../codec/codec.ts';
import { DatasetError } from '../errors.ts';
import type { DataFile, Snapshot, WriteRequest } from '../format/table.ts';
import { NO_COLUMNS } from '../format/table-schema.ts';
import { type AlterOptions, alterShape } from '../options.ts';
import { conformBatches, renameBatch } from '../rows/convert.ts';
import { type Alteration, planAlteration } from '../rows/plan-alteration.ts';
import { inPartitionOrder, scanFiles } from '../rows/scan.ts';
import { Target } from '../rows/target.ts';
import type { DatasetUrl } from '../store/open.ts';
import { openTable } from './open-table.ts';
import { type ChangeReport, runChange } from './run-change.ts';

const FILES_AHEAD = 16;

/** Renames, retypes and drops columns in one commit. If any value would change, nothing does. */
export async function alterDataset(url: DatasetUrl, given: AlterOptions): Promise<ChangeReport> {
  const options: AlterOptions = checkOptions(alterShape, given, 'alterDataset');
  const { rename = {}, types = {}, drop = [] } = options;
  if (Object.keys(rename).length + Object.keys(types).length + drop.length === 0) {
    throw new DatasetError(
      'OPTION_INVALID',
      'Nothing is to be altered.',
      'Give rename, types or drop.',
    );
  }
  const table = await openTable(url, options);
  preloadCodec(url, options);
  const request: WriteRequest = { ...options, operation: 'alter', mustExist: true };
  return runChange(table, request, {}, async (snapshot) => {
    const alteration = planAlteration(snapshot.schema ?? NO_COLUMNS, options);
    const { renamed } = alteration;
    const schema = table.adapt(alteration.schema);
    return {
      schema,
      renamed,
      isRepeatable: true,
      async run(destination) {
        const target = new Target(snapshot, schema, destination, options);
        const outdated = await destination.outdatedFiles(renamed);
        const rows = alteredRows(snapshot, outdated, alteration, schema.metadata, target, options);
        await target.write(rows, { isRewrite: true });
        return target.finish(outdated);
      },
    };
  });
}

async function* alteredRows(
  snapshot: Snapshot,
  files: readonly DataFile[],
  { source, schema }: Alteration,
  final: Metadata,
  { codec }: Target,
  { signal }: AlterOptions,
): AsyncIterable<RecordBatch> {
  const renamed = source.mapColumns(({ name }) => ({
    name: schema.metadata.columnNames[source.columnNames.indexOf(name)] ?? name,
  }));
  async function* stored() {
    const scan = { snapshot, signal, codec, output: source, wantsAll: true, ahead: FILES_AHEAD };
    // Rows that come partition by partition need not wait in a temporary file.
    for await (const batch of scanFiles(scan, inPartitionOrder(files)))
      yield renameBatch(batch, renamed);
  }
  try {
    yield* conformBatches(stored(), renamed, final, schema.partitioning);
  } catch (cause) {
    if (!isLakekitError(cause, 'VALUE_INVALID')) throw cause;
    const problem = `A value of ${snapshot.url} does not fit its new type: ${cause.problem.replace(/^Row \d+, /, '')}`;
    const remedy = 'Nothing was changed. Choose a type that holds every value.';
    throw new DatasetError('SCHEMA_MISMATCH', problem, remedy, { cause });
  }
}
