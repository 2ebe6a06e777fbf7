"""The size of the source's elements that an access moves. A vector move does not say."""

import re

from iced_x86 import Instruction, MemorySizeInfo, Mnemonic, OpKind, Register

from offcast.binary.flow import Block
from offcast.binary.x86.registers import MNEMONICS

# These treat the bits alike, whatever type their names give.
_UNTYPED = re.compile(
    r"V?(MOV|LDDQU|SHUF|UNPCK|PSHUF|PUNPCK\w(DQ|QDQ)|PERM|INSERT|EXTRACT|P?BLEND|P?BROADCAST"
    r"|P?ALIGN|P?AND|P?X?OR|PS[LR]LDQ|PINSRQ|PEXTRQ|P?MASKMOV)"
)
_CHANGES_SIZE = re.compile(r"V?(CVT|PACK|PMOV|PUNPCK|PSAD|PMADD)")
_SHIFTS = re.compile(r"V?PS[LR][LA]")  # there are none for bytes, and tricks use other sizes
_WORDS = Mnemonic.MOVD, Mnemonic.VMOVD
_SMALLEST_PAIR_BYTES = 8


def _vectors(i: Instruction) -> list[int | None]:
    """The number of each operand that is a vector register."""
    registers = (i.op_register(n) for n in range(i.op_count))
    return [
        (r - Register.XMM0) % 32 if Register.XMM0 <= r <= Register.ZMM31 else None
        for r in registers
    ]


def stores_vector_register(i: Instruction) -> bool:
    return any(number is not None for number in _vectors(i))


def _typed_bytes(i: Instruction) -> int | None:
    if _UNTYPED.match(MNEMONICS[i.mnemonic]):
        return None
    return MemorySizeInfo(i.memory_size).element_size or None


def _as_used(later: list[Instruction], holders: set[int | None]) -> int | None:
    for i in later:
        target, *sources = _vectors(i) or [None]
        replaces = i.op_count > 2 or MNEMONICS[i.mnemonic].startswith(("MOV", "VMOV", "CVT"))
        if holders.intersection(sources if replaces else [target, *sources]):
            if size := _typed_bytes(i):
                return None if _SHIFTS.match(MNEMONICS[i.mnemonic]) else size
            holders |= {target} - {None}
        elif not MNEMONICS[i.mnemonic].startswith(("MOVH", "MOVL")):
            holders.discard(target)
    return None


def _as_made(earlier: list[Instruction], holder: int | None) -> int | None:
    for i in reversed(earlier):
        target, *sources = _vectors(i) or [None]
        if target == holder:
            if size := _typed_bytes(i):
                return None if _CHANGES_SIZE.match(MNEMONICS[i.mnemonic]) else size
            if not sources or (holder := sources[0]) is None:
                break
    return None


def is_vector_move(i: Instruction) -> bool:
    """Whether it may move several elements, without saying of which size."""
    return (
        any(number is not None for number in _vectors(i))
        and (MemorySizeInfo(i.memory_size).size >= _SMALLEST_PAIR_BYTES or i.mnemonic in _WORDS)
        and not _typed_bytes(i)
        and not i.is_vsib
    )


def shown_element_bytes(block: Block, position: int) -> int | None:
    """By the instruction itself, or by the arithmetic that uses or made what it moves."""
    i = block.instructions[position]
    size = MemorySizeInfo(i.memory_size)
    if not is_vector_move(i):
        # A general register may move a pair of floats, or clear an array.
        is_shown = size.size < _SMALLEST_PAIR_BYTES or any(n is not None for n in _vectors(i))
        return size.element_size if is_shown and size.size else None
    if i.op0_kind != OpKind.MEMORY:
        return _as_used(block.instructions[position + 1 :], {_vectors(i)[0]})
    stored = [number for number in _vectors(i) if number is not None]
    return _as_made(block.instructions[:position], stored[-1])
