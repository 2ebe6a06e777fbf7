"""Tells the program's data objects apart, and names them."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from offcast.binary import names
from offcast.binary.function import Function
from offcast.binary.module import Module, Modules
from offcast.binary.objects.heap import name_allocation
from offcast.binary.objects.stack import name_in_frame
from offcast.binary.objects.static import name_static
from offcast.result.memory import DataObject
from offcast.result.raw import split_site
from offcast.result.raw_memory import HEAP, OTHER, POOLED, STACK, STATIC, RawObject, Tally
from offcast.result.store import as_text
from offcast.workload.counts import Context
from offcast.workload.trace import Trace

# Less than this is a few scalars, which a kernel takes as arguments.
SMALLEST_BYTES = 256
_GROWS_VECTOR = re.compile(r"_M_realloc_(insert|append)|_back_slow_path")
_LEAVES_UNDEFINED = ("malloc", "_Znw", "_Zna", "aligned_alloc", "posix_memalign", "memalign")


class _Stretch(NamedTuple):
    """Of a frame, from its address."""

    low: int
    high: int
    name: str | None


@dataclass
class _Found:
    raw: RawObject
    site: tuple[int, int] | None  # of a heap object: the calling context, and its block
    size_bytes: int
    name: str | None = None
    is_scattered: bool = False
    blocks: int = 1


class ObjectTable:
    def __init__(self, trace: Trace, contexts: Sequence[Context], modules: Modules) -> None:
        self._trace, self._contexts, self._modules = trace, contexts, modules
        self._ids: dict[Hashable, int] = {}
        self._found: list[_Found] = []
        self._pooled: set[Hashable] = set()
        self._reach: Counter[tuple[str, int]] = Counter()  # into the blocks of each allocation
        self._has_spare_room = cache(self._is_grown_vector)
        touched: defaultdict[int, set[tuple[int, int, int]]] = defaultdict(set)
        for visit in trace.visits:
            for tally in visit.tallies:
                raw = tally.object
                if raw.kind == HEAP and raw.instance == POOLED:
                    self._pooled.add(self._site(visit.process, raw) or raw.origin)
                elif raw.kind == HEAP and raw.low <= tally.low <= tally.high <= raw.high:
                    key = visit.process, raw.origin
                    self._reach[key] = max(self._reach[key], tally.high - raw.low)
                elif raw.kind == STACK:
                    base = _frame_address(raw)
                    touched[raw.origin].add((tally.low - base, tally.high - base, base))
        self._stretches = {
            origin: list(self._arrays_in_frame(origin, pieces))
            for origin, pieces in touched.items()
        }

    def id_of(self, process: str, raw: RawObject, address: int) -> int | None:
        """None for a scalar on the stack."""
        found = _Found(raw, None, raw.high - raw.low)
        key: Hashable = raw.kind, raw.origin
        if raw.kind == HEAP:
            found.site = self._site(process, raw)
            origin = found.site or raw.origin
            found.is_scattered = origin in self._pooled or raw.instance == POOLED
            key = HEAP, origin, POOLED if found.is_scattered else raw.instance
            if found.site and self._has_spare_room(found.site):
                reach = min(found.size_bytes, self._reach[process, raw.origin])
                found.size_bytes = max(reach, found.size_bytes // 2)  # it grew by doubling
        elif raw.kind == OTHER:
            key, found.is_scattered = OTHER, True
        elif raw.kind == STACK:
            stretches, offset = self._stretches.get(raw.origin, []), address - _frame_address(raw)
            index = bisect_right(stretches, offset, key=lambda stretch: stretch.low) - 1
            if index < 0 or offset >= stretches[index].high:
                return None
            low, high, found.name = stretches[index]
            key, found.size_bytes = (STACK, raw.origin, low), high - low
        if found.is_scattered:
            found.size_bytes = 0
        number = self._ids.setdefault(key, len(self._found))
        if number == len(self._found):
            self._found.append(found)
        self._found[number].size_bytes = max(self._found[number].size_bytes, found.size_bytes)
        return number

    def id_of_tally(self, process: str, tally: Tally) -> int | None:
        is_few = tally.read.total_bytes + tally.written.total_bytes < SMALLEST_BYTES
        if tally.object.kind == OTHER and (is_few or tally.high - tally.low < SMALLEST_BYTES):
            return None
        return self.id_of(process, tally.object, tally.low)

    def is_on_stack(self, number: int) -> bool:
        return self._found[number].raw.kind == STACK

    def size_bytes(self, number: int) -> int:
        return self._found[number].size_bytes

    def note_use(self, number: int, distinct_bytes: int, blocks: int) -> None:
        """A scattered object is as large as the most that one entry of a loop uses of it."""
        found = self._found[number]
        if found.is_scattered:
            found.size_bytes = max(found.size_bytes, distinct_bytes)
            found.blocks = max(found.blocks, blocks if found.raw.kind == HEAP else 1)

    def name_of(self, number: int) -> str | None:
        return self._describe(self._found[number]).name

    def described(self) -> list[DataObject]:
        return [self._describe(found) for found in self._found]

    def _describe(self, found: _Found) -> DataObject:
        raw, name, file, line, is_undefined = found.raw, found.name, None, None, False
        if raw.kind == STATIC and (
            module := self._modules.get(self._trace.modules[raw.origin >> 32])
        ):
            name = name_static(module, raw.origin & 0xFFFFFFFF)
        elif found.site:
            name, file, line = name_allocation(list(self._calls(found.site)))
            callee = self._contexts[found.site[0]].function.graph.blocks[found.site[1]].callee
            is_undefined = (callee or "").startswith(_LEAVES_UNDEFINED)
        return DataObject(
            ("other", "heap", "static", "stack")[raw.kind],
            found.size_bytes,
            name and as_text(name),
            file and as_text(file),
            line,
            found.is_scattered,
            found.blocks,
            is_undefined or raw.kind == STACK,
        )

    def _is_grown_vector(self, site: tuple[int, int]) -> bool:
        """A port copies a vector's elements, and not the room that it has for more."""
        return any(
            _GROWS_VECTOR.search(symbol or "")
            for _, function, address in self._calls(site)
            for symbol in (function.symbol, *(f.symbol for f in function.locate(address)[1].frames))
        )

    def _site(self, process: str, raw: RawObject) -> tuple[int, int] | None:
        area, node, block = split_site(raw.origin)
        context = self._trace.context_at(process, area, node)
        return None if context is None else (context, block)

    def _calls(self, site: tuple[int | None, int]) -> Iterator[tuple[Module, Function, int]]:
        context, block = site
        while context is not None:
            function, parent, parents_block = self._contexts[context]
            module = self._modules.get(function.module_path)
            if module and not names.is_installed(module.path):
                yield module, function, function.graph.blocks[block].instructions[-1].ip
            context, block = parent, parents_block

    def _arrays_in_frame(
        self, origin: int, pieces: set[tuple[int, int, int]]
    ) -> Iterator[_Stretch]:
        """The variables that debug information knows, and otherwise the stretches that overlap."""
        function = self._trace.functions[origin - 1] if origin else None
        module = self._modules.get(function.module_path) if function else None
        stretches = {_Stretch(low, high, None) for low, high, _ in pieces}
        for low, high, frame_address in pieces:
            if function and module and high - low >= SMALLEST_BYTES:
                variable = name_in_frame(module, function, low, frame_address)
                if variable:
                    end = variable.offset + variable.size_bytes
                    stretches.add(_Stretch(variable.offset, end, variable.name))
        joined: list[_Stretch] = []
        for stretch in sorted(stretches, key=lambda s: s[:2]):
            if joined and stretch.low < joined[-1].high:
                low, high, name = joined[-1]
                joined[-1] = _Stretch(low, max(high, stretch.high), name or stretch.name)
            else:
                joined.append(stretch)
        return (stretch for stretch in joined if stretch.high - stretch.low >= SMALLEST_BYTES)


def _frame_address(raw: RawObject) -> int:
    return raw.high if raw.origin else 0
