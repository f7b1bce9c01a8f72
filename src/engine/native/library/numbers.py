"""The methods of numbers. Lowering does their operators itself."""

from typing import Any

from . import rt
from .sequences import as_size


class _Number:
    @property
    def real(self: Any) -> Any:
        return +self

    def conjugate(self: Any) -> Any:
        return +self

    def __neg__(self: Any) -> Any:
        return -self

    def __abs__(self: Any) -> Any:
        return abs(self)

    def __add__(self: Any, other: Any) -> Any:
        return self + other if self._takes(other) else NotImplemented

    def __sub__(self: Any, other: Any) -> Any:
        return self - other if self._takes(other) else NotImplemented

    def __mul__(self: Any, other: Any) -> Any:
        return self * other if self._takes(other) else NotImplemented

    def __truediv__(self: Any, other: Any) -> Any:
        return self / other if self._takes(other) else NotImplemented

    def __floordiv__(self: Any, other: Any) -> Any:
        return self // other if self._takes(other) else NotImplemented

    def __mod__(self: Any, other: Any) -> Any:
        return self % other if self._takes(other) else NotImplemented

    def __eq__(self: Any, other: Any) -> Any:
        return self == other if self._takes(other) else NotImplemented

    def __ne__(self: Any, other: Any) -> Any:
        return self != other if self._takes(other) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return self < other if self._takes(other) else NotImplemented

    def __le__(self: Any, other: Any) -> Any:
        return self <= other if self._takes(other) else NotImplemented

    def __gt__(self: Any, other: Any) -> Any:
        return self > other if self._takes(other) else NotImplemented

    def __ge__(self: Any, other: Any) -> Any:
        return self >= other if self._takes(other) else NotImplemented


class Int(_Number):
    imag = 0
    denominator = 1

    def _takes(self: Any, other: Any) -> bool:
        return rt.is_a(other, "int", "bool")

    @property
    def numerator(self: Any) -> Any:
        return +self

    def __and__(self: Any, other: Any) -> Any:
        return self & other if self._takes(other) else NotImplemented

    def __or__(self: Any, other: Any) -> Any:
        return self | other if self._takes(other) else NotImplemented

    def __xor__(self: Any, other: Any) -> Any:
        return self ^ other if self._takes(other) else NotImplemented

    def __lshift__(self: Any, other: Any) -> Any:
        return self << other if self._takes(other) else NotImplemented

    def __rshift__(self: Any, other: Any) -> Any:
        return self >> other if self._takes(other) else NotImplemented

    def bit_length(self: Any) -> Any:
        return rt.bit_length(self)

    def bit_count(self: Any) -> Any:
        return rt.bit_count(self)

    def as_integer_ratio(self: Any) -> Any:
        return +self, 1

    def to_bytes(self: Any, length: Any = 1, byteorder: Any = "big", *, signed: Any = False) -> Any:
        assert as_size(length) >= 0, "ValueError: length argument must be non-negative"
        if signed:
            fits = self == 0 or (self if self >= 0 else ~self).bit_length() < 8 * length
        else:
            assert self >= 0, "OverflowError: can't convert negative int to unsigned"
            fits = self.bit_length() <= 8 * length
        assert fits, "OverflowError: int too big to convert"
        digits = format(self % (1 << 8 * length), "x").zfill(2 * length)
        big_endian = bytes([int(digits[2 * at : 2 * at + 2], 16) for at in range(length)])
        return _big_endian(big_endian, byteorder)

    def from_bytes(data: Any, byteorder: Any = "big", *, signed: Any = False) -> Any:
        big_endian = _big_endian(bytes(data), byteorder)
        number = int(big_endian.hex() or "0", 16)
        return number - (1 << 8 * len(big_endian)) if signed and big_endian >= b"\x80" else number


def _big_endian(data: Any, byteorder: Any) -> Any:
    is_known = byteorder == "big" or byteorder == "little"
    assert is_known, "ValueError: byteorder must be either 'little' or 'big'"
    return data if byteorder == "big" else data[::-1]


class Bool(Int):
    pass


class Float(_Number):
    imag = 0.0

    def _takes(self: Any, other: Any) -> bool:
        return rt.is_a(other, "int", "bool", "float")

    def is_integer(self: Any) -> Any:
        return self % 1 == 0

    def as_integer_ratio(self: Any) -> Any:
        assert self == self, "ValueError: cannot convert NaN to integer ratio"
        assert self - self == 0, "OverflowError: cannot convert Infinity to integer ratio"
        exponent = rt.float_exponent(self) - 53
        mantissa = int(rt.float_function("ldexp", self, -exponent))
        zeros = (mantissa & -mantissa).bit_length() - 1 if mantissa else -exponent
        mantissa, exponent = mantissa >> max(zeros, 0), exponent + zeros
        return mantissa << max(exponent, 0), 1 << max(-exponent, 0)
