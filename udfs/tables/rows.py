"""The names of `udfs.reading.rows` that `udfs.datasets.aligned` imports from here."""

from udfs.reading.rows import PARQUET, ROWS_TO_A_HEADER, WORKBOOKS, read_rows

__all__ = ["PARQUET", "ROWS_TO_A_HEADER", "WORKBOOKS", "read_rows"]
