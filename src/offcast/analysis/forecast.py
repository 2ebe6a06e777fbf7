"""Forecasts a stored run on one target."""

import dataclasses
from math import inf

from msgspec.structs import replace

from offcast.analysis import choice
from offcast.analysis.copies import PartCopies
from offcast.analysis.dependences import Assumptions, has_verdicts
from offcast.analysis.mapped_copies import MappedCopyCosts
from offcast.analysis.placement import best_parts, porting_order, with_enforced
from offcast.analysis.ranks import forecast_ranks
from offcast.analysis.selection import naming
from offcast.analysis.supposed import supposed_warnings
from offcast.analysis.tips import Tips, for_one_turned_down
from offcast.analysis.trust import accuracy_warnings, data_warnings, target_warnings
from offcast.devices.device import Device
from offcast.model.estimate import estimate
from offcast.model.interval import interval
from offcast.model.kernel import Kernel
from offcast.model.library import replacement
from offcast.model.port import plain_port, serial_port
from offcast.model.transfers import DataFlow
from offcast.result.forecast import Advice, Estimate, Forecast, LibraryAdvice, PortingStep
from offcast.result.profile import Profile, Region
from offcast.result.store import Result

# Small loops are worth porting for their own sake only if together they take this much of the run.
_MANY_SMALL_SHARE = 0.1
# Otherwise each must save this much of it in copies.
_SMALL_MUST_SAVE = 0.002
_TIPS_FOR = (None, "transfer", "trip-count", "slower")


class Forecaster:
    def __init__(
        self,
        profile: Profile,
        baseline_s: float,
        memory_bytes: int | None,
        device: Device,
        assumptions: Assumptions,
    ) -> None:
        self._profile, self._baseline_s, self._memory_bytes = profile, baseline_s, memory_bytes
        self._device, self._assumptions = device, assumptions
        self._flow = DataFlow(profile)
        self.costs = MappedCopyCosts(self._flow, device, assumptions.copying)
        self._kernels = [self._kernel(region) for region in profile.regions]
        self._running = list(map(self._without_copies, profile.regions, self._kernels))
        self._obstacles = [self._obstacle(region) for region in profile.regions]
        self.baselines = [part.baseline_s for part in profile.regions]
        self.baselines += [call.baseline_s for call in profile.library_calls]
        self._gains = {
            region.id: region.baseline_s - running.total_s
            for region, running in zip(profile.regions, self._running, strict=True)
            if running and not self._obstacles[region.id]
        }
        self._replacements = {
            part: found
            for part, call in enumerate(profile.library_calls, len(profile.regions))
            if (found := replacement(call, device))
        }
        for part, found in self._replacements.items():
            if found.kernel_s is not None and self._fits(part):
                self._gains[part] = self.baselines[part] - found.kernel_s - (found.launch_s or 0)
        selection = assumptions.selection
        named = {region.id for region in profile.regions if naming(region, selection.loops)}
        self._small = {
            p for p, s in enumerate(self.baselines) if choice.is_too_small(s, baseline_s)
        } - named
        for part, reason in selection.left_out(self._flow, self._gains, named).items():
            self._rule_out(part, ("not-selected", reason))
        self.chosen = self._best_parts()
        while self._rule_out_poor_gains():
            self.chosen = self._best_parts()

    def _rule_out(self, part: int, obstacle: choice.Obstacle) -> None:
        del self._gains[part]
        if part < len(self._obstacles):
            self._obstacles[part] = obstacle

    def _best_parts(self) -> set[int]:
        gains = self.costs.free_gains(self._weighed_gains())
        chosen = best_parts(self._flow, gains, self.baselines, self.costs.seconds)
        chosen |= self.costs.paying_targets(self._gains, self._baseline_s)
        if not self._assumptions.selection.is_enforced:
            return chosen
        enforced = {part: gain for part, gain in self._gains.items() if part not in self._small}
        return with_enforced(self._flow, chosen, enforced, self.baselines)

    def _rule_out_poor_gains(self) -> bool:
        least, before = self._assumptions.selection.least_speedup, len(self._gains)
        for part in self.chosen - self._small if least else ():
            copies_s = self.costs.transfer_s(self.costs.of_part(part, self.chosen)) or 0
            speedup = self.baselines[part] / (self.baselines[part] - self._gains[part] + copies_s)
            if least and speedup < least:
                self._rule_out(part, choice.gains_too_little(speedup, least))
        return len(self._gains) < before

    def _estimate(self, kernel: Kernel) -> Estimate:
        found = estimate(kernel, self._device, self._memory_bytes)
        if not self._assumptions.pays_one_launch:
            return found
        free = replace(self._device.launch, least_interval_s=0, gap_s=0)
        hidden = estimate(kernel, replace(self._device, launch=free), self._memory_bytes)
        first_s = found.launch_s / found.launches
        return replace(hidden, launch_s=first_s, total_s=hidden.kernel_s + first_s)

    def _kernel(self, region: Region) -> Kernel | None:
        if region.uncounted_s > choice.MOST_UNCOUNTED_SHARE * region.baseline_s:
            return None
        # The estimate of a loop that is not known to be parallel supposes that its nest is.
        is_known = self._assumptions.may_run_in_parallel(region)
        assumptions = self._assumptions if is_known else Assumptions(unknown_is_parallel=True)
        return plain_port(
            self._profile, region, self._memory_bytes, assumptions.may_run_in_parallel
        )

    def _without_copies(self, region: Region, kernel: Kernel | None) -> Estimate | None:
        if kernel and self._assumptions.is_serial(region):
            return replace(self._estimate(serial_port(kernel)), bounded_by="dependency")
        return self._estimate(kernel) if kernel else None

    def _fits(self, part: int) -> bool:
        return self.costs.data_bytes([part]) <= (self._device.memory.capacity_bytes or inf)

    def _obstacle(self, region: Region) -> choice.Obstacle | None:
        found = choice.obstacle(self._profile, region, self._running[region.id], self._assumptions)
        if not found and not self._fits(region.id):
            capacity = self._device.memory.capacity_bytes or 0
            return choice.does_not_fit(self.costs.data_bytes([region.id]), capacity)
        if not found and self._profile.objects and region.workload and region.workload.uses is None:
            return "not-measured", "the data that it uses was not seen"
        return found

    def _weighed_gains(self) -> dict[int, float]:
        """A small loop in a time loop may move, so that its neighbours' data can stay."""
        gains, small = dict(self._gains), self._small
        movable = small.intersection(gains)
        outermost = [
            part for part in movable if gains.keys().isdisjoint(self._flow.ancestors(part))
        ]
        if sum(max(0, gains[part]) for part in outermost) >= _MANY_SMALL_SHARE * self._baseline_s:
            return gains
        for part in movable:
            if not small.issuperset(self._flow.ancestors(part)):
                gains[part] = min(0, gains[part]) - _SMALL_MUST_SAVE * self._baseline_s
            else:
                del gains[part]
        return gains

    def _copies(self, region: Region) -> PartCopies | None:
        is_known = region.workload and region.workload.uses is not None and self._running[region.id]
        return self.costs.of_part(region.id, self.chosen) if is_known else None

    def advice(self) -> list[Advice]:
        profile = self._profile
        copies = list(map(self._copies, profile.regions))
        estimates = [
            self.costs.added_to(running, own) if running and own else running
            for running, own in zip(self._running, copies, strict=True)
        ]
        tips = Tips(profile, self._device, self._estimate, self._assumptions.may_run_in_parallel)
        reasons = choice.reasons(
            profile, self.chosen, self._obstacles, self._running, estimates, self._small
        )
        advice: list[Advice] = []
        rows = zip(reasons, self._kernels, estimates, copies, strict=True)
        for part, (reason, kernel, found, own) in enumerate(rows):
            why_not, text = reason or (None, None)
            # A copy that its neighbours spare it is none that a tip could save.
            left = own and not why_not and self.costs.of_part(part, self.chosen, in_port=True)
            has_tips = why_not in _TIPS_FOR
            next_steps = (
                tips.of(kernel, found, left or own) if kernel and found and has_tips else []
            )
            if found and why_not:
                next_steps = for_one_turned_down(next_steps, found, self.baselines[part])
            if own and has_tips:
                next_steps = [*self.costs.tips(part, self.chosen), *next_steps]
            transfers = own.transfers if own else None
            share = self.costs.share(left) if left else None
            advice.append(Advice(why_not, text, found, transfers, next_steps, share))
        return advice

    def libraries(self) -> list[LibraryAdvice]:
        advice = []
        for part, found in self._replacements.items():
            kernel_s = transfer_s = total_s = transfers = None
            if found.kernel_s is not None:
                copies = self.costs.of_part(part, self.chosen)
                kernel_s, transfers = found.kernel_s + (found.launch_s or 0), copies.transfers
                transfer_s = self.costs.transfer_s(copies)
                total_s = kernel_s + (transfer_s or 0)
            facts = found.name, part in self.chosen, found.basis, found.why_unknown
            call = part - len(self._profile.regions)
            advice.append(LibraryAdvice(call, *facts, kernel_s, transfer_s, total_s, transfers))
        return advice

    def porting_order(self) -> list[PortingStep]:
        regions = len(self._profile.regions)
        return [
            PortingStep(
                [part for part in parts if part < regions],
                [part - regions for part in parts if part >= regions],
                self.host_s(0) - saving_s,
            )
            for parts, saving_s in porting_order(
                self._flow, self._gains, self.chosen, self.costs.seconds, self._baseline_s
            )
        ]

    def chosen_estimates(self) -> list[Estimate]:
        """Of the recommended regions, without their copies."""
        return [found for part, found in enumerate(self._running) if found and part in self.chosen]

    def copies_s(self) -> float:
        objects = {number for part in self.chosen for number in self._flow.objects_of[part]}
        return sum(self.costs.seconds(number, self.chosen) for number in objects)

    def estimated_s(self) -> float:
        return self.host_s(sum(self._gains[part] for part in self.chosen)) + self.copies_s()

    def interval(self) -> tuple[float | None, float | None]:
        """For the whole program. What stays on the host was measured."""
        if not self._profile.objects:
            return None, None
        running, copies_s = self.chosen_estimates(), self.copies_s()
        moved_s = sum(self.baselines[part] for part in self.chosen)
        launch_s = sum(found.launch_s for found in running)
        kernel_s = moved_s - sum(self._gains[part] for part in self.chosen) - launch_s
        return interval(self._device, kernel_s, launch_s, copies_s, self.host_s(moved_s))

    def host_s(self, moved_s: float) -> float:
        """The samples of the parts may add up to a little more than the run."""
        return max(self._baseline_s, sum(self.baselines[part] for part in self.chosen)) - moved_s

    def all_cores_s(self, cores: int) -> float:
        """If every loop that may run in parallel scaled perfectly."""
        parallel = {
            region.id
            for region in self._profile.regions
            if region.workload
            and not choice.obstacle(
                self._profile, region, self._running[region.id], self._assumptions
            )
        }
        outermost = (part for part in parallel if parallel.isdisjoint(self._flow.ancestors(part)))
        parallel_s = min(self._baseline_s, sum(self.baselines[part] for part in outermost))
        return self._baseline_s - parallel_s * (1 - 1 / cores)


def assumptions_for(result: Result, asked: Assumptions) -> Assumptions:
    is_implied = result.manifest.accuracy == "low" and not asked.unknown_is_serial
    return dataclasses.replace(
        asked,
        unknown_is_parallel=asked.unknown_is_parallel or is_implied,
        openmp_is_parallel=not has_verdicts(result.profile),
    )


def forecast(result: Result, device: Device, assumptions: Assumptions) -> Forecast | None:
    """None without a survey, since there is then no time to compare with."""
    if result.ranks:
        return forecast_ranks(result, device, lambda one, gpu: forecast(one, gpu, assumptions))
    manifest, profile = result.manifest, result.profile
    if not manifest.survey or not result.survey:
        return None
    baseline_s = manifest.survey.elapsed_s
    assumptions = assumptions_for(result, assumptions)
    forecaster = Forecaster(
        profile, baseline_s, result.survey.resident_bytes or None, device, assumptions
    )
    steps, advice = forecaster.porting_order(), forecaster.advice()
    before_s = sum(forecaster.baselines[part] for part in forecaster.chosen)
    estimated_s = steps[-1].estimated_s if steps else baseline_s
    uses_fp64 = any(
        profile.inclusive_work[region.id].flop("fp64")
        for region in profile.regions
        if not choice.is_too_small(region.baseline_s, baseline_s)
    )
    device_bytes = forecaster.costs.data_bytes(forecaster.chosen) if profile.objects else None
    has_copies = profile.objects and not forecaster.costs.are_free
    transfers = forecaster.costs.transfers(forecaster.chosen) if has_copies else None
    low_s, high_s = forecaster.interval()
    is_serial = result.survey.threads == 1 and manifest.counts
    return Forecast(
        target=device.name,
        target_title=device.title,
        accuracy=manifest.accuracy,
        baseline_s=baseline_s,
        estimated_s=estimated_s,
        accelerated_baseline_s=before_s,
        accelerated_estimated_s=estimated_s - forecaster.host_s(before_s),
        startup_s=device.launch.startup_s,
        advice=advice,
        warnings=[
            *accuracy_warnings(manifest.accuracy, device, assumptions, profile),
            *supposed_warnings(assumptions, profile, advice),
            *data_warnings(device, profile, transfers or [], device_bytes),
            *target_warnings(device, uses_fp64),
        ],
        porting_order=steps,
        libraries=forecaster.libraries(),
        all_cores_s=forecaster.all_cores_s(manifest.cpu_count)
        if is_serial and manifest.cpu_count
        else None,
        device_bytes=device_bytes,
        low_s=low_s,
        high_s=high_s,
        transfers=transfers,
    )
