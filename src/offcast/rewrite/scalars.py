"""What each machine loop carries in its scalars. It is the slowest part of planning, so a large
program's loops are shared among the cores."""

import multiprocessing
import os
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache

from offcast.binary.carried.chains import load_depths
from offcast.binary.carried.variables import Carried, find_carried
from offcast.binary.function import Function
from offcast.binary.loops import MachineLoop
from offcast.binary.module import Module
from offcast.binary.objects.stack import aggregate_finder
from offcast.binary.x86.effects import CallEffects, block_effects
from offcast.binary.x86.outputs import CalleeOutputs
from offcast.binary.x86.prologue import frame_registers
from offcast.binary.x86.steady import with_steady_stack
from offcast.rewrite.trace_layout import Flags
from offcast.rewrite.x86.accesses import accesses_of

_MOST_INSTRUCTIONS = 6000
_MANY_FUNCTIONS, _MOST_WORKERS = 40, 8
_call_effects = cache(CallEffects)


class Scalars:
    def __init__(self, module: Module, function: Function) -> None:
        self._graph, self._forest = function.graph, function.code.forest
        frame, calls = frame_registers(self._graph.blocks), _call_effects(module.reader)
        self._frame = frame
        steady = cache(lambda: with_steady_stack(self._graph))
        outputs = cache(lambda: CalleeOutputs(module.reader, steady(), frame).of)
        aggregates = aggregate_finder(module, function)
        self._effects = cache(
            lambda block: block_effects(steady().blocks[block], frame, calls, outputs(), aggregates)
        )
        self.found: dict[MachineLoop | None, Carried] = {}

    def is_small(self, blocks: Iterable[int]) -> bool:
        return sum(len(self._graph.blocks[b].instructions) for b in blocks) <= _MOST_INSTRUCTIONS

    def _find(self, loop: MachineLoop | None, blocks: list[int]) -> Carried:
        if not self.is_small(loop.blocks if loop else blocks):
            return Carried(is_understood=False)
        carried = find_carried(self._forest, loop, self._effects, blocks)
        own = (b for b in (loop.order if loop else blocks) if self._forest.innermost[b] is loop)
        return replace(carried, depths=load_depths(self._forest, own, self._effects))

    def of(self, loop: MachineLoop | None) -> Carried:
        """None stands for the whole function, outside its loops."""
        if loop not in self.found:
            found = self._find(loop, []) if loop else self.outside_loops(self._forest.order)
            self.found[loop] = found
        return self.found[loop]

    @property
    def parts(self) -> list[MachineLoop | None]:
        return [None, *self._forest.loops]

    def outside_loops(self, blocks: list[int]) -> Carried:
        """Only updates of memory matter there."""
        outside = (block for block in blocks if not self._forest.innermost[block])
        instructions = (i for block in outside for i in self._graph.blocks[block].instructions)
        writers = (i for i in instructions if any(a.flags & Flags.WRITES for a in accesses_of(i)))
        stores = any(i.memory_base not in self._frame or i.memory_index for i in writers)
        return self._find(None, blocks) if stores else Carried()


_inherited: list[Scalars] = []  # by forked workers, since a function cannot be pickled


def _analyse(index: int) -> list[Carried]:
    scalars = _inherited[index]
    return list(map(scalars.of, scalars.parts))


def scalars_of(functions: list[tuple[Module, Function]]) -> dict[Function, Scalars]:
    found = {function: Scalars(module, function) for module, function in functions}
    workers = min(_MOST_WORKERS, len(os.sched_getaffinity(0)))
    if workers > 1 and len(found) >= _MANY_FUNCTIONS:
        _inherited[:] = found.values()
        with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
            results = pool.map(_analyse, range(len(found)), chunksize=4)
            for scalars, carried in zip(found.values(), results, strict=True):
                scalars.found.update(zip(scalars.parts, carried, strict=True))
    return found
