"""Outlines Fortran, in free or fixed form."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from offcast.binary.source.bounds import Bounds
from offcast.binary.source.fortran_constants import Constants, split_outside_brackets
from offcast.binary.source.outline import Directive, Kind, Position, Span

_LINE_END = 1 << 20
_STRING_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|!.*""")
_SENTINEL = re.compile(r"(\s*!|[c*])\$omp[ &+0-9]?")
_DO = re.compile(r"do\b\s*(?P<label>\d+)?\s*,?\s*(?P<control>(?![\s=(%]).*|)$")
UNIT = re.compile(
    r"(?!end)(?:[\w*]+(?:\s*\([^)]*\))?\s+)*(?:subroutine|function|program)\s+\w+\s*(\(|$|bind)"
)
_BRANCH = re.compile(r"if\s*\(.*\)\s*then$|select\s*(case|type|rank)\s*\(")
_JUMP = re.compile(r"(?P<word>cycle|exit|return|go\s*to)\b\s*(?P<name>\w*)(?![\s\w]*=)")


class Statement(NamedTuple):
    text: str
    label: str
    start: Position
    end: Position


def _statements(source: str, fixed_form: bool) -> Iterator[Statement]:
    text, first, last, continues = "", 0, 0, False
    for number, line in enumerate([*source.lower().split("\n"), "      end"], 1):
        joins = continues
        if sentinel := _SENTINEL.match(line):
            joins |= fixed_form and sentinel[0][-1] not in " 0p"
            line = ("" if joins else "$omp ") + line[sentinel.end() :]
        elif line.startswith("#") or (fixed_form and line.startswith(("c", "*", "!"))):
            continue
        elif fixed_form and re.match(r" {5}[^\s0]", line):
            joins, line = True, line[6:]
        line = _STRING_OR_COMMENT.sub(lambda m: "" if m[0][0] == "!" else "''", line).strip()
        if not line:
            continue
        if not joins:
            for part in filter(str.strip, text.split(";")):
                match = re.match(r"\s*(\d*)\s*(?:\w+\s*:(?!:)\s*)?(.*)", part)
                assert match
                yield Statement(
                    match[2].strip(), match[1].lstrip("0"), (first, 0), (last, _LINE_END)
                )
            text, first = "", number
        text, last, continues = f"{text} {line.strip('&')}", number, line.endswith("&")


class Scanner:
    def __init__(self, text: str, fixed_form: bool, has_openmp: bool) -> None:
        self._has_openmp = has_openmp
        self.statements = list(_statements(text, fixed_form))
        self._root = self._span = Span(Kind.FILE, (0, 0))
        self._directive: Directive | None = None
        self._directives: dict[Span, Directive] = {}
        self._end_labels: dict[Span, str] = {}
        self._constants = Constants([statement.text for statement in self.statements])
        self._assignments: Counter[str] = Counter()  # so far

    def outline(self) -> Span:
        for statement in self.statements:
            if statement.text.startswith("$omp "):
                self._read_directive(statement)
            else:
                self._read(statement)
                while statement.label and self._end_labels.get(self._span) == statement.label:
                    self._close_loop(statement, statement.end)
        return self._root

    def _close(self, kind: Kind, end: Position) -> None:
        if self._span.kind is kind and self._span.parent:
            self._span.end = end
            self._span = self._span.parent

    def _read_directive(self, statement: Statement) -> None:
        text = statement.text.removeprefix("$omp ").strip()
        directive = Directive(text.removeprefix("end").strip(), statement.start)
        if directive.needs_runtime and not self._has_openmp:
            return
        is_block = directive.block_kind is not None and text != "section"
        kind = directive.block_kind or Kind.BRANCH
        if text.startswith("end"):
            if is_block and not directive.shares_loop:
                self._close(kind, statement.end)
            return
        if is_block:
            self._span = self._span.open(kind, statement.start)
        if directive.shares_loop or "simd" in text:
            self._directive = directive

    def _read(self, statement: Statement) -> None:
        text = statement.text
        if not UNIT.match(text) and self._constants.read(text):
            return
        if match := _DO.match(text):
            self._open_loop(statement, match)
        elif re.match(r"end\s*do\b", text):
            self._close_loop(statement, (statement.start[0] - 1, _LINE_END))
        elif _BRANCH.match(text):
            self._span.note_statement()
            self._span = self._span.open(Kind.BRANCH, (statement.end[0] + 1, 0))
        elif re.match(r"end\s*(if|select)\b", text):
            self._close(Kind.BRANCH, statement.end)
        elif UNIT.match(text):
            while self._span.parent:
                self._close(self._span.kind, (statement.start[0] - 1, _LINE_END))
            self._span = self._root.open(Kind.FUNCTION, statement.start)
            self._constants.begin_unit(text)
        elif text != "continue":
            self._read_action(statement)

    def _read_action(self, statement: Statement) -> None:
        text = statement.text
        self._span.note_statement()
        if re.match(r"if\s*\(", text):
            self._span.open(Kind.BRANCH, statement.start).end = statement.end
            text = text.rpartition(")")[2].strip()
        self._assignments.update(re.findall(r"(\w+)\s*=(?!=)", statement.text))
        if re.search(r"\bread\b", statement.text):
            self._assignments.update(re.findall(r"\w+", statement.text))
        if match := _JUMP.match(text):
            is_plain = match["word"] in ("cycle", "exit") and not match["name"]
            leaves = (Kind.LOOP if match["word"] == "exit" else None) if is_plain else Kind.FUNCTION
            self._span.note_jump(statement.end, leaves)

    def _open_loop(self, statement: Statement, match: re.Match[str]) -> None:
        self._span.note_statement()
        directive, self._directive = self._directive, None
        loop = self._span = self._span.open(Kind.LOOP, (directive or statement).start)
        loop.line = statement.start[0]
        loop.body = (statement.end[0] + 1, 0), loop.end
        if directive:
            self._directives[loop] = directive
        if match["label"]:
            self._end_labels[loop] = match["label"].lstrip("0")
        control = loop.header = match["control"]
        if control.startswith("concurrent"):
            loop.runs_as_nest = control.count(":") > 1
        elif counted := re.match(r"(\w+)\s*=(.*)", control):
            limits = [*split_outside_brackets(counted[2]), "1"]
            if len(limits) >= 3:
                bounds = Bounds.parse(
                    counted[1], limits[0], limits[1], limits[2], self._constants.text_of
                )
                loop.bounds = bounds and bounds.with_symbols(
                    self._assignments.__getitem__, lambda _: None
                )
            self._assignments[counted[1]] += 1

    def _close_loop(self, statement: Statement, body_end: Position) -> None:
        loop = self._span
        if loop.kind is not Kind.LOOP:
            return
        loop.body = loop.body[0], body_end
        self._close(Kind.LOOP, statement.end)
        if directive := self._directives.get(loop):
            directive.describe(loop)
            if directive.is_outlined:
                self._close(Kind.PARALLEL, statement.end)
