"""The nest of cycles in a control-flow graph, those with several ways in included."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from offcast.binary.flow import FlowGraph


@dataclass(eq=False)
class MachineLoop:
    header: int
    blocks: set[int]  # with those of inner loops
    parent: "MachineLoop | None"
    children: list["MachineLoop"] = field(default_factory=list)
    own_blocks: list[int] = field(default_factory=list)  # in flow order
    spine: list[int] = field(default_factory=list)  # own blocks that every full pass runs
    exiting: list[int] = field(default_factory=list)
    latches: list[int] = field(default_factory=list)
    depth: int = 1

    @property
    def height(self) -> int:
        return max((child.height + 1 for child in self.children), default=0)


class LoopForest:
    def __init__(self, graph: FlowGraph) -> None:
        self.graph = graph
        self.order = _reverse_postorder(graph)
        self.rank = {block: rank for rank, block in enumerate(self.order)}
        self.loops: list[MachineLoop] = []  # a parent before its children
        self.innermost: list[MachineLoop | None] = [None] * len(graph.blocks)
        pending: list[tuple[MachineLoop | None, list[int]]] = [(None, self.order)]
        while pending:
            parent, blocks = pending.pop()
            for cycle in self._cycles(blocks):
                loop = self._add_loop(cycle, parent)
                pending.append((loop, cycle[1:]))
        for block in self.order:
            if loop_of_block := self.innermost[block]:
                loop_of_block.own_blocks.append(block)
        for loop in self.loops:
            loop.spine = self._spine(loop)

    def dominates(self, upper: int, lower: int) -> bool:
        while self.rank[lower] > self.rank[upper]:
            lower = self._dominators[lower]
        return lower == upper

    def reachable(
        self, starts: Iterable[int], within: MachineLoop | None, forward: bool
    ) -> set[int]:
        """The blocks that follow or precede `starts` in one pass of `within`."""
        header = within.header if within else None
        seen = set(starts)
        pending = list(seen)
        while pending:
            block = self.graph.blocks[pending.pop()]
            if forward or block.index != header:
                for other in block.successors if forward else block.predecessors:
                    inside = within is None or other in within.blocks
                    if inside and other not in seen and not (forward and other == header):
                        seen.add(other)
                        pending.append(other)
        return seen

    def _add_loop(self, cycle: list[int], parent: MachineLoop | None) -> MachineLoop:
        blocks = self.graph.blocks
        loop = MachineLoop(cycle[0], set(cycle), parent, depth=parent.depth + 1 if parent else 1)
        loop.latches = [block for block in blocks[loop.header].predecessors if block in loop.blocks]
        for block in cycle:
            self.innermost[block] = loop
            if any(self.graph.edges[e].target not in loop.blocks for e in blocks[block].out_edges):
                loop.exiting.append(block)
        if parent:
            parent.children.append(loop)
        self.loops.append(loop)
        return loop

    def _cycles(self, order: list[int]) -> Iterator[list[int]]:
        """Strongly connected sets by Kosaraju's method, each in flow order."""
        blocks = self.graph.blocks
        unassigned = set(order)
        for root in order:
            if root not in unassigned:
                continue
            unassigned.remove(root)
            members = [root]
            for member in members:
                for predecessor in blocks[member].predecessors:
                    if predecessor in unassigned:
                        unassigned.remove(predecessor)
                        members.append(predecessor)
            if len(members) > 1 or root in blocks[root].successors:
                yield sorted(members, key=self.rank.__getitem__)

    def _spine(self, loop: MachineLoop) -> list[int]:
        """In flow order, a block is on every cycle if no forward edge passes over it."""
        spine, furthest = [], 0
        for block in sorted(loop.blocks, key=self.rank.__getitem__):
            if self.rank[block] >= furthest and self.innermost[block] is loop:
                spine.append(block)
            for successor in self.graph.blocks[block].successors:
                if successor == loop.header:
                    return spine
                if successor in loop.blocks:
                    furthest = max(furthest, self.rank[successor])
        return spine

    @cached_property
    def _dominators(self) -> list[int]:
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


def _reverse_postorder(graph: FlowGraph) -> list[int]:
    finished, seen = [], {0}
    path = [(0, iter(graph.blocks[0].successors))]
    while path:
        block, successors = path[-1]
        for successor in successors:
            if successor not in seen:
                seen.add(successor)
                path.append((successor, iter(graph.blocks[successor].successors)))
                break
        else:
            finished.append(block)
            path.pop()
    return finished[::-1]
