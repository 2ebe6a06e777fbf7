"""Finds which kernel of a port stands for which loop. A doubt leaves both unmatched."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import prod
from typing import Literal

from offcast.analysis.selection import naming
from offcast.errors import UsageError
from offcast.result.diagnosis import Task
from offcast.result.forecast import CopyShare, Estimate, Forecast
from offcast.result.profile import Profile, Region

Evidence = Literal["given", "name-and-shape", "name", "order", "shape", "only-one"]
# How a trace, Clang, GCC and NVIDIA's compilers name the kernel of a directive.
_GENERATED = [
    re.compile(r"omp target (.+)[:#](\d+)"),
    re.compile(r"__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+?)_l(\d+)(?:_\d+)?"),
    re.compile(r"(.+?)[$.]_omp_fn[$.](\d+)"),
    re.compile(r"(?:nvkernel_)?(.+?)(?:_F\d+L|_)(\d+)_(?:gpu|\d+)"),
]
_AFFIXES = re.compile(r"^(kernel|gpu|cuda|device|k)_|_?(kernel|gpu|cuda|device)$")
# A grid is rounded up to whole groups, and often covers a border that the loop leaves out.
_MOST_SPARE_THREADS = 1.1


@dataclass
class Loop:
    """A source loop, over all its call paths."""

    regions: list[Region] = field(default_factory=list)
    estimates: list[Estimate] = field(default_factory=list)
    copies: list[CopyShare | Estimate] = field(default_factory=list)
    is_recommended: bool = False
    nest: set[int] = field(default_factory=set)  # its regions, and those around them

    @property
    def ids(self) -> set[int]:
        return {region.id for region in self.regions}

    @property
    def launches(self) -> int:
        return sum(estimate.launches for estimate in self.estimates)

    def overlaps(self, other: "Loop") -> bool:
        return bool(self.ids & other.nest or other.ids & self.nest)


def source_loops(profile: Profile, forecast: Forecast) -> list[Loop]:
    loops: defaultdict[object, Loop] = defaultdict(Loop)
    for region, advice in zip(profile.regions, forecast.advice, strict=True):
        if advice.estimate:
            loop = loops[region.function, region.file, region.line or region.address]
            loop.regions.append(region)
            loop.estimates.append(advice.estimate)
            loop.copies.append(advice.in_port or advice.estimate)
            loop.is_recommended |= advice.why_not is None
            around: int | None = region.id
            while around is not None:
                loop.nest.add(around)
                around = profile.regions[around].parent
    return list(loops.values())


def source_of(kernel: str) -> tuple[str | None, int | None]:
    """The function in a compiler's name for a kernel, and a number that rises down the file."""
    match = next(filter(None, (form.fullmatch(kernel) for form in _GENERATED)), None)
    return (match[1], int(match[2])) if match else (None, None)


def _bare(name: str) -> str:
    """Without return type, scopes, template arguments, parameters or mangling."""
    if mangled := re.match(r"_ZL?(\d+)", name):
        return name[mangled.end() :][: int(mangled[1])].lower()
    head = re.split(r"[(<]", name.replace("(anonymous namespace)", ""))[0].strip()
    return re.split(r"::|_MOD_| ", head)[-1].strip("_").lower()


def _shares_name(loop: Loop, task: Task) -> bool:
    own = _bare(source_of(task.name)[0] or task.name)
    return _bare(loop.regions[0].function) in (own, _AFFIXES.sub("", own))


def _shares_function(loop: Loop, task: Task) -> bool:
    launcher = task.place and _bare(task.place.function)
    return _shares_name(loop, task) or launcher == _bare(loop.regions[0].function)


def _shares_shape(loop: Loop, task: Task) -> bool:
    if loop.launches != task.count or not task.global_size:
        return False
    threads, items = max(estimate.threads for estimate in loop.estimates), prod(task.global_size)
    return threads <= items + 1 <= _MOST_SPARE_THREADS * threads + prod(task.group_size or [256])


def _position(task: Task) -> int | None:
    number = source_of(task.name)[1]
    return number if number is not None else task.place.line if task.place else None


class _Matcher:
    def __init__(self, loops: list[Loop], tasks: list[Task]) -> None:
        self.loops, self.tasks = loops, tasks
        self.matches: list[tuple[Loop, Task, Evidence]] = []

    def take(self, loop: Loop, task: Task, evidence: Evidence) -> None:
        if loop in self.loops and task in self.tasks:
            self.matches.append((loop, task, evidence))
            self.loops = [other for other in self.loops if not other.overlaps(loop)]
            self.tasks = [other for other in self.tasks if other is not task]

    def take_given(self, name: str, kernel: str) -> None:
        loops = [loop for loop in self.loops if any(naming(r, [name]) for r in loop.regions)]
        tasks = [task for task in self.tasks if task.name == kernel]
        tasks = tasks or [task for task in self.tasks if kernel in task.name]
        if not loops:
            raise UsageError(
                f"--match: {name} is no modelled loop, or its nest is matched already."
            )
        if len(tasks) != 1:
            listed = ", ".join(task.name for task in (tasks or self.tasks)[:10]) or "none"
            raise UsageError(f"--match: '{kernel}' must name one kernel. These are left: {listed}.")
        self.take(loops[0], tasks[0], "given")

    def take_sole(
        self, loops: list[Loop], fits: Callable[[Loop, Task], bool], evidence: Evidence
    ) -> None:
        pairs = [(loop, task) for loop in loops for task in self.tasks if fits(loop, task)]
        uses = Counter(id(side) for pair in pairs for side in pair)
        for loop, task in pairs:
            if uses[id(loop)] == uses[id(task)] == 1:
                self.take(loop, task, evidence)

    def take_in_order(self) -> None:
        """A function's loops and kernels, if they are as many and their launches agree."""
        for function in {loop.regions[0].function for loop in self.heads}:
            loops = [loop for loop in self.heads if loop.regions[0].function == function]
            loops.sort(key=lambda loop: loop.regions[0].line or 0)
            tasks = [task for task in self.tasks if loops and _shares_function(loops[0], task)]
            positions = set(map(_position, tasks)) - {None}
            tasks.sort(key=lambda task: _position(task) or 0)
            if len(positions) == len(tasks) and (
                [loop.launches for loop in loops] == [task.count for task in tasks]
            ):
                for loop, task in zip(loops, tasks, strict=True):
                    self.take(loop, task, "order")

    @property
    def heads(self) -> list[Loop]:
        return [loop for loop in self.loops if loop.is_recommended]


def matched(
    loops: list[Loop], tasks: list[Task], given: list[tuple[str, str]]
) -> Iterator[tuple[Loop | None, Task | None, Evidence | None]]:
    """The pairs, then the recommended loops and the kernels that are left."""

    def agrees(loop: Loop, task: Task) -> bool:
        return _shares_function(loop, task) and _shares_shape(loop, task)

    matcher = _Matcher(loops, tasks)
    for name, kernel in given:
        matcher.take_given(name, kernel)
    matcher.take_sole(matcher.heads, agrees, "name-and-shape")
    matcher.take_sole(matcher.loops, agrees, "name-and-shape")
    matcher.take_sole(matcher.heads, _shares_name, "name")
    matcher.take_in_order()
    matcher.take_sole(matcher.loops, _shares_name, "name")
    matcher.take_sole(matcher.heads, _shares_shape, "shape")
    if len(matcher.heads) == len(tasks) == len(matcher.tasks) == 1:
        matcher.take(matcher.heads[0], tasks[0], "only-one")
    yield from matcher.matches
    yield from ((loop, None, None) for loop in matcher.heads)
    yield from ((None, task, None) for task in matcher.tasks)
