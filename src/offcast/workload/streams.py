"""Groups the accesses inside a loop into streams, each with its strides in the loops around it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import prod
from typing import Literal, NamedTuple

from offcast.binary import names
from offcast.binary.fold.origins import Origin
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.x86.elements import stores_vector_register
from offcast.result.profile import Region
from offcast.result.raw_memory import GRANULES, LANE_WINDOWS, SPREAD_WINDOWS, STACK, RawStream
from offcast.result.workload import Atomic, Stream, Work
from offcast.workload.contention import hottest_share
from offcast.workload.element_sizes import ElementSizes
from offcast.workload.objects import SMALLEST_BYTES
from offcast.workload.strides import LoopStrides, Movement, Pattern
from offcast.workload.trace import Trace, TracedAccess
from offcast.workload.uses import entry_weights

_LANES = 32


class Inside(NamedTuple):
    """A loop that is the visited one, or lies in it."""

    loop: SourceLoop
    region: int
    work: Work


class Seen(NamedTuple):
    """What the streams of all loops are made from."""

    trace: Trace
    regions: Sequence[Region]
    strides: Mapping[int, LoopStrides]  # by region
    elements: ElementSizes


class _Kind(NamedTuple):
    """Accesses that agree in this make one stream."""

    region: int
    object: int | None
    element_bytes: int
    pattern: Pattern
    stride_bytes: int | None  # if it is constant
    is_indirect: bool
    is_private: bool
    loop_strides: tuple[tuple[int, int | None], ...]
    hoisted_from: int | None
    is_range: bool  # a memcpy or memset
    leaps: bool  # to another line in its second trip; all that is known of some inner loops


@dataclass
class _Group:
    loads: float = 0
    stores: float = 0
    updates: float = 0
    members: list[tuple[RawStream, TracedAccess]] = field(default_factory=list)


class LoopStreams:
    def __init__(
        self,
        region: Region,
        inside: Sequence[Inside],
        used: Container[int | None],
        met_in: Container[int | None],
        seen: Seen,
    ) -> None:
        """`met_in` are the objects in which the updates of two iterations may have met."""
        self._region, self._used, self._met_in, self._seen = region, used, met_in, seen
        self._trace, self._own = seen.trace, seen.strides[region.id]
        self._by_statements = {one.loop.sites: one.region for one in inside if one.loop.site}
        # A function's loops have a region for each place that calls it.
        self._regions: defaultdict[SourceLoop | None, list[int]] = defaultdict(list)
        for one in inside:
            self._regions[one.loop].append(one.region)
        self._around: list[int] = []  # the loops that it could be collapsed with
        while region.is_parents_whole_body and region.parent is not None:
            region = seen.regions[region.parent]
            self._around.append(region.id)
        self._groups: defaultdict[_Kind, _Group] = defaultdict(_Group)
        self._were_private: set[_Kind] = set()
        in_callees = []
        for movement in self._own.sites.values():
            access = self._trace.access(movement.raw.site)
            own_loop = access.function.locate(access.address)[0]
            running = self._trace.loops[movement.raw.loop][1]
            for owner in self._regions[own_loop] or self._regions[running]:
                self._add(movement, owner)
            in_callees += [movement] * (own_loop is None)
        by_region: defaultdict[int, dict[_Kind, _Group]] = defaultdict(dict)
        # An instruction is known by the first loop that called it, and others may call it too.
        for owner in {o.region for o in inside if o.work.bytes} - {k.region for k in self._groups}:
            for movement in in_callees:
                self._add(movement, owner)
        for kind, group in self._groups.items():
            by_region[kind.region][kind] = group
        for _, owner, work in inside:
            self._scale(by_region[owner], work)
        if self._region.dependence and self._region.dependence.shares_updates:
            self._find_histograms_on_stack()
        # A pass that runs several iterations loads what they share only once.
        for kind, group in self._groups.items():
            if not group.stores and not kind.is_private:
                strides = (*kind.loop_strides, (self._region.id, kind.stride_bytes))
                still = (loop for loop, stride in strides if stride == 0 and loop in seen.strides)
                group.loads *= prod(seen.strides[loop].pass_width for loop in still)

    def _is_shared_update(self, kind: _Kind, group: _Group) -> bool:
        """On a regular mesh even those through an index move evenly."""
        may_meet = not kind.stride_bytes or kind.object in self._met_in
        return bool(group.updates) and may_meet and not kind.is_private

    def _find_histograms_on_stack(self) -> None:
        """A small array there looks like scratch. If nothing else is shared, it is not."""
        if any(self._is_shared_update(kind, group) for kind, group in self._groups.items()):
            return
        for kind, group in list(self._groups.items()):
            shared = kind._replace(is_private=False, object=None)
            if (
                kind.is_private
                and kind.pattern != "constant"
                and self._is_shared_update(shared, group)
            ):
                self._groups[shared] = self._groups.pop(kind)
                self._were_private.add(shared)

    def _scale(self, groups: dict[_Kind, _Group], work: Work) -> None:
        """The windows give each stream's share, and the counts give the whole. Windows do not see
        how long a range is, so ranges share what the others leave."""
        watched = max((one.raw.pairs for one in self._own.sites.values()), default=1)
        whole = (self._region.workload and self._region.workload.iterations) or 0
        for name, total in ("loads", work.load_bytes), ("stores", work.store_bytes):
            single, ranges = (
                sum(
                    getattr(g, name) * k.element_bytes for k, g in groups.items() if k.is_range == r
                )
                for r in (False, True)
            )
            of_single = min(total, single * whole / watched) if ranges else total
            for kind, group in groups.items():
                factor = (
                    (total - of_single) / (ranges or 1)
                    if kind.is_range
                    else of_single / (single or 1)
                )
                setattr(group, name, getattr(group, name) * factor)
                group.updates *= factor if name == "stores" else 1

    def _inner_loops(self, owner: int) -> list[int]:
        """From the owner outwards, as far as the visited loop."""
        loops, at = [], self._seen.regions[owner]
        while at.id != self._region.id and at.parent is not None:
            loops.append(at.id)
            at = self._seen.regions[at.parent]
        return loops

    def _strides_in(self, loops: list[int], site: int) -> dict[int, int | None]:
        """Without the loops that did not see it move."""
        watched = ((loop, self._seen.strides.get(loop)) for loop in loops)
        return {n: one.sites[site].stride_bytes for n, one in watched if one and site in one.sites}

    def _hoisted_from(self, origin: Origin, owner: int) -> int | None:
        loop = None if origin.in_header else self._by_statements.get(origin.loops)
        around = [] if loop is None else [*self._inner_loops(loop), self._region.id][1:]
        return loop if owner in around else None

    def _add(self, movement: Movement, owner: int) -> None:
        raw, number = movement.raw, movement.object
        access = self._trace.access(raw.site)
        operation = access.function.operations_until(access.address)[-1]
        origin = access.function.locate(access.address)[1]
        if not (operation.load_bytes or operation.store_bytes):
            return
        inner = self._inner_loops(owner)
        strides = self._strides_in(inner, raw.site)
        is_affine = len(strides) == len(inner) and None not in strides.values()
        pattern = movement.pattern(is_affine and bool(inner) and not access.is_indirect)
        stride = movement.stride_bytes if pattern == "constant" else None
        raw = raw._replace(trip_stride=raw.trip_stride * self._own.coded_width)
        step = abs(strides.get(owner) or raw.trip_stride or stride or 0)
        element = self._seen.elements.of(raw.site, number, step)
        if access.is_range:
            raw = raw._replace(trip_stride=element)
        strides |= self._strides_in(self._around, raw.site)
        if element == 2 and any(step and step % 2 for step in (stride, *strides.values())):
            element = 1  # a GPU's accesses must be aligned, so it copies a pixel byte by byte
        kind = _Kind(
            owner,
            number,
            element,
            pattern,
            stride,
            access.is_indirect,
            raw.object.kind == STACK and number not in self._used,
            tuple(strides.items()),
            None if access.writes else self._hoisted_from(origin, owner),
            access.is_range,
            owner not in strides and abs(raw.trip_stride) > GRANULES[-1],
        )
        group, elements = self._groups[kind], raw.executions * access.size_bytes / element
        group.loads += elements * access.reads
        group.stores += elements * access.writes
        group.updates += elements * (access.writes and access.is_update)
        group.members.append((raw, access))

    def streams(self, is_reduction: bool) -> list[Stream]:
        return [self._stream(kind, group, is_reduction) for kind, group in self._groups.items()]

    def _stream(self, kind: _Kind, group: _Group, is_reduction: bool) -> Stream:
        raw, access = max(group.members, key=lambda member: member[0].executions)
        stride = raw.distance / raw.pairs if kind.pattern == "varying" else kind.stride_bytes
        granules = {}
        is_affine = kind.pattern == "constant" and all(
            stride is not None for loop, stride in kind.loop_strides if loop not in self._around
        )
        if raw.lane_weight and not is_affine:
            counts, lanes = iter(raw.lane_granules), LANE_WINDOWS[-1] * raw.lane_weight
            granules = {
                window: {size: round(next(counts) * window / lanes, 2) for size in GRANULES}
                for window in LANE_WINDOWS
            }
        strides: dict[int, float | None] = dict(kind.loop_strides)
        if kind.region not in self._seen.strides and not kind.is_range:
            strides |= _unrolled_stride(kind, group)
        frames = access.function.locate(access.address)[1].frames
        lines = [frame.line for frame in frames if not names.is_system_source(frame.file)]
        return Stream(
            kind.object,
            kind.region,
            kind.element_bytes,
            round(group.loads),
            round(group.stores),
            kind.pattern,
            stride,
            raw.trip_stride or None,
            1 + kind.is_indirect,
            granules,
            lines[-1] if lines else None,
            kind.is_private,
            is_reduction and self._is_shared_update(kind, group),
            strides,
            kind.hoisted_from,
            _depths(group),
        )

    def atomics(self, updated_bytes: Callable[[int], int], stack_bytes: int) -> list[Atomic]:
        """For a loop that is a reduction: the updates whose address is not an iteration's own."""
        atomics = []
        for kind, group in self._groups.items():
            if not self._is_shared_update(kind, group):
                continue
            stores = (member for member in group.members if member[1].writes)
            raw, access = max(stores, key=lambda member: member[0].executions)
            updated = 0 if kind.object is None else updated_bytes(kind.object)
            updated = stack_bytes if kind in self._were_private else updated
            addresses = max(1, updated // kind.element_bytes)
            if not updated and kind.pattern != "constant":  # too small to be an object
                addresses = SMALLEST_BYTES // 2 // kind.element_bytes
            hottest = hottest_share(self._own.sites[raw.site].store_samples, addresses)
            sectors = _sectors_of_update(self._stream(kind, group, True))
            updates = round(group.updates)
            atomics.append(Atomic(_update_type(access), updates, addresses, hottest, sectors))
        return atomics

    def trip_spreads(self) -> dict[int, dict[int, float]]:
        visits = self._own.visits
        sums: defaultdict[int, list[int]] = defaultdict(lambda: [0] * 2 * len(SPREAD_WINDOWS))
        for visit, weight in zip(visits, entry_weights(visits), strict=True):
            for site, trips, waited in visit.spreads:
                for inner in self._regions.get(self._trace.loops[site][1], ()):
                    pairs = zip(sums[inner], trips + waited, strict=True)
                    sums[inner] = [total + weight * more for total, more in pairs]
        spreads = {
            region: {
                window: round(waited / trips, 3)
                for window, trips, waited in zip(
                    SPREAD_WINDOWS, both, both[len(SPREAD_WINDOWS) :], strict=False
                )
                if trips
            }
            for region, both in sums.items()
        }
        return {region: spread for region, spread in spreads.items() if spread}


def _sectors_of_update(stream: Stream) -> float:
    """The device's own figures are for updates at random."""
    if stream.pattern != "constant" or not stream.stride_bytes:
        return 1
    stride, sector, line = abs(stream.stride_bytes), GRANULES[0], GRANULES[-1]
    if not (seen := stream.granules_at_one_trip.get(_LANES)):
        return min(1, stride / sector)
    # Lanes that fall out of step, as in lists of neighbours, meet at addresses and take turns.
    out_of_step = min(1, max(0, seen[line] / (_LANES * stride / line + 1) - 1))
    return min(1, out_of_step + (1 - out_of_step) * seen[sector] / _LANES)


def _depths(group: _Group) -> dict[int, float]:
    loads = Counter[int]()
    for raw, access in group.members:
        loads[access.depth] += raw.executions * access.size_bytes * access.reads
    shares = {depth: round(count / loads.total(), 3) for depth, count in loads.items() if count}
    return shares if any(shares) else {}


def _unrolled_stride(kind: _Kind, group: _Group) -> dict[int, float | None]:
    """In a loop that the compiler unrolled wholly, from the copies that it made of each access."""
    copies: defaultdict[object, list[int]] = defaultdict(list)
    for raw, access in group.members:
        if access.size_bytes > kind.element_bytes:
            return {kind.region: kind.element_bytes}
        copies[access.function.locate(access.address)[1].frames, access.writes].append(raw.address)
    steps = Counter(b - a for own in copies.values() for a, b in pairwise(sorted(own)))
    if not steps:
        return {}
    step, count = steps.most_common(1)[0]
    return {kind.region: step if 2 * count >= steps.total() else None}


def _update_type(store: TracedAccess) -> Literal["int", "fp32", "fp64"]:
    """By the last arithmetic on reals in its block, if a vector register holds the result."""
    operations = store.function.operations_until(store.address)
    instruction = store.function.block_near(store.address).instructions[len(operations) - 1]
    reals = [operation.name for operation in operations if operation.name.startswith("fp")]
    if not (reals and stores_vector_register(instruction)):
        return "int"
    return "fp64" if reals[-1].startswith("fp64") else "fp32"
