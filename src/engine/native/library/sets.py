"""Sets. A set is a table whose values are None.

The order of a set that is watched is CPython's, so each operation adds keys in the order, and makes
room at the moments, that CPython 3.11 does. The sources of a watched set are watched too.
"""

from typing import Any

from . import rt
from .tables import fail_for_key, keys_of, position_of, put


def display(items: Any) -> Any:
    made = rt.new("set")
    for item in items:
        made.add(item)
    return made


def frozen_display(constants: Any) -> Any:
    """CPython's compiler makes a set of constants twice."""
    made = display(constants)
    again = rt.like(made)
    for item in keys_of(made):
        again.add(item)
    return again


def constant_display(constants: Any) -> Any:
    return set(frozen_display(constants))


def thawed(value: Any) -> Any:
    return rt.part(value, 0) if rt.is_a(value, "frozenset") else value


def in_any_order(iterable: Any) -> Any:
    """For a loop whose result does not depend on the order."""
    return keys_of(iterable) if rt.is_a(iterable, "set") else iterable


def in_order_for(made: Any, iterable: Any) -> Any:
    """For a loop that adds to the set `made`."""
    if rt.is_a(iterable, "set") and rt.is_watched(made):
        rt.watch(iterable)
    return in_any_order(iterable)


def is_subset(part: Any, whole: Any, is_proper: bool) -> bool:
    return len(part) + is_proper <= len(whole) and all(item in whole for item in in_any_order(part))


def add_common(made: Any, items: Any, others: Any) -> Any:
    """Adds to `made` those of `items` that are among the `others`."""
    for item in in_order_for(made, items):
        if item in others:
            made.add(item)
    return made


def _add_intersection(made: Any, this: Any, other: Any) -> Any:
    other = thawed(other)
    if rt.is_a(other, "set"):
        if other is this:
            made._add_all(this)
            return made
        if len(other) > len(this):
            return add_common(made, this, other)
        return add_common(made, other, this)
    for item in other:
        if item in this:
            made.add(item)
            if len(made) >= len(this):
                break
    return made


def _is_set(operand: Any) -> bool:
    """A set's operators, unlike its methods, take only sets. A view of keys has its own."""
    if not rt.is_a(operand, "set", "frozenset", "dict_keys"):
        rt.refuse("this operator cannot take set and {}\nput `set(...)` around it", operand)
    return not rt.is_a(operand, "dict_keys")


class Set:
    def __len__(self: Any) -> Any:
        return len(self)

    def __iter__(self: Any) -> Any:
        rt.watch(self)
        return keys_of(self)

    def __contains__(self: Any, item: Any) -> Any:
        return position_of(self, item) >= 0

    def add(self: Any, item: Any, /) -> None:
        put(self, item, None, False)

    def _add_all(self: Any, iterable: Any) -> None:
        iterable = thawed(iterable)
        if rt.is_a(iterable, "set", "dict") and rt.is_watched(self):
            if iterable is self or not iterable:
                return
            rt.expect_keys(self, len(iterable))
            if rt.is_a(iterable, "set") and rt.takes_slots_of(self, iterable):
                for slot in range(rt.entry_count(iterable)):
                    if rt.is_live(iterable, slot):
                        pair = rt.item_for(self, rt.entry(iterable, slot))
                        rt.is_hashed(self, pair[0])
                        rt.put_in_slot(self, iterable, slot, pair)
                return
        if rt.is_a(iterable, "str"):
            iterable = rt.distinct_characters(iterable)
        for item in in_order_for(self, iterable):
            self.add(item)

    def _discard(self: Any, item: Any) -> bool:
        position = position_of(self, item)
        if position >= 0:
            rt.remove_entry(self, position)
        return position >= 0

    def discard(self: Any, item: Any, /) -> None:
        self._discard(item)

    def remove(self: Any, item: Any, /) -> None:
        if not self._discard(item):
            fail_for_key(item)

    def pop(self: Any) -> Any:
        rt.watch(self)
        assert self, "KeyError: 'pop from an empty set'"
        position = rt.next_to_pop(self)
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
        for other in map(thawed, others):
            if other is self:
                self.clear()
                continue
            if rt.is_a(other, "set") and len(other) >> 3 > len(self):
                for item in keys_of(add_common(rt.new("set"), self, other)):
                    self._discard(item)
            else:
                for item in in_any_order(other):
                    self._discard(item)
            rt.tidy_set(self)

    def intersection_update(self: Any, *others: Any) -> None:
        if not others:
            rt.take_keys(self, _add_intersection(rt.like(self), self, self))
        for other in others:
            rt.take_keys(self, _add_intersection(rt.like(self), self, other))

    def symmetric_difference_update(self: Any, other: Any, /) -> None:
        other = thawed(other)
        if other is self:
            self.clear()
            return
        for item in in_order_for(self, other if rt.is_a(other, "set", "dict") else set(other)):
            if not self._discard(item):
                self.add(item)

    def union(self: Any, *others: Any) -> Any:
        made = self.copy()
        for other in others:
            if other is not self:
                made._add_all(other)
        return made

    def difference(self: Any, other: Any = rt.MISSING, /, *others: Any) -> Any:
        made, other = rt.new("set"), thawed(other)
        if rt.is_a(other, "set", "dict") and len(self) >> 2 <= len(other):
            for item in in_order_for(made, self):
                if item not in other:
                    made.add(item)
        else:
            made._add_all(self)
            if other is not rt.MISSING:
                made.difference_update(other)
        made.difference_update(*others)
        return made

    def intersection(self: Any, other: Any = rt.MISSING, /, *others: Any) -> Any:
        made = _add_intersection(rt.new("set"), self, self if other is rt.MISSING else other)
        if others:
            made.intersection_update(*others)
        return made

    def symmetric_difference(self: Any, other: Any, /) -> Any:
        made = set(other)
        made.symmetric_difference_update(self)
        return made

    def isdisjoint(self: Any, other: Any, /) -> Any:
        if rt.is_a(other, "set") and len(other) > len(self):
            return not any(item in other for item in keys_of(self))
        return not any(item in self for item in in_any_order(other))

    def issubset(self: Any, other: Any, /) -> Any:
        return (
            self <= other if rt.is_a(other, "set") else len(self.intersection(other)) == len(self)
        )

    def issuperset(self: Any, other: Any, /) -> Any:
        if rt.is_a(other, "set"):
            return self >= other
        return all(item in self for item in other)

    def __or__(self: Any, other: Any) -> Any:
        _is_set(other)
        return self.union(other)

    def __and__(self: Any, other: Any) -> Any:
        return self.intersection(other) if _is_set(other) else other & self

    def __sub__(self: Any, other: Any) -> Any:
        _is_set(other)
        return self.difference(other)

    def __xor__(self: Any, other: Any) -> Any:
        if _is_set(other):
            return self.symmetric_difference(other)
        made = self.copy()
        made.symmetric_difference_update(other)
        return made

    def __ior__(self: Any, other: Any) -> Any:
        if not _is_set(other):
            return self | other
        self._add_all(other)
        return self

    def __iand__(self: Any, other: Any) -> Any:
        if not _is_set(other):
            return self & other
        self.intersection_update(other)
        return self

    def __isub__(self: Any, other: Any) -> Any:
        if not _is_set(other):
            return self - other
        self.difference_update(other)
        return self

    def __ixor__(self: Any, other: Any) -> Any:
        if not _is_set(other):
            return self ^ other
        self.symmetric_difference_update(other)
        return self
