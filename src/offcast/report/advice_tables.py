"""The part of the terminal summary that says what to port, in which order, and what not to."""

from collections.abc import Iterator
from math import inf

from rich.console import RenderableType

from offcast.analysis.level_names import bound_on
from offcast.analysis.units import duration, object_name, place, size
from offcast.report.directives import directive_table
from offcast.report.text import ROWS, location, speedup, titled_table
from offcast.result.forecast import Advice, Forecast, PortingStep
from offcast.result.library import LibraryCall
from offcast.result.profile import Region
from offcast.result.store import Result

COULD_RUN = ("transfer", "trip-count", "slower")
_NOT_WORTH_A_ROW = (None, "parent-offloaded", "child-offloaded", "too-small")
_NAMED_IN_A_STEP = 3
_NOTABLE_SHARE = 0.03


def turned_down(result: Result, forecast: Forecast) -> list[tuple[Region, Advice]]:
    """By their own time: the loops around a hot one would repeat it. Of a nest that could run on
    the GPU, the loop that comes nearest to paying speaks for all."""
    regions, advice = result.profile.regions, forecast.advice

    def cost(region: Region) -> float:
        estimate = advice[region.id].estimate
        could_run = estimate and advice[region.id].why_not in COULD_RUN
        return estimate.total_s / region.baseline_s if estimate and could_run else inf

    shown: dict[int, Region] = {}
    for region in regions:
        if (
            advice[region.id].why_not not in _NOT_WORTH_A_ROW
            and region.self_s >= 0.1 * region.baseline_s > 0
        ):
            nest = [region]
            while (parent := nest[-1].parent) is not None:
                nest.append(regions[parent])
            best = min(nest, key=cost)
            shown[best.id] = best
    # The user's own line stands for a library's loops.
    has_callers = any(call.file for call in result.profile.library_calls if call.baseline_s)
    kept = (region for region in shown.values() if not (region.in_library and has_callers))
    rows = sorted(kept, key=lambda region: -region.baseline_s)[:ROWS]
    return [(region, advice[region.id]) for region in rows]


def _regions(result: Result, forecast: Forecast) -> Iterator[RenderableType]:
    pairs = zip(result.profile.regions, forecast.advice, strict=True)
    heads = [(r, a.estimate) for r, a in pairs if a.estimate and not a.why_not]
    heads.sort(key=lambda head: head[1].kernel_s + head[1].launch_s - head[0].baseline_s)
    has_copies = any(estimate.transfer_s for _, estimate in heads)
    columns = ["Loop", ">CPU, measured", ">GPU, modelled", *[">Of it, copies"] * has_copies]
    yield from titled_table(
        "Regions that save most",
        [*columns, ">Speed-up", "Bounded by"],
        [
            [
                location(r),
                duration(r.baseline_s),
                duration(e.total_s),
                *[duration(e.transfer_s) if e.transfer_s else "none"] * has_copies,
                speedup(r.baseline_s, e.total_s),
                bound_on(e.bounded_by, forecast.target_title),
            ]
            for r, e in heads[:ROWS]
        ],
    )


def call_name(call: LibraryCall) -> str:
    return f"{call.callee} at {place(call.file, call.line, '')}" if call.file else call.callee


def _library_calls(result: Result, forecast: Forecast) -> Iterator[RenderableType]:
    by_call, rows = {found.call: found for found in forecast.libraries}, []
    for index, call in enumerate(result.profile.library_calls):
        found = by_call.get(index)
        if call.baseline_s < _NOTABLE_SHARE * forecast.baseline_s or not (found or call.file):
            continue
        if found is None:
            advice = "stays on the CPU"
        elif found.total_s is None:
            advice = f"{found.replacement} replaces it; no estimate, because {found.why_unknown}"
        else:
            copies = f", {duration(found.transfer_s)} of it copies" if found.transfer_s else ""
            basis = "modelled" if found.basis == "measured" else "modelled at best"
            verdict = (
                f"use {found.replacement}"
                if found.is_recommended
                else f"{found.replacement} does not pay"
            )
            advice = f"{verdict}: {duration(found.total_s)} {basis}{copies}"
        rows.append([call_name(call), duration(call.baseline_s), advice])
    yield from titled_table(
        "Calls into libraries", ["Call", ">CPU, measured", "On the GPU"], rows[:ROWS]
    )


def _step_name(result: Result, step: PortingStep) -> str:
    profile = result.profile
    parts = [(profile.regions[n].baseline_s, location(profile.regions[n])) for n in step.regions]
    for call in (profile.library_calls[n] for n in step.calls):
        parts.append((call.baseline_s, call_name(call)))
    names = [name for _, name in sorted(parts, reverse=True)]
    more = len(names) - _NAMED_IN_A_STEP
    return ", ".join(names[:_NAMED_IN_A_STEP]) + f" and {more} more" * (more > 0)


def _porting_order(result: Result, forecast: Forecast) -> Iterator[RenderableType]:
    steps = forecast.porting_order
    if sum(len(step.regions) + len(step.calls) for step in steps) < 2:
        return
    rows = [
        [str(number), _step_name(result, step), speedup(forecast.baseline_s, step.estimated_s)]
        for number, step in enumerate(steps, 1)
    ]
    if len(rows) > ROWS + 1:
        rest = sum(len(step.regions) + len(step.calls) for step in steps[ROWS:])
        rows[ROWS:] = [
            [f"{ROWS + 1}-{len(rows)}", f"{rest} more, which the JSON report lists", rows[-1][2]]
        ]
    yield from titled_table("Porting order", [">Step", "Port together", ">Then, modelled"], rows)


def _data(result: Result, forecast: Forecast) -> Iterator[RenderableType]:
    transfers = forecast.transfers
    if transfers is None:  # as in an older forecast, which has only each region's own copies
        transfers = [t for a in forecast.advice if not a.why_not for t in a.transfers or ()]
    totals: dict[int, tuple[int, int]] = {}
    for transfer in transfers:
        to, back = totals.get(transfer.object, (0, 0))
        totals[transfer.object] = to + transfer.h2d_bytes, back + transfer.d2h_bytes
    objects = result.profile.objects
    yield from titled_table(
        "Data that they copy most, modelled",
        ["Object", ">Size", ">To the GPU", ">Back"],
        [
            [
                object_name(objects[n]),
                size(objects[n].size_bytes),
                *(size(b) if b else "none" for b in both),
            ]
            for n, both in sorted(totals.items(), key=lambda item: -sum(item[1]))[:ROWS]
            if any(both)
        ],
    )


def _next_steps(result: Result, forecast: Forecast) -> Iterator[RenderableType]:
    """The best for each region, for those that are recommended or shown as turned down."""
    pairs = zip(result.profile.regions, forecast.advice, strict=True)
    shown = [(r, a) for r, a in pairs if not a.why_not] + turned_down(result, forecast)
    tips = [(r, tip) for r, a in shown for tip in a.tips]
    # No change to a loop gains more than it takes now.
    tips.sort(key=lambda pair: -min(pair[1].saving_s, pair[0].baseline_s))
    firsts = {tip.rule: (region, tip) for region, tip in reversed(tips)}
    yield from titled_table(
        "What to do next",
        ["Loop", ">Saves, modelled", "Change"],
        [
            [place(r.file, r.line, r.function), duration(t.saving_s), t.message]
            for r, t in tips
            if firsts[t.rule][1] is t
        ],
    )


def advice_tables(result: Result, forecast: Forecast) -> Iterator[RenderableType]:
    yield from _regions(result, forecast)
    yield from _library_calls(result, forecast)
    yield from _porting_order(result, forecast)
    yield from _data(result, forecast)
    yield from titled_table(
        "Hot loops that stay on the CPU",
        ["Loop", ">CPU, measured", "Why"],
        [
            [location(r), duration(r.baseline_s), a.reason or ""]
            for r, a in turned_down(result, forecast)
        ],
    )
    yield from _next_steps(result, forecast)
    yield from directive_table(result)
