import { CopyOutput, SMALL_FIELD_BYTES } from '@lakekit/metadata/sql';
import { type Convert, createConverter, MISSING, NOT_NULLABLE } from '../convert/converter.ts';
import type { SurveyedFile } from '../infer/survey.ts';
import type { Column } from '../plan/columns.ts';
import type { Plan } from '../plan/plan.ts';
import { BACKSLASH, LF, TAB } from '../read/ascii.ts';
import type { PassOptions } from '../read/file.ts';
import { BARE, ESCAPED_NULL, QUOTED, type Records } from '../read/records.ts';
import type { Rows } from '../read/rows.ts';
import { foldingOf, type KeyFilter } from './key-filter.ts';
import { badRecord, type Rejects } from './rejects.ts';

const LETTER_N = 0x4e;
const MIN_CHUNK_BYTES = 32 * 1024;

export interface EncodeOptions extends PassOptions {
  /** Whether each line ends in its row's number. */
  readonly isNumbered: boolean;
  readonly rejects: Rejects;
  readonly keys: KeyFilter | undefined;
}

/** The rows of all the files as COPY text. Every chunk ends at the end of a line. */
export async function* encodeRows(
  files: readonly SurveyedFile[],
  plan: Plan,
  options: EncodeOptions,
): AsyncGenerator<Uint8Array> {
  for (const file of files) {
    const encoder = new RowEncoder(file, plan, options);
    for await (const rows of file.source.rows(options)) yield encoder.encode(rows);
  }
}

/** Each chunk costs a write to the socket, so those of small files go together. */
export async function* coalesce(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let waiting: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    waiting.push(chunk);
    bytes += chunk.length;
    if (bytes < MIN_CHUNK_BYTES) continue;
    yield waiting.length === 1 ? chunk : Buffer.concat(waiting);
    waiting = [];
    bytes = 0;
  }
  yield Buffer.concat(waiting);
}

export function writeNull(out: CopyOutput): void {
  out.byte(BACKSLASH);
  out.byte(LETTER_N);
}

/** How one field of a file's records is written. */
class FieldEncoder {
  readonly column: Column;
  readonly position: number;
  /** Only for a part of the key. */
  readonly folding: Uint8Array | undefined;
  readonly #convert: Convert | undefined;
  /** The kind of an empty field that is null in a text column too. */
  readonly #nullKind: number;
  readonly #isText: boolean;
  /** Whether a JSON string, which has lost its quotes, needs them back. */
  readonly #quotesStrings: boolean;

  constructor(column: Column, file: SurveyedFile, isKey: boolean) {
    this.folding = isKey ? foldingOf(column) : undefined;
    this.column = column;
    this.position = file.positions.get(column.field.profile) ?? 2 ** 30 - 1;
    this.#convert = column.isVerbatim ? undefined : createConverter(column.conversion);
    this.#nullKind = file.source.format === 'csv' ? BARE : ESCAPED_NULL;
    this.#isText = column.conversion.type.kind === 'text';
    this.#quotesStrings = file.source.format === 'jsonl' && /^jsonb?$/.test(column.baseType);
  }

  /** Gives what is wrong with the value, if anything. */
  write(records: Records, record: number, out: CopyOutput): string | undefined {
    if (this.position >= (records.widths[record] as number)) return this.#writeNull(out);
    const field = (records.firstFields[record] as number) + this.position;
    const start = records.fieldStarts[field] as number;
    const end = records.fieldEnds[field] as number;
    if (this.#quotesStrings && records.fieldKinds[field] === QUOTED) {
      out.text(JSON.stringify(records.cell(record, this.position)));
      return undefined;
    }
    if (start === end) {
      const kind = records.fieldKinds[field];
      if (!this.#isText || kind === ESCAPED_NULL || kind === this.#nullKind)
        return this.#writeNull(out);
    }
    if (this.#convert === undefined) {
      out.escaped(records.bytes, start, end);
      return undefined;
    }
    out.reserve(end - start + SMALL_FIELD_BYTES);
    const problem = this.#convert(records.bytes, start, end, out);
    return problem === MISSING ? this.#writeNull(out) : problem;
  }

  #writeNull(out: CopyOutput): string | undefined {
    out.reserve(SMALL_FIELD_BYTES);
    writeNull(out);
    return this.column.nullable ? undefined : NOT_NULLABLE;
  }
}

class RowEncoder {
  readonly #file: SurveyedFile;
  readonly #plan: Plan;
  readonly #options: EncodeOptions;
  readonly #fields: readonly FieldEncoder[];

  constructor(file: SurveyedFile, plan: Plan, options: EncodeOptions) {
    this.#file = file;
    this.#plan = plan;
    this.#options = options;
    this.#fields = plan.columns.map(
      (column) =>
        new FieldEncoder(column, file, options.keys !== undefined && plan.key.includes(column)),
    );
  }

  encode(rows: Rows): Uint8Array {
    const { records, data, count } = rows;
    const size =
      (records.ends[records.count - 1] ?? 0) + count * (this.#options.isNumbered ? 12 : 4);
    const out = new CopyOutput(size + SMALL_FIELD_BYTES);
    for (const aside of rows.asides) {
      if (aside.role === 'bad') this.#options.rejects.add(badRecord(this.#file, rows, aside));
    }
    for (let row = 0; row < count; row++) this.#writeRow(records, data[row] as number, out);
    return out.finish();
  }

  #writeRow(records: Records, record: number, out: CopyOutput): void {
    const { keys } = this.#options;
    const fields = this.#fields;
    const start = out.length;
    for (let slot = 0; slot < fields.length; slot++) {
      const field = fields[slot] as FieldEncoder;
      const from = out.length;
      const problem = field.write(records, record, out);
      if (problem !== undefined) {
        keys?.endRow(false);
        out.length = start;
        this.#reject(records, record, field, problem, out);
        return;
      }
      if (field.folding) keys?.addValue(out.bytes, from, out.length, field.folding);
      out.byte(TAB);
    }
    keys?.endRow(true);
    out.reserve(SMALL_FIELD_BYTES);
    if (this.#options.isNumbered) out.integer(this.#file.lineOffset + records.lineOf(record));
    else out.length--;
    out.byte(LF);
  }

  #reject(
    records: Records,
    record: number,
    field: FieldEncoder,
    reason: string,
    out: CopyOutput,
  ): void {
    const line = records.lineOf(record);
    const row = this.#file.lineOffset + line;
    this.#options.rejects.add({
      file: this.#file.source.file.name,
      line,
      column: field.column.name,
      value: records.cell(record, field.position),
      reason,
      record: records.textOf(record),
      row,
      hasKey: this.#plan.missing !== 'keep' && this.#writeKey(records, record, row, out),
    });
  }

  /** Stages a bad row's key under a negative number, so that its stored row is not taken for missing. */
  #writeKey(records: Records, record: number, row: number, out: CopyOutput): boolean {
    const start = out.length;
    for (const field of this.#fields) {
      out.reserve(SMALL_FIELD_BYTES);
      if (!this.#plan.key.includes(field.column)) writeNull(out);
      else if (field.write(records, record, out) !== undefined) {
        out.length = start;
        return false;
      }
      out.byte(TAB);
    }
    out.integer(-row);
    out.byte(LF);
    return true;
  }
}
