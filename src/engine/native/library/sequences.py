"""Lists, tuples and ranges."""

from typing import Any

from . import rt


def extend(array: Any, iterable: Any) -> None:
    if rt.is_array(iterable) and rt.adopt(array, iterable):
        rt.append_slice(array, iterable, 0, len(iterable), 1)
    elif rt.is_a(iterable, "range"):
        start, step = rt.range_part(iterable, 0), rt.range_part(iterable, 2)
        rt.item_for(array, start)
        rt.append_range(array, start, len(iterable), step)
    else:
        for item in iterable:
            rt.append(array, item)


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


def _bound(index: Any, length: int, step: int, default: int) -> Any:
    if index is None:
        return default
    if step > 0:
        return rt.select(index < 0, max(index + length, 0), min(index >> 0, length))
    return rt.select(index < 0, max(index + length, -1), min(index >> 0, length - 1))


def resolve_slice(length: int, start: Any, stop: Any, step: Any) -> Any:
    """The first position, the number of items and the step."""
    stride = 1 if step is None else step >> 0
    assert stride, "the step of a slice is zero"
    first = _bound(start, length, stride, 0 if stride > 0 else length - 1)
    end = _bound(stop, length, stride, length if stride > 0 else -1)
    return first, max(end - first, 0) if stride == 1 else rt.range_len(first, end, stride), stride


def position_in(sequence: Any, index: Any) -> Any:
    position = rt.select(index < 0, index + len(sequence), index >> 0)
    assert 0 <= position < len(sequence), "the index is out of range"
    return position


def backwards(items: Any, position: Any) -> Any:
    while 0 <= position < len(items):
        yield items[position]
        position -= 1


class Sequence:
    def __getitem__(self: Any, index: Any) -> Any:
        return self[index]

    def __contains__(self: Any, wanted: Any) -> Any:
        return contains(self, wanted)

    def __reversed__(self: Any) -> Any:
        return backwards(self, len(self) - 1)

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
        assert position < end, "the item is not there"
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
        rt.insert_item(self, _bound(index, len(self), 1, 0), rt.item_for(self, item))

    def __delitem__(self: Any, index: Any) -> None:
        rt.remove_items(self, position_in(self, index), 1)

    def remove(self: Any, item: Any) -> None:
        rt.remove_items(self, self.index(item), 1)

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
        items = rt.like(self)
        extend(items, iterable)
        assert first + (count - 1) * stride < len(self) or not count, "the list has shrunk"
        if stride == 1:
            rt.splice(self, min(first, len(self)), count, items)
            return
        assert len(items) == count, "the slice and the items differ in length"
        for taken, item in enumerate(items):
            self[first + taken * stride] = item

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
        assert not self, "the list changed while it was being sorted"
        rt.sort(ranked, reverse, True)
        for _, item in ranked:
            self.append(item)


class Range(Sequence):
    def __getitem__(self: Any, index: Any) -> Any:
        return rt.range_part(self, 0) + position_in(self, index) * rt.range_part(self, 2)

    def _get_slice(self: Any, start: Any, stop: Any, step: Any) -> Any:
        first, count, stride = resolve_slice(len(self), start, stop, step)
        unit = rt.range_part(self, 2)
        begin = rt.range_part(self, 0) + first * unit
        return range(begin, begin + count * stride * unit, stride * unit)

    def __contains__(self: Any, wanted: Any) -> Any:
        if not rt.is_a(wanted, "int", "bool"):
            return contains(self, wanted)
        start, stop, step = rt.range_part(self, 0), rt.range_part(self, 1), rt.range_part(self, 2)
        is_between = start <= wanted < stop if step > 0 else stop < wanted <= start
        return is_between and (step == 1 or (wanted - start) % step == 0)

    def __reversed__(self: Any) -> Any:
        start, step = rt.range_part(self, 0), rt.range_part(self, 2)
        for taken in range(len(self) - 1, -1, -1):
            yield start + taken * step
