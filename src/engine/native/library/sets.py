"""Sets, and what they have in common with dicts. A set is a table whose values are None."""

from typing import Any

from . import rt


def entries(table: Any) -> Any:
    version = rt.version(table)
    for position in range(rt.first_entry(table), rt.entry_count(table)):
        if rt.is_live(table, position):
            yield rt.entry(table, position)
            assert rt.version(table) == version, "a key came or went during the loop"


def is_subset(part: Any, whole: Any, is_proper: bool) -> bool:
    return len(part) + is_proper <= len(whole) and all(item in whole for item in part)


def _searchable(iterable: Any) -> Any:
    return iterable if rt.is_a(iterable, "set", "dict_keys") else set(iterable)


def _operand(this: Any, other: Any) -> Any:
    """A set's operators, unlike its methods, take only sets."""
    if rt.is_a(this, "set") and not rt.is_a(other, "set", "dict_keys"):
        rt.refuse("this operator cannot take set and {}\nput `set(...)` around it", other)
    return _searchable(other)


class Keyed:
    def __iter__(self: Any) -> Any:
        for key, _ in entries(self):
            yield key

    def __contains__(self: Any, key: Any) -> Any:
        rt.refuse_key(key)
        return rt.find(self, key) >= 0


class SetLike(Keyed):
    def __or__(self: Any, other: Any) -> Any:
        made: Any = set(self)
        made._add_all(_operand(self, other))
        return made

    def __and__(self: Any, other: Any) -> Any:
        # Of two equal items, such as 1 and True, Python keeps the smaller set's.
        others = _operand(self, other)
        if len(others) > len(self):
            return {item for item in self if item in others}
        return {item for item in others if item in self}

    def __sub__(self: Any, other: Any) -> Any:
        others = _operand(self, other)
        return {item for item in self if item not in others}

    def __xor__(self: Any, other: Any) -> Any:
        made = set(self)
        made.symmetric_difference_update(_operand(self, other))
        return made

    def isdisjoint(self: Any, other: Any) -> Any:
        return not any(item in self for item in other)


class Set(SetLike):
    def add(self: Any, item: Any) -> None:
        rt.refuse_key(item)
        rt.put(self, rt.item_for(self, (item, None)), False)

    def _add_all(self: Any, iterable: Any) -> None:
        for item in iterable:
            self.add(item)

    def discard(self: Any, item: Any) -> None:
        position = rt.find(self, item)
        if position >= 0:
            rt.remove_entry(self, position)

    def remove(self: Any, item: Any) -> None:
        position = rt.find(self, item)
        if position < 0:
            rt.key_error(item)
        rt.remove_entry(self, position)

    def pop(self: Any) -> Any:
        assert self, "the set is empty"
        position = rt.first_entry(self)
        item, _ = rt.entry(self, position)
        rt.remove_entry(self, position)
        return item

    def clear(self: Any) -> None:
        rt.clear_table(self)

    def copy(self: Any) -> Any:
        return set(self)

    def update(self: Any, *others: Any) -> None:
        for other in others:
            self._add_all(other)

    def difference_update(self: Any, *others: Any) -> None:
        for other in others:
            for item in list(other):
                self.discard(item)

    def intersection_update(self: Any, *others: Any) -> None:
        for other in others:
            common = self & _searchable(other)
            self.clear()
            self._add_all(common)

    def symmetric_difference_update(self: Any, other: Any) -> None:
        for item in set(other):
            if item in self:
                self.discard(item)
            else:
                self.add(item)

    def union(self: Any, *others: Any) -> Any:
        made = set(self)
        made.update(*others)
        return made

    def difference(self: Any, *others: Any) -> Any:
        made = set(self)
        made.difference_update(*others)
        return made

    def intersection(self: Any, *others: Any) -> Any:
        made = set(self)
        made.intersection_update(*others)
        return made

    def symmetric_difference(self: Any, other: Any) -> Any:
        return self ^ _searchable(other)

    def issubset(self: Any, other: Any) -> Any:
        return self <= _searchable(other)

    def issuperset(self: Any, other: Any) -> Any:
        return all(item in self for item in other)

    def __ior__(self: Any, other: Any) -> Any:
        self._add_all(_operand(self, other))
        return self

    def __iand__(self: Any, other: Any) -> Any:
        self.intersection_update(_operand(self, other))
        return self

    def __isub__(self: Any, other: Any) -> Any:
        self.difference_update(_operand(self, other))
        return self

    def __ixor__(self: Any, other: Any) -> Any:
        self.symmetric_difference_update(_operand(self, other))
        return self
