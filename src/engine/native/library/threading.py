"""A thread that a script starts for the sake of its stack. It runs to its end at once, which is
one of the orders that Python allows as long as there is no way to wait for another.
"""

from typing import Any

from .streams import run_apart


def stack_size(size: Any = 0) -> Any:
    return 0


class Thread:
    def __init__(self: Any, *, target: Any, args: Any = ()) -> None:
        self._target, self._arguments = target, args

    def start(self: Any) -> None:
        run_apart(lambda: self._target(*self._arguments))

    def join(self: Any) -> None:
        pass
