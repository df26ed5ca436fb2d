import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { CommandContext } from '../cli-kit/context.ts';
import { readArrowStdin } from '../cli-kit/pipe.ts';
import { isLakekitError, MetadataError, messageOf } from '../errors.ts';
import type { Metadata } from '../schema/metadata.ts';
import { withoutNotes } from '../schema/scan-notes.ts';

const JSON_LINES = /\.(jsonl|ndjson|json)(\.gz)?$/i;
const OF_PG_INGEST = /\.(csv|tsv|txt|xlsx|zip)(\.gz)?$/i;

/** The schema of the Arrow stream on the standard input, once that has ended properly. */
export async function inferFromStdin(context: CommandContext): Promise<Metadata> {
  const { metadata, batches } = await readArrowStdin(context);
  for await (const _ of batches);
  return withoutNotes(metadata);
}

/** The schema of a JSON Lines file, by its name, or else of a Parquet file. */
export async function inferFromFile(path: string, signal: AbortSignal): Promise<Metadata> {
  if (OF_PG_INGEST.test(path)) {
    const remedy = `Use the pipe: pg-ingest scan ${path} --arrow | lakekit-metadata infer -`;
    throw new MetadataError('INPUT_INVALID', `${path} is not Parquet or JSON Lines.`, remedy);
  }
  const isJson = JSON_LINES.test(path);
  try {
    const metadata = await (isJson ? inferJsonLines(path, signal) : parquetSchema(path));
    if (metadata.columns.length === 0) throw new Error('it has no columns');
    const name = metadata.name || basename(path).replace(/\..*/, '');
    return metadata.with({ name, file_format: isJson ? 'jsonl' : 'parquet' });
  } catch (cause) {
    if (isLakekitError(cause) || signal.aborted) throw cause;
    const problem = `Cannot read ${path}: ${messageOf(cause)}.`;
    const remedy = 'Name a whole Parquet or JSON Lines file.';
    throw new MetadataError('FILE_UNREADABLE', problem, remedy, { cause });
  }
}

async function parquetSchema(path: string): Promise<Metadata> {
  const { readFooter } = await import('../parquet/index.ts');
  return (await readFooter(path)).metadata;
}

async function inferJsonLines(path: string, signal: AbortSignal): Promise<Metadata> {
  const { inferJson } = await import('../json/index.ts');
  const file = createReadStream(path, { signal, highWaterMark: 1024 * 1024 });
  // An error of either stream reaches the reader of the last one.
  const bytes = /\.gz$/i.test(path) ? pipeline(file, createGunzip(), () => {}) : file;
  return inferJson(bytes, { source: path });
}
