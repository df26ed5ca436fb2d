import { createRequire } from 'node:module';
import { type Draft, encodeDraft } from '@lakekit/metadata/parquet/draft';
import { Tinypool } from 'tinypool';

const wasm = createRequire(import.meta.url)('parquet-wasm');

/** Called with nothing, it tells when this worker is ready. */
export default function encodeInWorker(draft?: Draft): unknown {
  return draft && Tinypool.move(encodeDraft(wasm, draft));
}
