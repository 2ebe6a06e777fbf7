"""A replayed launch, in the form that the model takes a ported loop in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import gcd, prod
from typing import NamedTuple

from msgspec.structs import replace

from offcast.devices.device import Device
from offcast.model.estimate import estimate_with_traffic
from offcast.model.kernel import Kernel, KernelLoop
from offcast.model.profiled import estimate_profiled
from offcast.model.shape import Group
from offcast.result.forecast import Bound, Estimate
from offcast.result.kernels import Counted, KernelCounts, Modelled, Replay
from offcast.result.profiled import ProfiledLaunch
from offcast.result.workload import Atomic, Stream, Work, Workload

_BANKS, _BANK_BYTES = 32, 4


class LaunchModel(NamedTuple):
    """Of one launch, or summed over several."""

    estimate: Estimate
    # What `l1`, `local`, `l2` and `dram` each deliver or take. A value that a whole sub-group
    # reads counts once.
    bytes: dict[str, float]


def _is_local(stream: Stream, replay: Replay) -> bool:
    return stream.object is not None and replay.objects[stream.object].space == "local"


def _stream(stream: Stream, replay: Replay) -> Stream:
    """Local memory costs what hits in the first cache do. It has banks, and no lines."""
    if _is_local(stream, replay):
        stream = replace(stream, object=None, loads=stream.loads + stream.stores, stores=0)
        if stream.pattern == "constant" and (words := int(stream.stride_bytes or 0) // _BANK_BYTES):
            stride = _BANK_BYTES * gcd(words, _BANKS)
            stream = replace(stream, stride_bytes=stride, granules_at_one_trip={})
    return replace(stream, line=stream.line or 1)  # the model takes one without a line as a guess


def _loosely_rounded(work: Work) -> Work:
    """OpenCL lets a float's divide and square root be a few bits off. Each is then a multiply and
    one instruction of the unit that converts, with no branch to keep trips from overlapping."""
    operations = Counter(work.operations)
    if loose := operations.pop("fp32_div", 0) + operations.pop("fp32_sqrt", 0):
        operations.update(convert=loose, fp32_other=loose)
    return replace(work, operations=dict(operations))


def _atomics(replay: Replay) -> Iterator[Atomic]:
    """The groups that were watched reach few of a large table's addresses."""
    whole = replay.workload
    written = {use.object: use.written_bytes for use in whole.uses or ()}
    updates = (stream for stream in whole.streams or () if stream.is_shared_update)
    for atomic, stream in zip(whole.atomics or (), updates, strict=True):
        reach = written.get(stream.object or 0, 0) / stream.element_bytes * (atomic.addresses > 1)
        addresses = max(atomic.addresses, round(reach))
        excess = atomic.hottest_share - 1 / atomic.addresses
        yield replace(atomic, addresses=addresses, hottest_share=excess + 1 / addresses)


def _loop(region: int, workload: Workload, replay: Replay, skew: float = 1) -> KernelLoop:
    """The streams hold every access, so the model is to assume no others. A loop that stores to
    local memory overlaps its trips no more than one that computes its exit."""
    stores = (s for s in replay.workload.streams or () if s.stores and s.region == region)
    workload = replace(
        workload,
        work=replace(_loosely_rounded(workload.work), load_bytes=0, store_bytes=0),
        work_by_window={n: _loosely_rounded(w) for n, w in (workload.work_by_window or {}).items()},
        has_computed_exit=workload.has_computed_exit or any(_is_local(s, replay) for s in stores),
    )
    trips = max(1, workload.iterations or 0)
    return KernelLoop(region, workload, trips, skew, bool(region), workload.has_fixed_trips)


def group_of(replay: Counted) -> Group:
    return Group(max(1, prod(replay.group_size)), replay.local_bytes)


def kernel_of_replay(replay: Replay) -> Kernel:
    whole = replay.workload
    return Kernel(
        launches=1,
        iterations=max(1, whole.iterations or 0),
        collapsed=[_loop(0, whole, replay)],
        serial=[
            _loop(region, loop.workload, replay, max(whole.trip_spreads[region].values()))
            for region, loop in enumerate(replay.loops, 1)
            if loop.workload.iterations
        ],
        streams=[_stream(stream, replay) for stream in whole.streams or ()],
        trip_spreads=whole.trip_spreads,
        atomics=list(_atomics(replay)),
        reductions=0,
        object_sizes=[data.size_bytes for data in replay.objects],
        # A size that one driver chose says nothing of another's choice.
        group=None if replay.is_group_size_assumed else group_of(replay),
        barriers=replay.barriers / max(1, whole.iterations or 0),
    )


def cannot_run(replay: Counted, device: Device) -> str | None:
    """Why the device would refuse this launch, as far as its file tells."""
    group = group_of(replay)
    if not replay.is_group_size_assumed and not group._replace(local_bytes=0).resident(device):
        return f"its groups of {group.threads:,} work-items are more than {device.name} allows"
    if not group._replace(threads=1).resident(device):
        return f"its {group.local_bytes:,} bytes of local memory are more than {device.name} allows"
    return None


def near_bytes(replay: Replay, lanes: int) -> dict[str, float]:
    """What `l1` and `local` deliver or take in one launch, on sub-groups of this width."""
    found, sharers = {"l1": 0.0, "local": 0.0}, min(lanes, max(replay.group_size[:1], default=1))
    for stream in replay.workload.streams or ():
        is_broadcast = stream.pattern == "constant" and stream.stride_bytes == 0
        moved = (stream.loads + stream.stores) * stream.element_bytes
        found["local" if _is_local(stream, replay) else "l1"] += moved / sharers**is_broadcast
    return found


def model_launch(replay: Counted, device: Device) -> LaunchModel:
    if isinstance(replay, ProfiledLaunch):
        moved = {str(level): float(count) for level, count in replay.bytes.items()}
        moved["l1"] += moved.pop("sampler")
        return LaunchModel(estimate_profiled(replay, device), moved)
    estimate, traffic = estimate_with_traffic(kernel_of_replay(replay), device, None)
    far = {"l2": traffic.l2_bytes, "dram": traffic.dram_bytes}
    return LaunchModel(estimate, near_bytes(replay, device.shape.lanes) | far)


def summed(parts: Iterable[tuple[LaunchModel, float]]) -> LaunchModel:
    """Of one or more launches, each so many times. The bound is that of most of the time."""
    sums, terms, moved = (defaultdict[str, float](float) for _ in range(3))
    bounds = defaultdict[Bound, float](float)
    for (once, once_bytes), times in parts:
        bounds[once.bounded_by] += times * once.kernel_s
        for name in "kernel_s", "launch_s", "launches", "threads":
            sums[name] += times * getattr(once, name)
        for total, figures in (terms, once.terms_s), (moved, once_bytes):
            for name, figure in figures.items():
                total[name] += times * figure
    estimate = replace(
        once,
        kernel_s=sums["kernel_s"],
        launch_s=sums["launch_s"],
        total_s=sums["kernel_s"] + sums["launch_s"],
        launches=round(sums["launches"]),
        bounded_by=max(bounds, key=bounds.__getitem__),
        threads=sums["threads"] / (sums["launches"] or 1),
        terms_s=dict(terms),
    )
    return LaunchModel(estimate, dict(moved))


def model_launches(counts: KernelCounts, device: Device) -> LaunchModel | None:
    """Of the launches that a replay stands for. None if there are none."""
    parts = [(model_launch(one, device), sum(one.launches.values())) for one in counts.counted]
    return summed(parts) if parts else None


def model_kernel(counts: KernelCounts, device: Device) -> Modelled | None:
    """None unless every launch is accounted for."""
    model = model_launches(counts, device) if counts.is_whole else None
    return Modelled(model.estimate.kernel_s, model.estimate.bounded_by) if model else None
