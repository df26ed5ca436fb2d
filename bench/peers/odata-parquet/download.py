"""The peers of odata-parquet. Each writes the pages at args["urls"] to the file args["out"].

They are given every page's URL, so none has to wait for a next link, and they fetch only the
figures, where odata-parquet also fetches, checks and writes all that describes the table.
"""

import contextlib
import gzip
import io
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen


def fetch(url):
    with urlopen(url) as reply:
        body = reply.read()
        return gzip.decompress(body) if reply.headers["content-encoding"] else body


def in_threads(work, items, threads=2):
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items)


def write_tables(tables, out):
    import pyarrow.parquet as pq

    writer = None
    for table in tables:
        writer = writer or pq.ParquetWriter(out, table.schema)
        writer.write_table(table)
    writer.close()


def parse_options(args):
    import pyarrow as pa
    import pyarrow.json as pj

    named = {
        "timestamp": pa.timestamp("us", "UTC"),
        "decimal": pa.decimal128(18, 2),
        "address": pa.struct({"City": pa.string(), "Number": pa.int32()}),
        "tags": pa.list_(pa.string()),
    }
    fields = [(name, named.get(type, type)) for name, type in args["types"].items()]
    return pj.ParseOptions(explicit_schema=pa.schema(fields))


def through_ndjson(args, timed):
    """statline-bq's method: each page to an ndjson file, then each file through pyarrow."""
    import pyarrow.json as pj

    with tempfile.TemporaryDirectory() as folder:

        def save(numbered):
            path = os.path.join(folder, f"{numbered[0]}.ndjson")
            with open(path, "w") as file:
                for row in json.loads(fetch(numbered[1]))["value"]:
                    file.write(json.dumps(row) + "\n")
            return path

        paths = list(in_threads(save, enumerate(args["urls"])))
        options = parse_options(args)
        write_tables((pj.read_json(path, parse_options=options) for path in paths), args["out"])


def with_polars(args, timed):
    import polars as pl

    types = {"int32": pl.Int32, "int64": pl.Int64, "float64": pl.Float64, "string": pl.String}
    row = pl.Struct({name: types[type] for name, type in args["types"].items()})
    schema = None if args.get("infers") else {"value": pl.List(row)}

    def read(url, schema=schema):
        page = pl.read_json(io.BytesIO(fetch(url)), schema=schema, infer_schema_length=None)
        return page.select("value").explode("value").unnest("value")

    frames = in_threads(read, args["urls"])
    if args.get("writes") is False:
        return sum(frame.height for frame in frames)
    table = pl.concat(frames, how="diagonal_relaxed" if schema is None else "vertical")
    if args.get("shape") == "labels":
        root = args["urls"][0].rsplit("/", 1)[0]
        table = with_labels(pl, table, lambda name: read(f"{root}/{name}Codes", None))
    if args.get("shape") == "wide":
        table.write_parquet(args["out"] + ".long", compression="snappy")
        table = table.pivot("Measure", index=["RegioS", "Perioden"], values="Value")
    table.write_parquet(args["out"], compression="snappy")


def with_labels(pl, table, codes_of):
    """Joins the code lists. Of CBS's periods it knows only the years and quarters of the input."""
    code = pl.col("Identifier")
    is_year = code.str.slice(4, 2) == "JJ"
    month = pl.when(is_year).then(1).otherwise(code.str.slice(6).cast(int) * 3 - 2)
    start = pl.date(code.str.slice(0, 4).cast(int), month, 1)
    length = pl.when(is_year).then(pl.lit("1y")).otherwise(pl.lit("1q"))
    more = {
        "RegioS": {},
        "Measure": {"Measure_unit": pl.col("Unit")},
        "Perioden": {
            "Perioden_start": start,
            "Perioden_end": start.dt.offset_by(length).dt.offset_by("-1d"),
            "Perioden_frequency": pl.when(is_year).then(pl.lit("year")).otherwise(pl.lit("quarter")),
        },
    }
    for name, columns in more.items():
        labels = {name: code, f"{name}_label": pl.col("Title"), **columns}
        table = table.join(codes_of(name).select(**labels), on=name, how="left")
    return table


def with_duckdb(args, timed):
    with_running_duckdb(args, contextlib.nullcontext)


def with_running_duckdb(args, timed):
    """Only the query is timed: DuckDB has started, and the pages are on disk."""
    import duckdb

    types = {
        "int32": "int",
        "int64": "bigint",
        "float64": "double",
        "string": "text",
        "timestamp": "timestamptz",
        "decimal": "decimal(18, 2)",
        "address": "struct(City text, Number int)",
        "tags": "text[]",
    }
    row = ", ".join(f'"{name}" {types[type]}' for name, type in args["types"].items())
    with tempfile.TemporaryDirectory() as folder:

        def save(numbered):
            with open(os.path.join(folder, f"{numbered[0]:05}.json"), "wb") as file:
                return file.write(fetch(numbered[1]))

        # DuckDB sizes its buffers by this limit, and is slower with a tight one.
        largest = max(50_000_000, *in_threads(save, enumerate(args["urls"])))
        pages = f"""read_json('{folder}/*.json', maximum_object_size={largest},
                              columns={{'value': 'struct({row})[]'}})"""
        rows = f"select unnest(value, max_depth := 2) from {pages}"
        with timed():
            duckdb.sql(f"copy ({rows}) to '{args['out']}' (format parquet)")


def with_tuned_pyarrow(args, timed):
    """Cuts the rows out of the envelope as bytes. A "},{" inside a string would break it."""
    import pyarrow.json as pj

    options = None if args.get("infers") else parse_options(args)

    def read(url):
        page = fetch(url)
        rows = page[page.index(b"[") + 1 : page.rindex(b"]")]
        if b"\r\n" in rows[:20]:
            rows = rows.replace(b"\r\n", b"")
        return pj.read_json(io.BytesIO(rows.replace(b"},{", b"}\n{")), parse_options=options)

    tables = in_threads(read, args["urls"])
    if args.get("writes") is False:
        return sum(table.num_rows for table in tables)
    if args.get("infers"):
        import pyarrow as pa

        tables = [pa.concat_tables(tables, promote_options="permissive")]
    write_tables(tables, args["out"])


def only_fetch(args, timed):
    return sum(map(len, in_threads(fetch, args["urls"])))


def search(args, timed):
    """Counts the catalogue's tables that have every word, whatever its case and accents."""
    import unicodedata

    def fold(text):
        return unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode().lower()

    words = fold(args["words"]).split()
    rows = json.loads(fetch(args["urls"][0]))["value"]
    texts = (fold(f"{row['Identifier']} {row['Title']} {row['Description']}") for row in rows)
    return sum(all(word in text for word in words) for text in texts)
