"""`copy`. During a deep copy each object points to its own, so what was shared stays shared."""

from typing import Any

from . import rt

COPY = ".copy"


def _is_mutable(value: Any) -> bool:
    return rt.is_a(value, "list", "deque", "set", "dict", "Counter", "defaultdict", "object")


def copy(value: Any) -> Any:
    if isinstance(value, tuple):
        return value
    if rt.is_a(value, "object"):
        made = rt.like(value)
        rt.copy_fields(made, value, lambda field: field)
        return made
    return value.copy() if _is_mutable(value) else _unchanging(value)


def deepcopy(value: Any) -> Any:
    made = _copied(value)
    _forget(value)
    return made


def _unchanging(value: Any) -> Any:
    if rt.is_a(value, "bytearray", "OrderedDict", "Integers", "Floats", "generator"):
        rt.refuse("`copy` cannot take {} here", value)
    return value


def _copied_parts(values: Any) -> Any:
    return (_copied(values[0]),) + _copied_parts(values[1:]) if values else ()


def _earlier_copy(value: Any) -> Any:
    # The field starts as zeros, which are `None`.
    if not rt.has_field(value, COPY):
        rt.set_field(value, COPY, None)
        rt.set_field(value, COPY, value)
    return rt.field(value, COPY)


@rt.recursive
def _copied(value: Any) -> Any:
    if rt.is_fixed(value):
        return _copied_parts(value)
    if rt.is_a(value, "tuple"):
        made = rt.like(value)
        for item in value:
            rt.append(made, _copied(item))
        return made
    if isinstance(value, tuple):
        return rt.value(value, *_copied_parts(rt.parts(value)))
    if not _is_mutable(value):
        return _unchanging(value)
    earlier = _earlier_copy(value)
    if earlier is not None:
        return earlier
    made = rt.like(value) if rt.is_a(value, "list", "set", "object") else value._like()
    rt.set_field(value, COPY, made)
    if rt.is_a(value, "object"):
        rt.copy_fields(made, value, _copied)
    elif rt.is_a(value, "list", "deque"):
        for item in value:
            made.append(_copied(item))
    elif rt.is_a(value, "set"):
        for item in value:
            made.add(_copied(item))
    else:
        for key, item in value.items():
            made[_copied(key)] = _copied(item)
    return made


@rt.recursive
def _forget(value: Any) -> Any:
    if isinstance(value, tuple):
        for item in value:
            _forget(item)
    elif _is_mutable(value) and _earlier_copy(value) is not None:
        rt.set_field(value, COPY, None)
        if rt.is_a(value, "object"):
            rt.copy_fields(value, value, _forget)
        else:
            for item in value if rt.is_a(value, "list", "deque", "set") else value.items():
                _forget(item)
    return value
