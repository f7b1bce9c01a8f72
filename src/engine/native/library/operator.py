"""The operators as functions. Lowering too calls these, for operands that may have many types."""

from typing import Any

from . import rt


def eq(a: Any, b: Any, /) -> Any:
    return a == b


def lt(a: Any, b: Any, /) -> Any:
    return a < b


def le(a: Any, b: Any, /) -> Any:
    return a <= b


def gt(a: Any, b: Any, /) -> Any:
    return a > b


def ge(a: Any, b: Any, /) -> Any:
    return a >= b


def add(a: Any, b: Any, /) -> Any:
    return a + b


def sub(a: Any, b: Any, /) -> Any:
    return a - b


def mul(a: Any, b: Any, /) -> Any:
    return a * b


def floordiv(a: Any, b: Any, /) -> Any:
    return a // b


def truediv(a: Any, b: Any, /) -> Any:
    return a / b


def mod(a: Any, b: Any, /) -> Any:
    return a % b


def pow_(a: Any, b: Any) -> Any:
    return a**b


def lshift(a: Any, b: Any, /) -> Any:
    return a << b


def rshift(a: Any, b: Any, /) -> Any:
    return a >> b


def and_(a: Any, b: Any, /) -> Any:
    return a & b


def or_(a: Any, b: Any, /) -> Any:
    return a | b


def xor(a: Any, b: Any, /) -> Any:
    return a ^ b


def iadd(a: Any, b: Any, /) -> Any:
    a += b
    return a


def isub(a: Any, b: Any, /) -> Any:
    a -= b
    return a


def imul(a: Any, b: Any, /) -> Any:
    a *= b
    return a


def ifloordiv(a: Any, b: Any, /) -> Any:
    a //= b
    return a


def itruediv(a: Any, b: Any, /) -> Any:
    a /= b
    return a


def imod(a: Any, b: Any, /) -> Any:
    a %= b
    return a


def ipow(a: Any, b: Any, /) -> Any:
    a **= b
    return a


def ilshift(a: Any, b: Any, /) -> Any:
    a <<= b
    return a


def irshift(a: Any, b: Any, /) -> Any:
    a >>= b
    return a


def iand(a: Any, b: Any, /) -> Any:
    a &= b
    return a


def ior(a: Any, b: Any, /) -> Any:
    a |= b
    return a


def ixor(a: Any, b: Any, /) -> Any:
    a ^= b
    return a


def ne(a: Any, b: Any, /) -> Any:
    return a != b


def is_(a: Any, b: Any, /) -> Any:
    return a is b


def is_not(a: Any, b: Any, /) -> Any:
    return a is not b


def not_(a: Any, /) -> Any:
    return not a


def truth(a: Any, /) -> Any:
    return bool(a)


def neg(a: Any, /) -> Any:
    return -a


def pos(a: Any, /) -> Any:
    return +a


def abs_(a: Any) -> Any:
    return abs(a)


def invert(a: Any, /) -> Any:
    return ~a


def index(a: Any, /) -> Any:
    return rt.as_int(a)


def contains(a: Any, b: Any, /) -> Any:
    return b in a


def getitem(a: Any, b: Any, /) -> Any:
    return a[b]


concat = add
inv = invert


def setitem(a: Any, b: Any, c: Any, /) -> None:
    a[b] = c


def _each(function: Any, subject: Any, keys: Any) -> Any:
    if not rt.is_fixed(keys):
        return tuple([function(subject, key) for key in keys])
    return (function(subject, keys[0]),) + _each(function, subject, keys[1:]) if keys else ()


def _getter(function: Any, first: Any, others: Any) -> Any:
    if others:
        return lambda subject: (function(subject, first),) + _each(function, subject, others)
    return lambda subject: function(subject, first)


def itemgetter(first: Any, /, *others: Any) -> Any:
    return _getter(getitem, first, others)


def attrgetter(first: Any, /, *others: Any) -> Any:
    return _getter(getattr, first, others)


def methodcaller(name: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return lambda subject: getattr(subject, name)(*arguments, **keywords)
