import { tableFromSource, toTableSource } from '@lakekit/metadata/arrow';
import { loadParquetCodec } from '@lakekit/metadata/parquet';

export async function parquetOf(rows, types = {}) {
  const codec = await loadParquetCodec(() => import('parquet-wasm'));
  const source = await toTableSource(rows, { types });
  return codec.encode(source.metadata, (await tableFromSource(source)).batches);
}
