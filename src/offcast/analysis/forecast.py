"""Forecasts a stored run on one target."""

from offcast.analysis.choice import MOST_UNCOUNTED_SHARE, choose, is_too_small
from offcast.analysis.dependences import Assumptions
from offcast.analysis.trust import accuracy_warnings, target_warnings
from offcast.devices.device import Device
from offcast.model.estimate import estimate
from offcast.model.kernel import plain_port
from offcast.result.forecast import Estimate, Forecast
from offcast.result.profile import Profile, Region
from offcast.result.store import Result


def _estimate(
    profile: Profile,
    region: Region,
    device: Device,
    memory_bytes: int | None,
    assumptions: Assumptions,
) -> Estimate | None:
    if region.uncounted_s > MOST_UNCOUNTED_SHARE * region.baseline_s:
        return None
    kernel = plain_port(profile, region, memory_bytes, assumptions.may_run_in_parallel)
    return estimate(kernel, device, memory_bytes) if kernel else None


def forecast(result: Result, device: Device, assumptions: Assumptions) -> Forecast | None:
    """None without a survey, since there is then no time to compare with."""
    if not result.manifest.survey or not result.survey:
        return None
    profile, baseline_s = result.profile, result.manifest.survey.elapsed_s
    accuracy = result.manifest.accuracy
    if accuracy == "low":
        assumptions = Assumptions(unknown_is_parallel=True)
    memory_bytes = result.survey.resident_bytes or None
    estimates = [
        _estimate(profile, region, device, memory_bytes, assumptions) for region in profile.regions
    ]
    advice = choose(profile, estimates, baseline_s, assumptions)
    heads = [
        (r, a.estimate)
        for r, a in zip(profile.regions, advice, strict=True)
        if a.estimate and not a.why_not
    ]
    before_s = sum(region.baseline_s for region, _ in heads)
    after_s = sum(head.total_s for _, head in heads)
    uses_fp64 = any(
        profile.inclusive_work[region.id].flop("fp64")
        for region in profile.regions
        if not is_too_small(region, baseline_s)
    )
    return Forecast(
        target=device.name,
        target_title=device.title,
        accuracy=accuracy,
        baseline_s=baseline_s,
        estimated_s=max(0, baseline_s - before_s) + after_s,
        accelerated_baseline_s=before_s,
        accelerated_estimated_s=after_s,
        startup_s=device.launch.startup_s,
        advice=advice,
        warnings=[
            *accuracy_warnings(accuracy, device, assumptions, profile),
            *target_warnings(device, uses_fp64),
        ],
    )
