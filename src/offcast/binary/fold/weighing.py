"""Weighs the copies of one source loop against each other."""

from math import gcd

from offcast.binary.flow import Ending
from offcast.binary.fold.code import EXACT_MEASURES, FunctionCode, Selector, everything
from offcast.binary.fold.origins import Origin
from offcast.binary.fold.remainders import Remainders, Stretch
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.fold.widths import Widths
from offcast.binary.loops import MachineLoop
from offcast.binary.source.outline import Kind

_MOST_MERGED_STATEMENTS = 4  # that compilers commonly put in one vector operation
_PARTS_OF_COMPLEX_PRODUCT = 4


class Weighing:
    """For `copies` that lie side by side among `blocks`, and run `rounds` entries in turn."""

    def __init__(
        self,
        code: FunctionCode,
        loop: SourceLoop,
        copies: list[MachineLoop],
        blocks: list[int],
        rounds: int,
    ) -> None:
        self._code = code
        self._loop = loop
        self._copies = copies
        self.selects = self._selector()
        # The iterations in one pass of each copy, and in each straight-line stretch.
        self.widths: dict[MachineLoop, int] = {}
        self.straight: dict[Stretch, int] = {}
        # The copies that run other statements of iterations that are counted already.
        self.distributed: set[MachineLoop] = set()

        span, neighbours = loop.statement, self._neighbours(blocks)
        measurer = Widths(code, loop, self.selects if span else everything)
        may_branch = bool(span and any(child.kind is Kind.BRANCH for child in span.children))
        for copy in copies:
            remainders = Remainders(code, copy, neighbours, self.selects, may_branch)
            self.widths[copy] = width = measurer.of(copy, copies, remainders.scalar_body)
            if span and not may_branch and self._is_distributed_part(copy):
                self.distributed.add(copy)
            if not copy.children and (loop.frames or width > 1):
                found = remainders.weights(width, strict=width == 1 or not loop.frames)
                if copy in self.distributed:
                    self.straight |= dict.fromkeys(found, 0)
                else:
                    self.straight = found | self.straight
        self._undo_merged_statements(rounds)
        loop.is_approximate |= self._lacks_element_size()

    def _lacks_element_size(self) -> bool:
        """Vector moves do not say what they move, and no scalar copy shows it."""
        operations = [op for copy in self._copies for _, op, _ in self._code.work(copy.spine)]
        return (
            min([*self.widths.values(), *self.straight.values()]) > 1
            and not any(op.element_bytes and (op.name or not op.packed) for op in operations)
            and not any(copy.children for copy in self._copies)
        )

    def _selector(self) -> Selector:
        """Tells the loop's own instructions from those around it."""
        if self._loop.site:
            sites = self._loop.sites
            return lambda origin: origin.loops[: len(sites)] == sites or not origin.frames
        if not self._loop.frames:
            return everything
        lines = {
            o.user_lines for copy in self._copies for _, _, o in self._code.work(copy.own_blocks)
        }
        return lambda origin: origin.user_lines in lines

    def _neighbours(self, blocks: list[int]) -> list[int]:
        """The blocks that may hold straight-line copies of the loop's body."""
        code, loop = self._code, self._loop
        if all(copy.children for copy in self._copies):
            return []
        if loop.site:
            site, depth = loop.site, len(loop.site.callers)
            # What has only the line of an OpenMP directive combines a reduction's parts.
            return [
                b
                for b in blocks
                if any(
                    site in o.loops and o.frames[depth].line >= site.statement.line
                    for o in code.origins.of[b]
                )
            ]
        if loop.frames:
            return blocks
        if not any(code.is_packed(copy.spine, everything) for copy in self._copies):
            return []
        # Without lines, a remainder is what follows the loop before any call or other loop.
        found = {block for copy in self._copies for block in copy.blocks}
        for block in (code.graph.blocks[index] for index in blocks):
            if block.ending is not Ending.CALL and found.intersection(block.predecessors):
                found.add(block.index)
        return [block for block in blocks if block in found]

    def _is_distributed_part(self, copy: MachineLoop) -> bool:
        code, widths, first = self._code, self.widths, self._copies[0]
        if copy is first or copy.header not in code.forest.reachable(
            [first.header], first.parent, True
        ):
            return False

        def results(part: MachineLoop) -> set[Origin]:
            work = code.work(part.blocks)
            return {o for _, op, o in work if (op.store_bytes or op.flop) and not o.in_header}

        own, others = results(copy), results(first)
        if own and others and {o.lines for o in own}.isdisjoint(o.lines for o in others):
            return True
        # Only a prologue comes before a loop that is no narrower, and it does the same work.
        if not own or not others or widths[first] > widths[copy] or copy.children or first.children:
            return False
        before, after = (code.amounts(part.blocks, everything) for part in (first, copy))
        differs = any(before[m] * widths[copy] != after[m] * widths[first] for m in EXACT_MEASURES)
        return differs or own.isdisjoint(others) or self._always_follows(first, copy)

    def _always_follows(self, first: MachineLoop, second: MachineLoop) -> bool:
        """Unlike a prologue and its loop, with no test of whether any iterations are left."""
        blocks = self._code.graph.blocks
        one, other = (
            {o for _, _, o in self._code.work(part.blocks) if not o.in_header and o.frames}
            for part in (first, second)
        )
        if one == other:
            return False  # two entries, in an unrolled loop or by two inlined calls
        ahead = {s for b in first.exiting for s in blocks[b].successors} - first.blocks
        while len(ahead) == 1 and self._code.forest.innermost[min(ahead)] is first.parent:
            following = set(blocks[min(ahead)].successors)
            if any(
                self._code.forest.rank[s] <= self._code.forest.rank[min(ahead)] for s in following
            ):
                return False
            ahead = following
        return ahead == {second.header}

    def _undo_merged_statements(self, rounds: int) -> None:
        """Two statements in one register look like two iterations of one statement. But a loop
        whose length is not fixed must be able to run a single iteration."""
        loop, span = self._loop, self._loop.statement
        weights = [*self.widths.values(), *self.straight.values()]
        common = gcd(*weights)
        if not span or common == 1 or loop.fixed_trips is not None:
            return
        has_complex = "complex" in self._code.origins.file_text(loop.frames[-1].file).lower()
        if not all(
            (has_complex or not copy.children) and self._code.is_packed(copy.spine, self.selects)
            for copy in self._copies
        ):
            return
        statements = span.statements * (_PARTS_OF_COMPLEX_PRODUCT if has_complex else 1)
        merges = common <= min(statements, _MOST_MERGED_STATEMENTS)
        if merges or len(set(self.widths.values())) > 1 or weights.count(common) > rounds:
            # By custom, a bound in capitals is a constant from a header or the command line.
            terms = span.bounds.first | span.bounds.last if span.bounds else {}
            loop.is_approximate |= len(weights) == rounds and any(name.isupper() for name in terms)
            self.widths = {copy: width // common for copy, width in self.widths.items()}
            self.straight = {stretch: weight // common for stretch, weight in self.straight.items()}
