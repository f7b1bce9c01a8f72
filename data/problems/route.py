"""Route: the length of a walk through n points, in order."""

import math

LAYOUT = """
n
(x:float2 y:float2) * n
"""
MIN_CASES, MAX_CASES = 1, 100
TOLERANCE = 1e-6
SAMPLES = [("1\n3\n0 0\n3 4\n4 5.00\n", "6.414214\n")]


def limits(n, x, y):
    assert 2 <= n <= 1000
    assert all(abs(a) <= 1000 and abs(b) <= 1000 for a, b in zip(x, y))


def solve(n, x, y):
    return f"{sum(math.hypot(x[i] - x[i - 1], y[i] - y[i - 1]) for i in range(1, n)):.9f}"
