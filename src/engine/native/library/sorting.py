"""Timsort, for items whose order is the program's own. That need not be consistent, so the result
is CPython 3.11's only if each comparison is.
"""

from typing import Any

MIN_GALLOP = 7


def timsort(items: Any, less: Any) -> None:
    runs: Any = []
    start, least_run, gallop = 0, _least_run(len(items)), MIN_GALLOP
    while True:
        end = power = 0
        if start < len(items):
            end = _extended_run(items, start, min(start + least_run, len(items)), less)
            power = _power(runs[-1][0], start, end, len(items)) if runs else 0
        # A run is its start, its end and the power of the border before it.
        while len(runs) > 1 and runs[-1][2] > power:
            at = len(runs) - 2
            if not power and at and runs[at][0] - runs[at - 1][0] < runs[-1][1] - runs[-1][0]:
                at -= 1
            (first, middle, border), (_, last, _) = runs[at], runs.pop(at + 1)
            runs[at] = first, last, border
            gallop = _merge(items, first, middle, last, gallop, less)
        if start == len(items):
            return
        runs.append((start, end, power))
        start = end


def _least_run(length: int) -> int:
    spare = max(length.bit_length() - 6, 0)
    return -(-length >> spare)


def _power(first: int, middle: int, last: int, length: int) -> int:
    """The first binary place in which the middles of two runs differ, as shares of the whole."""
    a, b, power = first + middle, middle + last, 1
    while (a >= length) == (b >= length):
        a, b, power = a % length * 2, b % length * 2, power + 1
    return power


def _extended_run(items: Any, start: int, least_end: int, less: Any) -> int:
    end, descends = start + 1, False
    while end < len(items):
        is_less = bool(less(items[end], items[end - 1]))
        if end > start + 1 and is_less != descends:
            break
        end, descends = end + 1, is_less
    if descends:
        items[start:end] = items[start:end][::-1]
    for hole in range(end, least_end):
        item, low, high = items[hole], start, hole
        while low < high:
            middle = (low + high) >> 1
            low, high = (low, middle) if less(item, items[middle]) else (middle + 1, high)
        for position in range(hole, low, -1):
            items[position] = items[position - 1]
        items[low] = item
    return max(end, least_end)


def _gallop(
    key: Any, items: Any, start: int, end: int, hint: int, is_right: bool, less: Any
) -> int:
    """Where `key` belongs in a stretch, before or after its equals. The search starts at `hint`."""
    low, high, distance = start, end, 0
    direction = 0
    while low < high:
        position = hint + direction * distance
        if not low <= position < high:
            position, distance = (low + high) >> 1, 2 * len(items)
        is_after = not less(key, items[position]) if is_right else less(items[position], key)
        low, high = (position + 1, high) if is_after else (low, position)
        direction = direction or (1 if is_after else -1)
        distance = 2 * min(distance, len(items)) + 1
    return low


def _merge(items: Any, first: int, middle: int, last: int, gallop: int, less: Any) -> int:
    """Returns after how many wins in a row the next merge is to gallop."""
    first = _gallop(items[middle], items, first, middle, first, True, less)
    if first < middle:
        last = _gallop(items[middle - 1], items, middle, last, last - 1, False, less)
    if first == middle or last == middle:
        return gallop
    left, right = items[first:middle], items[middle:last]
    if len(left) <= len(right):
        merged, gallop = _merged(left, right, gallop, less, False)
    else:
        merged, gallop = _merged(right[::-1], left[::-1], gallop, less, True)
        merged.reverse()
    items[first:last] = merged
    return gallop


def _merged(kept: Any, other: Any, gallop: int, less: Any, is_mirrored: bool) -> Any:
    """The first of `other` comes first, and the last of `kept` last. Mirrored, both descend."""
    merged, runs, taken, wins = [other[0]], [kept, other], [0, 1], [0, 0]
    is_galloping, side = False, 0
    while taken[0] < len(kept) - 1 and taken[1] < len(other):
        if not is_galloping:
            a, b = kept[taken[0]], other[taken[1]]
            side = int(bool(less(a, b) if is_mirrored else less(b, a)))
            merged.append(b if side else a)
            taken[side] += 1
            wins[side], wins[1 - side] = wins[side] + 1, 0
            if wins[side] >= gallop and taken[0] < len(kept) - 1 and taken[1] < len(other):
                is_galloping, side, gallop = True, int(is_mirrored), gallop + 1
            continue
        # A round gallops through each run in turn, the left one first.
        gallop -= side == is_mirrored and gallop > 1
        key, start = runs[1 - side][taken[1 - side]], taken[side]
        wins[side] = _leading(key, runs[side], start, side == 0, less, is_mirrored)
        merged += runs[side][start : start + wins[side]]
        taken[side] += wins[side]
        side = 1 - side
        if taken[0] < len(kept) - 1 and taken[1] < len(other):
            merged.append(key)
            taken[side] += 1
        is_unfinished = taken[0] < len(kept) - 1 and taken[1] < len(other)
        if side == is_mirrored and max(wins) < MIN_GALLOP and is_unfinished:
            is_galloping, gallop, wins = False, gallop + 1, [0, 0]
    return merged + other[taken[1] :] + kept[taken[0] :], gallop


def _leading(
    key: Any, items: Any, start: int, with_equals: bool, less: Any, is_mirrored: bool
) -> int:
    """How many of the items from `start` on go before `key`."""
    low, high, distance = start, len(items), 0
    while low < high:
        position = start + distance
        if not low <= position < high:
            position, distance = (low + high - is_mirrored) >> 1, 2 * len(items)
        a, b = (key, items[position]) if with_equals != is_mirrored else (items[position], key)
        is_after = bool(less(a, b)) != with_equals
        low, high = (position + 1, high) if is_after else (low, position)
        distance = 2 * min(distance, len(items)) + 1
    return low - start
