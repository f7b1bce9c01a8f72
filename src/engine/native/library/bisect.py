"""`bisect`."""

from typing import Any

from . import rt
from .sequences import as_size


def _narrow(a: Any, x: int, low: int, high: int, is_right: bool) -> Any:
    """Takes two steps at a time while the range is long, so that their cache misses overlap."""
    while high - low > 64 and high <= len(a):
        middle = (low + high) >> 1
        left, right = (low + middle) >> 1, (middle + 1 + high) >> 1
        item, left_item, right_item = a[middle], a[left], a[right]
        low, middle, high, item = rt.select(
            item <= x if is_right else item < x,
            (middle + 1, right, high, right_item),
            (low, left, middle, left_item),
        )
        is_after = item <= x if is_right else item < x
        low, high = rt.select(is_after, (middle + 1, high), (low, middle))
    return low, high


def _search(a: Any, x: Any, low: Any, hi: Any, key: Any, is_right: bool) -> Any:
    assert as_size(low) >= 0, "ValueError: lo must be non-negative"
    if hi is not None:
        assert -1 <= hi >> 63 <= 0, "OverflowError: cannot fit 'int' into an index-sized integer"
    high = len(a) if hi is None or hi == -1 else hi
    if key is None and rt.is_a(a, "list") and rt.holds_only(a, "int") and rt.is_a(x, "int"):
        low, high = _narrow(a, x, low, high, is_right)
    while low < high:
        middle = (low + high) >> 1
        item = a[middle] if key is None else key(a[middle])
        is_after = not x < item if is_right else item < x
        low, high = rt.select(is_after, (middle + 1, high), (low, middle))
    return low


def bisect_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> Any:
    return _search(a, x, lo, hi, key, False)


def bisect_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> Any:
    return _search(a, x, lo, hi, key, True)


def insort_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_search(a, x if key is None else key(x), lo, hi, key, False), x)


def insort_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_search(a, x if key is None else key(x), lo, hi, key, True), x)


bisect = bisect_right
insort = insort_right
