"""Reads a JSON Lines file with pyarrow, and finds its columns with DuckDB."""


def read(args, timed):
    import pyarrow.json as pj

    with timed():
        table = pj.read_json(args["path"], pj.ReadOptions(use_threads=args["threads"]))
    nulls = {name: table[name].null_count for name in table.column_names}
    return {"rows": table.num_rows, "nulls": nulls}


def describe(args, timed):
    """Timed whole, as our command is. Like ours, it looks at every row."""
    import duckdb

    query = "describe from read_ndjson(?, sample_size = -1)"
    return [row[0] for row in duckdb.execute(query, [args["path"]]).fetchall()]
