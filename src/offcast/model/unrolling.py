"""Which of a thread's loops a GPU's compiler unrolls wholly."""

from collections import Counter

from offcast.model.kernel import Kernel

# In operations, once unrolled. It tries harder if that may put a private array into registers.
_LARGEST, _LARGEST_WITH_ARRAYS = 300, 2000


def unrolled_loops(kernel: Kernel) -> set[int]:
    """By region. Such a loop's bounds are constants, and the loops in it are unrolled too."""
    unrolled, holds_a_loop = set(), set()
    indexes_arrays: set[int | None] = {s.region for s in kernel.streams if s.is_private}
    operations: Counter[int | None] = Counter()
    for stream in kernel.streams:
        operations[stream.region] += round(2 * (stream.loads + stream.stores))  # with its address
    for loop in reversed(kernel.serial):
        work = loop.workload.work
        operations[loop.region] += sum(work.operations.values()) + sum(work.math_calls.values())
        operations[loop.parent] += operations[loop.region]
        largest = _LARGEST
        if loop.region in indexes_arrays:
            largest = _LARGEST_WITH_ARRAYS
            indexes_arrays.add(loop.parent)
        is_small = operations[loop.region] / loop.entries <= largest
        if loop.has_known_bounds and is_small and loop.region not in holds_a_loop:
            unrolled.add(loop.region)
        else:
            holds_a_loop.add(loop.parent)
    return unrolled
