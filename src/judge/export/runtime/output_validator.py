"""The output validator, which does what `casemill check` does: `INPUT ANSWER FEEDBACK < OUTPUT`."""

import builtins
import re
import sys
from pathlib import Path
from typing import Any, Optional

from .embedded import SETTINGS
from .problem import ACCEPTED, REJECTED, Input, Problem, run
from .tokens import is_near, is_same_text, is_same_token, number_in

TOKEN = re.compile(rb"\s*(\S*)")
LINE = re.compile(rb"[^\n]*")
LINE_END = re.compile(rb"(?:[^\S\n]*\n)?")
INTEGER = re.compile(r"0|-?[1-9][0-9]*")


class Output:
    """The `out` of `check`."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0
        # The end of a line that has been taken stays unread, as that of a token's line does.
        self.has_ended_line = False

    def find(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        found = pattern.match(self.data, self.at)
        assert found
        return found

    def peek(self) -> str:
        return self.find(TOKEN)[1].decode()

    def word(self) -> str:
        found = self.find(TOKEN)
        assert found[1], "the output ends early"
        self.at, self.has_ended_line = found.end(), False
        return found[1].decode()

    def line(self) -> str:
        if self.has_ended_line:
            self.at = self.find(LINE_END).end()
        found = self.find(LINE)
        self.at, self.has_ended_line = found.end(), True
        return found[0].strip().decode()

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


def is_better(own: Any, judges: Any) -> bool:
    """`None`, for no solution, is the worst cost of all."""
    if not SETTINGS["best"] or own is None or agree(judges, own):
        return False
    if isinstance(own, list) and isinstance(judges, list):
        unlike = [(a, b) for a, b in zip(own, judges) if not agree(b, a)]
        return is_better(*unlike[0]) if unlike else is_better(len(own), len(judges))
    try:
        return judges is None or bool(own < judges if SETTINGS["best"] == "min" else own > judges)
    except TypeError:
        return False


def read_answer(problem: Problem, number: int, case: dict[str, Any], out: Output) -> Any:
    prefix = str(number).join(SETTINGS["prefix"])
    words = prefix.split()
    out.at, out.has_ended_line = out.find(LINE_END).end() if number > 1 else out.at, False
    for count, expected in enumerate(words, 1):
        found = out.word()
        # The answer may go on right after it.
        if count == len(words) and prefix.endswith(expected) and len(found) > len(expected):
            out.at -= len(found[len(expected) :].encode())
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
        except Exception as error:
            mistake = f"case {number}: {str(error)[:200] or 'the answer is not sound'}"
            continue
        if not agree(expected, found):
            mistake = f"case {number}: `check` gives {found!a:.80}, not {expected!a:.80}"
            assert not is_better(found, expected), f"an output beats the judge's: {mistake}"
    assert not answer.peek(), "the judge's answer goes on after its last case"
    goes_on = output.find(TOKEN)[1]
    return mistake or ("the output goes on after its last case" if goes_on else None)


def main() -> int:
    test, answer, feedback = map(Path, sys.argv[1:4])
    outputs = Output(answer.read_bytes()), Output(sys.stdin.buffer.read())
    mistake = first_mistake(test.read_bytes().decode(), *outputs)
    if mistake:
        (feedback / "judgemessage.txt").write_text(mistake + "\n", "utf-8")
    return REJECTED if mistake else ACCEPTED


if __name__ == "__main__":
    run(main)
