"""What the traced copy of a function reports: its loops, accesses and calls."""

from collections.abc import Sequence, Set

import numpy as np
from iced_x86 import Instruction
from numpy.typing import NDArray

from offcast.binary import names
from offcast.binary.flow import Block
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.fold.statements import allocates_by_itself
from offcast.binary.loops import MachineLoop
from offcast.binary.module import Module
from offcast.binary.x86.induction import Induction
from offcast.rewrite.access_sites import AccessSites
from offcast.rewrite.even_loops import EvenLoop, find_even_loop
from offcast.rewrite.probes import FunctionProbes
from offcast.rewrite.regular_start import start_speaks_for_rest
from offcast.rewrite.scalars import Scalars
from offcast.rewrite.site_table import FunctionSites, SiteTable
from offcast.rewrite.trace_layout import Flags, Kind, Site
from offcast.rewrite.watched_loops import WatchedLoops

_WORTH_FOLDING = 6  # trips; the checker takes fewer more quickly one by one


class FunctionTracing:
    def __init__(
        self,
        module: Module,
        probes: FunctionProbes,
        hot: Set[SourceLoop],
        table: SiteTable,
        indexes: tuple[int, int],
        scalars: Scalars | None,
    ) -> None:
        """`indexes` are those of the function and of its module in the plan. A function
        has `scalars` if it holds a loop of `hot`, or such a loop may call it."""
        self.function = function = probes.function
        self._graph, self._forest = function.graph, function.code.forest
        self.module = module
        self._flow, self._sites = probes.flow, FunctionSites(table, function, *indexes)
        self.loops = WatchedLoops(module, probes, hot, self._sites, scalars)
        self.accesses = AccessSites(module, self._sites, self.loops)
        self.pass_words: dict[int, int] = {}  # by block: its runs in the traced copy, if wanted
        self.called = self._sites.add(Site(Kind.CALLED), self._graph.entry)

    def start_speaks_for_rest(
        self, loop: SourceLoop, node: NDArray[np.int64], words: Sequence[int]
    ) -> bool:
        """For a verdict from the start of an entry, and the counts of its calling context."""
        counts = self._flow.solve(node[: len(self._flow.counted), None])[:, 0]
        blocks = [self._graph.blocks[b] for b in self.loops.zones.of(loop).blocks if counts[b]]
        evens = (self.even_loop(block) for block in blocks)
        rough = {index for even in evens if even and even.is_rough for index in even.loop.blocks}
        never_run = [
            self._graph.blocks[b] for b in rough - self._graph.errno_paths if not counts[b]
        ]
        copies = [self.loops.carried(copy) for copy in loop.copies]
        return start_speaks_for_rest(
            self.module,
            self.function,
            loop.site,
            blocks,
            never_run,
            copies,
            self.accesses.due_in_start,
            words,
        )

    def call_site(self, block: Block) -> int | None:
        """None for a callee that is known to touch nothing but its arguments."""
        kind = (
            names.callee_kind(block.callee)
            if block.is_import or names.math_call(block.callee)
            else "unknown"
        )
        origins = self.function.code.origins
        if block.callee in ("malloc", "free") and allocates_by_itself(
            origins, origins.of[block.index][-1]
        ):
            return None
        site = {
            "pure": None,
            "critical-begin": Site(Kind.CRITICAL_BEGIN),
            "critical-end": Site(Kind.CRITICAL_END),
            "state": Site(Kind.CALL, Flags.HAS_STATE),
            "unknown": Site(Kind.CALL, Flags.MAY_BE_OWN * (not block.is_import)),
        }[kind]
        return site and self._sites.add(site, block.instructions[-1].ip, block.callee)

    def state_site(self, instruction: Instruction, what: str) -> int:
        return self._sites.add(Site(Kind.CALL, Flags.HAS_STATE), instruction.ip, what)

    def even_loop(self, header: Block) -> EvenLoop | None:
        """The innermost loop that begins here, if its accesses move evenly."""
        loop = self._forest.innermost[header.index]
        if not loop or loop.header != header.index:
            return None
        owner = self.loops.owners.get(loop)
        if owner and (owner.fixed_trips or _WORTH_FOLDING) < _WORTH_FOLDING:
            return None
        even = find_even_loop(self.function.code, loop, self.loops.at, self.accesses.touched_by)
        return None if even and even.is_rough and not self.loops.may_be_checked else even

    def repeat_site(self, loop: MachineLoop, counter: Induction, accesses: int) -> int:
        owner, events = self.loops.owners.get(loop), self.loops.at.get(loop.header)
        site = Site(
            Kind.REPEAT,
            Flags.WIDE_INDEXES * (counter.bits == 64),
            lanes=not set(loop.exiting) <= set(self._forest.latches(loop)),
            size=accesses + (len(events.iterations) if events else 0),
            loop=self.loops.entry_site(owner),
            argument=counter.step or 1,
        )
        return self._sites.add(site, self._graph.blocks[loop.header].address)
