"""`deque`, `Counter` and `defaultdict`."""

from typing import Any

from . import rt
from .dicts import Dict, is_mapping
from .sequences import MutableSequence, copy_of


def deque(iterable: Any = ()) -> Any:
    return copy_of(iterable, "deque")


def Counter(iterable: Any = ()) -> Any:
    made = rt.new("Counter")
    made.update(iterable)
    return made


def defaultdict(default_factory: Any, source: Any = ()) -> Any:
    made = rt.new("defaultdict")
    rt.set_factory(made, default_factory)
    made._assign_all(source)
    return made


class _Deque(MutableSequence):
    def appendleft(self: Any, item: Any) -> None:
        rt.insert_item(self, 0, rt.item_for(self, item))

    def extendleft(self: Any, iterable: Any) -> None:
        for item in list(iterable):
            self.appendleft(item)

    def pop(self: Any) -> Any:
        return rt.take_last(self)

    def popleft(self: Any) -> Any:
        return rt.take_first(self)

    def copy(self: Any) -> Any:
        return deque(self)

    def rotate(self: Any, n: Any = 1) -> None:
        right = n % max(len(self), 1)
        if 2 * right <= len(self):
            for _ in range(right):
                self.appendleft(self.pop())
        else:
            for _ in range(len(self) - right):
                self.append(self.popleft())


class _DefaultDict(Dict):
    def __getitem__(self: Any, key: Any) -> Any:
        rt.refuse_key(key)
        if rt.factory(self) is int:
            return self.setdefault(key, 0)
        position = rt.find(self, key)
        if position < 0:
            position = rt.put(self, rt.item_for(self, (key, rt.factory(self)())), True)
        return rt.entry(self, position)[1]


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

    def update(self: Any, iterable: Any = ()) -> None:
        if not is_mapping(iterable):
            for key in iterable:
                self[key] += 1
        elif not self:
            self._assign_all(iterable)
        else:
            for key, count in iterable.items():
                self[key] += count

    def subtract(self: Any, iterable: Any = ()) -> None:
        if is_mapping(iterable):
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
