import { IngestError } from '../errors.ts';
import { MAX_RECORD_BYTES, recordTooLarge } from '../input/lines.ts';
import {
  BACKSLASH,
  byteSet,
  CR,
  DOUBLE_QUOTE,
  LF,
  SPACE,
  TAB,
  UNESCAPED,
} from '../values/ascii.ts';
import { copyWords, findStop, repeatByte } from '../values/byte-scan.ts';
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
  readonly #spaces: Uint8Array;
  /** A field that starts or ends with one of these is more than its bytes. */
  readonly #edges: Uint8Array;
  /** For `findStop`. A line feed stands in for what the dialect lacks. */
  readonly #delimiters: number;
  readonly #quotes: number;
  readonly #escapes: number;
  /** What a bare field may hold that COPY's CSV reads otherwise. */
  readonly #specials: number;
  /** Of the record being read. See `Records.arePlain`. */
  #isPlain = true;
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
    this.#delimiters = repeatByte(dialect.delimiter?.charCodeAt(0) ?? LF);
    this.#quotes = repeatByte(dialect.quote?.charCodeAt(0) ?? LF);
    this.#escapes = repeatByte(dialect.backslash ? BACKSLASH : LF);
    this.#specials = repeatByte(dialect.backslash ? BACKSLASH : DOUBLE_QUOTE);
    const spaces = (dialect.trim ? [SPACE, TAB] : []).filter((byte) => byte !== this.#delimiter);
    this.#spaces = byteSet(spaces);
    this.#edges = byteSet([...spaces, this.#quote]);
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
    this.#length = this.records.refill(this.#keptFrom, this.#length, chunks);
    this.#scratch = this.#length + 1;
    this.#isLast = isLast;
    this.records.fieldKinds.fill(BARE, 0, this.#fields);
    this.#fields = 0;
    this.#line = this.#keptLine;
    this.#keptFrom = this.#parseRecords();
    if (this.keptBytes > MAX_RECORD_BYTES) throw this.#tooLarge(this.#keptLine);
    this.records.markNuls(this.#keptFrom);
    return this.records;
  }

  /** Takes the records from this one on out of the result. The next `parse` gives them again. */
  putBack(record: number): void {
    if (record === this.records.count) return;
    this.#keptFrom = this.records.starts[record] as number;
    this.#keptLine = this.records.lineOf(record);
    this.records.count = record;
  }

  #parseRecords(): number {
    let at = 0;
    while (at < this.#length) {
      const line = this.#line;
      const first = this.#fields;
      this.#fault = 0;
      this.#isPlain = this.#escape === NONE;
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
    for (let start = from; ; ) {
      const reached = this.#parseSimpleFields(start);
      if (reached >= 0) return reached;
      const end = this.#parseField(~reached);
      if (end === INCOMPLETE || this.records.bytes[end] !== this.#delimiter) return end;
      start = end + 1;
    }
  }

  /** Takes fields that are just their bytes. Gives the line end, or else `~start` of another field. */
  #parseSimpleFields(from: number): number {
    const { bytes, view, fieldStarts, fieldEnds } = this.records;
    const edges = this.#edges;
    const delimiter = this.#delimiter;
    const delimiters = this.#delimiters;
    const specials = this.#specials;
    let field = this.#fields;
    let start = from;
    while (field < fieldStarts.length) {
      const first = bytes[start] as number;
      const end = first === delimiter ? start : findStop(view, start, delimiters, specials);
      const stop = bytes[end] as number;
      if (stop !== delimiter && stop !== LF && stop !== CR) break;
      if (end > start && (edges[first] !== 0 || edges[bytes[end - 1] as number] !== 0)) break;
      fieldStarts[field] = start;
      fieldEnds[field++] = end;
      if (stop !== delimiter) {
        this.#fields = field;
        return end;
      }
      start = end + 1;
    }
    this.#fields = field;
    return ~start;
  }

  /** Takes any field, with quotes, escapes or spaces around it. */
  #parseField(from: number): number {
    const { bytes } = this.records;
    let start = from;
    while (this.#spaces[bytes[start] as number] === 1) start++;
    const closed = bytes[start] === this.#quote ? this.#parseQuoted(start) : NOT_QUOTED;
    if (closed === NOT_QUOTED || bytes[from] !== DOUBLE_QUOTE) this.#isPlain = false;
    if (closed !== NOT_QUOTED) return closed;
    const end = this.#skipBare(start);
    if (bytes[end] === this.#escape) return this.#parseEscaped(start, end);
    this.#addField(start, this.#trimEnd(start, end), BARE);
    return end;
  }

  /** To the next delimiter, line end or escape. */
  #skipBare(from: number): number {
    const { bytes, view } = this.records;
    for (let at = from; ; at++) {
      at = findStop(view, at, this.#delimiters, this.#escapes);
      const byte = bytes[at];
      if (byte === this.#delimiter || byte === LF || byte === CR || byte === this.#escape)
        return at;
    }
  }

  #parseQuoted(opening: number): number {
    const { bytes, view } = this.records;
    let isEscaped = false;
    let breaks = 0;
    let at = opening + 1;
    for (; ; at++) {
      at = findStop(view, at, this.#quotes, this.#escapes);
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
    // To COPY `""` is never null.
    if (at > closing + 1 || closing === opening + 1) this.#isPlain = false;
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
      at = this.#skipBare(at + 1);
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
    const { bytes, view } = this.records;
    const quote = kind === QUOTED ? this.#quote : NONE;
    // The search must end with the field, or a long line of them would be read again for each.
    const closers = kind === QUOTED ? this.#quotes : this.#delimiters;
    let to = this.#scratch;
    for (let at = start; at < end; at++) {
      const stop = Math.min(findStop(view, at, closers, this.#escapes), end);
      copyWords(view, at, stop, view, to);
      to += stop - at;
      if (stop === end) break;
      at = stop;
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
      throw new IngestError('TABLE_TOO_WIDE', problem, 'Check its line ends and delimiter.');
    }
    records.growFields();
  }

  #addRecord(start: number, end: number, line: number, firstField: number): void {
    if (end - start > MAX_RECORD_BYTES) throw this.#tooLarge(line);
    const { records } = this;
    const record = records.count++;
    records.set(record, start, end, line, firstField, this.#fields - firstField);
    records.faults[record] = this.#fault;
    records.arePlain[record] = this.#isPlain ? 1 : 0;
  }

  #tooLarge(line: number): IngestError {
    return recordTooLarge(this.#file, `a record, from line ${line} on,`);
  }
}
