import { open } from 'node:fs/promises';
import { MetadataError, messageOf } from '../errors.ts';
import { invalidFile } from './errors.ts';

/** Random access to one file, wherever it is. */
export interface ParquetFile {
  /** The path, key or URL that errors show. */
  readonly name: string;
  readonly size: number;
  /** The bytes from `start` up to `end`. Calls overlap, and a rejection reaches the caller as is. */
  read(start: number, end: number): Promise<Uint8Array>;
}

/** A `ParquetFile`, or the path of a local one. */
export type ParquetInput = ParquetFile | string;

export interface ByteRange {
  readonly start: number;
  /** Exclusive. */
  readonly end: number;
}

export interface OpenFile {
  readonly file: ParquetFile;
  close(): Promise<void>;
}

export function fileFromBytes(name: string, bytes: Uint8Array): ParquetFile {
  return { name, size: bytes.length, read: async (start, end) => bytes.subarray(start, end) };
}

export async function readRange(file: ParquetFile, { start, end }: ByteRange): Promise<Uint8Array> {
  const bytes = await file.read(start, end);
  if (bytes.length === end - start) return bytes;
  throw invalidFile(
    file.name,
    `asked for ${end - start} bytes at ${start}, it gave ${bytes.length}`,
  );
}

export async function openInput(input: ParquetInput): Promise<OpenFile> {
  if (typeof input !== 'string') return { file: input, close: async () => {} };
  const fail = (cause: unknown): never => {
    const problem = `Cannot read ${input}: ${messageOf(cause)}.`;
    const options = { cause, details: { file: input } };
    throw new MetadataError('FILE_UNREADABLE', problem, 'Name a Parquet file.', options);
  };
  const handle = await open(input).catch(fail);
  const read = async (start: number, end: number) => {
    const bytes = Buffer.allocUnsafeSlow(end - start);
    const { bytesRead } = await handle.read(bytes, 0, bytes.length, start).catch(fail);
    return bytes.subarray(0, bytesRead);
  };
  const { size } = await handle.stat();
  return { file: { name: input, size, read }, close: () => handle.close() };
}
