"""Finds the loops whose dependences are worth checking."""

from collections import Counter

from offcast.binary import names
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.function import Function
from offcast.workload.stacks import StackFrame, StackTree

_LEAST_SHARE = 0.001
_FEW_SAMPLES_NS = 300_000_000


def hot_loops(stacks: StackTree | None, functions: list[Function]) -> set[SourceLoop]:
    """The user's own that a survey saw, and the loops inside them. All, if it saw little."""
    own = {
        (f.module_path, f.graph.entry): f
        for f in functions
        if not names.is_installed(f.module_path)
    }
    loops = [loop for function in own.values() for loop in function.loops]
    if stacks is None or stacks.working_ns < _FEW_SAMPLES_NS:
        return set(loops)

    def step(active: frozenset[SourceLoop], frame: StackFrame) -> frozenset[SourceLoop]:
        function = own.get((frame.path, frame.code.start)) if frame.code else None
        loop = function.locate(frame.address)[0] if function else None
        while loop:
            active, loop = active | {loop}, loop.parent
        return active

    elapsed: Counter[SourceLoop] = Counter()
    for active, sample in stacks.walk(frozenset[SourceLoop](), step):
        elapsed.update(dict.fromkeys(active, round(sample.elapsed_ns)))
    hot = {loop for loop, total in elapsed.items() if total >= _LEAST_SHARE * stacks.working_ns}
    for loop in loops:
        if loop.parent in hot:
            hot.add(loop)
    return hot
