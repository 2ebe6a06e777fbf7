"""Which registers are read before they are written, from the start of each block."""

from collections.abc import Iterable, Mapping

from offcast.binary.effect import MEMORY, Effect
from offcast.binary.flow import FlowGraph


def live_registers(
    graph: FlowGraph, effects: Mapping[int, Iterable[Effect]]
) -> dict[int, set[int]]:
    """Only the blocks that `effects` has are followed."""
    live: dict[int, set[int]] = {block: set() for block in effects}
    written: dict[int, set[int | None]] = {block: {MEMORY} for block in effects}
    for block, own in effects.items():
        for effect in own:
            read = {*effect.sources, *effect.inputs, *effect.targets[: effect.merges]}
            read.update(effect.address.registers if effect.address else ())
            read.update(() if effect.condition is None else (effect.condition,))
            live[block] |= read - written[block]
            written[block].update((*effect.targets, effect.sets_flags))
    pending = list(effects)
    while pending:
        block = pending.pop()
        for earlier in filter(live.__contains__, graph.blocks[block].predecessors):
            if more := live[block] - written[earlier] - live[earlier]:
                live[earlier] |= more
                pending.append(earlier)
    return live
