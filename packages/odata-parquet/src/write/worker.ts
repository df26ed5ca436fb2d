import { createRequire } from 'node:module';
import { type Draft, encodeDraft } from '@lakekit/metadata/parquet/draft';
import { isFailure, resultOrFailure } from '@lakekit/metadata/workers';
import { Tinypool } from 'tinypool';

const wasm = createRequire(import.meta.url)('parquet-wasm');

/** Called with nothing, it tells when this worker is ready. */
export default function encodeInWorker(draft?: Draft): unknown {
  if (!draft) return undefined;
  const result = resultOrFailure(() => encodeDraft(wasm, draft));
  return isFailure(result) ? result : Tinypool.move(result);
}
