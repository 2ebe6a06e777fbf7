"""A program as it would be in single precision."""

from collections import Counter

from msgspec.structs import replace

from offcast.analysis.resizing import resized_touch, resized_use
from offcast.result.profile import Profile, Region
from offcast.result.workload import Stream, Work, Workload

_DOUBLE_BYTES = 8


def _in_fp32(work: Work) -> Work:
    operations: Counter[str] = Counter()
    for name, amount in work.operations.items():
        operations[name.replace("fp64", "fp32")] += amount
    calls: Counter[str] = Counter()
    for name, amount in work.math_calls.items():
        calls[name if name.endswith("f") and name not in ("erf", "modf") else f"{name}f"] += amount
    return replace(work, operations=dict(operations), math_calls=dict(calls))


def with_fp32_arithmetic(workload: Workload) -> Workload:
    by_window = workload.work_by_window and {
        window: _in_fp32(work) for window, work in workload.work_by_window.items()
    }
    return replace(workload, work=_in_fp32(workload.work), work_by_window=by_window)


def _doubles(profile: Profile) -> set[int]:
    """The objects that are only ever accessed by 8 bytes, in a loop that computes in FP64."""
    doubles, others = set(), set()
    for region in profile.regions:
        for stream in (region.workload and region.workload.streams) or ():
            if stream.element_bytes < _DOUBLE_BYTES:
                others.add(stream.object)
            elif profile.inclusive_work[region.id].flop("fp64") and stream.object is not None:
                doubles.add(stream.object)
    return doubles - others


def _halved(stream: Stream) -> Stream:
    return replace(
        stream,
        element_bytes=stream.element_bytes // 2,
        stride_bytes=stream.stride_bytes and stream.stride_bytes / 2,
        trip_stride_bytes=stream.trip_stride_bytes and stream.trip_stride_bytes / 2,
        loop_strides={loop: stride and stride / 2 for loop, stride in stream.loop_strides.items()},
    )


def in_single_precision(profile: Profile) -> Profile:
    """Its times on the CPU stay as they were measured."""
    doubles = _doubles(profile)
    factors = [0.5 if number in doubles else 1 for number in range(len(profile.objects))]

    def changed(region: Region) -> Region:
        if not region.workload:
            return region
        workload = with_fp32_arithmetic(region.workload)
        workload = replace(
            workload,
            uses=workload.uses
            and [resized_use(u, factors[u.object], factors[u.object]) for u in workload.uses],
            streams=workload.streams
            and [_halved(s) if s.object in doubles else s for s in workload.streams],
            atomics=workload.atomics
            and [replace(a, type="fp32") if a.type == "fp64" else a for a in workload.atomics],
        )
        touches = [resized_touch(touch, factors[touch.object]) for touch in region.touches]
        return replace(region, workload=workload, touches=touches)

    return replace(
        profile,
        regions=list(map(changed, profile.regions)),
        objects=[
            replace(o, size_bytes=int(o.size_bytes * f))
            for o, f in zip(profile.objects, factors, strict=True)
        ],
        touches=[resized_touch(touch, factors[touch.object]) for touch in profile.touches],
        library_calls=[
            replace(call, touches=[resized_touch(t, factors[t.object]) for t in call.touches])
            for call in profile.library_calls
        ],
    )
