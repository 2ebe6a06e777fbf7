"""The terminal summary of a trace: the verdict, what to do, then the evidence."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from offcast.analysis.units import duration, figure, percent, place, size
from offcast.report.ranks import rank_tables
from offcast.report.text import (
    ROWS,
    cautions,
    duration_if_known,
    printable,
    shortened,
    titled_table,
)
from offcast.report.trace.document import counter_rows
from offcast.report.trace.frame_tables import frame_tables
from offcast.report.trace.kernel_advice import AdviceGroup, advice_groups
from offcast.report.trace.kernel_summary import kernel_tables
from offcast.report.trace.occupancy import occupancy_cells
from offcast.result.diagnosis import Cause, Place, Task, Verdict
from offcast.result.trace_store import Trace

_LONGEST_NAME = 100
HEADLINES: dict[Verdict | None, str] = {
    "gpu-bound": "The program is GPU-bound.",
    "cpu-bound": "The program is CPU-bound.",
    "transfer-bound": "The program is transfer-bound.",
    "launch-bound": "The program is launch-bound.",
    "serialized": "The program is serialized.",
    "no-gpu-work": "",
    None: "There is no verdict.",
}
CAUSES: dict[Cause, str] = {
    "kernels": "Kernels",
    "transfers": "Copies",
    "launches": "Launching and waiting",
    "host": "Host work, with the device idle",
    "turns": "Taking turns",
    "startup": "One-off builds and first launches",
    "ours": "Offcast's own work",
    "unseen": "Not seen",
    "display": "Swaps, with the device idle",
}


def _short(name: str) -> str:
    return shortened(name, _LONGEST_NAME)


def _where(at: Place | None) -> str:
    return place(at.file, at.line, _short(at.function)) if at else ""


def _copies(seconds: float, count_bytes: int) -> str:
    return f"{duration(seconds)}, {size(count_bytes)}" if count_bytes else "-"


def _task_row(task: Task) -> list[str]:
    compute = duration_if_known(task.compute_s)
    return [
        _short(task.name) + (f" at {_where(task.place)}" if task.place and task.place.file else ""),
        f"{task.count:,}",
        _copies(task.h2d_s, task.h2d_bytes),
        compute if task.count else "-",
        _copies(task.d2h_s, task.d2h_bytes),
    ]


def _reading(value: float, unit: str) -> str:
    if unit == "fraction":
        return percent(value)
    return (
        f"{figure(value / 1e6)} MHz" if unit == "Hz" else size(value) + unit.removeprefix("bytes")
    )


def _advice(group: AdviceGroup) -> Iterator[RenderableType]:
    yield from titled_table(
        f"What to do{group.about}",
        [">Saves, modelled", "Rule and place", ""],
        [
            [
                duration(one.saving_s),
                f"{one.rule} at {_where(one.place)}" if one.place else one.rule,
                f"{one.message} {one.fix}",
            ]
            for one in group.recommendations[:ROWS]
        ],
    )


def _evidence(trace: Trace) -> Iterator[RenderableType]:
    diagnosis = trace.diagnosis
    causes = sorted(diagnosis.causes_s.items(), key=lambda pair: -pair[1])
    yield from titled_table(
        f"From the first GPU command to the last: {duration(diagnosis.active_s)} of "
        f"{duration(diagnosis.elapsed_s)}, measured",
        ["", ">", ">"],
        [
            [CAUSES[cause], duration(seconds), percent(seconds / diagnosis.active_s)]
            for cause, seconds in causes
            if seconds > 0.001 * diagnosis.active_s
        ],
    )
    yield from titled_table(
        "Devices, measured",
        ["Device", ">Busy", ">Idle", "Engines"],
        [
            [
                device.name + (f" ({device.bdf})" if device.bdf else ""),
                duration(device.busy_s),
                duration(device.idle_s),
                ", ".join(f"{use.engine} {duration(use.busy_s)}" for use in device.engines),
            ]
            for device in diagnosis.devices
        ],
    )
    more = f", the longest {2 * ROWS} of {len(diagnosis.tasks):,}" * (
        len(diagnosis.tasks) > 2 * ROWS
    )
    yield from titled_table(
        f"Tasks{more}, measured",
        ["Task", ">Instances", ">To the device", ">Compute", ">From the device"],
        [_task_row(task) for task in diagnosis.tasks[: 2 * ROWS]],
    )
    yield from titled_table(
        "Occupancy, modelled",
        ["Task", ">Possible", "Limited by", "A change would give"],
        [
            [_short(task.name), *occupancy_cells(task.occupancy)]
            for task in diagnosis.tasks[: 2 * ROWS]
            if task.occupancy
        ],
    )
    yield from titled_table(
        "Longest idle gaps, measured",
        [">At", ">Length", "The CPU ran"],
        [
            [
                duration(gap.start_s),
                duration(gap.duration_s),
                ", ".join(
                    f"{_short(f.place.function)} {duration(f.seconds)}" for f in gap.functions[:3]
                ),
            ]
            for gap in diagnosis.gaps[:3]
            if gap.functions
        ],
    )


def _counters(trace: Trace) -> Iterator[RenderableType]:
    used = {None, *(device.bdf or device.name for device in trace.legend.devices)}
    yield from titled_table(
        "Counters, measured",
        ["Counter", "Of", ">Mean", ">Peak"],
        [
            [row["name"], row["device"] or "the host"]
            + [_reading(row[name], row["unit"]) for name in ("mean", "peak")]
            for row in counter_rows(trace)
            if row["device"] in used or trace.legend.untraced_apis
        ],
    )
    rows = [[missing.name, missing.reason] for missing in trace.legend.unavailable]
    yield from titled_table("Unavailable", ["", ""], rows)


def trace_summary(trace: Trace) -> RenderableType:
    diagnosis = trace.diagnosis
    headline = f"{HEADLINES[diagnosis.verdict]} {diagnosis.evidence}".strip()
    frames = list(frame_tables(trace))
    advice = (part for group in advice_groups(trace) for part in _advice(group))
    details = [*advice, *frames, *_evidence(trace), *_counters(trace)]
    details += kernel_tables(trace)
    return Group(
        Text(printable(headline), style="bold"),
        *(details if diagnosis.verdict != "no-gpu-work" else frames),
        *rank_tables(trace),
        *cautions(trace.warnings),
    )
