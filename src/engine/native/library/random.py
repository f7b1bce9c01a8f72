"""`random`, with CPython's numbers. A problem file's functions draw from casemill's seed."""

from typing import Any

from . import rt
from .bisect import bisect
from .itertools import accumulate
from .math import ceil, cos, inf, log, sin, sqrt, tau

WORDS = 624
MASK = 0xFFFFFFFF


class Random:
    """The Mersenne Twister."""

    def __init__(self: Any, x: Any = None) -> None:
        self._words, self._position, self._spare = [0] * WORDS, WORDS, None
        self.seed(x)

    def seed(self: Any, a: Any = None) -> None:
        if rt.is_a(a, "str", "bytes", "bytearray"):
            rt.lack("a seed that is text is not supported")
        number = rt.fresh_seed() if a is None else abs(a) if isinstance(a, int) else hash(a) % 2**64
        key = [number >> shift & MASK for shift in range(0, max(number.bit_length(), 1), 32)]
        words, at = self._words, 1
        words[0] = 19650218
        for index in range(1, WORDS):
            words[index] = (1812433253 * _spread(words[index - 1]) + index) & MASK
        rounds = max(WORDS, len(key))
        for turn in range(rounds + WORDS - 1):
            if turn < rounds:
                factor, addend = 1664525, key[turn % len(key)] + turn % len(key)
            else:
                factor, addend = 1566083941, -at
            words[at] = ((words[at] ^ _spread(words[at - 1]) * factor & MASK) + addend) & MASK
            at += 1
            if at == WORDS:
                words[0], at = words[-1], 1
        words[0], self._position, self._spare = 0x80000000, WORDS, None

    def _word(self: Any) -> Any:
        words, at = self._words, self._position % WORDS
        joined = words[at] & 0x80000000 | words[(at + 1) % WORDS] & 0x7FFFFFFF
        word = words[at] = words[(at + 397) % WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF
        self._position = at + 1
        word ^= word >> 11
        word ^= word << 7 & 0x9D2C5680
        word ^= word << 15 & 0xEFC60000
        return word ^ word >> 18

    def random(self: Any) -> Any:
        return ((self._word() >> 5 << 26) + (self._word() >> 6)) / 2**53

    def getrandbits(self: Any, k: Any) -> Any:
        assert k >= 0, "ValueError: number of bits must be non-negative"
        bits = 0
        for shift in range(0, k, 32):
            bits |= self._word() >> max(shift + 32 - k, 0) << shift
        return bits

    def _below(self: Any, count: Any) -> Any:
        while (drawn := self.getrandbits(count.bit_length())) >= count:
            pass
        return drawn

    def randrange(self: Any, start: Any, stop: Any = None, step: Any = 1) -> Any:
        numbers = range(start) if stop is None else range(start, stop, step)
        count = rt.length(numbers)
        if not count:
            bounds = "" if stop is None else f" ({start}, {stop}, {stop - start})"
            raise ValueError("empty range for randrange()" + (bounds if step == 1 else ""))
        return numbers.start + numbers.step * self._below(count)

    def randint(self: Any, a: Any, b: Any) -> Any:
        return self.randrange(a, b + 1)

    def choice(self: Any, seq: Any) -> Any:
        assert rt.length(seq), "IndexError: Cannot choose from an empty sequence"
        return seq[self._below(rt.length(seq))]

    def choices(
        self: Any, population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1
    ) -> Any:
        size = len(population)
        if weights is not None:
            cum_weights = list(accumulate(weights))
        if cum_weights is None:
            return [population[int(self.random() * size)] for _ in range(k)]
        total = cum_weights[-1] + 0.0
        assert len(cum_weights) == size and 0 < total < inf, "these weights are not supported"
        return [
            population[bisect(cum_weights, self.random() * total, 0, size - 1)] for _ in range(k)
        ]

    def shuffle(self: Any, x: Any) -> None:
        for position in range(len(x) - 1, 0, -1):
            other = self._below(position + 1)
            x[position], x[other] = x[other], x[position]

    def sample(self: Any, population: Any, k: Any) -> Any:
        if rt.is_a(population, "dict", "Counter", "defaultdict"):
            rt.refuse("`sample` cannot take {}", population)
        size, chosen = rt.length(population), []
        assert 0 <= k <= size, "ValueError: Sample larger than population or is negative"
        # Python takes the way that needs less memory.
        if size <= 21 + (rt.power(4, ceil(log(3 * k, 4))) if k > 5 else 0):
            pool = list(population)
            for left in range(size, size - k, -1):
                position = self._below(left)
                chosen.append(pool[position])
                pool[position] = pool[left - 1]
            return chosen
        taken = set()
        while len(chosen) < k:
            if (position := self._below(size)) not in taken:
                taken.add(position)
                chosen.append(population[position])
        return chosen

    def uniform(self: Any, a: Any, b: Any) -> Any:
        return a + (b - a) * self.random()

    def gauss(self: Any, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
        normal, self._spare = self._spare, None
        if normal is None:
            angle, radius = self.random() * tau, sqrt(-2.0 * log(1.0 - self.random()))
            normal, self._spare = cos(angle) * radius, sin(angle) * radius
        return mu + normal * sigma


def _spread(word: int) -> int:
    return word ^ word >> 30


class _Drawn(Random):
    def __init__(self: Any) -> None:
        self._spare = None

    def seed(self: Any, a: Any = None) -> None:
        rt.lack("in a problem file, the seed is that of `gen`")

    def _word(self: Any) -> Any:
        return rt.random_below(2**32)

    def _below(self: Any, count: Any) -> Any:
        return rt.random_below(count) if count < 2**127 else Random._below(self, count)


def _generator() -> Any:
    if not rt.is_script():
        return _Drawn()
    generator = rt.state("random")
    if generator is None:
        generator = Random()
        rt.set_state("random", generator)
    return generator


def seed(a: Any = None) -> None:
    if not rt.is_script():
        _Drawn().seed(a)
    rt.set_state("random", Random(a))


def random(*arguments: Any, **keywords: Any) -> Any:
    return _generator().random(*arguments, **keywords)


def getrandbits(*arguments: Any, **keywords: Any) -> Any:
    return _generator().getrandbits(*arguments, **keywords)


def randrange(*arguments: Any, **keywords: Any) -> Any:
    return _generator().randrange(*arguments, **keywords)


def randint(*arguments: Any, **keywords: Any) -> Any:
    return _generator().randint(*arguments, **keywords)


def choice(*arguments: Any, **keywords: Any) -> Any:
    return _generator().choice(*arguments, **keywords)


def choices(*arguments: Any, **keywords: Any) -> Any:
    return _generator().choices(*arguments, **keywords)


def shuffle(*arguments: Any, **keywords: Any) -> Any:
    return _generator().shuffle(*arguments, **keywords)


def sample(*arguments: Any, **keywords: Any) -> Any:
    return _generator().sample(*arguments, **keywords)


def uniform(*arguments: Any, **keywords: Any) -> Any:
    return _generator().uniform(*arguments, **keywords)


def gauss(*arguments: Any, **keywords: Any) -> Any:
    return _generator().gauss(*arguments, **keywords)
