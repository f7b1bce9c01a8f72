"""Lakes: how many separate patches of water does a map show?"""

FRAMING = "single"
LAYOUT = """
rows columns
(grid:str) * rows
"""
SAMPLES = [("3 4\n~~.~\n.~..\n~..~\n", "4\n")]


def limits(rows, columns, grid):
    assert 1 <= rows <= 500 and 1 <= columns <= 500
    assert all(len(row) == columns and set(row) <= set(".~") for row in grid)


def solve(rows, columns, grid):
    grid = [list(row) for row in grid]

    def drain(r, c):
        if not (0 <= r < rows and 0 <= c < columns and grid[r][c] == "~"):
            return False
        grid[r][c] = "."
        for down, right in (0, 1), (1, 0), (0, -1), (-1, 0):
            drain(r + down, c + right)
        return True

    return sum(drain(r, c) for r in range(rows) for c in range(columns))
