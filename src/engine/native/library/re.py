"""`re`. The runtime finds one match at a time, and keeps the bounds of its groups."""

from typing import Any

from . import rt
from .itertools import islice
from .sequences import as_size

IGNORECASE = 2
MULTILINE = 8
DOTALL = 16
ASCII = 256
I_ = IGNORECASE
M = MULTILINE
S = DOTALL
A = ASCII


class Pattern:
    """Its parts are its text, its flags and its number of groups."""

    @property
    def pattern(self: Any) -> Any:
        return rt.part(self, 0)

    @property
    def groups(self: Any) -> Any:
        known = rt.part(self, 2)
        return rt.count_groups(self.pattern, rt.part(self, 1)) if known is None else known

    def _find(self: Any, string: Any, first: int, last: int, least_end: int) -> Any:
        if not rt.find_match(self.pattern, rt.part(self, 1), string, first, last, least_end):
            return None
        count = 2 * self.groups + 2 if rt.is_noted("reads matches") else 0
        return rt.value(Match, self, string, [rt.group_bound(it) for it in range(count)])

    def search(self: Any, string: Any, pos: Any = 0) -> Any:
        return self._find(string, min(as_size(pos), len(string)), len(string), 0)

    def match(self: Any, string: Any, pos: Any = 0) -> Any:
        return self._find(string, min(as_size(pos), len(string)), pos, 0)

    def fullmatch(self: Any, string: Any) -> Any:
        return self._find(string, 0, 0, len(string))

    def finditer(self: Any, string: Any) -> Any:
        start = least_end = 0
        while (found := self._find(string, start, len(string), least_end)) is not None:
            yield found
            # An empty match may follow another match, but not another empty one.
            start, least_end = found.end(), found.end() + (found.start() == found.end())

    def findall(self: Any, string: Any) -> Any:
        if self.groups > 1:
            return [found.groups("") for found in self.finditer(string)]
        return [found._group(self.groups, "") for found in self.finditer(string)]

    def split(self: Any, string: Any, maxsplit: Any = 0) -> Any:
        parts, start = [], 0
        for found in _first(self.finditer(string), maxsplit):
            parts.append(string[start : found.start()])
            if self.groups:
                parts.extend(found.groups())
            start = found.end()
        return parts + [string[start:]]

    def subn(self: Any, repl: Any, string: Any, count: Any = 0) -> Any:
        parts, start = [], 0
        for found in _first(self.finditer(string), count):
            parts.append(string[start : found.start()])
            parts.append(found.expand(repl) if rt.is_a(repl, "str") else repl(found) or "")
            start = found.end()
        return "".join(parts) + string[start:], len(parts) // 2

    def sub(self: Any, repl: Any, string: Any, count: Any = 0) -> Any:
        return self.subn(repl, string, count)[0]


def _first(matches: Any, count: int) -> Any:
    return islice(matches, None if as_size(count) == 0 else max(count, 0))


class Match:
    """Its parts are its pattern, the text, and the start and the end of each group."""

    @property
    def string(self: Any) -> Any:
        return rt.part(self, 1)

    def span(self: Any, group: Any = 0) -> Any:
        rt.note("reads matches")
        pattern, _, bounds = rt.parts(self)
        if rt.is_a(group, "str"):
            group = rt.named_group(pattern.pattern, rt.part(pattern, 1), group)
        assert 0 <= 2 * group < len(bounds), "IndexError: no such group"
        return bounds[2 * group], bounds[2 * group + 1]

    def start(self: Any, group: Any = 0) -> Any:
        return self.span(group)[0]

    def end(self: Any, group: Any = 0) -> Any:
        return self.span(group)[1]

    def _group(self: Any, group: Any, default: Any) -> Any:
        start, end = self.span(group)
        return self.string[start:end] if group == 0 or end >= 0 else default

    def __getitem__(self: Any, group: Any) -> Any:
        return self._group(group, None)

    def group(self: Any, first: Any = 0, *others: Any) -> Any:
        return tuple([self[group] for group in (first, *others)]) if others else self[first]

    def groups(self: Any, default: Any = None) -> Any:
        count = rt.part(self, 0).groups
        return rt.tuple_of([self._group(group + 1, default) for group in range(count)], count)

    def expand(self: Any, template: Any) -> Any:
        made, start = "", 0
        while (at := template.find("\\", start)) >= 0:
            made, rest = made + template[start:at], template[at + 1 :]
            if rest.startswith("g<") and ">" in rest:
                name = rest[2 : rest.index(">")]
                made += self._group(int(name) if name.isdigit() else name, "")
                start = at + len(name) + 4
            elif "1" <= rest[:1] <= "9" and not rest[1:2].isdigit():
                made, start = made + self._group(int(rest[0]), ""), at + 2
            else:
                assert rest and rest[0] in "nt\\", "this escape in a replacement is not supported"
                made, start = made + "\n\t\\"["nt\\".index(rest[0])], at + 2
        return made + template[start:]


def compile_(pattern: Any, flags: Any = 0) -> Any:
    if rt.is_a(pattern, "Pattern"):
        return pattern
    return rt.value(Pattern, pattern + "", flags, rt.check_pattern(pattern, flags))


def search(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile_(pattern, flags).search(string)


def match(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile_(pattern, flags).match(string)


def fullmatch(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile_(pattern, flags).fullmatch(string)


def finditer(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile_(pattern, flags).finditer(string)


def findall(pattern: Any, string: Any, flags: Any = 0) -> Any:
    return compile_(pattern, flags).findall(string)


def split(pattern: Any, string: Any, maxsplit: Any = 0, flags: Any = 0) -> Any:
    return compile_(pattern, flags).split(string, maxsplit)


def sub(pattern: Any, repl: Any, string: Any, count: Any = 0, flags: Any = 0) -> Any:
    return compile_(pattern, flags).sub(repl, string, count)


def subn(pattern: Any, repl: Any, string: Any, count: Any = 0, flags: Any = 0) -> Any:
    return compile_(pattern, flags).subn(repl, string, count)


def escape(pattern: Any) -> Any:
    special = "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c"
    return "".join(["\\" + it if it in special else it for it in pattern])
