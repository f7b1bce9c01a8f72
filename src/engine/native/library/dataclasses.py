"""`dataclass`, which has a class inherit its methods from here."""

from typing import Any

from . import rt
from .named_tuples import described


def dataclass(
    cls: Any = None,
    /,
    *,
    order: Any = False,
    frozen: Any = False,
    slots: Any = False,
    eq: Any = True,
) -> Any:
    if cls is None:
        return lambda cls: dataclass(cls, order=order, frozen=frozen, eq=eq)
    if not eq or order and not order or frozen and not frozen:
        rt.lack("`dataclass` takes only constants, and no `eq=False`")
    rt.mix_in(cls, _Data)
    if order:
        rt.mix_in(cls, _Ordered)
    if frozen:
        rt.mix_in(cls, _Frozen)
    return cls


def field(*, default: Any = rt.MISSING, default_factory: Any = None, compare: Any = True) -> Any:
    return rt.value(_Field if compare else _IgnoredField, default, default_factory)


def astuple(instance: Any) -> Any:
    values = _values(instance, rt.names(instance), False)
    is_flat = all(rt.is_a(value, "int", "float", "bool", "str", "None") for value in values)
    assert is_flat, "`astuple` takes only numbers and text"
    return values


class _Field:
    def _default(self: Any) -> Any:
        default, factory = rt.parts(self)
        if factory is not None:
            return factory()
        assert default is not rt.MISSING, "TypeError: an argument is missing"
        return default


class _IgnoredField(_Field):
    pass


def _assign(instance: Any, names: Any, values: Any) -> None:
    if names:
        value = values[0]
        setattr(instance, names[0], value._default() if isinstance(value, _Field) else value)
        _assign(instance, names[1:], values[1:])


def _values(instance: Any, names: Any, is_compared: bool) -> Any:
    if not names:
        return ()
    rest = _values(instance, names[1:], is_compared)
    if is_compared and isinstance(getattr(type(instance), names[0], None), _IgnoredField):
        return rest
    return (getattr(instance, names[0]),) + rest


def _key(instance: Any) -> Any:
    return _values(instance, rt.names(instance), True)


class _Data:
    def __init__(self: Any, *values: Any, **keywords: Any) -> None:
        _assign(self, rt.names(self), getattr(type(self), ".gather")(*values, **keywords))
        if rt.has_method(self, "__post_init__"):
            self.__post_init__()

    def __repr__(self: Any) -> Any:
        return described(self, rt.names(self), _values(self, rt.names(self), False))

    def __eq__(self: Any, other: Any) -> Any:
        return _key(self) == _key(other) if rt.is_alike(other, self) else NotImplemented


class _Ordered:
    def __lt__(self: Any, other: Any) -> Any:
        return _key(self) < _key(other) if rt.is_alike(other, self) else NotImplemented

    def __le__(self: Any, other: Any) -> Any:
        return _key(self) <= _key(other) if rt.is_alike(other, self) else NotImplemented

    def __gt__(self: Any, other: Any) -> Any:
        return _key(self) > _key(other) if rt.is_alike(other, self) else NotImplemented

    def __ge__(self: Any, other: Any) -> Any:
        return _key(self) >= _key(other) if rt.is_alike(other, self) else NotImplemented


class _Frozen:
    def __hash__(self: Any) -> Any:
        return hash(_key(self))
