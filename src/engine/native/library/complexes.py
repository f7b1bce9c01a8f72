"""`complex`."""

from typing import Any

from . import rt


def _parts(number: Any) -> Any:
    return rt.parts(number) if rt.is_a(number, "complex") else (rt.as_float(number), 0.0)


def _is_number(value: Any) -> bool:
    return rt.is_a(value, "complex", "float", "int", "bool")


def _shown(part: float) -> str:
    return repr(part).removesuffix(".0")


class complex_:
    def __new__(cls: Any, real: Any = 0.0, imag: Any = rt.MISSING) -> Any:
        if imag is rt.MISSING:
            return rt.value(cls, *_parts(real))
        return rt.value(cls, rt.as_float(real), rt.as_float(imag))

    @property
    def real(self: Any) -> Any:
        return rt.part(self, 0)

    @property
    def imag(self: Any) -> Any:
        return rt.part(self, 1)

    def conjugate(self: Any) -> Any:
        return complex_(self.real, -self.imag)

    def __repr__(self: Any) -> Any:
        real, imag = _shown(self.real), _shown(self.imag)
        return f"{imag}j" if real == "0" else f"({real}{'' if imag[0] == '-' else '+'}{imag}j)"

    def __hash__(self: Any) -> Any:
        wrapped = (hash(self.real) + 1000003 * hash(self.imag) + 2**63) % 2**64 - 2**63
        return -2 if wrapped == -1 else wrapped

    def __bool__(self: Any) -> Any:
        return self.real != 0 or self.imag != 0

    def __abs__(self: Any) -> Any:
        return rt.float_function("cabs", self.real, self.imag)

    def __pos__(self: Any) -> Any:
        return self

    def __neg__(self: Any) -> Any:
        return complex_(-self.real, -self.imag)

    def __eq__(self: Any, other: Any) -> Any:
        return self.real == other.real and self.imag == other.imag if _is_number(other) else False

    def __add__(self: Any, other: Any) -> Any:
        real, imag = _parts(other)
        return complex_(self.real + real, self.imag + imag)

    def __sub__(self: Any, other: Any) -> Any:
        real, imag = _parts(other)
        return complex_(self.real - real, self.imag - imag)

    def __mul__(self: Any, other: Any) -> Any:
        (a, b), (c, d) = rt.parts(self), _parts(other)
        return complex_(a * c - b * d, a * d + b * c)

    def __truediv__(self: Any, other: Any) -> Any:
        """By Smith's method."""
        (a, b), (c, d) = rt.parts(self), _parts(other)
        assert c or d, "ZeroDivisionError: complex division by zero"
        if abs(c) >= abs(d):
            ratio = d / c
            return complex_((a + b * ratio) / (c + d * ratio), (b - a * ratio) / (c + d * ratio))
        ratio = c / d
        return complex_((a * ratio + b) / (c * ratio + d), (b * ratio - a) / (c * ratio + d))

    def __pow__(self: Any, exponent: Any) -> Any:
        assert 0 <= exponent >> 0 <= 100, "this power of a complex number is not supported"
        power, square = complex_(1.0), self
        for bit in range(exponent.bit_length()):
            power, square = power * square if exponent >> bit & 1 else power, square * square
        return power

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self: Any, other: Any) -> Any:
        return complex_(other) - self

    def __rtruediv__(self: Any, other: Any) -> Any:
        return complex_(other) / self
