"""A script's standard streams.

Each layer of a stream has a buffer of its own in Python, so a script may *claim* only one.
"""

from typing import Any

from . import rt
from .binary import as_bytes, require_utf_8, text_of
from .exceptions import report


def claim_text_output() -> None:
    if not rt.is_noted("replaces stdout"):
        rt.claim("output", "`sys.stdout`")


def input_(prompt: Any = "") -> Any:
    if prompt != "":
        print(prompt, end="")
    replaced = rt.state("stdin")
    if replaced is None:
        rt.value(StandardInput)._claim()
        return rt.read_input()
    line = replaced.readline()
    assert line, "EOFError: EOF when reading a line"
    return line.removesuffix("\n")


def open_(file: Any, mode: Any = "r", buffering: Any = -1, encoding: Any = None) -> Any:
    if file != 0 and file != "/dev/stdin" or mode != "r" and mode != "rb":
        rt.lack("files are not supported")
    require_utf_8(encoding or "utf-8")
    rt.claim("input")
    return rt.value(BinaryInput if mode == "rb" else TextInput)


def print_to(target: Any, values: Any, separator: Any, end: Any, flush: Any) -> None:
    if target is None:
        target = rt.value(StandardOutput)
    is_first = True
    for value in values:
        if not is_first:
            target.write(separator)
        target.write(str(value))
        is_first = False
    target.write(end)
    if flush:
        target.flush()


def at_exit(function: Any) -> None:
    rt.note("finishes")
    rt.set_state("exit functions", (rt.state("exit functions") or []) + [function])


def finish() -> None:
    """What Python does once the script has ended."""
    for function in reversed(rt.state("exit functions") or ()):
        run_apart(function)
    replaced = rt.state("stdout")
    if replaced is not None:
        replaced.flush()


def run_apart(function: Any) -> None:
    """As in a thread, where an exception ends only the function."""
    try:
        function()
    except SystemExit:
        pass
    except BaseException as exception:
        report(exception)


class IOBase:
    def __enter__(self: Any) -> Any:
        return self

    def __exit__(self: Any, *_: Any) -> None:
        pass

    def close(self: Any) -> None:
        self.flush()

    def flush(self: Any) -> None:
        pass

    def isatty(self: Any) -> Any:
        return False

    def __iter__(self: Any) -> Any:
        while line := self.readline():
            yield line

    def __next__(self: Any) -> Any:
        line = self.readline()
        assert line, "StopIteration"
        return line

    def readlines(self: Any) -> Any:
        return list(self)

    def writelines(self: Any, lines: Any) -> None:
        for line in lines:
            self.write(line)


class _Descriptor(IOBase):
    def isatty(self: Any) -> Any:
        return rt.is_terminal(self.fileno())


class _Input(_Descriptor):
    mode = "r"

    def _claim(self: Any) -> None:
        pass

    def fileno(self: Any) -> Any:
        return 0


class TextInput(_Input):
    def readline(self: Any) -> Any:
        self._claim()
        return rt.read_line(True)

    def read(self: Any, size: Any = -1) -> Any:
        self._claim()
        return rt.read_many(-1 if size is None else size, True)


class BinaryInput(_Input):
    mode = "rb"

    def readline(self: Any) -> Any:
        self._claim()
        return as_bytes(rt.read_line(False))

    def read(self: Any, size: Any = -1) -> Any:
        self._claim()
        return as_bytes(rt.read_many(-1 if size is None else size, False))


class StandardInput(TextInput):
    def _claim(self: Any) -> None:
        if not rt.is_noted("replaces stdin"):
            rt.claim("input", "`sys.stdin`")

    @property
    def buffer(self: Any) -> Any:
        return rt.value(_InputBuffer)


class _InputBuffer(BinaryInput):
    def _claim(self: Any) -> None:
        rt.claim("input", "`sys.stdin.buffer`")


class _Output(_Descriptor):
    mode = "w"

    def fileno(self: Any) -> Any:
        return 1

    def flush(self: Any) -> None:
        rt.flush_output()


class StandardOutput(_Output):
    def write(self: Any, text: Any) -> Any:
        claim_text_output()
        rt.print_text(text, "")
        return len(text)

    @property
    def buffer(self: Any) -> Any:
        return rt.value(_OutputBuffer)


class _OutputBuffer(_Output):
    mode = "wb"

    def write(self: Any, data: Any) -> Any:
        rt.claim("output", "`sys.stdout.buffer`")
        rt.print_bytes(text_of(data))
        return len(data)


class StandardErrors(_Descriptor):
    mode = "w"

    def fileno(self: Any) -> Any:
        return 2

    def write(self: Any, text: Any) -> Any:
        rt.write_error(text)
        return len(text)
