// The FlatBuffers header of a message in an IPC stream. Arrow's own reader and writer build an
// object and two bigints for each buffer, which costs more than a small batch's values do.
// https://github.com/apache/arrow/blob/main/format/Message.fbs
import { readInt64, wordsOf, writeInt64 } from '../layout.ts';

/** Where the columns of one batch lie in its message's body. Columns count depth first. */
export interface BatchLayout {
  readonly rows: number;
  /** The length and the count of nulls of each column. */
  readonly nodes: number[];
  /** The start and the size of each buffer. */
  readonly buffers: number[];
}

export interface Message {
  /** Absent for the schema. */
  readonly layout: BatchLayout | undefined;
  readonly bodyStart: number;
  readonly end: number;
}

const CONTINUATION = -1;
const [SCHEMA, RECORD_BATCH] = [1, 3];
const VERSION_5 = 4;
export const END_OF_STREAM = new Uint8Array(Int32Array.of(CONTINUATION, 0).buffer);

/** Two 16-bit numbers as one word. */
const halves = (low: number, high: number) => low | (high << 16);

/** The words of a batch's header up to its two lists. Offsets count from their own position. */
// biome-ignore format: a table
const TEMPLATE = Int32Array.of(
  CONTINUATION, 0, // the header's size
  16, // to the message
  halves(12, 24), halves(4, 6), halves(8, 16), // where its fields are
  12, halves(VERSION_5, RECORD_BATCH), 32, 0, 0, 0, // the message: to the batch, the body's size
  0, halves(10, 24), halves(8, 4), halves(16, 0), // where the batch's fields are
  12, 24, 0, 0, 0, 0, // the batch: to the nodes, the rows, to the buffers
  0,
);
const WORD = { headerBytes: 1, bodyBytes: 10, rows: 18, toBuffers: 20 };

export function writeHeader({ rows, nodes, buffers }: BatchLayout, bodyBytes: number): Uint8Array {
  const nodesAt = TEMPLATE.length;
  const buffersAt = nodesAt + 2 + nodes.length * 2;
  const words = new Int32Array(buffersAt + 1 + buffers.length * 2);
  words.set(TEMPLATE);
  words[WORD.headerBytes] = words.byteLength - 8;
  words[WORD.toBuffers] = (buffersAt - WORD.toBuffers) * 4;
  writeInt64(words, WORD.bodyBytes, bodyBytes);
  writeInt64(words, WORD.rows, rows);
  writePairs(words, nodesAt, nodes);
  writePairs(words, buffersAt, buffers);
  return new Uint8Array(words.buffer);
}

function writePairs(words: Int32Array, at: number, numbers: readonly number[]): void {
  words[at] = numbers.length / 2;
  for (let n = 0; n < numbers.length; n++) writeInt64(words, at + 1 + n * 2, numbers[n] as number);
}

/** The messages of a stream, which starts at a multiple of 8 bytes in its buffer. */
export function readMessages(bytes: Uint8Array): Message[] {
  const reader = new HeaderReader(bytes);
  const messages: Message[] = [];
  for (let next = reader.message(0); next; next = reader.message(next.end)) messages.push(next);
  return messages;
}

export function checkStream(isSound: boolean): asserts isSound {
  if (!isSound) throw new Error('An Arrow stream is cut short or damaged.');
}

/** Positions are in bytes. */
class HeaderReader {
  readonly #bytes: Uint8Array;
  readonly #words: Int32Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#words = wordsOf(bytes);
  }

  message(start: number): Message | undefined {
    checkStream(this.#int32(start) === CONTINUATION);
    const headerBytes = this.#int32(start + 4);
    if (headerBytes === 0) return undefined;
    const message = this.#follow(start + 8);
    const bodyStart = start + 8 + headerBytes;
    const end = bodyStart + this.#int64(this.#field(message, 3));
    checkStream(start < bodyStart && bodyStart <= end && end <= this.#bytes.length);
    const kind = this.#bytes[this.#field(message, 1)];
    if (kind === SCHEMA) return { layout: undefined, bodyStart, end };
    const batch = this.#follow(this.#field(message, 2));
    // Dictionaries and compression are never written here.
    checkStream(kind === RECORD_BATCH && this.#field(batch, 3) === 0);
    const rows = this.#int64(this.#field(batch, 0));
    const [nodes, buffers] = [this.#pairs(batch, 1), this.#pairs(batch, 2)];
    return { layout: { rows, nodes, buffers }, bodyStart, end };
  }

  /** 0 if the table lacks it. */
  #field(table: number, index: number): number {
    const positions = table - this.#int32(table);
    const at = 4 + index * 2;
    const offset = at < this.#uint16(positions) ? this.#uint16(positions + at) : 0;
    return offset && table + offset;
  }

  #pairs(table: number, index: number): number[] {
    const field = this.#field(table, index);
    if (field === 0) return [];
    const list = this.#follow(field);
    const numbers: number[] = [];
    const count = this.#int32(list) * 2;
    for (let n = 0; n < count; n++) numbers.push(this.#int64(list + 4 + n * 8));
    return numbers;
  }

  #follow(at: number): number {
    return at + this.#int32(at);
  }

  #uint16(at: number): number {
    return (this.#bytes[at] as number) | ((this.#bytes[at + 1] as number) << 8);
  }

  #int32(at: number): number {
    const word = this.#words[at / 4];
    checkStream(word !== undefined);
    return word;
  }

  #int64(at: number): number {
    const number = at && readInt64(this.#words, at / 4);
    checkStream(number >= 0);
    return number;
  }
}
