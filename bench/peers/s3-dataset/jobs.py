"""The same jobs in pyarrow, polars and DuckDB. DuckDB needs a download for S3, so it stays on disk."""

import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.fs as fs
import pyarrow.parquet as pq

MANY = 100_000


def _locate(args):
    if args.get("threads"):
        pa.set_io_thread_count(args["threads"])
    url = args["url"]
    if not url.startswith("s3://"):
        return url, fs.LocalFileSystem()
    return url[5:], fs.S3FileSystem(endpoint_override=os.environ["AWS_ENDPOINT_URL"], region="us-east-1")


def _storage(url):
    if url.startswith("s3://"):
        return {"aws_endpoint_url": os.environ["AWS_ENDPOINT_URL"], "aws_allow_http": "true"}
    return None


def _checksum(keys):
    return {"rows": len(keys), "keys": str(pc.sum(keys).as_py() or 0)}


def _files(url):
    return os.path.join(url, "**", "*.parquet")


def pyarrow_write(args, timed):
    path, filesystem = _locate(args)
    table = pq.read_table(args["input"])
    tuned = {}
    if args.get("threads"):
        tuned = {"create_dir": isinstance(filesystem, fs.LocalFileSystem), "min_rows_per_group": 131_072}
    with timed():
        ds.write_dataset(
            table, path, filesystem=filesystem, format="parquet", partitioning=args["by"] or None,
            partitioning_flavor="hive" if args["by"] else None, max_partitions=MANY,
            existing_data_behavior="delete_matching" if args.get("mode") else "overwrite_or_ignore", **tuned,
        )


def pyarrow_write_objects(args, timed):
    rows = pq.read_table(args["input"]).to_pylist()
    with timed():
        pq.write_to_dataset(pa.Table.from_pylist(rows), args["url"], partition_cols=args["by"])


def pyarrow_read(args, timed):
    path, filesystem = _locate(args)
    equals = args.get("equals")
    tuned = {"fragment_readahead": args["threads"]} if args.get("threads") else {}
    with timed():
        table = ds.dataset(path, filesystem=filesystem, partitioning="hive").to_table(
            columns=args.get("columns"), filter=equals and ds.field(equals[0]) == equals[1], **tuned
        )
    return _checksum(table["key"])


def pyarrow_read_objects(args, timed):
    with timed():
        rows = ds.dataset(args["url"], partitioning="hive").to_table().to_pylist()
    return _checksum(pa.array([row["key"] for row in rows]))


def pyarrow_count(args, timed):
    path, filesystem = _locate(args)
    # Its own count_rows fetches one footer at a time.
    with timed(), ThreadPoolExecutor(args["threads"]) as pool:
        fragments = ds.dataset(path, filesystem=filesystem).get_fragments()
        return sum(pool.map(lambda fragment: fragment.metadata.num_rows, fragments))


def polars_write(args, timed):
    import polars as pl

    frame = pl.read_parquet(_files(args["input"]))
    url = args["url"]
    with timed():
        frame.write_parquet(
            url if args["by"] else url + "0.parquet", partition_by=args["by"] or None,
            compression="snappy", storage_options=_storage(url), mkdir=True,
        )


def polars_read(args, timed):
    import polars as pl

    with timed():
        query = pl.scan_parquet(args["url"], hive_partitioning=True, storage_options=_storage(args["url"]))
        if args.get("equals"):
            query = query.filter(pl.col(args["equals"][0]) == args["equals"][1])
        frame = query.select(args.get("columns") or pl.all()).collect()
    return _checksum(frame["key"].to_arrow())


def _duckdb_copy(query, url, by):
    import duckdb

    os.makedirs(url, exist_ok=True)
    layout = f", partition_by ({', '.join(by)})" if by else ""
    duckdb.sql(f"copy ({query}) to '{url if by else url + '0.parquet'}' (format parquet{layout})")


def duckdb_stream(args, timed):
    import duckdb  # noqa: F401 (loaded before the clock starts)

    with timed():
        _duckdb_copy(f"from '{_files(args['input'])}'", args["url"], args["by"])


def duckdb_print(args, timed):
    """Timed whole, as our command is. DuckDB cannot open the socket that stands for stdout."""
    import duckdb

    query = f"from read_parquet('{_files(args['url'])}', hive_partitioning = true)"
    duckdb.sql("set enable_progress_bar = false")
    with tempfile.NamedTemporaryFile() as file:
        duckdb.sql(f"copy ({query}) to '{file.name}' (format {args['format']}, use_tmp_file false)")
        shutil.copyfileobj(file, sys.stdout.buffer)


def duckdb_rewrite(args, timed):
    """DuckDB cannot change files in place, so an upsert or a compaction writes the dataset anew."""
    import duckdb  # noqa: F401

    url = args["url"].rstrip("/")
    query = f"from read_parquet('{_files(url)}', hive_partitioning = true)"
    if args.get("mode") == "upsert":
        new = f"'{_files(args['input'])}'"
        query = f"({query} anti join {new} using (key)) union all by name from {new}"
    with timed():
        _duckdb_copy(query, url + ".new/", ["part"])
        shutil.rmtree(url)
        os.rename(url + ".new", url)
