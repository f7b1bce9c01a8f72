"""`heapq`. A program can see a heap's list, so items must move exactly as they do in CPython."""

from typing import Any

from .generators import resumable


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


def heappush(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, item, len(heap) - 1, 0)


def heappop(heap: Any, /) -> Any:
    assert heap, "IndexError: index out of range"
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap: Any, item: Any, /) -> Any:
    assert heap, "IndexError: index out of range"
    least = heap[0]
    _sink(heap, item, 0)
    return least


def heappushpop(heap: Any, item: Any, /) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(heap: Any, /) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, heap[top], top)


def nsmallest(n: Any, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[:n] if n > 0 else []


def nlargest(n: Any, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []


def merge(*iterables: Any, key: Any = None, reverse: Any = False) -> Any:
    """Of equal items, that of the earlier iterable comes first."""
    heads = []
    for iterator in map(resumable, iterables):
        for item in iterator:
            heads.append((item if key is None else key(item), item, iterator))
            break
    while heads:
        first = 0
        for at in range(1, len(heads)):
            if heads[first][0] < heads[at][0] if reverse else heads[at][0] < heads[first][0]:
                first = at
        _, item, iterator = heads[first]
        yield item
        for item in iterator:
            heads[first] = item if key is None else key(item), item, iterator
            break
        else:
            del heads[first]
