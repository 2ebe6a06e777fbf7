"""Adds a run's counts to the loop tree."""

from collections import Counter, defaultdict

import numpy as np

from offcast.binary.function import Function
from offcast.result.dependence import worse
from offcast.workload.branch_spread import add_branch_spread
from offcast.workload.counts import Counts, FunctionCounts
from offcast.workload.loop_bounds import UNKNOWN
from offcast.workload.loop_counts import count_loops
from offcast.workload.tree import LoopTotals, LoopTree, Position
from offcast.workload.work import own_work

# Where each function was called from, with the instructions that it ran there.
CallPositions = dict[Function, Counter[Position]]


def add_counts(tree: LoopTree, counts: Counts) -> tuple[list[Position], CallPositions]:
    """Also returns the position of each calling context."""
    for function, repeated in counts.repeated_loops.items():
        tree.never_repeated.update(
            loop
            for loop in function.loops
            if not loop.site
            and loop.moving_block is None
            and loop.index not in repeated
            and all(w == 1 for _, w in loop.iterations)
        )
    positions = _context_positions(tree, counts)
    called_from: CallPositions = defaultdict(Counter)
    for batch in counts.batches():
        own_positions = [positions[context] for context in batch.contexts]
        _add_loops(tree, batch, own_positions)
        for loop, column, tally in own_work(batch):
            tree.node(own_positions[column], batch.function, loop).work.update(tally)
            called_from[batch.function][own_positions[column]] += tally["instructions"]
    add_branch_spread(tree, counts, positions)
    return positions, called_from


def _context_positions(tree: LoopTree, counts: Counts) -> list[Position]:
    positions: list[Position] = []
    for _, parent, site in counts.contexts:
        if parent is None:
            positions.append(tree.start)
        else:
            caller = counts.contexts[parent].function
            call = caller.graph.blocks[site].instructions[-1]
            positions.append(tree.at_call(positions[parent], caller, call.next_ip - 1))
    return positions


def _plus(total: int | None, count: int) -> int | None:
    return None if total is None or count == UNKNOWN else total + count


def _add_loops(tree: LoopTree, batch: FunctionCounts, positions: list[Position]) -> None:
    by_all = count_loops(batch, batch.places)
    by_leader = by_all if batch.leader_places is None else count_loops(batch, batch.leader_places)
    for loop, counts in by_all.items():
        if loop in tree.never_repeated:
            continue
        leader = by_leader.get(loop)
        for column in np.flatnonzero((counts.calls > 0) | (counts.iterations > 0)).tolist():
            node = tree.node(positions[column], batch.function, loop)
            totals = node.totals = node.totals or LoopTotals()
            totals.calls = _plus(totals.calls, int(counts.calls[column]))
            totals.iterations = _plus(totals.iterations, int(counts.iterations[column]))
            if leader:
                totals.leader_calls = _plus(totals.leader_calls, int(leader.calls[column]))
                totals.leader_iterations = _plus(
                    totals.leader_iterations, int(leader.iterations[column])
                )
            extremes = int(counts.least[column]), int(counts.most[column])
            if counts.calls[column] == 1:
                extremes = (int(counts.iterations[column]),) * 2
            totals.extremes.append(None if UNKNOWN in extremes else extremes)
            if found := batch.dependences.get((loop, batch.contexts[column])):
                totals.dependence = worse(totals.dependence, found)
            totals.is_approximate |= bool(counts.is_approximate)
            totals.is_restructured |= bool(counts.is_restructured)
            totals.has_other_trips |= counts.has_other_trips
            totals.child_has_its_trips |= counts.child_has_its_trips
