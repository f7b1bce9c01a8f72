"""Runs each line's program on its cases, and prints what each case does in hexadecimal.

A line is `(program, cases)`. Each case runs alone, and then those that have not failed run one
after another. An exception is `!`, a run that takes too long is `~`, and a program that Python
refuses is all `?`.
"""

import ast
import contextlib
import copy
import functools
import io
import operator
import resource
import signal
import sys
import warnings

warnings.simplefilter("ignore")
getattr(sys, "set_int_max_str_digits", int)(0)
# A loop over a list that it lengthens ends here.
resource.setrlimit(resource.RLIMIT_AS, (1 << 28, 1 << 28))


def time_out(*_):
    raise TimeoutError


signal.signal(signal.SIGVTALRM, time_out)


def plain_sum(items, start=0):
    """As in 3.11. Later versions add floats more exactly."""
    return functools.reduce(operator.add, items, start)


def outcome(code, cases):
    try:
        return timed_outcome(code, cases)
    except TimeoutError:
        # The timer went off while it was being stopped.
        return "~"


def timed_outcome(code, cases):
    names = {"sum": plain_sum}
    exec(code, names)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
            for case in copy.deepcopy(cases):
                answer = names["solve"](*case)
                if answer is not None:
                    print(*(answer if isinstance(answer, (tuple, list)) else [answer]))
        except (TimeoutError, MemoryError):
            return "~"
        except Exception:
            return "!"
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return output.getvalue().encode().hex()


with open(sys.argv[1], encoding="utf-8") as lines:
    for line in lines:
        program, cases = ast.literal_eval(line)
        try:
            code = compile(program, "random.py", "exec")
        except SyntaxError:
            print(*"?" * (len(cases) + 1), sep="\n")
        else:
            alone = [outcome(code, [case]) for case in cases]
            together = outcome(
                code, [case for case, it in zip(cases, alone) if it not in ("!", "~")]
            )
            print(*alone, together, sep="\n")
