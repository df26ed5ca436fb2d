import type { RecordBatch } from 'apache-arrow';
import { pipeThrough } from '../arrow/source/streams.ts';
import { Metadata } from '../schema/metadata.ts';
import { printType } from '../types/print-type.ts';
import { type InferenceOptions, JsonInference } from './inference.ts';
import { RecordDecoder, type RecordDecoderOptions } from './record-decoder.ts';
import { RecordStream, type RecordStreamOptions } from './record-stream.ts';

/** A batch ends with the chunk that brings its input to this size. */
const BATCH_BYTES = 4 * 1024 * 1024;

/** The schema that holds every record of the input. A column of only nulls has the type `null`. */
export async function inferJson(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  options: InferenceOptions & RecordStreamOptions = {},
): Promise<Metadata> {
  const inference = new JsonInference(options);
  const stream = new RecordStream(inference, options);
  for await (const chunk of chunks) stream.push(chunk);
  stream.end();
  const columns = inference.columns.map(({ name, type }) => ({ name, type: printType(type) }));
  return Metadata.fromDict({ columns });
}

/** Batches of the records. `onRecord` is called for each row of a batch before that is given. */
export function decodeJson(
  chunks: AsyncIterable<Uint8Array>,
  metadata: Metadata,
  options: RecordDecoderOptions & RecordStreamOptions = {},
): AsyncIterableIterator<RecordBatch> {
  return pipeThrough(chunks, async function* (all) {
    const decoder = new RecordDecoder(metadata, options);
    const stream = new RecordStream(decoder, options);
    let bytes = 0;
    for await (const chunk of all) {
      stream.push(chunk);
      bytes += chunk.length;
      if (bytes < BATCH_BYTES || decoder.length === 0) continue;
      bytes = 0;
      yield decoder.flush();
    }
    stream.end();
    if (decoder.length > 0) yield decoder.flush();
  });
}
