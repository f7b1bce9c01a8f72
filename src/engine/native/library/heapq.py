"""`heapq`. A program can see a heap's list, so items must move exactly as they do in CPython."""

from typing import Any


def _rise(heap: Any, item: Any, hole: int, top: int) -> None:
    """Puts `item` in `hole`, or above it if it is less than the parents up to `top`."""
    while hole > top and item < heap[(hole - 1) >> 1]:
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole] = item


def _sink(heap: Any, item: Any, top: int) -> None:
    """Takes the hole at `top` down to a leaf along the lesser children, and lets `item` rise."""
    hole = top
    while (child := 2 * hole + 1) < len(heap):
        if child + 1 < len(heap):
            child += not heap[child] < heap[child + 1]
        heap[hole] = heap[child]
        hole = child
    _rise(heap, item, hole, top)


def heappush(heap: Any, item: Any) -> None:
    heap.append(item)
    _rise(heap, item, len(heap) - 1, 0)


def heappop(heap: Any) -> Any:
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap: Any, item: Any) -> Any:
    least = heap[0]
    _sink(heap, item, 0)
    return least


def heappushpop(heap: Any, item: Any) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(heap: Any) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, heap[top], top)


def nsmallest(n: Any, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[:n] if n > 0 else []


def nlargest(n: Any, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []
