"""Big Mod (UVa 374).

b to the power p, modulo m. Each value has a line of its own, and cases run to the end of the file.
"""

FRAMING = "eof"
LAYOUT = "b\np\nm"
SAMPLES = [("2\n10\n1000\n\n7\n0\n1\n\n5\n3\n13\n", "24\n0\n8\n")]


def limits(b, p, m):
    assert 0 <= b < 2**31 and p < 2**31 and m <= 46340


def solve(b, p, m):
    assert p >= 0 and m >= 1
    return pow(b, p, m)
