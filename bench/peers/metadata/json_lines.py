"""Reads a JSON Lines file with pyarrow, on one thread, as our decoder does."""

import pyarrow.compute as pc
import pyarrow.json as pj


def read(path, timed):
    with timed():
        table = pj.read_json(path, pj.ReadOptions(use_threads=False))
    return {"rows": table.num_rows, "quantity": pc.sum(table["quantity"]).as_py()}
