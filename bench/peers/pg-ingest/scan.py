"""Other readers of CSV into Arrow batches."""

import duckdb
import pyarrow.csv


def with_pyarrow(args, timed):
    with timed():
        table = pyarrow.csv.read_csv(args["file"])
    return {"rows": table.num_rows, "columns": table.num_columns}


def with_duckdb(args, timed):
    """With types from the whole file, as scanFile has them."""
    with timed():
        table = duckdb.read_csv(args["file"], sample_size=-1).fetch_arrow_table()
    return {"rows": table.num_rows, "columns": table.num_columns}
