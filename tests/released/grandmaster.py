"""Sasha the Young Grandmaster (Timus 2010).

How many squares does each chess piece attack from (x, y) on an empty board of n by n?
"""

FRAMING = "single"
LAYOUT = "n\nx y"
SAMPLES = [
    ("3\n2 2\n", "King: 8\nKnight: 0\nBishop: 4\nRook: 4\nQueen: 8\n"),
    ("8\n1 1\n", "King: 3\nKnight: 2\nBishop: 7\nRook: 14\nQueen: 21\n"),
]


def limits(n, x, y):
    assert n <= 10**8


def solve(n, x, y):
    assert 1 <= x <= n and 1 <= y <= n

    def ways(position, step):
        """In how many of the two directions the step stays on the board."""
        return (position - step >= 1) + (position + step <= n)

    king = (ways(x, 1) + 1) * (ways(y, 1) + 1) - 1
    knight = ways(x, 1) * ways(y, 2) + ways(x, 2) * ways(y, 1)
    rook = 2 * (n - 1)
    bishop = rook - abs(x - y) - abs(x + y - n - 1)
    return f"King: {king}\nKnight: {knight}\nBishop: {bishop}\nRook: {rook}\nQueen: {bishop + rook}"
