// The parts of parquet.thrift that are used here. Page indexes and Bloom filters are left out, so
// a footer that is written back has no offsets but those of the pages.
// https://github.com/apache/parquet-format/blob/master/src/main/thrift/parquet.thrift
import {
  binary,
  bool,
  i8,
  i32,
  i64,
  list,
  named,
  struct,
  text,
  type ValueOfWire,
} from './thrift.ts';

/** Where pyarrow, polars and others keep the Arrow schema that they wrote from, in base64. */
export const ARROW_KEY = 'ARROW:schema';
export const INT96_BYTES = 12;

const flag = struct({}, {});

// biome-ignore format: a table
const physicalType = named([
  'BOOLEAN', 'INT32', 'INT64', 'INT96', 'FLOAT', 'DOUBLE', 'BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY',
]);

// biome-ignore format: a table
const convertedType = named([
  'UTF8', 'MAP', 'MAP_KEY_VALUE', 'LIST', 'ENUM', 'DECIMAL', 'DATE', 'TIME_MILLIS', 'TIME_MICROS',
  'TIMESTAMP_MILLIS', 'TIMESTAMP_MICROS', 'UINT_8', 'UINT_16', 'UINT_32', 'UINT_64',
  'INT_8', 'INT_16', 'INT_32', 'INT_64', 'JSON', 'BSON', 'INTERVAL',
]);

const codec = named(['NONE', 'SNAPPY', 'GZIP', 'LZO', 'BROTLI', 'LZ4', 'ZSTD', 'LZ4_RAW']);

const timeUnit = struct({}, { ms: [1, flag], us: [2, flag], ns: [3, flag] });
const temporal = struct({ isUtc: [1, bool], unit: [2, timeUnit] }, {});

const logicalType = struct(
  {},
  {
    string: [1, flag],
    map: [2, flag],
    list: [3, flag],
    enum: [4, flag],
    decimal: [5, struct({ scale: [1, i32], precision: [2, i32] }, {})],
    date: [6, flag],
    time: [7, temporal],
    timestamp: [8, temporal],
    integer: [10, struct({ bits: [1, i8], signed: [2, bool] }, {})],
    null: [11, flag],
    json: [12, flag],
    uuid: [14, flag],
    float16: [15, flag],
  },
);

const schemaElement = struct(
  { name: [4, text] },
  {
    type: [1, physicalType],
    width: [2, i32],
    repetition: [3, named(['REQUIRED', 'OPTIONAL', 'REPEATED'])],
    childCount: [5, i32],
    converted: [6, convertedType],
    scale: [7, i32],
    precision: [8, i32],
    fieldId: [9, i32],
    logical: [10, logicalType],
  },
);

const statistics = struct(
  {},
  {
    signedMax: [1, binary],
    signedMin: [2, binary],
    nullCount: [3, i64],
    max: [5, binary],
    min: [6, binary],
    isMaxExact: [7, bool],
    isMinExact: [8, bool],
  },
);

const chunk = struct(
  {
    type: [1, physicalType],
    encodings: [2, list(i32)],
    path: [3, list(text)],
    codec: [4, codec],
    values: [5, i64],
    plainBytes: [6, i64],
    storedBytes: [7, i64],
    dataOffset: [9, i64],
  },
  {
    dictionaryOffset: [11, i64],
    statistics: [12, statistics],
    pageCounts: [13, list(struct({ type: [1, i32], encoding: [2, i32], count: [3, i32] }, {}))],
    sizes: [16, struct({}, { textBytes: [1, i64] })],
  },
);

const rowGroup = struct(
  {
    columns: [1, list(struct({ chunk: [3, chunk] }, { otherFile: [1, text], offset: [2, i64] }))],
    plainBytes: [2, i64],
    rows: [3, i64],
  },
  { offset: [5, i64], storedBytes: [6, i64] },
);

export const fileMetaData = struct(
  {
    version: [1, i32],
    schema: [2, list(schemaElement)],
    rows: [3, i64],
    rowGroups: [4, list(rowGroup)],
  },
  {
    keyValues: [5, list(struct({ key: [1, text] }, { value: [2, binary] }))],
    createdBy: [6, text],
    columnOrders: [7, list(struct({}, { byType: [1, flag] }))],
    encryption: [8, flag],
  },
);

const counted = { values: [1, i32] } as const;
const dataPage = struct(counted, {
  encoding: [2, i32],
  definitionEncoding: [3, i32],
  repetitionEncoding: [4, i32],
});
const dictionaryPage = struct(counted, { encoding: [2, i32], isSorted: [3, bool] });

/** Only version 1 pages are written back. */
export const pageHeader = struct(
  { type: [1, i32], plainBytes: [2, i32], storedBytes: [3, i32] },
  {
    crc: [4, i32],
    data: [5, dataPage],
    dictionary: [7, dictionaryPage],
    dataV2: [8, struct(counted, {})],
  },
);

export type SchemaElement = ValueOfWire<typeof schemaElement>;
export type PageHeader = ValueOfWire<typeof pageHeader>;
export type Chunk = ValueOfWire<typeof chunk>;
export type RawRowGroup = ValueOfWire<typeof rowGroup>;
export type FileMetaData = ValueOfWire<typeof fileMetaData>;
