"""Runs each line's program on its cases, and prints what each case does in hexadecimal.

A line is `(program, cases)`. An exception is `!`, and a program that Python refuses is all `?`.
"""

import ast
import contextlib
import functools
import io
import operator
import resource
import sys
import warnings

warnings.simplefilter("ignore")
# A loop over a list that it lengthens ends here.
resource.setrlimit(resource.RLIMIT_AS, (1 << 28, 1 << 28))


def plain_sum(items, start=0):
    """As in 3.11. Later versions add floats more exactly."""
    return functools.reduce(operator.add, items, start)


def outcome(solve, case):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            answer = solve(*case)
            if answer is not None:
                print(*(answer if isinstance(answer, (tuple, list)) else [answer]))
        except Exception:
            return "!"
    return output.getvalue().encode().hex()


with open(sys.argv[1], encoding="utf-8") as lines:
    for line in lines:
        program, cases = ast.literal_eval(line)
        names = {"sum": plain_sum}
        try:
            exec(program, names)
        except SyntaxError:
            print(*"?" * len(cases), sep="\n")
        else:
            print(*(outcome(names["solve"], case) for case in cases), sep="\n")
