"""`os`, for the standard streams alone."""

from typing import Any

from . import rt
from .binary import as_bytes, text_of


class _Status:
    @property
    def st_size(self: Any) -> Any:
        return rt.input_size()


def fstat(descriptor: Any) -> Any:
    assert descriptor == 0, "`os.fstat` takes only the input"
    return rt.value(_Status)


def read(descriptor: Any, length: Any) -> Any:
    assert descriptor == 0 and length >= 0, "`os.read` takes only the input"
    rt.claim("input", "`os.read`")
    return as_bytes(rt.read_ready(length))


def write(descriptor: Any, data: Any) -> Any:
    assert descriptor == 1 or descriptor == 2, "`os.write` takes only the output and the errors"
    if descriptor == 1:
        rt.claim("output", "`os.write`")
        rt.print_bytes(text_of(data))
        rt.flush_output()
    else:
        rt.write_error(data.decode())
    return len(data)


def isatty(descriptor: Any) -> Any:
    return rt.is_terminal(descriptor)
