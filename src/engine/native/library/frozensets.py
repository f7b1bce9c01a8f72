"""`frozenset`, whose only part is a set that never changes."""

from typing import Any

from . import rt
from .sets import in_any_order, thawed


class frozenset_:
    def __new__(cls: Any, iterable: Any = ()) -> Any:
        return iterable if rt.is_a(iterable, "frozenset") else rt.value(cls, set(iterable))

    def __repr__(self: Any) -> Any:
        return f"frozenset({thawed(self)})" if self else "frozenset()"

    def __hash__(self: Any) -> Any:
        return rt.hash_of_set([hash(item) for item in in_any_order(thawed(self))])

    def __len__(self: Any) -> Any:
        return len(thawed(self))

    def __iter__(self: Any) -> Any:
        return thawed(self)

    def __contains__(self: Any, item: Any) -> Any:
        return item in thawed(self)

    def copy(self: Any) -> Any:
        return self

    def __eq__(self: Any, other: Any) -> Any:
        return thawed(self) == thawed(other)

    def __lt__(self: Any, other: Any) -> Any:
        return thawed(self) < thawed(other)

    def __le__(self: Any, other: Any) -> Any:
        return thawed(self) <= thawed(other)

    def __gt__(self: Any, other: Any) -> Any:
        return thawed(self) > thawed(other)

    def __ge__(self: Any, other: Any) -> Any:
        return thawed(self) >= thawed(other)

    def __or__(self: Any, other: Any) -> Any:
        return rt.value(self, thawed(self) | other)

    def __and__(self: Any, other: Any) -> Any:
        return rt.value(self, thawed(self) & other)

    def __sub__(self: Any, other: Any) -> Any:
        return rt.value(self, thawed(self) - other)

    def __xor__(self: Any, other: Any) -> Any:
        return rt.value(self, thawed(self) ^ other)

    def union(self: Any, *others: Any) -> Any:
        return rt.value(self, thawed(self).union(*others))

    def intersection(self: Any, *others: Any) -> Any:
        return rt.value(self, thawed(self).intersection(*others))

    def difference(self: Any, *others: Any) -> Any:
        return rt.value(self, thawed(self).difference(*others))

    def symmetric_difference(self: Any, *others: Any) -> Any:
        return rt.value(self, thawed(self).symmetric_difference(*others))

    def isdisjoint(self: Any, other: Any, /) -> Any:
        return thawed(self).isdisjoint(other)

    def issubset(self: Any, other: Any, /) -> Any:
        return thawed(self).issubset(other)

    def issuperset(self: Any, other: Any, /) -> Any:
        return thawed(self).issuperset(other)
