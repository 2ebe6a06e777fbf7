"""The cycles that one sub-group needs to issue its instructions, and to wait for their results."""

from collections import defaultdict
from typing import NamedTuple

from offcast.devices.device import Device
from offcast.model.accesses import Accesses
from offcast.model.costs import WorkCost, cost_of
from offcast.model.flows import Flow, access_of, busiest_share, stride_in, trip_spread
from offcast.model.kernel import Kernel, KernelLoop
from offcast.model.shape import GROUP_THREADS, LaunchShape

# Slots for a thread's index, and for an access with and without an address of its own.
_THREAD_SLOTS, _ACCESS_SLOTS, _FURTHER_SLOTS = 10, 3, 1.25
# For a loop's count and branch, and for choosing among its unrolled copies when it is entered.
_TRIP_SLOTS, _ENTRY_SLOTS = 3, 40
_CONSTANT_DIVIDE_SHARE = 0.25  # of a divide, if a multiply and shifts can do it
_NEAR_BYTES = 64  # a stride up to this is taken to be a constant of the source
_BRANCH_CYCLES, _ENTRY_CYCLES = 40, 50
_SLOT_CYCLES = 1.25  # of a sub-group alone, for an instruction that waits for no other
_LONGEST_CHAIN_SLOTS = 30  # a longer body has other work to do while an operation is under way
# A group fetches its code and arguments, and drains its stores, in so many trips to the last cache.
START_TRIPS = 3
_BARRIER_SLOTS, _BARRIER_CYCLES = 2, 30  # set by judgement
_LONE_DRAM_SHARE = 0.77  # one load's wait, against that of a batch
_PASS_CYCLES = 2  # that a load waits for each further pass of the first cache
_UNROLLED_TRIPS = 4  # of an innermost loop, between two tests of its count


class Thread(NamedTuple):
    slots: float  # on the busiest unit
    latency: float  # on average, until its group ends
    longest_latency: float


def _cost(loop: KernelLoop, lanes: float, device: Device) -> WorkCost:
    """A branch counts if any of the lanes that are in the loop takes it."""
    works = {1: loop.workload.work} | (loop.workload.work_by_window or {})
    below = max(size for size in works if size <= max(1, lanes))
    above = min((size for size in works if size >= lanes), default=below)
    if above == below:
        return cost_of(works[below], device)
    share = (lanes - below) / (above - below)
    low, high = (cost_of(works[size], device) for size in (below, above))
    return WorkCost(*(a + share * (b - a) for a, b in zip(low, high, strict=True)))


def _misses(flow: Flow, sector_bytes: int, is_lone: bool) -> float:
    """Of one trip's loads. A sub-group waits if any lane does, and lanes that are in step with the
    sectors miss together."""
    stream, stride = flow.stream, abs(flow.stream.stride_bytes or 0)
    share = min(1, flow.sharers * flow.fetched / flow.asked)
    misses = stream.loads / max(1, flow.loop.trips) * share
    if is_lone:
        step = stride_in(stream, flow.loop) if flow.loop.is_serial else None
        return min(misses, abs(step) / sector_bytes) if step else misses
    is_in_step = stream.pattern == "constant" and (
        not flow.loop.is_serial or stride < sector_bytes or not stride % sector_bytes
    )
    return misses * (1 if is_in_step else flow.sectors)


def _depths(flow: Flow) -> dict[int, float]:
    """The share of its loads at each place in a chain. Where pointers may alias, the GPU's compiler
    keeps the order that the CPU's did."""
    stream, shares = flow.stream, defaultdict[int, float](float)
    for waited, share in ((flow.loop.may_alias and stream.depths) or {0: 1}).items():
        shares[max(stream.indirection, waited + 1)] += share
    return shares


def _waited(flows: list[Flow], overlapped: float, device: Device, is_lone: bool = False) -> float:
    """In one trip. Loads wait together, unless one needs another first."""
    l1, l2, dram = device.latency.l1_cycles, device.latency.l2_cycles, device.latency.dram_cycles
    dram *= _LONE_DRAM_SHARE if overlapped == 1 else 1
    longest: dict[int, float] = {}
    passes = 0.0
    for flow in (flow for flow in flows if flow.asked):
        misses = min(1, overlapped * _misses(flow, access_of(device).sector_bytes, is_lone))
        cycles = l1 + misses * (l2 - l1 + flow.far * max(0, dram - l2))
        for depth, share in _depths(flow).items():
            runs = min(1, overlapped * share * flow.stream.loads / flow.loop.trips)
            longest[depth] = max(longest.get(depth, 0), runs * cycles / overlapped)
        passes += (flow.l1_cycles - 1) * flow.stream.loads / flow.loop.trips * (not is_lone)
    return sum(longest.values()) + _PASS_CYCLES * passes


def _access_slots(flows: list[Flow]) -> float:
    """An access at a fixed distance from another needs no address of its own."""
    slots = 0.0
    for flow in flows:
        stream, loop = flow.stream, flow.loop
        count = stream.loads + stream.stores
        step = stride_in(stream, loop) if loop.is_serial else None
        is_fixed = step is not None and (
            abs(step) <= _NEAR_BYTES or loop.has_known_bounds or stream.is_private
        )
        addresses = min(count, loop.entries if is_fixed else loop.trips)
        slots += _ACCESS_SLOTS * addresses + _FURTHER_SLOTS * (count - addresses)
    return slots


def _start(kernel: Kernel, device: Device, flows: dict[int, list[Flow]]) -> tuple[float, float]:
    """The slots and the latency of what is outside the thread's loops."""
    divide = device.operations.costs["int32_div"]
    divides = sum(
        _CONSTANT_DIVIDE_SHARE if level.workload.has_fixed_trips else 1
        for level in kernel.collapsed[1:]
    )
    slots = _THREAD_SLOTS + divides * divide.slots + _BARRIER_SLOTS * kernel.barriers
    latency = START_TRIPS * device.latency.l2_cycles + divides * divide.latency
    latency += _BARRIER_CYCLES * kernel.barriers
    latency += _waited([f for level in kernel.collapsed for f in flows[level.region]], 1, device)
    # What the CPU's compiler hoisted out of the nest, every thread does.
    for level in kernel.collapsed:
        cost = _cost(level, device.shape.lanes, device)
        slots += (cost.slots + _access_slots(flows[level.region])) / level.trips
        latency += (cost.long_latency + _SLOT_CYCLES * cost.short_slots) / level.trips
    return slots, latency


def _in_loop(
    loop: KernelLoop, accesses: Accesses, flows: list[Flow], spread: float, device: Device
) -> tuple[float, float, float]:
    """Over all threads: its slots, its cycles in a sub-group, and those in a lane that is alone."""
    cost, simple = _cost(loop, device.shape.lanes / spread, device), device.operations.costs["fp32"]
    is_innermost = loop.region not in accesses.around_loops
    overlapped = accesses.overlapped_trips(loop) if is_innermost and not cost.long_slots else 1
    branches = entries = 0.0
    if loop.region not in accesses.unrolled:
        is_counted = is_innermost and not loop.workload.has_computed_exit
        together = min(loop.mean_trips, _UNROLLED_TRIPS) if is_counted else 1
        branches = loop.trips / max(overlapped, together)
        entries = loop.entries * (is_counted and not loop.has_known_bounds)
    access_slots = _access_slots(flows)
    slots = cost.slots + access_slots + _ENTRY_SLOTS * entries
    slots += _TRIP_SLOTS * branches * (not loop.workload.has_computed_exit)  # else it is in `cost`

    busy = cost.long_latency + _SLOT_CYCLES * (cost.short_slots + access_slots)
    busy += _BRANCH_CYCLES * branches + _ENTRY_CYCLES * entries
    if overlapped == 1:  # with no other trip to work on, an operation waits for the last
        chain = min(cost.short_slots, _LONGEST_CHAIN_SLOTS * loop.trips)
        busy += max(0, simple.latency / simple.slots - _SLOT_CYCLES) * chain
    waits = (loop.trips * _waited(flows, overlapped, device, is_lone) for is_lone in (False, True))
    return slots, busy + next(waits), busy + next(waits)


def thread_of(
    kernel: Kernel, accesses: Accesses, all_flows: list[Flow], shape: LaunchShape, device: Device
) -> Thread:
    flows: defaultdict[int, list[Flow]] = defaultdict(list)
    for flow in all_flows:
        flows[flow.loop.region].append(flow)
    slots, latency = _start(kernel, device, flows)
    longest = latency
    for loop in kernel.serial:
        spread = trip_spread(kernel, loop, device.shape.lanes)
        totals = _in_loop(loop, accesses, flows[loop.region], spread, device)
        issued, together, alone = (total / kernel.iterations for total in totals)
        slots += issued * spread * busiest_share(kernel, loop, shape)
        # The slowest lanes are alone, unless their neighbours are nearly as slow.
        alone += (together - alone) / spread**2
        in_group = trip_spread(kernel, loop, GROUP_THREADS)
        in_group = min(in_group, loop.skew) if loop.skew > 1 else in_group
        latency += together + alone * (in_group - 1)
        longest += together + alone * (loop.skew - 1)
    return Thread(slots, latency, longest)
