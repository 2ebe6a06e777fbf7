"""What a source loop does, with no fact about any target in it.

A *window* is a run of adjacent iterations of the parallel loop, which a GPU would run side by
side. Figures by window are keyed by its size: 8, 16, 32, 64, 256, then powers of four. A field
that is None was not collected."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from offcast.result.memory import ObjectUse

_FLOP_PER_OPERATION = {"add": 1, "mul": 1, "div": 1, "sqrt": 1, "fma": 2}


class Work(Struct, frozen=True, omit_defaults=True):
    """Totals over all entries. A vector instruction counts once for each active lane.

    `operations` has the keys `fp16`, `fp32`, `fp64` and `fp80`, each with the suffixes `_add`,
    `_mul`, `_fma`, `_div`, `_sqrt` and `_other`; `int32` and `int64`, alone and with `_mul` and
    `_div`; `convert`; and `compare`. Loop control, spills and calls are left out."""

    operations: dict[str, int] = {}
    math_calls: dict[str, int] = {}  # by the name in libm
    loads: int = 0
    stores: int = 0
    load_bytes: int = 0
    store_bytes: int = 0
    atomics: int = 0
    io_calls: int = 0
    instructions: int = 0  # that the CPU ran, whatever they did
    # Of `int64`, `int64_mul` and `int64_div`, those that only find addresses.
    address_sums: int = 0
    address_products: int = 0
    address_divides: int = 0

    @classmethod
    def total(cls, parts: Iterable["Work"]) -> "Work":
        operations: Counter[str] = Counter()
        math_calls: Counter[str] = Counter()
        sums: Counter[str] = Counter()
        for part in parts:
            operations.update(part.operations)
            math_calls.update(part.math_calls)
            sums.update({name: getattr(part, name) for name in cls.__struct_fields__[2:]})
        return cls(dict(operations), dict(math_calls), **sums)

    def times(self, factor: float) -> "Work":
        operations, math_calls, *sums = (getattr(self, name) for name in self.__struct_fields__)
        return Work(
            {name: round(count * factor) for name, count in operations.items()},
            {name: round(count * factor) for name, count in math_calls.items()},
            *(round(count * factor) for count in sums),
        )

    def flop(self, precision: str = "fp") -> int:
        return sum(
            count * _FLOP_PER_OPERATION.get(name.partition("_")[2], 0)
            for name, count in self.operations.items()
            if name.startswith(precision)
        )

    @property
    def intop(self) -> int:
        return sum(count for name, count in self.operations.items() if name.startswith("int"))

    @property
    def bytes(self) -> int:
        return self.load_bytes + self.store_bytes


class Trips(Struct, frozen=True, omit_defaults=True):
    """Iterations in one entry. The mean is `iterations / calls`."""

    least: int | None = None
    most: int | None = None


class Stream(Struct, frozen=True, omit_defaults=True):
    """One loop's own accesses to one object, seen from a loop that would be the kernel."""

    object: int | None  # None for memory too small to be an object
    region: int  # the loop that makes them: the kernel's, or one inside it
    element_bytes: int
    loads: float
    stores: float
    pattern: Literal["constant", "varying", "irregular"]
    stride_bytes: float | None  # between adjacent iterations of the kernel; the mean if it varies
    trip_stride_bytes: float | None = None  # between trips of the inner loop
    indirection: int = 1  # 2 if the address comes from another load
    # Unless all its strides are constant: the granules that a window touches at one trip, by size.
    granules_at_one_trip: dict[int, dict[int, float]] = {}
    line: int | None = None
    is_private: bool = False  # to an array that each iteration has for itself
    is_shared_update: bool = False  # one of the workload's `atomics`
    # Between iterations of the other loops around it, by region: those inside the kernel's, and
    # those that it is the whole body of. None where it is not constant; left out if not seen.
    loop_strides: dict[int, float | None] = {}
    hoisted_from: int | None = None  # the inner loop in which the source has these loads
    # The shares of its loads that wait for so many others in turn, if any store may alias them.
    depths: dict[int, float] = {}


class Atomic(Struct, frozen=True):
    """Updates of memory that iterations share, such as a histogram's."""

    type: Literal["int", "fp32", "fp64"]
    updates: float
    addresses: int
    hottest_share: float
    sectors: float = 1  # for each update; fewer if neighbouring threads update neighbouring places


class Workload(Struct, frozen=True, omit_defaults=True):
    calls: int | None  # entries; None if the compiler left no trace of them
    iterations: int | None
    trips: Trips
    work: Work  # of the loop and its callees, without the loops inside them
    has_computed_exit: bool = False
    is_approximate: bool = False  # `iterations` rests on a guess
    is_restructured: bool = False  # the compiler reordered the nest, and the counts undo that

    has_fixed_trips: bool = False  # known to a compiler from the source
    # The source updates an array's element in each iteration, and the compiler used a register.
    has_sunk_store: bool = False
    further_sunk_stores: int = 0
    has_restrict: bool = False  # its function's pointers are said not to overlap
    levels_to_bounding_loop: int | None = None  # whose variable its bounds use; 1 is its parent

    # These need addresses or the order of events.
    uses: list[ObjectUse] | None = None
    streams: list[Stream] | None = None
    # For each loop inside it, by region: how many times its trips a window runs, since each of its
    # iterations waits for the slowest.
    trip_spreads: dict[int, dict[int, float]] = {}
    work_by_window: dict[int, Work] | None = None  # a branch counts if any iteration takes it
    atomics: list[Atomic] | None = None
    private_bytes: int | None = None
