"""A generator that is used in two places, and so is an object."""


def solve(n):
    squares = (x * x for x in range(n))
    return next(squares, 0) - next(squares, 0)
