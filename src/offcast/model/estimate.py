"""A kernel's time on a device: what each resource alone would need, joined by a norm.
docs/model.md gives the terms."""

from collections.abc import Iterable
from typing import NamedTuple

from offcast.devices.device import Device
from offcast.model.accesses import Accesses
from offcast.model.copies import result_round_trip_s
from offcast.model.kernel import Kernel
from offcast.model.shape import GROUP_THREADS, LaunchShape
from offcast.model.thread import thread_of
from offcast.model.traffic import Traffic, traffic
from offcast.model.windows import between
from offcast.result.forecast import Bound, Estimate
from offcast.result.workload import Atomic

# No thread waits for these, so they overlap the rest better than those do one another.
_QUEUES = "atomics", "dispatch"
_NORM, _QUEUE_NORM = 3, 4.5
_BOUNDS: dict[str, Bound] = {
    "issue": "compute",
    "l1": "l1",
    "l2": "l2",
    "dram": "dram",
    "latency": "latency",
    "atomics": "atomics",
    "dispatch": "launch",
}


class _Atomics(NamedTuple):
    """The seconds of one launch."""

    results_s: float  # of reductions
    updates_s: float  # of arrays
    # The part of those that takes all of the last cache. The rest is a wait at a few addresses.
    uncontended_s: float


def _atomics(kernel: Kernel, shape: LaunchShape, device: Device) -> _Atomics:
    def seconds(kind: str, addresses: float) -> float:
        if not device.atomics:  # each address takes one in a few cycles
            return max(4 / device.shape.clock_hz / addresses, 128 / device.memory.l2_bytes_per_s)
        curve = next(curve for name, curve in device.atomics.seconds.items() if name == kind)
        return between(dict(zip(device.atomics.addresses, curve, strict=True)), addresses)

    def each_s(atomic: Atomic) -> float:
        """What the hottest address gets beyond an even share waits in one queue."""
        excess = max(0, atomic.hottest_share - 1 / atomic.addresses)
        evenly_s, alone_s = (seconds(atomic.type, count) for count in (atomic.addresses, 1))
        return evenly_s * atomic.sectors + excess * (alone_s - evenly_s)

    def least_s(atomic: Atomic) -> float:
        counts = device.atomics.addresses if device.atomics else [atomic.addresses]
        return min(seconds(atomic.type, count) for count in counts) * atomic.sectors

    updates_s, uncontended_s = (
        sum(atomic.updates * cost(atomic) for atomic in kernel.atomics) / kernel.launches
        for cost in (each_s, least_s)
    )
    return _Atomics(kernel.reductions * shape.groups * seconds("fp64", 1), updates_s, uncontended_s)


def _norm(terms: Iterable[float], power: float) -> float:
    return float(sum(term**power for term in terms) ** (1 / power))


def launch_estimate(
    terms: dict[str, float],
    shape: LaunchShape,
    device: Device,
    launches: int,
    collapsed_loops: int,
    reduces: bool = False,
    shared: dict[str, float] | None = None,
) -> Estimate:
    """`terms` are what each resource alone would need for one launch. `shared` takes the place of
    those that use the same hardware."""
    launch, joined = device.launch, terms | (shared or {})
    waited = _norm((term for name, term in joined.items() if name not in _QUEUES), _NORM)
    busy_s = _norm((waited, *(joined.get(name, 0) for name in _QUEUES)), _QUEUE_NORM)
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
    accesses, threads = Accesses(kernel), kernel.iterations / kernel.launches
    shape = LaunchShape.of(threads, kernel.group, device, accesses.registers)
    memory = traffic(kernel, accesses, shape, device, memory_bytes)
    thread = thread_of(kernel, accesses, memory.flows, shape, device)
    rounds = shape.unit_groups / shape.resident_groups
    combining = device.atomics.reduction_cycles if device.atomics else GROUP_THREADS
    issued = shape.unit_sub_groups * thread.slots / device.shape.schedulers_per_unit
    atomics = _atomics(kernel, shape, device)
    terms = {
        "issue": (issued + kernel.reductions * shape.unit_groups * combining) / clock_hz,
        "l1": shape.unit_sub_groups * memory.l1_cycles / clock_hz,
        "l2": memory.l2_s,
        "dram": memory.dram_s,
        "latency": max(rounds * thread.latency, thread.longest_latency) / clock_hz,
        "atomics": atomics.results_s + atomics.updates_s,
        "dispatch": shape.groups * launch.group_dispatch_s,
    }
    collapsed = len(kernel.collapsed) - kernel.unproven_levels  # a patch may rely on these
    reduces = bool(kernel.reductions)
    # The last cache updates arrays in turn with its reads and writes.
    cache_s = max(atomics.updates_s, memory.l2_s + atomics.uncontended_s)
    shared = {"l2": cache_s, "atomics": atomics.results_s}
    found = launch_estimate(terms, shape, device, kernel.launches, collapsed, reduces, shared)
    return found, memory
