"""The accepted submission: `solve` for every case."""

import sys

from .problem import Input, Problem, run


def main() -> int:
    problem = Problem()
    sys.stdout = open(sys.stdout.fileno(), "w", 1 << 16, "utf-8", newline="\n", closefd=False)
    for number, case in enumerate(Input(problem, sys.stdin.buffer.read().decode()).cases(), 1):
        problem.print_answer(number, case)
    sys.stdout.flush()
    return 0


if __name__ == "__main__":
    run(main)
