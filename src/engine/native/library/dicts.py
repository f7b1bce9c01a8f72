"""Dicts and their views."""

from typing import Any

from . import rt
from .sets import Keyed, SetLike, entries


def is_mapping(value: Any) -> bool:
    return rt.is_a(value, "dict", "Counter", "defaultdict")


def _reversed_entries(table: Any) -> Any:
    version = rt.version(table)
    for position in range(rt.entry_count(table) - 1, -1, -1):
        if rt.is_live(table, position):
            yield rt.entry(table, position)
            assert rt.version(table) == version, "a key came or went during the loop"


class Dict(Keyed):
    def __reversed__(self: Any) -> Any:
        for key, _ in _reversed_entries(self):
            yield key

    def __getitem__(self: Any, key: Any) -> Any:
        rt.refuse_key(key)
        position = rt.find(self, key)
        if position < 0:
            rt.key_error(key)
        return rt.entry(self, position)[1]

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        rt.refuse_key(key)
        rt.put(self, rt.item_for(self, (key, value)), True)

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key)

    def get(self: Any, key: Any, default: Any = None) -> Any:
        rt.refuse_key(key)
        position = rt.find(self, key)
        return rt.entry(self, position)[1] if position >= 0 else default

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        rt.refuse_key(key)
        return rt.entry(self, rt.put(self, rt.item_for(self, (key, default)), False))[1]

    def pop(self: Any, key: Any, default: Any = rt.MISSING) -> Any:
        position = rt.find(self, key)
        if position < 0:
            if default is not rt.MISSING:
                return default
            rt.key_error(key)
        _, value = rt.entry(self, position)
        rt.remove_entry(self, position)
        return value

    def popitem(self: Any) -> Any:
        assert self, "the dict is empty"
        position = rt.entry_count(self) - 1
        pair = rt.entry(self, position)
        rt.remove_entry(self, position)
        return pair

    def clear(self: Any) -> None:
        rt.clear_table(self)

    def _assign_all(self: Any, source: Any) -> None:
        for key, value in entries(source) if is_mapping(source) else source:
            self[key] = value

    def update(self: Any, source: Any = ()) -> None:
        self._assign_all(source)

    def copy(self: Any) -> Any:
        made = rt.like(self)
        made._assign_all(self)
        return made

    def fromkeys(keys: Any, value: Any = None) -> Any:
        return {key: value for key in keys}

    def __or__(self: Any, other: Any) -> Any:
        if not is_mapping(other) or not rt.is_a(self, "dict") and not rt.is_a(other, "dict"):
            rt.refuse("`|` cannot take {} and {}", self, other)
        return self.copy().__ior__(other)

    def __ior__(self: Any, other: Any) -> Any:
        self._assign_all(other)
        return self

    def keys(self: Any) -> Any:
        return rt.view(self, "dict_keys")

    def values(self: Any) -> Any:
        return rt.view(self, "dict_values")

    def items(self: Any) -> Any:
        return rt.view(self, "dict_items")


class Keys(SetLike):
    def __reversed__(self: Any) -> Any:
        return reversed(rt.view(self, "dict"))


class Values:
    def __iter__(self: Any) -> Any:
        for _, value in entries(self):
            yield value

    def __reversed__(self: Any) -> Any:
        for _, value in _reversed_entries(self):
            yield value

    def __contains__(self: Any, wanted: Any) -> Any:
        return any(rt.same(value, wanted) for value in self)


class Items:
    def __iter__(self: Any) -> Any:
        return entries(self)

    def __reversed__(self: Any) -> Any:
        return _reversed_entries(self)

    def __contains__(self: Any, pair: Any) -> Any:
        key, value = pair
        position = rt.find(self, key)
        return position >= 0 and rt.same(rt.entry(self, position)[1], value)
