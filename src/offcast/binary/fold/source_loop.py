"""A source loop, and how to get its figures from the counts of a function's places."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from offcast.binary.debug_info import Frame
from offcast.binary.fold.origins import LoopSite
from offcast.binary.loops import MachineLoop
from offcast.binary.source.outline import Span

FUNCTION_ENTRY = -1  # as a place: the calls of the function


class Term(NamedTuple):
    place: int
    weight: int


class BlockMove(NamedTuple):
    """A call of memcpy or memset that stands for a whole loop."""

    instruction: tuple[int, int]  # its block and position
    element_bytes: int


@dataclass(eq=False)
class SourceLoop:
    index: int
    parent: "SourceLoop | None"
    # None for a loop with no statement that we can read: from a macro, a goto, a system header
    # or Fortran's array syntax, or in code without sources.
    site: LoopSite | None
    frames: tuple[Frame, ...]  # its inlined callers, then the loop's own line
    address: int
    copies: list[MachineLoop] = field(default_factory=list)  # none if it was fully unrolled
    children: list["SourceLoop"] = field(default_factory=list)
    levels: dict[MachineLoop, MachineLoop | None] = field(default_factory=dict)  # of each copy
    # The blocks of each entry, in a level whose passes hold several.
    rounds: dict[MachineLoop | None, list[set[int]]] = field(default_factory=dict)

    iterations: list[Term] = field(default_factory=list)
    entries: list[Term] = field(default_factory=list)
    moving_block: int | None = None  # that ends in the memcpy or memset which is all of the loop
    block_move: BlockMove | None = None
    repeats: list[int] = field(default_factory=list)  # the places of its back edges
    # For the least and most iterations in one entry: where an entry starts, and what it adds.
    entry_starts: list[Term] = field(default_factory=list)
    entry_iterations: list[Term] = field(default_factory=list)

    is_work_shared: bool = False
    is_restructured: bool = False  # jammed, distributed or vectorised from the outside
    is_approximate: bool = False
    is_independent: bool = False  # by what the compiler made of it, which is no loop to watch
    has_computed_exit: bool = False
    may_be_cut_short: bool = False  # by a second exit, or by a callee that does not return

    @property
    def statement(self) -> Span | None:
        return self.site.statement if self.site else None

    @cached_property
    def sites(self) -> tuple[LoopSite, ...]:
        """Its own statement and those around it, outermost first."""
        return (self.parent.sites if self.parent else ()) + ((self.site,) if self.site else ())

    @property
    def follows_parent(self) -> bool:
        """Whether the source starts it exactly once for each iteration of `parent`, or call."""
        return bool(self.site and self.site.unconditional and (not self.parent or self.parent.site))

    @property
    def fixed_trips(self) -> int | None:
        span = self.statement
        return span.bounds.trips if span and span.bounds and not span.leaves_early else None
