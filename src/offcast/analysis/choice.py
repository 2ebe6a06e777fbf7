"""Chooses the regions to offload, and says of every other why not."""

from offcast.analysis.dependences import Assumptions, describe
from offcast.analysis.units import duration, figure, percent
from offcast.result.forecast import Advice, Estimate, WhyNot
from offcast.result.profile import Profile, Region

_SMALL_S, _SMALL_SHARE = 0.02, 0.01
MOST_UNCOUNTED_SHARE = 0.2
# Each loop further out is one more that must be free of dependences, so it has to pay for that.
_PARENT_MUST_GAIN = 1.1

Obstacle = tuple[WhyNot, str]


def is_too_small(region: Region, baseline_s: float) -> bool:
    return region.baseline_s < _SMALL_S and region.baseline_s < _SMALL_SHARE * baseline_s


def _obstacle(
    profile: Profile,
    region: Region,
    estimate: Estimate | None,
    baseline_s: float,
    assumptions: Assumptions,
) -> Obstacle | None:
    """What rules the region out by itself, whatever is chosen around it."""
    if is_too_small(region, baseline_s):
        return "too-small", "it takes under 20 ms and under 1% of the run"
    if region.in_library:
        return "library", "it is in installed software, not your code"
    if calls := profile.inclusive_work[region.id].io_calls:
        return "io", f"it makes {calls:,} call{'s' * (calls > 1)} for input or output"
    if region.workload and not assumptions.may_run_in_parallel(region):
        return "dependency", describe(region.dependence)
    if estimate is None:
        if region.workload and region.uncounted_s > MOST_UNCOUNTED_SHARE * region.baseline_s:
            share = percent(region.uncounted_s / region.baseline_s)
            return "not-measured", f"{share} of its time is in code whose work was not counted"
        return "not-measured", "its iterations were not counted"
    if estimate.total_s < region.baseline_s:
        return None
    times = f"{duration(estimate.total_s)} on the GPU against {duration(region.baseline_s)} now"
    if estimate.bounded_by in ("trip-count", "launch"):
        threads = figure(estimate.threads).removesuffix(".00").removesuffix(".0")
        return "trip-count", f"{threads} iterations at a time are too few: {times}"
    return "slower", f"it would take {times}"


def choose(
    profile: Profile, estimates: list[Estimate | None], baseline_s: float, assumptions: Assumptions
) -> list[Advice]:
    """The set of regions, none inside another, that gives the least time for the whole program."""
    regions = profile.regions
    obstacles = [
        _obstacle(profile, region, estimates[region.id], baseline_s, assumptions)
        for region in regions
    ]
    saving, is_best = [0.0] * len(regions), [False] * len(regions)
    for region in reversed(regions):
        saving[region.id] = sum(saving[child.id] for child in profile.children[region.id])
        estimate = estimates[region.id]
        if estimate and not obstacles[region.id]:
            margin = _PARENT_MUST_GAIN if saving[region.id] else 1
            if margin * estimate.total_s < region.baseline_s - saving[region.id]:
                saving[region.id], is_best[region.id] = region.baseline_s - estimate.total_s, True

    advice, on_device = [], set[int | None]()
    for region in regions:
        obstacle = obstacles[region.id]
        if region.parent in on_device:
            obstacle = "parent-offloaded", "it is part of a larger recommended region"
        elif saving[region.id] and not is_best[region.id]:
            obstacle = (
                "child-offloaded",
                "it stays on the host, and loops inside it are recommended",
            )
        if is_best[region.id] or region.parent in on_device:
            on_device.add(region.id)
        why_not, reason = obstacle or (None, None)
        advice.append(Advice(why_not, reason, estimates[region.id]))
    return advice
