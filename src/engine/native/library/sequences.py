"""Lists, tuples and ranges."""

from typing import Any

from . import rt


def extend(array: Any, iterable: Any) -> None:
    if rt.is_array(iterable) and rt.adopt(array, iterable):
        rt.append_slice(array, iterable, 0, len(iterable), 1)
    elif rt.is_a(iterable, "range") and _is_small(iterable):
        rt.item_for(array, 0)
        rt.append_range(array, rt.part(iterable, 0), len(iterable), rt.part(iterable, 2))
    else:
        for item in iterable:
            rt.append(array, item)


def _is_small(numbers: Any) -> bool:
    start: int = rt.part(numbers, 0)
    stop: int = rt.part(numbers, 1)
    return -(2**61) < start < 2**61 and -(2**61) < stop < 2**61


def copy_of(iterable: Any, type_name: str) -> Any:
    made = rt.new(type_name)
    extend(made, iterable)
    return made


def copy_slice(sequence: Any, start: int, count: int, step: int, type_name: str) -> Any:
    made = rt.new(type_name)
    if rt.is_array(sequence) and rt.adopt(made, sequence):
        rt.append_slice(made, sequence, start, count, step)
    else:
        for taken in range(count):
            rt.append(made, sequence[start + taken * step])
    return made


def leading(array: Any, count: int) -> Any:
    return copy_slice(array, 0, min(count, len(array)), 1, "tuple")


def middle(sequence: Any, before: int, after: int) -> Any:
    """What the starred target of an assignment gets."""
    return copy_slice(sequence, before, len(sequence) - before - after, 1, "list")


def contains(iterable: Any, wanted: Any) -> bool:
    for item in iterable:
        if rt.same(item, wanted):
            return True
    return False


def bound(index: Any, length: int, step: int, default: int) -> Any:
    """The position that one end of a slice stands for."""
    if index is None:
        return default
    if step > 0:
        return rt.select(index < 0, max(index + length, 0), min(index >> 0, length))
    return rt.select(index < 0, max(index + length, -1), min(index >> 0, length - 1))


def _slice_range(length: int, start: Any, stop: Any, step: Any) -> Any:
    """The positions that a slice takes."""
    stride = 1 if step is None else step >> 0
    assert stride, "ValueError: slice step cannot be zero"
    first = bound(start, length, stride, 0 if stride > 0 else length - 1)
    return rt.make_range(first, bound(stop, length, stride, length if stride > 0 else -1), stride)


def resolve_slice(length: int, start: Any, stop: Any, step: Any) -> Any:
    """The first position, the number of items and the step."""
    positions = _slice_range(length, start, stop, step)
    return rt.part(positions, 0), rt.length(positions), rt.part(positions, 2)


def position_in(sequence: Any, index: Any) -> Any:
    length = rt.length(sequence)
    position = rt.select(index < 0, index + length, index >> 0)
    assert 0 <= position < length, "IndexError: the index is out of range"
    return position


def _backwards(items: Any, position: Any) -> Any:
    while 0 <= position < len(items):
        yield items[position]
        position -= 1


class Sequence:
    def __getitem__(self: Any, index: Any) -> Any:
        return self[index]

    def __contains__(self: Any, wanted: Any) -> Any:
        return contains(self, wanted)

    def __reversed__(self: Any) -> Any:
        return _backwards(self, len(self) - 1)

    def count(self: Any, wanted: Any) -> Any:
        found = 0
        for item in self:
            found += rt.same(item, wanted)
        return found

    def index(self: Any, wanted: Any, start: Any = None, stop: Any = None) -> Any:
        position, count, _ = resolve_slice(len(self), start, stop, None)
        end = position + count
        while position < end and not rt.same(self[position], wanted):
            position += 1
        assert position < end, "ValueError: the item is not there"
        return position


class Tuple(Sequence):
    def _get_slice(self: Any, start: Any, stop: Any, step: Any) -> Any:
        first, count, stride = resolve_slice(len(self), start, stop, step)
        return copy_slice(self, first, count, stride, "tuple")

    def __add__(self: Any, other: Any) -> Any:
        if not rt.is_a(other, "tuple"):
            rt.refuse("`+` cannot take tuple and {}", other)
        return (*self, *other)

    def __mul__(self: Any, times: Any) -> Any:
        made = copy_of(self, "tuple")
        rt.repeat_items(made, times)
        return made


class MutableSequence(Sequence):
    def append(self: Any, item: Any) -> None:
        rt.append(self, item)

    def extend(self: Any, iterable: Any) -> None:
        extend(self, iterable)

    def __iadd__(self: Any, iterable: Any) -> Any:
        extend(self, iterable)
        return self

    def insert(self: Any, index: Any, item: Any) -> None:
        rt.insert_item(self, bound(index >> 0, len(self), 1, 0), rt.item_for(self, item))

    def __delitem__(self: Any, index: Any) -> None:
        rt.remove_items(self, position_in(self, index), 1)

    def remove(self: Any, item: Any) -> None:
        del self[self.index(item)]

    def clear(self: Any) -> None:
        rt.remove_items(self, 0, len(self))

    def reverse(self: Any) -> None:
        rt.reverse_items(self)


class List(MutableSequence):
    def _get_slice(self: Any, start: Any, stop: Any, step: Any) -> Any:
        first, count, stride = resolve_slice(len(self), start, stop, step)
        return copy_slice(self, first, count, stride, "list")

    def _set_slice(self: Any, start: Any, stop: Any, step: Any, iterable: Any) -> None:
        first, count, stride = resolve_slice(len(self), start, stop, step)
        if rt.is_array(iterable) and rt.adopt(self, iterable) and iterable is not self:
            self._assign(first, count, stride, iterable)
        else:
            items = rt.like(self)
            extend(items, iterable)
            self._assign(first, count, stride, items)

    def _assign(self: Any, first: int, count: int, stride: int, items: Any) -> None:
        """Making the items may have shortened the list."""
        if stride == 1:
            first = min(first, len(self))
            rt.splice(self, first, min(count, len(self) - first), items)
            return
        assert len(items) == count, "ValueError: the slice and the items differ in length"
        last = max(first, first + (count - 1) * stride)
        assert last < len(self) or not count, "the list has shrunk under the slice"
        rt.assign_slice(self, first, stride, items)

    def _delete_slice(self: Any, start: Any, stop: Any, step: Any) -> None:
        first, count, stride = resolve_slice(len(self), start, stop, step)
        if stride == 1:
            rt.remove_items(self, first, count)
            return
        doomed = range(first, first + count * stride, stride)
        self[:] = [item for position, item in enumerate(self) if position not in doomed]

    def __add__(self: Any, other: Any) -> Any:
        if not rt.is_a(other, "list"):
            rt.refuse(
                "`+` cannot take list and {}\nput `list(...)` around it, or `append` it", other
            )
        return [*self, *other]

    def __mul__(self: Any, times: Any) -> Any:
        return self.copy().__imul__(times)

    def __imul__(self: Any, times: Any) -> Any:
        rt.repeat_items(self, times)
        return self

    def copy(self: Any) -> Any:
        return copy_of(self, "list")

    def pop(self: Any, index: Any = rt.MISSING) -> Any:
        if index is rt.MISSING:
            return rt.take_last(self)
        if index == 0:
            return rt.take_first(self)
        item = self[index]
        del self[index]
        return item

    def sort(self: Any, *, key: Any = None, reverse: Any = False) -> None:
        if key is None:
            rt.sort(self, reverse, False)
            return
        # As in CPython, `key` finds the list empty.
        items = self.copy()
        self.clear()
        ranked = [(key(item), item) for item in items]
        assert not self, "ValueError: list modified during sort"
        rt.sort(ranked, reverse, True)
        for _, item in ranked:
            self.append(item)


class Range(Sequence):
    def __len__(self: Any) -> Any:
        distance, step = rt.part(self, 1) - rt.part(self, 0), rt.part(self, 2)
        if step == 1 or step == -1:
            return max(distance * step, 0)
        return max((distance - rt.select(step > 0, 1, -1)) // step + 1, 0)

    def __getitem__(self: Any, index: Any) -> Any:
        return rt.part(self, 0) + position_in(self, index) * rt.part(self, 2)

    def _get_slice(self: Any, start: Any, stop: Any, step: Any) -> Any:
        taken = _slice_range(rt.length(self), start, stop, step)
        first, unit = rt.part(self, 0), rt.part(self, 2)
        begin, end = first + rt.part(taken, 0) * unit, first + rt.part(taken, 1) * unit
        return rt.make_range(begin, end, rt.part(taken, 2) * unit)

    def __contains__(self: Any, wanted: Any) -> Any:
        if not rt.is_a(wanted, "int", "bool"):
            return contains(self, wanted)
        start, stop, step = rt.part(self, 0), rt.part(self, 1), rt.part(self, 2)
        is_between = start <= wanted < stop if step > 0 else stop < wanted <= start
        return is_between and (step == 1 or (wanted - start) % step == 0)

    def __reversed__(self: Any) -> Any:
        start, stop, step = rt.part(self, 0), rt.part(self, 1), rt.part(self, 2)
        last = stop - 1 if step == 1 else start + (rt.length(self) - 1) * step
        return (number for number in rt.make_range(last, start - step, -step))
