// A column chunk is a run of pages, each a header and a body.
import { crc32 } from 'node:zlib';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { chunkRange, viewOf } from './layout.ts';
import { type Chunk, type PageHeader, pageHeader } from './structs.ts';

interface Page {
  readonly header: PageHeader;
  readonly headerBytes: number;
  readonly body: Uint8Array;
}

/** A chunk with the bytes of its pages. */
export interface StoredChunk {
  readonly chunk: Chunk;
  readonly bytes: readonly Uint8Array[];
}

function* pagesOf(bytes: Uint8Array): Iterable<Page> {
  const reader = { view: viewOf(bytes), offset: 0 };
  while (reader.offset < bytes.length) {
    const start = reader.offset;
    const header = pageHeader.read(deserializeTCompactProtocol(reader));
    const body = bytes.subarray(reader.offset, reader.offset + header.storedBytes);
    if (body.length !== header.storedBytes) throw new Error('a page runs past its column');
    yield { header, headerBytes: reader.offset - start, body };
    reader.offset += body.length;
  }
}

/** Throws if the pages fail their checksums, which parquet-wasm ignores, or their count. */
export function checkPages(chunk: Chunk, bytes: Uint8Array): void {
  const column = `column "${chunk.path[0]}"`;
  let values = 0;
  for (const { header, body } of pagesOf(bytes)) {
    if (header.crc !== undefined && header.crc !== (crc32(body) | 0)) {
      throw new Error(`a page of ${column} fails its checksum`);
    }
    values += (header.data ?? header.dataV2)?.values ?? 0;
  }
  if (values === chunk.values) return;
  throw new Error(`${column} holds ${values} values, and the footer says ${chunk.values}`);
}

/** parquet-wasm writes no checksums, and without them a changed byte is just another value. */
export function withChecksums(chunk: Chunk, file: Uint8Array): StoredChunk {
  const { start, end } = chunkRange(chunk);
  const bytes: Uint8Array[] = [];
  let { dataOffset } = chunk;
  let growth = 0;
  for (const { header, headerBytes, body } of pagesOf(file.subarray(start, end))) {
    const written: number[] = [];
    pageHeader.write(written, { ...header, crc: crc32(body) | 0 });
    bytes.push(new Uint8Array(written), body);
    growth += written.length - headerBytes;
    if (header.dictionary) dataOffset += growth;
  }
  const sizes = { storedBytes: chunk.storedBytes + growth, plainBytes: chunk.plainBytes + growth };
  return { chunk: { ...chunk, ...sizes, dataOffset }, bytes };
}
