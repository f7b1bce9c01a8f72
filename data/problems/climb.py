"""Longest climb: the longest stretch of heights that rises at every step."""

LAYOUT = """
n
h[n]
"""
MIN_CASES, MAX_CASES = 1, 10**4
MAX_TOTAL = {"n": 2 * 10**5}
GROUPS = {"small": "n <= 100", "large": "n <= 2 * 10**5"}
SAMPLES = [("2\n6\n3 1 2 5 5 9\n1\n-4\n", "3\n1\n")]


def limits(n, h):
    assert 1 <= n <= 2 * 10**5
    assert all(abs(x) <= 10**9 for x in h)


def solve(n, h):
    best = length = 1
    for i in range(1, n):
        length = length + 1 if h[i] > h[i - 1] else 1
        best = max(best, length)
    return best
