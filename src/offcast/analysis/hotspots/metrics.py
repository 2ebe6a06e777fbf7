"""One kernel's metrics on one GPU. What counters measured takes the place of what is modelled."""

from typing import NamedTuple, get_args

from msgspec.structs import replace

from offcast.analysis.hotspots.architecture import peaks
from offcast.analysis.hotspots.launches import Launches, launch_of_replay
from offcast.analysis.hotspots.ports import pixels_read, with_ports
from offcast.analysis.hotspots.residency import (
    curves,
    mean_occupancy,
    occupied_share,
    possible_occupancy,
)
from offcast.analysis.units import duration
from offcast.devices.device import Device
from offcast.model.occupancy import divided_up
from offcast.model.replayed import LaunchModel, cannot_run, model_launch
from offcast.model.windows import between
from offcast.result.diagnosis import Task
from offcast.result.kernel_counters import KernelCounters, Level
from offcast.result.kernel_metrics import (
    SHARERS_OF_L1,
    Bandwidth,
    Figure,
    KernelMetrics,
    Path,
    Rate,
)
from offcast.result.kernels import Counted, KernelCounts
from offcast.result.profiled import ProfiledLaunch

_TOLERANCE = 1.05  # of a peak, which is itself a measurement
_MOST_TIME_RATIO = 2
_NO_FILE = "no device file describes its GPU. Make one with offcast calibrate, for --target"
_NO_GEOMETRY = "the size of its groups is not known"
_TOO_FAST = "it ran faster than the model allows, so the model is wrong about it"
_TOO_OLD = "this run is too old to have it"
_NO_SAMPLER_PEAK = "the device file has no peak for the sampler"


class ModelledLaunch(NamedTuple):
    """A launch that was counted in either way, and those that it stands for."""

    launch: Counted
    times: int
    model: LaunchModel

    @property
    def seconds(self) -> float:
        return self.times * self.model.estimate.kernel_s


def why_not_modelled(counts: KernelCounts, device: Device | None) -> str | None:
    if not device:
        return _NO_FILE
    if not counts.is_whole:
        unknown = counts.unknown[0].reason if counts.unknown else "none was seen"
        return f"{'some of ' * bool(counts.counted)}its launches were not counted: {unknown}"
    return next(filter(None, (cannot_run(one, device) for one in counts.counted)), None)


def disagreement(modelled_s: float, measured_s: float) -> str | None:
    if 1 / _MOST_TIME_RATIO <= modelled_s / measured_s <= _MOST_TIME_RATIO:
        return None
    return (
        f"The model gives it {duration(modelled_s)} and it took {duration(measured_s)}, so its "
        "modelled figures are rough."
    )


def modelled_launches(counts: KernelCounts, device: Device) -> list[ModelledLaunch]:
    return [
        ModelledLaunch(one, sum(one.launches.values()), model_launch(one, device))
        for one in counts.counted
    ]


def _link(task: Task, device: Device | None, is_own: bool) -> Bandwidth:
    """The copies that serve the kernel, over their own time."""
    moved, seconds = task.h2d_bytes + task.d2h_bytes, task.h2d_s + task.d2h_s
    peak = peaks(device).get("link") if device else None
    if not (is_own and seconds):
        note = "the copies that the program made; their time on this GPU is not modelled"
        return Bandwidth("measured", moved, None, peak, note=note if moved else None)
    return Bandwidth("measured", moved, moved / seconds, peak, peak and moved / seconds / peak)


def _blank(task: Task, reason: str, device: Device | None, is_own: bool) -> KernelMetrics:
    missing = seconds = Figure.unavailable(reason)
    if is_own and task.compute_s and not task.untimed:
        seconds = Figure(task.compute_s, "measured")
    bandwidth: dict[Path, Bandwidth] = dict.fromkeys(
        get_args(Level), Bandwidth("unavailable", note=reason)
    )
    if not (device and device.shape.shares_host_memory):
        bandwidth["link"] = _link(task, device, is_own)
    return KernelMetrics(
        task.name,
        task.api,
        seconds,
        bounded_by=None,
        active=missing,
        stalled=missing,
        idle=missing,
        possible_occupancy=missing,
        achieved_occupancy=missing,
        threads=missing,
        simd_use=missing,
        bandwidth=bandwidth,
    )


def _with_geometry(base: KernelMetrics, launches: list[Launches], device: Device) -> KernelMetrics:
    known = [(one.launch, one) for one in launches if one.launch and one.launch.groups]
    if not known or len(known) < len(launches):
        missing = Figure.unavailable(_NO_GEOMETRY)
        return replace(base, possible_occupancy=missing, threads=missing)
    heaviest, lanes = max(known, key=lambda pair: pair[1].weight)[0], device.shape.lanes
    base = replace(base, curves=list(curves(heaviest, device)))
    if not (found := possible_occupancy(heaviest, device)):
        reason = f"one of its groups does not fit in a unit of {device.name}"
        return replace(base, possible_occupancy=Figure.unavailable(reason))
    threads = sum(
        one.times * (launch.groups or 0) * divided_up(launch.group_size, lanes)
        for launch, one in known
    )
    bound = f"at most; not known: {', '.join(found.unknown)}" if found.is_upper_bound else None
    return replace(
        base,
        occupancy=found,
        possible_occupancy=Figure(found.possible, "modelled", bound),
        threads=Figure(threads, "modelled", f"with sub-groups of {lanes}"),
    )


def _bandwidth(moved: float, seconds: float, peak: float | None, busy_s: float | None) -> Bandwidth:
    busy = None if busy_s is None else min(1, busy_s / seconds)
    if not peak:
        return Bandwidth("modelled", moved, moved / seconds, busy=busy, note=_NO_SAMPLER_PEAK)
    share = moved / seconds / peak
    # Where reads and writes have paths of their own, together they may pass the peak of one.
    need = share if busy_s is None else busy_s / seconds
    if min(share, need) > _TOLERANCE or need > _MOST_TIME_RATIO:
        return Bandwidth("unavailable", peak_bytes_per_s=peak, note=_TOO_FAST)
    return Bandwidth("modelled", moved, moved / seconds, peak, min(1, share), busy)


def _levels(
    parts: list[ModelledLaunch], counts: KernelCounts, seconds: float, device: Device
) -> dict[Path, Bandwidth]:
    limits, moved = peaks(device), dict[Path, float]()
    for level in "local", "l1", "l2", "dram":
        moved[level] = sum(part.times * part.model.bytes[level] for part in parts)
    measured = sum(one.bytes["sampler"] * sum(one.launches.values()) for one in counts.profiled)
    moved["sampler"] = min(moved["l1"], pixels_read(counts)[1] + measured)
    moved["l1"] -= moved["sampler"]
    terms = {max(SHARERS_OF_L1, key=moved.__getitem__): "l1", "l2": "l2", "dram": "dram"}
    busy_s = {
        path: sum(part.times * part.model.estimate.terms_s[term] for part in parts)
        for path, term in terms.items()
    }
    return {
        path: _bandwidth(count, seconds, limits.get(path), busy_s.get(path))
        for path, count in moved.items()
    }


def _rates(counts: KernelCounts, seconds: float, device: Device) -> dict[str, Rate]:
    shape, work, found = device.shape, counts.work, {}
    measured = {str(k): v for k, v in device.peaks.operations_per_s.items()} if device.peaks else {}
    for name, count in (
        *((p, work.flop(p)) for p in ("fp16", "fp32", "fp64")),
        ("int32", work.intop),
    ):
        cost = device.operations.costs.get(name, device.operations.costs["fp32"])
        peak = measured.get(name, 2 * shape.lane_cycles_per_s / cost.slots)
        if count:
            found[name.replace("int32", "int")] = Rate(
                count, count / seconds, count / seconds / peak
            )
    return found


def _simd_use(launch: Counted, device: Device) -> float:
    """0 if it is not known."""
    if isinstance(launch, ProfiledLaunch):
        return launch.simd_use * (launch.lanes == device.shape.lanes)
    return between(launch.lane_use or {1: 0.0}, device.shape.lanes)


def _with_units(
    base: KernelMetrics, parts: list[ModelledLaunch], seconds: float, device: Device
) -> KernelMetrics:
    """The model's issue term is the busiest unit's, and these are means over all units."""
    issuing_s = occupied_s = resident_s = lanes_s = 0.0
    modelled_s = sum(times * model.estimate.kernel_s for _, times, model in parts)
    for replay, times, model in parts:
        launch, kernel_s = launch_of_replay(replay), model.estimate.kernel_s
        on_busiest = divided_up(replay.groups, device.shape.units)
        balance = replay.groups / (on_busiest * device.shape.units or 1)
        own_s = times * model.estimate.terms_s["issue"] * balance
        running_s = times * max(0, kernel_s * seconds / modelled_s - device.launch.empty_kernel_s)
        issuing_s += own_s
        occupied_s += running_s * occupied_share(launch, device)
        resident_s += running_s * mean_occupancy(launch, device)
        lanes_s += times * kernel_s * _simd_use(replay, device)
    if lanes_s:
        base = replace(base, simd_use=Figure(lanes_s / modelled_s, "modelled"))
    if possible := base.possible_occupancy.value:
        achieved = min(possible, resident_s / seconds)
        base = replace(base, achieved_occupancy=Figure(achieved, "modelled", base.threads.note))
    if issuing_s > _TOLERANCE * seconds:
        wrong = Figure.unavailable(_TOO_FAST)
        return replace(base, active=wrong, stalled=wrong, idle=wrong)
    active = min(1, issuing_s / seconds)
    occupied = max(active, occupied_s / seconds)
    return replace(
        base,
        active=Figure(active, "modelled"),
        stalled=Figure(occupied - active, "modelled"),
        idle=Figure(1 - occupied, "modelled"),
    )


def _with_model(base: KernelMetrics, counts: KernelCounts, device: Device) -> KernelMetrics:
    parts = modelled_launches(counts, device)
    by_bound = {part.model.estimate.bounded_by: 0.0 for part in parts}
    for part in parts:
        by_bound[part.model.estimate.bounded_by] += part.times * part.model.estimate.kernel_s
    modelled_s = sum(by_bound.values())
    seconds = base.seconds.value or modelled_s
    doubt = disagreement(modelled_s, seconds)
    emulates = counts.work.flop("fp64") and not device.shape.has_fp64
    note = doubt or ("This GPU emulates FP64." if emulates else None)
    return replace(
        _with_units(base, parts, seconds, device),
        seconds=Figure(seconds, "measured" if base.seconds.value else "modelled", note),
        bounded_by=None if doubt else max(by_bound, key=by_bound.__getitem__),
        bandwidth=base.bandwidth | _levels(parts, counts, seconds, device),
        rates=_rates(counts, seconds, device),
    )


def _with_counters(
    base: KernelMetrics, counters: KernelCounters, task: Task, device: Device | None
) -> KernelMetrics:
    """Totals are scaled by time, from the launches that were measured to all."""
    measured = counters.sampled or counters.launches
    note = f"{counters.source}, in {measured:,} of {task.count:,} launches"
    scale = 1.0 if counters.launches == task.count else (task.compute_s or 0) / counters.seconds
    active, stalled = counters.active, counters.stalled
    values = {
        "active": active,
        "stalled": stalled,
        "idle": None if active is None or stalled is None else max(0, 1 - active - stalled),
        "achieved_occupancy": counters.occupancy,
        "simd_use": counters.simd_use,
        "threads": counters.threads and counters.threads * scale,
        "sectors_per_request": counters.sectors_per_request,
        "tensor_active": counters.tensor,
    }
    figures = {
        k: Figure(value, "measured", note) for k, value in values.items() if value is not None
    }
    if figures.keys() & {"active", "stalled"}:  # the three must add up
        missing = Figure.unavailable(f"{counters.source} does not have it")
        figures = dict.fromkeys(("active", "stalled", "idle"), missing) | figures
    bandwidth = dict(base.bandwidth)
    for level, moved in counters.bytes.items():
        rate, peak = moved / counters.seconds, peaks(device).get(level) if device else None
        bandwidth[level] = Bandwidth(
            "measured", moved * scale, rate, peak, peak and rate / peak, note=note
        )
    return replace(base, bandwidth=bandwidth, **figures)


def kernel_metrics(
    task: Task,
    counts: KernelCounts,
    launches: list[Launches],
    device: Device | None,
    is_own: bool,
    counters: KernelCounters | None,
) -> KernelMetrics:
    """`is_own` says that it ran on `device`, so that its time and its counters apply."""
    reason = why_not_modelled(counts, device)
    lack = "it was measured with other sub-groups" if counts.profiled else _TOO_OLD
    found = _blank(task, reason or lack, device, is_own)
    if device:
        found = _with_geometry(found, launches, device)
        if not reason:
            found = _with_model(found, counts, device)
    if is_own and counters and counters.seconds > 0:
        found = _with_counters(found, counters, task, device)
    return with_ports(found, counts, device) if device else found
