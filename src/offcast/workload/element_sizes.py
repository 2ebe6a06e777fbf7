"""The size of the elements that each traced instruction moves. A GPU moves them one at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from offcast.binary.x86.elements import is_vector_move, shown_element_bytes
from offcast.workload.strides import LoopStrides
from offcast.workload.trace import Trace, TracedAccess

_USUAL_BYTES = 8


def _has_arithmetic(access: TracedAccess) -> bool:
    block = access.function.block_near(access.address)
    return any(one.packed and one.name for one in access.function.code.operations[block.index])


class ElementSizes:
    """Where an instruction shows none, it is the size that others show for the same object."""

    def __init__(self, trace: Trace, loops: Iterable[LoopStrides]) -> None:
        self._trace, self._shown = trace, cache(self._find)
        self._all: defaultdict[int | None, Counter[int]] = defaultdict(Counter)  # by object
        self._loaded: defaultdict[int | None, set[int]] = defaultdict(set)
        seen = dict.fromkeys((n, one.object) for loop in loops for n, one in loop.sites.items())
        for site, number in seen:
            if number is not None and (size := self._shown(site)[0]):
                self._all[number][size] += 1
                self._loaded[number] |= {size} if trace.access(site).reads else set()

    def _find(self, site: int) -> tuple[int | None, bool]:
        """The size that it shows, and whether it may move several elements as one."""
        access = self._trace.access(site)
        if access.is_range:
            return None, True
        block = access.function.block_near(access.address)
        position = len(access.function.operations_until(access.address)) - 1
        return shown_element_bytes(block, position), is_vector_move(block.instructions[position])

    def of_object(self, number: int | None) -> int | None:
        sizes = self._all.get(number)
        return sizes.most_common(1)[0][0] if sizes else None

    def of(self, site: int, number: int | None, step_bytes: float) -> int:
        """`step_bytes` is how far it goes in an iteration of its own loop."""
        access, (size, is_wide) = self._trace.access(site), self._shown(site)
        operation = access.function.operations_until(access.address)[-1]
        if not size and is_wide:
            size = self.of_object(number)
        if access.is_range:
            return size or _USUAL_BYTES
        if not size and is_wide and number is not None and not _has_arithmetic(access):
            size = _USUAL_BYTES
        size = min(access.size_bytes, size or operation.element_bytes or access.size_bytes)
        if not access.reads and not is_wide:  # compilers merge neighbouring stores
            size = min(size, max(self._loaded.get(number) or [size]))
        is_doubtful = not self._shown(site)[0] and (is_wide or not access.reads)
        return (
            int(step_bytes)
            if is_doubtful and step_bytes in (1, 2, 4) and step_bytes < size
            else size
        )
