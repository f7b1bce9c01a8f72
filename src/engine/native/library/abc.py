"""`abc`, without its checks."""

from typing import Any


class ABC:
    pass


def abstractmethod(function: Any) -> Any:
    return function
