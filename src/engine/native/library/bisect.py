"""`bisect`."""

from typing import Any

from . import rt


def _search(a: Any, x: Any, low: Any, hi: Any, key: Any, is_right: bool) -> Any:
    assert low >= 0, "ValueError: lo must be non-negative"
    high = len(a) if hi is None or hi == -1 else hi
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
