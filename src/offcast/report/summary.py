"""The terminal summary: the answer first, then its evidence, then how far to trust it."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from offcast.analysis.units import duration, figure, percent
from offcast.report.document import warnings_of
from offcast.result.forecast import Advice, Forecast
from offcast.result.profile import Region
from offcast.result.store import Result

_ROWS = 5
_NOT_WORTH_A_ROW = ("parent-offloaded", "child-offloaded", "too-small")


def printable(text: str) -> str:
    """Names come from the user's files, and must not drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def _location(region: Region) -> str:
    if region.file:
        return f"{region.function} at {PurePath(region.file).name}:{region.line}"
    name = PurePath(region.module).name if region.function.startswith("func@") else region.function
    return f"{name} at {region.address:#x}"


def _table(title: str, columns: list[str], rows: list[list[str]]) -> Iterator[RenderableType]:
    """Columns whose heading starts with > hold figures."""
    if not rows:
        return
    table = Table(box=None, header_style="dim", pad_edge=False)
    for heading in columns:
        is_figure = heading.startswith(">")
        table.add_column(
            heading.lstrip(">"),
            justify="right" if is_figure else "left",
            no_wrap=is_figure,
            overflow="fold",
        )
    table.show_header = any(heading.lstrip(">") for heading in columns)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    yield Text()
    if title:
        yield Text(title, style="bold")
    yield Padding(table, (0, 0, 0, 2), expand=False)


def _speedup(before_s: float, after_s: float) -> str:
    return f"{figure(before_s / after_s)}x"


def _turned_down(result: Result, forecast: Forecast) -> list[tuple[Region, Advice]]:
    """By their own time: the loops around a hot one would repeat it."""
    pairs = zip(result.profile.regions, forecast.advice, strict=True)
    rows = [(r, a) for r, a in pairs if a.why_not and a.why_not not in _NOT_WORTH_A_ROW]
    rows = [(r, a) for r, a in rows if r.self_s >= 0.1 * r.baseline_s or r.parent is None]
    return sorted(rows, key=lambda row: -row[0].baseline_s)[:_ROWS]


def _headline(result: Result, forecast: Forecast) -> str:
    if forecast.accelerated_baseline_s:
        count = sum(advice.why_not is None for advice in forecast.advice)
        return (
            f"Offloading {count} region{'s' * (count > 1)} to {forecast.target_title} could make "
            f"the program up to {_speedup(forecast.baseline_s, forecast.estimated_s)} faster."
        )
    if rows := _turned_down(result, forecast):
        region, advice = rows[0]
        why = f"The hottest loop is {_location(region)}, and {advice.reason}."
    else:
        why = f"No loop takes a measurable part of the run's {duration(forecast.baseline_s)}."
    return f"Nothing is worth offloading to {forecast.target_title}. {why}"


def _totals(result: Result) -> list[list[str]]:
    profile, survey, forecast = result.profile, result.survey, result.forecast
    if not survey or not result.manifest.survey:
        return []
    threads = f", {survey.threads} threads" if survey.threads > 1 else ", 1 thread" * survey.threads
    rows = [["Baseline time", duration(result.manifest.survey.elapsed_s), f"measured{threads}"]]
    if forecast and forecast.accelerated_baseline_s:
        before_s, after_s = forecast.accelerated_baseline_s, forecast.accelerated_estimated_s
        rows += [
            ["Estimated time", duration(forecast.estimated_s), "modelled"],
            [
                "Whole-program speed-up",
                _speedup(forecast.baseline_s, forecast.estimated_s),
                "modelled",
            ],
            ["Accelerated code speed-up", _speedup(before_s, after_s), "modelled"],
            ["Fraction accelerated", percent(before_s / forecast.baseline_s), "measured"],
            ["GPU start-up, once", duration(forecast.startup_s), "modelled, not in the estimate"]
            if forecast.startup_s
            else ["GPU start-up, once", "-", "unavailable"],
        ]
    if profile.working_s and profile.in_counted_loops_s is not None:
        rows.append(
            [
                "Time in counted loops",
                percent(profile.in_counted_loops_s / profile.working_s),
                "measured",
            ]
        )
    if survey.waiting_cpu_s >= 0.01 * result.manifest.survey.elapsed_s:
        rows.append(
            [
                "Spin-waiting, all threads",
                duration(survey.waiting_cpu_s),
                "measured, in no loop's time",
            ]
        )
    return rows


def _advice(result: Result, forecast: Forecast) -> Iterator[RenderableType]:
    pairs = zip(result.profile.regions, forecast.advice, strict=True)
    heads = [(r, a.estimate) for r, a in pairs if a.estimate and not a.why_not]
    heads.sort(key=lambda head: head[1].total_s - head[0].baseline_s)
    yield from _table(
        "Regions that save most",
        ["Loop", ">CPU, measured", ">GPU, modelled", ">Speed-up", "Bounded by"],
        [
            [
                _location(r),
                duration(r.baseline_s),
                duration(e.total_s),
                _speedup(r.baseline_s, e.total_s),
                e.bounded_by,
            ]
            for r, e in heads[:_ROWS]
        ],
    )
    yield from _table(
        "Hot loops that stay on the CPU",
        ["Loop", ">CPU, measured", "Why"],
        [
            [_location(r), duration(r.baseline_s), a.reason or ""]
            for r, a in _turned_down(result, forecast)
        ],
    )


def _survey_alone(result: Result) -> Iterator[RenderableType]:
    regions = sorted(result.profile.regions, key=lambda region: -region.self_s)[:_ROWS]
    columns = [">Self, measured", ">With callees"]
    yield from _table(
        "Hottest loops",
        ["Loop", *columns],
        [[_location(r), duration(r.self_s), duration(r.baseline_s)] for r in regions],
    )
    functions = [
        f for f in sorted(result.profile.functions, key=lambda f: -f.self_s)[:_ROWS] if f.self_s
    ]
    yield from _table(
        "Hottest functions",
        ["Function", *columns],
        [[f.name, duration(f.self_s), duration(f.total_s)] for f in functions],
    )


def _counts_alone(result: Result) -> Iterator[RenderableType]:
    def count(value: int | None) -> str:
        return "unavailable" if value is None else f"{value:,}"

    counted = [(region, region.workload) for region in result.profile.regions if region.workload]
    counted.sort(key=lambda pair: -pair[1].work.instructions)
    yield from _table(
        "Busiest loops, measured",
        ["Loop", ">Entries", ">Iterations", ">FLOP"],
        [
            [
                _location(r),
                count(w.calls),
                count(w.iterations),
                count(result.profile.inclusive_work[r.id].flop()),
            ]
            for r, w in counted[:_ROWS]
        ],
    )


def summary(result: Result) -> RenderableType:
    forecast, manifest = result.forecast, result.manifest
    if forecast and (manifest.counts or not (result.profile.regions or manifest.is_partial)):
        headline, evidence = _headline(result, forecast), _advice(result, forecast)
    elif manifest.survey:
        why = (
            "the run was not completed"
            if manifest.is_partial
            else "the loops' work has not been counted"
        )
        headline, evidence = f"There is no forecast, because {why}.", _survey_alone(result)
    else:
        headline = "There is no forecast, because the program has not been timed by a survey."
        evidence = _counts_alone(result)
    return Group(
        Text(printable(headline), style="bold"),
        *_table("", ["", ">", ""], _totals(result)),
        *evidence,
        *_table(
            "Before you act on this",
            ["", ""],
            [["-", notice.message] for notice in warnings_of(result)],
        ),
    )
