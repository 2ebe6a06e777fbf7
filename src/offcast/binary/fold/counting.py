"""Works out which places count a source loop's iterations and entries."""

from offcast.binary.flow import Ending
from offcast.binary.fold.code import FunctionCode, Selector
from offcast.binary.fold.labels import Labels
from offcast.binary.fold.origins import Origin
from offcast.binary.fold.remainders import Remainders
from offcast.binary.fold.source_loop import SourceLoop, Term
from offcast.binary.fold.widths import Widths
from offcast.binary.loops import MachineLoop
from offcast.binary.source.outline import Kind

FUNCTION_ENTRY = -1  # as a place: the calls of the function


class Counting:
    """Handles a loop once for each machine loop that holds copies of it: its *level*."""

    def __init__(self, code: FunctionCode, labels: Labels) -> None:
        self._code = code
        self._labels = labels
        # How many iterations of enclosing loops each pass runs at once, its own included.
        self._widths: dict[MachineLoop | None, int] = {None: 1}
        self._level_blocks: dict[MachineLoop | None, list[int]] = {}
        for block in code.forest.order:
            level = labels.level_of(code.forest.innermost[block])
            self._level_blocks.setdefault(level, []).append(block)
        # The straight-line blocks that run iterations of a loop, and its instructions there.
        self.remainders: dict[int, list[tuple[SourceLoop, Selector]]] = {}
        for loop in labels.loops:
            for level, copies in self._by_level(loop.copies).items():
                self._count(loop, level, copies)

    def _by_level(self, copies: list[MachineLoop]) -> dict[MachineLoop | None, list[MachineLoop]]:
        levels: dict[MachineLoop | None, list[MachineLoop]] = {}
        for copy in copies:
            levels.setdefault(self._labels.level_of(copy.parent), []).append(copy)
        return levels

    def _count(
        self, loop: SourceLoop, level: MachineLoop | None, copies: list[MachineLoop]
    ) -> None:
        code = self._code
        selects = self._selector(loop, copies)
        remainders = Remainders(code, self._neighbours(loop, level, copies), selects)
        widths = Widths(code, loop, selects if loop.site else lambda _: True).of(
            copies, remainders.scalar_body()
        )
        is_second_cycle = level is not None and self._labels.of[level] is loop
        jam = self._widths[
            self._labels.level_of(level.parent) if is_second_cycle and level else level
        ]
        terms: list[Term] = []
        for copy in copies:
            self._widths[copy] = jam * widths[copy]
            loop.has_computed_exit |= code.values[copy].has_computed_exit
            loop.is_restructured |= jam > 1 or (widths[copy] > 1 and bool(copy.children))
            loop.repeats += self._edges_into({copy.header}, copy.blocks, inside=True)
            if self._is_distributed_part(loop, copy, copies):
                loop.is_restructured = True
            else:
                terms += [Term(place, widths[copy]) for place in self._iteration_places(loop, copy)]

        widest = max(copies, key=widths.__getitem__)
        straight: dict[int, int] = {}
        if not widest.children and not is_second_cycle:
            strict = widths[widest] == 1 or not loop.frames
            if loop.frames or widths[widest] > 1:
                straight = remainders.weights(widest, widths[widest], strict)
            loop.is_approximate |= widths[widest] > 1 and not loop.frames
        for block, weight in straight.items():
            self.remainders.setdefault(block, []).append((loop, selects))
            terms.append(Term(block, weight))
        loop.iterations += [Term(place, weight * jam) for place, weight in terms]
        loop.entry_iterations += terms
        if not is_second_cycle:
            self._count_entries(loop, level, copies, set(straight), jam)

    def _selector(self, loop: SourceLoop, copies: list[MachineLoop]) -> Selector:
        """Tells the loop's own instructions from those around it."""
        if loop.site:
            sites = loop.sites
            return lambda origin: origin.loops[: len(sites)] == sites or not origin.frames
        if not loop.frames:
            return lambda _: True
        lines = {o.lines for copy in copies for _, _, o in self._code.work(copy.own_blocks)}
        return lambda origin: origin.lines in lines

    def _neighbours(
        self, loop: SourceLoop, level: MachineLoop | None, copies: list[MachineLoop]
    ) -> list[int]:
        """The blocks that may hold straight-line copies of the loop's body."""
        code, blocks = self._code, self._level_blocks.get(level, [])
        if any(copy.children for copy in copies):
            return []
        if loop.site:
            return [b for b in blocks if any(loop.site in o.loops for o in code.origins.of[b])]
        if not any(code.is_packed(copy.spine, lambda _: True) for copy in copies):
            return []
        if loop.frames:
            return blocks
        # Without lines, a remainder is what follows the loop before any call or other loop.
        found = {block for copy in copies for block in copy.blocks}
        for block in blocks:
            if code.graph.blocks[block].ending is not Ending.CALL:
                if found.intersection(code.graph.blocks[block].predecessors):
                    found.add(block)
        return [block for block in blocks if block in found]

    def _is_distributed_part(
        self, loop: SourceLoop, copy: MachineLoop, copies: list[MachineLoop]
    ) -> bool:
        """Whether an earlier machine loop ran the same iterations, for other statements."""
        span, code = loop.statement, self._code
        if not span or span.statements < 2 or any(c.kind is not Kind.LOOP for c in span.children):
            return False

        def stored_lines(part: MachineLoop) -> set[tuple[tuple[str, int], ...]]:
            return {o.lines for _, op, o in code.work(part.blocks) if op.store_bytes or op.flop}

        first = copies[0]
        own, others = stored_lines(copy), stored_lines(first)
        if copy is first or not own or not others or own & others:
            return False
        return copy.header in code.forest.reachable([first.header], first.parent, forward=True)

    def _iteration_places(self, loop: SourceLoop, copy: MachineLoop) -> list[int]:
        """Where an iteration begins: past the tests that may end the loop before its body."""
        code = self._code
        blocks, innermost = code.graph.blocks, code.forest.innermost
        second_cycles = {
            b for c in copy.children if self._labels.of.get(c) is loop for b in c.blocks
        }
        tests: set[int] = set()
        for block in copy.own_blocks:
            inner_predecessors = set(blocks[block].predecessors) & copy.blocks
            if (block == copy.header or inner_predecessors <= tests) and self._only_tests(
                loop, copy, block
            ):
                tests.add(block)
        leaves = tests.intersection(copy.exiting) or any(
            second_cycles.intersection(blocks[block].successors) for block in tests
        )
        if leaves and tests != copy.blocks:
            body = (copy.blocks - tests - second_cycles) | {copy.header}
            places = self._edges_into(body, tests, inside=True)
        else:
            tests, places = set(), [copy.header]
        # Another way into the cycle begins an iteration too, unless it leads straight to a test.
        side_doors = {
            block
            for block in copy.blocks - tests - second_cycles - {copy.header}
            if innermost[block] is not copy
            or not (block in copy.latches and self._only_tests(loop, copy, block))
        }
        return places + self._edges_into(side_doors, copy.blocks, inside=False)

    def _only_tests(self, loop: SourceLoop, copy: MachineLoop, block: int) -> bool:
        code = self._code
        ending = code.graph.blocks[block].ending
        if loop.site:
            sites = loop.sites

            def is_body(origin: Origin) -> bool:
                return origin.loops[: len(sites)] == sites and not (
                    origin.in_header and origin.loops == sites
                )

            if ending is Ending.CALL and is_body(code.origins.of[block][-1]):
                return False
            return not any(
                is_body(origin) if origin.frames else op.flop or op.store_bytes
                for _, op, origin in code.work([block])
            )
        if ending is Ending.CALL or any(
            op.flop or op.store_bytes for _, op, _ in code.work([block])
        ):
            return False
        if block != copy.header:
            return block in copy.latches and block in copy.exiting
        return not set(copy.latches) & set(copy.exiting)

    def _edges_into(self, targets: set[int], sources: set[int], inside: bool) -> list[int]:
        """The places of the edges into `targets` from inside, or from outside, `sources`."""
        graph = self._code.graph
        return [
            graph.edge_place(edge)
            for block in sorted(targets)
            for edge in graph.blocks[block].in_edges
            if (graph.edges[edge].source in sources) == inside
        ]

    def _ways_into(self, zone: set[int], level: MachineLoop | None) -> list[int]:
        """Coming round the level's back edge is a new entry, even from within the zone."""
        places = self._edges_into(zone, zone, inside=False)
        if level and level.header in zone:
            places += self._edges_into({level.header}, zone, inside=True)
        return places + [FUNCTION_ENTRY] * (0 in zone)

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
            while copy.parent is not level and copy.parent:
                copy = copy.parent  # a chunk loop
            zone |= copy.blocks
        if len(copies) > 1 or straight:
            zone = forest.reachable(zone, level, forward=True) & forest.reachable(
                zone, level, forward=False
            )
        starts = [Term(place, jam) for place in self._ways_into(zone, level)]
        loop.entry_starts += starts
        loop.entries += [
            Term(place, jam)
            for place in self._ways_into(self._with_guards(loop, zone, level), level)
        ]

        # Outside every machine copy of its parent, it stands for an iteration peeled from that.
        parent = loop.parent
        if parent and parent.copies and (level is None or self._labels.of[level] is not parent):
            if loop.follows_parent and loop is next(c for c in parent.children if c.follows_parent):
                parent.iterations += starts
                parent.entry_starts.clear()
        elif parent and not parent.copies and len(copies) > 1:
            loop.entry_starts.clear()  # the zone spans several entries of an unrolled parent
            loop.entries.clear()

    def _with_guards(self, loop: SourceLoop, zone: set[int], level: MachineLoop | None) -> set[int]:
        """Adds the tests that skip an entry with no iterations."""
        code, zone = self._code, set(zone)
        for index in reversed(self._level_blocks.get(level, []) if loop.site else []):
            block = code.graph.blocks[index]
            rank = code.forest.rank
            if index in zone or not any(
                s in zone and rank[s] > rank[index] for s in block.successors
            ):
                continue
            origin = code.origins.of[index][-1] if block.instructions else None
            is_guard = block.ending is Ending.BRANCH and origin and origin.loops == loop.sites
            if (is_guard and origin and origin.in_header) or zone.issuperset(block.successors):
                zone.add(index)
        return zone
