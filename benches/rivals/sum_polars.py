"""Sums the five columns of a Krug file on stdin."""

import polars  # type: ignore[import-not-found]

schema = dict.fromkeys("abcde", polars.Int64)
rows = polars.scan_csv("/dev/stdin", separator=" ", has_header=False, skip_lines=1, schema=schema)
print(list(rows.sum().collect(engine="streaming").row(0)))
