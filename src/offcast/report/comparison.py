"""A comparison in words and tables, which the terminal and the page both show."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import Struct
from rich.console import Group, RenderableType
from rich.text import Text

from offcast.analysis.compare.port import Figure, PortCheck, PortedRegion, Term
from offcast.analysis.compare.traces import Change, TaskChange, TraceChanges
from offcast.analysis.units import duration, figure, place, size
from offcast.report.text import cautions, printable, titled_table
from offcast.report.trace.summary import CAUSES
from offcast.result.profile import Notice

_MOST_ROWS_IN_TERMINAL = 12
_SAME = 1.03  # two runs of one program differ by as much
_OTHER_BYTES = 1.1
_TERMS: dict[Term, str] = {
    "kernels": "Kernels",
    "transfers": "Copies",
    "launches": "Launching and waiting",
    "host": "Host work and start-up",
}


class Cell(Struct, frozen=True):
    text: str
    value: float | None = None  # to sort by


class Sheet(Struct, frozen=True):
    title: str
    columns: list[str]  # those that start with > hold figures
    rows: list[list[Cell]]


class Comparison(NamedTuple):
    answer: str
    detail: str
    sheets: list[Sheet]
    warnings: list[Notice]


def _whole(value: float) -> str:
    return f"{value:,.0f}"


def _times(ratio: float) -> str:
    return f"{figure(ratio)}x" if ratio >= 0.01 else "<0.01x"


def _cells(first: float | None, second: float | None, unit: Callable[[float], str]) -> list[Cell]:
    """Both, and the second over the first."""
    shown = [Cell("-" if v is None else unit(v) if v else "0", v) for v in (first, second)]
    ratio = second / first if first and second else None
    return [*shown, Cell("-" if ratio is None else _times(ratio), ratio)]


def _faster(before_s: float, after_s: float) -> str:
    if not before_s or not after_s or 1 / _SAME < before_s / after_s < _SAME:
        return "about as fast"
    ratio = max(before_s / after_s, after_s / before_s)
    return f"{_times(ratio)} {'faster' if after_s < before_s else 'slower'}"


def _task_name(task: TaskChange) -> str:
    old, new = task.name.before, task.name.after
    return f"{old} (gone)" if new is None else new + " (new)" * (old is None)


def _trace_sheets(changes: TraceChanges) -> Iterator[Sheet]:
    def row(name: str, change: Change[float], unit: Callable[[float], str]) -> list[Cell]:
        return [Cell(name), *_cells(change.before, change.after, unit)]

    columns, copies = [">Before", ">After", ">Ratio"], changes.transfers
    causes = [(CAUSES[c], s) for c, s in changes.causes_s.items() if s.before or s.after]
    times = [("Elapsed", changes.elapsed_s), ("First to last GPU command", changes.active_s)]
    yield Sheet("Time, measured", ["", *columns], [row(*t, duration) for t in times + causes])
    yield Sheet(
        "Kernels, measured",
        ["Kernel", ">Launches before", ">After", ">Time before", ">After", ">Ratio"],
        [
            [
                Cell(_task_name(task)),
                *_cells(task.count.before, task.count.after, _whole)[:2],
                *_cells(task.compute_s.before, task.compute_s.after, duration),
            ]
            for task in changes.tasks
            if task.count.before or task.count.after
        ],
    )
    if forecast := changes.forecast:
        rows = [[Cell("Elapsed"), *_cells(forecast.estimated_s, changes.elapsed_s.after, duration)]]
        rows += [
            [Cell(_task_name(task)), *_cells(task.predicted_s, task.compute_s.after, duration)]
            for task in changes.tasks
            if task.predicted_s is not None
        ]
        title = f"The first run's forecast for {forecast.target}, beside the second run"
        yield Sheet(title, ["", ">Modelled", ">Measured", ">Ratio"], rows)
    rows = [
        row("To the GPU", copies["h2d_bytes"], size) + row("", copies["h2d_s"], duration)[1:3],
        row("Back", copies["d2h_bytes"], size) + row("", copies["d2h_s"], duration)[1:3],
    ]
    for task in changes.tasks:
        old, new = (
            [getattr(c, side) for c in (task.h2d_bytes, task.d2h_bytes, task.h2d_s, task.d2h_s)]
            for side in ("before", "after")
        )
        if old[:2] != new[:2]:
            rows.append(
                [
                    Cell(f"Both ways, for {_task_name(task)}"),
                    *_cells(sum(old[:2]), sum(new[:2]), size),
                    *_cells(sum(old[2:]), sum(new[2:]), duration)[:2],
                ]
            )
    yield Sheet("Copies, measured", ["", *columns, ">Time before", ">After"], rows)
    yield Sheet(
        "Recommendations, with their modelled savings",
        ["Rule", *columns[:2], "State"],
        [
            [
                Cell(rule),
                *_cells(s.before, s.after, duration)[:2],
                Cell("new" if s.before is None else "gone" if s.after is None else "remains"),
            ]
            for rule, s in changes.rules.items()
        ],
    )


def of_traces(changes: TraceChanges, warnings: list[Notice]) -> Comparison:
    elapsed, active = changes.elapsed_s, changes.active_s
    old, new = changes.verdict.before or "unknown", changes.verdict.after or "unknown"
    answer = f"The second run is {_faster(elapsed.before, elapsed.after)}"
    if active.before and active.after:
        answer += f", and its GPU phase {_faster(active.before, active.after)}"
    detail = f"The verdict stays {old}." if old == new else f"The verdict was {old}, and is {new}."
    return Comparison(f"{answer}.", detail, list(_trace_sheets(changes)), warnings)


def _both_ways(item: PortCheck | PortedRegion) -> Figure:
    pairs = zip(*((f.predicted, f.measured) for f in (item.h2d_bytes, item.d2h_bytes)), strict=True)
    return Figure(*(None if a is None or b is None else a + b for a, b in pairs))


def _why_off(item: PortCheck | PortedRegion) -> str:
    """What a user would look at first."""
    copied = _both_ways(item)
    if (
        item.off_term == "transfers"
        and copied.predicted is not None
        and copied.measured is not None
    ):
        least, most = sorted([copied.predicted, copied.measured])
        return "copies' bytes" if most > _OTHER_BYTES * least else "copies' rate"
    if isinstance(item, PortedRegion) and item.off_term == "kernels":
        return "number of launches" if item.launches.error else "kernel's time"
    return item.off_term or "none"


def _loop_name(region: PortedRegion) -> str:
    return place(region.file, region.line, region.function or "(no loop)")


def _port_sheets(check: PortCheck) -> Iterator[Sheet]:
    def cells(found: Figure, unit: Callable[[float], str]) -> list[Cell]:
        return _cells(found.predicted, found.measured, unit)

    columns = [">Modelled", ">Measured", ">Ratio"]
    times = {"Elapsed": check.total_s} | {_TERMS[t]: f for t, f in check.terms_s.items()}
    rows = [[Cell(name), *cells(found, duration)] for name, found in times.items()]
    rows.append([Cell("Copied to the GPU"), *cells(check.h2d_bytes, size)])
    rows.append([Cell("Copied back"), *cells(check.d2h_bytes, size)])
    yield Sheet("The whole program", ["", *columns], rows)
    yield Sheet(
        "Each loop's kernel",
        ["Loop", "Kernel", *columns, "Matched by", "Most off"],
        [
            [
                Cell(_loop_name(region)),
                Cell(region.kernel or "(none)"),
                *cells(region.kernel_s, duration),
                Cell(region.matched_by or "-"),
                Cell(_why_off(region) if region.matched_by else "-"),
            ]
            for region in check.regions
        ],
    )
    yield Sheet(
        "Each loop's launches and copies",
        ["Loop", ">Launches, modelled", ">Measured", ">Bytes", ">Measured", ">Time", ">Measured"],
        [
            [
                Cell(_loop_name(region)),
                *cells(region.launches, _whole)[:2],
                *cells(_both_ways(region), size)[:2],
                *cells(region.transfer_s, duration)[:2],
            ]
            for region in check.regions
            if region.matched_by
        ],
    )


def _error(check: PortCheck, term: Term) -> str:
    error = check.terms_s[term].error
    way = "more" if error > 0 else "less"
    return f"{_TERMS[term].lower()}: {duration(abs(error))} {way} than modelled"


def of_port(check: PortCheck, warnings: list[Notice]) -> Comparison:
    predicted_s, measured_s = check.total_s.predicted or 0, check.total_s.measured or 0
    answer = (
        f"With the GPU's start-up, the port is {_faster(check.baseline_s, measured_s)}. The "
        f"forecast said {_faster(check.baseline_s, predicted_s)}."
    )
    details = []
    if check.low_s and check.high_s and (offloaded_s := check.offloaded_s.measured):
        where = "inside" if check.low_s <= offloaded_s <= check.high_s else "outside"
        details.append(
            f"Its kernels, copies and launches took {duration(offloaded_s)}, {where} the "
            f"forecast's 80% interval of {duration(check.low_s)} to {duration(check.high_s)}."
        )
        # The host's error can be far larger, and would hide what went wrong on the GPU.
        if where == "outside" and check.off_term in (None, "host"):
            own = [term for term in check.terms_s if term != "host"]
            worst = max(own, key=lambda term: abs(check.terms_s[term].error))
            details.append(f"Furthest off among those are {_error(check, worst)}.")
    if check.off_term:
        cause = f", from the {_why_off(check)}" * (_why_off(check) != check.off_term)
        details.append(f"The largest error is in {_error(check, check.off_term)}{cause}.")
    else:
        details.append("No term is off by a tenth of the whole forecast.")
    return Comparison(answer, " ".join(details), list(_port_sheets(check)), warnings)


def _table(sheet: Sheet) -> Iterator[RenderableType]:
    rows = [[cell.text for cell in row] for row in sheet.rows[:_MOST_ROWS_IN_TERMINAL]]
    if more := len(sheet.rows) - len(rows):
        rows.append([f"{more} more, in JSON and on the page"])
    return titled_table(sheet.title, sheet.columns, rows)


def comparison_summary(comparison: Comparison) -> RenderableType:
    return Group(
        Text(printable(comparison.answer), style="bold"),
        Text(printable(comparison.detail)),
        *(part for sheet in comparison.sheets for part in _table(sheet)),
        *cautions(comparison.warnings),
    )
