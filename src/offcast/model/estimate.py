"""A kernel's time on a device: what each resource alone would need, joined by a 3-norm.
docs/model.md gives the terms."""

from math import ceil
from typing import NamedTuple

from offcast.devices.device import Device
from offcast.model.costs import cost_of
from offcast.model.kernel import Kernel
from offcast.result.forecast import Bound, Estimate
from offcast.result.workload import Work

GROUP_THREADS = 256
_NORM = 3
_THREAD_SLOTS, _ACCESS_SLOTS, _TRIP_SLOTS = 10, 2, 3
_OVERLAPPED_TRIPS, _BRANCH_CYCLES = 4, 20
_BOUNDS: dict[str, Bound] = {
    "issue": "compute",
    "l1": "l1",
    "l2": "l2",
    "dram": "dram",
    "latency": "latency",
    "dispatch": "launch",
}


class _Thread(NamedTuple):
    """Cycles that the average thread needs, and the slowest."""

    slots: float
    l1_cycles: float
    latency: float
    longest_latency: float


def _l1_cycles(work: Work, device: Device) -> float:
    accesses = work.loads + work.stores
    return max(accesses, work.bytes * device.shape.lanes / device.memory.l1_bytes_per_cycle)


def _thread(kernel: Kernel, device: Device, far: float, new_share: float) -> _Thread:
    """`new_share` of the bytes are new to the kernel, and `far` of those come from DRAM."""
    latencies = device.latency

    def wait(overlapped: int) -> float:
        miss = (
            latencies.l2_cycles
            - latencies.l1_cycles
            + far * (latencies.dram_cycles - latencies.l2_cycles)
        )
        return (latencies.l1_cycles + min(1, overlapped * new_share) * miss) / overlapped

    divide, extra_indexes = device.operations.costs["int32_div"], len(kernel.collapsed) - 1
    slots, l1_cycles = _THREAD_SLOTS + extra_indexes * divide.slots, 0.0
    latency = latencies.l2_cycles + extra_indexes * divide.latency
    latency += wait(1) * any(level.work.loads for level in kernel.collapsed)
    # What the CPU's compiler hoisted out of the nest, every thread does.
    for level in kernel.collapsed:
        cost, per_thread = cost_of(level.work, device), 1 / (level.iterations or 1)
        accesses = level.work.loads + level.work.stores
        slots += (cost.short_slots + cost.long_slots + _ACCESS_SLOTS * accesses) * per_thread
        l1_cycles += _l1_cycles(level.work, device) * per_thread
        latency += (cost.long_latency + 2 * cost.short_slots) * per_thread

    longest = latency
    for loop in kernel.serial:
        work, cost = loop.workload.work, cost_of(loop.workload.work, device)
        in_turn = work.stores or cost.long_slots or loop.workload.has_computed_exit
        overlapped = 1 if in_turn else _OVERLAPPED_TRIPS
        accesses = work.loads + work.stores
        issued = cost.short_slots + cost.long_slots + _ACCESS_SLOTS * accesses
        slots += (issued + _TRIP_SLOTS * loop.trips / overlapped) / kernel.iterations
        l1_cycles += _l1_cycles(work, device) / kernel.iterations
        waited = min(loop.trips, work.loads) * wait(
            overlapped
        ) + _BRANCH_CYCLES * loop.trips * bool(in_turn)
        own = (waited + cost.long_latency + 2 * (cost.short_slots + accesses)) / kernel.iterations
        latency += own
        longest += own * loop.skew
    return _Thread(slots, l1_cycles, latency, longest)


def estimate(kernel: Kernel, device: Device, memory_bytes: int | None) -> Estimate:
    """`memory_bytes` is the program's peak memory: no launch can touch more distinct bytes."""
    shape, memory, launch = device.shape, device.memory, device.launch
    threads = kernel.iterations / kernel.launches
    groups = ceil(threads / GROUP_THREADS)
    groups_per_unit = ceil(groups / shape.units)
    sub_groups_per_unit = groups_per_unit * ceil(min(threads, GROUP_THREADS) / shape.lanes)

    workloads = [*kernel.collapsed, *(loop.workload for loop in kernel.serial)]
    requested = sum(workload.work.bytes for workload in workloads) / kernel.launches
    distinct = min(requested, memory_bytes or requested)
    ramp = (distinct - memory.l2_holds_bytes) / max(
        1, memory.l2_misses_bytes - memory.l2_holds_bytes
    )
    far = min(1.0, max(0.0, ramp))
    thread = _thread(kernel, device, far, distinct / requested if requested else 0)
    rounds = max(1, groups_per_unit / shape.resident_groups)
    terms = {
        "issue": sub_groups_per_unit * thread.slots / shape.schedulers_per_unit / shape.clock_hz,
        "l1": sub_groups_per_unit * thread.l1_cycles / shape.clock_hz,
        "l2": distinct / memory.l2_bytes_per_s * groups_per_unit * shape.units / groups,
        "dram": far * distinct / memory.dram_bytes_per_s,
        "latency": max(rounds * thread.latency, thread.longest_latency) / shape.clock_hz,
        "dispatch": groups * launch.group_dispatch_s,
    }
    busy_s = sum(term**_NORM for term in terms.values()) ** (1 / _NORM)
    kernel_s = launch.empty_kernel_s + busy_s
    launch_s = max(launch.least_interval_s - kernel_s, launch.gap_s)

    bound = _BOUNDS[max(terms, key=terms.__getitem__)]
    if launch_s + launch.empty_kernel_s > busy_s:
        bound = "launch"
    elif groups < shape.units or (
        bound == "latency" and groups < shape.units * shape.resident_groups
    ):
        bound = "trip-count"
    copies = 0 if shape.shares_host_memory else None
    return Estimate(
        kernel_s=kernel.launches * kernel_s,
        launch_s=kernel.launches * launch_s,
        transfer_s=copies,
        total_s=kernel.launches * (kernel_s + launch_s),
        low_s=None,
        high_s=None,
        launches=kernel.launches,
        h2d_bytes=copies,
        d2h_bytes=copies,
        bounded_by=bound,
        threads=threads,
        collapsed_loops=len(kernel.collapsed),
        terms_s={name: kernel.launches * term for name, term in terms.items()},
    )
