"""The places of a function where an entry of a source loop begins, iterates and ends."""

from typing import NamedTuple

from offcast.binary import names
from offcast.binary.flow import Ending
from offcast.binary.fold.source_loop import FUNCTION_ENTRY, SourceLoop
from offcast.binary.function import Function
from offcast.binary.loops import MachineLoop


class Zone(NamedTuple):
    blocks: set[int]  # its copies, its remainders, and the ways between
    entries: list[int]
    exits: list[int]
    passes: dict[int, int]  # where one begins, and the source's iterations in it


def call_place(block: int) -> int:
    """The place just before the call or the return that ends the block."""
    return FUNCTION_ENTRY - 1 - block


class Zones:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._graph, self._forest = function.graph, function.code.forest
        self.owners = {copy: loop for loop in function.loops for copy in loop.copies}

    def of(self, loop: SourceLoop) -> Zone:
        if loop.moving_block is not None and not loop.copies:
            # Its reads and its writes are taken for two passes, so that an overlap shows.
            place = call_place(loop.moving_block)
            return Zone(set(), [place], [], {place: 0})
        graph, blocks = self._graph, self._blocks(loop)
        restarts = {edge for level in loop.levels.values() if level for edge in level.back_edges}
        for part in (part for parts in loop.rounds.values() for part in parts):
            ways_in = (edge for block in part for edge in graph.blocks[block].in_edges)
            restarts.update(edge for edge in ways_in if graph.edges[edge].source not in part)
        zone = Zone(blocks, [FUNCTION_ENTRY] * (0 in blocks), [], {})
        for block in blocks:
            out = graph.blocks[block].out_edges
            leaving = [e for e in out if graph.edges[e].target not in blocks or e in restarts]
            returns = graph.blocks[block].ending is Ending.RETURN
            if returns or (len(leaving) == len(out) and self._ends_in_others_call(block, loop)):
                zone.exits.append(call_place(block))
            else:
                zone.exits.extend(map(graph.edge_place, leaving))
            for edge in graph.blocks[block].in_edges:
                if graph.edges[edge].source not in blocks or edge in restarts:
                    zone.entries.append(graph.edge_place(edge))
        outside = blocks.difference(*(copy.blocks for copy in loop.copies))
        zone.passes.update((p, max(1, weight)) for p, weight in loop.iterations if p in outside)
        for copy in loop.copies:
            zone.passes.update(dict.fromkeys(self._pass_starts(copy), _width(loop, copy)))
        return zone

    def _ends_in_others_call(self, index: int, loop: SourceLoop) -> bool:
        """A remainder may share its block with the code that follows the loop."""
        block = self._graph.blocks[index]
        if block.ending not in (Ending.CALL, Ending.TAIL_CALL) or any(
            index in c.blocks for c in loop.copies
        ):
            return False
        owner = self._function.owners[index][-1]
        while owner and owner is not loop:
            owner = owner.parent
        return owner is None and not names.math_call(block.callee)

    def _pass_starts(self, copy: MachineLoop) -> list[int]:
        """The places just past the loop's test. A cut elsewhere would put the end of one
        iteration together with the start of the next, and hide what flows between them."""
        graph = self._graph
        tests = [block for block in copy.own_blocks if block in copy.exiting]
        edges = set(copy.back_edges)
        if tests and set(self._forest.latches(copy)).isdisjoint(tests) and tests[0] in copy.spine:
            edges = {
                e for e in graph.blocks[tests[0]].out_edges if graph.edges[e].target in copy.blocks
            }
        if tests[:1] != [copy.header] or edges == copy.back_edges:
            edges.update(self._forest.entry_edges(copy))
        if edges == set(graph.blocks[copy.header].in_edges):
            return [copy.header]
        return [graph.edge_place(edge) for edge in edges]

    def _blocks(self, loop: SourceLoop) -> set[int]:
        if not loop.entry_starts:  # its copies run several entries of an unrolled parent
            return {block for copy in loop.copies for block in copy.blocks}
        zone = {block for parts in loop.rounds.values() for part in parts for block in part}
        straight = {place for place, _ in loop.iterations if 0 <= place < len(self._graph.blocks)}
        straight -= zone
        levels = set(loop.levels.values())
        for level in levels - loop.rounds.keys():
            seeds = {block for block in straight if level is None or block in level.blocks}
            # An iteration that the loop around it leaves over is an entry of its own.
            for inner in filter(None, levels - {level}):
                if level is None or inner.header in level.blocks:
                    seeds -= inner.blocks
            for copy in (copy for copy in loop.copies if loop.levels[copy] is level):
                seeds |= copy.outermost_in(level).blocks
            zone |= self._forest.between(seeds, level)
        return zone


def _width(loop: SourceLoop, copy: MachineLoop) -> int:
    weights = {place: weight for place, weight in loop.iterations if place in copy.blocks}
    return max(1, sum(weights.get(block, 0) for block in copy.spine), *weights.values())
