"""The classes of classes and of functions, and what makes more of a method."""

from typing import Any

from . import rt


def evaluated(function: Any) -> Any:
    """`@rt.variable`: each use of the name calls the function."""
    return function()


class object_:
    def __init__(self: Any) -> None:
        pass


class Type:
    pass


class Function:
    pass


class NoneType:
    pass


class NotImplementedType:
    pass


class property_:
    def __new__(cls: Any, fget: Any, fset: Any = None) -> Any:
        return rt.value(cls, fget, fset)

    def setter(self: Any, function: Any) -> Any:
        return rt.value(self, rt.part(self, 0), function)

    def _bind(self: Any, owner: Any, is_instance: bool) -> Any:
        return rt.part(self, 0)(owner) if is_instance else self

    def _assign(self: Any, owner: Any, value: Any) -> None:
        assert rt.part(self, 1) is not None, "AttributeError: the property has no setter"
        rt.part(self, 1)(owner, value)


class staticmethod_:
    def __new__(cls: Any, function: Any) -> Any:
        return rt.value(cls, function)

    def __call__(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return rt.part(self, 0)(*arguments, **keywords)

    def _bind(self: Any, owner: Any, is_instance: bool) -> Any:
        return rt.part(self, 0)


class classmethod_:
    def __new__(cls: Any, function: Any) -> Any:
        return rt.value(cls, function)

    def _bind(self: Any, owner: Any, is_instance: bool) -> Any:
        return rt.bind(rt.part(self, 0), type(owner) if is_instance else owner)


def unbound_method(cls: Any, function: Any, name: Any) -> Any:
    def call(receiver: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if not isinstance(receiver, cls):
            raise TypeError(
                f"descriptor '{name}' for '{cls.__name__}' objects "
                f"doesn't apply to a '{type(receiver).__name__}' object"
            )
        return function(receiver, *arguments, **keywords)

    return call


class slice_:
    def __new__(cls: Any, start: Any, stop: Any = rt.MISSING, step: Any = None) -> Any:
        if stop is rt.MISSING:
            return rt.value(cls, None, start, None)
        return rt.value(cls, start, stop, step)

    @property
    def start(self: Any) -> Any:
        return rt.part(self, 0)

    @property
    def stop(self: Any) -> Any:
        return rt.part(self, 1)

    @property
    def step(self: Any) -> Any:
        return rt.part(self, 2)

    def indices(self: Any, length: Any) -> Any:
        return rt.parts(range(length)[self])

    def __repr__(self: Any) -> Any:
        return f"slice{rt.parts(self)}"
