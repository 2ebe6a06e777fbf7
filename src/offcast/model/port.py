"""The plain port of a region: one thread for each iteration, perfect nests collapsed."""

import dataclasses
from collections.abc import Callable
from itertools import takewhile

from msgspec.structs import replace

from offcast.model.kernel import Kernel, KernelLoop, is_reduction, kernel_of
from offcast.result.profile import Profile, Region
from offcast.result.workload import Work, Workload

_MOST_OF_THE_STORES = 0.9


def _is_rectangular(outer: Workload, region: int, inner: Workload, levels: int) -> bool:
    """Within each launch of so many levels. Its size may change from one launch to the next."""
    if inner.trips.most is not None and inner.trips.least == inner.trips.most:
        return True
    if inner.levels_to_bounding_loop in range(1, levels + 1):
        return False
    # A row that became a call of memcpy shows no trips.
    spreads = set(outer.trip_spreads.get(region, {}).values())
    return spreads == {1} or (
        not spreads and inner.is_approximate and (inner.uses is not None or not inner.work.flop())
    )


def _collapses(nest: list[Region], inner: Region, launches: int, memory_bytes: int | None) -> bool:
    outer, workload = nest[-1], inner.workload
    if not (inner.is_parents_whole_body and outer.workload and workload and workload.iterations):
        return False
    if not _is_rectangular(outer.workload, inner.id, workload, len(nest)):
        return False
    if inner.dependence and inner.dependence.verdict != "unknown":
        # A sum for each outer iteration stays in its thread.
        return is_reduction(outer) or not is_reduction(inner)
    # Threads need a place each for their result. With none, or too few, they add to one another's.
    stored = workload.work.store_bytes / max(1, workload.work.stores) * workload.iterations
    if workload.work.stores < workload.iterations and outer.workload.work.stores:
        return False
    return memory_bytes is None or stored / launches <= memory_bytes


def _looks_parallel(profile: Profile, outermost: Region, inner: Region) -> bool:
    """A loop that the CPU's compiler unrolled has no verdict. Its iterations may each store to a
    place of their own, or add to the sum of the loops around it."""
    outer, own = outermost.workload, inner.workload
    if not (outer and outer.uses and outer.calls and own and own.iterations):
        return False
    if inner.dependence and inner.dependence.verdict != "unknown":
        return False
    work = profile.inclusive_work[inner.id]
    if not work.stores:
        return is_reduction(outermost)
    written = outer.calls * sum(use.written_bytes * use.write_share for use in outer.uses)
    return 2 * work.stores >= own.iterations and written >= _MOST_OF_THE_STORES * work.store_bytes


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
    if memory_bytes is not None:  # the peak is sampled, and a short run may outgrow it
        used = sum(max(use.read_bytes, use.written_bytes) for use in workload.uses or ())
        memory_bytes = max(memory_bytes, round(used))
    nest = [region]
    while len(inside := profile.children[nest[-1].id]) == 1:
        looks_parallel = is_parallel(region) and _looks_parallel(profile, region, inside[0])
        if not (looks_parallel or is_parallel(inside[0])):
            break
        if not _collapses(nest, inside[0], workload.calls, memory_bytes):
            break
        nest += inside
    proven = sum(1 for _ in takewhile(is_parallel, nest[1:]))
    return dataclasses.replace(kernel_of(profile, nest), unproven_levels=len(nest) - 1 - proven)


def serial_port(kernel: Kernel) -> Kernel:
    """One thread runs all of it, as it must if the iterations depend on one another."""
    first = kernel.collapsed[0]
    thread = KernelLoop(
        -1, replace(first.workload, work=Work(), work_by_window=None), kernel.launches
    )
    loops = [
        dataclasses.replace(loop, is_serial=True) for loop in (*kernel.collapsed, *kernel.serial)
    ]
    return Kernel(
        kernel.launches, kernel.launches, [thread], loops, [], {}, [], 0, kernel.object_sizes
    )
