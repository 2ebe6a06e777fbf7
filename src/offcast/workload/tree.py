"""The loop tree that counts and samples are both added to, joined across calls."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from offcast.binary import names
from offcast.binary.debug_info import Frame
from offcast.binary.fold.origins import Origin
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.function import Function
from offcast.result.dependence import Dependence
from offcast.workload.work import Tally


class Caller(NamedTuple):
    """The nearest line that the user wrote."""

    function: str
    file: str | None
    line: int | None


@dataclass
class LoopTotals:
    """None is unknown. The leader's figures leave out OpenMP's worker threads."""

    calls: int | None = 0
    iterations: int | None = 0
    leader_calls: int | None = 0
    leader_iterations: int | None = 0
    extremes: list[tuple[int, int] | None] = field(default_factory=list)
    is_approximate: bool = False
    is_restructured: bool = False
    has_other_trips: bool = False
    child_has_its_trips: bool = False
    dependence: Dependence | None = None


@dataclass(eq=False, slots=True)
class Node:
    parent: "Node | None"
    function: Function | None  # None for the root, which holds what is outside every loop
    loop: SourceLoop | None
    where: Caller
    children: dict[Hashable, "Node"] = field(default_factory=dict)
    totals: LoopTotals | None = None
    work: Tally = field(default_factory=Counter)
    idle_work: dict[int, Tally] = field(default_factory=dict)  # of idle lanes, by window
    self_ns: float = 0
    cpu_ns: float = 0
    uncounted_ns: float = 0


class Position(NamedTuple):
    """Where a function was called: the loop around the call, and the calls made since."""

    node: Node
    calls: tuple[Hashable, ...]
    caller: Caller


def _nearest_user_line(function: Function, frames: tuple[Frame, ...], outer: Caller) -> Caller:
    if outer.function and names.is_installed(function.module_path):
        return outer
    for depth, frame in reversed(list(enumerate(frames))):
        if not names.is_system_source(frame.file):
            name = names.readable_name(frame.symbol, frame.fortran) if depth else function.name
            return Caller(name or outer.function, frame.file, frame.line)
    return outer if frames and outer.file else Caller(function.name or outer.function, None, None)


def _lines_since(frames: tuple[Frame, ...], loop: SourceLoop | None) -> tuple[Hashable, ...]:
    first = len(loop.frames) - 1 if loop and loop.frames else 0
    return tuple((frame.file, frame.line) for frame in frames[first:])


class LoopTree:
    """A node is found by source lines, so a compiler's copies of a call or a loop share one."""

    def __init__(self) -> None:
        self.root = Node(None, None, None, Caller("", None, None))
        self.start = Position(self.root, (), self.root.where)
        self.nodes: list[Node] = []  # a parent before its children
        # Cycles in the code that the run showed to be no loops.
        self.never_repeated: set[SourceLoop] = set()
        self._calls: dict[tuple[Function, int], tuple[SourceLoop | None, Origin]] = {}

    def node(self, position: Position, function: Function, loop: SourceLoop | None) -> Node:
        loop = self._real(loop)
        if loop is None:
            return position.node
        outer = self._real(loop.parent)
        parent = self.node(position, function, outer)
        own = (
            loop.statement.start
            if loop.statement
            else None
            if loop.frames
            else (function, loop.address)
        )
        key = (() if outer else position.calls) + _lines_since(loop.frames, outer), own
        if key not in parent.children:
            where = _nearest_user_line(function, loop.frames, position.caller)
            parent.children[key] = Node(parent, function, loop, where)
            self.nodes.append(parent.children[key])
        return parent.children[key]

    def at_call(self, position: Position, function: Function, address: int) -> Position:
        """The position of whatever `function` calls from `address`."""
        if (function, address) not in self._calls:
            self._calls[function, address] = function.locate(address)
        loop, origin = self._calls[function, address]
        loop = self._real(loop)
        lines = _lines_since(origin.frames, loop) or ((function, address),)
        is_installed = names.is_installed(function.module_path)
        if is_installed:
            lines = (function,)  # its calls from one loop are counted as one
        return Position(
            self.node(position, function, loop),
            (() if loop else position.calls) + lines,
            position.caller
            if is_installed
            else _nearest_user_line(function, origin.frames, position.caller),
        )

    def _real(self, loop: SourceLoop | None) -> SourceLoop | None:
        while loop in self.never_repeated and loop:
            loop = loop.parent
        return loop
