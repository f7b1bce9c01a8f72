"""The two caches. Lowering recognises them as decorators, and then calls `_call_cached`."""

from typing import Any

from . import rt
from .tables import position_of, put


def reduce(function: Any, iterable: Any, initial: Any = rt.MISSING) -> Any:
    result = initial
    for item in iterable:
        result = item if result is rt.MISSING else function(result, item)
    if result is not rt.MISSING:
        return result
    assert result is not rt.MISSING, "TypeError: reduce() of empty iterable with no initial value"


def cache(function: Any) -> Any:
    rt.refuse("`cache` is supported only as a decorator\nwrite `@cache` above a `def`")


def lru_cache(maxsize: Any = 128) -> Any:
    rt.refuse("`lru_cache` is supported only as a decorator\nwrite `@lru_cache` above a `def`")


def _key(arguments: Any, spelling: Any) -> Any:
    """Python keeps a lone integer apart from an equal bool or float."""
    if spelling is not None:
        return arguments + (spelling, spelling < 0 and rt.is_a(arguments[0], "int"))
    only = arguments[0] if len(arguments) == 1 else None
    if rt.is_a(only, "int"):
        return only
    return arguments


def _call_cached(memo: Any, maxsize: Any, function: Any, arguments: Any, spelling: Any) -> Any:
    key, is_off = _key(arguments, spelling), maxsize is not None and maxsize <= 0
    position = -1 if is_off else position_of(memo, key)
    if position >= 0:
        pair = rt.entry(memo, position)
        if maxsize is not None:
            rt.remove_entry(memo, position)
            rt.put(memo, pair, True)
        return pair[1]
    result = rt.invoke(function, arguments)
    if not is_off:
        put(memo, key, result, maxsize is None)
        if maxsize is not None and len(memo) > maxsize:
            rt.remove_entry(memo, rt.first_entry(memo))
    return result


class _Function:
    def cache_clear(self: Any) -> None:
        memo = rt.carried(self, 1)
        if not rt.is_a(memo, "dict"):
            rt.refuse("this function has no cache")
        memo.clear()
