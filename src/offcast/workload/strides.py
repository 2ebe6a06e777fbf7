"""How each instruction inside a loop moves from one of that loop's iterations to the next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log2
from typing import Literal, NamedTuple

from offcast.result.raw_memory import GRANULES, LANE_WINDOWS, RawStream, Saw, Visit
from offcast.result.workload import Trips
from offcast.workload.contention import StoreSample
from offcast.workload.objects import ObjectTable
from offcast.workload.uses import entry_weights

_EVEN_SHARE, _ONE_WAY_SHARE = 0.85, 0.95
_MISCOUNTED = 0.4  # as a power of two: a visit may count a pass more or less than the loop has
_WIDEST_PASS = 512
Pattern = Literal["constant", "varying", "irregular"]


class Movement(NamedTuple):
    raw: RawStream  # summed over the visits
    object: int | None
    stride_bytes: int | None  # if it is constant at the first trip of the inner loops
    store_samples: list[StoreSample]

    def pattern(self, is_affine: bool) -> Pattern:
        """`is_affine` if it has a constant stride in each of the inner loops."""
        raw = self.raw
        if self.stride_bytes is not None:
            # All searches start alike, and part at later trips.
            sectors = raw.lane_granules[-len(GRANULES)] / (raw.lane_weight or 1)
            most = 4 + 2 * LANE_WINDOWS[-1] * min(1, abs(raw.stride) / GRANULES[0])
            return "constant" if is_affine or sectors <= most else "irregular"
        one_way = max(raw.rising_pairs, raw.pairs - raw.rising_pairs)
        return "varying" if one_way >= _ONE_WAY_SHARE * raw.pairs else "irregular"


@dataclass
class _Sums:
    first: RawStream
    object: int | None
    strides: Counter[int] = field(default_factory=Counter)
    figures: list[int] = field(default_factory=lambda: [0] * 20)
    trip_stride: int = 0  # an entry whose inner loop runs once shows none
    store_samples: list[StoreSample] = field(default_factory=list)

    def add(self, raw: RawStream, weight: int) -> None:
        self.strides[raw.stride] += weight * raw.pairs
        self.trip_stride = self.trip_stride or raw.trip_stride
        if raw.stores:
            self.store_samples.append(StoreSample(weight, raw.stores, raw.hottest_stores))
        more = raw.executions, *raw[7:14], *raw.lane_granules
        self.figures = [a + weight * b for a, b in zip(self.figures, more, strict=True)]

    def movement(self, stretch: float) -> Movement:
        executions, *figures = self.figures
        stride = self.strides.most_common(1)[0][0]
        parts = executions, stride, self.trip_stride, *figures[:7], tuple(figures[7:])
        raw = RawStream._make((*self.first[:4], *parts))
        is_even = raw.even_pairs >= _EVEN_SHARE * raw.pairs
        stride_bytes = round(stride / stretch) if is_even else None
        return Movement(raw, self.object, stride_bytes, self.store_samples)


class LoopStrides:
    def __init__(self, visits: Sequence[Visit], objects: ObjectTable, trips: Trips) -> None:
        self.visits = visits
        # The counts may know that a pass of the machine loop is more iterations than it shows.
        whole = [visit for visit in visits if visit.passes and visit.saw & Saw.OWN_CODE]
        iterations, passes = sum(v.iterations for v in whole), sum(v.passes for v in whole)
        true = len(whole) * trips.most if trips.most and trips.least == trips.most else iterations
        stretch = true / iterations if true and iterations else 1
        # No pass is wider: the machine loop is then another of an interchanged nest's.
        self.is_anothers = stretch > _WIDEST_PASS
        stretch = stretch if abs(log2(stretch)) > _MISCOUNTED else 1
        # An inner loop's trip then counts as one for each of them.
        self.coded_width = max(1, round(iterations / passes)) if passes else 1
        self.pass_width = max(1, round(true / passes)) if passes else 1
        sums: dict[int, _Sums] = {}
        for visit, weight in zip(visits, entry_weights(visits), strict=True):
            for raw in visit.streams:
                if raw.site not in sums:
                    number = objects.id_of(visit.process, raw.object, raw.address)
                    sums[raw.site] = _Sums(raw, number)
                sums[raw.site].add(raw, weight)
        # A remainder runs once in an entry, and shows no stride. Its main loop speaks for it.
        movements = {site: one.movement(stretch) for site, one in sums.items()}
        self.sites = {site: one for site, one in movements.items() if one.raw.pairs}
