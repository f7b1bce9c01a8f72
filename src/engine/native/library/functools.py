"""The two caches. Lowering recognises them as decorators, and then calls `_call_cached`."""

from typing import Any

from . import rt


def reduce(function: Any, iterable: Any, initial: Any = rt.MISSING) -> Any:
    result = initial
    for item in iterable:
        result = item if result is rt.MISSING else function(result, item)
    if result is not rt.MISSING:
        return result
    assert result is not rt.MISSING, "an empty sequence cannot be reduced"


def cache(function: Any) -> Any:
    rt.refuse("`cache` is supported only as a decorator\nwrite `@cache` above a `def`")


def lru_cache(maxsize: Any = 128) -> Any:
    rt.refuse("`lru_cache` is supported only as a decorator\nwrite `@lru_cache` above a `def`")


def _is_int(value: Any) -> bool:
    return rt.is_a(value, "int")


def _call_cached(shared: Any, maxsize: Any, function: Any, arguments: Any, spelling: Any) -> Any:
    memo = rt.thread_cache(shared)
    # Python keeps a lone integer apart from an equal bool or float.
    key = (arguments[0], _is_int(arguments[0])) if len(arguments) == 1 else arguments
    if spelling is not None:
        key = (*arguments, spelling, spelling < 0 and _is_int(arguments[0]))
    rt.refuse_key(key)
    position = rt.find(memo, key)
    if position < 0:
        printed = rt.printed() if memo is not shared else 0
        result = function(*arguments)
        is_quiet = memo is shared or rt.printed() == printed
        assert is_quiet, "a cached function of the top level cannot `print`; define it in `solve`"
        if memo is not shared and not rt.is_a(result, "int", "bool", "float", "str"):
            rt.share(result)
    else:
        result = rt.entry(memo, position)[1]
        if maxsize is None:
            return result
        rt.remove_entry(memo, position)
    memo[key] = result
    if maxsize is not None and len(memo) > max(maxsize, 0):
        rt.remove_entry(memo, rt.first_entry(memo))
    return result


class _Function:
    def cache_clear(self: Any) -> None:
        shared = rt.carried(self, 1)
        if not rt.is_a(shared, "dict"):
            rt.refuse("this function has no cache")
        rt.thread_cache(shared).clear()
