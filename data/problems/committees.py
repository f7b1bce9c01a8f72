"""Committees: the ways to choose k of n people, modulo a prime."""

MIN_CASES, MAX_CASES = 1, 10**5
SAMPLES = [("3\n5 2\n7 0\n100 50\n", "10\n1\n538992043\n")]

MOD, MOST = 10**9 + 7, 10**5
factorial = [1]
for i in range(1, MOST + 1):
    factorial.append(factorial[-1] * i % MOD)


def solve(n, k):
    assert 0 <= k <= n <= MOST
    return factorial[n] * pow(factorial[k] * factorial[n - k], -1, MOD) % MOD
