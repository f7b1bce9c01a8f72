"""Catching the Krug (Codeforces 2152B).

On the grid 0..n by 0..n the Krug steps along rows and columns, then Doran steps like a king;
either may stay. How many of Doran's turns does she survive? She runs away from him along one
axis, and is caught when he reaches the wall behind her.
"""

MAX_CASES = 10**4
SAMPLES = [
    (
        (
            "7\n2 0 0 1 1\n3 1 1 0 1\n1 1 0 0 1\n6 1 3 3 2\n9 4 1 4 2\n82 64 2 63 2\n"
            "1000000000 500000000 500000000 1000000000 0\n"
        ),
        "1\n3\n1\n4\n2\n19\n1000000000\n",
    )
]


def limits(n, rK, cK, rD, cD):
    assert n <= 10**9
    assert (rK, cK) != (rD, cD)


def chase(n, krug, doran):
    return doran if krug < doran else n - doran if krug > doran else 0


def solve(n, rK, cK, rD, cD):
    assert n >= 1
    assert 0 <= rK <= n and 0 <= cK <= n, "the Krug is off the board"
    assert 0 <= rD <= n and 0 <= cD <= n, "Doran is off the board"
    return max(chase(n, rK, rD), chase(n, cK, cD))
