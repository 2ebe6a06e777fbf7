"""What the code before a loop leaves in its registers."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import islice

from offcast.binary.effect import MEMORY, Effect, Op
from offcast.binary.flow import Ending
from offcast.binary.loops import LoopForest, MachineLoop
from offcast.binary.x86.effects import KEPT_BY_CALLS, XMM0

_BLOCKS_BEFORE_LOOP = 12
_MOST_SEARCHED_BLOCKS = 200
Effects = Callable[[int], list[tuple[int, Effect]]]


def _constant_of(effect: Effect) -> int | None:
    """Equal for instructions that set a register to the same constant."""
    is_plain = not (effect.sources or effect.inputs or effect.address or effect.formed)
    is_constant = is_plain and effect.op in (Op.COPY, Op.XOR) and effect.condition is None
    return effect.form if is_constant else None


class LoopEntry:
    def __init__(
        self, forest: LoopForest, loop: MachineLoop | None, effects: Effects, order: list[int]
    ) -> None:
        self._forest, self._blocks, self._loop = forest, forest.graph.blocks, loop
        self._effects, self._order, self._members = effects, order, set(order)

    def is_restored_by(self, effect: Effect, register: int) -> bool:
        """Whether the effect gives the register what it held when the loop began."""
        if effect.sources == (MEMORY,) and effect.address:
            return (register, effect.address.displacement) in self._held
        if effect.is_zeroing and register in self._zero:
            return True
        return _constant_of(effect) is not None and register in self._constant

    @cached_property
    def _held(self) -> set[tuple[int, int]]:
        """The registers that were loaded or saved shortly before the loop, each with the offset."""
        before = self._order * bool(self._loop)
        for block in before:
            if len(before) < len(self._order) + _BLOCKS_BEFORE_LOOP:
                earlier = self._blocks[block].predecessors
                before += [p for p in earlier if p not in self._members and p not in before]
        effects = (e for block in before[len(self._order) :] for _, e in self._effects(block))
        copies = [effect for effect in effects if effect.op is Op.COPY]
        held = {
            (register, effect.address.displacement)
            for effect in copies
            if effect.address
            for register in (*effect.sources, *effect.targets)
        }
        # An argument may be saved from the register that it came in, and kept in another.
        return held | {
            (target, offset)
            for effect in copies
            for register, offset in held
            if not effect.address and effect.sources == (register,)
            for target in effect.targets
        }

    @cached_property
    def _zero(self) -> set[int]:
        """The vector registers that were last cleared on the way to the loop."""
        latest: dict[int, Effect] = {}
        way_in = self._forest.dominating(self._loop.header if self._loop else 0)
        for block in islice(way_in, 1 + _BLOCKS_BEFORE_LOOP):
            if block not in self._members:
                writes = ((t, e) for _, e in self._effects(block) for t in e.targets if t >= XMM0)
                latest = dict(writes) | latest
        return {register for register, effect in latest.items() if effect.is_zeroing}

    @cached_property
    def _constant(self) -> set[int]:
        """The registers that get one and the same constant, in the loop and on every way to it."""
        given: defaultdict[int, set[int | None]] = defaultdict(set)
        for _, effect in (one for block in self._order for one in self._effects(block)):
            for target in effect.targets:
                given[target].add(_constant_of(effect))
        return {
            register
            for register, (constant, *others) in given.items()
            if self._loop and constant is not None and not others
            if self._arrives_as(register, constant, self._loop)
        }

    def _arrives_as(self, register: int, constant: int, loop: MachineLoop) -> bool:
        edges = self._forest.graph.edges
        searched = list({edges[edge].source for edge in self._forest.entry_edges(loop)})
        for block in (self._blocks[index] for index in searched):
            writers = [e for _, e in self._effects(block.index) if register in e.targets]
            is_lost = block.ending is Ending.CALL and register not in KEPT_BY_CALLS
            if is_lost or (writers and _constant_of(writers[-1]) != constant):
                return False
            if not writers:
                if block.index == 0 or len(searched) > _MOST_SEARCHED_BLOCKS:
                    return False
                searched += set(block.predecessors).difference(searched)
        return bool(searched)
