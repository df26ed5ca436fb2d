// A thread that only encodes loads this file, so nothing here may import Arrow or zod.

import { joinBytes } from '../../byte-view.ts';
import { withAnnotations } from '../footer/annotations.ts';
import { layOutRowGroup, MAGIC, parseTail, writeTail } from '../format/layout.ts';
import { withChecksums } from '../format/pages.ts';
import type { SchemaElement } from '../format/structs.ts';
import type { ParquetWasm } from '../wasm.ts';
import { encodeFailure } from './failure.ts';
import { declareInt96, type Int96Plan } from './int96-footer.ts';
import type { Compression } from './options.ts';

const CODECS = { snappy: 'SNAPPY', zstd: 'ZSTD', gzip: 'GZIP', none: 'UNCOMPRESSED' } as const;

/** One row group, checked and ready for parquet-wasm. Plain data, so a worker can be sent it. */
export interface Draft {
  /** An Arrow IPC stream, in a buffer of its own. */
  readonly ipc: Uint8Array;
  readonly rows: number;
  readonly compression: Compression;
  readonly statistics: boolean;
  /** The columns that get no dictionary. */
  readonly plainColumns: readonly string[];
  /** The schema, for the footer. */
  readonly note: { readonly key: string; readonly text: string };
  readonly fieldIds: readonly number[] | undefined;
  readonly int96?: Int96Plan | undefined;
  readonly parquetTypes: readonly unknown[];
}

/**
 * A whole file of one row group, or of none. parquet-wasm's own streaming is not used: it turns a
 * failed source into a short but valid file, and drops a batch of another schema.
 */
export function encodeDraft(wasm: ParquetWasm, draft: Draft): Uint8Array {
  try {
    const table = wasm.Table.fromIPCStream(draft.ipc);
    return seal(wasm.writeParquet(table, settingsFor(wasm, draft).build()), draft);
  } catch (cause) {
    throw encodeFailure(draft.rows, cause);
  }
}

function settingsFor(wasm: ParquetWasm, { rows, compression, statistics, plainColumns }: Draft) {
  let settings = new wasm.WriterPropertiesBuilder()
    .setCompression(wasm.Compression[CODECS[compression]])
    .setStatisticsEnabled(wasm.EnabledStatistics[statistics ? 'Chunk' : 'None'])
    .setMaxRowGroupSize(rows + 1);
  for (const name of plainColumns) settings = settings.setColumnDictionaryEnabled(name, false);
  return settings;
}

/** Checks that no row was lost, and adds the pages' checksums and the schema. */
function seal(file: Uint8Array, { rows, note, fieldIds, int96, parquetTypes }: Draft): Uint8Array {
  const written = parseTail('The new file', file);
  const footer = int96 ? declareInt96(written, int96) : written;
  const [group] = footer.rowGroups;
  if ((group?.rows ?? 0) !== rows) throw new Error(`parquet-wasm wrote ${group?.rows ?? 0}`);
  const stored = group?.columns.map(({ chunk }) => withChecksums(chunk, file)) ?? [];
  const chunks = stored.map(({ chunk }) => chunk);
  const schema = withAnnotations(footer.schema, parquetTypes);
  const tail = writeTail({
    ...footer,
    schema: fieldIds ? withFieldIds(schema, fieldIds) : schema,
    rowGroups: group ? [layOutRowGroup(chunks, rows, MAGIC.length)] : [],
    keyValues: [...(footer.keyValues ?? []), { key: note.key, value: Buffer.from(note.text) }],
  });
  return joinBytes([MAGIC, ...stored.flatMap(({ bytes }) => bytes), tail]);
}

/** The root and the repeated groups inside lists and maps are no fields, and get no id. */
function withFieldIds(schema: readonly SchemaElement[], ids: readonly number[]): SchemaElement[] {
  let next = 0;
  const numbered = schema.map((element, at) =>
    at === 0 || element.repetition === 'REPEATED' ? element : { ...element, fieldId: ids[next++] },
  );
  if (next !== ids.length) throw new Error(`there are ${ids.length} ids for ${next} fields`);
  return numbered;
}
