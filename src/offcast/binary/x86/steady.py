"""Gives each slot of a frame one displacement, even while a call's arguments are on the stack."""

from dataclasses import replace

from iced_x86 import Code, Instruction, MemoryOperand, Mnemonic, OpKind, Register

from offcast.binary.flow import FlowGraph
from offcast.binary.x86.prologue import constant_of, read_prologue


def steady_depth(graph: FlowGraph) -> int:
    """How far the prologue lowers the stack pointer, if that is known."""
    pointer = read_prologue(graph).stack_pointer
    return pointer.above + pointer.below - 8 if pointer else 0


def _lowered_by(i: Instruction) -> int:
    """A change of unknown size counts as none: such a function has a frame pointer."""
    if i.mnemonic in (Mnemonic.PUSH, Mnemonic.POP):
        return -i.stack_pointer_increment
    if i.op0_kind != OpKind.REGISTER or i.op0_register != Register.RSP:
        return 0
    return {Mnemonic.SUB: 1, Mnemonic.ADD: -1}.get(i.mnemonic, 0) * (constant_of(i) or 0)


def _moved(i: Instruction, pushed: int) -> Instruction:
    if i.memory_base == Register.RSP:
        moved = i.copy()
        moved.memory_displacement = (i.memory_displacement - pushed) % (1 << 64)
    elif i.code in (Code.MOV_RM64_R64, Code.MOV_R64_RM64) and i.op1_register == Register.RSP:
        if i.op0_kind != OpKind.REGISTER or pushed < 0:
            return i
        place = MemoryOperand(Register.RSP, displ=-pushed)
        moved = Instruction.create_reg_mem(Code.LEA_R64_M, i.op0_register, place)
        moved.len, moved.ip = i.len, i.ip
    else:
        return i
    return moved


def with_steady_stack(graph: FlowGraph) -> FlowGraph:
    """Its instructions address the frame as if the stack pointer stayed where the prologue leaves
    it. They are for analysis, and cannot run."""
    blocks = list(graph.blocks)
    pending, seen = [(0, -steady_depth(graph))], {0}
    for index, pushed in pending:
        block, instructions = blocks[index], []
        for i in block.instructions:
            instructions.append(_moved(i, pushed) if pushed else i)
            pushed += _lowered_by(i)
        blocks[index] = replace(block, instructions=instructions)
        pending += [(one, pushed) for one in block.successors if one not in seen]
        seen.update(block.successors)
    return replace(graph, blocks=blocks)
