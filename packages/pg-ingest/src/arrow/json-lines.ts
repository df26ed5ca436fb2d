import { type LakekitError, Metadata, printType } from '@lakekit/metadata';
import { decodeJson, JsonInference, type JsonRecord, RecordStream } from '@lakekit/metadata/json';
import { IngestError } from '../errors.ts';
import type { Rejects } from '../infer/rejects.ts';
import { summarizeFile } from '../infer/summary.ts';
import { passOver } from '../input/file.ts';
import { readKeptLines, type TextFile } from '../input/lines.ts';
import { reasonOfJsonError } from '../read/json-lines.ts';
import type { ReadOptions } from '../read/options.ts';
import { arrowTypeOf } from './column-types.ts';
import { keysIn, withAbsent } from './missing-columns.ts';
import type { FormatScan } from './scan-report.ts';

/** Keys keep their spelling, and what is nested becomes lists and structs. */
export async function scanJsonLines(
  files: readonly TextFile[],
  options: ReadOptions,
  declared: Metadata | undefined,
  rejects: Rejects,
): Promise<FormatScan> {
  // `[]` says that there are no records, whereas a failed export leaves no bytes at all.
  const empty = files.find(({ size, records }) => size === 0 && records === undefined);
  if (empty && files.length === 1 && !declared)
    throw new IngestError(
      'FILE_EMPTY',
      `${empty.name} is empty.`,
      'Check the export that made it.',
    );
  const counts = new Map<TextFile, number>();
  let whole = declared ?? (await inferSchema(files, options, rejects, counts));
  for (const [name, type] of Object.entries(options.types ?? {}))
    whole = whole.updateColumn(name, { type: arrowTypeOf(type) });
  const metadata = options.columns ? whole.select(options.columns) : whole;
  const ignoreKey = options.columns && (() => true);
  async function* batches() {
    const pass = passOver(files, 'converting', options);
    rejects.clear();
    for (const file of files) {
      const settings = { source: file.name, ignoreKey, onReject: rejecter(file, rejects) };
      yield* decodeJson(readKeptLines(file, pass), metadata, settings);
    }
  }
  const summarize = (file: TextFile) =>
    summarizeFile({
      source: { file, format: 'jsonl' },
      read: counts.get(file) ?? 0,
      skippedLines: [],
    });
  return {
    metadata: declared ? withAbsent(metadata, await keysIn(files, metadata, options)) : metadata,
    batches: batches(),
    files: files.map(summarize),
    columns: metadata.columns.map(({ name, type }) => ({ name, type, header: name, nullWords: 0 })),
    dateOrder: null,
    decimalMark: null,
  };
}

/** @param counts Gets the number of records in each file. */
async function inferSchema(
  files: readonly TextFile[],
  options: ReadOptions,
  rejects: Rejects,
  counts: Map<TextFile, number>,
): Promise<Metadata> {
  const inference = new JsonInference({ decimals: true });
  const pass = passOver(files, 'reading', options);
  for (const file of files) {
    const settings = { source: file.name, onReject: rejecter(file, rejects) };
    const stream = new RecordStream(inference, settings);
    for await (const lines of readKeptLines(file, pass)) stream.push(lines);
    stream.end();
    counts.set(file, stream.count);
  }
  return Metadata.fromDict({
    columns: inference.columns.map(({ name, type }) => ({ name, type: printType(type) })),
  });
}

/** Nothing if no row may be bad, so that the reader throws its own error. */
function rejecter({ name: file }: TextFile, rejects: Rejects) {
  if (rejects.max === 0) return undefined;
  return ({ line, bytes }: JsonRecord, error: LakekitError) => {
    const reason = reasonOfJsonError(error.problem);
    const place = { file, line, row: line, column: null, value: null };
    rejects.add({ ...place, reason, record: bytes.toString(), hasKey: false });
  };
}
