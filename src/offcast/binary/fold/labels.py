"""Decides which source loop each machine loop is a copy of.

Line tables are noisy: a compiler's own instructions inherit the line of whatever came before.
So the nest leads, and lines vote."""

from collections import Counter
from collections.abc import Hashable

from offcast.binary import names
from offcast.binary.flow import Ending
from offcast.binary.fold.code import FunctionCode
from offcast.binary.fold.origins import NOWHERE, LoopSite, Origin
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.loops import MachineLoop
from offcast.binary.x86.induction import flag_setter


class Labels:
    def __init__(self, code: FunctionCode) -> None:
        self._code = code
        self._by_key: dict[tuple[SourceLoop | None, Hashable], SourceLoop] = {}
        self.loops: list[SourceLoop] = []  # a parent before its children
        self.of: dict[MachineLoop, SourceLoop] = {}
        # Loops that OpenMP adds to run a loop's chunks. They stand for no iterations.
        self.chunk_loops: set[MachineLoop] = set()
        rank = code.forest.rank
        for loop in sorted(code.forest.loops, key=lambda loop: (loop.depth, rank[loop.header])):
            self._label(loop)

    def level_of(self, loop: MachineLoop | None) -> MachineLoop | None:
        """The innermost machine loop, from `loop` outwards, that stands for a source loop."""
        while loop in self.chunk_loops and loop:
            loop = loop.parent
        return loop

    def loop_for(
        self, parent: SourceLoop | None, sites: tuple[LoopSite, ...], address: int
    ) -> SourceLoop:
        """The loop at the end of `sites`, which continue the path from `parent` inwards."""
        for site in sites:
            frames = (*site.callers, site.frame._replace(line=site.statement.line, column=0))
            parent = self._get(parent, site, SourceLoop(0, parent, site, frames, address))
            parent.is_work_shared = site.statement.is_work_shared
        assert parent
        return parent

    def _get(self, parent: SourceLoop | None, key: Hashable, fresh: SourceLoop) -> SourceLoop:
        if (parent, key) not in self._by_key:
            fresh.index = len(self.loops)
            self._by_key[parent, key] = fresh
            self.loops.append(fresh)
            if parent:
                parent.children.append(fresh)
        return self._by_key[parent, key]

    def _label(self, loop: MachineLoop) -> None:
        level = self.level_of(loop.parent)
        parent = self.of[level] if level else None
        address = self._code.graph.blocks[loop.header].address
        control = self._control_origins(loop)
        label: SourceLoop | None = None
        if loop.parent in self.chunk_loops and loop.parent:
            label = self.of.get(loop.parent)
        if label is None and (sites := self._vote(loop, control, parent.sites if parent else ())):
            label = self.loop_for(parent, sites, address)
        if self._runs_chunks(loop, label):
            self.chunk_loops.add(loop)
            if label and label.is_work_shared:
                self.of[loop] = label
            return
        if label is None and parent and self._is_second_cycle(control, parent):
            label = parent
        if label is None:
            label = self._unwritten_loop(loop, control, parent, address)
        self.of[loop] = label
        label.copies.append(loop)

    def _control_origins(self, loop: MachineLoop) -> list[Origin]:
        """Of the branches that repeat or end the loop, their tests, and its counters' steps."""
        code = self._code
        updates = {ip for value in code.values[loop].inductions for ip in value.updates}
        origins = []
        for index in dict.fromkeys([*loop.latches, *loop.exiting, *loop.spine]):
            if code.forest.innermost[index] is not loop:
                continue
            block = code.graph.blocks[index]
            wanted = set(updates)
            if block.instructions and (index in loop.latches or index in loop.exiting):
                setter = flag_setter(block) if block.ending is Ending.BRANCH else None
                wanted |= {block.instructions[-1].ip, setter.ip if setter else 0}
            pairs = zip(block.instructions, code.origins.of[index], strict=True)
            origins += [origin for i, origin in pairs if i.ip in wanted and origin.frames][::-1]
        return origins

    def _vote(
        self, loop: MachineLoop, control: list[Origin], outer: tuple[LoopSite, ...]
    ) -> tuple[LoopSite, ...]:
        """The path from the statements in `outer` to the one that `loop` implements."""
        if not control and not self._code.origins.rows:
            return ()
        origins = Counter(
            o for block in loop.blocks for o in self._code.origins.of[block] if o.frames
        )
        inside: Counter[tuple[LoopSite, ...]] = Counter()
        for origin, count in origins.items():
            if origin.loops[: len(outer)] == outer:
                for depth in range(len(outer) + 1, len(origin.loops) + 1):
                    inside[origin.loops[:depth]] += count
        total, height = origins.total(), loop.height
        in_header = Counter(origin.loops for origin in control if origin.in_header)
        controlled = {o.loops[:depth] for o in control for depth in range(len(o.loops) + 1)}
        candidates = [
            path
            for path, count in inside.items()
            if (2 * count >= total and (path in controlled or not height or not control))
            or (in_header[path] and 4 * count >= total)
        ]
        deep_enough = [path for path in candidates if path[-1].statement.height >= height]

        def merit(path: tuple[LoopSite, ...]) -> tuple[int, bool, int]:
            holds_all = 10 * inside[path] >= 9 * total
            return in_header[path], holds_all, -len(path) if height or not holds_all else len(path)

        return max(deep_enough or candidates, key=merit, default=outer)[len(outer) :]

    def _runs_chunks(self, loop: MachineLoop, label: SourceLoop | None) -> bool:
        if not loop.children:
            return False
        blocks = self._code.graph.blocks
        if any(names.fetches_openmp_chunk(blocks[index].callee) for index in loop.own_blocks):
            return True
        span = label.statement if label else None
        return bool(span and span.runs_as_nest and loop.height > span.height)

    @staticmethod
    def _is_second_cycle(control: list[Origin], parent: SourceLoop) -> bool:
        """A `continue` can become an inner cycle through the same loop's header."""
        in_header = [o for o in control if o.in_header and o.loops == parent.sites]
        return bool(parent.site) and 2 * len(in_header) > len(control)

    def _unwritten_loop(
        self, loop: MachineLoop, control: list[Origin], parent: SourceLoop | None, address: int
    ) -> SourceLoop:
        code = self._code
        origins = control or [o for _, _, o in code.work(sorted(loop.blocks)) if o.frames]
        lines = Counter(origin.lines for origin in origins)
        origin = max(origins, key=lambda origin: lines[origin.lines], default=NOWHERE)
        fresh = SourceLoop(0, parent, None, origin.frames, address)
        fresh.is_work_shared = (
            parent is None
            and any(names.shares_openmp_work(block.callee) for block in code.graph.blocks)
            and not origin.loops
            and loop.parent in (None, *self.chunk_loops)
        )
        if not origin.frames and (main := self._vector_loop_before(loop, parent)):
            return main
        return self._get(parent, origin.lines or address, fresh)

    def _vector_loop_before(
        self, loop: MachineLoop, parent: SourceLoop | None
    ) -> SourceLoop | None:
        """Without lines, a remainder loop is known by doing a fraction of its neighbour's work."""
        code = self._code
        siblings = parent.children if parent else [s for s in self.loops if not s.parent]
        if loop.children or not siblings or not siblings[-1].copies:
            return None
        main = siblings[-1].copies[0]
        if main.children or main.parent is not loop.parent:
            return None
        wide, narrow = (code.amounts(copy.spine, lambda _: True) for copy in (main, loop))
        ratios = {wide[m] / narrow[m] if narrow[m] else 0 for m in {*wide, *narrow} - {"loads"}}
        ratio = ratios.pop() if len(ratios) == 1 else 0
        is_fraction = ratio in (2, 4, 8, 16, 32, 64, 128, 256) and len(siblings[-1].copies) < 3
        return siblings[-1] if is_fraction else None
