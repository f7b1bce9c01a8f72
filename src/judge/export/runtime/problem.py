"""Loads the problem file, and reads its cases. It runs on Python 3.9 and later."""

import __future__

import ast
import bisect
import itertools
import sys
import threading
import types
from collections.abc import Iterator
from typing import Any, Callable, NamedTuple, Optional

from .embedded import SETTINGS, SOURCE

ACCEPTED, REJECTED = 42, 43
IS_OLD_PYTHON = sys.version_info[:2] == (3, 9)


class Field(NamedTuple):
    name: str
    kind: str  # "int", "float", "word" or "line"
    length: Optional[str]  # of a list; empty if it takes the rest of the line
    limit: Any  # the bits of an int, or the decimals of a float


def is_simple(n: int, u: Any, v: Any, first: int = 1) -> bool:
    edges = {(a, b) if a < b else (b, a) for a, b in zip(u, v)}
    return len(edges) == len(u) and all(first <= a < b < first + n for a, b in edges)


def is_connected(n: int, u: Any, v: Any, first: int = 1) -> bool:
    if n - 1 > len(u) or not all(first <= end < first + n for edge in zip(u, v) for end in edge):
        return False
    neighbours: list[list[int]] = [[] for _ in range(max(n, 1))]
    for a, b in zip(u, v):
        neighbours[a - first].append(b - first)
        neighbours[b - first].append(a - first)
    reached, is_reached = [0], [True] + [False] * n
    for vertex in reached:
        for other in neighbours[vertex]:
            if not is_reached[other]:
                is_reached[other] = True
                reached.append(other)
    return len(reached) >= n


def is_tree(n: int, u: Any, v: Any, first: int = 1) -> bool:
    return len(u) == n - 1 and is_connected(n, u, v, first)


class Keys:
    """A list as `bisect` sees it through a `key`."""

    def __init__(self, items: Any, key: Any) -> None:
        self.items, self.key = items, key

    def __getitem__(self, index: int) -> Any:
        return self.key(self.items[index])


def with_key(search: Any) -> Any:
    def keyed(a: Any, x: Any, lo: int = 0, hi: Any = None, key: Any = None) -> Any:
        return search(a if key is None else Keys(a, key), x, lo, len(a) if hi is None else hi)

    return keyed


def padded(value: Any, spec: str = "") -> str:
    is_padded_text = isinstance(value, str) and spec.startswith("0") and spec.strip("0") != ""
    return format(value, "0<" + spec.lstrip("0") if is_padded_text else spec)


def pairwise(items: Any) -> Any:
    firsts, seconds = itertools.tee(items)
    return zip(firsts, itertools.islice(seconds, 1, None))


class Backport(ast.NodeTransformer):
    """Rewrites what Python 3.9 lacks as calls of functions that no problem file can name."""

    FUNCTIONS = {"<bit_count>": lambda number: bin(number).count("1"), "<format>": padded}

    @classmethod
    def of(cls, tree: Any) -> Any:
        return ast.fix_missing_locations(cls().visit(tree)) if IS_OLD_PYTHON else tree

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr == "bit_count":
            return ast.Call(ast.Name("<bit_count>", ast.Load()), [node.func.value], [])
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        if node.format_spec is None or node.conversion != -1:
            return node
        call = ast.Call(ast.Name("<format>", ast.Load()), [node.value, node.format_spec], [])
        return ast.FormattedValue(call, -1, None)


class Problem:
    def __init__(self) -> None:
        graphs = types.ModuleType("casemill")
        vars(graphs).update(is_simple=is_simple, is_connected=is_connected, is_tree=is_tree)
        sys.modules["casemill"] = graphs
        self.names: dict[str, Any] = {"__name__": "problem"}
        if IS_OLD_PYTHON:
            self.names.update(Backport.FUNCTIONS, format=padded)
            vars(itertools).setdefault("pairwise", pairwise)
            for name in "bisect", "bisect_left", "bisect_right":
                vars(bisect)[name] = with_key(vars(bisect)[name])
        self.tree = Backport.of(ast.parse(SOURCE, "the problem file"))
        self.execute(self.tree)
        layout = [
            (count, [[Field(*field) for field in line] for line in lines])
            for count, lines in SETTINGS["layout"]
        ]
        self.fields = [field for _, lines in layout for line in lines for field in line]
        self.sections = [(self.expression(count), lines) for count, lines in layout]
        self.lengths = {field.name: self.expression(field.length) for field in self.fields}

    def execute(self, tree: ast.Module) -> None:
        # Hints may be of a later Python, so they are not evaluated.
        flags = __future__.annotations.compiler_flag
        exec(compile(tree, "the problem file", "exec", flags, optimize=0), self.names)

    def expression(self, text: Optional[str]) -> Any:
        """A function of a dict of fields, if there is a `text`."""
        if not text:
            return None
        nodes = ast.walk(ast.parse(f"({text}\n)", mode="eval"))
        read = {node.id for node in nodes if isinstance(node, ast.Name)}
        names = [field.name for field in self.fields if field.name in read]
        tree = Backport.of(ast.parse(f"lambda {', '.join(names)}: ({text}\n)", mode="eval"))
        function = eval(compile(tree, "a setting", "eval"), self.names)
        return lambda case: function(*[case.get(name, self.names.get(name)) for name in names])

    def arguments(self, case: dict[str, Any]) -> list[Any]:
        """Copies, since a function may change its lists."""
        return [copied(case[field.name]) for field in self.fields]

    def print_answer(self, number: int, case: dict[str, Any]) -> None:
        sys.stdout.write(str(number).join(SETTINGS["prefix"]))
        answer = self.names["solve"](*[case[field.name] for field in self.fields])
        if isinstance(answer, (tuple, list)):
            print(" ".join(map(str, answer)))
        elif answer is not None:
            print(answer)


def copied(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return [list(row) for row in value] if value and isinstance(value[0], list) else list(value)


class Input:
    """Reads a test, but does not look at how its values are spelt."""

    def __init__(self, problem: Problem, text: str) -> None:
        self.problem, self.lines, self.read = problem, text.split("\n")[:-1], 0

    def take_line(self) -> str:
        self.read += 1
        assert self.read <= len(self.lines), "the input ends early"
        return self.lines[self.read - 1]

    def values(self, field: Field, tokens: list[str]) -> list[Any]:
        if field.kind == "int":
            return [int(token) for token in tokens]
        return [float(token) for token in tokens] if field.kind == "float" else tokens

    def read_line(self, fields: list[Field], case: dict[str, Any]) -> None:
        line = self.take_line()
        tokens, start = line.split(" ") if line else [], 0
        for field in fields:
            if field.kind == "line":
                case[field.name] = self.values(field, [" ".join(tokens[start:])])[0]
                return
            length = self.problem.lengths[field.name]
            count = length(case) if length else 1 if field.length is None else len(tokens) - start
            assert 0 <= count <= len(tokens) - start, f"`{field.name}` has too few values"
            values = self.values(field, tokens[start : start + count])
            case[field.name], start = values[0] if field.length is None else values, start + count
        assert start == len(tokens), "the line has too many values"

    def read_case(self) -> dict[str, Any]:
        case: dict[str, Any] = {}
        for count, lines in self.problem.sections:
            if count is None:
                self.read_line(lines[0], case)
                continue
            repeats = count(case)
            assert repeats >= 0, "the number of rows is negative"
            columns: dict[str, list[Any]] = {field.name: [] for line in lines for field in line}
            for _ in range(repeats):
                for line in lines:
                    self.read_line(line, case)
                for name, column in columns.items():
                    column.append(case[name])
            case.update(columns)
        return case

    def has_ended(self) -> bool:
        if SETTINGS["framing"] == "sentinel":
            assert self.read < len(self.lines), "the closing line is missing"
            return bool(self.lines[self.read].split() == SETTINGS["sentinel"].split())
        return self.read == len(self.lines)

    def cases(self) -> Iterator[dict[str, Any]]:
        if SETTINGS["framing"] in ("eof", "sentinel"):
            while not self.has_ended():
                yield self.read_case()
            return
        count = 1
        if SETTINGS["framing"] == "count":
            (count,) = self.values(Field("the count", "int", None, 64), [self.take_line()])
        assert count >= 0, "the count is negative"
        for _ in range(count):
            yield self.read_case()


def stack_and_address_limits() -> tuple[int, int]:
    """In bytes, up to 4 GiB each. Lifts that of the stack, which PyPy obeys even on a thread."""
    plenty = 4 << 30
    try:
        import resource

        stack, most = resource.getrlimit(resource.RLIMIT_STACK)
        addresses, _ = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_STACK, (most, most))
    except (ImportError, OSError, ValueError):
        return 0, plenty
    return (stack if 0 <= stack < plenty else plenty), (
        addresses if 0 <= addresses < plenty else plenty
    )


def run(main: Callable[[], int]) -> None:
    """Exits with what `main` returns, on a stack that is as deep as the problem file needs."""
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    if not SETTINGS["is_recursive"]:
        sys.exit(main())
    if sys.implementation.name == "pypy":
        # Unrolling a deep recursion takes its compiler gigabytes.
        __import__("pypyjit").set_param("max_unroll_recursion=-1")
    stack, addresses = stack_and_address_limits()
    # A thread brings a stack of its own, which a judge's limit on addresses may leave no room for.
    needs_thread = stack < addresses // 8
    # For each thread, PyPy reserves about 1300 bytes of addresses a call.
    pypy_calls = min(500_000, addresses // (8000 if needs_thread else 4000))
    sys.setrecursionlimit(pypy_calls if sys.implementation.name == "pypy" else 2_000_000)
    if not needs_thread:
        sys.exit(main())
    threading.stack_size(addresses >> 23 << 20)
    codes = [1]
    thread = threading.Thread(target=lambda: codes.append(main()))
    thread.start()
    thread.join()
    sys.exit(codes[-1])
