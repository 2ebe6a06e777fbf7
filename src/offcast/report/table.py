"""The CSV report: one row for each region."""

import csv
import io

from offcast.report.document import region_rows
from offcast.result.store import Result

_REGION_COLUMNS = [
    "id",
    "parent",
    "function",
    "file",
    "line",
    "module",
    "baseline_s",
    "self_s",
    "calls",
    "iterations",
    "iterations_mean",
    "iterations_min",
    "iterations_max",
    "flop",
    "flop_fp32",
    "flop_fp64",
    "intop",
    "bytes",
    "dependency",
    "offload",
    "why_not",
    "reason",
]
_ESTIMATE_COLUMNS = ["kernel_s", "launch_s", "transfer_s", "total_s", "launches", "bounded_by"]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    # A spreadsheet would run a name that starts like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def as_csv(result: Result) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_REGION_COLUMNS + _ESTIMATE_COLUMNS)
    for region in region_rows(result):
        estimate = region["estimate"] or {}
        values = [
            *(region[name] for name in _REGION_COLUMNS),
            *map(estimate.get, _ESTIMATE_COLUMNS),
        ]
        writer.writerow(map(_cell, values))
    return text.getvalue()
