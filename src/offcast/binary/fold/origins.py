"""Where each instruction comes from: its inlined calls and the loop statements around it."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from offcast.binary import names
from offcast.binary.debug_info import DebugInfo, Frame
from offcast.binary.flow import FlowGraph
from offcast.binary.line_table import LineRow
from offcast.binary.source.files import SourceFiles
from offcast.binary.source.outline import Kind, Position, Span


@dataclass(frozen=True)
class LoopSite:
    """A loop statement as one function holds it, after inlining."""

    callers: tuple[Frame, ...]
    statement: Span
    callee: str  # tells the instances of a template apart
    frame: Frame = field(compare=False)
    # It starts once in each iteration of the loop around it, or in each call of the function.
    unconditional: bool = field(compare=False)


class Origin(NamedTuple):
    frames: tuple[Frame, ...] = ()
    loops: tuple[LoopSite, ...] = ()  # outermost first
    in_header: bool = False  # of the innermost
    deals_to_teams: bool = False  # it hands the chunks of a loop to the function that runs them

    @property
    def lines(self) -> tuple[tuple[str, int], ...]:
        return tuple((frame.file, frame.line) for frame in self.frames)

    @property
    def user_lines(self) -> tuple[tuple[str, int], ...]:
        """Up to the call that leads into a system header, unless the function itself is in one."""
        own = tuple(takewhile(lambda line: not names.is_system_source(line[0]), self.lines))
        return own or self.lines


NOWHERE = Origin()


class Origins:
    def __init__(self, graph: FlowGraph, debug: DebugInfo, sources: SourceFiles) -> None:
        self._sources = sources
        self._forks = any(names.forks_openmp(block.callee) for block in graph.blocks)
        own = debug.frames(graph.entry) if debug.is_present else ()
        self._is_outlined = any(names.is_outlined(frame.symbol) for frame in own)
        self._interned: dict[tuple[Frame, ...], Origin] = {(): NOWHERE}
        self.rows = sorted(
            (row for part in graph.parts for row in debug.rows(part.start, part.end)),
            key=lambda row: row.address,
        )
        self._addresses = [row.address for row in self.rows]
        self.of = [
            self._block_origins([i.ip for i in block.instructions], debug)
            if debug.is_present
            else [NOWHERE] * len(block.instructions)
            for block in graph.blocks
        ]

        self.has_lines = len(self._interned) > 1

    @property
    def distinct(self) -> list[Origin]:
        return list(self._interned.values())

    def rows_between(self, start: int, end: int) -> list[LineRow]:
        return self.rows[
            bisect_right(self._addresses, start - 1) : bisect_right(self._addresses, end - 1)
        ]

    def statement_at(self, frame: Frame) -> str:
        """Of Fortran, with its continuation lines."""
        return self._statements(frame.file, frame.line, frame.line)

    def statement_frames(self, origin: Origin) -> tuple[Frame, ...]:
        """Its frames, which end on the first line of a Fortran statement that has several."""
        if not (origin.frames and (source := self._sources.get(origin.frames[-1].file))):
            return origin.frames
        *callers, frame = origin.frames
        around = (s.start[0] for s in source.statements if s.start[0] <= frame.line <= s.end[0])
        return (*callers, frame._replace(line=next(around, frame.line)))

    def text_of(self, site: LoopSite) -> str:
        """The whole of a loop, without its comments."""
        span, source = site.statement, self._sources.get(site.frame.file)
        if source is None or site.frame.fortran:
            return self._statements(site.frame.file, span.start[0], span.end[0])
        return "".join(
            token.text + " " * token.text[-1].isalnum()
            for token in source.tokens
            if span.start <= token.position <= span.end
        )

    def file_text(self, path: str) -> str:
        source = self._sources.get(path)
        return "\n".join(source.lines) if source else ""

    def _statements(self, path: str, first: int, last: int) -> str:
        source = self._sources.get(path)
        statements = source.statements if source else []
        return "\n".join(
            s.text.lower() for s in statements if s.end[0] >= first and s.start[0] <= last
        )

    def _block_origins(self, addresses: list[int], debug: DebugInfo) -> list[Origin]:
        origins: list[Origin] = []
        previous_row = -1
        for address in addresses:
            row = bisect_right(self._addresses, address) - 1
            if row < 0 or row != previous_row:
                frames = debug.frames(address, self.rows[row] if row >= 0 else None)
                if frames not in self._interned:
                    self._interned[frames] = self._origin(frames)
                origins.append(self._interned[frames])
            else:
                origins.append(origins[-1])
            previous_row = row
        return origins

    def _origin(self, frames: tuple[Frame, ...]) -> Origin:
        # LLVM wraps an outlined region in a second function at the same line.
        while len(frames) > 1 and names.is_outlined(frames[1].symbol):
            frames = frames[1:]
        loops: list[LoopSite] = []
        certain, in_header, deals_to_teams = True, False, False
        for depth, frame in enumerate(frames):
            source = self._sources.get(frame.file)
            if source is None:
                certain = False
                continue
            position = source.position(frame.line, frame.column)
            callee = frame.symbol if depth else ""
            scope, spans = self._own_spans(source.outline, position, frame)
            deals_to_teams |= self._deals_to_teams(source.outline, position)
            for span in () if deals_to_teams else spans:
                certain &= span.kind is not Kind.BRANCH and span.start <= scope.first_jump
                # A lambda's instruction may carry the line of a loop around its call.
                is_echo = any(s.statement is span and s.frame.symbol != frame.symbol for s in loops)
                if span.kind is Kind.LOOP and not is_echo:
                    loops.append(LoopSite(frames[:depth], span, callee, frame, certain))
                    scope, in_header = span, span.in_header(position)
                    certain = not in_header
            certain &= position <= scope.first_jump
        return Origin(frames, tuple(loops), in_header, deals_to_teams)

    def _deals_to_teams(self, outline: Span, position: Position) -> bool:
        path = outline.path_to(position) if self._forks and self._is_outlined else []
        return any(span.is_shared_twice and span.in_header(position) for span in path)

    def _own_spans(
        self, outline: Span, position: Position, frame: Frame
    ) -> tuple[Span, list[Span]]:
        """The frame's function, and the spans in it: not those around a lambda or a region."""
        scope, spans = outline, list[Span]()
        outlined = names.is_outlined(frame.symbol)
        for span in outline.path_to(position):
            if span.kind is Kind.FUNCTION or (span.kind is Kind.PARALLEL and outlined):
                if span.kind is Kind.PARALLEL and scope.kind is Kind.PARALLEL and self._forks:
                    break
                scope, spans = span, []
            elif span.kind is Kind.TARGET and (outlined or names.is_target_region(frame.symbol)):
                scope, spans = span, []
            elif span.kind is Kind.PARALLEL and self._forks:
                break
            else:
                spans.append(span)
        return scope, spans
