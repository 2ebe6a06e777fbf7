"""What a kernel's accesses cost at each level of a device's memory. docs/model.md has the terms."""

from collections import defaultdict
from typing import NamedTuple

from offcast.devices.device import Device
from offcast.model.accesses import Accesses
from offcast.model.first_cache import fetch_past_first_cache
from offcast.model.flows import Flow, access_of, busiest_share, flows_of
from offcast.model.kernel import Kernel
from offcast.model.last_cache import LastCache
from offcast.model.shape import LaunchShape
from offcast.model.windows import Footprints

_L2_CONTENTION = 0.5  # between reads and writes, which have paths of their own
# How many times its share of the last cache's bandwidth one unit can use.
_UNIT_READ_SHARES, _UNIT_WRITE_SHARES = 2, 1
_FILL_CYCLES = 0.75  # that the first cache spends on a line that it has fetched


class Traffic(NamedTuple):
    l1_cycles: float  # of one sub-group on the busiest unit
    l2_s: float
    dram_s: float
    flows: list[Flow]
    l2_bytes: float
    dram_bytes: float


def _write_all_sectors(flows: list[Flow], distinct: float) -> None:
    """A store in a branch touches more sectors than its share of the lanes would fill."""
    written = sum(flow.written for flow in flows)
    for flow in flows:
        flow.written *= max(1, distinct / (written or 1))


def traffic(
    kernel: Kernel, accesses: Accesses, shape: LaunchShape, device: Device, memory_bytes: int | None
) -> Traffic:
    """`memory_bytes` is the program's peak memory, which bounds a footprint that is not known."""
    access, flows = access_of(device), list(flows_of(kernel, accesses.streams, shape, device))
    footprints = Footprints(kernel)
    by_object: defaultdict[int | None, list[Flow]] = defaultdict(list)  # None for private arrays
    others = []
    for flow in flows:
        if flow.stream.is_private or flow.stream.object in footprints.uses:
            by_object[flow.stream.object].append(flow)
        else:
            others.append(flow)
    for number, use in footprints.uses.items():
        sectors = footprints.granules(number, shape.threads, access.sector_bytes, True)
        _write_all_sectors(by_object.get(number, []), sectors * use.write_share)
    fetch_past_first_cache(kernel, accesses, shape, device, footprints, by_object)
    last = LastCache(kernel, shape, device, footprints)
    dram_s = last.fetch(accesses, by_object) + last.fetch_unseen(others, memory_bytes)

    reads_s = writes_s = l1_cycles = 0.0
    for flow in flows:
        lines = flow.lines / flow.sectors
        reads_s += flow.fetched * (access.l2_read.sector_s + access.l2_read.line_s * lines)
        writes_s += flow.written * (access.l2_write.sector_s + access.l2_write.line_s * lines)
        cycles = (
            flow.accesses * flow.l1_cycles + _FILL_CYCLES * flow.fetched * lines / shape.sub_groups
        )
        l1_cycles += cycles * busiest_share(kernel, flow.loop, shape)
    reads_s *= max(1, shape.imbalance / _UNIT_READ_SHARES)
    writes_s *= max(1, shape.imbalance / _UNIT_WRITE_SHARES)
    l2_s = max(reads_s, writes_s) + _L2_CONTENTION * min(reads_s, writes_s)
    l2_bytes = access.sector_bytes * sum(flow.fetched + flow.written for flow in flows)
    return Traffic(l1_cycles, l2_s, dram_s, flows, l2_bytes, last.dram_bytes)
