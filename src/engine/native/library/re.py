"""`re.fullmatch`, whose result is good only as a condition."""

from typing import Any

from . import rt


def fullmatch(pattern: Any, string: Any) -> Any:
    return rt.select(rt.matches(rt.pattern(pattern), string), rt.MATCH, None)
