"""Which general registers and flags an instruction reads and writes."""

from collections.abc import Iterable

from iced_x86 import (
    Instruction,
    InstructionInfoFactory,
    Mnemonic,
    OpAccess,
    OpKind,
    Register,
    RegisterExt,
)

ALL_FLAGS = 0x3F
RSP = 4
INTEGER_ARGUMENTS = 7, 6, 2, 1, 8, 9  # rdi, rsi, rdx, rcx, r8, r9
MNEMONICS = {value: name for name, value in vars(Mnemonic).items() if isinstance(value, int)}
# The hardware number of the 64-bit register that each general register is part of.
NUMBERS = {
    register: RegisterExt.full_register(register) - Register.RAX  # type: ignore[arg-type]
    for register in range(Register.AL, Register.R15 + 1)
}
READING = frozenset(
    (OpAccess.READ, OpAccess.COND_READ, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE)
)
WRITING = frozenset(
    (OpAccess.WRITE, OpAccess.COND_WRITE, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE)
)
INFO = InstructionInfoFactory()

_SHIFTS = frozenset(
    getattr(Mnemonic, name)
    for name in ["SHL", "SHR", "SAR", "SAL", "ROL", "ROR", "RCL", "RCR", "SHLD", "SHRD"]
)
# These use registers that their encoding does not name, or keep one that they seem to replace.
_OPAQUE = frozenset(
    getattr(Mnemonic, name)
    for name in ["SYSCALL", "SYSENTER", "INT", "INT3", "BSF", "BSR", "TZCNT", "LZCNT"]
)


def register_effects(instruction: Instruction) -> tuple[int, int]:
    """Bit masks of the registers whose old value matters, and of those that may change."""
    if instruction.mnemonic in _OPAQUE:
        changes_all = instruction.op0_kind != OpKind.REGISTER or instruction.op_count == 0
        return 0xFFFF, 0xFFFF if changes_all else 1 << NUMBERS[instruction.op0_register]
    read = written = 0
    for used in INFO.info(instruction).used_registers():
        register, access = used.register, used.access
        if register in NUMBERS:
            bit = 1 << NUMBERS[register]
            if access in WRITING:
                written |= bit
            if access != OpAccess.WRITE or register < Register.EAX:
                read |= bit
    return read, written


def uses_last_registers(instructions: Iterable[Instruction]) -> bool:
    """Whether the code needs r12 to r15, which a compiler hands out last."""
    used = 0
    for read, written in map(register_effects, instructions):
        used |= (read | written) * (read != 0xFFFF)
    return used >> 12 == 0xF


def flag_effects(instruction: Instruction) -> tuple[int, int]:
    """Bit masks of the status flags that are read, and of those that are certainly replaced."""
    replaced: int = instruction.rflags_modified & ALL_FLAGS
    if replaced:
        mnemonic = instruction.mnemonic
        # A count of zero leaves the flags as they were.
        if (
            instruction.is_string_instruction
            or mnemonic == Mnemonic.SYSCALL
            or (
                mnemonic in _SHIFTS
                and instruction.op_kind(instruction.op_count - 1) == OpKind.REGISTER
            )
        ):
            replaced = 0
    return instruction.rflags_read & ALL_FLAGS, replaced
