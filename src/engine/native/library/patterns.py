"""What `match` is made of."""

from typing import Any

from . import rt


def always(_: Any) -> bool:
    return True


def has_items(subject: Any, count: int, has_star: bool) -> Any:
    if not isinstance(subject, (list, tuple, range)) and not rt.is_a(subject, "deque"):
        return False
    return len(subject) >= count - 1 if has_star else len(subject) == count


def from_start(sequence: Any, index: int) -> Any:
    return sequence[index] if has_items(sequence, index + 1, True) else _absent()


def from_end(sequence: Any, count: int) -> Any:
    return from_start(sequence, -count)


def middle(sequence: Any, before: int, after: int) -> Any:
    return (
        list(sequence)[before : len(sequence) - after]
        if has_items(sequence, 0, True)
        else _absent()
    )


def _absent() -> Any:
    raise TypeError("this is no sequence")
