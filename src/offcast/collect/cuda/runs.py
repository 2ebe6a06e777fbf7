"""Runs a timed program again, to count and to sample a few launches of each CUDA kernel."""

import dataclasses
import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from offcast.collect.cuda.choice import INDEPENDENT, ChosenKernel, LaunchKind, choose, wanted_kinds
from offcast.collect.cuda.counts import HARDWARE, WORK, KernelFindings
from offcast.collect.cuda.exchange import Answer, Answers, Request, read_answers, write_plan
from offcast.collect.cuda.lines import LineFinder
from offcast.collect.cuda.sass import find_disassembler
from offcast.collect.interruptions import STOPPED_AFTER
from offcast.collect.program import Program
from offcast.collect.ranks.launch import shared_launch
from offcast.result.diagnosis import Task
from offcast.result.kernel_counters import KernelCounters
from offcast.result.kernels import KernelCounts
from offcast.result.profile import Notice
from offcast.result.profiled import Sampled
from offcast.result.store import Manifest
from offcast.result.trace_store import Trace

_SETS = [list(WORK.values()), list(HARDWARE.values())]
# A run that lasts longer than all these together is taken to hang. Counting slows a kernel.
_PATIENCE_S, _PATIENT_RUNS, _PATIENT_LAUNCHES = 120, 10, 500
_CYCLES_PER_S, _MOST_SAMPLES_PER_UNIT, _LEAST_PERIOD, _MOST_PERIOD = 2e9, 8192, 8, 31
_MOST_OF_THE_TIME = 0.95
_ONE_RANK = "one rank cannot be run again. Put Offcast first: offcast hotspots -- mpiexec ..."
_NOT_COMPLETED = "the run was not completed, so the program was not run again"

# Takes the program and what the run is for, and keeps nothing of it but its manifest.
Rerun = Callable[[Program, str], Manifest]


class Findings(NamedTuple):
    counts: list[KernelCounts]
    counters: list[KernelCounters]
    warnings: list[Notice]


def _has_timed_out(manifest: Manifest) -> bool:
    return any(notice.code == STOPPED_AFTER for notice in manifest.warnings)


def _period(requests: list[Request]) -> int:
    """As a power of two. It is one for a whole run, so the longest launch sets it."""
    cycles = _CYCLES_PER_S * max((request.pick.seconds for request in requests), default=0)
    needed = math.ceil(math.log2(max(1, cycles / _MOST_SAMPLES_PER_UNIT)))
    return min(_MOST_PERIOD, max(_LEAST_PERIOD, needed))


class _Runs:
    """After one that fails, there are no more."""

    def __init__(self, program: Program, timed: Manifest, budget_s: float, rerun: Rerun) -> None:
        self._program, self._timed, self._budget_s, self._rerun = program, timed, budget_s, rerun
        self._obstacle = _NOT_COMPLETED if timed.is_partial and not _has_timed_out(timed) else None
        if shared_launch(program.environment):
            self._obstacle = _ONE_RANK
        self.refusals: dict[str, str] = {}  # by what was asked for
        self.cut: str | None = None

    def _limited(self, folder: Path, requests: list[Request]) -> Program:
        assert self._timed.trace
        program, elapsed_s = self._program, self._timed.trace.elapsed_s
        limit_s = self._budget_s + sum(_PATIENT_LAUNCHES * one.pick.seconds for one in requests)
        if _has_timed_out(self._timed):
            limit_s += 2 * elapsed_s + len(requests) / 2
        else:
            limit_s += _PATIENCE_S + _PATIENT_RUNS * elapsed_s
        environment = program.environment | {b"OFFCAST_CUDA_PLAN": bytes(folder)}
        window = replace(program.window, stop_after=limit_s)
        return dataclasses.replace(program, environment=environment, window=window)

    def _why_cut(self, again: Manifest) -> str | None:
        first, second = self._timed.trace, again.trace
        assert first and second
        if _has_timed_out(again):
            hung = (
                f"the program had not ended after {second.elapsed_s:.0f} s of profiling, and was "
                "stopped. A kernel may wait for the host: leave it out with --kernel"
            )
            return None if _has_timed_out(self._timed) else hung
        if second.status != first.status:
            return f"the program {first.ending} when timed, but {second.ending} when profiled"
        return "the run that was profiled was not completed" if again.is_partial else None

    def ask(self, folder: Path, requests: list[Request], period: int = 0) -> list[Answer]:
        if self._obstacle or not requests:
            return [Answer(problem=self._obstacle) for _ in requests]
        what = "PC samples" if period else "counters"
        folder.mkdir()
        write_plan(folder, requests, self._budget_s, [] if period else _SETS, period)
        again = self._rerun(self._limited(folder, requests), f"for its CUDA kernels' {what}")
        answers = read_answers(folder, requests)
        if cut := self._why_cut(again):
            self.cut = self._obstacle = cut
            answers = Answers([Answer(problem=cut) for _ in requests])
        if answers.refusal:
            self.refusals.setdefault(what, answers.refusal)
        if answers.is_final:
            self._obstacle = answers.refusal
        return answers.to


def _counted(
    kernels: list[ChosenKernel], runs: _Runs, scratch: Path
) -> dict[LaunchKind, list[Answer]]:
    """The two sets of counters take a launch each. A kind that has only one needs another run."""
    kinds = [(kernel, kind) for kernel in kernels for kind in wanted_kinds(kernel)]
    first = [Request(k, kind, pick, n) for k, kind in kinds for n, pick in enumerate(kind.picks)]
    found: dict[LaunchKind, list[Answer]] = {kind: [] for _, kind in kinds}
    for request, answer in zip(first, runs.ask(scratch / "first", first), strict=True):
        found[request.kind].append(answer)
    second = [
        Request(kernel, kind, kind.picks[0], 1)
        for kernel, kind in kinds
        if len(kind.picks) == 1 and not found[kind][0].problem
    ]
    for request, answer in zip(second, runs.ask(scratch / "second", second), strict=True):
        found[request.kind].append(answer)
    return found


def _unsampled(kernel: ChosenKernel) -> list[tuple[Answer, int]]:
    """Stands for the launches that no sample is asked of, if they take a notable time."""
    asked_s = sum(kind.seconds for kind in wanted_kinds(kernel))
    if asked_s >= _MOST_OF_THE_TIME * (kernel.task.compute_s or 0):
        return []
    obstacles = (kind.obstacle for kind in kernel.kinds if kind.obstacle)
    return [(Answer(problem=next(obstacles, kernel.why_others)), 0)]


def _with_samples(
    kernels: list[ChosenKernel],
    counts: list[KernelCounts],
    runs: _Runs,
    disassembler: str | None,
    at: Path,
) -> list[KernelCounts]:
    requests = [Request(k, kind, kind.picks[0]) for k in kernels for kind in wanted_kinds(k)]
    given = runs.ask(at, requests, _period(requests))
    answers, finder = list(zip(requests, given, strict=True)), LineFinder(at, disassembler, given)
    found = []
    for kernel, own in zip(kernels, counts, strict=True):
        if parts := [(a, r.kind.launches) for r, a in answers if r.kernel is kernel]:
            sampled, listings = finder.of_kernel(parts + _unsampled(kernel))
        else:
            sampled, listings = Sampled(problem=own.unknown[0].reason), []
        found.append(replace(own, sampled=sampled, listings=listings))
    return found


def _warnings(runs: _Runs, changed: list[str], may_have_shifted: bool) -> list[Notice]:
    found = [
        Notice("cuda-unprofiled", f"CUDA kernels are timed, but lack some or all {what}: {why}.")
        for what, why in runs.refusals.items()
    ]
    if runs.cut:
        text = (
            f"A later run of the program gave nothing: {runs.cut}. Check any files that it writes."
        )
        found.append(Notice("cuda-unprofiled", text))
    if changed:
        text = (
            f"The counted launches of {', '.join(changed[:3])} took quite another time when the "
            "program ran again. If it does not repeat its work, their counts are of other work."
        )
        found.append(Notice("cuda-runs-differ", text))
    elif may_have_shifted:
        text = (
            "--resume-after resumes each run at another place in its work, so the launches that "
            "were counted may not be those that were timed. Use --only-range or __itt_resume()."
        )
        found.append(Notice("cuda-runs-differ", text))
    return found


def profile_kernels(
    program: Program, timed: Trace, tasks: list[Task], budget_s: float, samples: bool, rerun: Rerun
) -> Findings:
    """In each run, profiling may take `budget_s`, besides what the ten longest kernels need."""
    are_independent = program.environment.get(INDEPENDENT.encode()) == b"1"
    kernels = choose(timed.timeline, tasks, are_independent)
    runs = _Runs(program, timed.manifest, budget_s, rerun)
    with tempfile.TemporaryDirectory(prefix=".cuda-", dir=timed.path.absolute()) as scratch:
        answers = _counted(kernels, runs, Path(scratch))
        findings = [KernelFindings(kernel, answers) for kernel in kernels]
        counts = [one.counts() for one in findings]
        if samples:
            disassembler = find_disassembler(program.environment)
            counts = _with_samples(kernels, counts, runs, disassembler, Path(scratch, "samples"))
    changed = [c.name for c, one in zip(counts, findings, strict=True) if one.ran_otherwise()]
    counters = [found for one in findings if (found := one.counters())]
    may_have_shifted = bool(counters and program.window.resume_after)
    return Findings(counts, counters, _warnings(runs, changed, may_have_shifted))
