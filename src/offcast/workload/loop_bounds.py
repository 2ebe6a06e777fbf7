"""Checks the counted iterations against the source's bounds, and corrects them.

Compilers drop, merge and reorder iterations in more ways than machine code shows. But the loops
that share a size such as `n` must agree on its value, so they vote on it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.fold.spaces import Size, Space, Trips, space_of
from offcast.workload.counts import Row

UNKNOWN = -1
_WIDTH_RATIOS = (2, 3, 4, 8, 16)
_MOST_PEELED = 2
_VOTE, _STRONG_VOTE = 2, 3


@dataclass
class LoopCounts:
    """Each figure is UNKNOWN where the code does not show it."""

    calls: Row
    iterations: Row
    least: Row
    most: Row
    is_approximate: bool
    is_restructured: bool
    has_other_trips: bool = False  # than its source's, and no width explains them
    child_has_its_trips: bool = False  # as well


def apply_bounds(found: dict[SourceLoop, LoopCounts], may_vote: bool) -> None:
    """`found` has a parent before its children."""
    spaces = {loop: space for loop in found if (space := space_of(loop)) and space.root in found}
    if not spaces:
        return
    settled: Counter[SourceLoop] = Counter()
    columns = np.flatnonzero(sum(counts.calls > 0 for counts in found.values())).tolist()
    for column in columns:
        context = _Context(found, spaces, column)
        settled.update(context.correct(context.vote() if may_vote else {}))
    for loop, count in settled.items():
        found[loop].is_approximate &= count < int(np.count_nonzero(found[loop].calls))


def _differ_by_a_width(one: int, other: int) -> bool:
    return any(one * ratio == other or one == other * ratio for ratio in _WIDTH_RATIOS)


class _Context:
    def __init__(
        self, found: dict[SourceLoop, LoopCounts], spaces: dict[SourceLoop, Space], column: int
    ) -> None:
        self._found = found
        self._spaces = spaces
        self._column = column

    def vote(self) -> dict[Size, int]:
        voters: dict[Size, list[SourceLoop]] = defaultdict(list)
        for loop, space in self._spaces.items():
            counts = self._found[loop]
            has_run = counts.calls[self._column] > 0 and counts.iterations[self._column] > 0
            if has_run and loop.copies and len(space.sizes) == 1:
                voters[space.sizes[0]].append(loop)
        values = {size: self._elect(size, loops) for size, loops in voters.items()}
        return {size: value for size, value in values.items() if value is not None}

    def _elect(self, size: Size, voters: list[SourceLoop]) -> int | None:
        default = size.symbol.default
        candidates = set() if default is None else {default}
        for loop in (loop for loop in voters if self._spaces[loop].root is loop):
            least, most = self._extremes(loop)
            if least != most and default is None:
                return None  # it differs from call to call
            for dropped in range(_MOST_PEELED + 1) if most > 0 else ():
                if (value := self._spaces[loop].size_for(most + dropped)) is not None:
                    candidates.add(value)
        support = {
            value: [loop for loop in voters if self._agrees(loop, {size: value})]
            for value in candidates
        }
        scores = {
            value: sum(map(self._weight, loops)) + _STRONG_VOTE * (value == default)
            for value, loops in support.items()
            if loops
        }
        leaders = [value for value, score in scores.items() if score == max(scores.values())]
        if not leaders:
            return None
        backers = set.intersection(*(set(support[value]) for value in leaders))
        if len(leaders) > 1:
            is_disputed = not backers
        else:  # one loop's word against another's, unless a wrong width explains the difference
            is_disputed = (
                len(backers) == 1
                and leaders[0] != default
                and not all(
                    loop in backers or self._is_multiple(loop, {size: leaders[0]})
                    for loop in voters
                )
            )
        if is_disputed:
            for loop in voters:
                self._found[loop].is_approximate = True
        return leaders[0] if len(leaders) == 1 and not is_disputed else None

    def _is_multiple(self, loop: SourceLoop, values: dict[Size, int]) -> bool:
        trips = self._spaces[loop].trips(values)
        counted = int(self._found[loop].iterations[self._column])
        return trips is not None and _differ_by_a_width(counted, self._stated(loop, trips))

    def _weight(self, loop: SourceLoop) -> int:
        """A triangle's innermost total survives peeling, and seldom fits a size by chance."""
        return _VOTE if loop.children or self._spaces[loop].root is loop else _STRONG_VOTE

    def _extremes(self, loop: SourceLoop) -> tuple[int, int]:
        counts, column = self._found[loop], self._column
        if counts.calls[column] == 1:
            return int(counts.iterations[column]), int(counts.iterations[column])
        return int(counts.least[column]), int(counts.most[column])

    def _stated(self, loop: SourceLoop, trips: Trips) -> int:
        return int(self._found[self._spaces[loop].root].calls[self._column]) * trips.total

    def _agrees(self, loop: SourceLoop, values: dict[Size, int]) -> bool:
        space = self._spaces[loop]
        if (trips := space.trips(values)) is None:
            return False
        is_steady = space.root is loop and self._extremes(loop) == (trips.total, trips.total)
        return is_steady or self._found[loop].iterations[self._column] == self._stated(loop, trips)

    def correct(self, values: dict[Size, int]) -> list[SourceLoop]:
        """Returns the loops whose iterations are now certain."""
        column = self._column
        settled: list[SourceLoop] = []
        changed: set[SourceLoop] = set()
        for loop, counts in self._found.items():
            if loop.parent in changed and loop.parent and loop.follows_parent:
                counts.calls[column] = self._found[loop.parent].iterations[column]
                counts.least[column] = counts.most[column] = UNKNOWN
            space = self._spaces.get(loop)
            trips = space.trips(values) if space and counts.calls[column] > 0 else None
            if not space or not trips or self._found[space.root].calls[column] <= 0:
                continue
            counted, stated = int(counts.iterations[column]), self._stated(loop, trips)
            is_near = abs(counted - stated) <= _MOST_PEELED * counts.calls[column]
            is_multiple = _differ_by_a_width(counted, stated)
            if loop.may_be_cut_short and 0 < counted < stated and not (is_near or is_multiple):
                counts.is_approximate = True
                continue
            if counted != stated:
                changed.add(loop)
                in_nest = bool(loop.children) or loop.parent in changed
                counts.is_restructured |= in_nest and bool(loop.copies) and not is_near
                if loop.copies and not (is_near or is_multiple):
                    inner = [
                        self._found[c].iterations[column] for c in loop.children if c in self._found
                    ]
                    counts.has_other_trips = True
                    counts.child_has_its_trips |= inner == [counted * trips.most]
            counts.iterations[column] = stated
            counts.least[column], counts.most[column] = trips.least, trips.most
            settled.append(loop)
        return settled
