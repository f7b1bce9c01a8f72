"""A loop over a list, and a product that is fused with its modulo."""

LAYOUT = "n\na[n]"


def solve(n, a):
    code = 0
    for x in a:
        code = (code * 131 + x) % (2**61 - 1)
    return code
