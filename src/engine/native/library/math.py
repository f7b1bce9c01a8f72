"""`math`."""

from typing import Any

from . import rt

inf = 1e999
nan = inf * 0
pi = 3.141592653589793
tau = 6.283185307179586
e = 2.718281828459045


def gcd(*integers: Any) -> Any:
    divisor = 0
    for integer in integers:
        divisor = rt.gcd(divisor, integer)
    return divisor


def lcm(*integers: Any) -> Any:
    multiple = 1
    for integer in integers:
        multiple = abs(multiple // max(rt.gcd(multiple, integer), 1) * integer)
    return multiple


def isqrt(n: Any, /) -> Any:
    return rt.isqrt(n)


def comb(n: Any, k: Any, /) -> Any:
    assert n >> 0 >= 0, "ValueError: n must be a non-negative integer"
    assert k >> 0 >= 0, "ValueError: k must be a non-negative integer"
    return rt.comb(n, min(k, n - k)) if k <= n else 0


def perm(n: Any, k: Any = None, /) -> Any:
    if k is None:
        return factorial(n)
    assert n >> 0 >= 0, "ValueError: n must be a non-negative integer"
    assert k >> 0 >= 0, "ValueError: k must be a non-negative integer"
    return _falling_product(n, k) if k <= n else 0


def factorial(n: Any, /) -> Any:
    assert n >> 0 >= 0, "ValueError: factorial() not defined for negative values"
    return _falling_product(n, n)


def _falling_product(top: int, count: int) -> Any:
    return prod(range(top, top - count, -1)) if count <= 20 else rt.falling_product(top, count)


def prod(iterable: Any, /, *, start: Any = 1) -> Any:
    product = start
    for item in iterable:
        product = product * item
    return product


def _whole(x: Any, method: str) -> Any:
    return +x if rt.is_a(x, "int", "bool") else rt.to_int(x, method)


def floor(x: Any, /) -> Any:
    return x.__floor__() if rt.has_method(x, "__floor__") else _whole(x, "floor")


def ceil(x: Any, /) -> Any:
    return x.__ceil__() if rt.has_method(x, "__ceil__") else _whole(x, "ceil")


def trunc(x: Any, /) -> Any:
    return x.__trunc__() if rt.has_method(x, "__trunc__") else _whole(x, "trunc")


def sqrt(x: Any, /) -> Any:
    x = rt.as_float(x)
    assert not x < 0, "ValueError: math domain error"
    return rt.square_root(x)


def fabs(x: Any, /) -> Any:
    return rt.absolute(x)


def pow_(x: Any, y: Any) -> Any:
    base, exponent = rt.as_float(x), rt.as_float(y)
    if isfinite(base) and isfinite(exponent):
        is_real = base > 0 or (exponent >= 0 if base == 0 else exponent % 1 == 0)
        assert is_real, "ValueError: math domain error"
    return rt.float_power(base, exponent)


def isinf(x: Any, /) -> Any:
    return rt.absolute(x) == inf


def isfinite(x: Any, /) -> Any:
    return rt.absolute(x) < inf


def isnan(x: Any, /) -> Any:
    return not rt.absolute(x) <= inf


def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    x, y = rt.as_float(a), rt.as_float(b)
    assert rel_tol >= 0 and abs_tol >= 0, "ValueError: tolerances must be non-negative"
    gap = abs(x - y)
    return x == y or gap < inf and gap <= max(rel_tol * max(abs(x), abs(y)), abs_tol)


def degrees(x: Any, /) -> Any:
    return x * (180 / pi)


def radians(x: Any, /) -> Any:
    return x * (pi / 180)


def dist(p: Any, q: Any, /) -> Any:
    assert len(p) == len(q), "ValueError: both points must have the same number of dimensions"
    return rt.vector_norm([rt.as_float(a) - rt.as_float(b) for a, b in zip(p, q)])


def fsum(iterable: Any, /) -> Any:
    """It adds exactly, in units of the least float."""
    units, irregular = 0, 0.0
    for number in map(rt.as_float, iterable):
        if isfinite(number):
            numerator, denominator = number.as_integer_ratio()
            units += numerator << 1075 - denominator.bit_length()
        else:
            irregular += number
    assert irregular == irregular, "`fsum` is not supported for `nan` or opposite infinities"
    return irregular or units / (1 << 1074)


def frexp(x: Any, /) -> Any:
    exponent = rt.float_exponent(x)
    return ldexp(x, -exponent), exponent


def ldexp(x: Any, i: Any, /) -> Any:
    return rt.float_function("ldexp", x, max(min(i >> 0, 5000), -5000))


def modf(x: Any, /) -> Any:
    fraction = copysign(0.0 if isinf(x) else fmod(x, 1), x)
    return fraction, copysign(x - fraction, x)


def _logarithm(name: str, x: Any) -> Any:
    return rt.integer_logarithm(name, x) if rt.is_a(x, "int") else rt.float_function(name, x, 0)


def log(x: Any, base: Any = rt.MISSING, /) -> Any:
    natural = _logarithm("log", x)
    return natural if base is rt.MISSING else natural / _logarithm("log", base)


def log2(x: Any, /) -> Any:
    return _logarithm("log2", x)


def log10(x: Any, /) -> Any:
    return _logarithm("log10", x)


def log1p(x: Any, /) -> Any:
    return rt.float_function("log1p", x, 0)


def exp(x: Any, /) -> Any:
    return rt.float_function("exp", x, 0)


def sin(x: Any, /) -> Any:
    return rt.float_function("sin", x, 0)


def cos(x: Any, /) -> Any:
    return rt.float_function("cos", x, 0)


def tan(x: Any, /) -> Any:
    return rt.float_function("tan", x, 0)


def asin(x: Any, /) -> Any:
    return rt.float_function("asin", x, 0)


def acos(x: Any, /) -> Any:
    return rt.float_function("acos", x, 0)


def atan(x: Any, /) -> Any:
    return rt.float_function("atan", x, 0)


def sinh(x: Any, /) -> Any:
    return rt.float_function("sinh", x, 0)


def cosh(x: Any, /) -> Any:
    return rt.float_function("cosh", x, 0)


def tanh(x: Any, /) -> Any:
    return rt.float_function("tanh", x, 0)


def atan2(x: Any, y: Any, /) -> Any:
    return rt.float_function("atan2", x, y)


def hypot(*coordinates: Any) -> Any:
    if rt.is_fixed(coordinates) and len(coordinates) == 2:
        return rt.float_function("hypot", coordinates[0], coordinates[1])
    return rt.vector_norm([rt.as_float(coordinate) for coordinate in coordinates])


def expm1(x: Any, /) -> Any:
    return rt.float_function("expm1", x, 0)


def exp2(x: Any, /) -> Any:
    return rt.float_function("exp2", x, 0)


def fmod(x: Any, y: Any, /) -> Any:
    return rt.float_function("fmod", x, y)


def copysign(x: Any, y: Any, /) -> Any:
    return rt.float_function("copysign", x, y)
