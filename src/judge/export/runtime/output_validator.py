"""The output validator, which does what `casemill check` does: `INPUT ANSWER FEEDBACK < OUTPUT`."""

import builtins
import re
import sys
from collections import deque
from pathlib import Path
from typing import Any, Optional

from .embedded import SETTINGS
from .problem import ACCEPTED, REJECTED, Input, Problem, run
from .tokens import is_near, is_same_text, is_same_token, number_in

INTEGER = re.compile(r"0|-?[1-9][0-9]*")


class Output:
    """The `out` of `check`."""

    def __init__(self, data: bytes) -> None:
        self.tokens = deque(data.split())

    def peek(self) -> str:
        return self.tokens[0].decode() if self.tokens else ""

    def word(self) -> str:
        assert self.tokens, "the output ends early"
        return self.tokens.popleft().decode()

    def int(self) -> builtins.int:
        token = self.word()
        assert INTEGER.fullmatch(token), f"found {token[:40]!a}, expected an integer"
        return int(token)

    def ints(self, count: builtins.int) -> list[builtins.int]:
        return [self.int() for _ in range(count)]

    def float(self) -> builtins.float:
        token = self.word()
        assert number_in(token) is not None, f"found {token[:40]!a}, expected a number"
        return float(token)


def plain(result: Any) -> Any:
    """A list, for whatever else can be gone through in order."""
    if isinstance(result, dict):
        return {key: plain(value) for key, value in result.items()}
    is_kept = isinstance(result, (str, set)) or not hasattr(result, "__iter__")
    return result if is_kept else [plain(item) for item in result]


def agree(judges: Any, other: Any) -> bool:
    if isinstance(judges, list) and isinstance(other, list):
        return len(judges) == len(other) and all(map(agree, judges, other))
    if isinstance(judges, dict) and isinstance(other, dict):
        return judges.keys() == other.keys() and all(agree(judges[k], other[k]) for k in judges)
    if isinstance(judges, str) and isinstance(other, str):
        return is_same_token(judges, other)
    most = sys.float_info.max
    are_numbers = all(isinstance(it, (int, float)) and abs(it) <= most for it in (judges, other))
    return bool(judges == other) or (are_numbers and is_near(float(judges), float(other)))


def read_answer(problem: Problem, number: int, case: dict[str, Any], out: Output) -> Any:
    prefix = str(number).join(SETTINGS["prefix"])
    words = prefix.split()
    for count, expected in enumerate(words, 1):
        found = out.word()
        # The answer may go on right after it.
        if count == len(words) and prefix.endswith(expected) and len(found) > len(expected):
            out.tokens.appendleft(found[len(expected) :].encode())
            found = found[: len(expected)]
        assert is_same_text(expected, found), f"expected {expected!a}"
    return plain(problem.names["check"](*problem.arguments(case), out))


def first_mistake(test: str, answer: Output, output: Output) -> Optional[str]:
    """An error on the judge's answer is not caught, and so is the judge's."""
    problem, mistake = Problem(), None
    for number, case in enumerate(Input(problem, test).cases(), 1):
        expected = read_answer(problem, number, case, answer)
        if mistake:
            continue
        try:
            found = read_answer(problem, number, case, output)
            assert agree(expected, found), f"`check` gives {found!a:.80}, not {expected!a:.80}"
        except Exception as error:
            mistake = f"case {number}: {str(error)[:200] or 'the answer is not sound'}"
    assert not answer.tokens, "the judge's answer goes on after its last case"
    return mistake or ("the output goes on after its last case" if output.tokens else None)


def main() -> int:
    test, answer, feedback = map(Path, sys.argv[1:4])
    outputs = Output(answer.read_bytes()), Output(sys.stdin.buffer.read())
    mistake = first_mistake(test.read_bytes().decode(), *outputs)
    if mistake:
        (feedback / "judgemessage.txt").write_text(mistake + "\n", "utf-8")
    return REJECTED if mistake else ACCEPTED


if __name__ == "__main__":
    run(main)
