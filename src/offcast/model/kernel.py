"""A nest of loops as a kernel: the levels that become threads, and the loops that each one runs."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Literal

from msgspec.structs import replace

from offcast.model.hoisting import as_hoisted
from offcast.model.shape import Group
from offcast.result.profile import Profile, Region
from offcast.result.workload import Atomic, Stream, Workload


@dataclass(frozen=True, eq=False)
class KernelLoop:
    region: int
    workload: Workload
    trips: float  # over all threads and launches
    skew: float = 1  # how much longer it runs in the slowest thread than in the average one
    is_serial: bool = False  # each thread runs it by itself
    has_known_bounds: bool = False  # to a compiler that has unrolled the loops around it
    may_alias: bool = True  # as far as a compiler knows, its stores change what it loads
    parent: int | None = None  # the region of the thread's loop that it is in
    is_carried: bool = False

    @property
    def entries(self) -> float:
        return self.workload.calls or self.trips / (self.workload.trips.most or 1)

    @property
    def mean_trips(self) -> float:
        return max(1, self.trips / self.entries)

    @property
    def most_trips(self) -> float:
        return self.workload.trips.most or self.trips / (self.workload.calls or 1)


@dataclass(frozen=True)
class Kernel:
    launches: int
    iterations: int  # threads, over all launches
    collapsed: list[KernelLoop]  # outermost first
    serial: list[KernelLoop]  # those that each thread runs by itself, each after its parent
    # Between neighbouring threads. Accesses that no stream covers are taken as contiguous.
    streams: list[Stream]
    trip_spreads: dict[int, dict[int, float]]
    atomics: list[Atomic]
    reductions: int  # variables, each with a tree in every group
    object_sizes: list[int]
    private_bytes: int = 0
    # By object: what other loops touch between its last use and this kernel's launch.
    bytes_since_use: dict[int, float] = field(default_factory=dict)
    group: Group | None = None  # None for the plain port's
    barriers: float = 0  # that each thread passes
    unproven_levels: int = 0  # the last of `collapsed`, from the first that only looks parallel

    @cached_property
    def _serial_by_region(self) -> dict[int | None, KernelLoop]:
        return {loop.region: loop for loop in self.serial}

    def path(self, loop: KernelLoop) -> list[KernelLoop]:
        """A loop that each thread runs, and those of the thread's around it, outwards."""
        found = [loop] if loop.is_serial else []
        while found and (outer := self._serial_by_region.get(found[-1].parent)):
            found.append(outer)
        return found


WORD_BYTES = 4  # of a register, and of a bank
# A few sums in memory are a reduction clause, and not a histogram.
_MOST_REDUCED_ADDRESSES = 4
_MOST_SIBLINGS = 40
_FEW_TRIPS = 8
_FORTRAN = re.compile(r"(?i).*\.f\w*$")


def is_reduction(region: Region) -> bool:
    return bool(region.dependence and region.dependence.verdict == "reduction")


def _atomics(region: Region) -> list[Atomic]:
    atomics = region.workload.atomics if region.workload else None
    return [atomic for atomic in atomics or () if atomic.addresses > _MOST_REDUCED_ADDRESSES]


def _reductions(region: Region, has_histogram: bool) -> int:
    if not (region.dependence and is_reduction(region)):
        return 0
    return max(region.dependence.reduced_variables, not has_histogram)


def _used_bytes(region: Region) -> dict[int, float]:
    uses = (region.workload and region.workload.uses) or ()
    return {
        u.object: max(u.read_bytes, u.written_bytes) * min(1, u.read_share + u.write_share)
        for u in uses
    }


def _bytes_since_use(profile: Profile, region: Region) -> dict[int, float]:
    """Goes back through the loops beside it in its time loop."""

    def first_at(sibling: Region) -> int:
        return min(
            (use.first_at for use in (sibling.workload and sibling.workload.uses) or ()), default=0
        )

    own, others, found = _used_bytes(region), dict[int, float](), dict[int, float]()
    if not own or region.parent is None:
        return dict.fromkeys(own, 0)
    siblings = sorted(profile.children[region.parent], key=first_at)
    at = next((n for n, sibling in enumerate(siblings) if sibling is region), 0)
    for sibling in (siblings[at + 1 :] + siblings[:at])[::-1][:_MOST_SIBLINGS]:
        used = _used_bytes(sibling)
        others |= {number: size for number, size in used.items() if number not in own}
        found |= {n: sum(others.values()) for n in own if n in used and n not in found}
    return {number: found.get(number, sum(others.values())) for number in own}


def _may_alias(region: Region, workload: Workload) -> bool:
    return not (workload.has_restrict or _FORTRAN.match(region.file or ""))


def _serial_loops(
    profile: Profile, outer: Region, around: KernelLoop | None
) -> Iterator[KernelLoop]:
    for region in profile.children[outer.id]:
        loop = around
        if workload := region.workload:
            most, calls, iterations = workload.trips.most, workload.calls, workload.iterations
            skew = most * calls / iterations if most and calls and iterations else 1
            accesses = max(workload.work.loads, workload.work.stores)
            # A short loop's bounds become constants as the short loops around it are unrolled.
            follows = (
                around
                and around.has_known_bounds
                and max(around.most_trips, most or inf) <= _FEW_TRIPS
            )
            loop = KernelLoop(
                region.id,
                workload,
                max(1, accesses if iterations is None else iterations),
                skew=around.skew if around and around.skew > 1 else skew,
                is_serial=True,
                has_known_bounds=bool(workload.has_fixed_trips or follows)
                and not workload.has_computed_exit,
                may_alias=_may_alias(region, workload),
                parent=around.region if around else None,
                is_carried=bool(region.dependence and region.dependence.verdict == "carried"),
            )
            yield loop
        yield from _serial_loops(profile, region, loop)


def _in_one_launch(loop: KernelLoop, collapsed: list[KernelLoop]) -> KernelLoop:
    """Its longest entry may be in the largest of many launches, and not in each."""
    first, trips = collapsed[0], loop.workload.trips
    spreads = collapsed[-1].workload.trip_spreads.get(loop.region, {})
    if first.entries <= 1 or loop.skew <= 1 or not trips.most:
        return loop
    if set(spreads.values()) == {1} and loop.parent is None:
        skew = ((trips.least or 0) + trips.most) / 2 / loop.mean_trips
    else:
        skew = loop.skew * first.mean_trips / first.most_trips
    return dataclasses.replace(loop, skew=max(1, skew))


def _seen_from_outside(outer: KernelLoop, inner: KernelLoop, is_watched: bool) -> KernelLoop:
    """For a level whose iterations were not watched, the streams of the one around it."""
    streams = []
    for stream in outer.workload.streams or ():
        if stream.region == outer.region:
            continue
        strides = dict(stream.loop_strides)
        if is_watched:  # or else its stride is a guess
            strides[outer.region] = stream.stride_bytes
        stride = strides.pop(inner.region, stream.element_bytes)
        if stream.region == inner.region and not stream.stores and 2 * stream.loads <= inner.trips:
            stream, stride = replace(stream, loads=inner.trips), 0  # it was hoisted
        pattern: Literal["constant", "irregular"] = "irregular" if stride is None else "constant"
        streams.append(
            replace(
                stream,
                pattern=pattern,
                stride_bytes=stride,
                loop_strides=strides,
                granules_at_one_trip={},
            )
        )
    seen = outer.workload
    workload = replace(
        inner.workload,
        streams=streams,
        trip_spreads=seen.trip_spreads,
        private_bytes=seen.private_bytes,
    )
    return dataclasses.replace(inner, workload=workload)


def _with_private_scratch(collapsed: list[KernelLoop], reduces: bool) -> tuple[list[Stream], int]:
    """An array that all threads write at the same places is one that each needs for itself. Also
    returns the bytes of those."""
    workload = collapsed[-1].workload
    streams, stored = workload.streams or [], set[int | None]()
    shared: set[int | None] = {None}
    for stream in streams:
        moves = any(stream.loop_strides.get(level.region) for level in collapsed)
        if moves or stream.stride_bytes != 0 or (reduces and stream.is_shared_update):
            shared.add(stream.object)
        elif stream.stores:
            stored.add(stream.object)
    scratch = stored - shared
    return (
        [replace(s, is_private=True) if s.object in scratch else s for s in streams],
        round(sum(use.written_bytes for use in workload.uses or () if use.object in scratch)),
    )


def kernel_of(profile: Profile, nest: list[Region]) -> Kernel:
    """`nest` are the loops that become threads, each inside the one before and all counted."""
    collapsed = [
        KernelLoop(r.id, w, w.iterations or 1, may_alias=_may_alias(r, w))
        for r in nest
        if (w := r.workload)
    ]
    watched = [level.workload.streams is not None for level in collapsed]
    for at in range(1, len(collapsed)):
        if not watched[at] and collapsed[at - 1].workload.streams:
            collapsed[at] = _seen_from_outside(collapsed[at - 1], collapsed[at], watched[at - 1])
    collapsed[:-1] = [
        dataclasses.replace(level, workload=as_hoisted(level.workload, collapsed[-1].workload))
        for level in collapsed[:-1]
    ]
    fastest, atomics = collapsed[-1].workload, _atomics(nest[0])
    streams, scratch_bytes = _with_private_scratch(
        collapsed, bool(atomics) or is_reduction(nest[0])
    )
    return Kernel(
        launches=collapsed[0].workload.calls or 1,
        iterations=int(collapsed[-1].trips),
        collapsed=collapsed,
        serial=[_in_one_launch(loop, collapsed) for loop in _serial_loops(profile, nest[-1], None)],
        streams=streams,
        trip_spreads=fastest.trip_spreads,
        atomics=atomics,
        reductions=_reductions(nest[0], bool(atomics)),
        object_sizes=[data.size_bytes for data in profile.objects],
        private_bytes=max(fastest.private_bytes or 0, scratch_bytes),
        bytes_since_use=_bytes_since_use(profile, nest[0]),
    )
