import { IngestError } from '../errors.ts';
import { BACKSLASH, CR, LF, SPACE, TAB } from './ascii.ts';
import { MAX_RECORD_BYTES, recordTooLarge } from './lines.ts';
import {
  BARE,
  ESCAPED_NULL,
  ESCAPED_QUOTE,
  HAS_NUL,
  QUOTED,
  Records,
  UNCLOSED_QUOTE,
} from './records.ts';

export interface Dialect {
  /** One ASCII character, or null for a file of one column. */
  readonly delimiter: string | null;
  readonly quote: string | null;
  /** Whether a backslash escapes the next character, as in mysqldump and COPY text. */
  readonly backslash: boolean;
  /** Whether spaces around a value, outside its quotes, are dropped. */
  readonly trim: boolean;
}

const NONE = -1;
/** The record goes on past the bytes at hand. */
const INCOMPLETE = -1;
/** The quote that starts the field is part of its text. */
const NOT_QUOTED = -2;
const MAX_FIELDS = 100_000;
const LETTER_N = 0x4e;
const UNESCAPED = Uint8Array.from({ length: 256 }, (_, byte) => byte);
for (const [letter, byte] of Object.entries({ 0: 0, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 })) {
  UNESCAPED[letter.charCodeAt(0)] = byte;
}

/**
 * RFC 4180, and what people save instead: any line end, and quotes that open only at the start of
 * a field. It makes no strings. A value that needs unescaping is written behind the input.
 */
export class Parser {
  readonly records = new Records();
  readonly #file: string;
  readonly #delimiter: number;
  readonly #quote: number;
  readonly #escape: number;
  readonly #spaces = new Uint8Array(256);
  /** The bytes that end a run of ordinary ones, outside quotes and inside. */
  readonly #bareStops = new Uint8Array(256);
  readonly #quotedStops = new Uint8Array(256);
  #length = 0;
  #scratch = 0;
  #isLast = false;
  #fields = 0;
  #fault = 0;
  #line = 1;
  /** Where the bytes start that the next `parse` sees again, and their line. */
  #keptFrom = 0;
  #keptLine = 1;

  constructor(dialect: Dialect, file: string) {
    this.#file = file;
    this.#delimiter = dialect.delimiter?.charCodeAt(0) ?? NONE;
    this.#quote = dialect.quote?.charCodeAt(0) ?? NONE;
    this.#escape = dialect.backslash ? BACKSLASH : NONE;
    for (const byte of [LF, CR, this.#escape, this.#delimiter]) this.#bareStops[byte] = 1;
    for (const byte of [LF, CR, this.#escape, this.#quote]) this.#quotedStops[byte] = 1;
    for (const byte of dialect.trim ? [SPACE, TAB] : []) this.#spaces[byte] = 1;
    this.#spaces[this.#delimiter] = 0;
  }

  get keptBytes(): number {
    return this.#length - this.#keptFrom;
  }

  /** The line after the last whole record. */
  get nextLine(): number {
    return this.#keptLine;
  }

  /** Takes whole lines, and gives the records that end in them. */
  parse(chunks: readonly Buffer[], isLast: boolean): Records {
    this.#fill(chunks, isLast);
    this.records.count = 0;
    this.#fields = 0;
    this.#line = this.#keptLine;
    this.#keptFrom = this.#parseRecords();
    if (this.keptBytes > MAX_RECORD_BYTES) throw this.#tooLarge(this.#keptLine);
    this.#markNuls();
    return this.records;
  }

  /** Takes the records from this one on out of the result. The next `parse` gives them again. */
  putBack(record: number): void {
    if (record === this.records.count) return;
    this.#keptFrom = this.records.starts[record] as number;
    this.#keptLine = this.records.lineOf(record);
    this.records.count = record;
  }

  #fill(chunks: readonly Buffer[], isLast: boolean): void {
    const old = this.records.bytes;
    const room = 2 * chunks.reduce((sum, chunk) => sum + chunk.length, this.keptBytes + 2);
    const bytes = room <= old.length ? old : Buffer.allocUnsafeSlow(room + (room >> 3));
    let length = old.copy(bytes, 0, this.#keptFrom, this.#length);
    for (const chunk of chunks) length += chunk.copy(bytes, length);
    // With a line end behind the input, no loop has to look out for its end.
    if (length > 0 && bytes[length - 1] !== LF && bytes[length - 1] !== CR) bytes[length++] = LF;
    bytes[length] = 0;
    this.records.bytes = bytes;
    this.#length = length;
    this.#scratch = length + 1;
    this.#isLast = isLast;
  }

  #parseRecords(): number {
    let at = 0;
    while (at < this.#length) {
      const line = this.#line;
      const first = this.#fields;
      this.#fault = 0;
      const end = this.#parseFields(at);
      if (end === INCOMPLETE) {
        this.#keptLine = line;
        return at;
      }
      this.#addRecord(at, end, line, first);
      at = end + (this.#isCrlf(end) ? 2 : 1);
      this.#line++;
    }
    this.#keptLine = this.#line;
    return at;
  }

  /** Returns where the record's line end is. */
  #parseFields(from: number): number {
    const { bytes } = this.records;
    const stops = this.#bareStops;
    const spaces = this.#spaces;
    const quote = this.#quote;
    const delimiter = this.#delimiter;
    const backslash = this.#escape;
    for (let at = from; ; at++) {
      while (spaces[bytes[at] as number] === 1) at++;
      const start = at;
      at = bytes[start] === quote ? this.#parseQuoted(start) : NOT_QUOTED;
      if (at === NOT_QUOTED) {
        at = start;
        while (stops[bytes[at] as number] === 0) at++;
        if (bytes[at] === backslash) at = this.#parseEscaped(start, at);
        else this.#addField(start, this.#trimEnd(start, at), BARE);
      }
      if (at === INCOMPLETE || bytes[at] !== delimiter) return at;
    }
  }

  #parseQuoted(opening: number): number {
    const { bytes } = this.records;
    const stops = this.#quotedStops;
    let isEscaped = false;
    let breaks = 0;
    let at = opening + 1;
    for (; ; at++) {
      while (stops[bytes[at] as number] === 0) at++;
      if (bytes[at] === this.#quote && bytes[at + 1] !== this.#quote) break;
      if (bytes[at] === this.#quote || bytes[at] === this.#escape) {
        isEscaped = true;
        at++;
      }
      if (bytes[at] === LF || (bytes[at] === CR && !this.#isCrlf(at))) breaks++;
      if (at + 1 < this.#length) continue;
      if (at - opening > MAX_RECORD_BYTES) throw this.#tooLarge(this.#line);
      return this.#isLast ? this.#giveUpQuote(UNCLOSED_QUOTE) : INCOMPLETE;
    }
    const closing = at++;
    while (this.#spaces[bytes[at] as number] === 1) at++;
    if (bytes[at] !== this.#delimiter && bytes[at] !== LF && bytes[at] !== CR) {
      if (bytes[closing - 1] === BACKSLASH) return this.#giveUpQuote(ESCAPED_QUOTE);
      return breaks > 0 ? this.#giveUpQuote(UNCLOSED_QUOTE) : NOT_QUOTED;
    }
    this.#line += breaks;
    if (isEscaped) this.#addUnescaped(opening + 1, closing, QUOTED);
    else this.#addField(opening + 1, closing, QUOTED);
    return at;
  }

  /** The record then ends with its line, so that one stray quote does not swallow good rows. */
  #giveUpQuote(fault: number): number {
    this.#fault ||= fault;
    return NOT_QUOTED;
  }

  /** A bare field, from its first backslash on. */
  #parseEscaped(start: number, from: number): number {
    const { bytes } = this.records;
    let at = from;
    while (bytes[at] === BACKSLASH) {
      at++;
      const isAtEnd = at + (this.#isCrlf(at) ? 2 : 1) >= this.#length;
      if (isAtEnd && !this.#isLast) return INCOMPLETE;
      if (isAtEnd) break;
      if (this.#isCrlf(at)) at++;
      if (bytes[at] === LF || bytes[at] === CR) this.#line++;
      at++;
      while (this.#bareStops[bytes[at] as number] === 0) at++;
    }
    const end = this.#trimEnd(start, at);
    const isNull = from === start && end === start + 2 && bytes[start + 1] === LETTER_N;
    if (isNull) this.#addField(start, start, ESCAPED_NULL);
    else this.#addUnescaped(start, end, BARE);
    return at;
  }

  #isCrlf(at: number): boolean {
    const { bytes } = this.records;
    return bytes[at] === CR && bytes[at + 1] === LF;
  }

  #trimEnd(start: number, end: number): number {
    const { bytes } = this.records;
    let at = end;
    while (at > start && this.#spaces[bytes[at - 1] as number] === 1) at--;
    return at;
  }

  #addUnescaped(start: number, end: number, kind: number): void {
    const { bytes } = this.records;
    const quote = kind === QUOTED ? this.#quote : NONE;
    let to = this.#scratch;
    for (let at = start; at < end; at++) {
      let byte = bytes[at] as number;
      if (byte === quote) at++;
      else if (byte === this.#escape && at + 1 < end) {
        byte = UNESCAPED[bytes[++at] as number] as number;
        if (byte === 0) this.#fault ||= HAS_NUL;
      }
      bytes[to++] = byte;
    }
    this.#addField(this.#scratch, to, kind);
    this.#scratch = to;
  }

  #addField(start: number, end: number, kind: number): void {
    const { records } = this;
    const field = this.#fields++;
    if (field === records.fieldStarts.length) this.#growFields();
    records.fieldStarts[field] = start;
    records.fieldEnds[field] = end;
    records.fieldKinds[field] = kind;
  }

  #growFields(): void {
    const { records } = this;
    const last = records.count - 1;
    const before = last < 0 ? 0 : (records.firstFields[last] as number) + records.widthOf(last);
    if (this.#fields - before > MAX_FIELDS) {
      const problem = `${this.#file}, line ${this.#line}, has more than ${MAX_FIELDS} fields.`;
      throw new IngestError('TABLE_TOO_WIDE', problem, 'Check its line ends and --delimiter.');
    }
    records.growFields();
  }

  #addRecord(start: number, end: number, line: number, firstField: number): void {
    if (end - start > MAX_RECORD_BYTES) throw this.#tooLarge(line);
    const { records } = this;
    const record = records.count++;
    records.set(record, start, end, line, firstField, this.#fields - firstField);
    records.faults[record] = this.#fault;
  }

  #markNuls(): void {
    const { bytes, ends, faults } = this.records;
    let record = 0;
    for (let at = bytes.indexOf(0); at < this.#keptFrom; at = bytes.indexOf(0, ends[record])) {
      while ((ends[record] as number) <= at) record++;
      faults[record] = HAS_NUL;
    }
  }

  #tooLarge(line: number): IngestError {
    return recordTooLarge(this.#file, `a record, from line ${line} on,`);
  }
}
