"""What hardware counters and PC sampling found inside a kernel."""

from math import prod
from typing import ClassVar, Literal

from msgspec import Struct

from offcast.result.kernel_counters import Level
from offcast.result.workload import Work


class ProfiledLaunch(Struct, frozen=True):
    """One launch. Its work is that of the GPU's own instructions, and not the source's."""

    global_size: tuple[int, ...]
    group_size: tuple[int, ...]
    local_bytes: int
    seconds: float  # in the run that was timed
    launches: dict[Literal["measured", "scaled"], int]  # that it stands for
    work: Work
    instructions: int  # one for a whole sub-group
    lanes: int  # of a sub-group
    simd_use: float
    requests: int  # instructions on global memory
    bytes: dict[Level, int]
    sector_bytes: int | None = None  # of the sectors that the requests touch

    is_group_size_assumed: ClassVar[bool] = False

    @property
    def groups(self) -> int:
        return prod(self.global_size) // prod(self.group_size)


class SampledLine(Struct, frozen=True):
    file: str | None  # None for code that has no line
    line: int | None
    text: str
    share: float  # of the kernel's samples
    stalls: dict[str, float]  # shares of the line's samples, by NVIDIA's names, the largest first


class Sampled(Struct, frozen=True):
    """Where a kernel's sub-groups were. A launch weighs as much as those that it stands for."""

    launches: int = 0
    samples: int = 0
    stalls: dict[str, float] = {}
    lines: list[SampledLine] = []  # the hottest first
    problem: str | None = None  # why there are no samples or no lines, or some are missing
