"""Finds the values that step by a fixed amount in each pass of a machine loop."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from iced_x86 import Instruction, Mnemonic, OpKind, Register

from offcast.binary.flow import Block, Ending, FlowGraph
from offcast.binary.loops import MachineLoop
from offcast.binary.x86.registers import MNEMONICS, NUMBERS, RSP, flag_effects, register_effects

CALLER_SAVED = 0b0000_1111_1100_0111
_STEPPING = frozenset((Mnemonic.ADD, Mnemonic.SUB, Mnemonic.INC, Mnemonic.DEC, Mnemonic.LEA))
_NOT_STEPPING = frozenset(
    value
    for value, name in MNEMONICS.items()
    if name.startswith("CMOV") or name in ("SHR", "SAR", "IMUL")
)

_Variable = int | tuple[int, int]  # a register, or a base register and a displacement
_Update = tuple[Block, Instruction, int | None]  # with its step


@dataclass(frozen=True)
class Induction:
    register: int | None  # None for a slot in the stack frame
    step: int | None  # None if a register holds it
    bits: int
    block: int
    updates: tuple[int, ...]  # their addresses


@dataclass
class LoopValues:
    inductions: list[Induction] = field(default_factory=list)
    changed_registers: int = 0
    tested_registers: int = 0  # by the comparisons that end the loop
    has_computed_exit: bool = False

    def stride(self, access: Instruction) -> int | None:
        """How far an access moves in each pass, if that is a known constant."""
        steps = {induction.register: induction.step for induction in self.inductions}
        total = 0
        for register, scale in (
            (access.memory_base, 1),
            (access.memory_index, access.memory_index_scale),
        ):
            if register in (Register.NONE, Register.RIP):
                continue
            number = NUMBERS.get(register)
            if number is None or (self.changed_registers >> number & 1 and not steps.get(number)):
                return None
            total += scale * (steps.get(number) or 0)
        return total


def _signed(value: int) -> int:
    return (value + (1 << 31)) % (1 << 32) - (1 << 31)


def _constant_step(instruction: Instruction) -> int | None:
    mnemonic = instruction.mnemonic
    if mnemonic in (Mnemonic.INC, Mnemonic.DEC):
        return 1 if mnemonic == Mnemonic.INC else -1
    if mnemonic == Mnemonic.LEA:
        is_own = (
            instruction.memory_base == instruction.op0_register and not instruction.memory_index
        )
        return _signed(instruction.memory_displacement) if is_own else None
    if instruction.op1_kind in (OpKind.REGISTER, OpKind.MEMORY):
        return None
    return _signed(instruction.immediate(1)) * (1 if mnemonic == Mnemonic.ADD else -1)


def constant_added(instruction: Instruction) -> int:
    """The constant that an instruction adds to a register or a variable; 0 if it does not."""
    if instruction.mnemonic == Mnemonic.LEA:
        return 0 if instruction.memory_index else _signed(instruction.memory_displacement)
    return (_constant_step(instruction) or 0) if instruction.mnemonic in _STEPPING else 0


def strides_through_temporaries(
    graph: FlowGraph, loop: MachineLoop, values: LoopValues
) -> dict[int, int]:
    """Of the accesses whose base was formed by a `lea` earlier in their block, by address."""
    strides = {}
    for block in loop.spine:
        formed: dict[int, int] = {}
        for i in graph.blocks[block].instructions:
            if not i.memory_index and (base := NUMBERS.get(i.memory_base)) in formed:
                strides[i.ip] = formed[base or 0]
            written = register_effects(i)[1]
            formed = {n: stride for n, stride in formed.items() if not written >> n & 1}
            if i.mnemonic == Mnemonic.LEA and (stride := values.stride(i)):
                formed[NUMBERS[i.op0_register]] = stride
    return strides


def length_scale(blocks: Iterable[Block]) -> int | None:
    """By what a count is multiplied, to be passed as the length of a memcpy or memset. `blocks`
    are the call's, then those that dominate it: a compiler hoists the product, and may spill it."""
    wanted: int | tuple[int, int] = NUMBERS[Register.RDX]
    backwards = (i for block in blocks for i in reversed(block.instructions))
    for i in islice(backwards, 1, None):
        if isinstance(wanted, int):
            is_set = bool(register_effects(i)[1] >> wanted & 1)
        else:
            is_set = i.mnemonic == Mnemonic.MOV and _place(i, 0) == wanted
        if not is_set:
            continue
        if i.mnemonic == Mnemonic.MOV and (source := _place(i, 1)) is not None:
            wanted = source
        elif i.mnemonic == Mnemonic.SHL and i.op1_kind == OpKind.IMMEDIATE8:
            return 1 << int(i.immediate(1))
        else:
            is_scaled = i.mnemonic == Mnemonic.LEA and i.memory_index and not i.memory_base
            return int(i.memory_index_scale) if is_scaled else None
    return None


def _place(i: Instruction, operand: int) -> int | tuple[int, int] | None:
    """A general register's number, or the base and offset of a slot in the frame."""
    if i.op_kind(operand) != OpKind.MEMORY:
        return NUMBERS.get(i.op_register(operand))
    in_frame = i.memory_base in (Register.RSP, Register.RBP) and not i.memory_index
    return (i.memory_base, i.memory_displacement) if in_frame else None


def flag_setter(block: Block) -> Instruction | None:
    """The instruction that decides the block's closing branch."""
    needed = flag_effects(block.instructions[-1])[0]
    return next((i for i in block.instructions[-2::-1] if flag_effects(i)[1] & needed), None)


def _tests_result(block: Block, test: Instruction) -> bool:
    """Whether it tests a register that the block has just chosen, shifted or multiplied."""
    wanted = register_effects(test)[0]
    for i in reversed(block.instructions[: block.instructions.index(test) + 1]):
        read, written = register_effects(i)
        if written & wanted & read and i.mnemonic in _NOT_STEPPING:
            return True
        wanted &= ~written
    return False


class InductionFinder:
    def __init__(self, graph: FlowGraph) -> None:
        self._graph = graph
        self._writes: dict[int, Counter[int]] = {}

    def values(self, loop: MachineLoop) -> LoopValues:
        writes: Counter[int] = Counter()
        for index in loop.blocks - self._graph.errno_paths:
            writes.update(self._writes_in(index))
        values = LoopValues(changed_registers=sum(1 << r for r in writes) & ~(1 << RSP))
        for target, found in self._updates(loop, writes).items():
            register = target if isinstance(target, int) else None
            if register is None or (writes[register] == len(found) and register != RSP):
                steps = [step for _, _, step in found if step]
                values.inductions.append(
                    Induction(
                        register,
                        sum(steps) if len(steps) == len(found) else None,
                        64 if all(i.op0_register >= Register.RAX for _, i, _ in found) else 32,
                        found[0][0].index,
                        tuple(i.ip for _, i, _ in found),
                    )
                )
        self._examine_exits(loop, values)
        return values

    def _updates(self, loop: MachineLoop, writes: Counter[int]) -> dict[_Variable, list[_Update]]:
        updates: dict[_Variable, list[_Update]] = defaultdict(list)
        sums: dict[int, Instruction] = {}  # the latest `lea` into each register
        for block in (self._graph.blocks[index] for index in loop.spine):
            for i in block.instructions:
                mnemonic = i.mnemonic
                if mnemonic == Mnemonic.MOV and sums:
                    # LLVM steps a counter in a second register, and moves it back.
                    number, lea = (
                        NUMBERS.get(i.op0_register, -1),
                        sums.get(NUMBERS.get(i.op1_register, -1)),
                    )
                    if lea and NUMBERS.get(lea.memory_base) == number and constant_added(lea):
                        updates[number].append((block, i, constant_added(lea)))
                    sums.pop(number, None)
                if mnemonic not in _STEPPING:
                    continue
                step = _constant_step(i)
                if Register.EAX <= i.op0_register <= Register.R15:
                    number = NUMBERS[i.op0_register]
                    adds_register = mnemonic == Mnemonic.ADD and i.op1_kind == OpKind.REGISTER
                    if step or (adds_register and not writes[NUMBERS.get(i.op1_register, -1)]):
                        updates[number].append((block, i, step))
                    if mnemonic == Mnemonic.LEA:
                        sums[number] = i
                elif step and i.memory_base in (Register.RSP, Register.RBP) and not i.memory_index:
                    updates[i.memory_base, i.memory_displacement].append((block, i, step))
        return updates

    def _examine_exits(self, loop: MachineLoop, values: LoopValues) -> None:
        for block in (self._graph.blocks[index] for index in loop.exiting):
            setter = flag_setter(block) if block.ending is Ending.BRANCH else None
            if setter is None:
                continue
            on_integers = setter.op0_register in NUMBERS or setter.op0_kind == OpKind.MEMORY
            if not on_integers or values.stride(setter) != 0:
                values.has_computed_exit = True
            else:
                values.tested_registers |= register_effects(setter)[0]
                values.has_computed_exit |= not loop.children and _tests_result(block, setter)
        values.has_computed_exit |= len(set(loop.exiting) - self._graph.errno_paths) > 1

    def _writes_in(self, index: int) -> Counter[int]:
        if index not in self._writes:
            block = self._graph.blocks[index]
            masks = Counter(register_effects(i)[1] for i in block.instructions)
            if block.ending is Ending.CALL:
                masks[CALLER_SAVED] += 1
            writes = self._writes[index] = Counter()
            for mask, count in masks.items():
                while mask:
                    register = mask.bit_length() - 1
                    writes[register] += count
                    mask ^= 1 << register
        return self._writes[index]
