"""The nest of cycles in a control-flow graph, those with several ways in included."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from offcast.binary.flow import FlowGraph


@dataclass(eq=False)
class MachineLoop:
    header: int
    blocks: set[int]  # with those of inner loops
    parent: "MachineLoop | None"
    order: list[int]  # the same blocks, in the order of one pass
    back_edges: set[int]
    exiting: list[int]
    children: list["MachineLoop"] = field(default_factory=list)
    own_blocks: list[int] = field(default_factory=list)
    spine: list[int] = field(default_factory=list)  # own blocks that every full pass runs
    has_inner_cycles: bool = False  # that were dissolved into it

    @property
    def height(self) -> int:
        return max((child.height + 1 for child in self.children), default=0)

    def outermost_in(self, level: "MachineLoop | None") -> "MachineLoop":
        """The loop directly inside `level` that holds this one, or is this one."""
        return self.parent.outermost_in(level) if self.parent and self.parent is not level else self


class LoopForest:
    def __init__(self, graph: FlowGraph) -> None:
        self.graph = graph
        self.order = self._reverse_postorder([0], range(len(graph.blocks)))
        self.rank = {block: rank for rank, block in enumerate(self.order)}
        self.loops: list[MachineLoop] = []  # a parent before its children
        self.innermost: list[MachineLoop | None] = [None] * len(graph.blocks)
        pending: list[tuple[MachineLoop | None, list[int]]]
        pending = [(None, cycle) for cycle in self._cycles(self.order)]
        for parent, cycle in pending:
            loop, inner_cycles = self._add_loop(cycle, parent)
            pending += [(loop, inner) for inner in inner_cycles]
        for loop in self.loops:
            self._describe(loop)

    def latches(self, loop: MachineLoop) -> list[int]:
        return sorted({self.graph.edges[edge].source for edge in loop.back_edges})

    def entry_edges(self, loop: MachineLoop) -> list[int]:
        blocks, edges = self.graph.blocks, self.graph.edges
        return [
            e for b in loop.order for e in blocks[b].in_edges if edges[e].source not in loop.blocks
        ]

    def exit_edges(self, loop: MachineLoop) -> list[int]:
        blocks, edges = self.graph.blocks, self.graph.edges
        leaving = (edge for block in loop.exiting for edge in blocks[block].out_edges)
        return [edge for edge in leaving if edges[edge].target not in loop.blocks]

    def dissolve(self, loop: MachineLoop, repeats_parent: bool) -> None:
        """Makes a cycle part of the code around it. It may be a second way round that loop."""
        self.loops.remove(loop)
        parent = loop.parent
        for block in loop.own_blocks:
            self.innermost[block] = parent
        for child in loop.children:
            child.parent = parent
        if parent:
            parent.children = [c for c in parent.children if c is not loop] + loop.children
            parent.back_edges |= loop.back_edges if repeats_parent else set()
            parent.has_inner_cycles = True
            if repeats_parent and len(parent.exiting) == 1:
                self._start_after_exit(parent)
            self._describe(parent)

    def _start_after_exit(self, loop: MachineLoop) -> None:
        """With a single exit test, every pass begins after it, wherever the loop is entered."""
        edges = self.graph.edges
        staying = [
            e
            for e in self.graph.blocks[loop.exiting[0]].out_edges
            if edges[e].target in loop.blocks
        ]
        if len(staying) == 1 and self.innermost[edges[staying[0]].target] is loop:
            loop.header, loop.back_edges = edges[staying[0]].target, set(staying)
            loop.order = self._reverse_postorder([loop.header], loop.blocks)

    def start_after_tests(self, loop: MachineLoop) -> None:
        """For a loop whose exits are all copies of its closing test. Jump threading lets each
        of them go on at another point of the body."""
        blocks, edges = self.graph.blocks, self.graph.edges
        staying = {
            e for b in loop.exiting for e in blocks[b].out_edges if edges[e].target in loop.blocks
        }
        starts = sorted({loop.header, *(edges[e].target for e in staying)}, key=loop.order.index)
        order = self._reverse_postorder(starts, loop.blocks, ends=loop.exiting)
        position = {block: n for n, block in enumerate(order)}
        if len(order) == len(loop.blocks) and all(
            position[edges[e].source] < position[edges[e].target] for e in loop.back_edges - staying
        ):
            loop.header, loop.order, loop.back_edges = order[0], order, staying
            self._describe(loop)

    def dominates(self, upper: int, lower: int) -> bool:
        while self.rank[lower] > self.rank[upper]:
            lower = self.dominators[lower]
        return lower == upper

    def dominating(self, block: int) -> Iterator[int]:
        """The block, and those that every way to it passes, backwards."""
        yield block
        while 0 <= (above := self.dominators[block]) != block:
            yield (block := above)

    def reachable(
        self, starts: Iterable[int], within: MachineLoop | None, forward: bool
    ) -> set[int]:
        """The blocks that follow or precede `starts` in one pass of `within`."""
        seen = set(starts)
        pending = list(seen)
        while pending:
            block = self.graph.blocks[pending.pop()]
            for edge in block.out_edges if forward else block.in_edges:
                source, target, _ = self.graph.edges[edge]
                other = target if forward else source
                inside = (
                    other in within.blocks and edge not in within.back_edges
                    if within
                    else other >= 0
                )
                if inside and other not in seen:
                    seen.add(other)
                    pending.append(other)
        return seen

    def between(self, blocks: set[int], within: MachineLoop | None) -> set[int]:
        """These blocks, and those on the ways from one to another in one pass of `within`."""
        after = self.reachable(blocks, within, forward=True)
        return after & self.reachable(blocks, within, forward=False)

    def _add_loop(
        self, cycle: list[int], parent: MachineLoop | None
    ) -> tuple[MachineLoop, list[list[int]]]:
        """Also returns the cycles that remain inside it."""
        blocks, edges, members = self.graph.blocks, self.graph.edges, set(cycle)
        exiting = [
            b for b in cycle if any(edges[e].target not in members for e in blocks[b].out_edges)
        ]
        doors = [
            b for b in cycle if b == cycle[0] or not members.issuperset(blocks[b].predecessors)
        ]
        if len(doors) > 1:
            # A pass begins after the test that could have ended the loop.
            ends_parent = {b for b in exiting if parent and b in parent.exiting} or set(exiting)
            doors.sort(key=lambda door: ends_parent.isdisjoint(blocks[door].predecessors))
        headers = doors[:1]
        while True:
            order = self._reverse_postorder(headers, members) if len(doors) > 1 else cycle
            inner = list(self._cycles([block for block in order if block not in headers]))
            # Jump threading can split a header in two. What then looks like an inner loop
            # has a door of its own, and holds every exit.
            split = (c for c in inner if exiting and set(c).issuperset(exiting))
            twin = next((door for c in split for door in doors if door in c), None)
            if twin is None:
                break
            headers.append(twin)
        back_edges = {e for b in headers for e in blocks[b].in_edges if edges[e].source in members}
        loop = MachineLoop(headers[0], members, parent, order, back_edges, exiting)
        for block in cycle:
            self.innermost[block] = loop
        if parent:
            parent.children.append(loop)
        self.loops.append(loop)
        return loop, inner

    def _cycles(self, order: list[int]) -> Iterator[list[int]]:
        """Strongly connected sets by Kosaraju's method, from a reverse postorder and in it."""
        blocks = self.graph.blocks
        unassigned = {block: position for position, block in enumerate(order)}
        for root in order:
            if root not in unassigned:
                continue
            members = [(unassigned.pop(root), root)]
            for _, member in members:
                for predecessor in blocks[member].predecessors:
                    if predecessor in unassigned:
                        members.append((unassigned.pop(predecessor), predecessor))
            if len(members) > 1 or root in blocks[root].successors:
                yield [block for _, block in sorted(members)]

    def _describe(self, loop: MachineLoop) -> None:
        """In the order of a pass, a block is on the spine if no forward edge passes over it."""
        loop.own_blocks = [block for block in loop.order if self.innermost[block] is loop]
        order = [
            block
            for block in loop.order
            if block not in self.graph.errno_paths or block == loop.header
        ]
        positions = {block: position for position, block in enumerate(order)}
        starts = {self.graph.edges[edge].target for edge in loop.back_edges}
        loop.spine, furthest = [], max((positions.get(block, 0) for block in starts), default=0)
        for position, block in enumerate(order):
            if position >= furthest and self.innermost[block] is loop:
                loop.spine.append(block)
            if loop.back_edges.intersection(self.graph.blocks[block].out_edges):
                return
            furthest = max(
                [furthest, *(positions.get(s, 0) for s in self.graph.blocks[block].successors)]
            )

    def _reverse_postorder(
        self, roots: list[int], within: Container[int], ends: Container[int] = ()
    ) -> list[int]:
        """With `ends`, no way leads on from those, and one root may lead to another."""
        blocks = self.graph.blocks
        finished, seen = [], set() if ends else set(roots)
        for root in roots:
            path = [] if ends and root in seen else [(root, iter(blocks[root].successors))]
            seen.add(root)
            while path:
                block, successors = path[-1]
                for successor in successors:
                    if successor not in seen and successor in within and block not in ends:
                        seen.add(successor)
                        path.append((successor, iter(blocks[successor].successors)))
                        break
                else:
                    finished.append(block)
                    path.pop()
        return finished[::-1]

    @cached_property
    def dominators(self) -> list[int]:
        """The immediate dominators, by the iteration of Cooper, Harvey and Kennedy."""
        rank, dominators = self.rank, [-1] * len(self.graph.blocks)
        dominators[0], changed = 0, True
        while changed:
            changed = False
            for block in self.order[1:]:
                common = -1
                for other in self.graph.blocks[block].predecessors:
                    if dominators[other] < 0:
                        continue
                    while common >= 0 and other != common:
                        if rank[other] > rank[common]:
                            other = dominators[other]
                        else:
                            common = dominators[common]
                    common = other
                if dominators[block] != common:
                    dominators[block], changed = common, True
        return dominators
