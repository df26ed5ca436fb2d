import { isValueError, locateError } from '../arrow/values/value-error.ts';
import { type LakekitError, MetadataError } from '../errors.ts';
import { END, JsonCursor, LINE_FEED } from './cursor.ts';
import type { RecordSink } from './record-decoder.ts';
import { JsonSyntaxError } from './syntax-error.ts';

const MAX_RECORD_BYTES = 64 * 1024 * 1024;
const LARGE_CHUNK_BYTES = 16 * 1024;
/** White space and closing brackets: a line that starts with one is part of an indented record. */
const CONTINUATIONS = Buffer.from(' \t}]');

export interface JsonRecord {
  /** Where it starts, counted from 1. */
  readonly line: number;
  /** As it was read, with no line end. A view of the input: copy it to keep it. */
  readonly bytes: Buffer;
}

export interface RecordStreamOptions {
  /** The name of the input, for errors. */
  readonly source?: string | undefined;
  /** A longer record stops the reading. Defaults to 64 MB. */
  readonly maxRecordBytes?: number | undefined;
  /** Called for each record that the sink took. */
  readonly onRecord?: ((record: JsonRecord) => void) | undefined;
  /** Called for a bad record, and the reading goes on. Without it the error is thrown. */
  readonly onReject?: ((record: JsonRecord, error: LakekitError) => void) | undefined;
}

/**
 * Feeds a sink from chunks that are cut anywhere. Records follow each other with any white space
 * between them, or none, which covers JSON Lines and indented objects.
 */
export class RecordStream {
  readonly #sink: RecordSink;
  readonly #options: RecordStreamOptions;
  readonly #limit: number;
  #pending: Uint8Array[] = [];
  #pendingBytes = 0;
  /** A record that was cut short is tried again at twice the bytes, which keeps the time linear. */
  #neededBytes = 3;
  #line = 1;
  #records = 0;
  #isAtStart = true;

  constructor(sink: RecordSink, options: RecordStreamOptions = {}) {
    this.#sink = sink;
    this.#options = options;
    this.#limit = options.maxRecordBytes ?? MAX_RECORD_BYTES;
  }

  /** How many records it has read, bad ones too. */
  get count(): number {
    return this.#records;
  }

  /** The chunk must not change afterwards. */
  push(chunk: Uint8Array): void {
    // Only the first lines are joined to a record that was cut short, so the rest is not copied.
    const split = this.#pendingBytes > 0 ? chunk.indexOf(LINE_FEED, this.#neededBytes) + 1 : 0;
    if (split > 0) this.#add(chunk.subarray(0, split));
    const end = Math.max(endOfWholeLines(chunk), split);
    if (split < end) this.#add(chunk.subarray(split, end));
    if (end < chunk.length) this.#keep(chunk.subarray(end));
  }

  #add(chunk: Uint8Array): void {
    this.#keep(chunk);
    if (this.#pendingBytes >= this.#neededBytes) this.#drain(false);
  }

  #keep(chunk: Uint8Array): void {
    this.#pending.push(chunk);
    this.#pendingBytes += chunk.length;
  }

  end(): void {
    this.#drain(true);
  }

  #drain(isLast: boolean): void {
    const bytes = this.#pending.length === 1 ? this.#pending[0] : undefined;
    const cursor = new JsonCursor(bytes ?? Buffer.concat(this.#pending), this.#line);
    if (this.#isAtStart) this.#skipByteOrderMark(cursor);
    while (cursor.peek() !== END && this.#readRecord(cursor, isLast));
    const rest = cursor.bytes.subarray(cursor.at);
    this.#line = cursor.line;
    this.#checkSize(rest.length, cursor.line);
    this.#pending = rest.length > 0 ? [rest] : [];
    this.#pendingBytes = rest.length;
    this.#neededBytes = Math.min(rest.length * 2, this.#limit + 1);
  }

  #skipByteOrderMark(cursor: JsonCursor): void {
    this.#isAtStart = false;
    const start = cursor.bytes.toString('hex', 0, 3);
    if (start === 'efbbbf') cursor.at = 3;
    if (!/^(fffe|feff|7b00|007b)/.test(start)) return;
    const problem = `${this.#where(1)}: The text is UTF-16.`;
    throw new MetadataError('SYNTAX_INVALID', problem, 'Save it as UTF-8.');
  }

  /** False if the record needs more bytes, and then the cursor is back at its start. */
  #readRecord(cursor: JsonCursor, isLast: boolean): boolean {
    const { at: start, line } = cursor;
    try {
      this.#sink.read(cursor);
    } catch (error) {
      const errorLine = cursor.line;
      Object.assign(cursor, { at: start, line, depth: 0 });
      return this.#reject(cursor, error, errorLine, isLast);
    }
    this.#records++;
    this.#checkSize(cursor.at - start, line);
    this.#options.onRecord?.({ line, bytes: cursor.bytes.subarray(start, cursor.at) });
    return true;
  }

  #reject(cursor: JsonCursor, error: unknown, errorLine: number, isLast: boolean): boolean {
    if (!isValueError(error) && !(error instanceof JsonSyntaxError)) throw error;
    const { at: start, line, bytes } = cursor;
    const { end: valueEnd, broken } = measureValue(cursor);
    if (broken?.isCutShort && !isLast) return false;
    const located = this.#locate(broken ?? error, line, errorLine);
    if (!this.#options.onReject) throw located;
    const end = broken ? endOfBrokenRecord(bytes, start) : valueEnd;
    if (end >= bytes.length - 1 && !isLast) return false;
    const record = bytes.subarray(start, bytes[end - 1] === 0x0d ? end - 1 : end);
    for (const byte of record) if (byte === LINE_FEED) cursor.line++;
    cursor.at = end;
    this.#records++;
    this.#options.onReject({ line, bytes: record }, located);
    return true;
  }

  #locate(error: LakekitError, line: number, errorLine: number): LakekitError {
    const details = { source: this.#options.source, line };
    if (isValueError(error)) {
      const located = locateError(error, this.#records + 1, this.#where(errorLine)) as LakekitError;
      Object.assign(located.details, details);
      return located;
    }
    const further = errorLine > line + 1 ? ` That is on line ${errorLine}.` : '';
    const problem = `${this.#where(line)}: ${error.problem}${further}`;
    return new MetadataError('SYNTAX_INVALID', problem, error.remedy, { details });
  }

  #checkSize(bytes: number, line: number): void {
    if (bytes <= this.#limit) return;
    const problem = `${this.#where(line)}: The record is longer than ${this.#limit} bytes.`;
    const remedy = 'Give one object for each row, with no [ ] around them.';
    const details = { source: this.#options.source, line };
    throw new MetadataError('INPUT_INVALID', problem, remedy, { details });
  }

  #where(line: number): string {
    const { source } = this.#options;
    return source === undefined ? `Line ${line}` : `${source}, line ${line}`;
  }
}

/**
 * The short last line of a large chunk waits for the rest of it. A record that is cut short takes
 * rare branches all through the reader, and V8 then compiles each of those functions again.
 */
function endOfWholeLines(chunk: Uint8Array): number {
  const end = chunk.lastIndexOf(LINE_FEED) + 1;
  return chunk.length >= LARGE_CHUNK_BYTES && end > chunk.length / 2 ? end : chunk.length;
}

function measureValue(cursor: JsonCursor): { end: number; broken?: JsonSyntaxError } {
  const probe = cursor.fork();
  try {
    probe.skipValue();
    return { end: probe.at };
  } catch (error) {
    return { end: probe.at, broken: error as JsonSyntaxError };
  }
}

/** The end of its line, or of the indented lines after it. */
function endOfBrokenRecord(bytes: Buffer, start: number): number {
  for (let end = start; ; end++) {
    end = bytes.indexOf(LINE_FEED, end);
    if (end < 0) return bytes.length;
    const next = bytes[end + 1];
    if (next === undefined || !CONTINUATIONS.includes(next)) return end;
  }
}
