"""`Fraction`, whose parts are in lowest terms, with the sign in the first."""

from typing import Any

from . import rt
from .operator import add, eq, floordiv, ge, gt, le, lt, mod, mul, truediv


def _is_rational(value: Any) -> bool:
    return rt.is_a(value, "Fraction", "int", "bool")


def _reduced(numerator: int, denominator: int) -> Any:
    if not denominator:
        raise ZeroDivisionError(f"Fraction({numerator}, 0)")
    divisor = rt.gcd(numerator, denominator) * (1 if denominator > 0 else -1)
    return rt.value(Fraction, numerator // divisor, denominator // divisor)


def _parsed(text: str) -> Any:
    assert " " not in text.strip(), "casemill does not know whether this is a fraction"
    above, slash, below = text.strip().lower().partition("/")
    digits, letter, exponent = above.partition("e")
    whole, point, decimals = digits.partition(".")
    unsigned = (whole[1:] if whole.startswith(("+", "-")) else whole) + decimals
    scale = exponent[1:] if exponent.startswith(("+", "-")) else exponent
    is_plain = unsigned.isdecimal() and (not letter or scale.isdecimal())
    is_plain = is_plain and (not slash or below.isdecimal() and not point and not letter)
    assert is_plain, "casemill does not know whether this is a fraction"
    shift = (int(exponent) if letter else 0) - len(decimals)
    numerator = int(whole + decimals) * rt.power(10, max(shift, 0))
    return _reduced(numerator, int(below) if slash else rt.power(10, max(-shift, 0)))


def _inexactly(operation: Any, a: Any, b: Any) -> Any:
    if rt.is_a(a, "float") or rt.is_a(b, "float"):
        return operation(float(a), float(b))
    return NotImplemented


def _compared(relation: Any, a: Any, b: Any) -> Any:
    if rt.is_a(b, "float"):
        return relation(0.0, b) if b - b != 0 else _compared(relation, a, Fraction(b))
    if _is_rational(b):
        return relation(a.numerator * b.denominator, b.numerator * a.denominator)
    return NotImplemented


def _sum(a: Any, b: Any) -> Any:
    if not _is_rational(a) or not _is_rational(b):
        return _inexactly(add, a, b)
    numerator = a.numerator * b.denominator + b.numerator * a.denominator
    return _reduced(numerator, a.denominator * b.denominator)


def _product(a: Any, b: Any) -> Any:
    if not _is_rational(a) or not _is_rational(b):
        return _inexactly(mul, a, b)
    return _reduced(a.numerator * b.numerator, a.denominator * b.denominator)


def _quotient(a: Any, b: Any) -> Any:
    if not _is_rational(a) or not _is_rational(b):
        return _inexactly(truediv, a, b)
    assert b, "casemill does not know how Python words a division of fractions by zero"
    return _reduced(a.numerator * b.denominator, a.denominator * b.numerator)


def _floor_quotient(a: Any, b: Any) -> Any:
    if not _is_rational(a) or not _is_rational(b):
        return _inexactly(floordiv, a, b)
    return a.numerator * b.denominator // (a.denominator * b.numerator)


def _remainder(a: Any, b: Any) -> Any:
    if not _is_rational(a) or not _is_rational(b):
        return _inexactly(mod, a, b)
    numerator = a.numerator * b.denominator % (b.numerator * a.denominator)
    return _reduced(numerator, a.denominator * b.denominator)


class Fraction:
    def __new__(cls: Any, numerator: Any = 0, denominator: Any = None) -> Any:
        if denominator is not None:
            above = numerator.numerator * denominator.denominator
            return _reduced(above, denominator.numerator * numerator.denominator)
        if rt.is_a(numerator, "str"):
            return _parsed(numerator)
        return rt.value(cls, *numerator.as_integer_ratio())

    @property
    def numerator(self: Any) -> Any:
        return rt.part(self, 0)

    @property
    def denominator(self: Any) -> Any:
        return rt.part(self, 1)

    def as_integer_ratio(self: Any) -> Any:
        return rt.parts(self)

    def limit_denominator(self: Any, max_denominator: Any = 1000000) -> Any:
        assert max_denominator >= 1, "ValueError: max_denominator should be at least 1"
        if self.denominator <= max_denominator:
            return self
        # The last two convergents of the continued fraction.
        (a, b), (c, d), (above, below) = (0, 1), (1, 0), rt.parts(self)
        while b + above // below * d <= max_denominator:
            term = above // below
            a, b, c, d, above, below = c, d, a + term * c, b + term * d, below, above % below
        term = (max_denominator - b) // d
        convergent, between = Fraction(c, d), Fraction(a + term * c, b + term * d)
        return convergent if abs(convergent - self) <= abs(between - self) else between

    def __repr__(self: Any) -> Any:
        return f"Fraction({self.numerator}, {self.denominator})"

    def __str__(self: Any) -> Any:
        return f"{self.numerator}" + (f"/{self.denominator}" if self.denominator > 1 else "")

    def __hash__(self: Any) -> Any:
        prime = 2**61 - 1
        if self.denominator % prime == 0:
            return 314159 if self.numerator > 0 else -314159
        residue = abs(self.numerator) * pow(self.denominator, -1, prime) % prime
        return hash(residue if self.numerator >= 0 else -residue)

    def __bool__(self: Any) -> Any:
        return self.numerator != 0

    def __float__(self: Any) -> Any:
        return self.numerator / self.denominator

    def __floor__(self: Any) -> Any:
        return self.numerator // self.denominator

    def __ceil__(self: Any) -> Any:
        return -(-self.numerator // self.denominator)

    def __trunc__(self: Any) -> Any:
        return self.__ceil__() if self.numerator < 0 else self.__floor__()

    __int__ = __trunc__

    def __round__(self: Any, ndigits: Any = None) -> Any:
        if ndigits is not None:
            scale = Fraction(10) ** ndigits
            return (self * scale).__round__() / scale
        whole, rest = divmod(self.numerator, self.denominator)
        return whole + (2 * rest + whole % 2 > self.denominator)

    def __pos__(self: Any) -> Any:
        return self

    def __neg__(self: Any) -> Any:
        return rt.value(self, -self.numerator, self.denominator)

    def __abs__(self: Any) -> Any:
        return rt.value(self, abs(self.numerator), self.denominator)

    def __pow__(self: Any, exponent: Any) -> Any:
        if rt.is_a(exponent, "float") or exponent.denominator != 1:
            return float(self) ** float(exponent)
        above, below = rt.parts(self if exponent >= 0 else 1 / self)
        count = abs(exponent.numerator)
        return rt.value(self, rt.power(above, count), rt.power(below, count))

    def __sub__(self: Any, other: Any) -> Any:
        return _sum(self, -other)

    def __rsub__(self: Any, other: Any) -> Any:
        return _sum(other, -self)

    def __add__(self: Any, other: Any) -> Any:
        return _sum(self, other)

    def __radd__(self: Any, other: Any) -> Any:
        return _sum(other, self)

    def __mul__(self: Any, other: Any) -> Any:
        return _product(self, other)

    def __rmul__(self: Any, other: Any) -> Any:
        return _product(other, self)

    def __truediv__(self: Any, other: Any) -> Any:
        return _quotient(self, other)

    def __rtruediv__(self: Any, other: Any) -> Any:
        return _quotient(other, self)

    def __floordiv__(self: Any, other: Any) -> Any:
        return _floor_quotient(self, other)

    def __rfloordiv__(self: Any, other: Any) -> Any:
        return _floor_quotient(other, self)

    def __mod__(self: Any, other: Any) -> Any:
        return _remainder(self, other)

    def __rmod__(self: Any, other: Any) -> Any:
        return _remainder(other, self)

    def __eq__(self: Any, other: Any) -> Any:
        return _compared(eq, self, other)

    def __lt__(self: Any, other: Any) -> Any:
        return _compared(lt, self, other)

    def __le__(self: Any, other: Any) -> Any:
        return _compared(le, self, other)

    def __gt__(self: Any, other: Any) -> Any:
        return _compared(gt, self, other)

    def __ge__(self: Any, other: Any) -> Any:
        return _compared(ge, self, other)
