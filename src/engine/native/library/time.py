"""The clock."""

from typing import Any

from . import rt


def time() -> Any:
    rt.note("reads the clock")
    return rt.clock()


monotonic = time
perf_counter = time
