import { tmpdir } from 'node:os';
import { Readable } from 'node:stream';
import { Spool, type SpoolEntry, unlessAborted } from '@lakekit/metadata/internal/runtime';
import { IngestError } from '../errors.ts';
import { CHUNK_BYTES, type InputFile, MAGIC_BYTES } from './file.ts';

const MAX_CLAIMED_BYTES = 16 * 1024 * 1024;

export type Chunks = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

/** Holds streams, downloads and unpacked files. Not even a kill leaves anything of them behind. */
export class Scratch {
  readonly #spool = new Spool();
  #claimedBytes = 0;

  /** Whether a small file may stay in memory. */
  claimMemory(bytes: number): boolean {
    this.#claimedBytes += bytes;
    return this.#claimedBytes <= MAX_CLAIMED_BYTES;
  }

  /** Copies the chunks, so each need hold only until the next is asked for. */
  async keep(chunks: Chunks, name: string, signal?: AbortSignal): Promise<InputFile> {
    try {
      return await unlessAborted(this.#write(chunks, name, signal), signal);
    } catch (error) {
      if (chunks instanceof Readable) chunks.destroy();
      throw (error as NodeJS.ErrnoException)?.code === 'ENOSPC' ? diskFull(error) : error;
    }
  }

  async #write(chunks: Chunks, name: string, signal?: AbortSignal): Promise<InputFile> {
    const pieces: SpoolEntry[] = [];
    let size = 0;
    let magic = '';
    for await (const piece of evenPieces(chunks)) {
      signal?.throwIfAborted();
      magic ||= piece.toString('hex', 0, MAGIC_BYTES);
      size += piece.length;
      pieces.push(await this.#spool.write(piece));
    }
    return { name, size, magic, read: (start, end) => this.#read(pieces, start, end) };
  }

  async *#read(pieces: readonly SpoolEntry[], start: number, end: number): AsyncGenerator<Buffer> {
    for (let at = start; at < end; ) {
      const piece = pieces[Math.floor(at / CHUNK_BYTES)];
      const offset = at % CHUNK_BYTES;
      if (!piece || offset >= piece.length) return;
      const length = Math.min(piece.length - offset, end - at);
      const bytes = await this.#spool.read(partOf(piece, offset, length));
      yield Buffer.from(bytes.buffer, bytes.byteOffset, length);
      at += length;
    }
  }

  remove(): Promise<void> {
    return this.#spool.close();
  }
}

function partOf(piece: SpoolEntry, offset: number, length: number): SpoolEntry {
  if (piece instanceof Uint8Array) return piece.subarray(offset, offset + length);
  return { position: piece.position + offset, length };
}

/** All but the last have `CHUNK_BYTES`, so that a position tells which piece it is in. */
async function* evenPieces(chunks: Chunks): AsyncGenerator<Buffer> {
  let piece = Buffer.alloc(0);
  let length = 0;
  for await (const chunk of chunks) {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    for (let at = 0; at < bytes.length; ) {
      const part = bytes.subarray(at, at + CHUNK_BYTES - length);
      // The first part gets no spare room, as an archive may have thousands of tiny files.
      if (length + part.length > piece.length)
        piece = Buffer.concat([piece], piece.length === 0 ? part.length : CHUNK_BYTES);
      piece.set(part, length);
      at += part.length;
      length += part.length;
      if (length < CHUNK_BYTES) continue;
      yield piece;
      piece = Buffer.allocUnsafe(CHUNK_BYTES);
      length = 0;
    }
  }
  if (length > 0) yield Buffer.from(piece.subarray(0, length));
}

function diskFull(cause: unknown): IngestError {
  const problem = `The input is kept in ${tmpdir()} while it is read, and that disk is full.`;
  return new IngestError('DISK_FULL', problem, 'Set TMPDIR to a folder with room.', { cause });
}
