"""`sys`."""

from typing import Any

from . import rt
from .exceptions import leave_program
from .streams import StandardErrors, StandardInput, StandardOutput

maxsize = 2**63 - 1
maxunicode = 0x10FFFF
byteorder = "little"
__stdin__ = rt.value(StandardInput)
__stdout__ = rt.value(StandardOutput)
stderr = rt.value(StandardErrors)


class _FloatInfo:
    max = 1.7976931348623157e308
    min = 2.2250738585072014e-308
    epsilon = 2.220446049250313e-16


class _VersionInfo:
    """Compiled code knows only the first two of its five parts."""

    major = 3
    minor = 11

    def __getitem__(self: Any, index: Any) -> Any:
        if index != 0 and index != 1:
            rt.lack("`sys.version_info` has only `major` and `minor` here")
        return (self.major, self.minor)[index]


float_info = rt.value(_FloatInfo)
version_info = rt.value(_VersionInfo)


@rt.variable
def stdin() -> Any:
    replaced = rt.state("stdin")
    return __stdin__ if replaced is None else replaced


def _set_stdin(stream: Any) -> None:
    rt.note("replaces stdin")
    rt.set_state("stdin", stream)


@rt.variable
def stdout() -> Any:
    replaced = rt.state("stdout")
    return __stdout__ if replaced is None else replaced


def _set_stdout(stream: Any) -> None:
    rt.note("replaces stdout")
    rt.note("finishes")
    rt.set_state("stdout", stream)


@rt.variable
def argv() -> Any:
    words = rt.state("arguments")
    if words is None:
        words = [rt.argument(index) for index in range(rt.argument_count())]
        rt.set_state("arguments", words)
    return words


def exit_(status: Any = None) -> None:
    leave_program(status)


def setrecursionlimit(limit: Any) -> None:
    assert limit > 0, "ValueError: recursion limit must be greater or equal than 1"
    assert limit < 2**31, "OverflowError: Python int too large to convert to C int"
    rt.set_state("recursion limit", rt.as_int(limit))


def getrecursionlimit() -> Any:
    return rt.state("recursion limit") or 1000


def set_int_max_str_digits(maxdigits: Any) -> None:
    assert maxdigits == 0 or maxdigits >= 640, "ValueError: maxdigits must be 0 or larger than 640"
    rt.limit_digits(maxdigits)


def intern(string: Any) -> Any:
    return string + ""
