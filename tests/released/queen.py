"""Queen (UVa 11494).

The fewest moves that take a queen from one square of an empty board to another.
"""

FRAMING = "sentinel"
SENTINEL = "0 0 0 0"
SAMPLES = [("2 7 2 7\n1 8 8 1\n3 3 3 6\n1 1 2 3\n0 0 0 0\n", "0\n1\n1\n2\n")]


def limits(x1, y1, x2, y2):
    assert 1 <= x1 <= 8 and 1 <= y1 <= 8
    assert 1 <= x2 <= 8 and 1 <= y2 <= 8


def solve(x1, y1, x2, y2):
    dx, dy = abs(x1 - x2), abs(y1 - y2)
    if dx == dy == 0:
        return 0
    return 1 if dx == dy or 0 in (dx, dy) else 2
