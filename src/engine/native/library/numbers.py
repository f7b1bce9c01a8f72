"""The methods of numbers."""

from typing import Any

from . import rt


class Int:
    def bit_length(self: Any) -> Any:
        return rt.bit_length(self)

    def bit_count(self: Any) -> Any:
        return rt.bit_count(self)


class Float:
    def is_integer(self: Any) -> Any:
        return self % 1 == 0
