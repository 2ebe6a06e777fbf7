"""Turns instructions into operations."""

import re
from collections import Counter
from functools import cache

from iced_x86 import (
    FlowControl,
    Instruction,
    MemorySizeInfo,
    Mnemonic,
    OpAccess,
    OpKind,
    Register,
    RegisterExt,
)

from offcast.binary import names
from offcast.binary.elf import Elf
from offcast.binary.flow import Block, FlowGraph
from offcast.binary.operation import NOTHING, Operation
from offcast.binary.x86.induction import constant_added
from offcast.binary.x86.prologue import frame_registers
from offcast.binary.x86.registers import INFO, MNEMONICS, NUMBERS, RSP, WRITING, register_effects

_FLOAT = re.compile(r"V?(?P<stem>\w+?)(132|213|231|14|28)?(?P<shape>[PS])(?P<type>[SDH])$")
_FLOAT_KINDS = {
    "add": "ADD SUB ADDSUB HADD HSUB",
    "mul": "MUL",
    "fma": "FMADD FMSUB FNMADD FNMSUB FMADDSUB FMSUBADD DP",
    "div": "DIV RCP",
    "sqrt": "SQRT RSQRT",
    "other": "MIN MAX CMP COMI UCOMI ROUND RNDSCALE RANGE SCALEF GETEXP GETMANT",
}
_FLOAT_STEMS = {stem: kind for kind, stems in _FLOAT_KINDS.items() for stem in stems.split()}
_FLOAT_BYTES = {"H": 2, "S": 4, "D": 8}
_X87 = re.compile(r"FI?(ADD|SUB|MUL|DIV|SQRT)R?P?$")
_PACKED_INTEGER = re.compile(
    r"V?P(?:(?P<mul>MULL|MULHU?|MULHRS|MULU?D|MADDW|MADDUBS|DPBUS|DPWSS)|(?P<compare>CMP(?:EQ|GT|U)?)"
    r"|H?(?:ADD|SUB)(?:U?S)?|ANDN?|OR|XOR|TERNLOG|S(?:LL|RL|RA)V?|RO[LR]V?|M(?:IN|AX)[SU]|ABS|AVG"
    r"|SADB|OPCNT|LZCNT)(?P<type>[BWDQ]?)$"
)
# A lane sums several of the source's products, or of its differences and their absolute values.
_IN_EACH_LANE = {"SADB": 6, "MADDW": 2, "MADDUBS": 2, "DPBUS": 4, "DPWSS": 2}
_WIDENS = re.compile(r"V?PMOV[SZ]X[BWD]([WDQ])$")
_INTEGER_BYTES = {"B": 1, "W": 2, "D": 4, "Q": 8, "": 0}
_SCALAR_KINDS = {
    "": "ADD ADC ADCX ADOX SUB SBB INC DEC NEG NOT AND ANDN OR XOR SHL SAL SHR SAR SHLX SHRX SARX "
    "SHLD SHRD ROL ROR RORX POPCNT LZCNT TZCNT BSF BSR BSWAP BZHI BEXTR BLSI BLSR BLSMSK PDEP "
    "PEXT BTS BTR BTC XADD CRC32 LEA",
    "_mul": "MUL IMUL MULX",
    "_div": "DIV IDIV",
}
_SCALARS = {name: kind for kind, members in _SCALAR_KINDS.items() for name in members.split()}
# Calls that stand for one operation of the source.
_AS_INSTRUCTIONS = {
    "sqrt": "fp64_sqrt",
    "sqrtf": "fp32_sqrt",
    "cmul": "fp64_mul",
    "cmulf": "fp32_mul",
    "cdiv": "fp64_div",
    "cdivf": "fp32_div",
    "popcount": "int64",
    "div128": "int64_div",
}
_CLEARS = re.compile(r"V?P?(XOR|SUB)(P[SD]|[BWDQ])?$")
_NO_ACCESS = re.compile(r"LEA|NOP|PREFETCH|CLFLUSH|CLWB|RESERVEDNOP")
_HALF_LOADS = frozenset((Mnemonic.MOVQ, Mnemonic.VMOVQ, Mnemonic.MOVSD, Mnemonic.VMOVSD))
_FULL_MOVES = frozenset((Mnemonic.MOVAPS, Mnemonic.VMOVAPS, Mnemonic.MOVDQA, Mnemonic.VMOVDQA))
_MASK_REGISTERS = range(Register.K0, Register.K7 + 1)
MASKED_MOVES = {
    Mnemonic.VMASKMOVPS: 4,
    Mnemonic.VPMASKMOVD: 4,
    Mnemonic.VMASKMOVPD: 8,
    Mnemonic.VPMASKMOVQ: 8,
}


def _register_bytes(instruction: Instruction, operands: range) -> int:
    registers = (instruction.op_register(n) for n in operands)
    return max((RegisterExt.size(r) for r in registers if r not in _MASK_REGISTERS), default=0)


def _arithmetic(instruction: Instruction, memory_bytes: int) -> Operation:
    mnemonic = MNEMONICS[instruction.mnemonic]
    width = _register_bytes(instruction, range(instruction.op_count))
    if match := _WIDENS.match(mnemonic):
        return Operation("convert", width // _INTEGER_BYTES[match[1]], packed=True)
    if "CVT" in mnemonic:
        packed = "2P" in mnemonic or mnemonic.endswith("DQ")
        element = 8 if "PD" in mnemonic or "QQ" in mnemonic else 4
        return Operation("convert", width // element if packed else 1, packed=packed)
    if (match := _FLOAT.match(mnemonic)) and match["stem"] in _FLOAT_STEMS and width >= 16:
        element, packed = _FLOAT_BYTES[match["type"]], match["shape"] == "P"
        name = f"fp{8 * element}_{_FLOAT_STEMS[match['stem']]}"
        return Operation(name, width // element if packed else 1, 0, 0, element, packed)
    if match := _X87.match(mnemonic):
        return Operation("fp80_" + match[1].lower().replace("sub", "add"))
    if (match := _PACKED_INTEGER.match(mnemonic)) and width >= 16:
        element = _INTEGER_BYTES[match["type"]]
        bits = 64 if element == 8 else 32
        name = "compare" if match["compare"] else f"int{bits}{'_mul' if match['mul'] else ''}"
        summed = next((n for stem, n in _IN_EACH_LANE.items() if stem in mnemonic), 1)
        lanes = width // (element or 4)
        return Operation(name, lanes, 0, 0, element, packed=True, in_each_lane=summed)
    if mnemonic in _SCALARS:
        size = _register_bytes(instruction, range(1)) or memory_bytes
        return Operation(f"int{64 if size == 8 else 32}{_SCALARS[mnemonic]}")
    return Operation("compare") if mnemonic in ("CMP", "TEST", "BT") else NOTHING


class _Form:
    """What all instructions of one encoding and operand shape have in common."""

    def __init__(self, instruction: Instruction) -> None:
        mnemonic = MNEMONICS[instruction.mnemonic]
        size = MemorySizeInfo(instruction.memory_size)
        operands = range(instruction.op_count)
        memory = [n for n in operands if instruction.op_kind(n) == OpKind.MEMORY]
        self.may_clear = bool(_CLEARS.match(mnemonic)) and not memory
        self.without_access = operation = _arithmetic(instruction, size.size)
        self.has_access = bool(memory) and not _NO_ACCESS.match(mnemonic)
        self.has_access &= instruction.flow_control == FlowControl.NEXT
        if instruction.is_string_instruction:
            reads, writes = not mnemonic.startswith("STOS"), mnemonic.startswith(("MOVS", "STOS"))
            self.without_access = Operation("", 1, size.size * reads, size.size * writes, size.size)
        elif self.has_access:
            access = INFO.info(instruction).op_access(memory[0])
            moved, element, lanes = size.size, size.element_size, operation.lanes
            if element >= 16:  # half of a vector register, moved as one piece
                element = 8
            if instruction.is_vsib:
                data = _register_bytes(instruction, range(2)) // element
                indexes = RegisterExt.size(instruction.memory_index) // (
                    8 if instruction.vsib else 4
                )
                lanes = min(data, indexes)
                moved = lanes * element
            elif not operation.name and element:
                lanes = moved // element
            operation = operation._replace(
                lanes=lanes,
                load_bytes=0 if access in (OpAccess.WRITE, OpAccess.COND_WRITE) else moved,
                store_bytes=moved if access in WRITING else 0,
                element_bytes=operation.element_bytes or element,
                packed=operation.packed or (lanes > 1 and "BROADCAST" not in mnemonic),
                metered=instruction.mnemonic in MASKED_MOVES,
            )
        self.with_access = operation


_forms: dict[tuple[int, int, int, bool], _Form] = {}


def _form_of(instruction: Instruction) -> _Form:
    has_memory = bool(instruction.memory_base or instruction.memory_displ_size)
    key = instruction.code, instruction.op0_kind, instruction.memory_size, has_memory
    form = _forms.get(key)
    if form is None:
        form = _forms[key] = _Form(instruction)
    return form


@cache
def _call_operation(callee: str | None) -> Operation:
    if math := names.math_call(callee):
        name, lanes = math
        if name in _AS_INSTRUCTIONS:
            return Operation(_AS_INSTRUCTIONS[name], lanes)
        return Operation("call_" + name, lanes, packed=lanes > 1)
    if move := names.block_move(callee):
        return Operation("block_move", 1, int(move != "set"), 1, 8, metered=True)
    return Operation("io") if names.does_input_output(callee) else NOTHING


class _Classifier:
    def __init__(self, elf: Elf, graph: FlowGraph) -> None:
        self._elf = elf
        self._frame = frame_registers(graph.blocks)
        # Compilers run two floats in a register of four.
        self._half_full: set[int] = set()

    def block(self, block: Block) -> list[Operation]:
        operations = [self._instruction(i) for i in block.instructions]
        if block.callee and (block.is_import or names.math_call(block.callee)):
            operations[-1] = _call_operation(block.callee)
        packed = [operation for operation in operations if operation.packed]
        if all(o.name == "convert" and not (o.load_bytes or o.store_bytes) for o in packed):
            # LLVM rounds one float with the instructions for four.
            return [o._replace(lanes=1, packed=False) if o.packed else o for o in operations]
        return _without_reloads(block, _with_element_sizes(_without_signs(block, operations)))

    def _instruction(self, instruction: Instruction) -> Operation:
        form = _form_of(instruction)
        operation = form.without_access
        first = instruction.op0_register
        if form.has_access:
            if instruction.memory_base in self._frame and not instruction.memory_index:
                operation = operation._replace(touches_frame=True)
            elif self._is_data(instruction):
                operation = form.with_access
            if instruction.has_lock_prefix or instruction.mnemonic == Mnemonic.XCHG:
                operation = operation._replace(atomic=True)
        elif form.may_clear and instruction.op1_register == (instruction.op2_register or first):
            operation = NOTHING
        elif NUMBERS.get(first) == RSP or (
            instruction.mnemonic == Mnemonic.LEA
            and (instruction.is_ip_rel_memory_operand or instruction.memory_base in self._frame)
        ):
            return NOTHING
        if Register.XMM0 <= first <= Register.ZMM31:
            operation = self._track_half_full(instruction, operation)
        repeats = instruction.is_string_instruction and instruction.has_rep_prefix
        if (repeats and operation.store_bytes) or (instruction.op_mask and operation.is_work):
            return operation._replace(metered=operation.name != "compare")
        return operation

    def _is_data(self, instruction: Instruction) -> bool:
        if instruction.segment_prefix == Register.FS:
            return False
        if instruction.is_ip_rel_memory_operand:
            return self._elf.is_variable_array(instruction.ip_rel_memory_address)
        return True

    def _track_half_full(self, instruction: Instruction, operation: Operation) -> Operation:
        target = instruction.op0_register
        four_floats = operation.lanes == 4 and operation.name.startswith("fp32")
        if operation.in_each_lane > 1 and target in self._half_full:
            operation = operation._replace(in_each_lane=operation.in_each_lane // 2)
        if instruction.mnemonic in _HALF_LOADS:
            half = instruction.op1_kind == OpKind.MEMORY or instruction.op1_register in NUMBERS
        elif four_floats or instruction.mnemonic in _FULL_MOVES:
            reads_target = four_floats and (instruction.op_count == 2 or "fma" in operation.name)
            sources = range(not reads_target, instruction.op_count)
            half = any(instruction.op_register(n) in self._half_full for n in sources)
        else:
            half = False
        if half:
            self._half_full.add(target)
        else:
            self._half_full.discard(Register.XMM0 + (target - Register.XMM0) % 32)
        return operation._replace(lanes=2) if half and four_floats else operation


def _without_signs(block: Block, operations: list[Operation]) -> list[Operation]:
    """SSE2 widens integers by comparing them with zero, and unpacking them with the result."""
    compared: dict[int, int] = {}  # positions, by register
    for position, i in enumerate(block.instructions):
        if "PUNPCK" in MNEMONICS[i.mnemonic] and i.op1_register in compared:
            at = compared[i.op1_register]
            operations[at] = operations[at]._replace(in_each_lane=0)
        compared.pop(i.op0_register, None)
        if MNEMONICS[i.mnemonic].startswith("PCMPGT"):
            compared[i.op0_register] = position
    return operations


def _without_reloads(block: Block, operations: list[Operation]) -> list[Operation]:
    """GCC often loads a vector again, or half of it, rather than keep it in a register."""
    if sum(bool(o.packed and o.load_bytes) for o in operations) < 2:
        return operations
    loaded: dict[tuple[int, int, int], int] = {}  # bytes, by base, index and displacement
    for position, (i, operation) in enumerate(zip(block.instructions, operations, strict=True)):
        base, index = NUMBERS.get(i.memory_base), NUMBERS.get(i.memory_index, RSP)
        if operation.store_bytes:
            loaded.clear()
        elif operation.packed and operation.load_bytes:
            if base is not None and not operation.metered and not i.is_vsib:
                address = base, index, i.memory_displacement % (1 << 32)
                earlier = loaded.get(address, 0)
                loaded[address] = max(earlier, operation.load_bytes)
                operations[position] = operation._replace(load_bytes=loaded[address] - earlier)
        elif loaded and (written := register_effects(i)[1]):
            step = 0 if i.mnemonic == Mnemonic.LEA else constant_added(i)
            loaded = {
                (b, x, (offset - step * (written >> b & 1)) % (1 << 32)): size
                for (b, x, offset), size in loaded.items()
                if not written >> x & 1 and (step or not written >> b & 1)
            }
    return operations


def _with_element_sizes(operations: list[Operation]) -> list[Operation]:
    """A vector move does not say what it moves; the arithmetic beside it does."""
    sizes = Counter(o.element_bytes for o in operations if o.name and o.element_bytes and o.packed)
    if not sizes or any(o.name == "convert" and o.packed for o in operations):
        return operations
    size = sizes.most_common(1)[0][0]
    return [
        o._replace(element_bytes=size, lanes=max(1, (o.load_bytes or o.store_bytes) // size))
        if o.packed and not o.name and not o.metered
        else o
        for o in operations
    ]


def classify(elf: Elf, graph: FlowGraph) -> list[list[Operation]]:
    """The operation of each instruction of each block."""
    classifier = _Classifier(elf, graph)
    in_order = sorted(graph.blocks, key=lambda block: block.address)
    operations = {block.index: classifier.block(block) for block in in_order}
    return [operations[block.index] for block in graph.blocks]
