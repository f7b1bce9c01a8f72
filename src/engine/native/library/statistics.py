"""Means and medians."""

from typing import Any

from . import rt
from .collections import Counter
from .exceptions import ValueError_
from .fractions import Fraction
from .math import fsum


class StatisticsError(ValueError_):
    pass


def _nonempty(items: Any, complaint: str) -> Any:
    if not items:
        raise StatisticsError(complaint)  # type: ignore[misc]
    return items


def mean(data: Any) -> Any:
    items = _nonempty(list(data), "mean requires at least one data point")
    exact: Any = sum(Fraction(item) for item in items) / len(items)
    if any(rt.is_a(item, "float") for item in items):
        return float(exact)
    if any(rt.is_a(item, "Fraction") for item in items):
        return exact
    return exact.numerator if exact.denominator == 1 else float(exact)


def fmean(data: Any) -> Any:
    items = _nonempty(list(data), "fmean requires at least one data point")
    return fsum(items) / len(items)


def _middles(data: Any) -> Any:
    items = _nonempty(sorted(data), "no median for empty data")
    return items[(len(items) - 1) // 2], items[len(items) // 2], len(items) % 2


def median(data: Any) -> Any:
    low, high, is_odd = _middles(data)
    return low if is_odd else (low + high) / 2


def median_low(data: Any) -> Any:
    return _middles(data)[0]


def median_high(data: Any) -> Any:
    return _middles(data)[1]


def mode(data: Any) -> Any:
    return _nonempty(multimode(data), "no mode for empty data")[0]


def multimode(data: Any) -> Any:
    counts = Counter(iter(data))
    most = max(counts.values(), default=0)
    return [item for item, count in counts.items() if count == most]
