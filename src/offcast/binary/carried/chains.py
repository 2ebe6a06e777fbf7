"""How many loads each one waits for, one after another, in a pass of a loop."""

from collections.abc import Iterable

from offcast.binary.carried.entry import Effects
from offcast.binary.carried.values import Variable
from offcast.binary.effect import MEMORY, Op
from offcast.binary.loops import LoopForest


def load_depths(forest: LoopForest, order: Iterable[int], effects: Effects) -> dict[int, int]:
    """By instruction, where there are any. A load waits for those that give its address, those
    that decide whether it is made, and those of an earlier store, which may be to its place."""
    blocks, depths = forest.graph.blocks, {}
    after: dict[int, dict[Variable, int]] = {}
    floors: dict[int, int] = {}  # that no later load of the block is under
    tests: dict[int, int] = {}
    for block in order:
        earlier = [one for one in blocks[block].predecessors if one in after]
        state = after[block] = dict[Variable, int]()
        for variable, depth in (item for one in earlier for item in after[one].items()):
            state[variable] = max(depth, state.get(variable, 0))
        floor = floors.get(forest.dominators[block], 0)
        if len(blocks[block].predecessors) == len(earlier) == 1:
            floor = max(floor, tests.get(earlier[0], 0))
        for ip, effect in effects(block):
            place, read = effect.address, (*effect.sources, *effect.inputs, effect.condition)
            depth = max(state.get(one, 0) for one in read)
            if place and MEMORY in read and place.in_frame:
                depth = max(depth, state.get(place, 0))
            elif place and MEMORY in read:
                depths[ip] = max([floor, *(state.get(one, 0) for one in place.registers)])
                depth = max(depth, depths[ip] + 1)
            if place and MEMORY in effect.targets and not place.in_frame:
                floor = max(floor, depth)
            if effect.op is Op.SELECT and not effect.targets:
                tests[block] = depth
            written = (place if t == MEMORY else t for t in (*effect.targets, effect.sets_flags))
            state.update((target, depth) for target in written if target is not None)
        floors[block] = floor
    return {ip: depth for ip, depth in depths.items() if depth}
