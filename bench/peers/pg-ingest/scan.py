"""Other readers of CSV and JSON Lines into Arrow batches."""

import duckdb
import pyarrow.csv
import pyarrow.json


def with_pyarrow(args, timed):
    is_json = args["file"].endswith(".jsonl")
    read = pyarrow.json.read_json if is_json else pyarrow.csv.read_csv
    with timed():
        table = read(args["file"])
    return {"rows": table.num_rows, "columns": table.num_columns}


def with_duckdb(args, timed):
    """With types from the whole file, as scanFile has them."""
    read = duckdb.read_json if args["file"].endswith(".jsonl") else duckdb.read_csv
    with timed():
        table = read(args["file"], sample_size=-1).fetch_arrow_table()
    return {"rows": table.num_rows, "columns": table.num_columns}
