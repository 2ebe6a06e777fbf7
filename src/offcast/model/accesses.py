"""The accesses that are left of a loop's once a GPU's compiler has been over them."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from offcast.model.kernel import WORD_BYTES, Kernel, KernelLoop
from offcast.model.unrolling import unrolled_loops
from offcast.result.workload import Stream

_MOST_BYTES_IN_REGISTERS, _MOST_HOISTED_WORDS = 640, 64
# A thread's registers: the fewest that a compiler aims for, those for indexes and addresses, and
# those for the steps of a long operation in double precision.
_USUAL_REGISTERS, _BASE_REGISTERS, _LONG_FP64_REGISTERS, _MOST_REGISTERS = 32, 20, 16, 255
# Those that a compiler spends on loads that are in flight together.
_LOAD_REGISTERS = 14
_INTERLEAVED = 1 << 20  # an element of a private array is this many times as far from the next


def _in_local_memory(stream: Stream) -> Stream:
    """The threads' copies are interleaved, so lanes at one index are neighbours."""
    size, trip = stream.element_bytes, stream.trip_stride_bytes
    stream = replace(
        stream,
        object=None,
        trip_stride_bytes=trip and trip * _INTERLEAVED,
        loop_strides={n: s and s * _INTERLEAVED for n, s in stream.loop_strides.items()},
    )
    if stream.pattern == "constant" or abs(trip or 0) == size:
        return replace(stream, pattern="constant", stride_bytes=size, granules_at_one_trip={})
    # Each index has lines of its own, and a sector of the CPU's array holds a few of them.
    spread = {
        window: {size: min(window, 4 * by[32] * 32 / size + 2 * by[32]) for size in by}
        for window, by in stream.granules_at_one_trip.items()
    }
    return replace(stream, granules_at_one_trip=spread)


class Accesses:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self.unrolled = kernel, unrolled_loops(kernel)
        self._loops = {loop.region: loop for loop in (*kernel.collapsed, *kernel.serial)}
        self.around_loops = {one.parent for one in kernel.serial if one.region not in self.unrolled}
        self._hoisted_words = 0.0
        self._in_registers = self._keeps_arrays_in_registers()
        self._seen: defaultdict[int, list[Stream]] = defaultdict(list)
        self._by_object: defaultdict[int | None, list[Stream]] = defaultdict(list)
        for stream in kernel.streams:
            self._seen[stream.region].append(stream)
            self._by_object[stream.object].append(stream)
        own = {region: list(self._as_in_source(loop)) for region, loop in self._loops.items()}
        # What each loop stores to, with the loops inside it.
        self._stored: defaultdict[int, set[int | None]] = defaultdict(set)
        for loop in kernel.serial:
            stores = [s for s in own[loop.region] if s.stores and not s.is_private]
            stores += [s for s in self._seen[loop.region] if s.is_shared_update and kernel.atomics]
            for outer in kernel.path(loop):
                self._stored[outer.region].update(stream.object for stream in stores)
        self.streams: dict[int, list[Stream]] = {region: [] for region in own}  # by region
        for stream in (stream for streams in own.values() for stream in streams):
            stream = self._with_reloads(stream)
            self.streams[stream.region].append(self._without_repeats(stream))

    def _keeps_arrays_in_registers(self) -> bool:
        private = [stream for stream in self._kernel.streams if stream.is_private]
        rolled = {loop.region for loop in self._kernel.serial} - self.unrolled
        return self._kernel.private_bytes <= _MOST_BYTES_IN_REGISTERS and all(
            stream.pattern == "constant"
            and stream.region not in rolled
            and not any(stream.loop_strides.get(region, 0) != 0 for region in rolled)
            for stream in private
        )

    def _as_in_source(self, loop: KernelLoop) -> Iterator[Stream]:
        kernel, streams = self._kernel, self._seen[loop.region]
        sunk = self._sunk_store(loop) if loop.workload.has_sunk_store and loop.is_serial else None
        for stream in streams + ([sunk] if sunk and not kernel.atomics else []):
            if stream.is_private:
                yield from () if self._in_registers else (_in_local_memory(stream),)
            elif not (stream.is_shared_update and (kernel.atomics or kernel.reductions)):
                yield stream
        # What no stream covers is contiguous, or the same for all if it is outside the last level.
        work = loop.workload.work
        size = max(1, round(work.bytes / (work.loads + work.stores or 1)))
        loads = max(0, work.load_bytes - sum(s.loads * s.element_bytes for s in streams)) / size
        stores = max(0, work.store_bytes - sum(s.stores * s.element_bytes for s in streams)) / size
        if loads + stores <= 8 * len(streams):  # the streams' counts are rounded
            return
        if kernel.streams and kernel.private_bytes and loop.is_serial:  # the frame is not watched
            unseen = Stream(None, loop.region, size, loads, stores, "constant", 0, is_private=True)
            yield from () if self._in_registers else (_in_local_memory(unseen),)
        else:
            is_hoisted = not loop.is_serial and loop is not kernel.collapsed[-1]
            yield Stream(
                None, loop.region, size, loads, stores, "constant", size * (not is_hoisted)
            )

    def _sunk_store(self, loop: KernelLoop) -> Stream | None:
        """The CPU's compiler put it after the loop."""
        for outer in (*self._kernel.path(loop)[1:], self._kernel.collapsed[-1]):
            if stores := [stream for stream in self._seen[outer.region] if stream.stores]:
                sunk = max(stores, key=lambda stream: stream.stores)
                still = self._still_between(sunk, loop)
                # Each of several may have changed the others, so they are loaded again too.
                further = loop.workload.further_sunk_stores
                count = (1 + further) * loop.trips
                still = replace(still, loads=count * bool(further), stores=count)
                return None if sunk.is_private else still
        return None

    def _still_between(self, stream: Stream, inner: KernelLoop) -> Stream:
        """Moved into a loop in which it does not move."""
        outer = {loop.region for loop in self._kernel.path(self._loops[stream.region])}
        still = {loop.region: 0.0 for loop in self._kernel.path(inner) if loop.region not in outer}
        strides = {stream.region: stream.trip_stride_bytes} | stream.loop_strides | still
        return replace(stream, region=inner.region, trip_stride_bytes=None, loop_strides=strides)

    def _may_change(self, stream: Stream, loop: KernelLoop) -> bool:
        """As far as the compiler knows, by a store in that loop."""
        stored = self._stored[loop.region]
        return bool(stored) if loop.may_alias else stream.object in stored

    def _with_reloads(self, stream: Stream) -> Stream:
        """The CPU's compiler may have seen where the arrays come from, and hoisted a load."""
        inner = self._loops.get(-1 if stream.hoisted_from is None else stream.hoisted_from)
        if not (inner and inner.is_serial and self._may_change(stream, inner)) or stream.is_private:
            return stream
        loads = stream.loads * inner.trips / self._loops[stream.region].trips
        return replace(self._still_between(stream, inner), loads=loads)

    def _without_repeats(self, stream: Stream) -> Stream:
        """An element that a loop does not move from stays in a register."""
        own = self._loops[stream.region]
        if stream.is_private:
            return stream
        repeats, words = 1.0, max(1, stream.element_bytes / WORD_BYTES)
        words *= max(stream.loads, stream.stores) / own.trips
        held = 0.0
        for loop in self._kernel.path(own):
            is_tied = self._may_change(stream, loop) and not self._is_own_sum(stream, loop)
            if is_tied or words > _MOST_HOISTED_WORDS:
                break
            if stream.loop_strides.get(loop.region) == 0:
                repeats *= loop.mean_trips
                held = held if loop.region in self.unrolled else words
            elif loop.region in self.unrolled:
                words *= loop.mean_trips
            else:
                break
        self._hoisted_words += held
        return replace(stream, loads=stream.loads / repeats, stores=stream.stores / repeats)

    def _is_own_sum(self, stream: Stream, loop: KernelLoop) -> bool:
        """Whether the compiler knows that nothing else in the loop touches its object."""
        return not loop.may_alias and all(
            other.region == stream.region and other.loop_strides == stream.loop_strides
            for other in self._by_object[stream.object]
            if other.region in self._loops and loop in self._kernel.path(self._loops[other.region])
        )

    @property
    def registers(self) -> int:
        """Of a thread."""
        works = [loop.workload.work for loop in self._loops.values()]
        has_long_fp64 = any(
            work.operations.keys() & {"fp64_div", "fp64_sqrt"}
            or any(not name.endswith("f") for name in work.math_calls)
            for work in works
        )
        words = self._hoisted_words + self._in_registers * self._kernel.private_bytes / WORD_BYTES
        needed = _BASE_REGISTERS + round(words) + _LONG_FP64_REGISTERS * has_long_fp64
        return min(_MOST_REGISTERS, max(_USUAL_REGISTERS, needed))

    def overlapped_trips(self, loop: KernelLoop) -> float:
        """How many trips' loads are in flight together, if nothing in the loop branches."""
        streams = self.streams[loop.region]
        loaded = [stream for stream in streams if stream.loads]
        private = [stream for stream in streams if stream.is_private]
        if any(self._may_change(s, loop) for s in loaded if not s.is_private) or (
            any(s.stores for s in private) and any(map(_is_chased, private))
        ):
            return 1
        branches = loop.workload.has_computed_exit or loop.workload.work_by_window
        if branches or (loop.is_carried and any(_is_chased(stream) for stream in loaded)):
            return 1
        trips = 1.0
        for outer in self._kernel.path(loop):
            trips *= outer.most_trips
            if outer.region not in self.unrolled:
                break
        words = sum(s.loads * max(1, s.element_bytes / WORD_BYTES) for s in loaded) / loop.trips
        return max(1, min(trips, _LOAD_REGISTERS / max(1, words)))


def _is_chased(stream: Stream) -> bool:
    """In a loop that carries a value, an address that jumps about is taken to come from it."""
    return stream.loop_strides.get(stream.region, 0) is None
