"""Branches that go the same way throughout an entry of a loop, as `if (wants_energy)` does."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import product

from iced_x86 import ConditionCode

from offcast.binary.carried.entry import Effects
from offcast.binary.carried.one_pass import OnePass, Ways
from offcast.binary.effect import MEMORY
from offcast.binary.flow import Block, Ending, Way
from offcast.binary.loops import LoopForest, MachineLoop
from offcast.binary.x86.effects import FLAGS

_MOST_SWITCHES = 3


def _tests_locals(block: int, effects: Effects, flow: OnePass) -> bool:
    """A flag that is fetched again in each pass may have been set through a pointer."""
    needed = {FLAGS}
    for _, effect in reversed(effects(block)):
        if not needed.isdisjoint(written := {*effect.targets, effect.sets_flags}):
            read = {*effect.sources, *effect.inputs, effect.condition} - {None}
            if MEMORY in read and not (effect.address and effect.address.in_frame):
                return False
            needed = needed - written | {one for one in read if one is not None} - {MEMORY}
    return needed.isdisjoint(flow.variables)


def _arms(forest: LoopForest, block: Block) -> list[int]:
    """That for a flag of zero first, so that two tests of one flag agree."""
    is_taken_first = block.instructions[-1].condition_code == ConditionCode.E
    edges = (forest.graph.edges[edge] for edge in block.out_edges)
    return [e.target for e in sorted(edges, key=lambda e: (e.way is Way.TAKEN) != is_taken_first)]


def settings(
    forest: LoopForest, loop: MachineLoop, effects: Effects, flow: OnePass, writers: set[int]
) -> Iterator[Ways]:
    """The ways that are closed, in each setting of the switches that guard any of these blocks."""
    blocks = forest.graph.blocks
    switches: defaultdict[Hashable, list[tuple[int, list[int]]]] = defaultdict(list)
    for block, condition in flow.conditions.items():
        if blocks[block].ending is not Ending.BRANCH or block in loop.exiting:
            continue
        if condition.is_invariant and _tests_locals(block, effects, flow):
            is_ordering = effects(block)[-1][1].is_ordering
            key = condition.identity, block if is_ordering else None
            switches[key].append((block, _arms(forest, blocks[block])))
    guarding = [
        tests
        for tests in switches.values()
        if any(
            blocks[arm].predecessors == [block] and forest.dominates(arm, writer)
            for block, arms in tests
            for arm in arms
            for writer in writers
        )
    ]
    if 0 < len(guarding) <= _MOST_SWITCHES:
        for sides in product((0, 1), repeat=len(guarding)):
            yield frozenset(
                (block, arms[side])
                for tests, side in zip(guarding, sides, strict=True)
                for block, arms in tests
            )
