"""The arrays and structures in a function's frame, from DWARF."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from iced_x86 import Instruction, Register

from offcast.binary.debug_entries import At, Entry, Tag
from offcast.binary.debug_info import MALFORMED
from offcast.binary.fold.origins import LoopSite
from offcast.binary.function import Function
from offcast.binary.line_table import read_leb
from offcast.binary.module import Module
from offcast.binary.x86.prologue import Pointer, Prologue, read_prologue

# DWARF's expression operations.
_IN_RBP, _IN_RSP, _FROM_RBP, _FROM_RSP, _FROM_FRAME_BASE = 0x56, 0x57, 0x76, 0x77, 0x91
_FRAME_ADDRESS = 0x9C
_AGGREGATES = (Tag.ARRAY, Tag.STRUCTURE, Tag.CLASS, Tag.UNION)
_ANY_FRAME = 1 << 40
_CALL_ALIGNMENT = 16


class FrameVariable(NamedTuple):
    name: str
    offset: int
    size_bytes: int


class _Slot(NamedTuple):
    name: str
    base: Pointer
    displacement: int
    size_bytes: int
    lines: tuple[int | None, ...]  # of the inlined calls around it, then its own

    def placed(self, frame_address: int) -> FrameVariable:
        offset = self.base.offset_from(frame_address) + self.displacement
        return FrameVariable(self.name, offset, self.size_bytes)


_slots: WeakKeyDictionary[Function, list[_Slot]] = WeakKeyDictionary()


def name_in_frame(
    module: Module, function: Function, offset: int, frame_address: int | None = None
) -> FrameVariable | None:
    """`offset` is from the canonical frame address. Variables that share a place have no name.

    In a frame that is realigned for vectors, places depend on the low bits of that address.
    Without `frame_address`, the variable must hold `offset` whatever they are, and its own offset
    may be too high by less than the alignment."""
    slots = _slots_of(module, function)
    alignment = max((slot.base.alignment for slot in slots), default=1)
    unknown = range(0, min(alignment, 4096), _CALL_ALIGNMENT)
    found: list[FrameVariable] = []
    for address in unknown if frame_address is None else [frame_address]:
        placed = (slot.placed(address) for slot in slots)
        holders = {v for v in placed if 0 <= offset - v.offset < v.size_bytes}
        if len(holders) != 1:
            return None
        found += holders
    return max(found) if len({variable.name for variable in found}) == 1 else None


def is_declared_in_loop(
    module: Module, function: Function, site: LoopSite, addresses: range, frame_address: int
) -> bool:
    """Whether `addresses` lie in variables of which each iteration has its own, or in the padding
    between them. A variable that shares their place cannot be in use during the loop."""
    places = []
    for slot in _declared_in(module, function, site):
        start = frame_address + slot.placed(frame_address).offset
        places.append((start, start + slot.size_bytes))
    reached, padding = addresses.start, 0
    for start, end in sorted(places):
        if start <= reached + padding and reached < end:
            reached, padding = end, _CALL_ALIGNMENT - 1
    return reached >= addresses.stop


def aggregate_finder(module: Module, function: Function) -> Callable[[Instruction], int | None]:
    """Gives a number for the array or structure in which an access at a fixed place lies."""
    variables = [slot.placed(_ANY_FRAME) for slot in _slots_of(module, function)]
    prologue = read_prologue(function.graph)

    def find(access: Instruction) -> int | None:
        place = place_in_frame(prologue, access, _ANY_FRAME)
        offset = place.start - _ANY_FRAME
        holders = (v.offset for v in variables if 0 <= offset - v.offset < v.size_bytes)
        return next(holders, None) if place else None

    return find


def place_in_frame(prologue: Prologue, i: Instruction, frame_address: int) -> range:
    """Empty if the access is not at a fixed place there."""
    bases = {Register.RSP: prologue.stack_pointer, Register.RBP: prologue.frame_pointer}
    if i.memory_index or not (base := bases.get(i.memory_base)):
        return range(0)
    start = (frame_address + base.offset_from(frame_address) + i.memory_displacement) % (1 << 64)
    return range(start, start + 1)


def declares_arrays(module: Module, function: Function, site: LoopSite) -> bool:
    return any(_declared_in(module, function, site))


def _declared_in(module: Module, function: Function, site: LoopSite) -> Iterator[_Slot]:
    callers, span = tuple(frame.line for frame in site.callers), site.statement
    for slot in _slots_of(module, function):
        line = slot.lines[len(callers) :][:1] if slot.lines[: len(callers)] == callers else ()
        if any(number and span.start[0] < number <= span.end[0] for number in line):
            yield slot


def _slots_of(module: Module, function: Function) -> list[_Slot]:
    if function not in _slots:
        try:
            _slots[function] = _read_slots(module, function)
        except MALFORMED:
            _slots[function] = []
    return _slots[function]


def _read_slots(module: Module, function: Function) -> list[_Slot]:
    entry = module.debug.function_entry(function.graph.entry)
    if entry is None:
        return []
    prologue = read_prologue(function.graph)
    bases = {
        _FROM_RBP: prologue.frame_pointer,
        _FROM_RSP: prologue.stack_pointer,
        _FROM_FRAME_BASE: _frame_base(entry.get(At.FRAME_BASE), prologue),
    }
    slots = []
    for variable, calls in _variables(entry):
        location = variable.get(At.LOCATION)
        if not isinstance(location, bytes) or not location or not (base := bases.get(location[0])):
            continue
        displacement, end = read_leb(location, 1, signed=True)
        name, kind = variable.get(At.NAME), _underlying(variable.get(At.TYPE))
        is_named = isinstance(name, str) and "." not in name
        if end == len(location) and is_named and kind and kind.tag in _AGGREGATES:
            lines = (*calls, variable.get(At.DECLARED_LINE))
            slots += [_Slot(name, base, displacement, size, lines)] if (size := _size(kind)) else []
    return slots


def _frame_base(expression: object, prologue: Prologue) -> Pointer | None:
    bases: dict[object, Pointer | None] = {
        bytes([_FRAME_ADDRESS]): Pointer(below=0),
        bytes([_IN_RBP]): prologue.frame_pointer,
        bytes([_IN_RSP]): prologue.stack_pointer,
    }
    return bases.get(expression)


def _variables(
    scope: Entry, calls: tuple[int, ...] = ()
) -> Iterator[tuple[Entry, tuple[int, ...]]]:
    """Each with the lines of the inlined calls around it."""
    yield from ((c, calls) for c in scope.children if c.tag in (Tag.VARIABLE, Tag.PARAMETER))
    for inner in scope.scopes:
        is_call = inner.tag == Tag.INLINED_CALL
        yield from _variables(inner, (*calls, inner.get(At.CALL_LINE)) if is_call else calls)


def _underlying(kind: object) -> Entry | None:
    """Without its typedefs and qualifiers."""
    if not isinstance(kind, Entry):
        return None
    is_final = kind.tag in (*_AGGREGATES, Tag.POINTER) or At.BYTE_SIZE in kind.raw
    return kind if is_final else _underlying(kind.get(At.TYPE))


def _size(kind: Entry | None) -> int | None:
    if kind is None:
        return None
    if isinstance(size := kind.get(At.BYTE_SIZE), int):
        return size
    if kind.tag != Tag.ARRAY:
        return 8 if kind.tag == Tag.POINTER else None
    size = _size(_underlying(kind.get(At.TYPE)))
    for dimension in kind.children:
        length = _length(dimension)
        size = size * length if size and length and length > 0 else None
    return size if kind.children else None


def _length(dimension: Entry) -> int | None:
    if isinstance(count := dimension.get(At.COUNT), int):
        return count
    first, last = dimension.get(At.LOWER_BOUND), dimension.get(At.UPPER_BOUND)
    first = int(dimension.unit.is_fortran) if first is None else first
    return last - first + 1 if isinstance(first, int) and isinstance(last, int) else None
