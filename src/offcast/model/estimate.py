"""A kernel's time on a device: what each resource alone would need, joined by a 3-norm.
docs/model.md gives the terms."""

from typing import NamedTuple

from offcast.devices.device import Device
from offcast.model.accesses import is_unrolled, port_streams
from offcast.model.copies import result_round_trip_s
from offcast.model.costs import WorkCost, cost_of
from offcast.model.flows import trip_spread
from offcast.model.kernel import Kernel, KernelLoop
from offcast.model.shape import GROUP_THREADS, LaunchShape
from offcast.model.traffic import Traffic, Wait, traffic
from offcast.model.windows import between
from offcast.result.forecast import Bound, Estimate
from offcast.result.workload import Stream

_NORM = 3
# Slots for a thread's index, for an access with its address, and for a trip's count and branch.
_THREAD_SLOTS, _ACCESS_SLOTS, _TRIP_SLOTS = 10, 3.5, 4
_FURTHER_SLOTS = 1.5  # for an access that needs no address of its own
OVERLAPPED_TRIPS, _OVERLAPPED_KNOWN_TRIPS, _BRANCH_CYCLES = 4, 8, 50
# A group fetches its code and arguments, and drains its stores, in so many trips to the last cache.
START_TRIPS = 2.5
_BARRIER_SLOTS, _BARRIER_CYCLES = 2, 30  # set by judgement
_LONE_DRAM_SHARE = 0.77  # one load's wait, against that of a batch
_BOUNDS: dict[str, Bound] = {
    "issue": "compute",
    "l1": "l1",
    "l2": "l2",
    "dram": "dram",
    "latency": "latency",
    "atomics": "atomics",
    "dispatch": "launch",
}


class _Thread(NamedTuple):
    """Cycles that a sub-group needs: to issue, on average until its group ends, and at worst."""

    slots: float
    latency: float
    longest_latency: float


def _cost(loop: KernelLoop, device: Device) -> WorkCost:
    """A branch counts if any lane takes it."""
    by_window = loop.workload.work_by_window or {}
    window = min(by_window, key=lambda size: abs(size - device.shape.lanes), default=0)
    return cost_of(by_window.get(window, loop.workload.work), device)


def _waited(waits: list[Wait], overlapped: float, device: Device, is_lone: bool = False) -> float:
    """In one trip. Loads wait together, unless one needs another's value for its address."""
    l1, l2, dram = device.latency.l1_cycles, device.latency.l2_cycles, device.latency.dram_cycles
    dram *= _LONE_DRAM_SHARE if overlapped == 1 else 1
    longest: dict[int, float] = {}
    for depth, misses, lone_misses, far in waits:
        misses = lone_misses if is_lone else misses
        cycles = l1 + min(1, overlapped * misses) * (l2 - l1 + far * max(0, dram - l2))
        longest[depth] = max(longest.get(depth, 0), cycles / overlapped)
    return sum(longest.values())


def _overlapped_trips(loop: KernelLoop, streams: list[Stream], cost: WorkCost) -> float:
    stores = any(s.stores and (loop.may_alias or s.is_private) for s in streams)
    if stores or cost.long_slots or loop.workload.has_computed_exit:
        return 1
    return max(
        1,
        min(
            loop.most_trips, _OVERLAPPED_KNOWN_TRIPS if loop.has_known_bounds else OVERLAPPED_TRIPS
        ),
    )


def _access_slots(streams: list[Stream], trips: float) -> float:
    """A stream's further accesses in one trip are at fixed distances from its first."""
    counts = [(s.loads + s.stores, s.pattern == "constant") for s in streams]
    further = sum(max(0, count - trips) for count, is_regular in counts if is_regular)
    return _ACCESS_SLOTS * (sum(count for count, _ in counts) - further) + _FURTHER_SLOTS * further


def _thread(
    kernel: Kernel, streams: dict[int, list[Stream]], device: Device, waits: dict[int, list[Wait]]
) -> _Thread:
    divide, extra_indexes = device.operations.costs["int32_div"], len(kernel.collapsed) - 1
    slots = _THREAD_SLOTS + extra_indexes * divide.slots
    latency = START_TRIPS * device.latency.l2_cycles + extra_indexes * divide.latency
    slots += _BARRIER_SLOTS * kernel.barriers
    latency += _BARRIER_CYCLES * kernel.barriers
    once = [wait for level in kernel.collapsed for wait in waits.get(level.region, ())]
    latency += _waited(once, 1, device)
    # What the CPU's compiler hoisted out of the nest, every thread does.
    for level in kernel.collapsed:
        cost, accesses = (
            _cost(level, device),
            sum(s.loads + s.stores for s in streams[level.region]),
        )
        slots += (cost.short_slots + cost.long_slots + _ACCESS_SLOTS * accesses) / level.trips
        latency += (cost.long_latency + 2 * cost.short_slots) / level.trips

    longest, simple = latency, device.operations.costs["fp32"]
    for loop in kernel.serial:
        cost, own = _cost(loop, device), streams[loop.region]
        overlapped, branches = (
            _overlapped_trips(loop, own, cost),
            loop.trips * (not is_unrolled(loop)),
        )
        loads, accesses = sum(s.loads for s in own), sum(s.loads + s.stores for s in own)
        issued = (
            cost.short_slots
            + cost.long_slots
            + _access_slots(own, loop.trips)
            + _TRIP_SLOTS * branches / overlapped
        )
        slots += issued / kernel.iterations * trip_spread(kernel, loop, device.shape.lanes)
        busy = _BRANCH_CYCLES * branches * (overlapped == 1) + cost.long_latency + 2 * accesses
        # With no other trip to work on, each operation waits for the one before.
        busy += (simple.latency / simple.slots if overlapped == 1 else 2) * cost.short_slots
        together, alone = (
            (
                busy
                + min(loop.trips, loads)
                * _waited(waits.get(loop.region, []), overlapped, device, is_lone)
            )
            / kernel.iterations
            for is_lone in (False, True)
        )
        spread = trip_spread(kernel, loop, GROUP_THREADS)
        latency += together + alone * (spread - 1)
        longest += together + alone * (loop.skew - 1)
    return _Thread(slots, latency, longest)


def _atomics_s(kernel: Kernel, shape: LaunchShape, device: Device) -> float:
    def seconds(kind: str, addresses: float) -> float:
        if not device.atomics:  # each address takes one in a few cycles
            return max(4 / device.shape.clock_hz / addresses, 128 / device.memory.l2_bytes_per_s)
        curve = next(curve for name, curve in device.atomics.seconds.items() if name == kind)
        return between(dict(zip(device.atomics.addresses, curve, strict=True)), addresses)

    return kernel.reduces * shape.groups * seconds("fp64", 1) + sum(
        atomic.updates
        / kernel.launches
        * max(
            seconds(atomic.type, atomic.addresses), atomic.hottest_share * seconds(atomic.type, 1)
        )
        for atomic in kernel.atomics
    )


def launch_estimate(
    terms: dict[str, float],
    shape: LaunchShape,
    device: Device,
    launches: int,
    collapsed_loops: int,
    reduces: bool = False,
) -> Estimate:
    """`terms` are what each resource alone would need for one launch."""
    launch = device.launch
    # The last cache and DRAM are stages of one pipeline, so the slower alone counts.
    hidden = min("l2", "dram", key=terms.__getitem__)
    busy_s = sum(term**_NORM for name, term in terms.items() if name != hidden) ** (1 / _NORM)
    kernel_s = launch.empty_kernel_s + busy_s
    launch_s = max(launch.least_interval_s - kernel_s, launch.gap_s)
    if reduces:
        launch_s += result_round_trip_s(device)

    bound = _BOUNDS[max(terms, key=terms.__getitem__)]
    if launch_s + launch.empty_kernel_s > busy_s:
        bound = "launch"
    elif shape.groups < device.shape.units or (
        bound == "latency" and shape.threads < shape.wave_threads
    ):
        bound = "trip-count"
    copies = 0 if device.shape.shares_host_memory else None
    return Estimate(
        kernel_s=launches * kernel_s,
        launch_s=launches * launch_s,
        transfer_s=copies,
        total_s=launches * (kernel_s + launch_s),
        low_s=None,
        high_s=None,
        launches=launches,
        h2d_bytes=copies,
        d2h_bytes=copies,
        bounded_by=bound,
        threads=shape.threads,
        collapsed_loops=collapsed_loops,
        terms_s={name: launches * term for name, term in terms.items()},
    )


def estimate(kernel: Kernel, device: Device, memory_bytes: int | None) -> Estimate:
    """Without transfers. `memory_bytes` is the program's peak memory."""
    return estimate_with_traffic(kernel, device, memory_bytes)[0]


def estimate_with_traffic(
    kernel: Kernel, device: Device, memory_bytes: int | None
) -> tuple[Estimate, Traffic]:
    """The traffic is that of one launch."""
    launch, clock_hz = device.launch, device.shape.clock_hz
    shape = LaunchShape.of(kernel.iterations / kernel.launches, kernel.group, device)
    streams = port_streams(kernel)
    memory = traffic(kernel, streams, shape, device, memory_bytes)
    thread = _thread(kernel, streams, device, memory.waits)
    rounds = shape.unit_groups / shape.resident_groups
    combining = device.atomics.reduction_cycles if device.atomics else GROUP_THREADS
    issued = shape.unit_sub_groups * thread.slots / device.shape.schedulers_per_unit
    terms = {
        "issue": (issued + kernel.reduces * shape.unit_groups * combining) / clock_hz,
        "l1": shape.unit_sub_groups * memory.l1_cycles / clock_hz,
        "l2": memory.l2_s,
        "dram": memory.dram_s,
        "latency": max(rounds * thread.latency, thread.longest_latency) / clock_hz,
        "atomics": _atomics_s(kernel, shape, device),
        "dispatch": shape.groups * launch.group_dispatch_s,
    }
    whole = launch_estimate(
        terms, shape, device, kernel.launches, len(kernel.collapsed), kernel.reduces
    )
    return whole, memory
