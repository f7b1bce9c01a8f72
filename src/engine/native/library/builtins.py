"""The functions that need no import."""

from typing import Any

from . import rt
from .sequences import copy_of
from .sets import in_any_order


def abs_(x: Any) -> Any:
    if rt.is_a(x, "float"):
        return rt.absolute(x)
    return rt.select(x < 0, -x, +x)


def all_(iterable: Any) -> Any:
    for item in in_any_order(iterable):
        if not item:
            return False
    return True


def any_(iterable: Any) -> Any:
    for item in in_any_order(iterable):
        if item:
            return True
    return False


def bin_(number: Any) -> Any:
    return f"{number >> 0:#b}"


def bool_(x: Any = False) -> Any:
    return not not x


def chr_(code: Any) -> Any:
    return rt.character(code)


def dict_(iterable: Any = ()) -> Any:
    made = rt.new("dict")
    made._assign_all(iterable)
    return made


def divmod_(a: Any, b: Any) -> Any:
    return a // b, a % b


def enumerate_(iterable: Any, start: Any = 0) -> Any:
    return _enumerate(rt.source(iterable), start >> 0)


def _enumerate(items: Any, index: int) -> Any:
    for item in items:
        yield index, item
        index += 1


def filter_(function: Any, iterable: Any) -> Any:
    return (item for item in iterable if (item if function is None else function(item)))


def float_(x: Any = 0.0) -> Any:
    return rt.parse_float(x) if rt.is_a(x, "str") else rt.as_float(x)


def format_(value: Any, spec: Any = "") -> Any:
    return f"{value:{spec}}"


def hex_(number: Any) -> Any:
    return f"{number >> 0:#x}"


def int_(x: Any = 0, base: Any = rt.MISSING) -> Any:
    if base is not rt.MISSING:
        return rt.parse_int(x, base)
    if rt.is_a(x, "str"):
        digit = rt.lone_code(x) - ord("0")
        return digit if 0 <= digit <= 9 else rt.parse_int(x, 10)
    if rt.is_a(x, "float"):
        return rt.to_int(x, "trunc")
    if not rt.is_a(x, "int", "bool"):
        rt.refuse("`int` cannot take {}", x)
    return +x


def len_(sized: Any) -> Any:
    length = rt.length(sized)
    if rt.is_a(sized, "range"):
        assert length < 2**63, "OverflowError: Python int too large to convert to C ssize_t"
    return length


def list_(iterable: Any = rt.MISSING) -> Any:
    return [] if iterable is rt.MISSING else copy_of(iterable, "list")


def map_(function: Any, iterable: Any, *others: Any) -> Any:
    if rt.is_fixed(others) and not others:
        return (function(item) for item in iterable)
    return (function(*items) for items in zip(iterable, *others))


def max_(
    first: Any, second: Any = rt.MISSING, *rest: Any, key: Any = None, default: Any = rt.MISSING
) -> Any:
    if second is rt.MISSING:
        return _extreme(first, key, default, True)
    if key is not None or not rt.is_fixed(rest):
        return _extreme((first, second, *rest), key, rt.MISSING, True)
    best = rt.select(second > first, second, first)
    return max(best, *rest) if rest else best


def min_(
    first: Any, second: Any = rt.MISSING, *rest: Any, key: Any = None, default: Any = rt.MISSING
) -> Any:
    if second is rt.MISSING:
        return _extreme(first, key, default, False)
    if key is not None or not rt.is_fixed(rest):
        return _extreme((first, second, *rest), key, rt.MISSING, False)
    best = rt.select(second < first, second, first)
    return min(best, *rest) if rest else best


def _extreme(iterable: Any, key: Any, default: Any, is_max: bool) -> Any:
    best: Any = rt.MISSING
    for item in in_any_order(iterable) if key is None else iterable:
        ranked = (item,) if key is None else (key(item), item)
        if best is rt.MISSING:
            best = ranked
        else:
            best = rt.select(ranked[0] > best[0] if is_max else ranked[0] < best[0], ranked, best)
    if best is not rt.MISSING:
        return best[-1]
    if default is rt.MISSING:
        assert is_max, "ValueError: min() arg is an empty sequence"
        assert not is_max, "ValueError: max() arg is an empty sequence"
    return default


def next_(iterator: Any, default: Any = rt.MISSING) -> Any:
    if not rt.is_a(iterator, "generator"):
        rt.refuse("`next` takes a generator, not {}\nindex it", iterator)
    for item in iterator:
        return item
    assert default is not rt.MISSING, "StopIteration: the generator has no item"
    return default


def oct_(number: Any) -> Any:
    return f"{number >> 0:#o}"


def ord_(character: Any) -> Any:
    code = rt.lone_code(character)
    assert code >= 0, "TypeError: ord() expected a character"
    return code


def pow_(base: Any, exp: Any, mod: Any = None) -> Any:
    return base**exp if mod is None else rt.power_modulo(base, exp, mod)


def print_(*values: Any, sep: Any = " ", end: Any = None, flush: Any = False) -> None:
    only = values[0] if end is None and rt.is_fixed(values) and len(values) == 1 else None
    if rt.is_a(only, "int"):
        rt.print_integer_line(only)
    elif rt.is_a(only, "str"):
        rt.print_text_line(only)
    else:
        rt.show(values)
        rt.print_all(values, " " if sep is None else sep, "\n" if end is None else end)


def range_(start: Any, stop: Any = rt.MISSING, step: Any = 1) -> Any:
    if stop is rt.MISSING:
        return rt.make_range(0, start, 1)
    assert step, "ValueError: range() arg 3 must not be zero"
    return rt.make_range(start, stop, step)


def repr_(obj: Any) -> Any:
    rt.show(obj)
    return rt.to_repr(obj)


def reversed_(sequence: Any) -> Any:
    if rt.is_a(sequence, "set", "generator"):
        rt.refuse("a {} cannot be reversed\nput `list(...)` or `sorted(...)` around it", sequence)
    return sequence.__reversed__()


def round_(number: Any, ndigits: Any = None) -> Any:
    if rt.is_a(number, "float"):
        return rt.to_int(number, "round") if ndigits is None else rt.round_float(number, ndigits)
    if ndigits is None or ndigits >= 0:
        return +number
    unit = rt.power(10, -ndigits)
    units, rest = divmod(number, unit)
    return (units + (2 * rest + units % 2 > unit)) * unit


def set_(iterable: Any = rt.MISSING) -> Any:
    made = rt.new("set")
    if iterable is not rt.MISSING:
        made._add_all(iterable)
    return made


def sorted_(iterable: Any, *, key: Any = None, reverse: Any = False) -> Any:
    items = list(in_any_order(iterable) if key is None else iterable)
    items.sort(key=key, reverse=reverse)
    return items


def str_(object: Any = "") -> Any:
    rt.show(object)
    return object if rt.is_a(object, "str") else rt.to_str(object)


def sum_(iterable: Any, start: Any = 0) -> Any:
    if rt.is_a(start, "str"):
        rt.refuse('`sum` cannot join strings\nwrite `"".join(...)`')
    total = start
    for item in in_any_order(iterable):
        total = total + item
        if rt.may_be(total, "float", "tuple"):
            rt.watch(iterable)
    return total


def tuple_(iterable: Any = ()) -> Any:
    return iterable if rt.is_a(iterable, "tuple") else copy_of(iterable, "tuple")


def zip_(*iterables: Any) -> Any:
    if rt.is_fixed(iterables) and iterables:
        return _zip_fixed(rt.source(iterables[0]), *rt.cursors(iterables[1:]))
    return _zip_all([rt.cursors((iterable,)) for iterable in iterables])


def _zip_fixed(leader: Any, sources: Any, indices: Any) -> Any:
    """The first has a loop of its own, so that a generator in that place need not be stored."""
    for first in leader:
        others, indices = rt.advance(sources, indices)
        yield (first,) + others


def _zip_all(cursors: Any) -> Any:
    while cursors:
        items = rt.new("tuple")
        for position, (sources, indices) in enumerate(cursors):
            (item,), indices = rt.advance(sources, indices)
            cursors[position] = sources, indices
            rt.append(items, item)
        yield items
