"""What each loop does to each object, from the entries that were visited."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from offcast.result.memory import Footprint, ObjectUse, Touch
from offcast.result.raw_memory import GRANULES, STACK, WINDOWS, Saw, Span, Tally, Visit
from offcast.result.workload import Workload
from offcast.workload.objects import ObjectTable

_MOST_OF_THE_ENTRY = 0.7
_SCALAR_BYTES = 16
_QUALITY = Saw.COVERAGE | Saw.EVERYTHING


@dataclass
class _Entry:
    """One visit's use of one object."""

    first_at: int
    saw: Saw
    read_bytes: float = 0
    written_bytes: float = 0
    updated_bytes: int = 0
    all_written_bytes: int = 0  # each time that it writes them
    loads: bool = False  # even if only what it wrote itself
    blocks: int = 0
    granules: list[float] = field(default_factory=lambda: [0.0] * 2 * len(GRANULES))
    low: float = float("inf")
    high: float = 0


class _Sample(NamedTuple):
    entry: _Entry
    iterations: int
    weight: int


class _Means(NamedTuple):
    share: float
    distinct_bytes: float
    granules: list[float]


def _distinct(span: Span, times: int = 1) -> float:
    return min(span.total_bytes / times, span.extent)


def _is_in_callee(visit: Visit, tally: Tally) -> bool:
    return tally.object.kind == STACK and tally.object.high <= visit.stack_pointer


def _entries(visit: Visit, objects: ObjectTable) -> dict[int, _Entry]:
    entries: dict[int, _Entry] = {}
    for tally in visit.tallies:
        number = None if tally.gap else objects.id_of_tally(visit.process, tally)
        if number is None or _is_in_callee(visit, tally):
            continue
        entry = entries.setdefault(number, _Entry(tally.first_at, visit.saw))
        read, written, updated, *granules = tally.coverage
        if not visit.saw & Saw.COVERAGE:
            read, written = int(_distinct(tally.read)), int(_distinct(tally.written))
            granules = [-(-total // size) for total in (read, written) for size in GRANULES]
        entry.read_bytes += read
        entry.written_bytes += written
        entry.updated_bytes += updated
        entry.all_written_bytes += tally.written.total_bytes
        entry.loads |= bool(tally.read.total_bytes)
        entry.blocks += tally.blocks
        entry.granules = [a + b for a, b in zip(entry.granules, granules, strict=True)]
        entry.low, entry.high = min(entry.low, tally.low), max(entry.high, tally.high)
    return entries


def entry_weights(visits: Sequence[Visit]) -> list[int]:
    """A visit stands for the entries since the one before it."""
    numbers = [-1, *(visit.entry for visit in visits)]
    return [max(1, later - earlier) for earlier, later in pairwise(numbers)]


class LoopUses:
    def __init__(self, visits: Sequence[Visit], workload: Workload, objects: ObjectTable) -> None:
        self._objects, self._workload = objects, workload
        busy = [visit for visit in visits if visit.iterations or visit.tallies]
        self._visits = busy
        self._entries = [_entries(visit, objects) for visit in busy]
        self.private_bytes = max(map(self._take_private, busy, self._entries), default=0)
        self._mean_iterations = (workload.iterations or 0) / (workload.calls or 1)
        for entries in self._entries:
            for number, entry in entries.items():
                distinct = int(max(entry.read_bytes, entry.written_bytes))
                if entry.saw & Saw.COVERAGE or not objects.size_bytes(number):
                    objects.note_use(number, distinct, entry.blocks)

    def _take_private(self, visit: Visit, entries: dict[int, _Entry]) -> int:
        """Arrays on the stack that each iteration fills for itself are no data of the loop's."""
        tallies = [tally for tally in visit.tallies if not tally.gap]
        private = sum(
            tally.high - tally.low
            for tally in tallies
            if tally.object.kind == STACK and tally.written.extent > _SCALAR_BYTES
            if _is_in_callee(visit, tally)
            or self._objects.id_of_tally(visit.process, tally) is None
        )
        on_stack = (t for t in tallies if t.object.kind == STACK and visit.saw & Saw.COVERAGE)
        for number in {self._objects.id_of_tally(visit.process, tally) for tally in on_stack}:
            entry = None if number is None else entries.get(number)
            rewrites = entry and 2 * entry.all_written_bytes >= entry.written_bytes * max(
                4, visit.iterations
            )
            if number is not None and entry and rewrites and not entry.read_bytes:
                private += int(entries.pop(number).written_bytes)
        return private

    @property
    def updated(self) -> set[int]:
        """The objects with updates that go through an index, or that two iterations shared."""
        return {n for entries in self._entries for n, one in entries.items() if one.updated_bytes}

    def updated_bytes(self, number: int) -> int:
        entries = [entries[number] for entries in self._entries if number in entries]
        return max((e.updated_bytes or int(e.written_bytes) for e in entries), default=0)

    def uses(self, inner: Iterable[tuple[Workload, ObjectUse]]) -> list[ObjectUse]:
        """`inner` are those of the loops directly inside, which fill in what the visits missed."""
        seen = dict.fromkeys(number for entries in self._entries for number in entries)
        uses = {number: self._use(number) for number in seen}
        is_whole = any(visit.saw & Saw.EVERYTHING for visit in self._visits)
        is_complete = all(visit.saw & Saw.EVERYTHING for visit in self._visits) and (
            len(self._visits) == self._workload.calls
        )
        for workload, use in () if is_complete else inner:
            if not (is_whole and use.object in seen) and not self._is_private(use.object, is_whole):
                repeats = (workload.calls or 1) / (self._workload.calls or 1)
                uses[use.object] = self._with_inner(uses.get(use.object), use, repeats)
        return list(uses.values())

    def _is_private(self, number: int, is_whole: bool) -> bool:
        return is_whole and self._objects.is_on_stack(number)

    def _with_inner(self, own: ObjectUse | None, use: ObjectUse, repeats: float) -> ObjectUse:
        own = own or ObjectUse(use.object, use.first_at)
        reads, writes = use.read_share * repeats, use.write_share * repeats
        read, written = use.read_bytes * max(1, reads), use.written_bytes * max(1, writes)
        size = self._objects.size_bytes(use.object)
        fills = not (own.read_bytes or use.read_bytes) and abs(written - size) < 1
        # Two buffers may take turns, so that only later entries read it.
        first = next((found[use.object] for found in self._entries if use.object in found), None)
        is_first_only_written = bool(first and first.written_bytes and not first.loads)
        fills_first = is_first_only_written and abs(use.written_bytes * repeats - size) < 1
        return ObjectUse(
            use.object,
            min(own.first_at, use.first_at),
            max(own.read_share, min(1, reads)),
            min(size, max(own.read_bytes, read)),
            max(own.write_share, min(1, writes)),
            min(size, max(own.written_bytes, written)),
            overwrites_first=fills or fills_first,
            overwrites_always=fills,
            footprints={
                window: footprint for window, footprint in own.footprints.items() if window
            },
            reuse_between_entries=own.reuse_between_entries,
        )

    def _use(self, number: int) -> ObjectUse:
        weights = entry_weights(self._visits)
        samples = [
            _Sample(entries[number], visit.iterations, weight)
            for entries, visit, weight in zip(self._entries, self._visits, weights, strict=True)
            if number in entries
        ]
        covered = [sample.entry for sample in samples if sample.entry.saw & Saw.COVERAGE]
        is_scratch = any(e.loads for e in covered) and not any(e.read_bytes for e in covered)
        read = self._means([s for s in samples if s.entry.read_bytes and not is_scratch], False)
        written = self._means([s for s in samples if s.entry.written_bytes], True)
        if not covered:
            self._objects.note_use(number, int(max(read.distinct_bytes, written.distinct_bytes)), 0)
        size = self._objects.size_bytes(number)
        # An entry that was cut short is taken to be like the others.
        overwrites = [
            (is_scratch or not e.read_bytes)
            and (e.written_bytes if e.saw & Saw.EVERYTHING else written.distinct_bytes) >= size
            for e, _, _ in samples
        ]
        whole = _footprint([*read.granules, *written.granules])
        return ObjectUse(
            number,
            samples[0].entry.first_at,
            read.share,
            min(size, read.distinct_bytes),
            written.share,
            min(size, written.distinct_bytes),
            overwrites_first=overwrites[0],
            overwrites_always=all(overwrites),
            is_exact=bool(covered),
            footprints={0: whole, **self._window_footprints.get(number, {})},
            reuse_between_entries=self._reuse(number),
        )

    def _means(self, samples: list[_Sample], is_written: bool) -> _Means:
        """Over those that were seen best, scaled to an entry of the mean length."""
        if not samples:
            return _Means(0, 0, [0] * len(GRANULES))
        best = max(sample.entry.saw & _QUALITY for sample in samples)
        chosen = [sample for sample in samples if sample.entry.saw & _QUALITY == best]
        weights, trips = [sample.weight for sample in chosen], self._workload.trips
        seen = fmean([sample.iterations for sample in chosen], weights)
        is_uneven = trips.least != trips.most or not chosen[0].entry.saw & Saw.OWN_CODE
        scale = self._mean_iterations / seen if is_uneven and seen and self._mean_iterations else 1
        part = slice(len(GRANULES), None) if is_written else slice(len(GRANULES))
        figures = [
            [e.written_bytes if is_written else e.read_bytes, *e.granules[part]]
            for e, _, _ in chosen
        ]
        means = [scale * fmean(column, weights) for column in zip(*figures, strict=True)]
        return _Means(len(samples) / len(self._visits), means[0], means[1:])

    def _reuse(self, number: int) -> float | None:
        shares = []
        for (earlier, before), (later, after) in pairwise(
            zip(self._visits, self._entries, strict=True)
        ):
            if later.entry == earlier.entry + 1 and number in after:
                one, other = before.get(number), after[number]
                shared = min(one.high, other.high) - max(one.low, other.low) if one else 0
                shares.append(max(0, shared) / (other.high - other.low))
        return fmean(shares) if shares else None

    @cached_property
    def _window_footprints(self) -> dict[int, dict[int, Footprint]]:
        shape = len(WINDOWS), 2, len(GRANULES)
        sums: defaultdict[int, NDArray[np.float64]] = defaultdict(lambda: np.zeros(shape))
        totals: defaultdict[int, NDArray[np.float64]] = defaultdict(
            lambda: np.zeros((*shape[:2], 1))
        )
        for visit, weight in zip(self._visits, entry_weights(self._visits), strict=True):
            own: defaultdict[int, NDArray[np.float64]] = defaultdict(lambda: np.zeros(shape))
            for raw, address, granules in visit.footprints:
                if (number := self._objects.id_of(visit.process, raw, address)) is not None:
                    own[number] += np.array(granules, float).reshape(shape)
            weights = weight * np.array(visit.window_weights, float)[:, None, None]
            for number, counts in own.items():
                sums[number] += weight * counts
                totals[number] += weights * (counts.sum(axis=(0, 2)) > 0)[:, None]
        found = {}
        for number, total in totals.items():
            # A size that only some parts of the entry could afford would speak for those alone.
            is_measured = total > _MOST_OF_THE_ENTRY * total.max(axis=0)
            means = (is_measured * sums[number] / np.maximum(1, total)).reshape(len(WINDOWS), -1)
            found[number] = {
                w: _footprint(m) for w, m in zip(WINDOWS, means.tolist(), strict=True) if any(m)
            }
        return found


def _footprint(granules: Sequence[float]) -> Footprint:
    read, written = granules[: len(GRANULES)], granules[len(GRANULES) :]
    return Footprint(
        *(
            {size: round(count, 2) for size, count in zip(GRANULES, part, strict=True) if count}
            for part in (read, written)
        )
    )


def own_touches(
    visits: Sequence[Visit], iterations: int | None, objects: ObjectTable
) -> list[Touch]:
    """By the code between a loop's inner loops. `iterations` is None outside all loops."""
    groups: defaultdict[tuple[int, int], list[Tally]] = defaultdict(list)
    for visit in visits:
        for tally in visit.tallies:
            if tally.gap and (number := objects.id_of_tally(visit.process, tally)) is not None:
                groups[number, tally.gap].append(tally)
    seen = sum(visit.iterations for visit in visits)
    touches = []
    for (number, _), tallies in groups.items():
        times = sum(tally.times for tally in tallies)
        read = sum(_distinct(tally.read, tally.times) * tally.times for tally in tallies)
        written = sum(_distinct(tally.written, tally.times) * tally.times for tally in tallies)
        all_times = times * iterations / seen if iterations and seen else 1
        first_at = min(tally.first_at for tally in tallies)
        touches.append(Touch(number, first_at, all_times, read / times, written / times))
    return touches
