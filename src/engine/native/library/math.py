"""`math`."""

from typing import Any

from . import rt

inf = 1e999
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


def isqrt(n: Any) -> Any:
    return rt.isqrt(n)


def comb(n: Any, k: Any) -> Any:
    return rt.comb(n, k)


def perm(n: Any, k: Any = None) -> Any:
    taken = n if k is None else k
    assert n >= 0 and taken >= 0, "the argument is negative"
    return prod(range(n - taken + 1, n + 1)) if taken <= n else 0


def factorial(n: Any) -> Any:
    return perm(n)


def prod(iterable: Any, *, start: Any = 1) -> Any:
    product = start
    for item in iterable:
        product = product * item
    return product


def _whole(x: Any, method: str) -> Any:
    return +x if rt.is_a(x, "int", "bool") else rt.to_int(x, method)


def floor(x: Any) -> Any:
    return _whole(x, "floor")


def ceil(x: Any) -> Any:
    return _whole(x, "ceil")


def trunc(x: Any) -> Any:
    return _whole(x, "trunc")


def sqrt(x: Any) -> Any:
    assert not x < 0, "math domain error"
    return rt.square_root(x)


def fabs(x: Any) -> Any:
    return rt.absolute(x)


def pow_(x: Any, y: Any) -> Any:
    return rt.float_power(x, y)


def isinf(x: Any) -> Any:
    return rt.absolute(x) == inf


def isfinite(x: Any) -> Any:
    return rt.absolute(x) < inf


def isnan(x: Any) -> Any:
    return not rt.absolute(x) <= inf


def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    x, y = rt.as_float(a), rt.as_float(b)
    assert rel_tol >= 0 and abs_tol >= 0, "a tolerance is negative"
    gap = abs(x - y)
    return x == y or gap < inf and gap <= max(rel_tol * max(abs(x), abs(y)), abs_tol)


def degrees(x: Any) -> Any:
    return x * (180 / pi)


def radians(x: Any) -> Any:
    return x * (pi / 180)


def dist(p: Any, q: Any) -> Any:
    assert len(p) == len(q) == 2, "`dist` takes points of two coordinates; write the `sqrt` out"
    return hypot(rt.as_float(p[0]) - q[0], rt.as_float(p[1]) - q[1])


def log(x: Any, base: Any = rt.MISSING) -> Any:
    natural = rt.float_function("log", x, 0)
    return natural if base is rt.MISSING else natural / rt.float_function("log", base, 0)


def log2(x: Any) -> Any:
    return rt.float_function("log2", x, 0)


def log10(x: Any) -> Any:
    return rt.float_function("log10", x, 0)


def log1p(x: Any) -> Any:
    return rt.float_function("log1p", x, 0)


def exp(x: Any) -> Any:
    return rt.float_function("exp", x, 0)


def sin(x: Any) -> Any:
    return rt.float_function("sin", x, 0)


def cos(x: Any) -> Any:
    return rt.float_function("cos", x, 0)


def tan(x: Any) -> Any:
    return rt.float_function("tan", x, 0)


def asin(x: Any) -> Any:
    return rt.float_function("asin", x, 0)


def acos(x: Any) -> Any:
    return rt.float_function("acos", x, 0)


def atan(x: Any) -> Any:
    return rt.float_function("atan", x, 0)


def sinh(x: Any) -> Any:
    return rt.float_function("sinh", x, 0)


def cosh(x: Any) -> Any:
    return rt.float_function("cosh", x, 0)


def tanh(x: Any) -> Any:
    return rt.float_function("tanh", x, 0)


def atan2(x: Any, y: Any) -> Any:
    return rt.float_function("atan2", x, y)


def hypot(x: Any, y: Any) -> Any:
    return rt.float_function("hypot", x, y)


def fmod(x: Any, y: Any) -> Any:
    return rt.float_function("fmod", x, y)


def copysign(x: Any, y: Any) -> Any:
    return rt.float_function("copysign", x, y)
