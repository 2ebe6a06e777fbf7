"""What one instruction does for the source program, in terms that fit any processor."""

from typing import NamedTuple

_FLOP_PER_LANE = {"add": 1, "mul": 1, "div": 1, "sqrt": 1, "fma": 2}


class Operation(NamedTuple):
    """`name` is one of the operation names of `offcast.result.workload.Work`, or empty."""

    name: str = ""
    lanes: int = 1
    load_bytes: int = 0
    store_bytes: int = 0
    element_bytes: int = 0
    packed: bool = False
    # Only the run can tell how many of `lanes` are active: a mask, or a repeat count.
    metered: bool = False
    atomic: bool = False
    touches_frame: bool = False  # a spill, or a local variable kept in memory
    in_each_lane: int = 1  # the source's operations, where one instruction sums several

    @property
    def flop(self) -> int:
        precision, _, kind = self.name.partition("_")
        return self.lanes * _FLOP_PER_LANE.get(kind, 0) if precision.startswith("fp") else 0

    @property
    def is_work(self) -> bool:
        return bool(self.name or self.load_bytes or self.store_bytes)


NOTHING = Operation()
