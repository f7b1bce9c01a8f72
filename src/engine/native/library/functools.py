"""`functools`."""

from typing import Any

from . import rt
from .tables import position_of, put

DEFAULT_CACHE_SIZE = 128


def reduce(function: Any, iterable: Any, initial: Any = rt.MISSING, /) -> Any:
    result = initial
    for item in iterable:
        result = item if result is rt.MISSING else function(result, item)
    if result is not rt.MISSING:
        return result
    raise TypeError("reduce() of empty iterable with no initial value")


def partial(function: Any, /, *first: Any, **keywords: Any) -> Any:
    return lambda *rest, **others: function(*first, *rest, **keywords, **others)


def wraps(wrapped: Any) -> Any:
    rt.note("renames")
    return lambda wrapper: wrapper


def cache(function: Any, /) -> Any:
    return rt.value(_Cached, function, {}, None)


def lru_cache(maxsize: Any = DEFAULT_CACHE_SIZE) -> Any:
    if rt.is_a(maxsize, "int", "bool", "None"):
        return lambda function: rt.value(_Cached, function, {}, maxsize)
    return rt.value(_Cached, maxsize, {}, DEFAULT_CACHE_SIZE)


def _key(arguments: Any, keywords: Any) -> Any:
    """Python keeps a lone integer apart from an equal bool or float, and each way to name one."""
    if keywords:
        return arguments + ((rt.names(keywords), None),) + rt.parts(keywords)
    only = arguments[0] if len(arguments) == 1 else None
    return only if rt.is_a(only, "int") else arguments


class _Cached:
    """Its parts are the function, the results and how many of those it keeps."""

    def __call__(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        function, memo, maxsize = rt.parts(self)
        key, is_off = _key(arguments, keywords), maxsize is not None and maxsize <= 0
        position = -1 if is_off else position_of(memo, key)
        if position >= 0:
            key, result = rt.entry(memo, position)
            if maxsize is not None:
                rt.remove_entry(memo, position)
                put(memo, key, result, True)
            return result
        result = function(*arguments, **keywords)
        if not is_off:
            put(memo, key, result, maxsize is None)
            if maxsize is not None and len(memo) > maxsize:
                rt.remove_entry(memo, rt.first_entry(memo))
        return result

    def _bind(self: Any, owner: Any, is_instance: bool) -> Any:
        return rt.bind(self, owner) if is_instance else self

    def cache_clear(self: Any) -> None:
        rt.part(self, 1).clear()


def cmp_to_key(mycmp: Any, /) -> Any:
    return lambda item: rt.value(_Ranked, mycmp, item)


class _Ranked:
    def _compared(self: Any, other: Any) -> Any:
        return rt.part(self, 0)(rt.part(self, 1), rt.part(other, 1))

    def __eq__(self: Any, other: Any) -> Any:
        return self._compared(other) == 0

    def __lt__(self: Any, other: Any) -> Any:
        return self._compared(other) < 0

    def __le__(self: Any, other: Any) -> Any:
        return self._compared(other) <= 0

    def __gt__(self: Any, other: Any) -> Any:
        return self._compared(other) > 0

    def __ge__(self: Any, other: Any) -> Any:
        return self._compared(other) >= 0


def total_ordering(cls: Any) -> Any:
    if not hasattr(cls, "__lt__"):
        rt.lack("`total_ordering` needs `__lt__` here")
    rt.mix_in(cls, _FromLess)
    return cls


class _FromLess:
    def __le__(self: Any, other: Any) -> Any:
        is_less = self.__lt__(other)
        return is_less if is_less is rt.NOT_IMPLEMENTED else is_less or self == other

    def __gt__(self: Any, other: Any) -> Any:
        is_less = self.__lt__(other)
        return is_less if is_less is rt.NOT_IMPLEMENTED else not is_less and self != other

    def __ge__(self: Any, other: Any) -> Any:
        is_less = self.__lt__(other)
        return is_less if is_less is rt.NOT_IMPLEMENTED else not is_less
