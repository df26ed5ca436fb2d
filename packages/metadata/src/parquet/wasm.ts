// What this bridge calls of parquet-wasm. The calling package depends on it and passes it in.

export interface WasmTable {
  intoIPCStream(): Uint8Array;
}

export interface WasmSettings {
  setCompression(codec: number): WasmSettings;
  setCreatedBy(name: string): WasmSettings;
  setDictionaryEnabled(isOn: boolean): WasmSettings;
  setColumnDictionaryEnabled(column: string, isOn: boolean): WasmSettings;
  setKeyValueMetadata(entries: Map<string, string>): WasmSettings;
  setMaxRowGroupSize(rows: number): WasmSettings;
  setStatisticsEnabled(level: number): WasmSettings;
  build(): unknown;
}

export interface ParquetWasm {
  readonly Table: { fromIPCStream(bytes: Uint8Array): WasmTable };
  readonly WriterPropertiesBuilder: new () => WasmSettings;
  readonly Compression: Readonly<Record<'UNCOMPRESSED' | 'SNAPPY' | 'GZIP' | 'ZSTD', number>>;
  readonly EnabledStatistics: Readonly<Record<'None' | 'Chunk', number>>;
  readParquet(bytes: Uint8Array, options: { batchSize: number }): WasmTable;
  writeParquet(table: WasmTable, settings: unknown): Uint8Array;
}
