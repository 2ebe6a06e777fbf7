"""One replayed launch as a workload, and by source line."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import prod, sqrt
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from offcast.binary.llvm.effects import builtin_of
from offcast.binary.llvm.module import Place
from offcast.binary.llvm.outline import KernelOutline
from offcast.binary.llvm.syntax import CONSTANT, GLOBAL, LOCAL, operand, space_of
from offcast.result.capture import LaunchClass
from offcast.result.kernels import (
    KernelLoopWorkload,
    KernelObject,
    Replay,
    Sharing,
    Space,
    Traffic,
)
from offcast.result.raw_replay import RawReplay
from offcast.result.workload import Atomic, Stream, Trips, Work, Workload
from offcast.workload.contention import is_beyond_chance
from offcast.workload.kernels.addresses import WINDOWS, Pattern, patterns, uses
from offcast.workload.kernels.sharing import LocalSite, sharing_of

_SPACES: dict[int | None, Space] = {GLOBAL: "global", CONSTANT: "constant", LOCAL: "local"}
_ATOMIC_TYPES: dict[str, Literal["int", "fp32", "fp64"]] = {"float": "fp32", "double": "fp64"}
_ALONE = Pattern("varying", None, None, {})  # an access that no neighbour shares


class CountedLaunch(NamedTuple):
    replay: Replay
    work: dict[Place | None, Work]
    traffic: list[tuple[Place | None, Traffic]]
    passes: NDArray[np.float64]  # by block


class _Access(NamedTuple):
    """All that one site does to one object."""

    site: int
    block: int
    place: Place | None
    object: int  # as the replay numbers them
    work: Work


class _Launch:
    def __init__(self, outline: KernelOutline, launch: LaunchClass, raw: RawReplay) -> None:
        self._outline, self._launch, self._raw = outline, launch, raw
        self._passes = raw.scaled(raw.passes)
        self._moved = raw.scaled(raw.tallies["bytes"])
        self._accesses = list(self._find_accesses())
        self._patterns = patterns(raw)
        self._objects = {n: self._object(n) for n in sorted({a.object for a in self._accesses})}
        self._numbers = {index: number for number, index in enumerate(self._objects)}
        self._regions = np.zeros(len(self._passes), int)
        for region, loop in enumerate(outline.loops, 1):
            self._regions[loop.own_blocks] = region
        self._block_work = [
            Work.total(Work(ops, calls, atomics=atomics) for _, (ops, calls, atomics) in effects)
            for effects in outline.effects
        ]
        self._in_step = {window: self._passes_in_step(window) for window in (*WINDOWS, 256)}

    def _find_accesses(self) -> Iterator[_Access]:
        counts = self._raw.scaled(self._raw.tallies["accesses"])
        for site, index in np.argwhere(counts.any(axis=2)).tolist():
            figures = map(
                round, [*counts[site, index].tolist(), *self._moved[site, index].tolist()]
            )
            block, instruction, _ = self._outline.sites[site]
            yield _Access(site, block, instruction.place, index, Work({}, {}, *figures))

    def _object(self, index: int) -> KernelObject:
        kernel, size = self._outline.kernel, int(self._raw.object_bytes[index])
        arguments = self._launch.arguments
        for name, argument in zip(kernel.parameter_names, arguments, strict=False):
            for at in (at for at, holder in argument.pointers if holder == index):
                return KernelObject(name + f"+{at}" * bool(at), "global", size)
        if index >= len(arguments):
            variable = self._outline.variables[index - len(arguments)]
            name = variable.name.rpartition(f"{kernel.name}.")[2]
            return KernelObject(name, _SPACES.get(variable.space, "constant"), size)
        is_image = self._launch.arguments[index].kind == "image"
        space = "image" if is_image else _SPACES[space_of(operand(kernel.parameters[index]).type)]
        return KernelObject(kernel.parameter_names[index], space, size)

    def _passes_in_step(self, window: int) -> NDArray[np.float64]:
        """By block: how many times its passes a window makes, if all go where any goes."""
        passes = self._raw.item_passes
        starts = np.arange(0, passes.shape[1], window)
        most = np.maximum.reduceat(passes, starts, axis=1).sum(axis=0)
        in_step = np.diff(starts, append=passes.shape[1]) @ most
        return np.asarray(in_step / np.maximum(1, passes.sum(axis=(0, 1)))).clip(1)

    def _work(self, region: int, factors: NDArray[np.float64]) -> Work:
        blocks = np.flatnonzero((self._regions == region) & (self._passes > 0))
        computed = (self._block_work[b].times(float(self._passes[b] * factors[b])) for b in blocks)
        own = (a for a in self._accesses if self._regions[a.block] == region)
        return Work.total([*computed, *(a.work.times(float(factors[a.block])) for a in own)])

    def _workload(self, region: int, calls: float, iterations: float, header: int) -> Workload:
        """Waiting for longer loops is in the trip spreads, and not in the work by window."""
        work = self._work(region, np.ones(len(self._passes)))
        in_step = {w: np.maximum(1, self._in_step[w] / self._in_step[w][header]) for w in WINDOWS}
        by_window = None
        if any((factors[self._regions == region] > 1).any() for factors in in_step.values()):
            by_window = {w: self._work(region, factors) for w, factors in in_step.items()}
        return Workload(round(calls), round(iterations), Trips(), work, work_by_window=by_window)

    def _loops(self) -> Iterator[KernelLoopWorkload]:
        for region, loop in enumerate(self._outline.loops, 1):
            entries, trips = self._passes[loop.entered_from].sum(), self._passes[loop.header]
            workload = replace(
                self._workload(region, float(entries), float(trips), loop.header),
                has_computed_exit=loop.has_computed_exit,
                has_fixed_trips=loop.fixed_exit,
            )
            yield KernelLoopWorkload(loop.place.line if loop.place else None, workload)

    def _is_atomic(self, access: _Access) -> bool:
        builtin = builtin_of(self._outline.sites[access.site].instruction, self._outline.module)
        return bool(builtin and builtin.is_atomic and self._objects[access.object].space != "local")

    def _streams(self) -> Iterator[Stream]:
        for access in self._accesses:
            work, pattern = access.work, self._patterns.get((access.site, access.object), _ALONE)
            yield Stream(
                self._numbers[access.object],
                int(self._regions[access.block]),
                round(work.bytes / (work.loads + work.stores)),
                work.loads,
                work.stores,
                pattern.kind,
                pattern.stride_bytes,
                pattern.trip_stride_bytes,
                granules_at_one_trip=pattern.granules,
                line=access.place.line if access.place else None,
                is_shared_update=self._is_atomic(access),
            )

    def _atomics(self) -> Iterator[Atomic]:
        """Their addresses are those that the watched groups updated."""
        rows = self._raw.records
        for access in filter(self._is_atomic, self._accesses):
            offsets = rows["offset"][
                (rows["site"] == access.site) & (rows["object"] == access.object)
            ]
            counts = Counter(offsets.tolist()).values() or [1]
            callee = self._outline.sites[access.site].instruction.callee or ""
            kind = _ATOMIC_TYPES.get(self._outline.module.functions[callee].returns, "int")
            is_hot = is_beyond_chance(max(counts), sum(counts), len(counts))
            hottest = max(counts) / sum(counts) if is_hot else 1 / len(counts)
            yield Atomic(kind, access.work.stores, len(counts), hottest)

    def _standard_error(self) -> float:
        results, others = self._raw.results, self._raw.others
        n, errors = int(results["sampled_groups"]), [0.0]
        for total, squares in zip(results["sums"], results["squares"], strict=True):
            if total and 1 < n < others:
                variance = max(0, squares - total * total / n) / (n - 1)
                errors.append(sqrt(variance / n * (1 - n / others)) * n / float(total))
        return max(errors)

    def _lane_use(self, window: int) -> float:
        """By instructions. A group's last sub-group may be short, and its other lanes idle."""
        items = self._raw.item_passes.shape[1]
        filled = items / (window * -(-items // window))
        run = self._passes * [len(block.instructions) for block in self._outline.blocks]
        return float(filled * run.sum() / max(1, run @ self._in_step[window]))

    def _sharing(self) -> Iterator[Sharing]:
        sites: defaultdict[int, list[LocalSite]] = defaultdict(list)
        for site, block, place, index, work in self._accesses:
            if self._objects[index].space == "local":
                line = place.line if place else None
                sites[index].append(LocalSite(site, block, line, work.loads, work.stores))
        for index, own in sites.items():
            if found := sharing_of(self._raw, index, self._numbers[index], own):
                yield found

    def replay(self, ordinal: int | None) -> Replay:
        raw, launch = self._raw, self._launch
        in_memory = {i: n for i, n in self._numbers.items() if self._objects[i].space != "local"}
        spreads = {
            region: {window: float(by[loop.header]) for window, by in self._in_step.items()}
            for region, loop in enumerate(self._outline.loops, 1)
        }
        workload = replace(
            self._workload(0, 1, prod(launch.global_size or (0,)), 0),
            uses=list(uses(raw, in_memory, self._moved.sum(axis=0))),
            streams=list(self._streams()),
            trip_spreads=spreads,
            atomics=list(self._atomics()),
        )
        return Replay(
            ordinal,
            launch.global_size,
            tuple(raw.plan["group_size"].tolist()[: len(launch.global_size)]),
            not (launch.group_size or self._outline.kernel.required_group),
            raw.groups,
            raw.groups - raw.others + int(raw.results["sampled_groups"]),
            self._standard_error(),
            workload,
            list(self._loops()),
            list(self._objects.values()),
            barriers=round(self._passes[self._outline.barriers].sum()),
            lane_use={window: self._lane_use(window) for window in WINDOWS},
            sharing=list(self._sharing()),
        )

    def work_by_line(self) -> dict[Place | None, Work]:
        parts: defaultdict[Place | None, list[Work]] = defaultdict(list)
        for effects, passes in zip(self._outline.effects, self._passes.tolist(), strict=True):
            for place, (operations, calls, atomics) in effects if passes else ():
                parts[place].append(Work(operations, calls, atomics=atomics).times(passes))
        for access in self._accesses:
            parts[access.place].append(access.work)
        return {place: Work.total(works) for place, works in parts.items()}

    def traffic(self) -> Iterable[tuple[Place | None, Traffic]]:
        for site, _, place, index, work in self._accesses:
            name, space = self._objects[index].name, self._objects[index].space
            pattern = self._patterns.get((site, index))
            kind, stride = pattern[:2] if pattern else (None, None)
            yield place, Traffic(space, name, work.load_bytes, work.store_bytes, kind, stride)


def count_launch(
    outline: KernelOutline, launch: LaunchClass, raw: RawReplay, ordinal: int | None
) -> CountedLaunch:
    counted = _Launch(outline, launch, raw)
    return CountedLaunch(
        counted.replay(ordinal),
        counted.work_by_line(),
        list(counted.traffic()),
        raw.scaled(raw.passes),
    )
