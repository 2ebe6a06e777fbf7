"""What neighbouring threads touch in one access."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import ceil, prod
from typing import NamedTuple

from offcast.model.kernel import WORD_BYTES, Kernel
from offcast.model.windows import between
from offcast.result.workload import Stream

_SAMPLED_SUB_GROUPS = 4
_APART = 7919 * 128  # stands for a stride that is not constant


class Axis(NamedTuple):
    """A loop, as an access goes through it."""

    stride_bytes: float | None  # None if it is not constant
    steps: float


class Touched(NamedTuple):
    sectors: float
    lines: float
    bank_cycles: float  # the most words that lie in one bank


def granules(stream: Stream, lanes: float, granule: int) -> float:
    """That so many neighbouring iterations of the innermost parallel loop touch."""
    if stream.granules_at_one_trip:
        measured = {window: by[granule] for window, by in stream.granules_at_one_trip.items()}
        return between({1: 1.0, **measured}, lanes) * max(1, lanes / max(measured))
    stride = granule if stream.stride_bytes is None else abs(stream.stride_bytes)
    return max(1, lanes * min(1, stride / granule))


def thread_axes(kernel: Kernel, stream: Stream, threads: float) -> list[Axis]:
    """The collapsed levels that so many neighbouring threads span, the fastest first."""
    levels = kernel.collapsed[::-1]
    is_hoisted = any(stream.region == level.region for level in levels[1:])
    axes, stride, following = [], stream.stride_bytes, None
    for level in levels:
        if level is not levels[0]:  # one that was not seen goes on where the last ended
            stride = None if stream.is_private else stream.loop_strides.get(level.region, following)
            stride = following if stream.is_private or is_hoisted else stride
        steps = threads if level is levels[-1] else min(threads, level.mean_trips)
        axes.append(Axis(stride, steps))
        following, threads = stride and stride * steps, threads / steps
        if threads <= 1:
            break
    return axes


def covered(axes: Iterable[Axis], element_bytes: int, granule: int) -> float:
    """The granules that an access touches as it goes through all these loops."""
    axes = list(axes)
    run, pieces, pitch = float(element_bytes), 1.0, 0.0
    for stride, steps in sorted((abs(stride), steps) for stride, steps in axes if stride):
        if not pitch and stride <= max(run, granule):
            run += stride * (steps - 1)
        elif pitch and stride < pieces * pitch:  # it comes back to the same pieces
            pieces += (steps - 1) * min(pieces, max(1, stride / pitch))
        else:
            pieces, pitch = pieces * steps, pitch or stride
    scattered = prod(steps for stride, steps in axes if stride is None)
    return scattered * pieces * max(1, run / granule)


@lru_cache(maxsize=1 << 14)
def _laid_out(
    axes: tuple[tuple[int, int], ...], element_bytes: int, lanes: int, sizes: tuple[int, int, int]
) -> Touched:
    """The mean over a few sub-groups, from their addresses. The last axis has no end."""
    sector_bytes, line_bytes, banks = sizes
    sums = [0.0, 0.0, 0.0]
    for sample in range(_SAMPLED_SUB_GROUPS):
        addresses = set()
        for thread in range(7 * sample * lanes, (7 * sample + 1) * lanes):
            address = 0
            for stride, steps in axes[:-1]:
                thread, index = divmod(thread, steps)
                address += stride * index
            addresses.add(address + axes[-1][0] * thread)
        words = {
            address // WORD_BYTES + part
            for address in addresses
            for part in range(ceil(element_bytes / WORD_BYTES))
        }
        sums[0] += len({word * WORD_BYTES // sector_bytes for word in words})
        sums[1] += len({word * WORD_BYTES // line_bytes for word in words})
        sums[2] += max(Counter(word % banks for word in words).values()) if banks > 1 else 1
    return Touched(*(total / _SAMPLED_SUB_GROUPS for total in sums))


def touched(
    kernel: Kernel, stream: Stream, lanes: int, active: float, sizes: tuple[int, int, int]
) -> Touched:
    """By a sub-group of which a share is `active`. `sizes` are of a sector and a line, and the
    number of banks."""
    if stream.granules_at_one_trip or stream.pattern != "constant":
        sectors, lines = (granules(stream, lanes * active, size) for size in sizes[:2])
        return Touched(sectors, lines, 1)
    axes = tuple(
        (_APART + stream.element_bytes * 9 if stride is None else round(stride), round(steps))
        for stride, steps in thread_axes(kernel, stream, 4 * lanes)
    )
    *counts, bank_cycles = _laid_out(axes, stream.element_bytes, lanes, sizes)
    # The lanes that are left lie anywhere among the others.
    sectors, lines = (max(1, n * (1 - (1 - active) ** (lanes / n))) for n in counts)
    return Touched(sectors, lines, bank_cycles * active)
