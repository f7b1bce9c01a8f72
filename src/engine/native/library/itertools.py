"""`itertools`."""

from typing import Any

from . import rt
from .generators import resumable
from .sequences import as_size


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
        assert as_size(repeat) >= 0, "ValueError: repeat argument cannot be negative"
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
    assert as_size(length) >= 0, "ValueError: r must be non-negative"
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
    assert as_size(r) >= 0, "ValueError: r must be non-negative"
    return _subsets(list(iterable), r, 1)


def combinations_with_replacement(iterable: Any, r: Any) -> Any:
    assert as_size(r) >= 0, "ValueError: r must be non-negative"
    return _subsets(list(iterable), r, 0)


def _subsets(pool: Any, length: int, gap: int) -> Any:
    """Each position is at least `gap` beyond the one before."""
    spare = len(pool) - 1 - gap * (length - 1)
    if spare < 0 and length:
        return
    positions = [gap * index for index in range(length)]
    chosen = [pool[position] for position in positions]
    while True:
        yield rt.tuple_of(chosen, length)
        moved = length - 1
        while moved >= 0 and positions[moved] == gap * moved + spare:
            moved -= 1
        if moved < 0:
            return
        position = positions[moved] + 1
        for index in range(moved, length):
            positions[index], chosen[index] = position, pool[position]
            position += gap


def count(start: Any = 0, step: Any = 1) -> Any:
    while True:
        yield start
        start = start + step


def repeat(object: Any, times: Any = None) -> Any:
    return _repeat(object, None if times is None else as_size(times))


def _repeat(item: Any, times: Any) -> Any:
    while times is None or times > 0:
        yield item
        times = None if times is None else times - 1


def cycle(iterable: Any) -> Any:
    return _cycle(rt.source(iterable))


def _cycle(items: Any) -> Any:
    saved = []
    for item in items:
        saved.append(item)
        yield item
    while saved:
        for item in saved:
            yield item


class chain:
    def __new__(cls: Any, *iterables: Any) -> Any:
        return chain.from_iterable(iterables)

    def from_iterable(iterables: Any) -> Any:
        return (item for iterable in iterables for item in iterable)


def compress(data: Any, selectors: Any) -> Any:
    return (item for item, is_kept in zip(data, selectors) if is_kept)


def filterfalse(function: Any, iterable: Any) -> Any:
    return (item for item in iterable if not (item if function is None else function(item)))


def starmap(function: Any, iterable: Any) -> Any:
    return (function(*arguments) for arguments in iterable)


def takewhile(predicate: Any, iterable: Any) -> Any:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate: Any, iterable: Any) -> Any:
    is_dropping = True
    for item in iterable:
        is_dropping = is_dropping and bool(predicate(item))
        if not is_dropping:
            yield item


def islice(iterable: Any, start: Any, stop: Any = rt.MISSING, step: Any = None) -> Any:
    if stop is rt.MISSING:
        start, stop = None, start
    first, stride = 0 if start is None else start, 1 if step is None else step
    are_sizes = first >> 63 == stride >> 63 == 0 and (stop is None or stop >> 63 == 0)
    assert are_sizes and stride, "`islice` cannot take this"
    return _stretch(rt.source(iterable), first, stop, stride)


def _stretch(items: Any, wanted: int, stop: Any, step: int) -> Any:
    """It takes no item that it need not."""
    end, position = None if stop is None else max(wanted, stop), 0
    if end == 0:
        return
    for item in items:
        if position == wanted and (stop is None or position < stop):
            wanted += step
            yield item
        position += 1
        if position == end:
            return


def zip_longest(*iterables: Any, fillvalue: Any = None) -> Any:
    return _longest(_each_resumable(iterables), fillvalue)


def _each_resumable(iterables: Any) -> Any:
    if not rt.is_fixed(iterables):
        return [resumable(iterable) for iterable in iterables]
    return (resumable(iterables[0]),) + _each_resumable(iterables[1:]) if iterables else ()


def _longest(iterators: Any, filler: Any) -> Any:
    while True:
        items, found = _next_of_each(iterators, filler)
        if not found:
            return
        yield items


def _next_or(iterator: Any, filler: Any) -> Any:
    for item in iterator:
        return item, True
    return filler, False


def _next_of_each(iterators: Any, filler: Any) -> Any:
    if not rt.is_fixed(iterators):
        pairs = [_next_or(iterator, filler) for iterator in iterators]
        return tuple([item for item, _ in pairs]), any(found for _, found in pairs)
    if not iterators:
        return (), False
    item, is_found = _next_or(iterators[0], filler)
    others, found = _next_of_each(iterators[1:], filler)
    return (item,) + others, is_found or found


def tee(iterable: Any, n: Any = 2) -> Any:
    source = resumable(iterable)
    taken: Any = []
    return rt.tuple_of([_follow(source, taken) for _ in range(n)], n)


def _follow(source: Any, taken: Any) -> Any:
    position = 0
    while True:
        if position == len(taken):
            for item in source:
                taken.append(item)
                break
            else:
                return
        yield taken[position]
        position += 1


class _Grouping:
    def __init__(self: Any, items: Any, key: Any) -> None:
        self.items, self.key, self.groups = items, key, 0
        # The key and the item that no group has given yet.
        self.ahead = None

    def step(self: Any) -> bool:
        for item in self.items:
            key = self.key
            self.ahead = item if key is None else key(item), item
            return True
        return False


def groupby(iterable: Any, key: Any = None) -> Any:
    return _groups(_Grouping(resumable(iterable), key))


def _groups(grouping: Any) -> Any:
    key: Any = rt.MISSING
    while True:
        grouping.groups += 1
        ahead = grouping.ahead
        while ahead is None or key is not rt.MISSING and rt.same(key, ahead[0]):
            if not grouping.step():
                return
            ahead = grouping.ahead
        key = ahead[0]
        yield key, _group(grouping, key, grouping.groups)


def _group(grouping: Any, key: Any, number: int) -> Any:
    while grouping.groups == number and (grouping.ahead is not None or grouping.step()):
        ahead = grouping.ahead
        if ahead is None or not rt.same(key, ahead[0]):
            return
        grouping.ahead = None
        yield ahead[1]
