"""The functions that need no import."""

from typing import Any

from . import rt
from .binary import bytearray_ as bytearray_
from .binary import bytes_ as bytes_
from .binary import text_of
from .complexes import complex_ as complex_
from .exceptions import leave_program
from .frozensets import frozenset_ as frozenset_
from .generators import iterator_of, until_sentinel
from .objects import (
    classmethod_ as classmethod_,
)
from .objects import (
    object_ as object_,
)
from .objects import (
    property_ as property_,
)
from .objects import (
    slice_ as slice_,
)
from .objects import (
    staticmethod_ as staticmethod_,
)
from .sequences import as_c_int, backwards, copy_of
from .sets import in_any_order
from .showing import repr_of, str_of
from .streams import claim_text_output, print_to
from .streams import input_ as input_
from .streams import open_ as open_
from .tables import hash_of

NotImplemented_ = rt.NOT_IMPLEMENTED


def abs_(x: Any, /) -> Any:
    if rt.is_a(x, "float"):
        return rt.absolute(x)
    if rt.has_method(x, "__abs__"):
        return x.__abs__()
    return rt.select(x < 0, -x, +x)


def all_(iterable: Any, /) -> Any:
    for item in in_any_order(iterable):
        if not item:
            return False
    return True


def any_(iterable: Any, /) -> Any:
    for item in in_any_order(iterable):
        if item:
            return True
    return False


def bin_(number: Any, /) -> Any:
    return f"{rt.as_int(number):#b}"


def bool_(x: Any = False, /) -> Any:
    return not not x


def callable_(value: Any, /) -> Any:
    is_function = rt.is_a(value, "function", "method")
    return is_function or rt.is_class(value) or rt.has_method(value, "__call__")


def chr_(code: Any, /) -> Any:
    # Only a handler can tell the one error from the other.
    return rt.character(as_c_int(code) if rt.is_noted("catches") else code)


def dict_(iterable: Any = rt.MISSING, /, **keywords: Any) -> Any:
    made = rt.new("dict")
    made.update(iterable, **keywords)
    return made


def divmod_(a: Any, b: Any, /) -> Any:
    if rt.is_a(a, "float") or rt.is_a(b, "float"):
        assert b, "ZeroDivisionError: float divmod()"
    return a.__divmod__(b) if rt.has_method(a, "__divmod__") else (a // b, a % b)


def enumerate_(iterable: Any, start: Any = 0) -> Any:
    return _enumerate(rt.source(iterable), start >> 0)


def _enumerate(items: Any, index: int) -> Any:
    for item in items:
        yield index, item
        index += 1


def exit_(code: Any = None) -> None:
    leave_program(code)


quit_ = exit_


def filter_(function: Any, iterable: Any, /) -> Any:
    return (item for item in iterable if (item if function is None else function(item)))


def float_(x: Any = 0.0, /) -> Any:
    if rt.is_a(x, "str", "bytes", "bytearray"):
        return rt.parse_float(x if rt.is_a(x, "str") else text_of(x))
    return rt.as_float(x)


def format_(value: Any, spec: Any = "") -> Any:
    return f"{value:{spec}}"


def getattr_(owner: Any, name: Any, default: Any = rt.MISSING, /) -> Any:
    return rt.get_attribute(owner, name, default)


def hasattr_(owner: Any, name: Any, /) -> Any:
    return rt.get_attribute(owner, name, rt.HINT) is not rt.HINT


def hash_(value: Any, /) -> Any:
    return hash_of(value)


def hex_(number: Any, /) -> Any:
    return f"{rt.as_int(number):#x}"


def int_(x: Any = 0, base: Any = rt.MISSING) -> Any:
    if rt.is_a(x, "bytes", "bytearray"):
        x = text_of(x)
    if base is not rt.MISSING:
        return rt.parse_int(x, base)
    if rt.is_character(x):
        digit = rt.lone_code(x) - ord("0")
        return digit if 0 <= digit <= 9 else rt.parse_int(x, 10)
    if rt.is_a(x, "str"):
        return rt.parse_int(x, 10)
    if rt.is_a(x, "float"):
        return rt.to_int(x, "trunc")
    if rt.has_method(x, "__int__"):
        return x.__int__()
    return rt.as_int(x)


def isinstance_(value: Any, classes: Any, /) -> Any:
    return rt.is_instance(value, classes)


def issubclass_(subclass: Any, classes: Any, /) -> Any:
    return rt.is_subclass(subclass, classes)


def iter_(iterable: Any, sentinel: Any = rt.MISSING, /) -> Any:
    return iterator_of(iterable) if sentinel is rt.MISSING else until_sentinel(iterable, sentinel)


def len_(sized: Any, /) -> Any:
    length = rt.length(sized)
    if rt.is_a(sized, "range"):
        assert length < 2**63, "OverflowError: Python int too large to convert to C ssize_t"
    return length


def list_(iterable: Any = rt.MISSING, /) -> Any:
    return [] if iterable is rt.MISSING else copy_of(iterable, "list")


def map_(function: Any, iterable: Any, /, *others: Any) -> Any:
    if rt.is_fixed(others) and not others:
        return _mapped(function, rt.source(iterable))
    return (function(*items) for items in zip(iterable, *others))


def _mapped(function: Any, source: Any) -> Any:
    for item in source:
        yield function(item)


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


def next_(iterator: Any, default: Any = rt.MISSING, /) -> Any:
    if rt.has_method(iterator, "__next__") and default is rt.MISSING:
        return iterator.__next__()
    if not rt.is_a(iterator, "generator") and not rt.has_method(iterator, "__next__"):
        rt.refuse("`next` takes an iterator, not {}\nput `iter(...)` around it", iterator)
    for item in iterator:
        return item
    assert default is not rt.MISSING, "StopIteration"
    return default


def oct_(number: Any, /) -> Any:
    return f"{rt.as_int(number):#o}"


def ord_(character: Any, /) -> Any:
    code = rt.lone_code(text_of(character) if rt.is_a(character, "bytes") else character)
    assert code >= 0, "TypeError: ord() expected a character"
    return code


def pow_(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if rt.has_method(base, "__pow__"):
        return base.__pow__(exp, mod)
    return rt.power_modulo(base, exp, mod)


def print_(
    *values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False
) -> None:
    target = rt.state("stdout") if file is None else file
    rt.show(values)
    if rt.needs_text(values) or not rt.is_a(target, "None", "StandardOutput"):
        print_to(target, values, " " if sep is None else sep, "\n" if end is None else end, flush)
        return
    claim_text_output()
    only = values[0] if end is None and rt.is_fixed(values) and len(values) == 1 else None
    if rt.is_a(only, "int"):
        rt.print_integer(only, "\n")
    elif rt.is_a(only, "str"):
        rt.print_text(only, "\n")
    else:
        rt.print_all(values, " " if sep is None else sep, "\n" if end is None else end)
    if flush:
        rt.flush_output()


def range_(start: Any, stop: Any = rt.MISSING, step: Any = 1, /) -> Any:
    if stop is rt.MISSING:
        return rt.make_range(0, start, 1)
    assert step, "ValueError: range() arg 3 must not be zero"
    return rt.make_range(start, stop, step)


def repr_(obj: Any, /) -> Any:
    rt.show(obj)
    return repr_of(obj) if rt.needs_text(obj) else rt.to_repr(obj)


def reversed_(sequence: Any, /) -> Any:
    if rt.is_a(sequence, "set", "generator"):
        rt.refuse("a {} cannot be reversed\nput `list(...)` or `sorted(...)` around it", sequence)
    assert not rt.is_a(sequence, "int", "bool", "float"), "TypeError: a number is not reversible"
    if rt.is_a(sequence, "object") and not rt.has_method(sequence, "__reversed__"):
        return backwards(sequence, len(sequence) - 1)
    return sequence.__reversed__()


def round_(number: Any, ndigits: Any = None) -> Any:
    if rt.has_method(number, "__round__"):
        return number.__round__() if ndigits is None else number.__round__(ndigits)
    if not rt.is_a(number, "float"):
        return +number if ndigits is None or ndigits >= 0 else _nearest(number, 1, -ndigits)
    if ndigits is None:
        return rt.to_int(number, "round")
    if ndigits >= 0 or number - number != 0:
        return rt.round_float(number, max(ndigits, 0))
    numerator, denominator = number.as_integer_ratio()
    return float(_nearest(numerator, denominator, min(-ndigits, 400))) or number * 0


def _nearest(numerator: int, denominator: int, zeros: int) -> int:
    """The multiple of `10**zeros` that is nearest to a fraction, or of two the even one."""
    unit = rt.power(10, zeros)
    units, rest = divmod(numerator, unit * denominator)
    return (units + (2 * rest + units % 2 > unit * denominator)) * unit


def set_(iterable: Any = rt.MISSING, /) -> Any:
    made = rt.new("set")
    if iterable is not rt.MISSING:
        made._add_all(iterable)
    return made


def setattr_(owner: Any, name: Any, value: Any, /) -> None:
    rt.set_attribute(owner, name, value)


def sorted_(iterable: Any, *, key: Any = None, reverse: Any = False) -> Any:
    items = list(in_any_order(iterable) if key is None else iterable)
    items.sort(key=key, reverse=reverse)
    return items


def str_(object: Any = "", encoding: Any = rt.MISSING) -> Any:
    if encoding is not rt.MISSING:
        return object.decode(encoding)
    rt.show(object)
    return object if rt.is_a(object, "str") else str_of(object)


def sum_(iterable: Any, start: Any = 0) -> Any:
    if rt.is_a(start, "str"):
        rt.refuse('`sum` cannot join strings\nwrite `"".join(...)`')
    total = start
    for item in in_any_order(iterable):
        total = total + item
        if rt.may_be(total, "float", "tuple"):
            rt.watch(iterable)
    return total


def tuple_(iterable: Any = (), /) -> Any:
    if rt.is_mapped(iterable, int):
        return rt.guess_length(copy_of(iterable, "tuple"))
    return iterable if rt.is_a(iterable, "tuple") else copy_of(iterable, "tuple")


def type_(value: Any, /) -> Any:
    return rt.type_of(value)


def zip_(*iterables: Any, strict: Any = False) -> Any:
    if strict:
        return _zip_strictly(zip(*iterables), iterables)
    if rt.is_fixed(iterables) and iterables:
        return _zip_fixed(rt.source(iterables[0]), *rt.cursors(iterables[1:]))
    return _zip_all([rt.cursors((iterable,)) for iterable in iterables])


def _zip_strictly(zipped: Any, iterables: Any) -> Any:
    for items in zipped:
        yield items
    lengths = {len(iterable) for iterable in iterables}
    assert len(lengths) < 2, "`zip` is strict, and these differ in length"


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
