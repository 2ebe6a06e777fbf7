"""Why every device idles between two commands. What is not explained here is launching."""

from collections.abc import Iterator

import numpy as np

from offcast.analysis.trace.facts import Facts
from offcast.analysis.trace.host import WORK_NS
from offcast.analysis.trace.spans import (
    Indexes,
    Mask,
    Spans,
    chunks,
    is_among,
    looked_up,
    union,
)
from offcast.result.diagnosis import Cause
from offcast.result.timeline import NONE, Api, CallFlag, Kind, Role

# No launch takes this long, unless the runtime compiles or loads the kernel.
_SETUP_NS = 1_000_000


def _is_first_launch(facts: Facts, rows: Indexes) -> Mask:
    """Of its kernel with its geometry, in its process: a runtime may compile for each."""
    commands, shapes = facts.commands, len(facts.timeline.shapes.source) + 1

    def key(chosen: Indexes | slice) -> Indexes:
        kernel = facts.process(chosen).astype(np.int64) * len(facts.legend.names)
        return (kernel + commands.name[chosen]) * shapes + commands.shape[chosen]

    keys, which = np.unique(key(rows), return_inverse=True)
    first = np.full(len(keys), len(commands.start))
    for part in chunks(len(commands.start) if len(rows) else 0):
        found = key(part)
        place = np.minimum(np.searchsorted(keys, found), len(keys) - 1)
        matches = np.flatnonzero(keys[place] == found)
        np.minimum.at(first, place[matches], matches + part.start)
    return np.asarray(first[which] == rows)


def is_repeated_build(facts: Facts, builds: Indexes) -> Mask:
    calls = facts.calls
    code = facts.host.process[calls.thread[builds]].astype(np.int64) << 32 | calls.subject[builds]
    is_repeat: Mask = calls.subject[builds] != NONE
    is_repeat[np.unique(code, return_index=True)[1]] = False
    return is_repeat


def _long_calls(facts: Facts, leads: Spans) -> Iterator[tuple[Cause, Spans]]:
    """`leads` are the times, on the threads' axis, in which the device waits for that thread."""
    calls, host, rows = facts.calls, facts.host, facts.host.long_calls

    def during(chosen: Indexes) -> Spans:
        ends = (host.on_axis(calls.thread[chosen], t[chosen]) for t in (calls.start, calls.end))
        return host.off_axis(union(*ends) & leads)

    role, is_slow = calls.role[rows], calls.end[rows] - calls.start[rows] >= _SETUP_NS
    others = rows[(role == Role.OTHER) & is_slow]
    yield "host", during(rows[is_among(role, Role.BUILD, Role.ALLOCATE, Role.FREE)])
    yield "host", during(others)
    builds = facts.calls_with(Role.BUILD)
    builds = builds[~is_repeated_build(facts, builds)]
    # Other calls set up a context once, or finish the compiling of each program.
    others = others[np.argsort(calls.name[others], kind="stable")]
    earlier = np.arange(len(others)) - np.searchsorted(calls.name[others], calls.name[others])
    yield "startup", during(others[earlier < max(len(builds), 1)])
    yield "startup", union(calls.start[builds], calls.end[builds])


def _before_each_api(facts: Facts) -> Spans:
    """An API's driver is loaded just before its first call, where no collector can see it."""
    calls = facts.calls
    firsts = (int(np.argmax(calls.api == api)) for api in Api if len(calls.api))
    rows = np.array([row for row in firsts if row], np.int64)
    since = np.array([calls.end[:row].max() for row in rows], np.int64)
    return union(np.minimum(since, calls.start[rows]), calls.start[rows])


def _after_blind_work(facts: Facts) -> Spans:
    """From each submission whose command is untimed or missing, to the next command after it."""
    blind, commands = facts.blind_calls, facts.commands
    if not len(blind):
        return facts.busy[:0]
    timed = np.flatnonzero(facts.is_timed)
    timed = timed[np.argsort(commands.call[timed], kind="stable")]
    following = np.searchsorted(commands.call[timed], blind)
    until = looked_up(commands.start[timed], following, facts.legend.elapsed_ns)
    return union(facts.calls.start[blind], np.maximum(until, facts.calls.start[blind]))


def _while_held(facts: Facts, rows: Indexes, waits: Spans) -> Spans:
    """A driver may keep a command until the program flushes. Until then the thread's work counts.
    `waits` run from the call of each of these commands to its start."""
    host, flushed = facts.host, np.minimum(facts.commands.submitted[rows], waits.end)
    kept = np.flatnonzero((flushed - waits.start >= WORK_NS) & (facts.commands.call[rows] != NONE))
    thread = facts.of_call("thread", rows[kept])
    held = union(*(host.on_axis(thread, times[kept]) for times in (waits.start, flushed)))
    return host.off_axis(host.work & held)


def _for_display(facts: Facts) -> Spans:
    """A driver waits for the display in the swap, or in the first call that draws after it."""
    calls, swaps = facts.calls, facts.calls_with(Role.PRESENT)
    if not len(swaps):
        return facts.busy[:0]
    draws = np.sort(facts.commands.call[facts.commands.kind == Kind.DRAW])
    firsts = looked_up(draws, np.searchsorted(draws, swaps), NONE)
    rows = np.union1d(swaps, firsts[firsts != NONE])
    rows = rows[calls.end[rows] - calls.start[rows] >= _SETUP_NS]
    return union(calls.start[rows], calls.end[rows])


def idle_causes(facts: Facts) -> Iterator[tuple[Cause, Spans]]:
    """Where two overlap, the later one holds. They may also cover times that are not idle."""
    host, gaps = facts.host, facts.idle
    if not (is_long := gaps.lengths >= WORK_NS).all():
        gaps = gaps[is_long]
    rows = facts.next_timed(gaps.end)
    # Until its closing command is submitted, a gap waits for the thread that submits it.
    submitted = np.clip(facts.of_call("start", rows), gaps.start, gaps.end)
    thread, is_late = facts.of_call("thread", rows), submitted > gaps.start
    leads = union(*(host.on_axis(thread[is_late], t[is_late]) for t in (gaps.start, submitted)))
    latencies = Spans(submitted, gaps.end)
    is_slow = latencies.lengths >= _SETUP_NS
    facts.release()
    host_cause: Cause = "unseen" if facts.legend.untraced_apis else "host"

    # A runtime stages a copy inside its call: before the device's part, or after it.
    copies = np.flatnonzero(~facts.is_kernel & facts.is_timed)
    yield "transfers", facts.footprints(copies[facts.is_bulk_copy(copies)])
    yield host_cause, host.off_axis(host.work & leads)
    yield host_cause, _while_held(facts, rows, latencies)
    yield "display", _for_display(facts)
    yield host_cause, latencies[is_slow & facts.call_has(CallFlag.HAS_DEPENDENCY, rows)]
    for cause, spans in _long_calls(facts, leads):
        yield host_cause if cause == "host" else cause, spans
    yield "startup", _before_each_api(facts)
    slow = np.flatnonzero(is_slow & facts.is_kernel[rows])
    yield "startup", latencies[slow[_is_first_launch(facts, rows[slow])]]
    yield "unseen", gaps[(thread == NONE) & is_slow]
    yield "unseen", _after_blind_work(facts)
    yield "ours", host.ours
    yield "unseen", facts.paused
