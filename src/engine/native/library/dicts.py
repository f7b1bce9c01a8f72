"""Dicts and their views."""

from typing import Any

from . import rt
from .sets import add_common, in_any_order
from .tables import entries, expect_size, fail_for_key, keys_of, position_of, put


def _reversed_entries(table: Any) -> Any:
    return _entries_below(table, rt.entry_count(table), len(table))


def _entries_below(table: Any, end: int, size: int) -> Any:
    expect_size(table, size)
    for position in range(end - 1, -1, -1):
        if rt.is_live(table, position):
            yield rt.entry(table, position)
            expect_size(table, size)


def _pairs_of(mapping: Any) -> Any:
    return ((key, mapping[key]) for key in mapping.keys())


class Dict:
    def __len__(self: Any) -> Any:
        return len(self)

    def __iter__(self: Any) -> Any:
        return keys_of(self)

    def __reversed__(self: Any) -> Any:
        return (key for key, _ in _reversed_entries(self))

    def __contains__(self: Any, key: Any) -> Any:
        return position_of(self, key) >= 0

    def __getitem__(self: Any, key: Any) -> Any:
        position = position_of(self, key)
        if position < 0:
            fail_for_key(key)
        return rt.entry(self, position)[1]

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        put(self, key, value, True)

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key)

    def get(self: Any, key: Any, default: Any = None, /) -> Any:
        position = position_of(self, key)
        return rt.entry(self, position)[1] if position >= 0 else default

    def setdefault(self: Any, key: Any, default: Any = None, /) -> Any:
        return rt.entry(self, put(self, key, default, False))[1]

    def pop(self: Any, key: Any, default: Any = rt.MISSING, /) -> Any:
        position = position_of(self, key)
        if position < 0:
            if default is not rt.MISSING:
                return default
            fail_for_key(key)
        _, value = rt.entry(self, position)
        rt.remove_entry(self, position)
        return value

    def popitem(self: Any) -> Any:
        assert self, "KeyError: 'popitem(): dictionary is empty'"
        position = rt.entry_count(self) - 1
        while not rt.is_live(self, position):
            position -= 1
        pair = rt.entry(self, position)
        rt.remove_entry(self, position)
        rt.keep_entries(self, position)
        return pair

    def clear(self: Any) -> None:
        rt.clear_table(self)

    def _assign_all(self: Any, source: Any) -> None:
        if rt.is_a(source, "dict", "Counter", "defaultdict"):
            source = entries(source)
        elif rt.has_method(source, "keys") or rt.is_a(source, "keywords"):
            source = _pairs_of(source)
        for key, value in source:
            self[key] = value

    def update(self: Any, source: Any = rt.MISSING, /, **keywords: Any) -> None:
        if source is not rt.MISSING:
            self._assign_all(source)
        if keywords:
            self._assign_all(keywords.items())

    def _like(self: Any) -> Any:
        return rt.like(self)

    def copy(self: Any) -> Any:
        made = self._like()
        made._assign_all(self)
        return made

    def fromkeys(keys: Any, value: Any = None, /) -> Any:
        return {key: value for key in keys}

    def __or__(self: Any, other: Any) -> Any:
        if not rt.is_a(other, "dict", "Counter", "defaultdict"):
            rt.refuse("`|` cannot take {} and {}", self, other)
        is_plain = rt.is_a(self, "dict") and rt.is_a(other, "defaultdict")
        made = other._like() if is_plain else self._like()
        made._assign_all(self)
        made._assign_all(other)
        return made

    def __ior__(self: Any, other: Any) -> Any:
        self._assign_all(other)
        return self

    def keys(self: Any) -> Any:
        return rt.view(self, "keys")

    def values(self: Any) -> Any:
        return rt.view(self, "values")

    def items(self: Any) -> Any:
        return rt.view(self, "items")


class Keywords:
    """The `**keywords` of a function, which cannot change here."""

    def _dict(self: Any) -> Any:
        return dict(_named(rt.names(self), rt.parts(self)))

    def items(self: Any) -> Any:
        return self._dict().items()

    def keys(self: Any) -> Any:
        return self._dict().keys()

    def values(self: Any) -> Any:
        return self._dict().values()

    def __iter__(self: Any) -> Any:
        return rt.names(self)

    def __len__(self: Any) -> Any:
        return len(rt.names(self))

    def __contains__(self: Any, name: Any) -> Any:
        return name in rt.names(self)

    def __getitem__(self: Any, name: Any) -> Any:
        return self._dict()[name]

    def get(self: Any, name: Any, default: Any = None) -> Any:
        return self[name] if name in self else default


def _named(names: Any, values: Any) -> Any:
    return ((names[0], values[0]),) + _named(names[1:], values[1:]) if names else ()


class View:
    def _table(self: Any) -> Any:
        return rt.part(self, 0)

    def __len__(self: Any) -> Any:
        return len(self._table())


class Keys(View):
    def __iter__(self: Any) -> Any:
        return keys_of(self._table())

    def __reversed__(self: Any) -> Any:
        return reversed(self._table())

    def __contains__(self: Any, key: Any) -> Any:
        return key in self._table()

    def isdisjoint(self: Any, other: Any, /) -> Any:
        return not any(item in self for item in in_any_order(other))

    def __or__(self: Any, other: Any) -> Any:
        made = set(self._table())
        made.update(other)
        return made

    def __and__(self: Any, other: Any) -> Any:
        if rt.is_a(other, "set") and len(self) <= len(other):
            return other.intersection(self)
        if rt.is_a(other, "dict_keys") and len(other) > len(self):
            return add_common(rt.new("set"), self, other)
        return add_common(rt.new("set"), other, self)

    def __sub__(self: Any, other: Any) -> Any:
        made = set(self._table())
        made.difference_update(other)
        return made

    def __xor__(self: Any, other: Any) -> Any:
        made = set(self._table())
        made.symmetric_difference_update(other)
        return made


class Values(View):
    def __iter__(self: Any) -> Any:
        return (value for _, value in entries(self._table()))

    def __reversed__(self: Any) -> Any:
        return (value for _, value in _reversed_entries(self._table()))

    def __contains__(self: Any, wanted: Any) -> Any:
        return any(rt.same(value, wanted) for value in self)


class Items(View):
    def __iter__(self: Any) -> Any:
        return entries(self._table())

    def __reversed__(self: Any) -> Any:
        return _reversed_entries(self._table())

    def __contains__(self: Any, pair: Any) -> Any:
        if not rt.is_a(pair, "tuple") or len(pair) != 2:
            return False
        position = position_of(self._table(), pair[0])
        return position >= 0 and rt.same(rt.entry(self._table(), position)[1], pair[1])
