"""Results that the host is shown, and may change."""

from typing import Any

from . import rt


def truth(index: int, a: Any, b: Any, holds: bool) -> bool:
    return holds != rt.probe(index, a, b, holds)


def integer(index: int, a: Any, b: Any, result: int) -> int:
    return rt.replacement() if rt.probe(index, a, b, result) else result


def extreme(index: int, choose: Any, *arguments: Any) -> Any:
    if rt.is_fixed(arguments) and len(arguments) == 1:
        terms = list(arguments[0])
    else:
        terms = list(arguments)
    best = choose(terms)
    position = terms.index(best)
    if len(terms) > 1 and rt.probe(index, position, len(terms), terms.count(best) == 1):
        del terms[position]
        return choose(terms)
    return best
