"""What dicts and sets have in common."""

from typing import Any

from . import rt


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


def position_of(table: Any, key: Any) -> int:
    rt.refuse_key(key)
    return rt.find(table, key)


def put(table: Any, key: Any, value: Any, overwrites: bool) -> int:
    rt.refuse_key(key)
    return rt.put(table, (key, value), overwrites)
