"""Lists, tuples and ranges."""

from typing import Any

from . import rt
from .operator import lt
from .sorting import timsort


def extend(array: Any, iterable: Any) -> None:
    if rt.is_array(iterable) and rt.adopt(array, iterable):
        rt.append_slice(array, iterable, 0, len(iterable), 1)
    elif rt.is_mapped(iterable, int) and rt.is_a(array, "list", "tuple"):
        _extend_with_integers(array, rt.part(iterable, 2))
    elif rt.is_a(iterable, "range") and _is_small(iterable):
        rt.item_for(array, 0)
        rt.append_range(array, rt.part(iterable, 0), len(iterable), rt.part(iterable, 2))
    else:
        for item in iterable:
            rt.append(array, item)


def _extend_with_integers(array: Any, items: Any) -> None:
    if rt.holds_only(items, "str", "bytes"):
        rt.item_for(array, 0)
        rt.append_integers(array, items)
    else:
        for item in items:
            rt.append(array, int(item))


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


def up_to_one_more(iterable: Any, count: int) -> Any:
    """As many items as it takes to tell whether there are `count`."""
    items = []
    for item in iterable:
        items.append(item)
        if len(items) > count:
            break
    return items


def fail_to_unpack_items(iterable: Any, expected: int) -> None:
    fail_to_unpack(len(up_to_one_more(iterable, expected)), expected, False)


def fail_to_unpack(found: int, expected: int, has_star: bool) -> None:
    if found > expected:
        raise ValueError(f"too many values to unpack (expected {expected})")
    least = "at least " if has_star else ""
    raise ValueError(f"not enough values to unpack (expected {least}{expected}, got {found})")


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


def as_size(number: Any) -> Any:
    """A count or a position, which CPython takes only if it fits in 64 bits."""
    size = rt.as_int(number)
    assert -1 <= size >> 63 <= 0, "OverflowError: Python int too large to convert to C ssize_t"
    return size


def as_c_int(number: Any) -> Any:
    value = rt.as_int(number)
    assert -1 <= value >> 31 <= 0, "OverflowError: Python int too large to convert to C int"
    return value


def check_index(index: Any) -> None:
    """An index beyond 64 bits is out of range like any other, but for the message."""
    assert -1 <= index >> 63 <= 0, "IndexError: cannot fit 'int' into an index-sized integer"


def position_in(sequence: Any, index: Any, complaint: str) -> Any:
    length = rt.length(sequence)
    position = rt.select(index < 0, index + length, index >> 0)
    if not 0 <= position < length:
        raise IndexError(complaint)
    return position


def backwards(items: Any, position: Any) -> Any:
    while 0 <= position < len(items):
        yield items[position]
        position -= 1


def _is_first_less(a: Any, b: Any) -> Any:
    return a[0] < b[0]


def _sort(items: Any, reverse: Any, by_first: bool) -> None:
    if not items:
        return
    if not rt.needs_order(items[0][0] if by_first else items[0]):
        rt.sort(items, reverse, by_first)
        return
    if reverse:
        items.reverse()
    timsort(items, _is_first_less if by_first else lt)
    if reverse:
        items.reverse()


class Sequence:
    def __len__(self: Any) -> Any:
        return len(self)

    def __getitem__(self: Any, index: Any) -> Any:
        return self[index]

    def __contains__(self: Any, wanted: Any) -> Any:
        return contains(self, wanted)

    def __reversed__(self: Any) -> Any:
        return backwards(self, len(self) - 1)

    def count(self: Any, wanted: Any, /) -> Any:
        found = 0
        for item in self:
            found += rt.same(item, wanted)
        return found

    def _find(self: Any, wanted: Any, start: Any, stop: Any) -> Any:
        position, count, _ = resolve_slice(len(self), start, stop, None)
        end = position + count
        while position < end and not rt.same(self[position], wanted):
            position += 1
        return position if position < end else -1

    def index(self: Any, wanted: Any, start: Any = None, stop: Any = None, /) -> Any:
        position = self._find(wanted, start, stop)
        assert position >= 0 or not isinstance(self, tuple), (
            "ValueError: tuple.index(x): x not in tuple"
        )
        if position < 0:
            shown = "the item" if rt.needs_text(wanted) else repr(wanted)
            raise ValueError(f"{shown} is not in {rt.class_name(self)}")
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
    def __setitem__(self: Any, index: Any, item: Any) -> None:
        self[index] = item

    def append(self: Any, item: Any, /) -> None:
        rt.append(self, item)

    def extend(self: Any, iterable: Any, /) -> None:
        extend(self, iterable)

    def __iadd__(self: Any, iterable: Any) -> Any:
        extend(self, iterable)
        return self

    def insert(self: Any, index: Any, item: Any, /) -> None:
        rt.insert_item(self, bound(as_size(index), len(self), 1, 0), rt.item_for(self, item))

    def __delitem__(self: Any, index: Any) -> None:
        rt.remove_items(self, position_in(self, index, "list assignment index out of range"), 1)

    def remove(self: Any, item: Any, /) -> None:
        position = self._find(item, None, None) if rt.is_a(self, "list") else self.index(item)
        assert position >= 0, "ValueError: list.remove(x): x not in list"
        del self[position]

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
        if len(items) != count:
            raise ValueError(
                f"attempt to assign sequence of size {len(items)} to extended slice of size {count}"
            )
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

    def pop(self: Any, index: Any = rt.MISSING, /) -> Any:
        if index is rt.MISSING:
            return rt.take_last(self)
        if as_size(index) == 0:
            return rt.take_first(self)
        assert self, "IndexError: pop from empty list"
        item = self[position_in(self, index, "pop index out of range")]
        del self[index]
        return item

    def sort(self: Any, *, key: Any = None, reverse: Any = False) -> None:
        if rt.is_a(reverse, "int"):
            as_c_int(reverse)
        if key is None:
            _sort(self, reverse, False)
            return
        # As in CPython, `key` finds the list empty.
        items = self.copy()
        self.clear()
        ranked = [rt.pair(key(item), item) for item in items]
        assert not self, "ValueError: list modified during sort"
        _sort(ranked, reverse, True)
        for _, item in ranked:
            self.append(item)


class Range(Sequence):
    @property
    def start(self: Any) -> Any:
        return rt.part(self, 0)

    @property
    def stop(self: Any) -> Any:
        return rt.part(self, 1)

    @property
    def step(self: Any) -> Any:
        return rt.part(self, 2)

    def __len__(self: Any) -> Any:
        distance, step = rt.part(self, 1) - rt.part(self, 0), rt.part(self, 2)
        if step == 1 or step == -1:
            return max(distance * step, 0)
        return max((distance - rt.select(step > 0, 1, -1)) // step + 1, 0)

    def __getitem__(self: Any, index: Any) -> Any:
        return self.start + position_in(self, index, "range object index out of range") * self.step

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
