"""Two gifts: find two prices that add up to the budget. There always are two."""

import random

LAYOUT = """
n budget
price[n]
"""
MIN_CASES, MAX_CASES = 1, 100
MAX_TOTAL = {"n": 10**5}
SAMPLES = [("2\n4 10\n3 4 6 7\n2 2\n1 1\n", "1 4\n1 2\n")]


def limits(n, budget, price):
    assert 2 <= n <= 10**5 and 2 <= budget <= 10**9
    assert all(1 <= p < budget for p in price)
    assert solve(n, budget, price), "no two prices fit"


def generate(n, budget):
    price = [random.randint(1, budget - 1) for _ in range(n)]
    first, second = random.sample(range(n), 2)
    price[second] = budget - price[first]
    return price


def solve(n, budget, price):
    seen = {}
    for position, p in enumerate(price, 1):
        if budget - p in seen:
            return seen[budget - p], position
        seen[p] = position
    return ()


def check(n, budget, price, out):
    first, second = out.ints(2)
    assert 1 <= first <= n and 1 <= second <= n and first != second
    assert price[first - 1] + price[second - 1] == budget
