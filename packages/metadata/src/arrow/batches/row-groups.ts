import type { Data, RecordBatch } from 'apache-arrow';
import { offsetsOf } from '../layout.ts';

const DEFAULT_ROWS = 131_072;
/** WebAssembly's memory never shrinks, and it takes a few times a row group. */
const DEFAULT_BYTES = 32 * 1024 * 1024;

/** Gathers small batches and cuts large ones into row groups. */
export class RowGrouper {
  readonly #maxRows: number;
  readonly #maxBytes: number;
  #batches: RecordBatch[] = [];
  #rows = 0;
  #bytes = 0;

  constructor(maxRows = DEFAULT_ROWS, maxBytes = DEFAULT_BYTES) {
    this.#maxRows = maxRows;
    this.#maxBytes = maxBytes;
  }

  /** Yields the row groups that this batch fills. */
  *add(batch: RecordBatch): Iterable<RecordBatch[]> {
    const bytesPerRow = usedBytes(batch.data) / batch.numRows;
    for (let done = 0; done < batch.numRows; ) {
      const fitting = Math.ceil((this.#maxBytes - this.#bytes) / bytesPerRow);
      const rows = Math.min(batch.numRows - done, this.#maxRows - this.#rows, fitting);
      this.#batches.push(rows === batch.numRows ? batch : batch.slice(done, done + rows));
      this.#rows += rows;
      this.#bytes += rows * bytesPerRow;
      done += rows;
      if (this.#rows >= this.#maxRows || this.#bytes >= this.#maxBytes) yield this.flush();
    }
  }

  flush(): RecordBatch[] {
    const batches = this.#batches;
    this.#batches = [];
    this.#rows = 0;
    this.#bytes = 0;
    return batches;
  }
}

/** Arrow's own `byteLength` counts the whole of the buffers that a slice looks into. */
export function usedBytes(data: Data): number {
  const { children, length, values, stride } = data;
  if (data.valueOffsets) {
    const offsets = offsetsOf(data);
    const start = offsets[0] as number;
    const count = (offsets[length] as number) - start;
    return length * 4 + (children[0] ? usedBytes(children[0].slice(start, count)) : count);
  }
  if (values) return length * stride * values.BYTES_PER_ELEMENT;
  return children.reduce((sum, child) => sum + usedBytes(child), 0);
}
