"""The answer validator, for BAPCtools: `INPUT < ANSWER`. An answer is what `solve` prints."""

import contextlib
import io
import re
import sys
from pathlib import Path

from .problem import ACCEPTED, REJECTED, Input, Problem, run
from .tokens import is_near, number_in

ODD_NUMBER = re.compile(r"\+|-?0[0-9]")


def main() -> int:
    problem, test = Problem(), Path(sys.argv[1]).read_bytes().decode()
    with contextlib.redirect_stdout(io.StringIO(newline="")) as printed:
        for number, case in enumerate(Input(problem, test).cases(), 1):
            problem.print_answer(number, case)
    answer = sys.stdin.buffer.read().decode(errors="replace")
    ours, theirs = re.split(r"(\s)", printed.getvalue()), re.split(r"(\s)", answer)
    # Mathematical libraries differ in their last digits.
    agrees = len(ours) == len(theirs) and all(
        our == their or (is_near(number_in(our), number_in(their)) and not ODD_NUMBER.match(their))
        for our, their in zip(ours, theirs)
    )
    return ACCEPTED if agrees else REJECTED


if __name__ == "__main__":
    run(main)
