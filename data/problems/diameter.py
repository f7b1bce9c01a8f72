"""Diameter: the most edges on a path in a tree."""

from casemill import is_tree

LAYOUT = """
n
(u v) * (n - 1)
"""
MIN_CASES, MAX_CASES = 1, 1000
MAX_TOTAL = {"n": 10**5}
SAMPLES = [("2\n5\n1 2\n2 3\n2 4\n4 5\n1\n", "3\n0\n")]


def limits(n, u, v):
    assert 1 <= n <= 10**5
    assert is_tree(n, u, v)


def solve(n, u, v):
    neighbours = [[] for _ in range(n + 1)]
    for a, b in zip(u, v):
        neighbours[a].append(b)
        neighbours[b].append(a)

    def farthest(start):
        queue = [(start, 0, 0)]
        for vertex, parent, distance in queue:
            queue += [
                (other, vertex, distance + 1) for other in neighbours[vertex] if other != parent
            ]
        return queue[-1]

    end, _, _ = farthest(1)
    return farthest(end)[2]
