"""`collections`."""

from typing import Any

from . import rt
from .dicts import Dict
from .sequences import MutableSequence, as_size, bound, extend, position_in
from .tables import fail_for_key, position_of, put


def deque(iterable: Any = (), maxlen: Any = None) -> Any:
    made = rt.new("deque")
    if rt.is_watched(made):
        rt.set_field(made, "changes", 0)
    if maxlen is not None or rt.has_field(made, "maxlen"):
        assert maxlen is None or as_size(maxlen) >= 0, "ValueError: maxlen must be non-negative"
        rt.set_field(made, "maxlen", maxlen)
    made.extend(iterable)
    return made


def Counter(iterable: Any = rt.MISSING, /, **keywords: Any) -> Any:
    made = rt.new("Counter")
    made.update(iterable, **keywords)
    return made


def defaultdict(default_factory: Any = None, source: Any = rt.MISSING, /, **keywords: Any) -> Any:
    made = rt.new("defaultdict")
    rt.set_field(made, "factory", default_factory)
    made.update(source, **keywords)
    return made


def namedtuple(*_: Any, **__: Any) -> Any:
    """The parser reads the usual calls as classes."""
    rt.lack("`namedtuple` takes only a name and fields that are literals, and has to be assigned")


def _expect_changes(items: Any, changes: int) -> None:
    assert rt.field(items, "changes") == changes, "RuntimeError: deque mutated during iteration"


def _forwards(items: Any, changes: int) -> Any:
    _expect_changes(items, changes)
    for position in range(len(items)):
        yield items[position]
        _expect_changes(items, changes)


def _backwards(items: Any, length: int, changes: int) -> Any:
    for position in range(length - 1, -1, -1):
        _expect_changes(items, changes)
        yield items[position]


class _Deque(MutableSequence):
    def _note_change(self: Any) -> None:
        if rt.is_watched(self):
            rt.set_field(self, "changes", rt.field(self, "changes") + 1)

    def __iter__(self: Any) -> Any:
        rt.watch(self)
        return _forwards(self, rt.field(self, "changes"))

    def __reversed__(self: Any) -> Any:
        rt.watch(self)
        return _backwards(self, len(self), rt.field(self, "changes"))

    @property
    def maxlen(self: Any) -> Any:
        return rt.field(self, "maxlen") if rt.has_field(self, "maxlen") else None

    def _is_over(self: Any, spare: int) -> Any:
        maxlen = self.maxlen
        return maxlen is not None and len(self) + spare > maxlen

    def append(self: Any, item: Any, /) -> None:
        rt.append(self, item)
        if self._is_over(0):
            rt.take_first(self)
        self._note_change()

    def appendleft(self: Any, item: Any, /) -> None:
        rt.insert_item(self, 0, rt.item_for(self, item))
        if self._is_over(0):
            rt.take_last(self)
        self._note_change()

    def extend(self: Any, iterable: Any, /) -> None:
        if not rt.is_array(iterable):
            for item in iterable:
                self.append(item)
        elif iterable:
            extend(self, iterable)
            while self._is_over(0):
                rt.take_first(self)
            self._note_change()

    def extendleft(self: Any, iterable: Any, /) -> None:
        for item in list(iterable) if rt.is_a(iterable, "deque") else iterable:
            self.appendleft(item)

    def __iadd__(self: Any, iterable: Any) -> Any:
        self.extend(iterable)
        return self

    def insert(self: Any, index: Any, item: Any, /) -> None:
        index = as_size(index)
        assert not self._is_over(1), "IndexError: deque already at its maximum size"
        rt.insert_item(self, bound(index, len(self), 1, 0), rt.item_for(self, item))
        self._note_change()

    def __delitem__(self: Any, index: Any) -> None:
        rt.remove_items(self, position_in(self, index, "deque index out of range"), 1)
        self._note_change()

    def pop(self: Any) -> Any:
        item = rt.take_last(self)
        self._note_change()
        return item

    def popleft(self: Any) -> Any:
        item = rt.take_first(self)
        self._note_change()
        return item

    def clear(self: Any) -> None:
        if self:
            rt.remove_items(self, 0, len(self))
            self._note_change()

    def reverse(self: Any) -> None:
        rt.reverse_items(self)
        self._note_change()

    def copy(self: Any) -> Any:
        return deque(self, self.maxlen)

    def _like(self: Any) -> Any:
        made = rt.like(self)
        if rt.has_field(self, "maxlen"):
            rt.set_field(made, "maxlen", self.maxlen)
        return made

    def __add__(self: Any, other: Any) -> Any:
        if not rt.is_a(other, "deque"):
            rt.refuse("`+` cannot take deque and {}", other)
        return self.copy().__iadd__(other)

    def __mul__(self: Any, times: Any) -> Any:
        return deque(list(self) * times, self.maxlen)

    def rotate(self: Any, n: Any = 1, /) -> None:
        right = as_size(n) % max(len(self), 1)
        if len(self) > 1:
            self._note_change()
        if 2 * right <= len(self):
            for _ in range(right):
                self.appendleft(self.pop())
        else:
            for _ in range(len(self) - right):
                self.append(self.popleft())


class _DefaultDict(Dict):
    @property
    def default_factory(self: Any) -> Any:
        return rt.field(self, "factory")

    def __getitem__(self: Any, key: Any) -> Any:
        factory = rt.field(self, "factory")
        if factory is int:
            return self.setdefault(key, 0)
        position = position_of(self, key)
        if position < 0:
            if factory is None:
                fail_for_key(key)
            else:
                position = put(self, key, factory(), True)
        return rt.entry(self, position)[1]

    def _like(self: Any) -> Any:
        made = rt.like(self)
        rt.set_field(made, "factory", rt.field(self, "factory"))
        return made


def _counter(other: Any) -> Any:
    if not rt.is_a(other, "Counter"):
        rt.refuse("this operator cannot take Counter and {}", other)
    return other


def _count_of(pair: Any) -> Any:
    return pair[1]


class _Counter(Dict):
    def __getitem__(self: Any, key: Any) -> Any:
        return self.get(key, 0)

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key, None)

    def update(self: Any, iterable: Any = rt.MISSING, /, **keywords: Any) -> None:
        if iterable is not rt.MISSING and iterable is not None:
            self._add_all(iterable)
        if keywords:
            self._add_all(keywords._dict())  # type: ignore[attr-defined]

    def _add_all(self: Any, iterable: Any) -> None:
        if not rt.is_a(iterable, "dict", "Counter", "defaultdict", "OrderedDict"):
            for key in iterable:
                position = put(self, key, 0, False)
                rt.set_value(self, position, rt.pair(key, rt.entry(self, position)[1] + 1))
        elif not self:
            self._assign_all(iterable)
        else:
            for key, count in iterable.items():
                self[key] += count

    def subtract(self: Any, iterable: Any = ()) -> None:
        if rt.is_a(iterable, "dict", "Counter", "defaultdict", "OrderedDict"):
            for key, count in iterable.items():
                self[key] -= count
        else:
            for key in iterable:
                self[key] -= 1

    def total(self: Any) -> Any:
        return sum(self.values())

    def most_common(self: Any, n: Any = None) -> Any:
        ranked = sorted(self.items(), key=_count_of, reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def elements(self: Any) -> Any:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def _keep_positive(self: Any) -> Any:
        for key in [key for key, count in self.items() if not count > 0]:
            del self[key]
        return self

    def __iadd__(self: Any, other: Any) -> Any:
        for key, count in other.items():
            self[key] += count
        return self._keep_positive()

    def __isub__(self: Any, other: Any) -> Any:
        for key, count in other.items():
            self[key] -= count
        return self._keep_positive()

    def __ior__(self: Any, other: Any) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return self._keep_positive()

    def __iand__(self: Any, other: Any) -> Any:
        for key, count in self.items():
            self[key] = min(count, other[key])
        return self._keep_positive()

    def __add__(self: Any, other: Any) -> Any:
        return self.copy().__iadd__(_counter(other))

    def __sub__(self: Any, other: Any) -> Any:
        return self.copy().__isub__(_counter(other))

    def __or__(self: Any, other: Any) -> Any:
        return self.copy().__ior__(_counter(other))

    def __and__(self: Any, other: Any) -> Any:
        return self.copy().__iand__(_counter(other))

    def __pos__(self: Any) -> Any:
        return self.copy()._keep_positive()

    def __neg__(self: Any) -> Any:
        return Counter({key: -count for key, count in self.items() if count < 0})


class OrderedDict:
    """Its only part is a dict."""

    def __new__(cls: Any, source: Any = rt.MISSING, /, **keywords: Any) -> Any:
        return rt.value(cls, dict(source, **keywords))

    @property
    def _dict(self: Any) -> Any:
        return rt.part(self, 0)

    def fromkeys(keys: Any, value: Any = None) -> Any:
        return rt.value(OrderedDict, dict.fromkeys(keys, value))

    def __repr__(self: Any) -> Any:
        return f"OrderedDict({list(self.items()) or ''})"

    def __eq__(self: Any, other: Any) -> Any:
        if rt.is_a(other, "OrderedDict"):
            return list(self.items()) == list(other.items())
        return self._dict == other

    def __len__(self: Any) -> Any:
        return len(self._dict)

    def __iter__(self: Any) -> Any:
        return self._dict

    def __reversed__(self: Any) -> Any:
        return reversed(self._dict)

    def __contains__(self: Any, key: Any) -> Any:
        return key in self._dict

    def __getitem__(self: Any, key: Any) -> Any:
        return self._dict[key]

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        self._dict[key] = value

    def __delitem__(self: Any, key: Any) -> None:
        del self._dict[key]

    def keys(self: Any, *arguments: Any) -> Any:
        return self._dict.keys(*arguments)

    def values(self: Any, *arguments: Any) -> Any:
        return self._dict.values(*arguments)

    def items(self: Any, *arguments: Any) -> Any:
        return self._dict.items(*arguments)

    def get(self: Any, *arguments: Any) -> Any:
        return self._dict.get(*arguments)

    def pop(self: Any, *arguments: Any) -> Any:
        return self._dict.pop(*arguments)

    def setdefault(self: Any, *arguments: Any) -> Any:
        return self._dict.setdefault(*arguments)

    def update(self: Any, *arguments: Any) -> Any:
        return self._dict.update(*arguments)

    def clear(self: Any, *arguments: Any) -> Any:
        return self._dict.clear(*arguments)

    def copy(self: Any) -> Any:
        return OrderedDict(self._dict)

    def popitem(self: Any, last: Any = True) -> Any:
        assert self, "KeyError: 'dictionary is empty'"
        if last:
            return self._dict.popitem()
        key = next(iter(self))
        return key, self.pop(key)

    def move_to_end(self: Any, key: Any, last: Any = True) -> None:
        value = self.pop(key)
        others = [] if last else list(self.items())
        if others:
            self.clear()
        self[key] = value
        self.update(others)
