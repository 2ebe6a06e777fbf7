"""A launch's time on any device, from what hardware counters measured of it on one."""

from math import prod

from offcast.devices.device import Device
from offcast.model.estimate import launch_estimate
from offcast.model.shape import Group, LaunchShape
from offcast.model.thread import START_TRIPS
from offcast.result.forecast import Estimate
from offcast.result.profiled import ProfiledLaunch

_CYCLES_PER_INSTRUCTION = 2  # of one sub-group, whose neighbouring instructions overlap
_OVERLAPPED_REQUESTS = 4


def _slots(launch: ProfiledLaunch, device: Device) -> float:
    """Lanes' issue slots. Slower arithmetic has a pipe of its own, so the greatest need counts."""
    costs, needs = device.operations.costs, [float(launch.instructions * launch.lanes)]
    for kind in "fp32", "fp64", "int32":
        count = sum(n for name, n in launch.work.operations.items() if name.startswith(kind))
        needs.append(count / launch.simd_use * costs[kind].slots)
    return max(needs)


def _latency_cycles(launch: ProfiledLaunch, device: Device) -> float:
    """Of one sub-group that has its unit to itself."""
    latency, moved = device.latency, launch.bytes
    sub_groups = launch.groups * -(-prod(launch.group_size) // launch.lanes)
    misses = min(1, moved["l2"] / max(1, moved["l1"] + moved["sampler"]))
    far = min(1, moved["dram"] / max(1, moved["l2"]))
    beyond = latency.l2_cycles - latency.l1_cycles + far * (latency.dram_cycles - latency.l2_cycles)
    requests = launch.requests / sub_groups
    waits = max(min(1, requests), requests / _OVERLAPPED_REQUESTS)
    return (
        START_TRIPS * latency.l2_cycles
        + _CYCLES_PER_INSTRUCTION * launch.instructions / sub_groups
        + waits * (latency.l1_cycles + misses * beyond)
    )


def estimate_profiled(launch: ProfiledLaunch, device: Device) -> Estimate:
    """Each level is taken to move what it moved where it was measured."""
    group = Group(prod(launch.group_size), launch.local_bytes)
    shape = LaunchShape.of(prod(launch.global_size), group, device)
    units, memory, moved = device.shape, device.memory, launch.bytes
    # The busiest unit's share of the work, over its cycles in a second.
    share_s = shape.unit_groups / shape.groups / units.clock_hz
    rounds = shape.unit_groups / shape.resident_groups
    near = moved["local"] + moved["sampler"] + moved["l1"]
    terms = {
        "issue": _slots(launch, device) / (units.schedulers_per_unit * units.lanes) * share_s,
        "l1": near / memory.l1_bytes_per_cycle * share_s,
        "l2": moved["l2"] / memory.l2_bytes_per_s,
        "dram": moved["dram"] / memory.dram_bytes_per_s,
        "latency": rounds * _latency_cycles(launch, device) / units.clock_hz,
        "dispatch": shape.groups * device.launch.group_dispatch_s,
    }
    return launch_estimate(terms, shape, device, launches=1, collapsed_loops=1)
