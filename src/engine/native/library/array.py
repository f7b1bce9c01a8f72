"""`array`, as a list that checks what is put in it."""

from typing import Any

from . import rt
from .sequences import as_size


def array(typecode: Any, initializer: Any = ()) -> Any:
    if rt.is_a(initializer, "bytes", "bytearray") or typecode == "f" or typecode == "u":
        rt.lack("this kind of `array` is not supported")
    if typecode == "d":
        made = rt.value(_Floats, [], typecode)
    else:
        kind = "bBhHiIlLqQ".index(typecode)
        bits, is_unsigned = 8 << min(kind // 2, 3), kind % 2
        made = rt.value(_Integers, [], typecode, bits - 1 + is_unsigned, is_unsigned - 1)
    made.extend(initializer)
    return made


class _Array:
    @property
    def _items(self: Any) -> Any:
        return rt.part(self, 0)

    @property
    def typecode(self: Any) -> Any:
        return rt.part(self, 1)

    def _like(self: Any, items: Any) -> Any:
        return rt.value(self, items, *rt.parts(self)[1:])

    def __repr__(self: Any) -> Any:
        return f"array({self.typecode!r}, {self._items})" if self else f"array({self.typecode!r})"

    def __len__(self: Any) -> Any:
        return len(self._items)

    def __iter__(self: Any) -> Any:
        return self._items

    def __reversed__(self: Any) -> Any:
        return reversed(self._items)

    def __eq__(self: Any, other: Any) -> Any:
        return self._items == other._items if isinstance(other, _Array) else NotImplemented

    def __getitem__(self: Any, index: Any) -> Any:
        assert -len(self) <= index < len(self), "IndexError: array index out of range"
        return self._items[index]

    def __setitem__(self: Any, index: Any, value: Any) -> None:
        assert -len(self) <= index < len(self), "IndexError: array assignment index out of range"
        self._items[index] = self._checked(value)

    def _get_slice(self: Any, start: Any, stop: Any, step: Any) -> Any:
        return self._like(self._items[start:stop:step])

    def _alike(self: Any, other: Any) -> Any:
        assert other.typecode == self.typecode, "TypeError: the arrays differ in kind"
        return other._items

    def _set_slice(self: Any, start: Any, stop: Any, step: Any, other: Any) -> None:
        self._items[start:stop:step] = self._alike(other)

    def __add__(self: Any, other: Any) -> Any:
        return self._like(self._items + self._alike(other))

    def __iadd__(self: Any, other: Any) -> Any:
        self._items.extend(self._alike(other))
        return self

    def __mul__(self: Any, times: Any) -> Any:
        return self._like(self._items * times)

    __rmul__ = __mul__

    def __imul__(self: Any, times: Any) -> Any:
        rt.repeat_items(self._items, times)
        return self

    def append(self: Any, value: Any) -> None:
        self._items.append(self._checked(value))

    def extend(self: Any, iterable: Any) -> None:
        self._items.extend([self._checked(value) for value in iterable])

    def insert(self: Any, index: Any, value: Any) -> None:
        self._items.insert(index, self._checked(value))

    def pop(self: Any, index: Any = -1) -> Any:
        index = as_size(index)
        assert self, "IndexError: pop from empty array"
        return self._items.pop(index)

    def count(self: Any, value: Any) -> Any:
        return self._items.count(value)

    def index(self: Any, value: Any) -> Any:
        assert value in self._items, "ValueError: array.index(x): x not in array"
        return self._items.index(value)

    def reverse(self: Any) -> None:
        self._items.reverse()

    def tolist(self: Any) -> Any:
        return self._items.copy()


class _Floats(_Array):
    def _checked(self: Any, value: Any) -> Any:
        return rt.as_float(value)


class _Integers(_Array):
    """Its further parts are the number of bits below the sign, and the least that is above them."""

    def _checked(self: Any, value: Any) -> Any:
        number = rt.as_int(value)
        assert rt.part(self, 3) <= number >> rt.part(self, 2) <= 0, (
            "this is too large for the array"
        )
        return number
