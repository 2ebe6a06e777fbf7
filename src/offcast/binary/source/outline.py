"""The nesting of a source file's functions, loops and branches."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from enum import Enum, auto

from offcast.binary.source.bounds import Bounds

Position = tuple[int, int]  # line and column, from 1
END_OF_FILE: Position = (1 << 30, 0)


class Kind(Enum):
    FILE = auto()
    FUNCTION = auto()
    PARALLEL = auto()  # an OpenMP region, which the compiler moves to a function of its own
    TARGET = auto()  # likewise, a target region that is not combined with a parallel one
    LOOP = auto()
    BRANCH = auto()


@dataclass(eq=False)
class Span:
    kind: Kind
    start: Position
    parent: "Span | None" = field(default=None, repr=False)
    end: Position = END_OF_FILE
    children: list["Span"] = field(default_factory=list, repr=False)
    first_jump: Position = END_OF_FILE  # what follows it may be skipped
    statements: int = 0  # directly in this function or loop, its branches included

    # For loops only:
    line: int = 0
    header: str = ""  # what follows its keyword
    body: tuple[Position, Position] = (END_OF_FILE, END_OF_FILE)  # the rest is its header
    bounds: Bounds | None = None
    leaves_early: bool = False
    is_work_shared: bool = False
    runs_as_nest: bool = False  # in chunks, or over several indexes
    is_shared_twice: bool = False  # among teams, and then among each team's threads

    def open(self, kind: Kind, start: Position) -> "Span":
        self.children.append(Span(kind, start, self))
        return self.children[-1]

    def path_to(self, position: Position) -> list["Span"]:
        """The spans inside this one that hold `position`, outermost first."""
        path, span = [], self
        while index := bisect_right(span.children, position, key=lambda child: child.start):
            span = span.children[index - 1]
            if position > span.end:
                break
            path.append(span)
        return path

    def in_header(self, position: Position) -> bool:
        return not self.body[0] <= position <= self.body[1]

    @property
    def inner_loops(self) -> list["Span"]:
        return [
            loop
            for child in self.children
            if child.kind is not Kind.FUNCTION
            for loop in ([child] if child.kind is Kind.LOOP else child.inner_loops)
        ]

    @property
    def height(self) -> int:
        return max((loop.height + 1 for loop in self.inner_loops), default=0)

    def enclosing(self, *kinds: Kind) -> "Span":
        """This span or the nearest around it of one of these kinds; failing that, the file."""
        span = self
        while span.kind not in kinds and span.parent:
            span = span.parent
        return span

    def note_statement(self) -> None:
        self.enclosing(Kind.LOOP, Kind.FUNCTION).statements += 1

    def note_jump(self, position: Position, leaves: Kind | None) -> None:
        """`leaves` is LOOP for a break, FUNCTION for a return or goto, and None for a continue."""
        span = self
        while span.parent:
            span.first_jump = min(span.first_jump, position)
            span.leaves_early |= leaves is not None
            if span.kind is Kind.FUNCTION or (
                span.kind is Kind.LOOP and leaves is not Kind.FUNCTION
            ):
                return
            span = span.parent

    def merge_inner_loops(self, count: int) -> None:
        """Makes one loop of a collapsed nest: the compiler keeps no count of its outer levels."""
        for _ in range(count):
            if len(self.children) != 1 or self.children[0].kind is not Kind.LOOP:
                return
            inner = self.children[0]
            self.body, self.children, self.statements = inner.body, inner.children, inner.statements
            self.first_jump = inner.first_jump
            self.bounds = self.bounds and inner.bounds and self.bounds.times(inner.bounds)
            self.runs_as_nest = True
            for child in self.children:
                child.parent = self


@dataclass(frozen=True)
class Directive:
    """An OpenMP directive, without its sentinel."""

    text: str
    start: Position

    def _names(self, *constructs: str) -> bool:
        words = re.split(r"\w+\s*\(", self.text.replace("critical(", "critical "))[0].split()
        return any(construct in words for construct in constructs)

    @property
    def needs_runtime(self) -> bool:
        """A binary that never calls OpenMP's runtime was built with such a directive ignored."""
        return not self.text.startswith("simd")

    @property
    def is_outlined(self) -> bool:
        return self._names("parallel", "task", "taskloop", "teams")

    @property
    def block_kind(self) -> Kind | None:
        """Of the span that it opens around its statements."""
        if self.is_outlined:
            return Kind.PARALLEL
        if self._names("target") and not self._names("data", "update", "declare", "simd"):
            return Kind.TARGET
        return Kind.BRANCH if self.is_for_some_threads else None

    @property
    def shares_loop(self) -> bool:
        return self._names("for", "do", "loop", "distribute", "taskloop")

    @property
    def is_for_some_threads(self) -> bool:
        return self._names("single", "master", "masked", "sections", "section")

    def describe(self, loop: Span) -> None:
        loop.is_work_shared = self.shares_loop
        has_shared_inside = any(inner.is_work_shared for inner in loop.inner_loops)
        loop.is_shared_twice = (self._names("distribute") and self._names("parallel")) or (
            self._names("teams") and self._names("loop") and not has_shared_inside
        )
        loop.runs_as_nest |= bool(re.search(r"schedule\s*\(\s*(?!static\s*\))", self.text))
        if collapse := re.search(r"collapse\s*\(\s*(\d+)", self.text):
            loop.merge_inner_loops(int(collapse[1]) - 1)
