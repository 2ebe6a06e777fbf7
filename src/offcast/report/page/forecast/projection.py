"""The part of the page that depends on the target, for the stored one and for others."""

import dataclasses
from typing import Any

from msgspec.structs import replace

from offcast.analysis.dependences import Assumptions
from offcast.analysis.forecast import forecast
from offcast.analysis.level_names import last_cache
from offcast.devices.catalog import load_device, shipped_targets
from offcast.report.advice_tables import turned_down
from offcast.report.directives import directives
from offcast.report.document import warnings_of
from offcast.report.page.forecast.shares import time_shares
from offcast.report.summary import checked_entries, headline
from offcast.result.profile import Notice
from offcast.result.store import Result

# The first few span the vendors, and the kinds of GPU.
_FIRST_TARGETS = "h100 mi300x pvc_xt_512xve a100 rtx4090 gen12_tgl h200 l4 arc_b580 b200"
# Modelling one loop on one target takes a millisecond or two. A collection may do so many of
# those, and more for each second that the program ran.
_LOOPS_MODELLED, _LOOPS_MODELLED_PER_S, _LOOPS_MODELLED_IN_EXPORT = 60, 10, 4000
_LOOPS_MODELLED_ANYWAY = 300
_LOOPS_TO_READ_A_TARGET = 3  # that take as long as reading its file
_LONGEST_NAME = 60
_SUPPOSING = ("what-if", "assumed-parallel")
_PLAIN_PORT = Notice(
    "plain-port",
    "This target is modelled without what the stored forecast supposes, so the two do not compare. "
    "To compare them, give 'offcast project' both targets and the same options.",
)


def answer_of(result: Result) -> str:
    """The terminal's headline, in which a long name must not push out the verdict."""
    text, profile = headline(result), result.profile
    names = [r.function for r in profile.regions] + [c.callee for c in profile.library_calls]
    for name in sorted({n for n in names if len(n) > _LONGEST_NAME}, key=len, reverse=True):
        text = text.replace(name, name[:_LONGEST_NAME] + "…")
    return text


def projection(result: Result, is_stored: bool = True) -> dict[str, Any]:
    made = result.forecast
    assert made
    return {
        "forecast": made,
        "last_cache": last_cache(made.target_title),
        "answer": answer_of(result),
        "warnings": warnings_of(result),
        "turned_down": [region.id for region, _ in turned_down(result, made)],
        "checked": None if made.accuracy == "low" else checked_entries(result, made),
        "shares": time_shares(result.profile, made),
        "directives": directives(result, at_a_glance=True) if is_stored else {},
    }


def projected(result: Result, target: str) -> dict[str, Any]:
    made = forecast(result, load_device(target), Assumptions())
    assert made
    if result.forecast and any(notice.code in _SUPPOSING for notice in result.forecast.warnings):
        made = replace(made, warnings=[_PLAIN_PORT, *made.warnings])
    return projection(dataclasses.replace(result, forecast=made), is_stored=False)


def other_targets(result: Result, is_export: bool) -> list[dict[str, Any]]:
    """As many as can be modelled in little time. Only a large program's own page may get none."""
    made, manifest = result.forecast, result.manifest
    assert made and manifest.counts
    allowed = _LOOPS_MODELLED + _LOOPS_MODELLED_PER_S * (
        made.baseline_s + manifest.counts.elapsed_s
    )
    allowed = _LOOPS_MODELLED_IN_EXPORT if is_export else min(allowed, _LOOPS_MODELLED_IN_EXPORT)
    loops = len(result.profile.regions)
    least = int(is_export or loops <= _LOOPS_MODELLED_ANYWAY)
    most = max(least, int(allowed / (loops + _LOOPS_TO_READ_A_TARGET)))
    names = dict.fromkeys([*_FIRST_TARGETS.split(), *shipped_targets()])
    names.pop(made.target, None)
    return [projected(result, name) for name in list(names)[:most]]
