"""Works out which places count a source loop's iterations and entries."""

from offcast.binary.flow import Ending
from offcast.binary.fold.code import FunctionCode, Selector
from offcast.binary.fold.labels import Labels
from offcast.binary.fold.passes import (
    handovers,
    iteration_places,
    repeated_bodies,
    unfinished_passes,
)
from offcast.binary.fold.source_loop import FUNCTION_ENTRY, SourceLoop, Term
from offcast.binary.fold.weighing import Weighing
from offcast.binary.fold.widths import nest_unrolling
from offcast.binary.loops import MachineLoop


class Counting:
    """Handles a loop once for each machine loop that holds copies of it: its *level*."""

    def __init__(self, code: FunctionCode, labels: Labels) -> None:
        self._code = code
        self._labels = labels
        # How many iterations of enclosing loops each pass runs at once, its own included.
        self._widths: dict[MachineLoop | None, int] = {None: 1}
        self._unrolled_nests: set[MachineLoop] = set()
        self._level_blocks: dict[MachineLoop | None, list[int]] = {}
        for block in code.forest.order:
            level = labels.level_of(code.forest.innermost[block])
            self._level_blocks.setdefault(level, []).append(block)
        # The straight-line blocks that run iterations of a loop, and its instructions there.
        self.remainders: dict[int, list[tuple[SourceLoop, Selector]]] = {}
        for loop in labels.loops:
            levels: dict[MachineLoop | None, list[MachineLoop]] = {}
            for copy in loop.copies:
                levels.setdefault(labels.level_of(copy.parent), []).append(copy)
            for level, copies in levels.items():
                self._count(loop, level, copies)
            if self._unrolled_nests.intersection(levels):
                loop.entry_starts.clear()  # one pass of the level holds several entries
                loop.entries.clear()

    def _count(
        self, loop: SourceLoop, level: MachineLoop | None, copies: list[MachineLoop]
    ) -> None:
        code, jam = self._code, self._widths[level]
        weighing = Weighing(code, loop, copies, self._level_blocks.get(level, []))
        terms = [
            Term(stretch[0], weight) for stretch, weight in weighing.straight.items() if weight
        ]
        remainder_blocks = {block for stretch in weighing.straight for block in stretch}
        for block in remainder_blocks:
            self.remainders.setdefault(block, []).append((loop, weighing.selects))
        for copy, width in weighing.widths.items():
            is_unrolled = width > 1 and nest_unrolling(code, loop, copy) > 1
            self._widths[copy] = jam * (1 if is_unrolled else width)
            if is_unrolled:
                self._unrolled_nests.add(copy)
            loop.has_computed_exit |= code.values(copy).has_computed_exit
            loop.may_be_cut_short |= self._may_be_cut_short(copy)
            loop.is_restructured |= jam > 1 or (width > 1 and bool(copy.children))
            loop.is_approximate |= width > 1 and not loop.frames
            loop.repeats += map(code.graph.edge_place, copy.back_edges)
            if copy in weighing.distributed:
                loop.is_restructured = True
            elif bodies := repeated_bodies(code, loop, copy):
                terms += [Term(block, 1) for block in bodies]
            else:
                terms += [Term(place, width) for place in iteration_places(code, loop, copy)]
                terms += unfinished_passes(code, copy, width)
                if max(weighing.widths.values()) == 1:
                    terms += [Term(place, -1) for place in handovers(code, loop, copy, copies)]
        loop.iterations += [Term(place, weight * jam) for place, weight in terms]
        loop.entry_iterations += terms
        self._count_entries(loop, level, copies, remainder_blocks, jam)

    def _may_be_cut_short(self, copy: MachineLoop) -> bool:
        code = self._code
        return len(copy.exiting) > 1 or any(
            code.graph.blocks[b].ending is Ending.CALL and not code.operations[b][-1].name
            for b in copy.blocks
        )

    def _ways_into(self, zone: set[int], level: MachineLoop | None) -> list[int]:
        """Coming round the level's back edge is a new entry, even from within the zone."""
        graph = self._code.graph
        return [FUNCTION_ENTRY] * (0 in zone) + [
            graph.edge_place(edge)
            for block in sorted(zone)
            for edge in graph.blocks[block].in_edges
            if graph.edges[edge].source not in zone or (level and edge in level.back_edges)
        ]

    def _count_entries(
        self,
        loop: SourceLoop,
        level: MachineLoop | None,
        copies: list[MachineLoop],
        straight: set[int],
        jam: int,
    ) -> None:
        forest = self._code.forest
        zone = set(straight)
        for copy in copies:
            while copy.parent and copy.parent is not level:
                copy = copy.parent  # a chunk loop
            zone |= copy.blocks
        if len(copies) > 1 or straight:
            zone = forest.reachable(zone, level, forward=True) & forest.reachable(
                zone, level, forward=False
            )
        starts = [Term(place, jam) for place in self._ways_into(zone, level)]
        loop.entry_starts += starts
        guarded = self._with_guards(loop, zone, level)
        entries = [Term(place, jam) for place in self._ways_into(guarded, level)]
        loop.entries += entries

        parent = loop.parent
        if parent and parent.copies and (level is None or self._labels.of[level] is not parent):
            # Outside every machine copy of its parent, it stands for an iteration peeled from that.
            if loop is next((child for child in parent.children if child.follows_parent), None):
                parent.iterations += entries
                parent.entry_starts.clear()
        elif parent and not parent.copies and len(copies) > 1:
            loop.entry_starts.clear()  # the zone spans several entries of an unrolled parent
            loop.entries.clear()

    def _with_guards(self, loop: SourceLoop, zone: set[int], level: MachineLoop | None) -> set[int]:
        """Adds the tests that skip an entry with no iterations."""
        code, zone, rank = self._code, set(zone), self._code.forest.rank
        for index in reversed(self._level_blocks.get(level, []) if loop.site else []):
            block = code.graph.blocks[index]
            if index in zone or not any(
                s in zone and rank[s] > rank[index] for s in block.successors
            ):
                continue
            origin = code.origins.of[index][-1] if block.ending is Ending.BRANCH else None
            if (origin and origin.in_header and origin.loops == loop.sites) or zone.issuperset(
                block.successors
            ):
                zone.add(index)
        return zone
