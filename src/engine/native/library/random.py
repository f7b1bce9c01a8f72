"""`random`, for `generate`. It draws from casemill's seed, so its numbers are not Python's."""

from typing import Any

from . import rt


def random() -> Any:
    return rt.random_below(2**53) / 2**53


def _below(count: Any) -> Any:
    if count < 2**127:
        return rt.random_below(count)
    # With 64 bits to spare, no value is noticeably likelier than another.
    drawn = 0
    for _ in range(count.bit_length() // 64 + 2):
        drawn = drawn << 64 | rt.random_below(2**64)
    return drawn % count


def randint(a: Any, b: Any) -> Any:
    return a + _below(b - a + 1)


def randrange(start: Any, stop: Any = None, step: Any = 1) -> Any:
    return choice(range(start) if stop is None else range(start, stop, step))


def choice(seq: Any) -> Any:
    return seq[_below(rt.length(seq))]


def shuffle(x: Any) -> None:
    for position in range(len(x) - 1):
        other = randint(position, len(x) - 1)
        x[position], x[other] = x[other], x[position]


def sample(population: Any, k: Any) -> Any:
    size = rt.length(population)
    assert 0 <= k <= size, "ValueError: Sample larger than population or is negative"
    # The start of a shuffle, which notes only the positions that have moved.
    moved: Any = {}
    chosen = []
    for position in range(k):
        other = randint(position, size - 1)
        chosen.append(population[moved.get(other, other)])
        moved[other] = moved.get(position, position)
    return chosen
