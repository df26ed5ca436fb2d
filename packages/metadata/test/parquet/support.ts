import { writeFileSync } from 'node:fs';
import { runPython } from '@lakekit/testkit';
import { Table, tableToIPC } from 'apache-arrow';
import {
  batchFromRows,
  rowsFromSource,
  tableFromSource,
  toArrowSchema,
} from '../../src/arrow/index.ts';
import { Metadata } from '../../src/index.ts';
import { fileFromBytes, loadParquetCodec } from '../../src/parquet/index.ts';

export const parquet = await loadParquetCodec(() => import('parquet-wasm'));

export const schemaOf = (types) =>
  Metadata.from({ columns: Object.entries(types).map(([name, type]) => ({ name, type })) });

export const encodeRows = (metadata, rows, options?) =>
  parquet.encode(metadata, [batchFromRows(metadata, rows)], options);

export const inMemory = (bytes) => fileFromBytes('t.parquet', bytes);

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

export const readRows = async (file, options?) =>
  collect(rowsFromSource(await parquet.scan(file, options)));

/** Saves batches as Arrow's own format, which pyarrow reads without any Parquet code. */
export function saveArrow(path, metadata, batches) {
  writeFileSync(path, tableToIPC(new Table(toArrowSchema(metadata), batches), 'stream'));
  return path;
}

export async function saveAsWeRead(parquetPath, arrowPath) {
  const source = await parquet.scan(parquetPath);
  return saveArrow(arrowPath, source.metadata, (await tableFromSource(source)).batches);
}

const COMPARE = `
import duckdb, pyarrow as pa, pyarrow.parquet as pq
NANOS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
is_ = pa.types

def plain(scalar):
    if not scalar.is_valid: return None
    t = scalar.type
    if is_.is_dictionary(t) or isinstance(t, pa.BaseExtensionType): return plain(scalar.value)
    if is_.is_struct(t): return [(name, plain(field)) for name, field in scalar.items()]
    if is_.is_map(t): return [[plain(half) for half in entry.values()] for entry in scalar.values]
    if is_.is_nested(t): return [plain(item) for item in scalar.values]
    if is_.is_timestamp(t): return "instant" if t.tz else "local", scalar.value * NANOS[t.unit]
    if is_.is_time(t): return "time", scalar.value * NANOS[t.unit]
    if is_.is_date(t): return "date", scalar.value // (86400000 if is_.is_date64(t) else 1)
    if is_.is_floating(t): return "float", float(scalar.as_py()).hex()
    return repr(scalar.as_py())

def read(path):
    if args["engine"] == "pyarrow": return pq.ParquetFile(path, page_checksum_verification=True).read()
    return pa.table(duckdb.read_parquet(path).arrow())

def difference(parquet, arrow):
    theirs, ours = read(parquet), pa.ipc.open_stream(arrow).read_all()
    if (theirs.column_names, len(theirs)) != (ours.column_names, len(ours)):
        return f"{theirs.column_names} x {len(theirs)}, not {ours.column_names} x {len(ours)}"
    for name, left, right in zip(ours.column_names, theirs.columns, ours.columns):
        for row, (a, b) in enumerate(zip(map(plain, left), map(plain, right))):
            if a != b: return f"{name} ({right.type}), row {row}: {a}, not {b}"

found = {parquet: difference(parquet, arrow) for parquet, arrow in args["pairs"]}
result = {path: text for path, text in found.items() if text}
`;

/** For each pair of a Parquet and an Arrow file, the first value that the engine reads otherwise. */
export const differences = (engine, pairs) => runPython(COMPARE, { engine, pairs });
