import { setImmediate } from 'node:timers/promises';
import { Metadata } from '@lakekit/metadata';
import { batchFromRows, tableFromSource } from '@lakekit/metadata/arrow';
import { ParquetPool } from '@lakekit/metadata/internal/parquet';
import { isS3Url } from '@lakekit/metadata/internal/storage';
import { fileFromBytes } from '@lakekit/metadata/parquet';
import { type DatasetUrl, isGlueUrl } from '../store/open.ts';

export type { ParquetJob as Codec } from '@lakekit/metadata/internal/parquet';

export const parquetPool = new ParquetPool({
  loadWasm: () => import('parquet-wasm'),
  loadTinypool: () => import('tinypool'),
  workerFile: () => import.meta.resolve('#parquet-worker'),
});

const SAMPLE_COLUMNS = [
  { name: 'id', type: 'int64' },
  { name: 'text', type: 'string' },
  { name: 'number', type: 'float64' },
  { name: 'time', type: 'timestamp(ms)' },
];

let isWarm = false;

/**
 * Readies the codec while a job waits for S3. A failure is reported on first use.
 *
 * @param bytes How much Arrow data the job is known to have. If that is much, workers start too.
 */
export function preloadCodec(
  url: DatasetUrl,
  { workers }: { readonly workers?: number | undefined },
  bytes = 0,
): void {
  if (!isWarm && (isS3Url(String(url)) || isGlueUrl(url))) warmUp().catch(() => {});
  if (bytes > 0) parquetPool.startJob({ workers }).expect(bytes);
}

/** Code is compiled when it first runs, which for the codec takes as long as two requests to S3. */
async function warmUp(): Promise<void> {
  isWarm = true;
  // Between the steps, the job can send its next requests.
  await setImmediate();
  const codec = await parquetPool.codec();
  const metadata = Metadata.from({ columns: SAMPLE_COLUMNS });
  const rows = batchFromRows(metadata, [{ id: 1n, text: 'a', number: 1, time: new Date(0) }, {}]);
  await setImmediate();
  const bytes = codec.encode(metadata, [rows]);
  await setImmediate();
  await tableFromSource(await codec.scan(fileFromBytes('sample', bytes)));
}
