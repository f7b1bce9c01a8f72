"""`bytes` and `bytearray`, whose methods work on text with a character for each byte."""

from typing import Any

from . import rt
from .sequences import as_size, backwards
from .text import split_into

SPACES = " \t\n\r\x0b\x0c"


def as_bytes(text: Any) -> Any:
    return rt.value(bytes_, text)


def text_of(data: Any) -> Any:
    if rt.is_a(data, "bytes"):
        return rt.part(data, 0)
    if not rt.is_a(data, "bytearray"):
        rt.refuse("found {}, expected bytes", data)
    return "".join([chr(byte) for byte in data])


def require_utf_8(encoding: Any) -> None:
    if encoding != "utf-8" and encoding != "utf8" and encoding != "UTF-8":
        rt.lack("this encoding is not supported")


def encoded(text: Any, encoding: Any) -> Any:
    if encoding == "ascii":
        assert text.isascii(), "UnicodeEncodeError: the text is not ASCII"
    else:
        require_utf_8(encoding)
    return as_bytes(rt.encode_text(text))


def _byte(number: Any, complaint: str = "byte must be in range(0, 256)") -> Any:
    if not 0 <= rt.as_int(number) < 256:
        raise ValueError(complaint)
    return rt.byte(number)


def _bytes_in(source: Any, complaint: str) -> Any:
    if rt.is_a(source, "int"):
        zeros = [rt.byte(0)] * source
        assert source >= 0, "ValueError: negative count"
        return zeros
    return [_byte(it, complaint) for it in source]


def _sought(part: Any) -> Any:
    return chr(rt.as_int(_byte(part))) if rt.is_a(part, "int") else text_of(part)


def _ascii(data: Any) -> Any:
    text = text_of(data)
    assert text.isascii(), "this method takes only ASCII bytes here"
    return text


class _Binary:
    def decode(self: Any, encoding: Any = "utf-8") -> Any:
        if encoding == "ascii":
            assert text_of(self).isascii(), "UnicodeDecodeError: the bytes are not ASCII"
        else:
            require_utf_8(encoding)
        return rt.decode_bytes(text_of(self))

    def __contains__(self: Any, part: Any) -> Any:
        return self.find(part) >= 0

    def __add__(self: Any, other: Any) -> Any:
        return self._like(text_of(self) + text_of(other))

    def __rmul__(self: Any, times: Any) -> Any:
        return self * times

    def __reversed__(self: Any) -> Any:
        return backwards(self, len(self) - 1)

    def __eq__(self: Any, other: Any) -> Any:
        return text_of(self) == text_of(other) if isinstance(other, _Binary) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return text_of(self) < text_of(other) if isinstance(other, _Binary) else NotImplemented

    def __le__(self: Any, other: Any) -> Any:
        return text_of(self) <= text_of(other) if isinstance(other, _Binary) else NotImplemented

    def __gt__(self: Any, other: Any) -> Any:
        return text_of(self) > text_of(other) if isinstance(other, _Binary) else NotImplemented

    def __ge__(self: Any, other: Any) -> Any:
        return text_of(self) >= text_of(other) if isinstance(other, _Binary) else NotImplemented

    def find(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        return text_of(self).find(_sought(part), start, stop)

    def rfind(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        return text_of(self).rfind(_sought(part), start, stop)

    def count(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        return text_of(self).count(_sought(part), start, stop)

    def startswith(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        return text_of(self).startswith(text_of(part), start, stop)

    def endswith(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        return text_of(self).endswith(text_of(part), start, stop)

    def index(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        found = self.find(part, start, stop)
        assert found >= 0, "ValueError: subsection not found"
        return found

    def strip(self: Any, characters: Any = None, /) -> Any:
        return self._like(
            text_of(self).strip(SPACES if characters is None else text_of(characters))
        )

    def lstrip(self: Any, characters: Any = None, /) -> Any:
        return self._like(
            text_of(self).lstrip(SPACES if characters is None else text_of(characters))
        )

    def rstrip(self: Any, characters: Any = None, /) -> Any:
        return self._like(
            text_of(self).rstrip(SPACES if characters is None else text_of(characters))
        )

    def lower(self: Any) -> Any:
        return self._like(_ascii(self).lower())

    def upper(self: Any) -> Any:
        return self._like(_ascii(self).upper())

    def isdigit(self: Any) -> Any:
        return text_of(self).isascii() and text_of(self).isdigit()

    def isalpha(self: Any) -> Any:
        return text_of(self).isascii() and text_of(self).isalpha()

    def isalnum(self: Any) -> Any:
        return text_of(self).isascii() and text_of(self).isalnum()

    def replace(self: Any, old: Any, new: Any, count: Any = -1, /) -> Any:
        return self._like(text_of(self).replace(text_of(old), text_of(new), count))

    def join(self: Any, iterable: Any, /) -> Any:
        return self._like(text_of(self).join([text_of(item) for item in iterable]))

    def hex(self: Any) -> Any:
        return "".join([f"{byte:02x}" for byte in self])


class bytes_(_Binary):
    def __new__(cls: Any, source: Any = b"", encoding: Any = None) -> Any:
        if encoding is not None:
            return encoded(source, encoding)
        if isinstance(source, _Binary):
            return as_bytes(text_of(source))
        items = _bytes_in(source, "bytes must be in range(0, 256)")
        return as_bytes("".join([chr(byte) for byte in items]))

    def _like(self: Any, text: Any) -> Any:
        return as_bytes(text)

    def __len__(self: Any) -> Any:
        return len(text_of(self))

    def __hash__(self: Any) -> Any:
        return rt.hash_of(self)

    def __iter__(self: Any) -> Any:
        return (ord(character) for character in text_of(self))

    def __getitem__(self: Any, index: Any) -> Any:
        assert -len(self) <= index < len(self), "IndexError: index out of range"
        return ord(text_of(self)[index])

    def _get_slice(self: Any, start: Any, stop: Any, step: Any) -> Any:
        return as_bytes(text_of(self)[start:stop:step])

    def __mul__(self: Any, times: Any) -> Any:
        return as_bytes(text_of(self) * times)

    def split(self: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
        parts = rt.new("list")
        rt.item_for(parts, self)
        split_into(parts, text_of(self), None if sep is None else text_of(sep), maxsplit)
        return parts

    def splitlines(self: Any) -> Any:
        lines = self.replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n")
        return lines if lines[-1] else lines[:-1]


class bytearray_(_Binary):
    """Its only part is a list with one byte for each item."""

    def __new__(cls: Any, source: Any = 0, encoding: Any = None) -> Any:
        items = source if encoding is None else source.encode(encoding)
        return rt.value(cls, _bytes_in(items, "byte must be in range(0, 256)"))

    def _like(self: Any, text: Any) -> Any:
        return bytearray_(as_bytes(text))

    def _position(self: Any, index: Any) -> Any:
        assert -len(self) <= index < len(self), "IndexError: bytearray index out of range"
        return index

    def __repr__(self: Any) -> Any:
        assert "'" not in text_of(self), "casemill does not know how Python shows this"
        return f"bytearray({bytes(self)!r})"

    def __len__(self: Any) -> Any:
        return len(rt.part(self, 0))

    def __iter__(self: Any) -> Any:
        return (rt.as_int(byte) for byte in rt.part(self, 0))

    def __getitem__(self: Any, index: Any) -> Any:
        return rt.as_int(rt.part(self, 0)[self._position(index)])

    def __setitem__(self: Any, index: Any, number: Any) -> None:
        rt.part(self, 0)[self._position(index)] = _byte(number)

    def __delitem__(self: Any, index: Any) -> None:
        del rt.part(self, 0)[self._position(index)]

    def _get_slice(self: Any, start: Any, stop: Any, step: Any) -> Any:
        return rt.value(self, rt.part(self, 0)[start:stop:step])

    def _set_slice(self: Any, start: Any, stop: Any, step: Any, source: Any) -> None:
        items = rt.part(source, 0) if rt.is_a(source, "bytearray") else [_byte(it) for it in source]
        if items:
            rt.part(self, 0)[start:stop:step] = items
        else:
            del self[start:stop:step]

    def _delete_slice(self: Any, start: Any, stop: Any, step: Any) -> None:
        del rt.part(self, 0)[start:stop:step]

    def __mul__(self: Any, times: Any) -> Any:
        return rt.value(self, rt.part(self, 0) * times)

    def __imul__(self: Any, times: Any) -> Any:
        rt.repeat_items(rt.part(self, 0), times)
        return self

    def __iadd__(self: Any, other: Any) -> Any:
        self.extend(other)
        return self

    def find(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        if not rt.is_a(part, "int"):
            return _Binary.find(self, part, start, stop)
        _byte(part)
        return next((at for at in range(len(self))[start:stop] if self[at] == part), -1)

    def count(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> Any:
        if not rt.is_a(part, "int"):
            return _Binary.count(self, part, start, stop)
        _byte(part)
        return sum(self[at] == part for at in range(len(self))[start:stop])

    def append(self: Any, number: Any, /) -> None:
        rt.part(self, 0).append(_byte(number))

    def extend(self: Any, iterable: Any, /) -> None:
        rt.part(self, 0).extend([_byte(it) for it in iterable])

    def insert(self: Any, index: Any, number: Any, /) -> None:
        rt.part(self, 0).insert(index, _byte(number))

    def pop(self: Any, index: Any = -1, /) -> Any:
        index = as_size(index)
        assert self, "IndexError: pop from empty bytearray"
        return rt.as_int(rt.part(self, 0).pop(index))

    def reverse(self: Any) -> None:
        rt.part(self, 0).reverse()

    def clear(self: Any) -> None:
        rt.part(self, 0).clear()

    def copy(self: Any) -> Any:
        return self[:]
