"""Chooses the fewest and coldest places to count, and derives all others from them.

What enters a block leaves it, so the arcs of a spanning tree need no counters. A call ends the
flow and its return starts a new one: counts stay exact through exceptions, longjmp and exit."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from offcast.binary.flow import OUTSIDE, Ending, Way
from offcast.binary.loops import LoopForest

_ASSUMED_TRIPS = 8
_ENDS_FLOW = (Ending.CALL, Ending.RETURN, Ending.TAIL_CALL, Ending.TRAP)
_EDGE_COSTS = {Way.FALL: 1.01, Way.RETURNED: 1.01, Way.TAKEN: 1.3, Way.TO_HUB: 2, Way.FROM_HUB: 1}


class _Arc(NamedTuple):
    cost: float
    place: int
    source: int
    target: int


@dataclass
class FlowCounters:
    """Places here are the graph's, then the `entries` other than the first, then arcs that are
    no place in the code; the function's own entry is the last."""

    counted: list[int]
    place_count: int
    # Each uncounted place, with the places that add to it and those that take from it.
    steps: list[tuple[int, list[int], list[int]]]

    def solve(self, counters: NDArray[np.int64]) -> NDArray[np.int64]:
        """From a row for each counted place to a row for every place."""
        counts = np.zeros((self.place_count, counters.shape[1]), np.int64)
        counts[self.counted] = counters
        live = np.zeros(self.place_count, bool)
        live[self.counted] = counters.any(axis=1)
        is_live: list[bool] = live.tolist()
        for place, added, taken in self.steps:
            for other in added:
                if is_live[other]:
                    counts[place] += counts[other]
                    is_live[place] = True
            if is_live[place]:
                for other in taken:
                    if is_live[other]:
                        counts[place] -= counts[other]
        # A thread that was stopped between two counters leaves an arc one short.
        return np.maximum(counts, 0, out=counts)


def _frequencies(forest: LoopForest) -> tuple[list[float], list[float]]:
    """A guess at how often each block and each edge runs."""
    graph = forest.graph
    blocks, edges = [0.0] * len(graph.blocks), [0.0] * len(graph.edges)
    for index in forest.order:
        block, loop = graph.blocks[index], forest.innermost[index]
        frequency = float(index == 0) + sum(edges[edge] for edge in block.in_edges)
        if loop and loop.header == index:
            frequency = max(frequency, 1e-3) * _ASSUMED_TRIPS
        blocks[index] = frequency
        shares = [
            1 / _ASSUMED_TRIPS if loop and graph.edges[edge].target not in loop.blocks else 1.0
            for edge in block.out_edges
        ]
        total = sum(shares)
        for edge, share in zip(block.out_edges, shares, strict=True):
            edges[edge] = frequency * share / total
    return blocks, edges


def place_counters(
    forest: LoopForest, entries: list[int], free: set[int], is_costly: Callable[[int], bool]
) -> FlowCounters:
    """`entries` are the blocks where control comes in, block 0 first. The blocks in `free` cost
    nothing to count, and a counter on the way into a costly one costs several times the usual."""
    graph = forest.graph
    block_frequencies, edge_frequencies = _frequencies(forest)
    outside = 2 * len(graph.blocks)
    penalties = [10 if is_costly(block.index) else 1 for block in graph.blocks]
    arcs = []
    for block, frequency in zip(graph.blocks, block_frequencies, strict=True):
        cost = -1 if block.index in free else frequency * penalties[block.index]
        cost = inf if block.ending is Ending.HUB else cost
        arcs.append(_Arc(cost, block.index, 2 * block.index, 2 * block.index + 1))
    for (source, target, way), frequency in zip(graph.edges, edge_frequencies, strict=True):
        start = outside if way is Way.RETURNED else 2 * source + 1
        if target == OUTSIDE:
            arcs.append(_Arc(0 if way is Way.FROM_HUB else frequency, len(arcs), start, outside))
        else:
            arcs.append(
                _Arc(frequency * _EDGE_COSTS[way] * penalties[target], len(arcs), start, 2 * target)
            )
    for index in entries[1:]:
        arcs.append(_Arc(0, len(arcs), outside, 2 * index))
    for block in graph.blocks:
        if block.ending in _ENDS_FLOW:
            arcs.append(_Arc(inf, len(arcs), 2 * block.index + 1, outside))
    arcs.append(_Arc(1.02, len(arcs), outside, 0))

    tree = _spanning_tree(arcs, outside + 1)
    counted = [arc.place for arc in arcs if arc.place not in tree]
    return FlowCounters(counted, len(arcs), _solution(arcs, tree, outside))


def _spanning_tree(arcs: list[_Arc], node_count: int) -> set[int]:
    """The costliest, by Kruskal's method."""
    leaders = list(range(node_count))

    def leader_of(node: int) -> int:
        while leaders[node] != node:
            leaders[node] = leaders[leaders[node]]
            node = leaders[node]
        return node

    tree = set()
    for _, place, one, other in sorted(arcs, reverse=True):
        one, other = leader_of(one), leader_of(other)
        if one != other:
            leaders[one] = other
            tree.add(place)
    return tree


def _solution(
    arcs: list[_Arc], tree: set[int], root: int
) -> list[tuple[int, list[int], list[int]]]:
    """Works from the tree's leaves to its root, one node's balance at a time."""
    entering: list[list[int]] = [[] for _ in range(root + 1)]
    leaving: list[list[int]] = [[] for _ in range(root + 1)]
    for _, place, source, target in arcs:
        leaving[source].append(place)
        entering[target].append(place)
    steps = []
    reached = [(root, -1)]
    for node, arrival in reached:
        for place in (*entering[node], *leaving[node]):
            if place in tree and place != arrival:
                arc = arcs[place]
                reached.append((arc.source + arc.target - node, place))
        if arrival >= 0:
            same, opposite = entering[node], leaving[node]
            if arcs[arrival].source == node:
                same, opposite = opposite, same
            steps.append((arrival, opposite, [place for place in same if place != arrival]))
    return steps[::-1]
