"""`atexit`."""

from typing import Any

from .streams import at_exit


def register(function: Any, *arguments: Any, **keywords: Any) -> Any:
    at_exit(lambda: function(*arguments, **keywords))
    return function
