"""The names of `typing` that are more than hints."""

from typing import Any

from . import rt
from .named_tuples import NamedTuple as NamedTuple

TYPE_CHECKING = False


def TypeVar(*_: Any, **__: Any) -> Any:
    return rt.HINT


def NewType(name: Any, base: Any) -> Any:
    return lambda value: value


def cast(hint: Any, value: Any) -> Any:
    return value
