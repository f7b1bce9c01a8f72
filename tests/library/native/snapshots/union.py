"""A variable that is None or an integer, and a tuple that takes no memory."""

LAYOUT = "n\na[n]"


def solve(n, a):
    best = None
    for i in range(n):
        if best is None or (a[i], i) < (a[best], best):
            best = i
    return -1 if best is None else best
