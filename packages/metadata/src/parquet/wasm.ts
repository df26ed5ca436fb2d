// What this bridge calls of parquet-wasm. The calling package depends on it and passes it in.

export interface WasmTable {
  intoIPCStream(): Uint8Array;
}

/** Which rows to read. */
export interface WasmWindow {
  offset?: number;
  limit?: number;
}

export interface WasmSettings {
  setCompression(codec: number): WasmSettings;
  setColumnDictionaryEnabled(column: string, isOn: boolean): WasmSettings;
  setMaxRowGroupSize(rows: number): WasmSettings;
  setStatisticsEnabled(level: number): WasmSettings;
  build(): unknown;
}

export interface ParquetWasm {
  readonly Table: { fromIPCStream(bytes: Uint8Array): WasmTable };
  readonly WriterPropertiesBuilder: new () => WasmSettings;
  readonly Compression: Readonly<Record<'UNCOMPRESSED' | 'SNAPPY' | 'GZIP' | 'ZSTD', number>>;
  readonly EnabledStatistics: Readonly<Record<'None' | 'Chunk', number>>;
  readParquet(bytes: Uint8Array, options: WasmWindow & { batchSize: number }): WasmTable;
  writeParquet(table: WasmTable, settings: unknown): Uint8Array;
}
