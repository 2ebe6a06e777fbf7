"""The copies that each object needs, if some of the program's parts run on the device.

A part is a region, by its id, or a library call, numbered after the regions. Writes on one side
supply bytes that the other lacks, and reads there demand them. What is demanded of a supply is
copied. All amounts are totals over the run."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from offcast.model.copies import Copies
from offcast.result.memory import DataObject, ObjectUse, Touch
from offcast.result.profile import Profile, Region

_NEARLY_ALL, _ALL_BUT_ENDS = 0.98, 0.9999


class _Item(NamedTuple):
    """A toucher of one object, in the body of a loop or outside all loops."""

    first_at: int
    part: int | None  # None for the loop's own code
    reads: float  # how often, and then the bytes each time
    read_bytes: float
    writes: float
    written_bytes: float
    is_assumed: bool = False
    use: ObjectUse | None = None


@dataclass
class Traffic:
    by_part: defaultdict[int, Copies] = field(default_factory=lambda: defaultdict(Copies))
    # The same copies, as far as they repeat, by the part on the host whose touch forces them.
    by_cause: defaultdict[int, Copies] = field(default_factory=lambda: defaultdict(Copies))


class DataFlow:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.parents = [region.parent for region in profile.regions]
        self.parents += [call.region for call in profile.library_calls]
        # For each object and each loop that holds a touch of it, the touchers in their order.
        self.bodies: defaultdict[int, dict[int | None, list[_Item]]] = defaultdict(dict)
        self.objects_of: defaultdict[int, set[int]] = defaultdict(set)  # by part
        self.users: defaultdict[int, set[int]] = defaultdict(set)  # by object
        # Loops whose own uses do not tell all that happens to the object inside them.
        self.must_open: defaultdict[int, set[int]] = defaultdict(set)
        for touch in profile.touches:
            self._add(touch.object, None, _item_of(touch, None))
        for region in profile.regions:
            self._add_region(region)
        for index, call in enumerate(profile.library_calls, len(profile.regions)):
            for touch in call.touches:
                self._add(touch.object, call.region, _item_of(touch, index))
                self.must_open[touch.object].update(self.ancestors(index))
        for number, bodies in self.bodies.items():
            self._connect(number, bodies)

    def ancestors(self, part: int) -> list[int]:
        found = []
        while (parent := self.parents[part]) is not None:
            found.append(part := parent)
        return found

    def _add(self, number: int, parent: int | None, item: _Item) -> None:
        self.bodies[number].setdefault(parent, []).append(item)
        if item.part is not None:
            self.objects_of[item.part].add(number)
            self.users[number].add(item.part)

    def _add_region(self, region: Region) -> None:
        if not region.workload:
            return
        calls = region.workload.calls or 1
        children = self.profile.children[region.id]
        is_leaf = not any(child.workload and child.workload.uses is not None for child in children)
        for use in region.workload.uses or ():
            amounts = (
                calls * use.read_share,
                use.read_bytes,
                calls * use.write_share,
                use.written_bytes,
            )
            self._add(use.object, region.parent, _Item(use.first_at, region.id, *amounts, use=use))
            if is_leaf:
                self._add(use.object, region.id, _Item(use.first_at, None, *amounts))
        for touch in () if is_leaf else region.touches:
            self._add(touch.object, region.id, _item_of(touch, None))

    def _connect(self, number: int, bodies: dict[int | None, list[_Item]]) -> None:
        """Gives a loop a place in its parent, if only the code inside it was seen to touch."""
        placed = {item.part for items in bodies.values() for item in items}
        for loop in [loop for loop in bodies if loop is not None]:
            first_at = min(item.first_at for item in bodies[loop])
            for part in (part for part in (loop, *self.ancestors(loop)) if part not in placed):
                bodies.setdefault(self.parents[part], []).append(_Item(first_at, part, 0, 0, 0, 0))
                placed.add(part)
                self.must_open[number].add(part)
        for items in bodies.values():
            items.sort(key=lambda item: item.first_at)

    def traffic(self, number: int, on_device: Iterable[int]) -> Traffic:
        """No part on the device may lie inside another."""
        users = self.users[number].intersection(on_device)
        return _Simulation(self, number, users).run() if users else Traffic()


def _item_of(touch: Touch, part: int | None) -> _Item:
    reads, writes = touch.times * bool(touch.read_bytes), touch.times * bool(touch.written_bytes)
    return _Item(
        touch.first_at, part, reads, touch.read_bytes, writes, touch.written_bytes, touch.is_assumed
    )


@dataclass
class _Supply:
    """Bytes that one side has written, and that the other lacks."""

    amount: float = 0
    times: float = 1
    part: int | None = None  # that wrote the most of them
    is_assumed: bool = False


class _Simulation:
    def __init__(self, flow: DataFlow, number: int, on_device: set[int]) -> None:
        self._profile, self._bodies, self._on_device = flow.profile, flow.bodies[number], on_device
        self._data: DataObject = flow.profile.objects[number]
        self._with_device_work = on_device.union(*map(flow.ancestors, on_device))
        self._opened = flow.must_open[number] | self._with_device_work
        # An object in many blocks may be known from a call alone.
        self._size = self._data.size_bytes or max(
            max(item.read_bytes, item.written_bytes, 1)
            for items in self._bodies.values()
            for item in items
        )
        self._host, self._device = _Supply(self._size), _Supply()
        self._demands: dict[int, float] = {}  # what is left, by the item's identity
        self._has_started = False
        self._untouched_bytes = 0 if self._data.is_scattered else self._size
        self._traffic = Traffic()

    def run(self) -> Traffic:
        outermost = self._bodies[None]
        if self._data.starts_undefined and self._is_scratch():
            self._host.amount = 0
        last = max(n for n, item in enumerate(outermost) if item.part in self._with_device_work)
        self._meet(outermost[: last + 1], None, 1, True)
        # Once the device is done with it, an object comes back whole.
        for item in outermost[last + 1 :]:
            if self._reads(item):
                self._copy_out(self._size, 1, None, item.is_assumed)
            elif item.written_bytes >= self._size:
                self._device.amount = 0
        if self._profile.has_unseen_code:
            self._copy_out(self._size, 1, None, True)
        return self._traffic

    def _leaves(self, item: _Item) -> list[_Item]:
        if item.part not in self._opened or item.part in self._on_device:
            return [item]
        return [leaf for inner in self._bodies.get(item.part, ()) for leaf in self._leaves(inner)]

    def _reads(self, item: _Item) -> bool:
        return any(leaf.reads for leaf in self._leaves(item))

    def _is_scratch(self) -> bool:
        """Whether nothing needs what it held at first."""
        leaves = [leaf for item in self._bodies[None] for leaf in self._leaves(item)]
        first = leaves[0]
        reads_first = first.reads and not (first.use and first.use.overwrites_first)
        # A compiler may have done a first or last iteration outside the loop.
        fills = first.part in self._on_device and first.written_bytes >= _ALL_BUT_ENDS * self._size
        return not reads_first and (fills or all(leaf.part in self._on_device for leaf in leaves))

    def _meet(
        self, items: Iterable[_Item], loop: int | None, iterations: float, supplies: bool
    ) -> None:
        opened, device = self._opened, self._device
        for item in items:
            if item.part is None or item.part not in opened:
                # Most only read what the host has already.
                if device.amount or (supplies and item.writes):
                    self._run_on_host(item, loop, iterations, supplies)
            elif item.part in self._on_device:
                self._run_on_device(item, supplies)
            else:
                self._run_loop(item.part, supplies)

    def _run_loop(self, loop: int, supplies: bool) -> None:
        workload = self._profile.regions[loop].workload
        entries = (workload and workload.calls) or 1
        iterations = max(entries, (workload and workload.iterations) or 1)
        sides, limit, body = (
            (self._host, self._device),
            entries * self._size,
            self._bodies.get(loop, ()),
        )
        passing = [max(0, side.amount - limit) for side in sides]
        for side in sides:
            side.amount = min(side.amount, limit)
        self._meet(body, loop, iterations, supplies)
        # What one iteration leaves, the next may demand. The last leaves it to what follows.
        leaving = [side.amount * entries / iterations for side in sides]
        if supplies and iterations > entries:
            for side, amount in zip(sides, leaving, strict=True):
                side.amount -= amount
            self._meet(body, loop, iterations, False)
            for side, amount in zip(sides, leaving, strict=True):
                side.amount += amount
        for side, amount in zip(sides, passing, strict=True):
            side.amount = min(side.amount, limit) + amount

    def _take(self, item: _Item, supply: _Supply, demand: float) -> float:
        left = self._demands.get(id(item), demand)
        taken = min(left, supply.amount)
        self._demands[id(item)] = left - taken
        supply.amount -= taken
        return taken

    def _run_on_device(self, item: _Item, supplies: bool) -> None:
        assert item.part is not None
        use, host = item.use, self._host
        workload = self._profile.regions[item.part].workload if use else None
        # Where two buffers take turns, the host's touches follow the same turns.
        launches = (workload and workload.calls) or max(item.reads, item.writes)
        used = max(item.read_bytes, item.written_bytes)
        size = min(self._size, used) if self._data.is_scattered else self._size
        fills = not item.reads and item.written_bytes >= size
        if not self._has_started and use and use.overwrites_first:
            host.amount = max(0, host.amount - size)
        self._has_started = True
        taken = self._take(item, host, launches * size)
        if taken and not (use.overwrites_always if use else fills):
            count = min(launches, host.times) * self._blocks(taken / min(launches, host.times))
            causes = [self._traffic.by_cause[host.part]] if host.part is not None else []
            for copies in self._traffic.by_part[item.part], *causes:
                copies.in_bytes += taken
                copies.in_count += count
                copies.is_assumed |= host.is_assumed
        if supplies and item.writes and launches * size > self._device.amount:
            self._device.amount = launches * size
            self._device.times, self._device.part = launches, item.part

    def _run_on_host(
        self, item: _Item, loop: int | None, iterations: float, supplies: bool
    ) -> None:
        cause = None if loop is None else loop if item.part is None else item.part
        if item.reads:
            left = self._demands.get(id(item), item.reads * item.read_bytes)
            self._demands[id(item)] = left - self._copy_out(
                left, item.reads, cause, item.is_assumed
            )
        elif item.written_bytes >= self._size:
            self._take(item, self._device, item.writes * self._size)
        if supplies and item.writes:
            host, written = self._host, item.writes * item.written_bytes
            self._untouched_bytes = max(0, self._untouched_bytes - item.written_bytes)
            if 2 * written > host.amount or item.writes > host.times:
                host.part, host.is_assumed = cause, item.is_assumed
            host.times = max(item.writes, host.times * bool(host.amount))
            is_whole = item.written_bytes >= _NEARLY_ALL * self._size
            host.amount = max(host.amount, written) if is_whole else host.amount + written
            host.amount = min(host.amount, iterations * self._size)

    def _copy_out(self, demand: float, times: float, cause: int | None, is_assumed: bool) -> float:
        device = self._device
        taken = min(demand, device.amount)
        if taken and device.part is not None:
            # A part of the object comes back, and the rest is still missing afterwards.
            device.amount -= taken if taken >= _NEARLY_ALL * self._size else 0
            times, fresh = min(times, device.times), min(taken, self._untouched_bytes)
            fresh *= taken >= times * _NEARLY_ALL * self._size
            self._untouched_bytes -= fresh
            causes = [self._traffic.by_cause[cause]] if cause is not None else []
            for copies in self._traffic.by_part[device.part], *causes:
                copies.out_bytes += taken
                copies.out_count += times * self._blocks(taken / times)
                copies.fresh_bytes += fresh
                copies.is_assumed |= is_assumed
        return taken

    def _blocks(self, copied_bytes: float) -> float:
        return max(1, self._data.blocks * min(1, copied_bytes / self._size))
