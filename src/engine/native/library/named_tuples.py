"""What the class of a named tuple inherits. Its values are its parts."""

from typing import Any

from . import rt
from .sequences import Tuple


def described(value: Any, names: Any, values: Any) -> Any:
    return f"{rt.class_name(value)}({', '.join(_equations(names, values))})"


def _equations(names: Any, values: Any) -> Any:
    return (f"{names[0]}={values[0]!r}",) + _equations(names[1:], values[1:]) if names else ()


def _changed(names: Any, values: Any, changes: Any) -> Any:
    if not names:
        return ()
    return (rt.keyword(changes, names[0], values[0]),) + _changed(names[1:], values[1:], changes)


def _plain(value: Any) -> Any:
    return tuple(value) if not isinstance(value, NamedTuple) else rt.parts(value)


class NamedTuple(Tuple):
    def __new__(cls: Any, *values: Any, **keywords: Any) -> Any:
        return rt.value(cls, *getattr(cls, ".gather")(*values, **keywords))

    @classmethod
    def _make(cls: Any, values: Any) -> Any:
        return cls(*values)

    @property
    def _fields(self: Any) -> Any:
        return rt.names(self)

    def _replace(self: Any, **changes: Any) -> Any:
        assert all(name in self._fields for name in rt.names(changes)), "there is no such field"
        return rt.value(self, *_changed(self._fields, rt.parts(self), changes))

    def _asdict(self: Any) -> Any:
        return dict(zip(self._fields, self))

    def __repr__(self: Any) -> Any:
        return described(self, self._fields, rt.parts(self))

    def __iter__(self: Any) -> Any:
        return rt.parts(self)

    def __len__(self: Any) -> Any:
        return len(rt.parts(self))

    def __getitem__(self: Any, index: Any) -> Any:
        return rt.parts(self)[index]

    def __hash__(self: Any) -> Any:
        return hash(rt.parts(self))

    def __radd__(self: Any, other: Any) -> Any:
        return _plain(other) + rt.parts(self) if isinstance(other, tuple) else NotImplemented

    def __add__(self: Any, other: Any) -> Any:
        return rt.parts(self) + _plain(other) if isinstance(other, tuple) else NotImplemented

    def __eq__(self: Any, other: Any) -> Any:
        return rt.parts(self) == _plain(other) if isinstance(other, tuple) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return rt.parts(self) < _plain(other) if isinstance(other, tuple) else NotImplemented

    def __le__(self: Any, other: Any) -> Any:
        return rt.parts(self) <= _plain(other) if isinstance(other, tuple) else NotImplemented

    def __gt__(self: Any, other: Any) -> Any:
        return rt.parts(self) > _plain(other) if isinstance(other, tuple) else NotImplemented

    def __ge__(self: Any, other: Any) -> Any:
        return rt.parts(self) >= _plain(other) if isinstance(other, tuple) else NotImplemented
