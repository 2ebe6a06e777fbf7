"""How many source iterations one pass of a machine loop runs: vector lanes times unrolling."""

from collections import Counter
from collections.abc import Hashable
from math import gcd

from offcast.binary.fold.code import MEASURES, FunctionCode, Selector
from offcast.binary.fold.origins import Origin
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.loops import MachineLoop
from offcast.binary.x86.registers import NUMBERS

_WIDEST_STATEMENT_GROUP = 4  # statements that compilers commonly merge into one vector operation


class Widths:
    """For the copies of one source loop that share an enclosing machine loop."""

    def __init__(self, code: FunctionCode, loop: SourceLoop, selects: Selector) -> None:
        self._code = code
        self._loop = loop
        self._selects = selects

    def of(
        self, copies: list[MachineLoop], scalar_body: Counter[str] | None
    ) -> dict[MachineLoop, int]:
        """`scalar_body` is the work of one iteration, if straight-line code shows it."""
        widths = {}
        for copy in copies:
            if copy.children:
                widths[copy] = self._outer_width(copy)
                continue
            guess = self._guess(copy)
            amounts = self._amounts(copy)
            related = [
                c for c in copies if not c.children and c is not copy and self._related(c, copy)
            ]
            unit = scalar_body or min(map(self._amounts, related), key=_size, default=None)
            if unit is not None and _size(unit) < _size(amounts):
                widths[copy] = self._by_ratio(copy, amounts, unit, guess)
            elif any(_size(self._amounts(other)) >= 2 * _size(amounts) for other in related):
                widths[copy] = 1  # the last remainder must take iterations one at a time
            else:
                widths[copy] = self._without_reference(copy, guess)
        return widths

    def _amounts(self, copy: MachineLoop) -> Counter[str]:
        return self._code.amounts(copy.spine, lambda _: True)

    def _related(self, one: MachineLoop, other: MachineLoop) -> bool:
        """Whether one entry may run both, unlike the versions of an unswitched loop."""
        forest = self._code.forest
        first, second = sorted((one, other), key=lambda copy: forest.rank[copy.header])
        return second.header in forest.reachable([first.header], first.parent, forward=True)

    def _by_ratio(
        self, copy: MachineLoop, amounts: Counter[str], unit: Counter[str], guess: int
    ) -> int:
        ratios = [
            amounts[m] // unit[m]
            for m in MEASURES
            if unit[m] and amounts[m] % unit[m] == 0 < amounts[m]
        ]
        if guess in ratios and guess > 1:
            return guess
        packed = self._code.is_packed(copy.spine, lambda _: True)
        advance = self._advance(copy, with_counters=not packed)
        plausible = [r for r in ratios if r > 1 and advance % r == 0 and (packed or advance)]
        return Counter(plausible).most_common(1)[0][0] if plausible else guess

    def _without_reference(self, copy: MachineLoop, guess: int) -> int:
        """Two statements in one register look like two iterations of one statement."""
        span = self._loop.statement
        if span and 1 < guess <= min(span.statements, _WIDEST_STATEMENT_GROUP):
            if self._code.is_packed(copy.spine, self._selects):
                merged = self._distinct_stores(copy) < span.statements
                self._loop.is_approximate |= merged and self._loop.fixed_trips is None
                return 1 if merged else guess
        return guess

    def _distinct_stores(self, copy: MachineLoop) -> int:
        return len({origin for _, op, origin in self._code.work(copy.spine) if op.store_bytes})

    def _guess(self, copy: MachineLoop) -> int:
        """From the copy alone: the width divides its work and how far its values advance."""
        if not self._code.is_packed(copy.spine, self._selects):
            return self._unrolling(copy)
        elements: Counter[str] = Counter()
        work = [(op, o) for _, op, o in self._code.work(copy.spine) if self._selects(o)]
        is_float = any(op.flop for op, _ in work)
        for operation, origin in work:
            share = self._own_share(origin)
            if operation.flop or operation.name.startswith("call_"):
                elements["float"] += operation.lanes * share
            elif not is_float and operation.packed and operation.name and operation.element_bytes:
                elements["integer"] += operation.lanes * share
            if operation.store_bytes and operation.packed:
                elements["stores"] += operation.lanes * share
        counts = [round(count) for count in elements.values() if abs(count - round(count)) < 1e-9]
        advance = self._advance(copy, with_counters=False)
        if not advance:  # nothing in memory shows it, so go by the registers alone
            counts.append(self._unrolling(copy, lanes=True))
        return gcd(advance, *counts) or 1

    def _own_share(self, origin: Origin) -> float:
        """An instruction of a fully unrolled inner loop does only part of an iteration."""
        share = 1.0
        for site in origin.loops[len(self._loop.sites) :]:
            bounds = site.statement.bounds
            share /= (bounds and bounds.trips) or float("inf")
        return share

    def _unrolling(self, copy: MachineLoop, lanes: bool = False) -> int:
        """The largest width at which most of the source's operations appear that often."""
        appearances: Counter[Hashable] = Counter()
        updates = {ip for value in self._code.values[copy].inductions for ip in value.updates}
        for instruction, operation, origin in self._code.work(copy.spine):
            is_own = len(origin.loops) <= len(self._loop.sites) and not origin.in_header
            if is_own and instruction.ip not in updates and (operation.packed or not lanes):
                if origin.frames or lanes:
                    appearances[origin.frames, operation.name] += operation.lanes
        counts = list(appearances.values())
        bound = gcd(*counts) if lanes else self._advance(copy, with_counters=True)
        for width in range(min(bound, max(counts, default=1)), 1, -1):
            fitting = [count for count in counts if count % width == 0]
            if bound % width == 0 and 4 * sum(fitting) >= 3 * sum(counts):
                return width
        return 1

    def _advance(self, copy: MachineLoop, with_counters: bool) -> int:
        """A multiple of the width, from elements passed and counters stepped; 0 if unknown."""
        values = self._code.values[copy]
        advance, addressing = 0, set()
        for instruction, operation, origin in self._code.work(copy.spine):
            if (operation.load_bytes or operation.store_bytes) and self._selects(origin):
                addressing |= {
                    NUMBERS.get(instruction.memory_base),
                    NUMBERS.get(instruction.memory_index),
                }
                stride, size = values.stride(instruction), operation.element_bytes
                if stride and size and stride % size == 0:
                    advance = gcd(advance, stride // size)
        if with_counters:
            counters = [v for v in values.inductions if v.register not in addressing - {None}]
            advance = gcd(advance, *(value.step or 0 for value in counters))
        return advance

    def _outer_width(self, copy: MachineLoop) -> int:
        """More than one only if the compiler ran several iterations through one inner loop."""
        if not self._loop.frames:
            return 1
        code = self._code
        inner = [op for child in copy.children for _, op, _ in code.work(child.spine) if op.flop]
        if inner and all(op.packed for op in inner) and not any(c.children for c in copy.children):
            depth = len(self._loop.sites)
            own = Widths(
                code, self._loop, lambda o: len(o.loops) <= depth and self._loop.site is not None
            )
            if code.is_packed(copy.spine, own._selects):
                width = gcd(own._guess(copy), sum(op.lanes for op in inner))
                if any(own._keeps_lanes_apart(child, width) for child in copy.children):
                    return width
        return self._jamming(copy)

    def _keeps_lanes_apart(self, inner: MachineLoop, width: int) -> bool:
        """An inner loop that was itself vectorised passes at least a vector in every array."""
        values = self._code.values[inner]
        strides = (
            (
                values.stride(i),
                op.lanes * op.element_bytes if op.packed else op.element_bytes * width,
            )
            for i, op, _ in self._code.work(inner.spine)
            if op.load_bytes
        )
        return any(stride is None or (stride and abs(stride) != size) for stride, size in strides)

    def _jamming(self, copy: MachineLoop) -> int:
        span = self._loop.statement
        if span is None or span.bounds is None or not copy.children:
            return 1
        # GCC marks each statement that it copies, this loop's increment included.
        for child in copy.children:
            marks = Counter(
                (row.line, row.column)
                for block in (self._code.graph.blocks[index] for index in child.spine)
                if block.instructions and not child.children
                for row in self._code.origins.rows_between(
                    block.address + 1, block.instructions[-1].ip + 1
                )
                if row.begins_statement and span.start < (row.line, row.column) < span.body[0]
            )
            if (
                len(marks) == 2
                and len(set(marks.values())) == 1
                and not self._loop.frames[-1].fortran
            ):
                return 1 + max(marks.values())
        steps = [abs(value.step) for value in self._code.values[copy].inductions if value.step]
        is_even = all(self._amounts(child)["flop"] % 2 == 0 for child in copy.children)
        return 2 if steps and min(steps) == 2 * abs(span.bounds.step) and is_even else 1


def _size(amounts: Counter[str]) -> int:
    return (
        amounts["stores"]
        + amounts["loads"]
        + 8 * (amounts["flop"] + amounts["calls"] + amounts["multiplies"])
    )
