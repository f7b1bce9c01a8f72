"""What dicts and sets have in common."""

from typing import Any

from . import rt
from .exceptions import KeyError_


def expect_size(table: Any, size: int) -> None:
    if rt.is_a(table, "set"):
        assert len(table) == size, "RuntimeError: Set changed size during iteration"
    else:
        assert len(table) == size, "RuntimeError: dictionary changed size during iteration"


def entries(table: Any) -> Any:
    """Its keys, each with its value. As in CPython, the loop goes by position if they change."""
    return _entries(table, len(table))


def _entries(table: Any, size: int) -> Any:
    expect_size(table, size)
    position, left = rt.first_entry(table), size
    while position < rt.entry_count(table):
        if rt.is_live(table, position):
            if not rt.is_a(table, "set"):
                assert left, "RuntimeError: dictionary keys changed during iteration"
                left -= 1
            yield rt.entry(table, position)
            expect_size(table, size)
        position += 1


def keys_of(table: Any) -> Any:
    return (key for key, _ in entries(table))


@rt.recursive
def hash_of(key: Any) -> Any:
    if not rt.needs_equality(key):
        return rt.hash_of(key)
    if rt.has_method(key, "__hash__"):
        method = key.__hash__
        assert method is not None, "TypeError: unhashable type"
        hashed = method()
        return hashed if -(2**63) <= hashed < 2**63 and hashed != -1 else rt.hash_of(hashed)
    assert not rt.has_method(key, "__eq__"), "TypeError: unhashable type"
    if rt.is_a(key, "tuple"):
        return rt.hash_of_tuple([hash_of(item) for item in key])
    # Python goes by their addresses.
    return 0 if rt.is_a(key, "function", "type") else rt.hash_of(key)


def _search(table: Any, key: Any, hashed: int) -> int:
    skipped = 0
    while (position := rt.candidate(table, hashed, skipped)) >= 0:
        if rt.same(rt.entry(table, position)[0], key):
            break
        skipped += 1
    return position


def position_of(table: Any, key: Any) -> int:
    rt.refuse_key(key)
    return _search(table, key, hash_of(key)) if rt.is_hashed(table, key) else rt.find(table, key)


def put(table: Any, key: Any, value: Any, overwrites: bool) -> int:
    rt.refuse_key(key)
    if not rt.is_hashed(table, key):
        return rt.put(table, rt.pair(key, value), overwrites)
    pair, hashed = rt.item_for(table, rt.pair(key, value)), hash_of(key)
    position = _search(table, key, hashed)
    if position < 0:
        return rt.put_new(table, hashed, pair)
    if overwrites:
        rt.set_value(table, position, pair)
    return position


def fail_for_key(key: Any) -> None:
    if rt.needs_text(key):
        raise KeyError_(key)  # type: ignore[misc]
    rt.key_error(key)
