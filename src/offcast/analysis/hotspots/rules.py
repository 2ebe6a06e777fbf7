"""Advice from inside kernels. On the GPU that they ran on, a saving is a share of their measured
time, on the critical path. On another, it is in modelled time."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from offcast.analysis.hotspots.fixes import Fix, coalesced, coalesced_requests, with_sub_groups
from offcast.analysis.hotspots.launches import launch_of_replay
from offcast.analysis.hotspots.metrics import (
    ModelledLaunch,
    disagreement,
    modelled_launches,
    why_not_modelled,
)
from offcast.analysis.hotspots.residency import residency_of
from offcast.analysis.trace.critical_path import path_of
from offcast.analysis.trace.facts import Facts
from offcast.analysis.trace.occupancy import Gpu
from offcast.analysis.trace.rules.case import Case
from offcast.analysis.trace.rules.occupancy import JUDGES, SHORTEST_NS
from offcast.analysis.trace.spans import union
from offcast.analysis.trace.turns import find_turns
from offcast.analysis.trace.uses import KernelUses
from offcast.analysis.units import duration, percent
from offcast.devices.device import Device
from offcast.model.replayed import model_launch
from offcast.result.diagnosis import Place, Recommendation
from offcast.result.kernels import KernelCounts, Replay
from offcast.result.profiled import ProfiledLaunch
from offcast.result.timeline import Kind, Timeline

_FIXES: dict[str, Callable[[Replay, Device], Iterator[Fix]]] = {
    "uncoalesced-access": coalesced,
    "use-subgroups": with_sub_groups,
}
_LEAST_OF_KERNEL, _LEAST_OF_ALL_KERNELS = 0.15, 0.05
_SIZED_ELSEWHERE = "A program that sizes its launches by its device may not need this."


class _Gain(NamedTuple):
    rule: str
    seconds: float  # modelled
    line: int | None
    message: str
    advice: str


def _gain(rule: str, part: ModelledLaunch, fix: Fix, device: Device) -> _Gain:
    """With its launch: a kernel that is shorter than that gains nothing by shrinking."""
    once_s = part.model.estimate.total_s - model_launch(fix.launch, device).estimate.total_s
    return _Gain(rule, part.times * once_s, *fix[1:])


def _gains(part: ModelledLaunch, device: Device, is_own: bool) -> Iterator[_Gain]:
    if isinstance(part.launch, ProfiledLaunch):
        for fix in coalesced_requests(part.launch, device):
            yield _gain("uncoalesced-access", part, fix, device)
        return
    for rule, fixes in _FIXES.items():
        for fix in fixes(part.launch, device):
            yield _gain(rule, part, fix, device)
    # On its own GPU the trace has run these, and knew which launches overlap.
    if not is_own and part.model.estimate.kernel_s >= SHORTEST_NS / 1e9:
        gpu = Gpu(device, residency_of(device), device.shape.units)
        for rule, judge in JUDGES.items():
            if waste := judge(launch_of_replay(part.launch), gpu):
                advice = f"{waste.fix} {_SIZED_ELSEWHERE}"
                yield _Gain(rule, waste.share * part.seconds, None, waste.message, advice)


class _Run:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline

    @cached_property
    def _case(self) -> Case:
        facts = Facts(self._timeline)
        uses = KernelUses(facts)
        turns = find_turns(facts, uses)
        return Case(facts, uses, turns, path_of(facts, turns))

    def _rows(self, name: str) -> np.typing.NDArray[np.int64]:
        commands, names = self._timeline.commands, self._timeline.legend.names
        return np.flatnonzero((commands.kind == Kind.KERNEL) & (commands.name == names.index(name)))

    def seconds(self, name: str) -> float:
        return int(self._case.facts.lengths(self._rows(name)).sum()) / 1e9

    def saving_s(self, name: str, share: float) -> float:
        """0 unless it matters to the run."""
        commands, rows = self._timeline.commands, self._rows(name)
        claimed = self._case.exposed(rows) & union(commands.start[rows], commands.end[rows])
        saving_ns = self._case.saving_ns(claimed, share)
        return saving_ns / 1e9 if saving_ns >= self._case.least_ns else 0

    def longest_launch_s(self, name: str) -> tuple[float, float]:
        commands, rows = self._timeline.commands, self._rows(name)
        row = rows[(commands.end[rows] - commands.start[rows]).argmax()]
        return int(commands.start[row]) / 1e9, int(commands.end[row]) / 1e9


def _place(counts: KernelCounts, line: int | None) -> Place:
    if counts.sampled and (hottest := next(iter(counts.sampled.lines), None)):
        return Place(counts.name, hottest.file, hottest.line)
    files = (one.file for one in counts.lines if one.line == line and one.traffic)
    return Place(counts.name, next(files, None), line)


def kernel_recommendations(
    timeline: Timeline, kernels: list[KernelCounts], device: Device, own: set[str]
) -> Iterator[Recommendation]:
    """`own` are the kernels that ran on `device`."""
    modelled = [
        (counts, modelled_launches(counts, device))
        for counts in kernels
        if not why_not_modelled(counts, device)
    ]
    run, all_s = _Run(timeline), sum(part.seconds for _, parts in modelled for part in parts)
    for counts, parts in modelled:
        is_own, kernel_s = counts.name in own, sum(part.seconds for part in parts)
        gains = [gain for part in parts for gain in _gains(part, device, is_own)]
        for rule in dict.fromkeys(gain.rule for gain in gains):
            of_rule = [gain for gain in gains if gain.rule == rule]
            largest = max(of_rule, key=lambda gain: gain.seconds)
            saving_s = sum(gain.seconds for gain in of_rule)
            if (share := saving_s / kernel_s) < _LEAST_OF_KERNEL:
                continue
            if is_own:
                saving_s, measured_s = run.saving_s(counts.name, share), run.seconds(counts.name)
                doubt = measured_s and disagreement(kernel_s, measured_s)
                whole = f"its time. {doubt}" if doubt else "its time."
            else:
                saving_s *= saving_s >= _LEAST_OF_ALL_KERNELS * all_s
                whole = f"its {duration(kernel_s)} on {device.name}, and not of this run's time."
            if saving_s:
                yield Recommendation(
                    rule,
                    f"{counts.name} {largest.message} The saving is {percent(share)} of {whole}",
                    largest.advice,
                    saving_s,
                    _place(counts, largest.line),
                    *run.longest_launch_s(counts.name),
                )
