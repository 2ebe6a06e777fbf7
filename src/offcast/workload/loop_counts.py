"""From the counts of places to each source loop's entries and iterations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from offcast.binary.fold.source_loop import FUNCTION_ENTRY, SourceLoop, Term
from offcast.workload.counts import EntryTrips, FunctionCounts, Row

UNKNOWN = -1
_MOST_UNROLLED = 1024
_MOST_UNROLLED_AROUND_LOOPS = 32
_WIDTH_RATIOS = (2, 3, 4, 8, 16)
_MOST_PEELED = 2


@dataclass
class LoopCounts:
    """Each figure is UNKNOWN where the code does not show it."""

    calls: Row
    iterations: Row
    least: Row
    most: Row
    is_approximate: bool
    is_restructured: bool


def count_loops(counts: FunctionCounts, places: NDArray[np.int64]) -> dict[SourceLoop, LoopCounts]:
    """For the loops that ran."""
    return _LoopCounter(counts, places).count()


class _LoopCounter:
    def __init__(self, counts: FunctionCounts, places: NDArray[np.int64]) -> None:
        self._counts = counts
        self._places = places
        self._ran: list[bool] = places.any(axis=1).tolist()
        self._unknown = np.full(places.shape[1], UNKNOWN)
        self._found: dict[SourceLoop, LoopCounts] = {}

    def count(self) -> dict[SourceLoop, LoopCounts]:
        for loop in self._counts.function.loops:
            if loop.parent and loop.parent not in self._found and loop.follows_parent:
                continue
            if loop.follows_parent or any(
                self._ran[place] for place, _ in loop.entries + loop.iterations
            ):
                self._found[loop] = self._count(loop)
        return self._found

    def _sum(self, terms: list[Term]) -> Row:
        if not terms:
            return self._unknown
        total = np.zeros_like(self._unknown)
        for place, weight in terms:
            if self._ran[place]:
                total += weight * self._places[place]
        return total

    def _calls(self, loop: SourceLoop, trips: EntryTrips | None) -> Row:
        """The source's structure also knows the entries that the compiler skipped."""
        entries = self._sum(loop.entries)
        if not loop.follows_parent:
            return entries
        implied = (
            self._found[loop.parent].iterations if loop.parent else self._places[FUNCTION_ENTRY]
        )
        seen = trips.not_empty if trips and self._places is self._counts.places else 0
        return np.where((implied == UNKNOWN) | (implied < seen), entries, implied)

    def _count(self, loop: SourceLoop) -> LoopCounts:
        trips = self._counts.trips.get(loop.index)
        calls, iterations = self._calls(loop, trips), self._sum(loop.iterations)
        least = most = self._unknown
        if trips:
            shared = loop.is_work_shared
            is_steady = not (shared and loop.statement and loop.statement.runs_as_nest)
            usable = (trips.seen > 0) & ~self._counts.is_recursive & is_steady
            least = np.where(usable, trips.least_of_team if shared else trips.least, UNKNOWN)
            most = np.where(usable, trips.most_of_team if shared else trips.most, UNKNOWN)
            if not shared:
                least = np.where(usable & (calls > self._sum(loop.entry_starts)), 0, least)
        found = LoopCounts(
            calls, iterations, least, most, loop.is_approximate, loop.is_restructured
        )
        if loop.copies:
            self._restore_empty_iterations(loop, found)
        if loop.fixed_trips is not None and not loop.is_work_shared:
            self._apply_fixed_trips(loop, loop.fixed_trips, found)
        return found

    def _restore_empty_iterations(self, loop: SourceLoop, found: LoopCounts) -> None:
        """Compilers drop the iteration of a triangular nest whose inner loop is empty."""
        bounds = loop.statement.bounds if loop.statement else None
        if not bounds or self._places is not self._counts.places or loop.is_work_shared:
            return
        for child in loop.children:
            inner = child.statement.bounds if child.statement else None
            trips = self._counts.trips.get(child.index)
            if inner and trips and child.follows_parent and (ends := inner.empty_ends(bounds)):
                expected = ends * self._sum(loop.entry_starts)
                dropped = np.clip(expected - (found.iterations - trips.not_empty), 0, expected)
                found.iterations = found.iterations + dropped
                for extreme in found.least, found.most:
                    extreme += np.where((extreme > 0) & (dropped == expected), ends, 0)
                return

    def _apply_fixed_trips(self, loop: SourceLoop, trips: int, found: LoopCounts) -> None:
        """Constant bounds settle what the code leaves open, unless the counts contradict them."""
        stated = found.calls * trips
        if loop.copies:
            agrees = found.iterations == stated
            is_explained = np.abs(found.iterations - stated) <= _MOST_PEELED * found.calls
            for ratio in _WIDTH_RATIOS:
                is_explained |= (found.iterations * ratio == stated) | (
                    found.iterations == stated * ratio
                )
            for other in (loop.parent, *loop.children):
                if other and other.fixed_trips not in (None, trips):  # the two were interchanged
                    swapped = found.most == other.fixed_trips
                    found.is_restructured |= bool(swapped.any())
                    is_explained |= swapped
            if any(inner.fixed_trips and inner.is_restructured for inner in (loop, *loop.children)):
                is_explained |= found.iterations > 0  # interchanged and then jammed
            accepted = (agrees | is_explained) & (found.calls != UNKNOWN)
        else:
            has_loops = any(child.copies for child in loop.children)
            limit = _MOST_UNROLLED_AROUND_LOOPS if has_loops else _MOST_UNROLLED
            accepted = (found.calls != UNKNOWN) & (trips <= limit)
        found.iterations = np.where(accepted, stated, found.iterations)
        found.least = np.where(accepted, trips, found.least)
        found.most = np.where(accepted, trips, found.most)
        found.is_approximate &= not accepted.all()
