"""Mirror words: can the letters of a word be put in an order that reads the same backwards?"""

import re
from collections import Counter

LAYOUT = "s:str"
MIN_CASES, MAX_CASES = 1, 1000
MAX_TOTAL = {"len(s)": 10**6}
IGNORE_CASE = True
SAMPLES = [("3\naabbc\nab\nz\n", "YES\nNO\nYES\n")]


def limits(s):
    assert 1 <= len(s) <= 10**5
    assert re.fullmatch("[a-z]+", s)


def solve(s):
    unpaired = sum(count % 2 for count in Counter(s).values())
    return "YES" if unpaired <= 1 else "NO"
