"""`%` and `.format` with a format that is read while the program runs."""

from typing import Any

from . import rt
from .text import percent_character, percent_integer


def _require(holds: Any) -> None:
    assert holds, "casemill does not know what Python makes of this format"


def with_percents(template: str, operand: Any) -> str:
    values = list(operand) if isinstance(operand, tuple) else [operand]
    values.reverse()
    made, start, has_keys = "", 0, False
    while (at := template.find("%", start)) >= 0:
        made, at, key = made + template[start:at], at + 1, None
        if template.startswith("(", at):
            key, has_keys = template[at + 1 :].partition(")")[0], True
            at += len(key) + 2
        start = at + 1
        while start <= len(template) and template[start - 1] in "-+ #0123456789.*":
            start += 1
        spec = template[at : start - 1]
        start += template.startswith(("h", "l", "L"), start - 1)
        kind = template[start - 1 : start]
        while "*" in spec:
            _require(values and rt.is_a(values[-1], "int"))
            spec = spec.replace("*", str(values.pop()), 1)
        if kind == "%" and not spec:
            made += "%"
        elif key is not None:
            _require(rt.is_a(operand, "dict"))
            made += _percent_field(operand[key], spec, kind) if rt.is_a(operand, "dict") else ""
        else:
            _require(values)
            made += _percent_field(values.pop(), spec, kind)
    _require(has_keys or not values)
    return made + template[start:]


def _percent_field(value: Any, spec: str, kind: str) -> Any:
    size = spec.lstrip("-+ #0")
    flags = spec[: len(spec) - len(size)]
    if kind in ("s", "r", "c"):
        text = str(value) if kind == "s" else repr(value)
        if kind == "c" and rt.is_a(value, "int", "str"):
            text = percent_character(value)
        _require(kind != "c" or len(text) == 1)
        return format(text, ("<" if "-" in flags else ">") + size)
    sign = "+" if "+" in flags else " " * (" " in flags)
    zero = "0" * ("0" in flags and "-" not in flags)
    spec = "<" * ("-" in flags) + sign + "#" * ("#" in flags) + zero + size
    if not rt.is_a(value, "int", "bool", "float"):
        _require(False)
    elif kind in ("d", "i", "u") and "." in size:
        whole, (width, _, least) = percent_integer(value), size.partition(".")
        text = ("-" if whole < 0 else sign) + str(abs(whole)).zfill(int(least or "0"))
        if zero:
            return text.zfill(int(width or "0"))
        return format(text, ("<" if "-" in flags else ">") + width)
    elif kind in ("d", "i", "u"):
        return format(percent_integer(value), spec + "d")
    _require(kind and kind in "xXoeEfFgG")
    return format(value, spec + kind)


def _closer(template: str, start: int) -> int:
    """The position of the brace that closes the one at `start`."""
    depth = 0
    for at in range(start, len(template)):
        depth += (template[at] == "{") - (template[at] == "}")
        if depth == 0:
            return at
    _require(False)
    return 0


class _Fields:
    def __init__(self: Any, values: Any, keywords: Any) -> None:
        self.values, self.keywords, self.unnumbered, self.has_numbers = values, keywords, 0, False

    def value(self: Any, name: str) -> Any:
        self.has_numbers |= name.isdecimal()
        self.unnumbered += not name
        _require(not (self.has_numbers and self.unnumbered))
        if name and not name.isdecimal():
            _require(name in self.keywords)
            return self.keywords[name]
        position = int(name) if name else self.unnumbered - 1
        _require(position < len(self.values))
        return self.values[position]


def with_braces(template: str, values: Any, keywords: Any) -> str:
    fields, made, at = _Fields(values, keywords), "", 0
    while at < len(template):
        if template[at] not in "{}" or template[at + 1 : at + 2] == template[at]:
            made, at = made + template[at], at + 1 + (template[at] in "{}")
            continue
        _require(template[at] == "{")
        end = _closer(template, at)
        head, _, spec = template[at + 1 : end].partition(":")
        name, _, conversion = head.partition("!")
        value = fields.value(name)
        while "{" in spec:
            before, _, rest = spec.partition("{")
            inner, _, after = rest.partition("}")
            spec = before + str(fields.value(inner)) + after
        _require(conversion in ("", "r", "s"))
        if conversion:
            made += format(repr(value) if conversion == "r" else str(value), spec)
        else:
            made += format(value, spec)
        at = end + 1
    return made
