"""Decides what can be copied, and where a jump to the copy can be written."""

import re
from bisect import bisect_right

import numpy as np
from iced_x86 import Code, FlowControl, Instruction, Mnemonic, OpKind, Register

from offcast.binary.flow import Block, Ending, FlowGraph
from offcast.binary.frames import CodeRange
from offcast.binary.module import Module
from offcast.rewrite.layout import MAX_SITES
from offcast.rewrite.x86.liveness import Liveness

PATCH_BYTES = 5
_END_BRANCH = b"\xf3\x0f\x1e\xfa"
_UNWINDER = re.compile(r"_Unwind_|uw_|_*unw_")
_SCAN_BYTES = 4 << 20
_UNCOPYABLE = {
    Mnemonic.WRGSBASE: "it uses the gs register",
    Mnemonic.RDGSBASE: "it uses the gs register",
    Mnemonic.XBEGIN: "it uses hardware transactions",
}
_PLAIN_TRANSFERS = frozenset(
    (Code.CALL_REL32_64, Code.CALL_RM64, Code.JMP_REL8_64, Code.JMP_REL32_64, Code.JMP_RM64)
) | {Code.RETNQ, Code.RETNQ_IMM16}


def reason_to_refuse(module: Module, graph: FlowGraph, liveness: Liveness) -> str | None:
    if graph.problem:
        return graph.problem
    if ".gopclntab" in module.elf.sections:
        return "Go's runtime checks the addresses on its stacks"
    if len(graph.blocks) >= MAX_SITES:
        return f"it has {MAX_SITES} blocks or more"
    if (
        graph.parts[0].is_signal_return
        or graph.parts[0].starts_with_frame
        or liveness.has_live_flags(0)
    ):
        return "it is not entered as a function is"
    if _UNWINDER.match(module.elf.symbol_name(graph.entry) or "") or _inspects_own_frame(graph):
        return "it unwinds its own stack frame"
    for block in graph.blocks:
        for instruction in block.instructions:
            if instruction.segment_prefix == Register.GS or instruction.mnemonic in _UNCOPYABLE:
                return _UNCOPYABLE.get(instruction.mnemonic, "it uses the gs register")
        transfers = block.ending not in (Ending.FALL, Ending.BRANCH, Ending.HUB, Ending.TRAP)
        if transfers and block.instructions[-1].code not in _PLAIN_TRANSFERS:
            return "it makes a far jump or call"
        if callee := _asks_loader_about_caller(module, block):
            return f"it calls {callee}, which depends on the caller's address"
    return None


def _inspects_own_frame(graph: FlowGraph) -> bool:
    """A statically linked unwinder starts from its own return address and frame address."""
    code = [instruction for block in graph.blocks[:8] for instruction in block.instructions]

    def has(mnemonic: int, displacement: int) -> bool:
        return any(
            i.mnemonic == mnemonic
            and i.memory_base == Register.RBP
            and i.op0_kind == OpKind.REGISTER
            for i in code
            if i.memory_displacement == displacement
        )

    has_frame = any(
        i.op0_register == Register.RBP and i.op1_register == Register.RSP for i in code[:8]
    )
    return has_frame and has(Mnemonic.MOV, 8) and has(Mnemonic.LEA, 16)


def _asks_loader_about_caller(module: Module, block: Block) -> str | None:
    """The loader takes an unknown caller for the executable, except to find the next symbol."""
    callees = [block.callee]
    if block.target and not block.is_import and block.ending is Ending.CALL:
        wrapper = module.ranges.at(block.target)
        if wrapper and wrapper.end - wrapper.start < 256 and "dlopen" in module.imported_names:
            callees += [module.reader.callee(t)[0] for t in module.reader.jump_targets(wrapper)]
    for callee in callees:
        if callee in ("dlopen", "dlmopen", "dlsym", "dlvsym") and (
            not module.is_executable
            or ("sym" in callee and any(map(_passes_next, block.instructions)))
        ):
            return callee
    return None


def _passes_next(instruction: Instruction) -> bool:
    return (
        instruction.op0_register == Register.RDI
        and instruction.op1_kind in (OpKind.IMMEDIATE8TO64, OpKind.IMMEDIATE32TO64)
        and instruction.immediate(1) == (1 << 64) - 1
    )


class PatchSites:
    """A patch is safe if nothing can arrive at its second to fifth byte."""

    def __init__(self, module: Module) -> None:
        self._module = module

    def site(self, graph: FlowGraph, address: int) -> int | None:
        """Where the patch for `address` goes, as far as its own function can tell."""
        elf, starts = self._module.elf, self._module.ranges.starts
        site = address + len(_END_BRANCH) * (elf.read(address, 4) == _END_BRANCH)
        part = next(part for part in graph.parts if address in part)
        following = bisect_right(starts, address)
        if following < len(starts) and starts[following] < site + PATCH_BYTES:
            return None
        if site + PATCH_BYTES > part.end and not self._is_padding(part.end, site + PATCH_BYTES):
            return None
        # With no landing pad or unknown jump target, the original body never runs again.
        original_runs = graph.landing_pads or any(
            block.ending in (Ending.HUB, Ending.TAIL_CALL) and not block.callee
            for block in graph.blocks
        )
        covered = range(address + 1, site + PATCH_BYTES)
        return None if original_runs and graph.arrival_addresses.intersection(covered) else site

    def _is_padding(self, start: int, end: int) -> bool:
        filler = [
            i for i in self._module.reader.instructions(CodeRange(start, end + 15)) if i.ip < end
        ]
        return bool(filler) and all(i.mnemonic in (Mnemonic.NOP, Mnemonic.INT3) for i in filler)

    def jumped_into(self, sites: dict[int, FlowGraph]) -> set[int]:
        """Those of `sites` that code of another function jumps into the middle of."""
        covered = {site + offset: site for site in sites for offset in range(1, PATCH_BYTES)}
        unsafe = set()
        for source, target in self._possible_jumps(list(covered)):
            site = covered[target]
            code = self._module.ranges.at(source)
            if (
                code
                and code not in sites[site].parts
                and any(
                    i.flow_control != FlowControl.NEXT and i.near_branch_target == target
                    for i in self._module.reader.instructions(code)
                )
            ):
                unsafe.add(site)
        return unsafe

    def _possible_jumps(self, targets: list[int]) -> list[tuple[int, int]]:
        """Byte patterns that look like a jump or call to one of `targets`, and where they lie."""
        elf, found = self._module.elf, list[tuple[int, int]]()
        for segment in (segment for segment in elf.segments if segment.executable):
            for start in range(segment.address, segment.address + segment.file_size, _SCAN_BYTES):
                raw = elf.read(start, _SCAN_BYTES + 5) + bytes(6)
                data = np.frombuffer(raw, np.uint8)[:-6]
                words = np.ndarray(len(data), "<i4", raw, offset=1, strides=1)
                is_near = (data >> 1 == 0xE8 >> 1) | ((data >> 4 == 8) & (np.roll(data, 1) == 0x0F))
                is_short = (data == 0xEB) | (data >> 4 == 7)
                for mask, size in (is_near, 5), (is_short, 2):
                    at = np.flatnonzero(mask)
                    reached = (
                        start + at + size + (words[at] if size == 5 else words[at].astype(np.int8))
                    )
                    hits = np.isin(reached, targets)
                    found += zip((start + at[hits]).tolist(), reached[hits].tolist(), strict=True)
        return found
