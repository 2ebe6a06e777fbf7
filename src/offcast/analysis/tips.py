"""What to do after the plain port of a region, each change with its modelled gain."""

import dataclasses
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from offcast.analysis.copies import PartCopies
from offcast.analysis.precision import with_fp32_arithmetic
from offcast.analysis.units import count, duration, object_name, place, size
from offcast.devices.device import Device
from offcast.model.kernel import Kernel, KernelLoop, kernel_of
from offcast.result.forecast import Estimate, Tip
from offcast.result.profile import Profile, Region
from offcast.result.workload import Stream, Work, Workload

_LEAST_OF_KERNEL, _LEAST_OF_TOTAL = 0.2, 0.1
_SLOW_FP64 = 4  # times the cost of FP32
_MOST_OF_THE_WORK = 0.8
_OF_COPIES = "pinned-memory", "hoist-copy"


def _is_wasteful(stream: Stream) -> bool:
    return (
        stream.pattern == "constant" and abs(stream.stride_bytes or 0) >= 2 * stream.element_bytes
    )


def _packed(stream: Stream, kernel: Kernel) -> Stream:
    """Neighbouring threads have neighbouring elements, and each trip goes past all of those."""
    row = stream.element_bytes * kernel.iterations / kernel.launches
    trips = {loop.region for loop in kernel.serial} & stream.loop_strides.keys()
    return replace(
        stream,
        stride_bytes=stream.element_bytes,
        trip_stride_bytes=stream.trip_stride_bytes and row,
        granules_at_one_trip={},
        loop_strides={loop: stream.loop_strides[loop] and row for loop in trips},
    )


def _reordered(kernel: Kernel, level: KernelLoop) -> Kernel:
    """With that level varying fastest. Each of the others goes on where the last one ended."""
    levels = {one.region for one in kernel.collapsed}
    streams = [
        replace(s, loop_strides={n: to for n, to in s.loop_strides.items() if n not in levels})
        for s in level.workload.streams or ()
    ]
    return dataclasses.replace(kernel, streams=streams)


def _changed(kernel: Kernel, change: Callable[[Workload], Workload]) -> Kernel:
    def each(loops: list[KernelLoop]) -> list[KernelLoop]:
        return [dataclasses.replace(loop, workload=change(loop.workload)) for loop in loops]

    return dataclasses.replace(kernel, collapsed=each(kernel.collapsed), serial=each(kernel.serial))


def for_one_turned_down(tips: list[Tip], estimate: Estimate, baseline_s: float) -> list[Tip]:
    """Their gains are over a port that is slower than the CPU, so each says where it leads. There
    are none if the best kernel would still be slower with no copies at all."""
    best_s = max((tip.saving_s for tip in tips if tip.rule not in _OF_COPIES), default=0)
    if estimate.kernel_s + estimate.launch_s - best_s >= baseline_s:
        return []
    return [
        replace(
            tip,
            message=f"{tip.message} The port would then take "
            f"{duration(estimate.total_s - tip.saving_s)}, against {duration(baseline_s)} now.",
        )
        for tip in tips
    ]


class Tips:
    def __init__(
        self,
        profile: Profile,
        device: Device,
        estimate: Callable[[Kernel], Estimate],
        is_parallel: Callable[[Region], bool],
    ) -> None:
        self._profile, self._device = profile, device
        self._estimate, self._is_parallel = estimate, is_parallel

    def of(self, kernel: Kernel, estimate: Estimate, copies: PartCopies | None) -> list[Tip]:
        """The largest gain first. Each is that of the one change, so they do not add up."""
        running_s = estimate.kernel_s + estimate.launch_s
        found = [
            tip
            for tip in (
                *self._strides(kernel, running_s),
                *self._fp32(kernel, running_s),
                *self._inner_loop(kernel, running_s),
            )
            if tip.saving_s >= _LEAST_OF_KERNEL * running_s
        ]
        if copies:
            found += (
                tip
                for tip in self._copies(copies)
                if tip.saving_s >= _LEAST_OF_TOTAL * estimate.total_s
            )
        return sorted(found, key=lambda tip: -tip.saving_s)

    def _at(self, region: int) -> str:
        found = self._profile.regions[region]
        return place(found.file, found.line, found.function)

    def _strides(self, kernel: Kernel, running_s: float) -> Iterator[Tip]:
        wasteful = list(filter(_is_wasteful, kernel.streams))
        if not wasteful:
            return
        worst = max(
            wasteful, key=lambda s: (s.loads + s.stores) * min(128, abs(s.stride_bytes or 0))
        )
        name = (
            "memory" if worst.object is None else object_name(self._profile.objects[worst.object])
        )
        where = place(self._profile.regions[worst.region].file, worst.line, "the loop")
        stride = abs(worst.stride_bytes or 0)
        fact = (
            f"At {where}, neighbouring threads are {stride:,.0f} bytes apart in {name}, "
            f"and use {worst.element_bytes} bytes each."
        )
        orders = [
            (
                running_s - self._estimate(_reordered(kernel, level)).total_s,
                level.region,
            )
            for level in kernel.collapsed[:-1]
            if level.workload.streams
        ]
        if orders and max(orders)[0] >= _LEAST_OF_KERNEL * running_s:
            saving_s, region = max(orders)
            yield Tip(
                "loop-order", f"{fact} Make the loop at {self._at(region)} the innermost.", saving_s
            )
            return
        packed = {stream.object for stream in wasteful}

        def with_packed_objects(workload: Workload) -> Workload:
            uses = [
                replace(u, footprints={}) if u.object in packed else u for u in workload.uses or ()
            ]
            return replace(workload, uses=uses)

        streams = [_packed(s, kernel) if _is_wasteful(s) else s for s in kernel.streams]
        changed = dataclasses.replace(_changed(kernel, with_packed_objects), streams=streams)
        is_rows = (
            stride > 32 * worst.element_bytes or worst.trip_stride_bytes == worst.element_bytes
        )
        fix = "Store it transposed." if is_rows else "Give each field an array of its own."
        yield Tip("layout", f"{fact} {fix}", running_s - self._estimate(changed).total_s)

    def _fp32(self, kernel: Kernel, running_s: float) -> Iterator[Tip]:
        costs = self._device.operations.costs
        if (ratio := costs["fp64"].slots / costs["fp32"].slots) >= _SLOW_FP64:
            message = (
                f"Double precision is {count(ratio)} times as slow as single on this GPU. "
                "Compute in single precision, if that is accurate enough."
            )
            changed = _changed(kernel, with_fp32_arithmetic)
            yield Tip("fp32", message, running_s - self._estimate(changed).total_s)

    def _inner_loop(self, kernel: Kernel, running_s: float) -> Iterator[Tip]:
        profile, work = self._profile, self._profile.inclusive_work
        nest = [profile.regions[level.region] for level in kernel.collapsed]
        for inner in profile.children[nest[-1].id]:
            share = work[inner.id].instructions / max(1, work[nest[0].id].instructions)
            is_counted = inner.workload and inner.workload.iterations and inner.workload.calls
            if share >= _MOST_OF_THE_WORK and is_counted and self._is_parallel(inner):
                reduces = bool(inner.dependence and inner.dependence.verdict == "reduction")
                # What is outside the inner loop is then done once for many threads.
                wider = kernel_of(profile, [*nest, inner])
                outer = [
                    dataclasses.replace(
                        level, workload=replace(level.workload, work=Work(), work_by_window=None)
                    )
                    for level in wider.collapsed[:-1]
                ]
                wider = dataclasses.replace(
                    wider,
                    collapsed=[*outer, wider.collapsed[-1]],
                    reductions=max(reduces, wider.reductions),
                )
                after_s = self._estimate(wider).total_s + (1 - share) * running_s
                message = (
                    f"Run the loop at {self._at(inner.id)} in parallel too"
                    f"{', as a reduction' * reduces}: "
                    f"{count(wider.iterations / wider.launches)} threads in place of "
                    f"{count(kernel.iterations / kernel.launches)}."
                )
                yield Tip("inner-parallel", message, running_s - after_s)

    def _copies(self, copies: PartCopies) -> Iterator[Tip]:
        link, profile = self._device.link, self._profile
        if not link or self._device.shape.shares_host_memory:
            return
        own = copies.by_object.values()
        total = size(sum(one.in_bytes + one.out_bytes for one in own))
        saving_s = sum(one.seconds(link) - one.seconds(link, is_pinned=True) for one in own)
        yield Tip(
            "pinned-memory",
            f"Allocate its data as pinned memory, to copy {total} faster.",
            saving_s,
        )
        if not copies.forced:
            return
        (number, cause), forced = max(copies.forced.items(), key=lambda item: item[1].seconds(link))
        if cause < len(profile.regions):
            holds_others = any(child.workload for child in profile.children[cause])
            what = f"{'Code in the' if holds_others else 'The'} loop at {self._at(cause)}"
        else:
            call = profile.library_calls[cause - len(profile.regions)]
            what = f"The call of {call.callee} at {place(call.file, call.line, 'an unknown line')}"
        # One copy each way remains, around the loop.
        whole, own_s = profile.objects[number].size_bytes, copies.by_object[number].seconds(link)
        repeated = dataclasses.replace(
            forced,
            in_bytes=max(0, forced.in_bytes - whole),
            out_bytes=max(0, forced.out_bytes - whole),
            fresh_bytes=0,
        )
        message = (
            f"{what} touches {object_name(profile.objects[number])} on the host between launches, "
            f"which copies {size(forced.in_bytes + forced.out_bytes)}. Do that on the GPU, or less "
            "often, so that the copies can leave the loop."
        )
        yield Tip("hoist-copy", message, min(own_s, repeated.seconds(link)))
