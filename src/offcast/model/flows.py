"""What each stream asks of the memory when a sub-group runs it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

from offcast.devices.device import Access, Device, SectorAndLine
from offcast.model.kernel import WORD_BYTES, Kernel, KernelLoop
from offcast.model.lanes import Touched, touched
from offcast.model.shape import LaunchShape
from offcast.model.windows import between
from offcast.result.workload import Stream

_USUAL_L1_BYTES = 64e3
_USUAL_LANES = 32
_COMBINED_LINES, _UNCOMBINED_LINES = 6, 10


@dataclass(eq=False)
class Flow:
    """Sectors are totals over one launch, unless they are said to be of one access."""

    stream: Stream
    loop: KernelLoop
    sectors: float  # in one access
    lines: float
    l1_cycles: float
    accesses: float  # by one sub-group
    asked: float
    written: float
    fetched: float = 0  # from beyond the first cache
    sharers: float = 1  # sub-groups that wait for each of those
    far: float = 0  # the share of what is fetched that comes from DRAM


def access_of(device: Device) -> Access:
    """Without figures of its own, a device pays for lines of 64 bytes at its bandwidths."""
    memory = device.memory
    l2 = SectorAndLine(*[64 / memory.l2_bytes_per_s / 2] * 2)
    return device.access or Access(
        basis="estimated",
        source="",
        sector_bytes=64,
        line_bytes=64,
        banks=1,
        lines_per_cycle=memory.l1_bytes_per_cycle / 64,
        l1_bytes=_USUAL_L1_BYTES,
        l2_table_bytes=memory.l2_holds_bytes,
        l2_read=l2,
        l2_write=l2,
        dram_random_read_s=64 / memory.dram_bytes_per_s,
        dram_random_write_s=128 / memory.dram_bytes_per_s,
    )


def stride_in(stream: Stream, loop: KernelLoop) -> float | None:
    """Between the trips of one of the thread's loops. None if it is not constant or not known."""
    if loop.region in stream.loop_strides:
        return stream.loop_strides[loop.region]
    if stream.loop_strides and loop.has_known_bounds:  # the CPU's compiler unrolled it
        return stream.element_bytes
    is_seen = loop.region == stream.region and stream.pattern != "irregular"
    return stream.trip_stride_bytes if is_seen else None


def busiest_share(kernel: Kernel, loop: KernelLoop, shape: LaunchShape) -> float:
    """The trips on the unit that has the longest group, against those of as many mean groups."""
    longest = max(1, loop.skew / trip_spread(kernel, loop, shape.group_threads))
    return 1 + (longest - 1) / shape.unit_groups


def trip_spread(kernel: Kernel, loop: KernelLoop, window: int) -> float:
    """A loop waits at least as the loops around it do. Where only small windows could be watched,
    it goes on growing up to a sub-group's width."""
    found = 1.0
    for spreads in filter(None, (kernel.trip_spreads.get(one.region) for one in kernel.path(loop))):
        widest = max(spreads)
        unseen = max(1, min(window, _USUAL_LANES) / widest)
        growth = log(spreads[widest]) / log(widest) if widest > 1 else 0
        found = max(found, between(spreads, window) * unseen ** (growth / 2))
    return found


def _written_share(
    kernel: Kernel, loop: KernelLoop, stream: Stream, one: Touched, used: float
) -> float:
    """Stores of words to the same sectors are combined on their way, if they are in few lines.
    `used` is the share of its sectors that one of them fills."""
    if stream.element_bytes < WORD_BYTES:
        return 1
    adjacent = stream.stores / loop.trips
    for outer in kernel.path(loop):
        if 0 < abs(stride_in(stream, outer) or 0) < abs(stream.stride_bytes or 0):
            adjacent *= outer.mean_trips
    combined = min(
        1, max(0, (_UNCOMBINED_LINES - one.lines) / (_UNCOMBINED_LINES - _COMBINED_LINES))
    )
    return 1 - combined * (1 - min(1, max(used, 1 / max(1, adjacent))))


def flows_of(
    kernel: Kernel, streams: dict[int, list[Stream]], shape: LaunchShape, device: Device
) -> Iterator[Flow]:
    width, access = device.shape.lanes, access_of(device)
    sizes = access.sector_bytes, access.line_bytes, access.banks
    lanes = round(min(width, max(1, shape.threads), shape.group_threads))
    for loop in (*kernel.collapsed, *kernel.serial):
        spread = trip_spread(kernel, loop, width)
        # What the CPU's compiler hoisted out of the nest, every thread does.
        runs = spread / (kernel.iterations if loop.is_serial else loop.trips)
        for stream in streams[loop.region]:
            one = touched(kernel, stream, lanes, 1 / max(1, spread), sizes)
            # Each lane gets a copy of its own, even of a value that all of them read.
            passes = stream.element_bytes * width / device.memory.l1_bytes_per_cycle
            cycles = max(1, passes, one.lines / access.lines_per_cycle, one.bank_cycles)
            in_launch = shape.sub_groups * runs * one.sectors
            used = lanes * stream.element_bytes / (one.sectors * access.sector_bytes)
            yield Flow(
                stream,
                loop,
                one.sectors,
                one.lines,
                cycles,
                (stream.loads + stream.stores) * runs,
                stream.loads * in_launch,
                stream.stores * in_launch * _written_share(kernel, loop, stream, one, used),
            )
