"""Conditions that `gen` solves, splits and filters."""


def limits(n, k, x, y):
    assert x == n or y == k or (x - y) % 7 == 3
    assert x * x + y * y <= 10**12


def solve(n, k, x, y):
    assert 1 <= k <= n <= 10**6 and n % k == 0
    return f"{n // k:03} {max(x, y)}"
