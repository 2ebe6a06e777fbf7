"""A function's control-flow graph."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from iced_x86 import Instruction

from offcast.binary.frames import CodeRange

OUTSIDE = -1


class Ending(Enum):
    FALL = auto()  # the last instruction is an ordinary one
    JUMP = auto()
    BRANCH = auto()
    CALL = auto()
    RETURN = auto()
    DISPATCH = auto()  # an indirect jump, which goes on to a hub
    HUB = auto()  # no instructions: joins the jumps that share a table to its targets
    TAIL_CALL = auto()
    TRAP = auto()


class Way(Enum):
    FALL = auto()
    TAKEN = auto()
    RETURNED = auto()  # from a call to the instruction after it
    TO_HUB = auto()
    FROM_HUB = auto()


class Edge(NamedTuple):
    source: int
    target: int  # OUTSIDE for a tail call, or a target that no table lists
    way: Way


@dataclass(slots=True, eq=False)
class Block:
    index: int
    address: int
    instructions: list[Instruction]
    ending: Ending
    target: int | None = None  # of a direct jump or call
    callee: str | None = None  # the name of what is called, or jumped to outside the function
    is_import: bool = False
    out_edges: list[int] = field(default_factory=list)
    in_edges: list[int] = field(default_factory=list)
    # These two also link a call with the landing pad that catches its exceptions.
    successors: list[int] = field(default_factory=list)
    predecessors: list[int] = field(default_factory=list)


@dataclass(eq=False)
class FlowGraph:
    """Block 0 is the entry. Counts are kept by *place*: the blocks, then the edges."""

    parts: list[CodeRange]
    blocks: list[Block]
    edges: list[Edge]
    landing_pads: list[int]
    # Where control may arrive in the original code, blocks that were never reached included.
    arrival_addresses: set[int]
    problem: str | None  # why the graph may be wrong
    # Beside its square root instruction a compiler keeps a call, for a negative argument. These
    # blocks make it, with every register saved, and say nothing about the loop around them.
    errno_paths: set[int]

    @property
    def entry(self) -> int:
        return self.parts[0].start

    @property
    def place_count(self) -> int:
        return len(self.blocks) + len(self.edges)

    def edge_place(self, edge: int) -> int:
        return len(self.blocks) + edge
