"""Beat the Spread! (UVa 10812).

Two scores, the larger first, from their sum and their difference. The upper limits are ours.
"""

FRAMING = "count"
SAMPLES = [("4\n31 7\n6 6\n5 2\n3 9\n", "19 12\n6 0\nimpossible\nimpossible\n")]


def limits(total, difference):
    assert total < 2**31 and difference < 2**31


def solve(total, difference):
    assert total >= 0 and difference >= 0
    lower, odd = divmod(total - difference, 2)
    if lower < 0 or odd:
        return "impossible"
    return lower + difference, lower
