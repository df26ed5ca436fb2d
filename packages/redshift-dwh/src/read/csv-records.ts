import { WarehouseError } from '../errors.ts';
import type { Source } from '../model/warehouse.ts';

const LF = 0x0a;
const CR = 0x0d;
const INCOMPLETE = -1;
/** Redshift's limit on one row. */
export const MAX_ROW_BYTES = 4 * 1024 * 1024;

/** One record. It is valid only during the call that it is passed to. */
export interface CsvRecord {
  line: number;
  count: number;
  /** Each field's bytes, without its quotes, are `buffers[i]` from `starts[i]` up to `ends[i]`. */
  readonly buffers: Buffer[];
  readonly starts: number[];
  readonly ends: number[];
}

/** Cuts UTF-8 chunks into records by the rules of Redshift's COPY, and skips blank lines. */
export class CsvRecords {
  readonly #url: string;
  readonly #delimiter: number;
  readonly #quote: number;
  readonly #take: (record: CsvRecord) => void;
  readonly #record: CsvRecord = { line: 1, count: 0, buffers: [], starts: [], ends: [] };
  #rest: Buffer = Buffer.alloc(0);
  #quotedLines = 0;
  #isAtStart = true;

  constructor(url: string, { delimiter, quote }: Source['csv'], take: (record: CsvRecord) => void) {
    this.#url = url;
    this.#delimiter = delimiter.charCodeAt(0);
    this.#quote = quote.charCodeAt(0);
    this.#take = take;
  }

  push(chunk: Uint8Array): void {
    this.#drain(Buffer.concat([this.#rest, chunk]));
    if (this.#rest.length > MAX_ROW_BYTES) throw this.#unclosed('The row is longer than 4 MB.');
  }

  end(): void {
    this.#drain(Buffer.concat([this.#rest, Buffer.of(LF)]));
    if (this.#rest.length > 0) throw this.#unclosed('A quote is never closed.');
  }

  #drain(bytes: Buffer): void {
    let at = this.#isAtStart ? this.#skipByteOrderMark(bytes) : 0;
    const record = this.#record;
    while (at < bytes.length) {
      const next = this.#scanRecord(bytes, at);
      if (next === INCOMPLETE) break;
      const isBlank = next - at <= 2 && (bytes[at] === LF || bytes[at] === CR);
      if (!isBlank) this.#take(record);
      record.line += 1 + this.#quotedLines;
      at = next;
    }
    this.#isAtStart &&= at === 0;
    this.#rest = bytes.subarray(at);
  }

  #skipByteOrderMark(bytes: Buffer): number {
    const start = bytes.toString('hex', 0, 3);
    if (/^(fffe|feff)/.test(start)) throw this.#invalid('The text is UTF-16.', 'Save it as UTF-8.');
    return start === 'efbbbf' ? 3 : 0;
  }

  /** Returns where the next record starts. */
  #scanRecord(bytes: Buffer, start: number): number {
    this.#record.count = 0;
    this.#quotedLines = 0;
    for (let at = start; ; at++) {
      at = bytes[at] === this.#quote ? this.#scanQuoted(bytes, at) : this.#scanPlain(bytes, at);
      if (at === INCOMPLETE || at >= bytes.length) return INCOMPLETE;
      if (bytes[at] !== this.#delimiter) return this.#passLineEnd(bytes, at);
    }
  }

  #passLineEnd(bytes: Buffer, at: number): number {
    if (bytes[at] === LF) return at + 1;
    if (bytes[at] !== CR) {
      throw this.#invalid(
        'A quoted field has text after its closing quote.',
        'Double each quote inside it.',
      );
    }
    if (at + 1 === bytes.length) return INCOMPLETE;
    if (bytes[at + 1] === LF) return at + 2;
    throw this.#invalid('A carriage return stands alone.', 'End the lines with LF or CRLF.');
  }

  #scanPlain(bytes: Buffer, start: number): number {
    const delimiter = this.#delimiter;
    let at = start;
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === delimiter || byte === LF || byte === CR) break;
    }
    this.#addField(bytes, start, at);
    return at;
  }

  #scanQuoted(bytes: Buffer, opening: number): number {
    const quote = this.#quote;
    let hasDoubled = false;
    for (let at = opening + 1; at < bytes.length; at++) {
      if (bytes[at] === LF) this.#quotedLines++;
      if (bytes[at] !== quote) continue;
      if (bytes[at + 1] === quote) {
        hasDoubled = true;
        at++;
        continue;
      }
      if (hasDoubled) this.#addUndoubled(bytes, opening + 1, at);
      else this.#addField(bytes, opening + 1, at);
      return at + 1;
    }
    return INCOMPLETE;
  }

  #addUndoubled(bytes: Buffer, start: number, end: number): void {
    const field = Buffer.allocUnsafe(end - start);
    let length = 0;
    for (let at = start; at < end; at += bytes[at] === this.#quote ? 2 : 1) {
      field[length++] = bytes[at] as number;
    }
    this.#addField(field, 0, length);
  }

  #addField(bytes: Buffer, start: number, end: number): void {
    const record = this.#record;
    record.buffers[record.count] = bytes;
    record.starts[record.count] = start;
    record.ends[record.count++] = end;
  }

  #unclosed(problem: string): WarehouseError {
    return this.#invalid(
      problem,
      'Look for a field that starts with a quote and does not end with one.',
    );
  }

  #invalid(problem: string, remedy: string): WarehouseError {
    const details = { file: this.#url, line: this.#record.line };
    return new WarehouseError(
      'LOAD_FAILED',
      `${this.#url}, line ${details.line}: ${problem}`,
      remedy,
      { details },
    );
  }
}

export function fieldTexts({ count, buffers, starts, ends }: CsvRecord): string[] {
  return buffers
    .slice(0, count)
    .map((bytes, slot) => bytes.toString('utf8', starts[slot], ends[slot]));
}
