"""`repr` and `str`, for values that have or hold something with methods for them."""

from typing import Any

from . import rt


def _listed(opener: str, items: Any, closer: str) -> str:
    return opener + ", ".join([repr_of(item) for item in items]) + closer


def listed_pairs(pairs: Any) -> str:
    return "{" + ", ".join([f"{repr_of(key)}: {repr_of(value)}" for key, value in pairs]) + "}"


@rt.recursive
def repr_of(value: Any) -> Any:
    if not rt.needs_text(value):
        return rt.to_repr(value)
    if rt.has_method(value, "__repr__"):
        return value.__repr__()
    if rt.is_class(value):
        return f"<class '{rt.qualified_name(value)}'>"
    if rt.is_a(value, "object"):
        return f"<{rt.qualified_name(value)} object at {rt.hash_of(value) & 0x7FFFFFFFFFF0:#x}>"
    if rt.is_a(value, "list"):
        return _listed("[", value, "]")
    if rt.is_a(value, "tuple"):
        return _listed("(", value, ",)" if len(value) == 1 else ")")
    if rt.is_a(value, "set"):
        return _listed("{", value, "}") if value else "set()"
    if rt.is_a(value, "dict", "keywords"):
        return listed_pairs(value.items())
    if rt.is_a(value, "dict_keys", "dict_values", "dict_items"):
        return _listed(rt.class_name(value) + "([", value, "])")
    if rt.is_a(value, "deque"):
        return _listed(
            "deque([", value, "])" if value.maxlen is None else f"], maxlen={value.maxlen})"
        )
    if rt.is_a(value, "Counter"):
        return f"Counter({listed_pairs(value.most_common())})" if value else "Counter()"
    if rt.is_a(value, "defaultdict"):
        return f"defaultdict({repr_of(value.default_factory)}, {listed_pairs(value.items())})"
    if rt.is_a(value, "NotImplemented", "ellipsis"):
        return "Ellipsis" if rt.is_a(value, "ellipsis") else "NotImplemented"
    rt.refuse(
        "a {} cannot be printed\ncall a function, and put `list(...)` around a generator", value
    )


def str_of(value: Any) -> Any:
    if not rt.needs_text(value):
        return rt.to_str(value)
    if rt.is_a(value, "str"):
        return value
    return value.__str__() if rt.has_method(value, "__str__") else repr_of(value)


def formatted(value: Any, spec: str) -> Any:
    if rt.has_method(value, "__format__"):
        return value.__format__(spec)
    if rt.is_a(value, "int", "bool", "float", "str"):
        return format(value, spec)
    assert not spec, "TypeError: unsupported format string"
    return str_of(value)
