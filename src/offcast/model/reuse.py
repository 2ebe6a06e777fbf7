"""How much of a kernel's reuse a cache loses.

A thread comes back to a sector in a later trip of one of its loops. The sector is still there if
the cache can hold all that its threads touch in one trip of that loop."""

from collections import defaultdict
from math import expm1
from typing import NamedTuple

from offcast.devices.device import Access
from offcast.model.accesses import Accesses
from offcast.model.flows import Flow, stride_in
from offcast.model.kernel import Kernel
from offcast.model.lanes import Axis, covered, granules, thread_axes
from offcast.model.windows import Footprints

# Against a cache's size: the working sets at which its misses begin, and at which it keeps nothing.
_FIRST_MISSES, _ALL_MISSES = 0.8, 2
_HOT_POWER = 3  # how fast a table's misses fall as its accesses keep to fewer places


class _Scope(NamedTuple):
    """A stretch of the threads' work: one trip of a loop, or all that they do."""

    loop: int | None
    sectors: float  # over all such stretches, if nothing is kept from one to the next
    lines: float  # in one


def cyclic_misses(working_bytes: float, cache_bytes: float) -> float:
    share = (working_bytes / cache_bytes - _FIRST_MISSES) / (_ALL_MISSES - _FIRST_MISSES)
    return min(1, max(0, share))


def unshared(share: float, groups: float) -> float:
    """Of what groups that each touch this share of an object ask for, the part that is distinct."""
    return min(1, (1 - (1 - min(1, share)) ** groups) / (share * groups)) if share > 1e-9 else 1


def is_scattered(flow: Flow) -> bool:
    return (
        flow.stream.pattern == "irregular"
        or flow.stream.loop_strides.get(flow.loop.region, 0) is None
    )


class Reuse:
    """In a cache that serves `copies` runs of `threads` neighbours at once. Figures are sectors for
    one run, by flow."""

    def __init__(
        self,
        kernel: Kernel,
        accesses: Accesses,
        footprints: Footprints,
        access: Access,
        threads: float,
        copies: int,
    ) -> None:
        self._kernel, self._accesses, self._footprints = kernel, accesses, footprints
        self._access, self._threads, self._copies = access, threads, copies
        self._scopes: dict[Flow, list[_Scope]] = {}
        self._working_bytes: defaultdict[int | None, float] = defaultdict(float)  # by loop
        self._evenness: dict[Flow, float] = {}
        self.distinct: dict[Flow, float] = {}

    def add(self, number: int | None, flows: list[Flow]) -> None:
        """All the flows of one object. None stands for the private arrays."""
        scopes = {flow: self._scopes_of(flow) for flow in flows}
        sector, line = self._access.sector_bytes, self._access.line_bytes
        asked = sum(own[-1].sectors for own in scopes.values()) or 1
        if number is None:
            sectors, held, apart = 0.0, self._threads * self._kernel.private_bytes / line, 1.0
            evenness = 1.0
        else:
            sectors = self._touched(number, self._threads, sector)
            held = self._touched(number, self._threads, line)
            whole = self._touched(number, self._kernel.iterations / self._kernel.launches, line)
            apart = unshared(held / (whole or 1), self._copies)
            # Accesses that keep to a few places touch less than random ones, and those stay.
            size = (
                self._touched(number, self._kernel.iterations / self._kernel.launches, sector) or 1
            )
            evenness = min(1, sectors / (-size * expm1(-asked / size)))
        # A stream may stand for several accesses far apart, as in a stencil.
        measured = sectors / asked
        lines: defaultdict[int | None, float] = defaultdict(float)
        for flow, own in scopes.items():
            self.distinct[flow], self._evenness[flow] = own[-1].sectors * measured, evenness
            self._scopes[flow] = [s._replace(sectors=s.sectors * max(1, measured)) for s in own]
            for scope in own:
                lines[scope.loop] += scope.lines * max(1, measured)
        for loop, count in lines.items():
            self._working_bytes[loop] += min(count, held) * line * self._copies * apart

    def _touched(self, number: int, threads: float, granule: int) -> float:
        count = self._footprints.granules
        return max(count(number, threads, granule, False), count(number, threads, granule, True))

    def covered(self, flow: Flow, threads: float, trips: list[Axis], granule: int) -> float:
        stream = flow.stream
        if stream.granules_at_one_trip or stream.pattern != "constant":
            in_each = covered(trips, stream.element_bytes, granule)
            return granules(stream, threads, granule) * in_each
        axes = thread_axes(self._kernel, stream, threads)
        return covered([*axes, *trips], stream.element_bytes, granule)

    def _scopes_of(self, flow: Flow) -> list[_Scope]:
        """From the innermost outwards. Trips whose loads are issued together are one."""
        scopes, inside, kernel = [], list[Axis](), self._kernel
        runs = min(1, (flow.stream.loads + flow.stream.stores) / flow.loop.trips)

        def add(loop: int | None, times: float, axes: list[Axis]) -> None:
            sectors, lines = (
                self.covered(flow, self._threads, axes, size)
                for size in (self._access.sector_bytes, self._access.line_bytes)
            )
            scopes.append(_Scope(loop, sectors * times * runs, lines))

        path = kernel.path(flow.loop)
        for loop in path:
            stride = stride_in(flow.stream, loop)
            if loop.region not in self._accesses.unrolled:
                batch = self._accesses.overlapped_trips(loop) if loop is flow.loop else 1
                batch = min(batch, loop.mean_trips)
                add(
                    loop.region,
                    loop.trips / kernel.iterations / batch,
                    [*inside, Axis(stride, batch)],
                )
            inside.append(Axis(stride, loop.mean_trips))
        add(None, path[-1].entries / kernel.iterations if path else 1, inside)
        return scopes

    def misses(self, loop: int | None, cache_bytes: float) -> float:
        return cyclic_misses(self._working_bytes[loop], cache_bytes)

    def lost(self, flow: Flow, cache_bytes: float) -> float:
        """Beyond its distinct sectors."""
        *inner, whole = scopes = self._scopes[flow]
        lost = sum(
            self.misses(scope.loop, cache_bytes) * max(0, scope.sectors - outer.sectors)
            for scope, outer in zip(inner, scopes[1:], strict=True)
        )
        misses = self.misses(None, cache_bytes)
        if is_scattered(flow):
            outgrown = max(0, 1 - cache_bytes / (self._working_bytes[None] or 1))
            misses = self._evenness[flow] ** _HOT_POWER * outgrown
        return lost + misses * max(0, whole.sectors - self.distinct[flow])
