"""The input validator, which does what `casemill validate` does: `[--group G] < INPUT`."""

import ast
import contextlib
import copy
import io
import math
import re
import sys
import traceback
from typing import Any

from .embedded import SETTINGS, SOURCE
from .problem import ACCEPTED, REJECTED, Field, Input, Problem, copied, run

FLOAT = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?([eE][-+]?[0-9]+)?")
NOT_TEXT = re.compile("[\x00-\x08\n-\x1f\x7f-\x9f\ufeff\ufffd]")


def is_spelt_well(field: Field, token: str, value: Any) -> bool:
    if field.kind == "int":
        fits: bool = (~value if value < 0 else value).bit_length() < field.limit
        return fits and token == str(value)
    if field.kind == "float":
        parts = FLOAT.fullmatch(token)
        if not parts or not math.isfinite(value) or (value == 0 and token.startswith("-")):
            return False
        return field.limit is None or (not parts[2] and len(parts[1] or "") <= field.limit)
    is_whole = token.strip() == token if field.kind == "line" else token.split() == [token]
    return is_whole and not NOT_TEXT.search(token)


class StrictInput(Input):
    def take_line(self) -> str:
        line = super().take_line()
        assert not line.endswith(" "), "the line ends with a space"
        return line

    def values(self, field: Field, tokens: list[str]) -> list[Any]:
        values = super().values(field, tokens)
        for token, value in zip(tokens, values):
            assert is_spelt_well(field, token, value), f"{token[:40]!a} cannot be `{field.name}`"
        return values

    def has_ended(self) -> bool:
        if super().has_ended():
            return True
        goes_on = any(self.lines[index] for index in range(self.read, len(self.lines)))
        assert goes_on, "blank lines at the end are no cases"
        return False


def only_asserts(statement: ast.stmt) -> bool:
    if isinstance(statement, (ast.If, ast.For)):
        return all(map(only_asserts, statement.body + statement.orelse))
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, (ast.Constant, ast.JoinedStr))
    return isinstance(statement, (ast.Assert, ast.Pass))


def opening_of_solve(problem: Problem) -> Any:
    """A function like `solve` that ends after the `assert`s at its start."""
    line = SETTINGS["line_of_solve"]
    definitions = (node for node in ast.walk(problem.tree) if isinstance(node, ast.FunctionDef))
    opening = copy.copy(next(node for node in definitions if node.lineno == line))
    opening.name, opening.decorator_list, body = "<opening>", [], opening.body
    opening.body = body[: [*map(only_asserts, body), False].index(False)] or [ast.Pass()]
    problem.execute(ast.fix_missing_locations(ast.Module([opening], [])))
    return problem.names[opening.name]


def validate(problem: Problem, test: StrictInput, groups: list[str]) -> None:
    functions = [problem.names[name] for name in SETTINGS["conditions"]]
    if SETTINGS["line_of_solve"]:
        functions.insert(0, opening_of_solve(problem))
    conditions = {text: problem.expression(text) for text in groups}
    amounts = {text: problem.expression(text) for text, _ in SETTINGS["totals"]}
    count, sums = 0, dict.fromkeys(amounts, 0)
    for case in test.cases():
        count += 1
        with contextlib.redirect_stdout(io.StringIO()):
            for function in functions:
                function(*problem.arguments(case))
        for text, condition in conditions.items():
            assert condition({name: copied(case[name]) for name in case}), f"`{text}` is false"
        for text, amount in amounts.items():
            sums[text] += amount(case)
    if SETTINGS["framing"] == "sentinel":
        assert test.take_line() == SETTINGS["sentinel"], "the closing line has odd spaces"
    assert test.read == len(test.lines), "the input goes on after its last case"
    least, most = SETTINGS["cases"]
    assert least <= count and (most is None or count <= most), f"there are {count} cases"
    for text, most in SETTINGS["totals"]:
        assert sums[text] <= most, f"`{text}` adds up to {sums[text]}, which is over {most}"


def main() -> int:
    names = [name for option, name in zip(sys.argv, sys.argv[1:]) if option == "--group"]
    groups = [SETTINGS["groups"][name] for name in names if SETTINGS["groups"]]
    problem, data, test = Problem(), sys.stdin.buffer.read(), None
    try:
        assert data.endswith(b"\n") or not data, "the last line has no newline"
        test = StrictInput(problem, data.decode())
        validate(problem, test, groups)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 1 for frame in frames if frame.filename == "the problem file"]
        code = [SOURCE.split("\n")[line - 1].strip() for line in lines[-1:]]
        why = str(error)[:200] or "this is false"
        print(f"line {test.read if test else 1}", why, *code, sep=": ", file=sys.stderr)
        return REJECTED
    return ACCEPTED


if __name__ == "__main__":
    run(main)
