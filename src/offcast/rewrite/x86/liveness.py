"""Which registers and flags a probe may overwrite."""

from iced_x86 import FlowControl

from offcast.binary.flow import OUTSIDE, Ending, FlowGraph, Way
from offcast.binary.x86.registers import ALL_FLAGS, RSP, flag_effects, register_effects

_LOOK_AHEAD = 8


class Liveness:
    """The calling convention frees the flags at calls and returns. It frees no register: GCC
    keeps values in any that it knows the callee leaves alone."""

    def __init__(self, graph: FlowGraph) -> None:
        self._graph = graph
        self._dead_registers: dict[tuple[int, int], list[int]] = {}
        effects = [self._flag_effects(block.index, 0) for block in graph.blocks]
        self._live_flags = [read for read, _ in effects]
        pending = [block.index for block in graph.blocks if self._live_flags[block.index]]
        while pending:
            block = graph.blocks[pending.pop()]
            for source, _, way in (graph.edges[edge] for edge in block.in_edges):
                passing = (
                    self._live_flags[block.index] & ~effects[source][1] & ~self._live_flags[source]
                )
                if passing and way is not Way.RETURNED:
                    self._live_flags[source] |= passing
                    pending.append(source)

    def has_live_flags(self, block: int, position: int = 0) -> bool:
        if block == OUTSIDE:
            return False
        if not position:
            return bool(self._live_flags[block])
        live, replaced = self._flag_effects(block, position)
        if self._graph.blocks[block].ending is not Ending.CALL:
            for successor in self._graph.blocks[block].successors:
                live |= self._live_flags[successor] & ~replaced
        return bool(live)

    def dead_registers(self, block: int, position: int = 0) -> list[int]:
        """Some registers that the block overwrites before it reads them."""
        if block == OUTSIDE:
            return []
        if (block, position) not in self._dead_registers:
            needed, dead = 1 << RSP, list[int]()
            for i in self._graph.blocks[block].instructions[position : position + _LOOK_AHEAD]:
                if i.flow_control != FlowControl.NEXT or len(dead) > 2:
                    break
                read, written = register_effects(i)
                if fresh := written & ~needed & ~read:
                    dead.append(fresh.bit_length() - 1)
                needed |= read | written
            self._dead_registers[block, position] = dead
        return self._dead_registers[block, position]

    def _flag_effects(self, block: int, position: int) -> tuple[int, int]:
        live = replaced = 0
        for instruction in self._graph.blocks[block].instructions[position:]:
            read, written = flag_effects(instruction)
            live |= read & ~replaced
            replaced |= written
            if replaced == ALL_FLAGS:
                break
        return live, replaced
