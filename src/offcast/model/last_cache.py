"""How much of a launch's data comes from DRAM, and how long that takes."""

from collections.abc import Mapping

from offcast.devices.device import Device
from offcast.model.accesses import Accesses
from offcast.model.flows import Flow, access_of
from offcast.model.kernel import Kernel
from offcast.model.reuse import Reuse, cyclic_misses, is_scattered
from offcast.model.shape import LaunchShape
from offcast.model.windows import Footprints

_DRAM_BURST_BYTES = 64


class LastCache:
    """Its methods set the flows' `far`, and return seconds of DRAM."""

    def __init__(
        self, kernel: Kernel, shape: LaunchShape, device: Device, footprints: Footprints
    ) -> None:
        self._kernel, self._shape, self._device = kernel, shape, device
        self.dram_bytes = 0.0  # of what has been fetched
        self._access, self._footprints, self._uses = access_of(device), footprints, footprints.uses
        self._wave = min(shape.threads, shape.wave_threads)
        self._moved = {number: self._moved_by(number, shape.threads) for number in self._uses}
        self._object_bytes = sum(kernel.object_sizes[number] for number in self._uses)
        self._distinct_bytes = sum(  # it holds whole lines, however little of each is used
            min(kernel.object_sizes[n], self._access.line_bytes * sum(self._lines(n)))
            for n in self._uses
        )

    def _bytes(self, number: int, threads: float, is_written: bool = False) -> float:
        sector = self._access.sector_bytes
        return sector * self._footprints.granules(number, threads, sector, is_written)

    def _moved_by(self, number: int, threads: float) -> float:
        use = self._uses[number]
        read, written = self._bytes(number, threads), self._bytes(number, threads, True)
        return read * use.read_share + written * use.write_share

    def _lines(self, number: int) -> tuple[float, float]:
        """That a launch reads, and that it writes."""
        use, threads, line = self._uses[number], self._shape.threads, self._access.line_bytes
        read, written = (self._footprints.granules(number, threads, line, w) for w in (False, True))
        return read * use.read_share, written * use.write_share

    def _streaming_s(self, number: int) -> float:
        """Once through all that a launch uses of it. A part of a line costs as a random access."""
        access, bytes_per_s = self._access, self._device.memory.dram_bytes_per_s
        read_lines, written_lines = self._lines(number)
        written = self._bytes(number, self._shape.threads, True) * self._uses[number].write_share
        read_s = max(
            (self._moved[number] - written) / bytes_per_s, read_lines * access.dram_random_read_s
        )
        unfilled = max(0, written_lines - written / access.line_bytes)
        return read_s + written / bytes_per_s + unfilled * access.dram_random_write_s

    def _ramp(self, size_bytes: float) -> float:
        memory = self._device.memory
        span = max(1, memory.l2_misses_bytes - memory.l2_holds_bytes)
        return min(1, max(0, (size_bytes - memory.l2_holds_bytes) / span))

    def _far(self, number: int) -> float:
        """By what has passed through the last cache since the object's bytes last did."""
        reuse = self._uses[number].reuse_between_entries
        recent = self._ramp(self._distinct_bytes + self._kernel.bytes_since_use.get(number, 0))
        new = 0 if reuse is None or self._uses[number].read_share < 1 else 1 - reuse
        return max(recent, new * self._ramp(self._object_bytes))

    def fetch(self, accesses: Accesses, by_object: Mapping[int | None, list[Flow]]) -> float:
        tables = {
            number
            for number, own in by_object.items()
            if number is not None and any(map(is_scattered, own))
        }
        # The tables compete for the last cache.
        held_bytes = sum(self._table_bytes(number) for number in tables)
        far = max(0, 1 - self._access.l2_table_bytes / held_bytes) if tables else 0
        dram_s = sum(self._fetch_table(number, by_object[number], far) for number in tables)
        streams = {number: own for number, own in by_object.items() if number not in tables}
        for number, own in streams.items():
            for flow in own:
                flow.far = 0 if number is None else self._far(number)
        for number in self._uses.keys() - tables:
            self.dram_bytes += self._far(number) * self._moved[number]
            dram_s += self._far(number) * self._streaming_s(number)
        return dram_s + self._fetch_again(accesses, streams)

    def _fetch_again(self, accesses: Accesses, by_object: Mapping[int | None, list[Flow]]) -> float:
        """What a wave of groups comes back to too late, or needs after the wave before."""
        access, memory, waves = self._access, self._device.memory, self._shape.threads / self._wave
        cache_bytes = memory.l2_holds_bytes
        if not cyclic_misses(
            self._distinct_bytes + self._wave * self._kernel.private_bytes, cache_bytes
        ):
            return 0
        reuse = Reuse(self._kernel, accesses, self._footprints, access, self._wave, 1)
        for number, own in by_object.items():
            reuse.add(number, own)
        dram_s, flushed = 0.0, reuse.misses(None, cache_bytes)
        for number, own in by_object.items():
            again = 0.0
            if number is not None:
                again = flushed * max(
                    0, waves * self._moved_by(number, self._wave) - self._moved[number]
                )
            self.dram_bytes += again
            dram_s += again / memory.dram_bytes_per_s
            for flow in own:
                lost = waves * reuse.lost(flow, cache_bytes)
                read, written = min(lost, flow.fetched), min(lost, flow.written)
                at_random_s = (
                    read * access.dram_random_read_s + written * access.dram_random_write_s
                )
                moved = (read + written) * access.sector_bytes
                self.dram_bytes += moved
                dram_s += max(
                    moved / memory.dram_bytes_per_s, at_random_s * flow.lines / flow.sectors
                )
                flow.far = max(flow.far, read / (flow.fetched or 1))
        return dram_s

    def fetch_unseen(self, flows: list[Flow], memory_bytes: int | None) -> float:
        """Of data too small to be an object, and of accesses that were not seen."""
        unseen = [f for f in flows if not self._kernel.streams or not f.stream.line]
        requested = self._access.sector_bytes * sum(flow.asked + flow.written for flow in unseen)
        known = sum(self._moved.values())
        distinct = min(requested, known or memory_bytes or requested)
        for flow in unseen:
            flow.fetched, flow.far = flow.asked * distinct / (requested or 1), self._ramp(distinct)
        moved = 0 if known else self._ramp(distinct) * distinct
        self.dram_bytes += moved
        return moved / self._device.memory.dram_bytes_per_s

    def _table_bytes(self, number: int) -> float:
        threads, footprints = self._shape.threads, self._footprints
        bursts = (footprints.granules(number, threads, _DRAM_BURST_BYTES, w) for w in (False, True))
        return _DRAM_BURST_BYTES * max(1, *bursts)

    def _fetch_table(self, number: int, flows: list[Flow], far: float) -> float:
        """For an object that is accessed irregularly."""
        access, wave, waves = self._access, self._wave, self._shape.threads / self._wave
        fetched = access.sector_bytes * sum(flow.fetched for flow in flows)
        first_use = min(1, self._bytes(number, self._shape.threads) / (fetched or 1))
        for flow in flows:
            flow.far = max(far, self._far(number) * first_use)
        bytes_per_s = self._device.memory.dram_bytes_per_s
        lines = self._footprints.granules(number, wave, access.line_bytes, False)
        wave_s = max(lines * access.dram_random_read_s, self._bytes(number, wave) / bytes_per_s)
        written = sum(flow.written for flow in flows)
        at_random_s = far * (waves * wave_s + written * access.dram_random_write_s)
        wave_bytes = max(lines * _DRAM_BURST_BYTES, self._bytes(number, wave))
        at_random = far * (waves * wave_bytes + written * access.sector_bytes)
        streamed = self._far(number) * self._moved[number]
        self.dram_bytes += max(at_random, streamed)
        return max(at_random_s, streamed / bytes_per_s)
