/** What a field was in the file, apart from its text. */
export const BARE = 0;
export const QUOTED = 1;
/** `\N` in a dialect with backslash escapes. */
export const ESCAPED_NULL = 2;

/** What is wrong with a record's syntax. */
export const UNCLOSED_QUOTE = 1;
export const ESCAPED_QUOTE = 2;
export const HAS_NUL = 3;

/** A small start, as a load may have thousands of tiny files. */
const RECORDS = 16;
const FIELDS = 64;

/**
 * A stretch of parsed records, as offsets into one buffer. The parser fills the same one again
 * for the next stretch, so whatever must last is copied out.
 */
export class Records {
  bytes: Buffer = Buffer.alloc(0);
  count = 0;
  /** By record: its bytes without the line end, its first line, and its fields. */
  starts = new Int32Array(RECORDS);
  ends = new Int32Array(RECORDS);
  lines = new Float64Array(RECORDS);
  firstFields = new Int32Array(RECORDS);
  widths = new Int32Array(RECORDS);
  faults = new Uint8Array(RECORDS);
  /** By field: its value, with no quotes or escapes. */
  fieldStarts = new Int32Array(FIELDS);
  fieldEnds = new Int32Array(FIELDS);
  fieldKinds = new Uint8Array(FIELDS);

  set(record: number, start: number, end: number, line: number, firstField: number, width: number) {
    if (record === this.starts.length) this.#growRecords();
    this.starts[record] = start;
    this.ends[record] = end;
    this.lines[record] = line;
    this.firstFields[record] = firstField;
    this.widths[record] = width;
  }

  #growRecords(): void {
    this.starts = doubled(this.starts);
    this.ends = doubled(this.ends);
    this.lines = doubled(this.lines);
    this.firstFields = doubled(this.firstFields);
    this.widths = doubled(this.widths);
    this.faults = doubled(this.faults);
  }

  growFields(): void {
    this.fieldStarts = doubled(this.fieldStarts);
    this.fieldEnds = doubled(this.fieldEnds);
    this.fieldKinds = doubled(this.fieldKinds);
  }

  lineOf(record: number): number {
    return this.lines[record] as number;
  }

  widthOf(record: number): number {
    return this.widths[record] as number;
  }

  /** The record as it stands in the file. */
  textOf(record: number): string {
    return this.bytes.toString('utf8', this.starts[record], this.ends[record]);
  }

  cell(record: number, column: number): string {
    if (column >= this.widthOf(record)) return '';
    const field = (this.firstFields[record] as number) + column;
    return this.bytes.toString('utf8', this.fieldStarts[field], this.fieldEnds[field]);
  }

  cells(record: number): string[] {
    return Array.from({ length: this.widthOf(record) }, (_, column) => this.cell(record, column));
  }

  /** Whether every field from this column on is empty. */
  isEmptyFrom(record: number, column: number): boolean {
    const first = this.firstFields[record] as number;
    for (let field = first + column; field < first + this.widthOf(record); field++) {
      if (this.fieldStarts[field] !== this.fieldEnds[field]) return false;
    }
    return true;
  }
}

function doubled<Items extends Int32Array | Float64Array | Uint8Array>(items: Items): Items {
  const longer = new (items.constructor as new (length: number) => Items)(items.length * 2);
  longer.set(items);
  return longer;
}
