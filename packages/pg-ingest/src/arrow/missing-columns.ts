// A scan gives nulls for a column that its input lacks. It notes them, so that an upsert does not
// take them for corrections.
import type { Metadata, RunOptions } from '@lakekit/metadata';
import { type ScanNotes, withNotes } from '@lakekit/metadata/internal/schema';
import { RecordDecoder, RecordStream } from '@lakekit/metadata/json';
import type { Field, Survey } from '../infer/input-survey.ts';
import { readKeptLines, type TextFile } from '../input/lines.ts';

/** @param present The columns that the input has. An input with none has no rows either. */
export function withAbsent(metadata: Metadata, present: readonly string[]): Metadata {
  const absent = metadata.columnNames.filter((name) => !present.includes(name));
  return absent.length > 0 && present.length > 0 ? withNotes(metadata, { absent }) : metadata;
}

/** Files from before a column was added are left alone, as their rows never had a value for it. */
export function narrowFileIn(survey: Survey, fields: readonly Field[]): ScanNotes['narrowFile'] {
  const files = survey.files.filter(({ read, skipped }) => read > skipped);
  for (const { name, profile } of fields) {
    const first = files.findIndex(({ positions }) => positions.has(profile));
    const narrow = files.slice(first).find(({ positions }) => !positions.has(profile));
    if (first !== -1 && narrow) return { name: narrow.source.file.name, column: name };
  }
  return undefined;
}

/** The columns that some JSON record has. It stops reading once it has met them all. */
export async function keysIn(
  files: readonly TextFile[],
  metadata: Metadata,
  { signal }: RunOptions,
): Promise<string[]> {
  const decoder = new RecordDecoder(metadata, { ignoreKey: () => true });
  for (const file of files) {
    // Bad records are reported when the rows are read.
    const stream = new RecordStream(decoder, { source: file.name, onReject: () => {} });
    for await (const lines of readKeptLines(file, { signal })) {
      stream.push(lines);
      if (decoder.seenColumns.length === metadata.columns.length) return decoder.seenColumns;
      decoder.flush();
    }
    stream.end();
  }
  return decoder.seenColumns;
}
