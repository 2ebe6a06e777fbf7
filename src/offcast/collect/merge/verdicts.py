"""Joins what the planner saw in a loop's registers with what the checker saw in its addresses."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from offcast.binary import names
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.function import Function
from offcast.binary.objects.static import name_static
from offcast.binary.x86.prologue import frame_registers
from offcast.result.dependence import Dependence, Hazard, Line
from offcast.result.store import as_text
from offcast.rewrite.site_table import SiteTable, has_wide_passes
from offcast.rewrite.trace_layout import Finding, VerdictWords
from offcast.rewrite.tracing import FunctionTracing

_HAZARDS: dict[int, Hazard] = {
    Finding.READ_AFTER_WRITE: "read-after-write",
    Finding.WRITE_AFTER_READ: "write-after-read",
    Finding.WRITE_AFTER_WRITE: "write-after-write",
}


def _line(function: Function, address: int) -> Line:
    frames = [f for f in function.locate(address)[1].frames if not names.is_system_source(f.file)]
    return Line(as_text(frames[-1].file), frames[-1].line) if frames else Line(None, None)


def _is_vectorised(loop: SourceLoop) -> bool:
    return has_wide_passes(loop) or any(map(_is_vectorised, loop.children))


def _may_be_overread(table: SiteTable, finding: int, words: Sequence[int]) -> bool:
    """Whether the reader is a vector load whose lanes could not all be followed."""
    sites = words[VerdictWords.EARLIER_SITE], words[VerdictWords.LATER_SITE]
    if finding == Finding.WRITE_AFTER_WRITE or max(sites) >= len(table.sites):
        return False
    reader, writer = sites if finding == Finding.WRITE_AFTER_READ else sites[::-1]
    is_wider = table.sites[reader].size > table.sites[writer].size
    return is_wider and table.places[reader][:2] in table.doubtful_loads


def _is_threads_own(table: SiteTable, function: Function, words: Sequence[int]) -> bool:
    """Whether both accesses are to a fixed slot of an OpenMP region's frame, as where a collapsed
    nest's index is spilled. Each thread has such a frame."""
    sites = words[VerdictWords.EARLIER_SITE], words[VerdictWords.LATER_SITE]
    if not names.is_outlined(function.symbol or "") or max(sites) >= len(table.places):
        return False
    frame, places = frame_registers(function.graph.blocks), [table.places[s][:2] for s in sites]
    return all(
        owner is function and one.memory_base in frame and not one.memory_index
        for owner, address in places
        for one in owner.block_near(address).instructions
        if one.ip == address
    )


def dependence_of(
    table: SiteTable,
    tracing: FunctionTracing,
    loop: SourceLoop,
    words: Sequence[int],
    node: NDArray[np.int64],
) -> Dependence:
    """`words` are one thread's verdict on the loop in one calling context, and `node` all
    the words of that context."""
    function, carried = tracing.function, tracing.loops.checked[loop].carried
    finding, checked = words[VerdictWords.FINDING], words[VerdictWords.CHECKED_ENTRIES]
    earlier, later = (
        _line(*table.places[site][:2]) if site < len(table.places) else None
        for site in (words[VerdictWords.EARLIER_SITE], words[VerdictWords.LATER_SITE])
    )
    callee = table.places[words[VerdictWords.LATER_SITE]][2] if finding >= Finding.STATE else None
    called = callee and as_text(names.readable_name(callee))
    if finding == Finding.STATE:
        cause: Literal["io", "state"] = "io" if names.does_input_output(callee) else "state"
        return Dependence("carried", checked, cause, None, later, later, called)
    is_ambiguous = (
        finding in _HAZARDS and _is_vectorised(loop) and _may_be_overread(table, finding, words)
    )
    is_nest = loop.is_work_shared and loop.statement and loop.statement.runs_as_nest
    if finding in _HAZARDS and is_nest and _is_threads_own(table, function, words):
        return Dependence("unknown", checked, "not-checked")
    if finding in _HAZARDS and not is_ambiguous:
        address = words[VerdictWords.ADDRESS]
        symbol = tracing.module.elf.object_name(address) if address else "stack"
        name = (address and name_static(tracing.module, address)) or symbol
        distance = 0 if has_wide_passes(loop) else words[VerdictWords.DISTANCE]
        where = as_text(names.readable_name(name)) if name else "heap"
        return Dependence(
            "carried", checked, "memory", _HAZARDS[finding], earlier, later, where, distance or None
        )

    for copy in carried:
        # OpenMP steps the indexes of a collapsed nest by hand, and knows how to start anywhere.
        if copy.recurrence and not (loop.is_work_shared and copy.is_computable):
            left, taken = (_line(function, address) for address in copy.recurrence)
            return Dependence(
                "carried", checked, "register", "read-after-write", left, taken, None, 1
            )
    for copy in carried:
        leaves_early = loop.statement and loop.statement.leaves_early
        address = copy.early_exit or (leaves_early and copy.computed_exit) or 0
        if address and not loop.is_work_shared:
            test = _line(function, address)
            return Dependence("carried", checked, "exit", None, test, test)
    if is_ambiguous:
        return Dependence("unknown", checked, "overlap", _HAZARDS[finding], earlier, later)
    if writer := next((copy.left_over for copy in carried if copy.left_over), None):
        line = _line(function, writer)
        return Dependence("unknown", checked, "left-over", None, line, line)
    if finding == Finding.UNSEEN_CALL:
        return Dependence("unknown", checked, "unseen-call", None, later, later, called)
    passes = words[VerdictWords.DISTANCE] if finding == Finding.REGULAR_START else None
    if finding == Finding.NO_TIME or (
        passes and not tracing.start_speaks_for_rest(loop, node, words)
    ):
        return Dependence("unknown", checked, "no-time")
    if not (checked or passes) or not all(copy.is_understood for copy in carried):
        return Dependence("unknown", checked, "not-checked")
    shares = bool(words[VerdictWords.REDUCES])
    # An unrolled copy has several parts of each sum.
    reduced = min((copy.reduced for copy in carried if copy.reduced), default=0)
    if shares or reduced:
        return Dependence(
            "reduction",
            checked,
            checked_passes=passes,
            shares_updates=shares,
            reduced_variables=reduced,
        )
    return Dependence("parallel", checked, checked_passes=passes)
