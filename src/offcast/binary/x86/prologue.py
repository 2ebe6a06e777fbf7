"""Where a function's prologue leaves the stack pointer and the frame pointer."""

from typing import NamedTuple

from iced_x86 import Instruction, Mnemonic, OpKind, Register

from offcast.binary.flow import Block, FlowGraph

_IMMEDIATES = (OpKind.IMMEDIATE8TO64, OpKind.IMMEDIATE32TO64)


class Pointer(NamedTuple):
    """It is at `align_down(CFA - above, alignment) - below`, for the canonical frame address."""

    above: int = 0
    alignment: int = 1
    below: int = 8  # the return address

    def lowered(self, size: int) -> "Pointer":
        return self._replace(below=self.below + size)

    def offset_from(self, frame_address: int) -> int:
        return -self.above - (frame_address - self.above) % self.alignment - self.below


class Prologue(NamedTuple):
    stack_pointer: Pointer | None
    frame_pointer: Pointer | None


def constant_of(i: Instruction) -> int | None:
    value = i.immediate(1) if i.op_count == 2 and i.op1_kind in _IMMEDIATES else None
    return value - (1 << 64) if value and value >> 63 else value


def _sets(i: Instruction, register: int) -> bool:
    is_target = i.op_count == 2 and i.op0_kind == OpKind.REGISTER and i.op0_register == register
    return is_target and i.mnemonic not in (Mnemonic.CMP, Mnemonic.TEST)


def frame_registers(blocks: list[Block]) -> set[int]:
    moves = (i for block in blocks for i in block.instructions if i.mnemonic == Mnemonic.MOV)
    has_pointer = any(
        i.op0_register == Register.RBP and i.op1_register == Register.RSP for i in moves
    )
    return {Register.RSP, Register.RBP} if has_pointer else {Register.RSP}


def read_prologue(graph: FlowGraph) -> Prologue:
    """It is in the first block that moves the stack pointer, which need not be the entry."""
    for block in graph.blocks:
        if any(i.mnemonic == Mnemonic.PUSH or _sets(i, Register.RSP) for i in block.instructions):
            return _follow(block.instructions)
    return Prologue(Pointer(), None)


def _follow(instructions: list[Instruction]) -> Prologue:
    stack, frame, is_reserved, is_probed = Pointer(), None, False, False
    for i in instructions:
        constant = constant_of(i)
        if i.mnemonic == Mnemonic.PUSH:
            if is_reserved or i.op0_kind not in (OpKind.REGISTER, OpKind.MEMORY):
                break  # an argument of the first call
            stack = stack.lowered(8)
        elif i.op_count == 2 and i.op1_register == Register.RSP and i.mnemonic == Mnemonic.MOV:
            if _sets(i, Register.RBP) and not is_reserved:
                frame = stack
            elif _sets(i, Register.R11):  # the end of a loop that probes each page
                return Prologue(None, frame)
        elif i.mnemonic == Mnemonic.LEA and _sets(i, Register.R11) and not is_reserved:
            if i.memory_base == Register.RSP:
                return Prologue(None, frame)
        elif not _sets(i, Register.RSP):
            is_probed = i.op0_kind == OpKind.MEMORY and i.memory_base == Register.RSP
            is_probed &= constant == 0 and not i.memory_displacement
        elif constant is None:
            return Prologue(None, frame)
        elif i.mnemonic == Mnemonic.AND and constant < 0 and stack.alignment == 1:
            stack = Pointer(stack.below, -constant, 0)
        elif i.mnemonic in (Mnemonic.SUB, Mnemonic.ADD) and (is_probed or not is_reserved):
            size = constant if i.mnemonic == Mnemonic.SUB else -constant
            if size < 0:
                break
            stack, is_reserved, is_probed = stack.lowered(size), True, False
        else:
            break
    return Prologue(stack, frame)
