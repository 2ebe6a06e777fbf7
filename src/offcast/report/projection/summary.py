"""The terminal summary of kernels on another device: the answer, then each kernel."""

from collections.abc import Iterator
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from offcast.analysis.level_names import bound_on
from offcast.analysis.units import duration, figure, size
from offcast.report.text import (
    ROWS,
    cautions,
    duration_if_known,
    printable,
    shortened,
    speedup,
    titled_table,
)
from offcast.report.trace.summary import HEADLINES, trace_summary
from offcast.result.profile import Notice
from offcast.result.projection import CopyTotals, Projection
from offcast.result.trace_store import Trace

_LONGEST_NAME, _SAME = 60, 1.02


def _change(before_s: float, after_s: float) -> str:
    if before_s > _SAME * after_s:
        return f"could be {speedup(before_s, after_s)} faster"
    if after_s > _SAME * before_s:
        return f"would be {speedup(after_s, before_s)} slower"
    return "would take about as long"


def _kernels_sentence(trace: Trace, projection: Projection) -> str:
    tasks, kernels = trace.diagnosis.tasks, projection.kernels
    modelled = [(k.estimate, s) for k in kernels if k.estimate and (s := tasks[k.task].compute_s)]
    ranged = [(k.range_s, s) for k in kernels if k.range_s and (s := tasks[k.task].compute_s)]
    sentences = []
    if modelled:
        which = f"{len(modelled)} of its {len(kernels)} kernels"
        if len(modelled) == len(kernels):
            which = "Its kernels" if len(kernels) > 1 else "Its kernel"
        after_s, before_s = sum(e.kernel_s for e, _ in modelled), sum(s for _, s in modelled)
        sentences.append(
            f"{which} would take {duration(after_s)} in place of {duration(before_s)}."
        )
    if ranged and projection.estimated_s is None:
        low_s, high_s = (sum(ends[side] for ends, _ in ranged) for side in (0, 1))
        sentences.append(
            f"By the two GPUs' figures alone, the {duration(sum(s for _, s in ranged))} of the "
            f"uncounted kernels would become {duration(low_s)} to {duration(high_s)}."
        )
    return " ".join(sentences)


def projection_headline(trace: Trace, projection: Projection) -> tuple[str, str]:
    """The answer, and the sentence that follows it."""
    if projection.estimated_s is None:
        which = "most" if any(kernel.estimate for kernel in projection.kernels) else "all"
        answer = (
            f"There is no estimate for {projection.target_title}: {which} of the kernels' time "
            "could not be modelled."
        )
    else:
        change = _change(projection.baseline_s, projection.estimated_s)
        answer = f"On {projection.target_title} the program {change}."
    return answer, _kernels_sentence(trace, projection)


def _totals(projection: Projection) -> list[list[str]]:
    devices = " and ".join(projection.baseline_devices)
    rows = [["Baseline time", duration(projection.baseline_s), f"measured, on {devices}"]]
    if projection.estimated_s and projection.low_s is not None and projection.high_s:
        ends = f"{duration(projection.low_s)} to {duration(projection.high_s)}"
        rows.append(["Estimated time", duration(projection.estimated_s), f"modelled; {ends}"])
    if projection.estimated_s and projection.startup_s:
        startup = duration(projection.startup_s)
        rows.append(["GPU start-up, once", startup, "modelled, not in the estimate"])
    return rows


def _copies(copies: CopyTotals) -> Iterator[RenderableType]:
    ways = (
        ("To the device", copies.h2d_bytes, copies.hidden_h2d_bytes),
        ("From the device", copies.d2h_bytes, copies.hidden_d2h_bytes),
    )
    yield from titled_table(
        f"Copies: {duration(copies.baseline_transfer_s)} measured, "
        f"{duration_if_known(copies.transfer_s)} modelled",
        ["", ">", ""],
        [
            [name, size(total), f"shared memory hid {size(hidden)} of this" * bool(hidden)]
            for name, total, hidden in ways
            if total
        ],
    )


def _tables(trace: Trace, projection: Projection) -> Iterator[RenderableType]:
    yield Text(printable(" ".join(projection_headline(trace, projection)).strip()), style="bold")
    yield from titled_table("", ["", ">", ""], _totals(projection))
    modelled, others, no_gain = [], [], []
    for kernel in projection.kernels:
        task, estimate, before_s = (
            trace.diagnosis.tasks[kernel.task],
            kernel.estimate,
            kernel.baseline_total_s,
        )
        row = [
            shortened(task.name, _LONGEST_NAME),
            f"{task.count:,}",
            duration_if_known(task.compute_s),
        ]
        if estimate:
            gain = speedup(before_s, estimate.total_s) if before_s else "-"
            times = duration(estimate.kernel_s), duration(estimate.launch_s)
            copies = duration_if_known(estimate.transfer_s) if estimate.transfer_s != 0 else "-"
            bound = bound_on(estimate.bounded_by, projection.target_title)
            modelled.append([*row, *times, copies, gain, bound])
            no_gain += [[row[0], kernel.reason or ""]] * bool(kernel.why_not)
        else:
            ends = " to ".join(map(duration, kernel.range_s or ())) or "-"
            others.append([*row, ends, kernel.reason or ""])
    measured = ["Kernel", ">Launches", ">Measured"]
    for title, columns, rows in (
        (
            f"Kernels, modelled on {projection.target}; a speed-up includes launching and copies",
            [*measured, ">Kernel", ">Launching", ">Copies", ">Speed-up", "Bounded by"],
            modelled,
        ),
        ("No gain", ["", ""], no_gain),
        ("Not modelled", [*measured, ">Range", "Because"], others),
    ):
        more = [[f"{len(rows) - 4 * ROWS} more, in the JSON report"]] * (len(rows) > 4 * ROWS)
        yield from titled_table(title, columns, rows[: 4 * ROWS] + more)
    yield from _copies(projection.copies)


def projection_summary(trace: Trace) -> RenderableType:
    if not trace.projection:
        text = f"No kernel was traced, so there is none to model. {trace.diagnosis.evidence}"
        return Group(Text(printable(text), style="bold"), *cautions(trace.warnings))
    is_held_back = trace.diagnosis.verdict not in ("gpu-bound", None)
    verdict = f"{HEADLINES[trace.diagnosis.verdict]} {trace.diagnosis.evidence}"
    return Group(
        *_tables(trace, trace.projection),
        *titled_table("On the baseline", [""], [[verdict]] * is_held_back),
        *cautions(trace.warnings),
    )


def projection_and_trace(trace: Trace) -> RenderableType:
    """The trace's own summary ends with the warnings of both."""
    assert trace.projection
    return Group(*_tables(trace, trace.projection), Text(), trace_summary(trace))


def outlook_table(rows: list[dict[str, Any]], notices: list[Notice]) -> RenderableType:
    """`rows` are those of `outlook_row`, the fastest first."""
    best = rows[0]
    headline = f"The program takes {duration(best['baseline_s'])}, measured. "
    if best["estimated_s"] is None:
        headline += "Too little of its kernels' time could be modelled for an estimate."
    else:
        headline += f"On {best['title']} it {_change(best['baseline_s'], best['estimated_s'])}."

    def cells(row: dict[str, Any]) -> list[str]:
        remarks = {
            f"{row['not_modelled']} not modelled": row["not_modelled"],
            "its buffers do not fit": row["fits"] is False,
            "no FP64 hardware": row["emulates_fp64"],
            "unchecked": not row["checked_on_hardware"],
        }
        return [
            row["target"],
            duration_if_known(row["estimated_s"]),
            f"{figure(row['speedup'])}x" if row["speedup"] else "-",
            str(row["regions"]),
            duration_if_known(row["kernel_s"]),
            duration_if_known(row["transfer_s"]),
            bound_on(row["bounded_by"], row["title"]),
            ", ".join(text for text, holds in remarks.items() if holds),
        ]

    columns = ["GPU", ">Time", ">Speed-up", ">Kernels", ">Their time", ">Copies", "Bounded by", ""]
    return Group(
        Text(printable(headline), style="bold"),
        *titled_table("Whole program, modelled", columns, list(map(cells, rows))),
        *cautions(notices),
    )
