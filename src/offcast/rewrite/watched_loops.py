"""The loops of a function that its traced copy watches, and what their scalars carry."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import replace
from functools import cached_property

from offcast.binary import names
from offcast.binary.carried.variables import Carried
from offcast.binary.flow import Ending
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.fold.statements import (
    finds_extreme,
    only_chooses_best_index,
    reads_nothing_it_keeps,
)
from offcast.binary.loops import MachineLoop
from offcast.binary.module import Module
from offcast.binary.objects.stack import declares_arrays
from offcast.rewrite.layout import NODE_HEADER_BYTES
from offcast.rewrite.probes import FunctionProbes
from offcast.rewrite.scalars import Scalars
from offcast.rewrite.site_table import (
    FunctionSites,
    LoopEvents,
    WatchedLoop,
    has_wide_passes,
)
from offcast.rewrite.trace_layout import NO_SITE, Flags, Kind, Site, VerdictWords
from offcast.rewrite.x86.accesses import accesses_of
from offcast.rewrite.zones import Zones

_NOT_ANALYSED = Carried(is_understood=False)
_DEEPEST = 15


def _has_whole_entries(loop: SourceLoop) -> bool:
    """Inside an unrolled loop each copy is taken for an entry, which a remainder would belie."""
    if loop.entry_starts or len(loop.copies) == 1 or not has_wide_passes(loop):
        return True
    inside = {block for copy in loop.copies for block in copy.blocks}
    widths = {weight for _, weight in loop.iterations}
    return len(widths) == 1 and all(place in inside for place, _ in loop.iterations)


def depth_bit(loop: SourceLoop) -> int:
    return 1 if loop.parent is None else min(depth_bit(loop.parent) << 1, 1 << _DEEPEST)


class WatchedLoops:
    def __init__(
        self,
        module: Module,
        probes: FunctionProbes,
        hot: Set[SourceLoop],
        sites: FunctionSites,
        scalars: Scalars | None,
    ) -> None:
        self._function = function = probes.function
        self._graph, self._forest = function.graph, function.code.forest
        self._module, self._sites, self._scalars = module, sites, scalars
        self.may_be_checked = scalars is not None
        self.zones = Zones(function)
        self.owners = self.zones.owners
        self._settled: dict[MachineLoop, Carried] = {}  # with the help of the source
        self._watched: dict[SourceLoop, WatchedLoop] = {}
        self.between_copies: defaultdict[int, list[SourceLoop]] = defaultdict(list)
        self.moves: dict[int, WatchedLoop] = {}  # the loops that are one call, by its block
        self.in_zones: defaultdict[int, set[SourceLoop]] = defaultdict(set)
        self.checked: dict[SourceLoop, WatchedLoop] = {}
        self.at: defaultdict[int, LoopEvents] = defaultdict(LoopEvents)
        for loop in (
            loop for loop in function.loops if loop.copies or loop.moving_block is not None
        ):
            is_checked = (
                loop in hot
                and _has_whole_entries(loop)
                and scalars
                and all(scalars.is_small(copy.blocks) for copy in loop.copies)
            )
            self._watch(loop, probes.new_words(len(VerdictWords)), bool(is_checked))

    def entry_site(self, loop: SourceLoop | None) -> int:
        return self._watched[loop].enter if loop else NO_SITE

    def carried(self, loop: MachineLoop | None) -> Carried:
        if not self._scalars:
            return _NOT_ANALYSED
        if not loop:
            is_main = self._function.symbol in ("main", "MAIN__")
            return self._carried_by_remainders if is_main else self._scalars.of(None)
        carried, owner = self._scalars.of(loop), self.owners.get(loop)
        if loop not in self._settled:
            origins = self._function.code.origins
            if carried.choices and all(self._is_searched(loop, ip) for ip, _ in carried.choices):
                carried = replace(carried, left_over=carried.choices[0][0])
            elif carried.choices:
                is_reduction = bool(owner and only_chooses_best_index(origins, owner))
                carried = carried.with_choice(is_reduction)
            if carried.sliding:
                carried = carried.with_sliding(
                    bool(owner and reads_nothing_it_keeps(origins, owner))
                )
            self._settled[loop] = carried
        return self._settled[loop]

    def _is_searched(self, outer: MachineLoop, writer: int) -> bool:
        """Whether it is in an inner loop that looks for a best value."""
        inner = self._forest.innermost[self._function.block_near(writer).index]
        if not inner or inner is outer:
            return False
        return bool(self.carried(inner).reduced) and not self.carried(inner).recurrence

    @cached_property
    def _carried_by_remainders(self) -> Carried:
        """No loop calls the main program, so there only the remainders of its own loops matter."""
        innermost = self._forest.innermost
        blocks = [b for b in self._forest.order if b in self.between_copies and not innermost[b]]
        return self._scalars.outside_loops(blocks) if self._scalars else _NOT_ANALYSED

    def _watch(self, loop: SourceLoop, first_word: int, is_checked: bool) -> None:
        zone = self.zones.of(loop)
        carried = [self.carried(copy) for copy in self._speaking_copies(loop) if is_checked]
        if finds_extreme(self._function.code.origins, loop):
            carried = [replace(copy, recurrence=None, reduced=1) for copy in carried]
        is_carried = not loop.is_work_shared and any(c.recurrence or c.early_exit for c in carried)
        has_arrays = (
            is_checked and loop.site and declares_arrays(self._module, self._function, loop.site)
        )
        site = Site(
            Kind.ENTER,
            Flags.IS_CHECKED * is_checked
            | Flags.IS_CARRIED * is_carried
            | Flags.DECLARES_ARRAYS * bool(has_arrays)
            | Flags.HAS_INNER_LOOPS * any(c.children for c in loop.copies),
            size=self._finest_store(zone.blocks) if is_checked else 0,
            counts_for=depth_bit(loop),
            reduces_for=self._sites.module_index,
            argument=NODE_HEADER_BYTES + 8 * first_word,
        )
        enter = self._sites.add(site, loop.address)
        self._sites.table.loops[enter] = loop
        leave = self._sites.add(Site(Kind.EXIT, loop=enter), loop.address)
        watched = self._watched[loop] = WatchedLoop(enter, leave, first_word, carried)
        if loop.moving_block is not None and not loop.copies:
            self.moves[loop.moving_block] = watched
        for block in zone.blocks:
            self.in_zones[block].add(loop)
        if is_checked:
            self.checked[loop] = watched
            for block in zone.blocks.difference(*(copy.blocks for copy in loop.copies)):
                self.between_copies[block].append(loop)
        for place in zone.exits:
            self.at[place].exits.insert(0, watched)
        for place in zone.entries:
            self.at[place].entries.append(watched)
        for place, width in zone.passes.items():
            iterate = Site(Kind.ITERATE, loop=enter, argument=width)
            self.at[place].iterations.append(self._sites.add(iterate, loop.address))

    def _finest_store(self, blocks: set[int]) -> int:
        ends = (self._graph.blocks[block] for block in blocks)
        if any(end.ending is Ending.CALL and not names.math_call(end.callee) for end in ends):
            return 1
        if self._packs_small_slots(blocks):
            return 1
        work = self._function.code.work(blocks)
        return min(
            [4, *(op.element_bytes or op.store_bytes for _, op, _ in work if op.store_bytes)]
        )

    def _packs_small_slots(self, blocks: set[int]) -> bool:
        """Whether it stores to a flag or a short that shares its word of the frame with another."""
        operations = self._function.code.operations
        small = {
            (i.memory_displacement, bool(access.flags & Flags.WRITES))
            for block in blocks
            for i, op in zip(self._graph.blocks[block].instructions, operations[block], strict=True)
            if op.touches_frame
            for access in accesses_of(i)
            if access.size < 4
        }
        return any(
            is_stored and other != offset and other // 4 == offset // 4
            for offset, is_stored in small
            for other, _ in small
        )

    def _speaking_copies(self, loop: SourceLoop) -> list[MachineLoop]:
        """A scalar copy shows a reduction more plainly than its vector twin."""
        work = self._function.code.work
        scalar = [c for c in loop.copies if not any(op.packed for _, op, _ in work(c.blocks))]
        if not scalar or any(copy.children for copy in loop.copies):
            return loop.copies
        vectors = [copy for copy in loop.copies if copy not in scalar]
        return list(dict.fromkeys(self._plainer_twin(copy, vectors) for copy in scalar))

    def _plainer_twin(self, scalar: MachineLoop, vectors: list[MachineLoop]) -> MachineLoop:
        """GCC keeps a term that neighbouring iterations share, but only in a scalar copy. If a
        vector copy of the same lines keeps nothing, then neither does the source."""

        def lines(copy: MachineLoop) -> set[object]:
            work = self._function.code.work(copy.blocks)
            return {origin.lines for _, op, origin in work if op.flop or op.store_bytes}

        own = self.carried(scalar)
        if not (own.recurrence and own.is_lookback and self._function.code.origins.has_lines):
            return scalar
        plain = (copy for copy in vectors if self.carried(copy).keeps_nothing)
        return next((copy for copy in plain if lines(copy) >= lines(scalar)), scalar)
