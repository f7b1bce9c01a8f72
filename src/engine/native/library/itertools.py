"""`itertools`."""

from typing import Any

from . import rt


def _after(initial: Any, iterable: Any) -> Any:
    for part in range(2):
        for item in iterable if part else (initial,):
            yield item


def accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
    total: Any = rt.MISSING
    for item in iterable if initial is None else _after(initial, iterable):
        if total is rt.MISSING:
            total = item
        else:
            total = total + item if func is None else func(total, item)
        yield total


def pairwise(iterable: Any) -> Any:
    previous: Any = rt.MISSING
    for item in iterable:
        if previous is not rt.MISSING:
            yield previous, item
        previous = item


def product(*iterables: Any, repeat: Any = rt.MISSING) -> Any:
    if repeat is not rt.MISSING:
        assert repeat >= 0, "ValueError: repeat argument cannot be negative"
        return _odometer([list(each) for each in iterables] * repeat, len(iterables) * repeat)
    if rt.is_fixed(iterables) and iterables:
        return _fixed_product(_as_lists(iterables))
    return _odometer([list(each) for each in iterables], len(iterables))


def _as_lists(iterables: Any) -> Any:
    return (list(iterables[0]),) + _as_lists(iterables[1:]) if iterables else ()


def _fixed_product(pools: Any) -> Any:
    """Each position keeps the type of its own pool."""
    for item in pools[0]:
        for rest in _fixed_product(pools[1:]) if len(pools) > 1 else ((),):
            yield (item,) + rest


def _odometer(pools: Any, length: int) -> Any:
    if not all(pools):
        return
    digits, chosen = [0] * length, [pool[0] for pool in pools]
    wheel = 0
    while wheel >= 0:
        yield rt.tuple_of(chosen, length)
        wheel = length - 1
        while wheel >= 0:
            digits[wheel] = 0 if digits[wheel] + 1 == len(pools[wheel]) else digits[wheel] + 1
            chosen[wheel] = pools[wheel][digits[wheel]]
            if digits[wheel]:
                break
            wheel -= 1


def permutations(iterable: Any, r: Any = None) -> Any:
    pool = list(iterable)
    length = len(pool) if r is None else r
    assert length >= 0, "ValueError: r must be non-negative"
    return _arrangements(pool, length)


def _arrangements(pool: Any, length: int) -> Any:
    """Steps through the orders of the positions. The unchosen tail is kept ascending."""
    order = list(range(len(pool)))
    while length <= len(pool):
        yield rt.tuple_of(pool, length)
        _reverse_tail(order, pool, length)
        pivot = len(pool) - 2
        while pivot >= 0 and order[pivot] > order[pivot + 1]:
            pivot -= 1
        if pivot < 0:
            return
        larger = len(pool) - 1
        while order[larger] < order[pivot]:
            larger -= 1
        _swap(order, pool, pivot, larger)
        _reverse_tail(order, pool, pivot + 1)


def _swap(order: Any, pool: Any, i: int, j: int) -> None:
    order[i], order[j], pool[i], pool[j] = order[j], order[i], pool[j], pool[i]


def _reverse_tail(order: Any, pool: Any, start: int) -> None:
    for taken in range((len(pool) - start) // 2):
        _swap(order, pool, start + taken, len(pool) - 1 - taken)


def combinations(iterable: Any, r: Any) -> Any:
    assert r >= 0, "ValueError: r must be non-negative"
    return _subsets(list(iterable), r)


def _subsets(pool: Any, length: int) -> Any:
    spare = len(pool) - length
    if spare < 0:
        return
    positions, chosen = list(range(length)), pool[:length]
    while True:
        yield rt.tuple_of(chosen, length)
        moved = length - 1
        while moved >= 0 and positions[moved] == moved + spare:
            moved -= 1
        if moved < 0:
            return
        position = positions[moved]
        for index in range(moved, length):
            position += 1
            positions[index], chosen[index] = position, pool[position]
