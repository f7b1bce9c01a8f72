"""Generators and other iterators.

A *coroutine* is a generator that takes what is sent to it or returns a value. Both pass through a
record, its *channel*.
"""

from typing import Any

from . import rt
from .exceptions import StopIteration_


class Generator:
    def __iter__(self: Any) -> Any:
        return self

    def __next__(self: Any) -> Any:
        return next(self)

    def send(self: Any, value: Any) -> Any:
        return next(self)


class _Channel:
    def __init__(self: Any) -> None:
        self.sent = self.result = None
        self.has_started = False


class _Coroutine(Generator):
    def __iter__(self: Any) -> Any:
        return rt.part(self, 0)

    def __next__(self: Any) -> Any:
        channel = rt.part(self, 1)
        channel.has_started = True
        for item in rt.part(self, 0):
            return item
        result, channel.result = channel.result, None
        assert result is not None, "StopIteration"
        raise StopIteration_(result)  # type: ignore[misc]

    def send(self: Any, value: Any) -> Any:
        channel = rt.part(self, 1)
        assert channel.has_started or value is None, "this generator may not have started"
        channel.sent = value
        return self.__next__()


def new_channel() -> Any:
    return _Channel()


def coroutine(generator: Any, channel: Any) -> Any:
    return rt.value(_Coroutine, generator, channel)


def receive(channel: Any) -> Any:
    sent, channel.sent = channel.sent, None
    return sent


def delegate(iterable: Any, channel: Any) -> Any:
    """The items of a `yield from`."""
    for item in iterable:
        yield item
        sent = receive(channel)
        if rt.is_a(iterable, "Coroutine"):
            rt.part(iterable, 1).sent = sent


def result_of(iterable: Any) -> Any:
    """The value of a `yield from`."""
    if not rt.is_a(iterable, "Coroutine"):
        return None
    channel = rt.part(iterable, 1)
    result, channel.result = channel.result, None
    return result


def source_of_instance(iterable: Any) -> Any:
    if rt.has_method(iterable, "__iter__"):
        iterator = iterable.__iter__()
        return _driven(iterator) if rt.is_a(iterator, "object") else iterator
    if rt.has_method(iterable, "__getitem__"):
        return _indexed(iterable)
    assert rt.has_method(iterable, "__next__"), "TypeError: this object is not iterable"
    return _driven(iterable)


def _driven(iterator: Any) -> Any:
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


def _indexed(sequence: Any) -> Any:
    position = 0
    while True:
        try:
            item = sequence[position]
        except (IndexError, StopIteration):
            return
        yield item
        position += 1


class _ListIterator:
    """It is no generator, so that `next` is inlined."""

    def __init__(self: Any, items: Any) -> None:
        self.items, self.position = items, 0

    def _has_more(self: Any) -> Any:
        if self.position < len(self.items):
            return True
        self.position = 2**60
        return False

    def __iter__(self: Any) -> Any:
        while self._has_more():
            self.position += 1
            yield self.items[self.position - 1]

    def __next__(self: Any) -> Any:
        assert self._has_more(), "StopIteration"
        self.position += 1
        return self.items[self.position - 1]


def iterator_of(iterable: Any) -> Any:
    if rt.is_a(iterable, "list"):
        return _ListIterator(iterable)
    if rt.is_a(iterable, "generator", "Coroutine", "ListIterator"):
        return iterable
    if rt.is_a(iterable, "object") and rt.has_method(iterable, "__iter__"):
        iterable = iterable.__iter__()
        if rt.has_method(iterable, "__next__"):
            return iterable
    return (item for item in iterable)


def resumable(iterable: Any) -> Any:
    """An iterator that several loops can share."""
    return rt.stored(item for item in iterable)


def until_sentinel(function: Any, sentinel: Any) -> Any:
    while not rt.same(sentinel, item := function()):
        yield item
