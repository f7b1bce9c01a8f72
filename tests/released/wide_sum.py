"""Many A + B (128 bit) (Library Checker, many_aplusb_128bit).

The bounds are in `solve`, not in `limits`, since they are what gives the fields 128 bits.
"""

FRAMING = "count"
MAX_CASES = 500_000
SAMPLES = [("2\n-5 3\n18446744073709551615 1\n", "-2\n18446744073709551616\n")]


def solve(a, b):
    assert abs(a) <= 10**37 and abs(b) <= 10**37
    return a + b
