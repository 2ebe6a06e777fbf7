"""Tells the 64-bit arithmetic that only finds addresses from that of the program's own values."""

from iced_x86 import Instruction, Mnemonic, OpKind, Register

from offcast.binary.flow import Block
from offcast.binary.x86.registers import MNEMONICS, NUMBERS

_OFFSETS = frozenset(("ADD", "SUB", "LEA", "INC", "DEC", "NEG", "SHL"))
_MIXING = frozenset(("XOR", "OR", "ROL", "ROR", "RORX", "MUL", "MULX", "ADC", "POPCNT", "BSWAP"))
_WIDENING = frozenset((Mnemonic.MOVSXD, Mnemonic.MOVSX, Mnemonic.MOVZX))


def _is_wide(i: Instruction) -> bool:
    return bool(Register.RAX <= i.op0_register <= Register.R15)


def address_arithmetic(block: Block) -> set[int]:
    """The addresses of its 64-bit sums, of its 64-bit products of 32-bit values, and of its 64-bit
    divides that follow no product. A block that mixes 64-bit values, as a hash does, has none."""
    found, narrow, has_product = set(), set[int](), False
    for i in block.instructions:
        name, target = MNEMONICS[i.mnemonic], NUMBERS.get(i.op0_register)
        if _is_wide(i):
            if name in _MIXING and i.op0_register != i.op1_register:
                return set()
            has_constant = i.op_count == 3 and i.op2_kind != OpKind.REGISTER
            is_narrow = has_constant or bool(narrow & {target, NUMBERS.get(i.op1_register)})
            has_product |= name == "IMUL"
            is_index = is_narrow if name == "IMUL" else name in ("DIV", "IDIV") and not has_product
            if name in _OFFSETS or is_index:
                found.add(i.ip)
        if i.mnemonic == Mnemonic.CDQE:
            narrow.add(NUMBERS[Register.RAX])
        elif target is not None and (not _is_wide(i) or i.mnemonic in _WIDENING):
            narrow.add(target)
        elif target is not None:
            narrow.discard(target)
    return found
