"""A forecast beside the trace of the port: what was predicted, and which term was off."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from offcast.analysis.compare.matching import Evidence, Loop, matched, source_loops
from offcast.analysis.compare.traces import busy_devices
from offcast.analysis.trace.hardware import device_file, same_product
from offcast.result.diagnosis import Cause, Task
from offcast.result.forecast import Forecast
from offcast.result.profile import Notice, Profile
from offcast.result.trace_store import Trace

Term = Literal["kernels", "transfers", "launches", "host"]
# A term is off if its error is this share of the predicted total.
_NOTABLE_ERROR = 0.1
_ROUNDING_S = 1e-9
_ON_DEVICE: tuple[Cause, ...] = "kernels", "transfers", "launches", "turns"


class Figure(Struct, frozen=True):
    predicted: float | None
    measured: float | None

    @property
    def error(self) -> float:
        return (
            0 if self.predicted is None or self.measured is None else self.measured - self.predicted
        )


class PortedRegion(Struct, frozen=True):
    """A loop and its kernel. Where either is missing, its side of each figure is None."""

    regions: list[int]
    function: str | None
    file: str | None
    line: int | None
    offload: bool
    baseline_s: float | None
    kernel: str | None
    matched_by: Evidence | None
    launches: Figure
    kernel_s: Figure
    transfer_s: Figure
    h2d_bytes: Figure
    d2h_bytes: Figure
    off_term: Term | None


class PortCheck(Struct, frozen=True):
    target: str
    baseline_s: float
    total_s: Figure  # with the GPU's start-up, as are the speed-up and the host's term
    speedup: Figure
    offloaded_s: Figure  # every term but the host's
    low_s: float | None  # the forecast's 80% interval for that
    high_s: float | None
    terms_s: dict[Term, Figure]
    h2d_bytes: Figure
    d2h_bytes: Figure
    off_term: Term | None
    regions: list[PortedRegion]


def _sum(values: Iterable[float | None]) -> float | None:
    listed = list(values)
    return None if None in listed else sum(filter(None, listed))


def _off_term(terms: dict[Term, Figure]) -> Term | None:
    worst = max(terms, key=lambda term: abs(terms[term].error))
    total_s = sum(figure.predicted or 0 for figure in terms.values())
    return worst if abs(terms[worst].error) > _NOTABLE_ERROR * total_s else None


def _ported(loop: Loop | None, task: Task | None, evidence: Evidence | None) -> PortedRegion:
    def figure(parts: Sequence[object], name: str, measured: float | None) -> Figure:
        return Figure(_sum(getattr(part, name) for part in parts) if loop else None, measured)

    estimates, copies = (loop.estimates, loop.copies) if loop else ([], [])
    kernel_s = figure(estimates, "kernel_s", None if not task or task.untimed else task.compute_s)
    transfer_s = figure(copies, "transfer_s", task.h2d_s + task.d2h_s if task else None)
    first = loop.regions[0] if loop else None
    return PortedRegion(
        regions=sorted(loop.ids) if loop else [],
        function=first.function if first else None,
        file=first.file if first else None,
        line=first.line if first else None,
        offload=bool(loop and loop.is_recommended),
        baseline_s=sum(region.baseline_s for region in loop.regions) if loop else None,
        kernel=task.name if task else None,
        matched_by=evidence,
        launches=figure(estimates, "launches", task.count if task else None),
        kernel_s=kernel_s,
        transfer_s=transfer_s,
        h2d_bytes=figure(copies, "h2d_bytes", task.h2d_bytes if task else None),
        d2h_bytes=figure(copies, "d2h_bytes", task.d2h_bytes if task else None),
        off_term=_off_term({"kernels": kernel_s, "transfers": transfer_s}),
    )


def _own_elapsed_s(trace: Trace) -> float:
    return trace.diagnosis.elapsed_s - trace.diagnosis.causes_s.get("ours", 0)


def _terms(forecast: Forecast, trace: Trace, startup_s: float) -> dict[Term, Figure]:
    heads = [a.estimate for a in forecast.advice if a.estimate and a.why_not is None]
    calls = [call for call in forecast.libraries if call.is_recommended]
    kernels_s = sum(e.kernel_s for e in heads) + sum(call.kernel_s or 0 for call in calls)
    launches_s = sum(e.launch_s for e in heads)
    # Regions' own copies add up to more than the program's, where neighbours share them.
    copies_s = forecast.accelerated_estimated_s - kernels_s - launches_s
    copies_s = copies_s if copies_s > _ROUNDING_S else 0
    has_copies = all(e.transfer_s is not None for e in heads)
    found, causes = trace.diagnosis, trace.diagnosis.causes_s
    offloaded_s = sum(causes.get(cause, 0) for cause in _ON_DEVICE)
    busy_s = (
        sum(t.compute_s or 0 for t in found.tasks) + found.transfers.h2d_s + found.transfers.d2h_s
    )
    return {
        "kernels": Figure(kernels_s, _sum(None if t.untimed else t.compute_s for t in found.tasks)),
        "transfers": Figure(
            copies_s if has_copies else None, found.transfers.h2d_s + found.transfers.d2h_s
        ),
        "launches": Figure(launches_s, max(causes.get("launches", 0), offloaded_s - busy_s)),
        "host": Figure(
            forecast.estimated_s - forecast.accelerated_estimated_s + startup_s,
            _own_elapsed_s(trace) - offloaded_s,
        ),
    }


def port_check(
    profile: Profile, forecast: Forecast, trace: Trace, given: list[tuple[str, str]]
) -> PortCheck:
    found, startup_s = trace.diagnosis, forecast.startup_s or 0
    kernels = [task for task in found.tasks if task.count]
    regions = [
        _ported(*match) for match in matched(source_loops(profile, forecast), kernels, given)
    ]
    regions.sort(key=lambda r: (r.matched_by is None, -(r.baseline_s or 0)))
    terms, total_s = _terms(forecast, trace, startup_s), forecast.estimated_s + startup_s
    heads = [a.estimate for a in forecast.advice if a.estimate and a.why_not is None]
    copied = [t for c in forecast.libraries if c.is_recommended for t in c.transfers or ()]
    # An older forecast has only each region's own copies.
    copies = [*heads, *copied] if forecast.transfers is None else forecast.transfers
    h2d_bytes, d2h_bytes = (
        Figure(_sum(getattr(one, name) for one in copies), getattr(found.transfers, name))
        for name in ("h2d_bytes", "d2h_bytes")
    )
    host_s = forecast.estimated_s - forecast.accelerated_estimated_s
    elapsed_s = _own_elapsed_s(trace)
    return PortCheck(
        forecast.target,
        forecast.baseline_s,
        Figure(total_s, elapsed_s),
        Figure(forecast.baseline_s / total_s, forecast.baseline_s / elapsed_s),
        Figure(forecast.accelerated_estimated_s, elapsed_s - (terms["host"].measured or 0)),
        None if forecast.low_s is None else forecast.low_s - host_s,
        None if forecast.high_s is None else forecast.high_s - host_s,
        terms,
        h2d_bytes,
        d2h_bytes,
        _off_term(terms),
        regions,
    )


def port_warnings(check: PortCheck, forecast: Forecast, trace: Trace) -> Iterator[Notice]:
    for name in busy_devices(trace):
        known = same_product(name) or device_file(name)
        if not (known and known.name == forecast.target) and name not in forecast.target_title:
            fix = "'offcast calibrate' there gives a target for 'offcast project'."
            fix = f"Forecast again with: offcast project --target {known.name}" if known else fix
            yield Notice(
                "other-device",
                f"The forecast is for {forecast.target_title}, and the port ran on {name}, so "
                f"their times need not agree. {fix}",
            )
    if any(region.matched_by is None for region in check.regions):
        yield Notice(
            "unmatched",
            "Some loops or kernels have no partner, so the totals may be of different ports. Name "
            "a pair with --match FILE:LINE=KERNEL.",
        )
    if any(region.matched_by and not region.offload for region in check.regions):
        yield Notice(
            "other-port",
            "The port moves a loop that was not recommended, and the predicted totals leave it on "
            "the CPU. For totals of this port, give 'offcast project' --select and --enforce.",
        )
