"""The classes of exceptions, and what lowering calls to raise and to catch one.

What is *caught* is a pair: the exception, and the failure that has carried it.
"""

from typing import Any

from . import rt


class BaseException_:
    def _keep(self: Any, *arguments: Any) -> None:
        self.args = arguments

    def __init__(self: Any, *arguments: Any) -> None:
        self.args = arguments

    def __str__(self: Any) -> Any:
        arguments = self.args
        return str(arguments[0]) if len(arguments) == 1 else str(arguments) if arguments else ""

    def __repr__(self: Any) -> Any:
        arguments = self.args
        shown = f"({arguments[0]!r})" if len(arguments) == 1 else repr(arguments)
        return rt.class_name(self) + shown


class Exception_(BaseException_):
    pass


class KeyboardInterrupt_(BaseException_):
    pass


class ArithmeticError_(Exception_):
    pass


class AssertionError_(Exception_):
    pass


class AttributeError_(Exception_):
    pass


class EOFError_(Exception_):
    pass


class ImportError_(Exception_):
    pass


class LookupError_(Exception_):
    pass


class MemoryError_(Exception_):
    pass


class NameError_(Exception_):
    pass


class OSError_(Exception_):
    pass


class RuntimeError_(Exception_):
    pass


class TypeError_(Exception_):
    pass


class ValueError_(Exception_):
    pass


class FileNotFoundError_(OSError_):
    pass


class IndexError_(LookupError_):
    pass


class ModuleNotFoundError_(ImportError_):
    pass


class NotImplementedError_(RuntimeError_):
    pass


class OverflowError_(ArithmeticError_):
    pass


class RecursionError_(RuntimeError_):
    pass


class UnboundLocalError_(NameError_):
    pass


class UnicodeError_(ValueError_):
    pass


class UnicodeDecodeError_(UnicodeError_):
    pass


class UnicodeEncodeError_(UnicodeError_):
    pass


class ZeroDivisionError_(ArithmeticError_):
    pass


class KeyError_(LookupError_):
    def __str__(self: Any) -> Any:
        return repr(self.args[0]) if len(self.args) == 1 else BaseException_.__str__(self)


class StopIteration_(Exception_):
    @property
    def value(self: Any) -> Any:
        return self.args[0] if self.args else None


class SystemExit_(BaseException_):
    @property
    def code(self: Any) -> Any:
        return self.args[0] if self.args else None


IOError_ = OSError_


class _Failure:
    """An exception that is no object: its class as a number, its message and its site."""

    def __str__(self: Any) -> Any:
        is_worded_otherwise = isinstance(
            self, (AttributeError, NameError, RuntimeError, SystemExit, TypeError, UnicodeError)
        )
        rt.note("reads messages")
        message = rt.part(self, 1)
        is_sure = not is_worded_otherwise and len(message) < 1000
        assert is_sure, "casemill does not know how Python words this exception"
        return message

    def __repr__(self: Any) -> Any:
        message = str(self)
        shown = message if isinstance(self, KeyError) or not message else repr(message)
        return f"{type(self).__name__}({shown})"

    @property
    def args(self: Any) -> Any:
        assert not isinstance(self, KeyError), "casemill does not keep the key of a `KeyError`"
        return (str(self),) if str(self) else ()

    @property
    def value(self: Any) -> Any:
        assert isinstance(self, StopIteration), "AttributeError: it has no attribute 'value'"
        return None


def catch(number: int) -> Any:
    message = rt.failure_message()
    failure = rt.value(_Failure, number, message, rt.take_failure())
    thrown = rt.state("raised")
    if thrown is not None and number == rt.THROWN:
        return rt.pair(thrown, failure)
    return rt.pair(failure, failure)


def raise_again(caught: Any) -> None:
    exception, failure = caught
    if not rt.is_a(exception, "Failure"):
        rt.set_state("raised", exception)
    rt.fail_with(rt.part(failure, 0), rt.part(failure, 1), rt.part(failure, 2))


def throw(exception: Any) -> None:
    if rt.is_class(exception):
        exception = exception()
    if rt.is_a(exception, "Failure"):
        rt.fail_with(rt.part(exception, 0), rt.part(exception, 1), 0)
    elif isinstance(exception, SystemExit):
        leave_program(exception.code)
    elif isinstance(exception, BaseException):
        message = _message_of(exception)
        rt.fail_with(rt.THROWN, rt.class_name(exception) + (message and ": " + message), 0)
    else:
        raise TypeError("exceptions must derive from BaseException")


def _message_of(exception: Any) -> Any:
    if not rt.is_noted("catches"):
        return str(exception)
    rt.set_state("raised", exception)
    # One that may be caught must not run the program's `__str__`.
    first = exception.args[0] if exception.args else None
    return str(first) if rt.is_a(first, "str", "int", "float") else ""


def leave_program(code: Any) -> None:
    if not rt.is_script():
        rt.lack("only a script can exit")
    if code is None:
        code = 0
    if not rt.is_a(code, "int", "bool"):
        rt.write_error(f"{code}\n")
        code = 1
    raise SystemExit(str(code & 255))


def leave(manager: Any, exception: Any) -> Any:
    """The end of a `with`. Returns whether the exception is to be dropped."""
    if exception is None:
        return manager.__exit__(None, None, None)
    return manager.__exit__(type(exception), exception, rt.HINT)


def leave_generator(caught: Any) -> None:
    assert not isinstance(caught[0], StopIteration), "RuntimeError: generator raised StopIteration"
    raise_again(caught)


def report(exception: Any) -> None:
    """For one that does not end the script."""
    message = rt.part(exception, 1) if rt.is_a(exception, "Failure") else str(exception)
    rt.write_error(f"{type(exception).__name__}: {message}\n")
