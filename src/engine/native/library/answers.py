"""What becomes of the results of `solve`, `check` and `generate`, and the `out` of `check`."""

from typing import Any

from . import rt


def print_answer(answer: Any, may_be_silent: bool) -> None:
    if answer is None:
        if not may_be_silent:
            rt.refuse("`solve` neither prints nor returns an answer\nend each path with `return`")
    elif rt.is_a(answer, "tuple", "list") and not rt.needs_text(answer):
        rt.show(answer)
        rt.print_all(answer, " ", "\n")
    elif isinstance(answer, (tuple, list)):
        print(*answer)
    else:
        print(answer)


def plain_data(result: Any) -> Any:
    is_lazy = rt.is_a(result, "generator", "Coroutine", "ListIterator", "range")
    return list(result) if is_lazy else result


def out() -> Any:
    return rt.value(_out)


class _out:
    def peek(self: Any) -> str:
        return rt.next_token(False)

    def word(self: Any) -> str:
        return rt.next_token(True)

    def line(self: Any) -> str:
        return rt.rest_of_line()

    def ints(self: Any, count: Any) -> Any:
        return [self.int() for _ in range(count)]

    def float(self: Any) -> Any:
        return rt.token_to_float(self.word())

    def int(self: Any) -> Any:
        return rt.token_to_int(self.word())
