"""What a launch would be after the fix that a rule advises. The model then gives the saving."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from msgspec.structs import replace

from offcast.analysis.units import percent
from offcast.devices.device import Device
from offcast.model.flows import access_of
from offcast.model.lanes import granules
from offcast.result.kernels import Counted, Replay, Sharing
from offcast.result.memory import Footprint, ObjectUse
from offcast.result.profiled import ProfiledLaunch
from offcast.result.workload import Stream, Work

_MOST_USED_SHARE = 0.5
_BE_NEIGHBOURS = (
    "Give neighbouring work-items neighbouring elements: swap the dimensions of the launch or of "
    "the array, split an array of structures into arrays, or go through a tile in local memory."
)


class Fix(NamedTuple):
    launch: Counted  # after it
    line: int | None
    message: str  # follows the kernel's name
    advice: str


def used_share(stream: Stream, device: Device) -> float:
    """Of the sectors that one access of a sub-group touches, the bytes that it asks for."""
    lanes, sector = device.shape.lanes, access_of(device).sector_bytes
    return min(1, lanes * stream.element_bytes / (sector * granules(stream, lanes, sector)))


def _is_strided(stream: Stream, replay: Replay, device: Device) -> bool:
    """A gather through an index is left alone: no layout is known that would mend it."""
    return (
        stream.object is not None
        and replay.objects[stream.object].space == "global"
        and not stream.is_shared_update
        and abs(stream.stride_bytes or 0) > stream.element_bytes
        and used_share(stream, device) <= _MOST_USED_SHARE
    )


def _contiguous(stream: Stream, items: int) -> Stream:
    size = stream.element_bytes
    return replace(
        stream,
        pattern="constant",
        stride_bytes=size,
        trip_stride_bytes=stream.trip_stride_bytes and size * items,
        granules_at_one_trip={},
    )


def _packed(use: ObjectUse, streams: list[Stream], items: int) -> ObjectUse:
    """It touches no more granules than its bytes fill."""
    own = [stream for stream in streams if stream.object == use.object]
    loaded = sum(stream.loads * stream.element_bytes for stream in own) / items
    stored = sum(stream.stores * stream.element_bytes for stream in own) / items

    def capped(counts: dict[int, float], count_bytes: float) -> dict[int, float]:
        return {size: min(count, count_bytes / size) for size, count in counts.items()}

    footprints = {
        window: Footprint(
            capped(one.read, loaded * (window or items)),
            capped(one.written, stored * (window or items)),
        )
        for window, one in use.footprints.items()
    }
    return replace(use, footprints=footprints)


def coalesced(replay: Replay, device: Device) -> Iterator[Fix]:
    workload, items = replay.workload, prod(replay.global_size)
    strided = [s for s in workload.streams or () if _is_strided(s, replay, device)]
    if not strided:
        return
    objects = dict.fromkeys(stream.object for stream in strided)
    streams = [_contiguous(s, items) if s in strided else s for s in workload.streams or ()]
    uses = [_packed(u, streams, items) if u.object in objects else u for u in workload.uses or ()]
    worst = max(strided, key=lambda s: (s.loads + s.stores) / used_share(s, device))
    assert worst.object is not None and worst.stride_bytes
    others = [replay.objects[n].name for n in objects if n is not None and n != worst.object]
    yield Fix(
        replace(replay, workload=replace(workload, streams=streams, uses=uses)),
        worst.line,
        f"{'reads' if worst.loads else 'writes'} `{replay.objects[worst.object].name}` at line "
        f"{worst.line} with neighbouring work-items {'about ' * (worst.pattern != 'constant')}"
        f"{abs(worst.stride_bytes):,.0f} bytes apart, so each access uses "
        f"{percent(used_share(worst, device))} of the memory that it touches."
        + f" Its accesses to {', '.join(f'`{name}`' for name in others)} are strided too."
        * bool(others),
        _BE_NEIGHBOURS,
    )


def coalesced_requests(launch: ProfiledLaunch, device: Device) -> Iterator[Fix]:
    """From counters, which tell neither the array nor a stride from a gather."""
    asked = launch.work.load_bytes + launch.work.store_bytes - launch.bytes["local"]
    # A request of few lanes touches a whole sector, however they lie.
    least = max(asked, launch.requests * access_of(device).sector_bytes)
    if not launch.sector_bytes or least > _MOST_USED_SHARE * launch.sector_bytes:
        return
    moved = launch.bytes | {"l1": max(least, launch.bytes["l1"] - launch.sector_bytes + least)}
    for level in "l2", "dram":
        moved[level] = min(moved[level], moved["l1"] + moved["sampler"])
    yield Fix(
        replace(launch, bytes=moved),
        None,
        f"uses {percent(asked / launch.sector_bytes)} of the global memory that its accesses "
        "touch, so neighbouring threads are far apart in it.",
        f"{_BE_NEIGHBOURS} If the addresses come from an index, sort that.",
    )


def _shuffled(replay: Replay, chosen: list[Sharing], lanes: int) -> Replay:
    """A shuffle costs what a load from local memory does. A reduction loses its loop, gains a
    shuffle and an addition for each halving of a sub-group, and keeps one barrier."""
    workload, items = replay.workload, prod(replay.global_size)
    reduced = {one.object for one in chosen if one.is_reduction}
    exchanged = {one.object for one in chosen} - reduced
    streams = [
        stream
        for stream in workload.streams or ()
        if stream.object not in reduced and not (stream.object in exchanged and stream.stores)
    ]
    of_reductions = [stream for stream in workload.streams or () if stream.object in reduced]
    emptied = {s.region for s in of_reductions} - {s.region for s in streams}
    loops = [
        replace(loop, workload=replace(loop.workload, iterations=0)) if region in emptied else loop
        for region, loop in enumerate(replay.loops, 1)
    ]
    steps = items * (lanes.bit_length() - 1)
    streams += [
        Stream(number, 0, size, steps, 0, "constant", size)
        for number, size in {s.object: s.element_bytes for s in of_reductions}.items()
    ]
    added = Work({"fp32_add": steps * len(reduced)})
    workload = replace(
        workload,
        streams=streams,
        work=Work.total([workload.work, added]),
        work_by_window={
            w: Work.total([own, added]) for w, own in (workload.work_by_window or {}).items()
        },
    )
    barriers = min(replay.barriers, items * bool(reduced))
    return replace(replay, workload=workload, loops=loops, barriers=barriers)


def with_sub_groups(replay: Replay, device: Device) -> Iterator[Fix]:
    """Only if no other local array needs the barriers."""
    lanes = device.shape.lanes
    chosen = [s for s in replay.sharing if s.is_reduction or (s.least_window or lanes + 1) <= lanes]
    arrays = sum(one.space == "local" for one in replay.objects)
    if lanes < 2 or not replay.barriers or not chosen or len(chosen) < arrays:
        return
    first = max(chosen, key=lambda one: one.is_reduction)
    barriers = replay.barriers / prod(replay.global_size)
    where = (
        f"through the local array `{replay.objects[first.object].name}` at line {first.line}, with "
        f"{barriers:,.0f} barrier{'s' * (round(barriers) != 1)} for each work-item."
    )
    if first.is_reduction:
        message = f"combines its group's values {where}"
        advice = (
            "Combine each sub-group's with `sub_group_reduce_add` or its like (in CUDA, "
            "`__shfl_down_sync`), and pass only their results through local memory."
        )
    else:
        message = f"passes values among at most {first.least_window} neighbours {where}"
        advice = (
            "Those are in one sub-group, so `sub_group_shuffle` or `sub_group_broadcast` (in CUDA, "
            "`__shfl_sync`) needs neither the array nor a barrier."
        )
    yield Fix(_shuffled(replay, chosen, lanes), first.line, message, advice)
