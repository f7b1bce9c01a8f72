"""Strings."""

from typing import Any

from . import rt
from .binary import encoded
from .sequences import as_c_int, as_size, bound, resolve_slice


def percent_integer(number: Any) -> Any:
    if rt.is_a(number, "str", "bytes", "bytearray"):
        rt.refuse("`%d` cannot take {}", number)
    return int(number)


def percent_index(number: Any) -> Any:
    return number if rt.is_a(number, "int", "bool") else rt.as_int(number)


def percent_float(number: Any) -> Any:
    if rt.is_a(number, "str", "bytes", "bytearray"):
        rt.refuse("`%f` cannot take {}", number)
    return number if rt.is_a(number, "int", "bool", "float") else float(number)


def percent_character(value: Any) -> Any:
    code = ord(value) if rt.is_a(value, "str") else rt.as_int(value)
    assert 0 <= code < 0x110000, "OverflowError: %c arg not in range(0x110000)"
    return chr(code)


def _list_of_strings() -> Any:
    made = rt.new("list")
    rt.item_for(made, "")
    return made


def _searched(text: Any, start: Any, stop: Any) -> Any:
    """Where a search starts and ends. If that is in the wrong order, not even "" is found."""
    first = 0 if start is None else rt.select(start < 0, max(start + len(text), 0), start >> 0)
    return first, bound(stop, len(text), 1, len(text))


def _search(text: Any, part: Any, start: Any, stop: Any, is_backward: bool) -> Any:
    first, end = _searched(text, start, stop)
    return rt.find_text(text, part, first, end, is_backward) if first <= end else -1


def _has_affix(text: Any, affix: Any, start: Any, stop: Any, is_suffix: bool) -> Any:
    first, end = _searched(text, start, stop)
    if rt.is_a(affix, "tuple"):
        return first <= end and any(rt.has_affix(text, it, first, end, is_suffix) for it in affix)
    return first <= end and rt.has_affix(text, affix, first, end, is_suffix)


def _shortfall(text: Any, width: Any) -> Any:
    return max(as_size(width), len(text)) - len(text)


def _padded(text: Any, before: int, after: int, fill: Any) -> Any:
    assert len(fill) == 1, "TypeError: The fill character must be exactly one character long"
    return fill * before + text + fill * after


def _translated(character: str, table: Any) -> Any:
    if rt.is_a(table, "dict"):
        found = table.get(ord(character), character)
    else:
        found = table[ord(character)] if ord(character) < len(table) else character
    return "" if found is None else found if rt.is_a(found, "str") else chr(found)


def split_into(parts: Any, text: Any, separator: Any, limit: Any) -> None:
    if separator is None and limit == -1:
        rt.split_words(parts, text)
    else:
        rt.split_text(parts, text, separator, as_size(limit), False)


def _join_shown(separator: Any, items: Any) -> Any:
    if rt.needs_text(items):
        return rt.join_all(separator, [str(item) for item in items])
    rt.show(items)
    return rt.join_shown(separator, items)


class Str:
    def __len__(self: Any) -> Any:
        return len(self)

    def __add__(self: Any, other: Any) -> Any:
        return self + other if rt.is_a(other, "str") else NotImplemented

    def __mod__(self: Any, values: Any) -> Any:
        return self % values

    def __getitem__(self: Any, index: Any) -> Any:
        return self[index]

    def _get_slice(self: Any, start: Any, stop: Any, step: Any) -> Any:
        first, count, stride = resolve_slice(len(self), start, stop, step)
        return rt.slice_text(self, first, count, stride)

    def __contains__(self: Any, part: Any) -> Any:
        return rt.contains_text(self, part)

    def __reversed__(self: Any) -> Any:
        for position in range(len(self) - 1, -1, -1):
            yield self[position]

    def __mul__(self: Any, times: Any) -> Any:
        return rt.repeat_text(self, times)

    def join(self: Any, iterable: Any, /) -> Any:
        if rt.is_mapped(iterable, str):
            return _join_shown(self, rt.part(iterable, 2))
        items = iterable if rt.is_array(iterable) else list(iterable)
        if not rt.may_hold(items, "str") and items:
            rt.refuse("only a str can be joined, not {}\nwrite `map(str, ...)`", items[0])
        return rt.join_all(self, items)

    def find(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        return _search(self, part, start, stop, False)

    def rfind(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        return _search(self, part, start, stop, True)

    def index(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        found = self.find(part, start, stop)
        assert found >= 0, "ValueError: substring not found"
        return found

    def rindex(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        found = self.rfind(part, start, stop)
        assert found >= 0, "ValueError: substring not found"
        return found

    def count(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        first, end = _searched(self, start, stop)
        return rt.count_text(self, part, first, end) if first <= end else 0

    def startswith(self: Any, prefix: Any, start: Any = None, stop: Any = None, /) -> Any:
        return _has_affix(self, prefix, start, stop, False)

    def endswith(self: Any, suffix: Any, start: Any = None, stop: Any = None, /) -> Any:
        return _has_affix(self, suffix, start, stop, True)

    def removeprefix(self: Any, prefix: Any, /) -> Any:
        return self[len(prefix) :] if self.startswith(prefix + "") else self

    def removesuffix(self: Any, suffix: Any, /) -> Any:
        return self[: len(self) - len(suffix)] if self.endswith(suffix + "") else self

    def replace(self: Any, old: Any, new: Any, count: Any = -1, /) -> Any:
        return rt.replace_text(self, old, new, as_size(count))

    def strip(self: Any, characters: Any = None, /) -> Any:
        return rt.strip_text(self, characters, True, True)

    def lstrip(self: Any, characters: Any = None, /) -> Any:
        return rt.strip_text(self, characters, True, False)

    def rstrip(self: Any, characters: Any = None, /) -> Any:
        return rt.strip_text(self, characters, False, True)

    def split(self: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
        parts = _list_of_strings()
        split_into(parts, self, sep, maxsplit)
        return parts

    def rsplit(self: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
        parts = _list_of_strings()
        rt.split_text(parts, self, sep, as_size(maxsplit), True)
        parts.reverse()
        return parts

    def splitlines(self: Any, keepends: Any = False) -> Any:
        lines = _list_of_strings()
        rt.split_lines(lines, self, as_c_int(keepends) != 0)
        return lines

    def partition(self: Any, separator: Any, /) -> Any:
        parts = self.split(separator + "", 1)
        return (parts[0], separator, parts[1]) if len(parts) == 2 else (self, "", "")

    def rpartition(self: Any, separator: Any, /) -> Any:
        parts = self.rsplit(separator + "", 1)
        return (parts[0], separator, parts[1]) if len(parts) == 2 else ("", "", self)

    def ljust(self: Any, width: Any, fill: Any = " ", /) -> Any:
        return _padded(self, 0, _shortfall(self, width), fill)

    def rjust(self: Any, width: Any, fill: Any = " ", /) -> Any:
        return _padded(self, _shortfall(self, width), 0, fill)

    def center(self: Any, width: Any, fill: Any = " ", /) -> Any:
        missing = _shortfall(self, width)
        before = missing // 2 + (missing & width & 1)
        return _padded(self, before, missing - before, fill)

    def zfill(self: Any, width: Any, /) -> Any:
        sign = self[:1] if self.startswith(("+", "-")) else ""
        return sign + "0" * _shortfall(self, width) + self[len(sign) :]

    def format(self: Any, /, *values: Any, **keywords: Any) -> Any:
        return rt.brace_format(self, values, keywords)

    def encode(self: Any, encoding: Any = "utf-8") -> Any:
        return encoded(self, encoding)

    def maketrans(x: Any, y: Any = rt.MISSING, z: Any = "", /) -> Any:
        if y is rt.MISSING:
            return {ord(key) if rt.is_a(key, "str") else key: value for key, value in x.items()}
        assert len(x) == len(y), (
            "ValueError: the first two maketrans arguments must have equal length"
        )
        table: Any = {ord(old): ord(new) for old, new in zip(x, y)}
        for deleted in z:
            table[ord(deleted)] = None
        return table

    def translate(self: Any, table: Any, /) -> Any:
        return "".join([_translated(character, table) for character in self])

    def expandtabs(self: Any, tabsize: Any = 8) -> Any:
        made, line_start, tabsize = "", 0, as_c_int(tabsize)
        for character in self:
            if character != "\t":
                made += character
            elif tabsize > 0:
                made += " " * (tabsize - (len(made) - line_start) % tabsize)
            if character in "\r\n":
                line_start = len(made)
        return made

    def casefold(self: Any) -> Any:
        return rt.change_case(self, "casefold")

    def lower(self: Any) -> Any:
        return rt.change_case(self, "lower")

    def upper(self: Any) -> Any:
        return rt.change_case(self, "upper")

    def swapcase(self: Any) -> Any:
        return rt.change_case(self, "swapcase")

    def capitalize(self: Any) -> Any:
        return rt.change_case(self, "capitalize")

    def title(self: Any) -> Any:
        return rt.change_case(self, "title")

    def isdigit(self: Any) -> Any:
        return rt.has_class(self, "isdigit")

    def isdecimal(self: Any) -> Any:
        return rt.has_class(self, "isdecimal")

    def isnumeric(self: Any) -> Any:
        return rt.has_class(self, "isnumeric")

    def isascii(self: Any) -> Any:
        return rt.has_class(self, "isascii")

    def isprintable(self: Any) -> Any:
        return rt.has_class(self, "isprintable")

    def istitle(self: Any) -> Any:
        return rt.has_class(self, "istitle")

    def isalpha(self: Any) -> Any:
        return rt.has_class(self, "isalpha")

    def isalnum(self: Any) -> Any:
        return rt.has_class(self, "isalnum")

    def isspace(self: Any) -> Any:
        return rt.has_class(self, "isspace")

    def islower(self: Any) -> Any:
        return rt.has_class(self, "islower")

    def isupper(self: Any) -> Any:
        return rt.has_class(self, "isupper")
