"""Tests of an edge list. Edge i joins u[i] and v[i], and vertices count from `first`."""

from typing import Any


def is_simple(n: Any, u: Any, v: Any, first: Any = 1) -> Any:
    edges = []
    for a, b in zip(u, v):
        if not first <= min(a, b) < max(a, b) < first + n:
            return False
        edges.append((min(a, b), max(a, b)))
    edges.sort()
    return len(edges) == len(u) and all(edges[i - 1] != edges[i] for i in range(1, len(edges)))


def _root(leader: Any, vertex: int) -> int:
    while leader[vertex] >= 0:
        parent = leader[vertex]
        if leader[parent] >= 0:
            leader[vertex] = leader[parent]
        vertex = leader[vertex]
    return vertex


def is_connected(n: Any, u: Any, v: Any, first: Any = 1) -> Any:
    if n - 1 > len(u):
        return False
    # A root holds its tree's size, negated.
    leader, parts = [-1] * n, n
    for a, b in zip(u, v):
        if not (first <= a < first + n and first <= b < first + n):
            return False
        this, that = _root(leader, a - first), _root(leader, b - first)
        if this != that:
            is_larger = leader[this] < leader[that]
            large, small = this if is_larger else that, that if is_larger else this
            leader[large] += leader[small]
            leader[small] = large
            parts -= 1
    return parts <= 1


def is_tree(n: Any, u: Any, v: Any, first: Any = 1) -> Any:
    return len(u) == n - 1 and is_connected(n, u, v, first)
