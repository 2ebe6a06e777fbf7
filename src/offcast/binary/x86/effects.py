"""Turns instructions into effects on registers and memory."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache

from iced_x86 import (
    ConditionCode,
    FlowControl,
    Instruction,
    MemorySizeInfo,
    Mnemonic,
    OpKind,
    Register,
)

from offcast.binary import names
from offcast.binary.effect import MEMORY, Address, Effect, Op
from offcast.binary.flow import Block, Ending
from offcast.binary.frames import CodeRange
from offcast.binary.liveness import live_registers
from offcast.binary.x86.decode import CodeReader
from offcast.binary.x86.induction import constant_added
from offcast.binary.x86.registers import (
    INFO,
    INTEGER_ARGUMENTS,
    MNEMONICS,
    NUMBERS,
    READING,
    RSP,
    WRITING,
)

XMM0, _K0, FLAGS, X87 = 16, 48, 56, 57
_LOCATIONS = NUMBERS | {
    r: XMM0 + (r - Register.XMM0) % 32 for r in range(Register.XMM0, Register.ZMM31 + 1)
}
_LOCATIONS |= {r: _K0 + r - Register.K0 for r in range(Register.K0, Register.K7 + 1)}
_LOCATIONS |= dict.fromkeys(range(Register.ST0, Register.ST7 + 1), X87)
_ARGUMENTS = frozenset((*INTEGER_ARGUMENTS, *range(XMM0, XMM0 + 8)))
KEPT_BY_CALLS = frozenset((3, 5, 12, 13, 14, 15))
_RESULTS = frozenset((0, 2, XMM0, XMM0 + 1))

_OPS = {
    Op.SHUFFLE: r"V?(P?UNPCK|P?SHUF|PERM|P?EXTR|INSERT|PINSR|P?ALIGN|PS[RL]LDQ|P?BLEND[DWP]"
    r"|MOV(HL|LH|H)P|MOV(S[HL]|D)DUP)",
    Op.COPY: r"[VK]?P?(MOV|BROADCAST|MASKMOV)|CDQE|CWDE|V?CVTS[SD]2S[SD]",
    Op.ADD: r"(ADD|SUB|INC|DEC|LEA|ADC|SBB)$|V?P?(ADD|SUB)([PS][SD]|[BWDQ])$|V?P?HADD"
    r"|VFN?MADD\d|VPDP",
    Op.MULTIPLY: r"(IMUL|SHL|NEG)$|V?(MUL|DIV)[PS][SD]$|V?PMUL(L|UDQ)",
    Op.EXTREME: r"V?P?(MIN|MAX)",
    Op.AND: r"V?P?ANDN?([DQ]|P[SD])?$",
    Op.OR: r"V?P?OR([DQ]|P[SD])?$",
    Op.XOR: r"V?P?XOR([DQ]|P[SD])?$",
    Op.SELECT: r"CMOV|V?P?BLEND[VM]",
    Op.COMPARE: r"(CMP|TEST)$|V?U?COMIS|V?P?CMP(?!XCHG)",
}
# These keep the target's upper lanes, which scalar code never uses.
_SCALAR_MERGE = re.compile(
    r"V?(CVT\w+2S[SD]|(SQRT|ROUND|RNDSCALE|RCP|RSQRT)\d*S[SD]|MOVS[SD]|MOVLP[SD])$"
    r"|MOVHLPS$"
)
# The registers that libm's functions take, unless that is one vector register. A complex number
# fills two if its parts are doubles, and one if they are floats.
_MATH_ARGUMENTS = {
    r"(pow|atan2|hypot|fmod|fmin|fmax|remainder|copysign|fdim|nextafter)f?|cpowf": {XMM0, XMM0 + 1},
    r"c(abs|arg|exp|log|sqrt|(sin|cos|tan)h?)": {XMM0, XMM0 + 1},
    r"fmaf?": {XMM0, XMM0 + 1, XMM0 + 2},
    r"cpow|c(mul|div)f?": {XMM0, XMM0 + 1, XMM0 + 2, XMM0 + 3},
    r"(ldexp|scalbn|powi|[jy]n)f?": {XMM0, NUMBERS[Register.RDI]},
    r"popcount": {NUMBERS[Register.RDI]},
    r"div128": {NUMBERS[r] for r in (Register.RDI, Register.RSI, Register.RDX, Register.RCX)},
}
_FLOAT_MASKS = {code for code, name in MNEMONICS.items() if re.fullmatch("V?CMP[PS][SD]", name)}
_UNORDERED = 3
# For each unpack, the shift that leaves nothing of its first operand, with its least count.
_SHIFTS_OUT = {
    Mnemonic.PUNPCKLBW: (Mnemonic.PSRAW, 8),
    Mnemonic.PUNPCKHBW: (Mnemonic.PSRAW, 8),
    Mnemonic.PUNPCKLWD: (Mnemonic.PSRAD, 16),
    Mnemonic.PUNPCKHWD: (Mnemonic.PSRAD, 16),
}
_ALL_ONES = re.compile(r"V?PCMPEQ|KXNOR")
_NO_EFFECT = re.compile(r"NOP|PREFETCH|VZERO|ENDBR")


@cache
def _op_of(name: str) -> Op:
    return next((op for op, pattern in _OPS.items() if re.match(pattern, name)), Op.OTHER)


def _address(i: Instruction, frame: set[int]) -> Address:
    in_frame = i.memory_base in frame and not i.memory_index
    registers = tuple(_LOCATIONS[r] for r in (i.memory_base, i.memory_index) if r in _LOCATIONS)
    # Values are told apart by their hashes, and 2**64 - 8 has the same hash as 0.
    displacement = i.memory_displacement % (1 << 48)
    return Address(registers, i.memory_index_scale + 16 * i.segment_prefix, displacement, in_frame)


def _implicit_effect(
    i: Instruction, address: Address | None, read: list[int], written: list[int]
) -> Effect:
    used = [(u.access, _LOCATIONS.get(u.register, RSP)) for u in INFO.info(i).used_registers()]
    inputs = {location for access, location in used if access in READING} | set(read)
    inputs |= {FLAGS} if i.rflags_read & 0x3F else set()
    targets = {location for access, location in used if access in WRITING} | set(written)
    if MNEMONICS[i.mnemonic].startswith("SET") or _SCALAR_MERGE.match(MNEMONICS[i.mnemonic]):
        inputs = set(read[-1:]) | inputs & {FLAGS}
    elif i.is_vsib:  # the target only keeps lanes that the mask leaves out
        inputs = set(read) - targets
    if i.mnemonic == Mnemonic.PUSH:
        targets = set()
    flags = FLAGS if i.rflags_modified & 0x3F else None
    return Effect(
        Op.OTHER, tuple(targets - {RSP}), (), tuple(inputs - {RSP}), None, True, flags, address
    )


def _ternary(table: int) -> tuple[Op, list[int], list[int]]:
    """The operation by which some operands of a three-input truth table join the rest, those
    operands, and the rest. One that changes no result, as in a negation, is neither."""
    rows = [
        {(table >> row & 1, table >> (row | bit) & 1) for row in range(8) if not row & bit}
        for bit in (4, 2, 1)
    ]
    used = [n for n, found in enumerate(rows) if not found <= {(0, 0), (1, 1)}]
    for op, pairs in (
        (Op.XOR, {(0, 1), (1, 0)}),
        (Op.OR, {(0, 1), (1, 1)}),
        (Op.AND, {(0, 0), (0, 1)}),
    ):
        if joined := [n for n, found in enumerate(rows) if found <= pairs and (0, 1) in found]:
            return op, joined, [n for n in used if n not in joined]
    return Op.OTHER, [], used


def effect_of(i: Instruction, frame: set[int]) -> Effect | None:
    name = MNEMONICS[i.mnemonic]
    if _NO_EFFECT.match(name):
        return None
    info, op = INFO.info(i), _op_of(name)
    read, written, constants, address = [], [], [], None
    for n in range(i.op_count):
        kind, access = i.op_kind(n), info.op_access(n)
        if kind not in (OpKind.REGISTER, OpKind.MEMORY):
            constants += (
                [i.immediate(n)] if OpKind.IMMEDIATE8 <= kind <= OpKind.IMMEDIATE32TO64 else []
            )
            continue
        location = MEMORY if kind == OpKind.MEMORY else _LOCATIONS.get(i.op_register(n), RSP)
        address = _address(i, frame) if kind == OpKind.MEMORY else address
        written += [location] * (access in WRITING)
        is_merge = n == 0 and bool(i.op_mask) and not name.startswith(("VF", "VPDP"))
        read += [location] * ((access in READING and not is_merge) or name.startswith("CMOV"))
    form = hash((i.mnemonic, *(constant % ((1 << 60) + 1) for constant in constants)))
    is_ordering = i.condition_code not in (ConditionCode.E, ConditionCode.NE)
    if i.flow_control == FlowControl.CONDITIONAL_BRANCH:
        return Effect(Op.SELECT, (), (), condition=FLAGS, is_ordering=is_ordering)
    if name.startswith("VPTERNLOG") and len(read) == 3 and not i.op_mask:
        op, *places = _ternary(constants[0])
        joined, others = (tuple(read[n] for n in own) for own in places)
        op = op if joined or others else Op.COPY
        return Effect(op, tuple(written), joined, others, address=address, form=form)
    if written == [RSP] or i.is_call_near:
        return None
    if _ALL_ONES.match(name) and len(set(read)) == 1 and not i.op_mask:
        return Effect(Op.COPY, tuple(written), (), form=form)
    if (
        op is Op.OTHER
        or i.is_string_instruction
        or i.is_vsib
        or (name == "IMUL" and i.op_count == 1)
    ):
        return _implicit_effect(i, address, read, written)._replace(form=form)

    inputs: list[int] = []
    formed = None
    condition = _LOCATIONS[i.op_mask] if i.op_mask else FLAGS if name.startswith("CMOV") else None
    if name == "LEA" and address:
        scaled = len(address.registers) - (i.memory_index_scale > 1)
        read, inputs = list(address.registers[:scaled]), list(address.registers[scaled:])
        form, formed, address = hash(address[1:]), address, None
    elif name.endswith("MOVHLPS") and read[:1] == written:  # GCC takes a high half, to any register
        read = read[-1:]
    elif name.startswith(("VF", "VPDP")):  # one operand is added, and the others are multiplied
        addend = 1 if "132" in name else 2 if "213" in name else 0
        read, inputs = [read[addend]], read[:addend] + read[addend + 1 :]
    elif re.search("SUB|DIV|SBB|SHL", name):
        read, inputs = read[:1], read[1:]
    elif "BLENDV" in name:
        read, condition = read[:2], read[2] if len(read) > 2 else XMM0
    elif _SCALAR_MERGE.match(name) or "MASKMOV" in name:
        read, inputs = read[-1:], read[:-1] if "MASKMOV" in name else []
    if name in ("ADC", "SBB"):
        read, inputs = ([], [FLAGS]) if read == inputs else (read, [*inputs, FLAGS])
    if op is Op.COMPARE and "EQ" in name:
        op = Op.OTHER
    flags = FLAGS if i.rflags_modified & 0x3F else None
    is_ordering |= not name.startswith("CMOV")
    # GCC leaves any old value in the lanes that a vector's masked load skips.
    is_vector_load = op is Op.COPY and read == [MEMORY] and not _SCALAR_MERGE.match(name)
    merges = bool(i.op_mask) and not (
        i.zeroing_masking
        or is_vector_load
        or op in (Op.SELECT, Op.COMPARE)
        or written[0] >= _K0
        or MEMORY in written
    )
    return Effect(
        op,
        tuple(written),
        tuple(read),
        tuple(inputs),
        condition,
        is_ordering,
        flags,
        address,
        form,
        MemorySizeInfo(i.memory_size).size if MEMORY in written else 0,
        constant_added(i) if address is None and len(read) == 1 and not inputs else 0,
        formed,
        merges,
    )


class CallEffects:
    """Which registers a callee takes and returns. GCC keeps values in those it leaves alone."""

    def __init__(self, reader: CodeReader) -> None:
        self._reader = reader
        self._known: dict[int, tuple[frozenset[int], frozenset[int]]] = {}

    def of(self, block: Block, set_up: set[int]) -> Effect:
        """`set_up` holds the registers that the block wrote before its call."""
        math = names.math_call(block.callee)
        if math and math[0].startswith(("fmax", "fmin")):
            return Effect(Op.EXTREME, (XMM0,), (XMM0, XMM0 + 1))
        if math and math[0] in ("fma", "fmaf"):
            return Effect(Op.ADD, (XMM0,), (XMM0 + 2,), (XMM0, XMM0 + 1), form=block.address)
        if block.is_import and names.block_move(block.callee):  # it returns its first argument
            rax, rdi = NUMBERS[Register.RAX], NUMBERS[Register.RDI]
            return Effect(Op.COPY, (rax,), (rdi,), form=block.address)
        if block.target is not None and not block.is_import and not math:
            reads, writes = self._registers(block.target, depth=4)
        else:
            reads, writes = (
                frozenset(self._math_arguments(block.callee) or set_up & _ARGUMENTS),
                _RESULTS,
            )
        return Effect(Op.OTHER, tuple(writes), (), tuple(reads), form=block.address)

    @staticmethod
    def _math_arguments(callee: str | None) -> set[int]:
        math = names.math_call(callee)
        if math is None:
            return set()
        known = (taken for name, taken in _MATH_ARGUMENTS.items() if re.fullmatch(name, math[0]))
        return next(known, {XMM0})

    def _registers(self, address: int, depth: int) -> tuple[frozenset[int], frozenset[int]]:
        code = self._reader.ranges.at(address)
        callee, is_import = self._reader.callee(address)
        if code is None or is_import or not (depth or address in self._known):
            return frozenset(self._math_arguments(callee)), _RESULTS
        if address not in self._known:
            self._known[address] = frozenset(), frozenset()  # recursion adds nothing
            graph = self._reader.flow_graph(code)
            effects = {b.index: list(self._effects(b, graph.parts, depth)) for b in graph.blocks}
            written = {target for own in effects.values() for e in own for target in e.targets}
            taken = live_registers(graph, effects)[0]
            self._known[address] = _ARGUMENTS & taken, _RESULTS & written
        return self._known[address]

    def _effects(self, block: Block, parts: list[CodeRange], depth: int) -> Iterator[Effect]:
        for i in block.instructions:
            target = i.near_branch_target
            if target and (i.is_call_near or all(target not in part for part in parts)):
                taken, returned = self._registers(target, depth - 1)
                yield Effect(Op.OTHER, tuple(returned), tuple(taken))
            elif effect := effect_of(i, set()):
                yield (
                    effect._replace(targets=tuple(_RESULTS)) if i.is_call_near_indirect else effect
                )


def _tests_for_nan(i: Instruction) -> bool:
    last = i.op_count - 1
    return (
        i.mnemonic in _FLOAT_MASKS
        and i.op_kind(last) == OpKind.IMMEDIATE8
        and i.immediate8 == _UNORDERED
        and i.op_register(last - 1) == i.op_register(last - 2)
    )


def _only_widens(unpack: Instruction, later: Sequence[Instruction]) -> bool:
    """Without SSE4, clang extends a sign by unpacking into any register, and shifting out what
    that held."""
    register, (shift, least) = unpack.op0_register, _SHIFTS_OUT[unpack.mnemonic]
    use = next((i for i in later if register in map(i.op_register, range(i.op_count))), None)
    return bool(
        use
        and use.mnemonic == shift
        and use.op1_kind == OpKind.IMMEDIATE8
        and use.immediate8 >= least
    )


def block_effects(
    block: Block,
    frame: set[int],
    calls: CallEffects,
    outputs: Callable[[Block, Container[int]], list[Effect]],
    aggregate_of: Callable[[Instruction], int | None],
) -> list[tuple[int, Effect]]:
    """Each with its instruction's address. `outputs` gives a callee's uses of the frame."""
    effects = [
        (i.ip, e._replace(aggregate=aggregate_of(i)) if e.address and e.address.in_frame else e)
        for i in block.instructions
        if (e := effect_of(i, frame))
    ]
    widening = {
        i.ip
        for n, i in enumerate(block.instructions)
        if i.mnemonic in _SHIFTS_OUT and _only_widens(i, block.instructions[n + 1 :])
    }
    effects = [
        (ip, e._replace(sources=e.sources[-1:]) if ip in widening else e) for ip, e in effects
    ]
    nan_tests = {i.ip for i in block.instructions if _tests_for_nan(i)}
    if nan_tests and len(nan_tests) <= sum(effect.op is Op.EXTREME for _, effect in effects):
        # Clang's fmax and fmin. Passing over a NaN does not make the order matter.
        effects = [(ip, e._replace(sources=()) if ip in nan_tests else e) for ip, e in effects]
    if block.ending is Ending.CALL:
        set_up = {target for _, effect in effects for target in effect.targets}
        call, ip = calls.of(block, set_up), block.instructions[-1].ip
        if call.op is Op.COPY:  # its other arguments are used too
            used = tuple(set_up & _ARGUMENTS)
            effects.append((ip, Effect(Op.OTHER, (), (), used, form=block.address)))
        effects += [(ip, effect) for effect in (*outputs(block, call.inputs), call)]
    return effects


def passes_zero(block: Block) -> bool:
    """Whether the first argument of the call that ends it is certainly 0."""
    setters = (i for i in reversed(block.instructions) if NUMBERS.get(i.op0_register) == 7)
    i = next(setters, None)
    if i is None or i.mnemonic not in (Mnemonic.XOR, Mnemonic.MOV):
        return False
    if i.op1_kind == OpKind.IMMEDIATE32:
        return i.mnemonic == Mnemonic.MOV and i.immediate32 == 0
    return i.op1_register == i.op0_register
