"""The plain port of a region: one thread for each iteration, perfect nests collapsed."""

from collections.abc import Callable
from dataclasses import dataclass

from offcast.result.profile import Profile, Region
from offcast.result.workload import Workload


@dataclass(frozen=True)
class SerialLoop:
    """A loop that each thread runs by itself."""

    workload: Workload
    trips: float  # over all threads and launches
    skew: float  # how much longer it runs in the slowest thread than in the average one


@dataclass(frozen=True)
class Kernel:
    launches: int
    iterations: int  # threads, over all launches
    collapsed: list[Workload]  # outermost first
    serial: list[SerialLoop]


def _is_rectangular(workload: Workload) -> bool:
    return workload.trips.most is not None and workload.trips.least == workload.trips.most


def _collapses(outer: Workload, inner: Region, launches: int, memory_bytes: int | None) -> bool:
    workload = inner.workload
    if not (
        inner.is_parents_whole_body
        and workload
        and workload.iterations
        and _is_rectangular(workload)
    ):
        return False
    # Threads need a place each for their result. With none, or too few, they add to one another's.
    stored = workload.work.store_bytes / max(1, workload.work.stores) * workload.iterations
    if workload.work.stores < workload.iterations and outer.work.stores:
        return False
    return memory_bytes is None or stored / launches <= memory_bytes


def plain_port(
    profile: Profile,
    region: Region,
    memory_bytes: int | None,
    is_parallel: Callable[[Region], bool],
) -> Kernel | None:
    """None if the region's entries or iterations are not known."""
    workload = region.workload
    if not workload or not workload.calls or not workload.iterations:
        return None
    launches, iterations, collapsed = workload.calls, workload.iterations, [workload]
    inside = profile.children[region.id]
    while (
        len(inside) == 1
        and is_parallel(inside[0])
        and _collapses(collapsed[-1], inside[0], launches, memory_bytes)
    ):
        assert inside[0].workload and inside[0].workload.iterations
        iterations = inside[0].workload.iterations
        collapsed.append(inside[0].workload)
        inside = profile.children[inside[0].id]

    serial = []
    pending: list[tuple[Region, float | None]] = [(child, None) for child in inside]
    while pending:
        child, skew = pending.pop()
        if inner := child.workload:
            if skew is None and inner.trips.most and inner.calls and inner.iterations:
                skew = inner.trips.most * inner.calls / inner.iterations
            trips = (
                max(inner.work.loads, inner.work.stores)
                if inner.iterations is None
                else inner.iterations
            )
            serial.append(SerialLoop(inner, trips, skew or 1))
        pending += [(grandchild, skew or 1) for grandchild in profile.children[child.id]]
    return Kernel(launches, iterations, collapsed, serial)
