"""Equality and order of containers that hold something with methods for them."""

from typing import Any

from . import rt
from .operator import eq, ge, gt, le, lt
from .sets import in_any_order


@rt.recursive
def relate(a: Any, b: Any, relation: Any) -> Any:
    """Both are of one kind. `relation` is a function of `operator`."""
    if rt.is_fixed(a) and rt.is_fixed(b):
        return _relate_parts(a, b, relation)
    if not rt.is_a(a, "list", "tuple", "deque"):
        return _are_equal_tables(a, b)
    if relation is eq and len(a) != len(b) and not rt.is_a(a, "tuple"):
        return False
    for this, that in zip(a, b):
        if not rt.same(this, that):
            return relation is not eq and relation(this, that)
    return relation(len(a), len(b))


def _relate_parts(a: Any, b: Any, relation: Any) -> Any:
    if not a or not b:
        return relation(len(a), len(b))
    if not rt.same(a[0], b[0]):
        return relation is not eq and relation(a[0], b[0])
    return _relate_parts(a[1:], b[1:], relation)


def _are_equal_tables(a: Any, b: Any) -> Any:
    if rt.is_a(a, "Counter") and rt.is_a(b, "Counter"):
        return relate_counters(a, b, eq)
    if rt.is_a(a, "dict_values") or rt.is_a(b, "dict_values"):
        rt.lack("put `list` around `values()` to compare it")
    is_set = rt.is_a(a, "set", "dict_keys", "dict_items")
    if is_set != rt.is_a(b, "set", "dict_keys", "dict_items") or len(a) != len(b):
        return False
    if is_set:
        return all(item in b for item in in_any_order(a))
    return all(pair in b.items() for pair in a.items())


def relate_counters(a: Any, b: Any, relation: Any) -> Any:
    if relation is lt or relation is gt:
        return _all_counts(a, b, le if relation is lt else ge) and not _all_counts(a, b, eq)
    return _all_counts(a, b, relation)


def _all_counts(a: Any, b: Any, relation: Any) -> Any:
    return all(relation(a[key], b[key]) for counter in (a, b) for key in counter)


def are_equal_ranges(a: Any, b: Any) -> Any:
    return len(a) == len(b) and all(a[at] == b[at] for at in range(min(len(a), 2)))


def differ(a: Any, b: Any) -> Any:
    """`!=`, where a class has a method for it."""
    if rt.has_method(a, "__ne__"):
        result = a.__ne__(b)
        if result is not rt.NOT_IMPLEMENTED:
            return result
    elif rt.has_method(b, "__ne__") and not rt.has_method(a, "__eq__"):
        result = b.__ne__(a)
        if result is not rt.NOT_IMPLEMENTED:
            return result
    return not eq(a, b)
