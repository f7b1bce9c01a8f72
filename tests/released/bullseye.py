"""Bullseye (Google Code Jam 2013, Round 1A).

Black rings of width 1 alternate with white ones around a white disc of radius r. The first k
rings take 2k^2 + (2r - 1)k units of paint. How many can be drawn with t units?
"""

from math import isqrt

FRAMING = "count"
MAX_CASES = 6000
PREFIX = "Case #{case}: "
SAMPLES = [("3\n2 5\n2 13\n2 14\n", "Case #1: 1\nCase #2: 1\nCase #3: 2\n")]


def limits(r, t):
    assert r <= 10**18
    assert 2 * r + 1 <= t <= 2 * 10**18, "there is paint for at least one ring"


def solve(r, t):
    assert r >= 1 and t >= 0
    b = 2 * r - 1
    return (isqrt(b * b + 8 * t) - b) // 4
