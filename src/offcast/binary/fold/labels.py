"""Decides which source loop each machine loop is a copy of.

Line tables are noisy: a compiler's own instructions inherit the line of whatever came before.
So the nest leads, and lines vote."""

from collections import Counter
from collections.abc import Hashable
from functools import cached_property

from offcast.binary import names
from offcast.binary.flow import Ending
from offcast.binary.fold.code import FunctionCode, everything
from offcast.binary.fold.origins import NOWHERE, LoopSite, Origin
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.loops import MachineLoop
from offcast.binary.x86.induction import flag_setter

_LONGEST_RETRY_LOOP = 16
_OFTEN_UNROLLED = 33  # a loop of fewer iterations


class Labels:
    def __init__(self, code: FunctionCode) -> None:
        self._code = code
        self._by_key: dict[tuple[SourceLoop | None, Hashable], SourceLoop] = {}
        self.loops: list[SourceLoop] = []  # a parent before its children
        self.of: dict[MachineLoop, SourceLoop] = {}
        # Loops that OpenMP adds to run a loop's chunks. They stand for no iterations.
        self.chunk_loops: set[MachineLoop] = set()
        for loop in [loop for loop in code.forest.loops if self._retries_atomic(loop)]:
            code.forest.dissolve(loop, repeats_parent=False)
        self._label_all([loop for loop in code.forest.loops if loop.parent is None])

    def level_of(self, loop: MachineLoop | None) -> MachineLoop | None:
        """The innermost machine loop, from `loop` outwards, that stands for a source loop."""
        while loop and loop in self.chunk_loops:
            loop = loop.parent
        return loop

    def level_around(self, copy: MachineLoop) -> MachineLoop | None:
        """The machine loop in each pass of which `copy` is entered anew."""
        level = copy.parent
        while level in self.chunk_loops and self.of.get(level, self.of[copy]) is self.of[copy]:
            level = level.parent
        return level

    def loop_for(
        self, parent: SourceLoop | None, sites: tuple[LoopSite, ...], address: int
    ) -> SourceLoop:
        """The loop at the end of `sites`, which continue the path from `parent` inwards."""
        for site in sites:
            frames = (*site.callers, site.frame._replace(line=site.statement.line, column=0))
            parent = self._get(parent, site, SourceLoop(0, parent, site, frames, address))
            parent.is_work_shared = self.is_work_shared(site)
        assert parent
        return parent

    def loop_for_assignment(
        self, parent: SourceLoop | None, origin: Origin, address: int
    ) -> SourceLoop:
        """For an assignment to a Fortran array that has become a call of memcpy or memset."""
        frames = self._code.origins.statement_frames(origin)
        return self._get(parent, ("move", address), SourceLoop(0, parent, None, frames, address))

    def is_work_shared(self, site: LoopSite) -> bool:
        """A directive means nothing in a build without OpenMP."""
        return site.statement.is_work_shared and self._uses_openmp

    @cached_property
    def _uses_openmp(self) -> bool:
        return any(names.shares_openmp_work(b.callee) for b in self._code.graph.blocks) or any(
            names.is_outlined(frame.symbol)
            for origin in self._code.origins.distinct
            for frame in origin.frames
        )

    def _get(self, parent: SourceLoop | None, key: Hashable, fresh: SourceLoop) -> SourceLoop:
        if (parent, key) not in self._by_key:
            fresh.index = len(self.loops)
            self._by_key[parent, key] = fresh
            self.loops.append(fresh)
            if parent:
                parent.children.append(fresh)
        return self._by_key[parent, key]

    def _retries_atomic(self, loop: MachineLoop) -> bool:
        """A compare-and-swap loop is one update in the source."""
        operations = [op for block in loop.blocks for op in self._code.operations[block]]
        is_short = len(loop.blocks) <= 2 and len(operations) <= _LONGEST_RETRY_LOOP
        if not any(op.atomic and not op.name for op in operations):
            return False
        # Unoptimised, that of a reduction is longer, but has only its directive's line.
        origins = (o for block in loop.blocks for o in self._code.origins.of[block] if o.frames)
        return is_short or (
            not loop.children
            and self._code.origins.has_lines
            and all(origin.in_header for origin in origins)
        )

    def _label_all(self, pending: list[MachineLoop]) -> None:
        rank = self._code.forest.rank
        while pending:
            pending.sort(key=lambda loop: rank[loop.header])
            for loop in pending:
                self._label(loop)
            pending = [child for loop in pending for child in loop.children]

    def _label(self, loop: MachineLoop) -> None:
        level = self.level_of(loop.parent)
        parent = self.of[level] if level else None
        address = self._code.graph.blocks[loop.header].address
        control = self._control_origins(loop)
        if self._runs_teams(loop, control):
            self._add_chunk_loop(loop, None)
            return
        label = (
            self.of.get(loop.parent) if loop.parent and loop.parent in self.chunk_loops else None
        )
        if label is None:
            sites = self._vote(loop, control, parent.sites if parent else ())
            label = self.loop_for(parent, sites, address) if sites else None
            if label and self._is_library_loop_in(loop, control, label):
                parent, label = label, None
        elif self._is_in_peeled_iteration(loop, label):
            label = self.loop_for(label, self._vote(loop, control, label.sites), address)
        if self._fetches_chunks(loop):
            while label and not label.is_work_shared and label.parent is not parent:
                label = label.parent
            self._add_chunk_loop(loop, label)
            return
        while label and (
            twin := next((c for c in loop.children if self._is_second_cycle(c, label)), None)
        ):
            self._code.forest.dissolve(twin, repeats_parent=True)
        span = label.statement if label else None
        if label and span and span.runs_as_nest and loop.height > self._height(label.sites):
            self._add_chunk_loop(loop, label)
            return
        self.of[loop] = label or self._unwritten_loop(loop, control, parent, address)
        self.of[loop].copies.append(loop)
        if label and self._has_threaded_tests(loop, label):
            self._code.forest.start_after_tests(loop)

    def _is_library_loop_in(
        self, loop: MachineLoop, control: list[Origin], outer: SourceLoop
    ) -> bool:
        """Whether its tests and its results all come from one inlined call of a system header's
        function, such as `std::transform`, in the body of a counted loop."""
        depth = len(outer.frames)
        work = self._code.work(loop.blocks)
        results = [
            o
            for _, op, o in work
            if o.frames and (op.flop or op.store_bytes) and not op.touches_frame
        ]
        if not (control and results and outer.statement and outer.statement.bounds):
            return False
        origins = [*control, *results]
        return (
            all(
                o.loops == outer.sites and not o.in_header and len(o.frames) > depth
                for o in control
            )
            and all(
                len(o.frames) > depth and names.is_system_source(o.frames[depth].file)
                for o in origins
            )
            and len({(o.lines[:depth], o.frames[depth].symbol) for o in origins}) == 1
        )

    def _is_in_peeled_iteration(self, loop: MachineLoop, outer: SourceLoop) -> bool:
        """In a chunk loop, whether it does an inner loop's work beside a whole nest."""
        depth = len(outer.sites)
        return bool(loop.parent and loop.height < loop.parent.height - 1) and any(
            len(origin.loops) > depth and not origin.in_header
            for _, _, origin in self._code.work(loop.blocks)
        )

    def _has_threaded_tests(self, loop: MachineLoop, label: SourceLoop) -> bool:
        """Whether it has several headers, and each pass ends at one of the statement's tests."""
        forest, tests = self._code.forest, loop.exiting
        headers = {forest.graph.edges[edge].target for edge in loop.back_edges}
        return (
            min(len(headers), len(tests)) > 1
            and bool(label.statement)
            and all(
                forest.innermost[test] is loop
                and any(o.in_header and o.loops == label.sites for o in self._test_origins(test))
                and not any(forest.dominates(other, test) for other in tests if other != test)
                for test in tests
            )
        )

    def _height(self, path: tuple[LoopSite, ...]) -> int:
        """How deep loops nest inside the last of `path`, those of inlined callees included."""
        return max(path[-1].statement.height, self._heights.get(path, 0))

    @cached_property
    def _heights(self) -> dict[tuple[LoopSite, ...], int]:
        heights: dict[tuple[LoopSite, ...], int] = {}
        for path in {origin.loops for origin in self._code.origins.distinct}:
            for depth in range(1, len(path)):
                heights[path[:depth]] = max(heights.get(path[:depth], 0), len(path) - depth)
        return heights

    def _runs_teams(self, loop: MachineLoop, control: list[Origin]) -> bool:
        if any(self._code.graph.blocks[b].callee == "GOMP_teams4" for b in loop.own_blocks):
            return True
        origins = (origin for block in loop.blocks for origin in self._code.origins.of[block])
        return any(o.deals_to_teams for o in origins) and not any(o.loops for o in control)

    def _fetches_chunks(self, loop: MachineLoop) -> bool:
        blocks = self._code.graph.blocks
        return bool(loop.children) and any(
            names.fetches_openmp_chunk(blocks[b].callee) for b in loop.own_blocks
        )

    def _add_chunk_loop(self, loop: MachineLoop, label: SourceLoop | None) -> None:
        self.chunk_loops.add(loop)
        if label and label.statement and (label.is_work_shared or label.statement.runs_as_nest):
            self.of[loop] = label

    def _test_origins(self, block: int) -> list[Origin]:
        """Of a block's closing branch, and of the comparison that decides it."""
        instructions = self._code.graph.blocks[block].instructions
        wanted = instructions[-1:]
        if self._code.graph.blocks[block].ending is Ending.BRANCH:
            wanted += filter(None, [flag_setter(self._code.graph.blocks[block])])
        origins = (self._code.origins.of[block][instructions.index(i)] for i in wanted)
        return [origin for origin in origins if origin.frames]

    def _control_origins(self, loop: MachineLoop) -> list[Origin]:
        """Of the tests that repeat or end the loop, and of its counters' steps."""
        code = self._code
        if not code.origins.has_lines:
            return []
        tests = dict.fromkeys([*code.forest.latches(loop), *loop.exiting])
        origins = [
            o for b in tests if code.forest.innermost[b] is loop for o in self._test_origins(b)
        ]
        updates = {ip for value in code.values(loop).inductions for ip in value.updates}
        return origins + [o for i, _, o in code.work(loop.spine) if i.ip in updates and o.frames]

    def _vote(
        self, loop: MachineLoop, control: list[Origin], outer: tuple[LoopSite, ...]
    ) -> tuple[LoopSite, ...]:
        """The path from the statements in `outer` to the one that `loop` implements."""
        if not self._code.origins.has_lines:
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
        candidates = [path for path in candidates if not self._only_skips(loop, path)]
        needed = min(height, max(map(self._height, candidates), default=0))
        deep_enough = [path for path in candidates if self._height(path) >= needed]

        def merit(path: tuple[LoopSite, ...]) -> tuple[int, bool, bool, int]:
            bounds = path[-1].statement.bounds
            stays_a_loop = not bounds or (bounds.trips or _OFTEN_UNROLLED) >= _OFTEN_UNROLLED
            holds_all = 10 * inside[path] >= 9 * total
            depth = -len(path) if height or not holds_all else len(path)
            return in_header[path], stays_a_loop, holds_all, depth

        return max(deep_enough, key=merit, default=outer)[len(outer) :]

    def _only_skips(self, loop: MachineLoop, path: tuple[LoopSite, ...]) -> bool:
        """Whether `loop` is a version of an outer loop, for when that at `path` is empty."""
        work = list(self._code.work(loop.blocks))
        inside = [(op, o) for _, op, o in work if o.loops[: len(path)] == path]
        return (
            len(path) > 1
            and all(o.in_header and o.loops == path and not op.store_bytes for op, o in inside)
            and any(op.store_bytes and o.loops == path[:-1] for _, op, o in work)
        )

    def _is_second_cycle(self, inner: MachineLoop, label: SourceLoop) -> bool:
        """Jump threading copies a loop's test, and each copy may close a cycle of its own."""
        forest = self._code.forest
        assert inner.parent
        if label.statement and label.statement.runs_as_nest and not label.statement.height:
            return False
        ends_both = [
            b for b in inner.exiting if b in inner.parent.exiting and forest.innermost[b] is inner
        ]
        if not any(
            o.in_header and o.loops == label.sites for b in ends_both for o in self._test_origins(b)
        ):
            return False
        control = self._control_origins(inner)
        return bool(inner.children) or not any(
            o.in_header and len(o.loops) > len(label.sites) for o in control
        )

    def _unwritten_loop(
        self, loop: MachineLoop, control: list[Origin], parent: SourceLoop | None, address: int
    ) -> SourceLoop:
        code = self._code
        origins = control or [o for _, _, o in code.work(loop.order) if o.frames]
        if origins and origins[0].frames[-1].fortran:  # an array statement's control has no line
            work = [(op, o) for _, op, o in code.work(loop.order) if o.frames]
            results = [o for op, o in work if op.flop or op.store_bytes]
            # Its elemental functions are inlined, and the store is its own.
            depth = min((len(o.frames) for op, o in work if op.store_bytes), default=None)
            origins = [o for o in results if depth in (None, len(o.frames))] or origins
        lines = Counter(origin.user_lines for origin in origins)
        origin = max(origins, key=lambda origin: lines[origin.user_lines], default=NOWHERE)
        if not origin.frames and (main := self._vector_loop_before(loop, parent)):
            return main
        fresh = SourceLoop(0, parent, None, code.origins.statement_frames(origin), address)
        if parent is None and not origin.loops:
            fresh.is_work_shared = any(
                names.shares_openmp_work(b.callee) for b in code.graph.blocks
            )
        return self._get(parent, origin.user_lines or address, fresh)

    def _vector_loop_before(
        self, loop: MachineLoop, parent: SourceLoop | None
    ) -> SourceLoop | None:
        """Without lines, a remainder loop is known by doing a fraction of its neighbour's work."""
        siblings = parent.children if parent else [s for s in self.loops if not s.parent]
        if loop.children or not siblings or not 0 < len(siblings[-1].copies) < 3:
            return None
        other = siblings[-1].copies[0]
        if other.children or other.parent is not loop.parent:
            return None
        first, second = (self._code.amounts(copy.spine, everything) for copy in (other, loop))
        measures = {*first, *second} - {"loads"}
        ratios = {max(first[m], second[m]) / (min(first[m], second[m]) or -1) for m in measures}
        return (
            siblings[-1] if len(ratios) == 1 and ratios <= {2, 4, 8, 16, 32, 64, 128, 256} else None
        )
