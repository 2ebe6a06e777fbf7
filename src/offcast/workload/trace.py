"""What the traced code reported, with the plan's numbers turned into functions and loops."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.function import Function
from offcast.result.raw_memory import RawObject, Visit
from offcast.workload.observed_maps import ObservedMaps


class TracedAccess(NamedTuple):
    function: Function
    address: int
    size_bytes: int  # of one lane, if the instruction is reported lane by lane
    reads: bool
    writes: bool
    is_update: bool  # a load, an associative operation and a store
    is_indirect: bool
    is_range: bool  # a memcpy or memset, of a length that only the run knows
    depth: int  # the loads that it waits for, one after another


@dataclass
class Trace:
    visits: list[Visit]
    access: Callable[[int], TracedAccess]  # by site
    loops: Mapping[int, tuple[Function, SourceLoop]]  # by the site of their entry
    functions: Sequence[Function]
    modules: Sequence[str]
    context_at: Callable[[str, int, int], int | None]  # by process, area and node
    # By loop and calling context: the process and the heap block through which it is carried.
    blocks_of_dependences: Mapping[tuple[SourceLoop, int], tuple[str, RawObject]]
    is_by_worker: Callable[[Visit], bool]  # one of OpenMP's, and not its team's leader
    target_maps: ObservedMaps
