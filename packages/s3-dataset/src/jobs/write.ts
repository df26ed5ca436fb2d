import type { Metadata } from '@lakekit/metadata';
import type { TableInput } from '@lakekit/metadata/arrow';
import { awaitedLater, checkOptions, unlessAborted } from '@lakekit/metadata/internal/runtime';
import { preloadCodec } from '../codec/codec.ts';
import type { WriteMode } from '../modes.ts';
import { type WriteOptions, writeShape } from '../options.ts';
import { rowsToAppend } from '../rows/appended-deletions.ts';
import { conformBatches } from '../rows/convert.ts';
import { closeInput, heldArrowBytes, type Input, prepareInput } from '../rows/input.ts';
import type { KeyedResult } from '../rows/keyed-write.ts';
import { modeOf, withImpliedMode } from '../rows/plan-key.ts';
import { Replay } from '../rows/replay.ts';
import type { FilesReport } from '../rows/target.ts';
import type { DatasetUrl } from '../store/open.ts';
import { openTable } from './open-table.ts';
import { planEmptyWrite, planWrite, type WriteRun } from './plan-write.ts';
import { type ChangeReport, runChange } from './run-change.ts';

export interface WriteReport extends ChangeReport {
  readonly mode: WriteMode;
  /** How many rows of the input were stored. An upsert stores at most one of each key. */
  readonly rows: number;
  /** How many stored rows `deletedWhen` removed. */
  readonly deletedRows: number;
}

/** Writes rows to a dataset, all of them or none. */
export async function writeDataset(
  url: DatasetUrl,
  data: TableInput | PromiseLike<TableInput>,
  given?: WriteOptions,
): Promise<WriteReport> {
  let prepared: Promise<Input> | undefined;
  let replay: Replay | undefined;
  let signal: AbortSignal | undefined;
  // A promise that fails while the dataset is being listed is reported in its turn.
  const pending = awaitedLater(Promise.resolve(data));
  try {
    const options = withImpliedMode(checkOptions(writeShape, given, 'writeDataset'));
    signal = options.signal;
    const mode = modeOf(options);
    // An upsert of an Iceberg table lists nothing.
    const table = await openTable(url, options, mode !== 'upsert');
    void awaitedLater(pending.then((input) => preloadCodec(url, options, heldArrowBytes(input))));
    const unchanged = { mode, rows: 0, deletedRows: 0 };
    return await runChange(table, { ...options, operation: mode }, unchanged, async (snapshot) => {
      prepared ??= prepareInput(pending, snapshot.schema, options);
      const input = await unlessAborted(prepared, signal);
      const job = { table, snapshot, incoming: input, options };
      if (input.isEmpty) return planEmptyWrite(job, unchanged);
      const plan = await planWrite(job, async (run) => ({
        mode,
        ...(await writeRows(run, input, replay)),
      }));
      if (plan.readsKeys || input.isInMemory)
        replay ??= new Replay(input.batches, input.isInMemory);
      return { ...plan, isRepeatable: replay !== undefined, isStreamed: !input.isInMemory };
    });
  } finally {
    await unlessAborted(closeInput(prepared ?? pending), signal).catch(() => {});
    await replay?.close();
  }
}

async function writeRows(
  { schema, target, keyed }: WriteRun,
  input: Input,
  replay: Replay | undefined,
): Promise<KeyedResult & FilesReport> {
  const { isInMemory } = input;
  const read = (columns: Metadata) =>
    conformBatches(replay?.read() ?? input.batches, input.columns, columns, schema.partitioning, {
      canEvolve: true,
    });
  if (!keyed) {
    const rows = await target.write(rowsToAppend(schema, input, read), { isInMemory });
    return { rows, deletedRows: 0, ...(await target.finishWidening(await target.replacedFiles())) };
  }
  const isOrdered = () => !input.notes.isUnordered;
  for await (const batch of read(keyed.decisive)) keyed.add(batch, isOrdered);
  await keyed.search();
  const counts = await keyed.write(read(keyed.columns), keyed.index.winners(), isInMemory);
  const removed = [...keyed.holders, ...(await target.replacedFiles())];
  return { ...counts, ...(await target.finishWidening(removed)) };
}
