"""A recursive closure, which reaches its variables through a record."""

LAYOUT = "n\nparent[n]"


def solve(n, parent):
    calls = 0

    def climb(vertex):
        nonlocal calls
        calls += 1
        if vertex:
            climb(parent[vertex])

    climb(n - 1)
    return calls
