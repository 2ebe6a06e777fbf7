"""Builds a function's control-flow graph from its machine code."""

from collections.abc import Iterator

from iced_x86 import Code, Decoder, FlowControl, Instruction, Mnemonic

from offcast.binary import names
from offcast.binary.elf import Elf
from offcast.binary.flow import OUTSIDE, Block, Edge, Ending, FlowGraph, Way
from offcast.binary.frames import CodeRange, CodeRanges
from offcast.binary.x86.jump_tables import JumpTables

_ENDINGS = {
    FlowControl.UNCONDITIONAL_BRANCH: Ending.JUMP,
    FlowControl.CONDITIONAL_BRANCH: Ending.BRANCH,
    FlowControl.CALL: Ending.CALL,
    FlowControl.INDIRECT_CALL: Ending.CALL,
    FlowControl.RETURN: Ending.RETURN,
    FlowControl.INDIRECT_BRANCH: Ending.DISPATCH,
    FlowControl.EXCEPTION: Ending.TRAP,
}
_DIRECT_JUMPS = (FlowControl.UNCONDITIONAL_BRANCH, FlowControl.CONDITIONAL_BRANCH)
_PADDING = (Mnemonic.NOP, Mnemonic.INT3)
_SQUARE_ROOTS = (Mnemonic.SQRTSD, Mnemonic.SQRTSS, Mnemonic.VSQRTSD, Mnemonic.VSQRTSS)
_SMALL_FUNCTION_BYTES = 1024


def _ending_of(instruction: Instruction) -> Ending:
    mnemonic = instruction.mnemonic
    if mnemonic in (Mnemonic.HLT, Mnemonic.INT3):
        return Ending.TRAP if mnemonic == Mnemonic.HLT else Ending.FALL
    if mnemonic in (Mnemonic.SYSCALL, Mnemonic.SYSENTER):
        return Ending.FALL
    return _ENDINGS.get(instruction.flow_control, Ending.FALL)


class CodeReader:
    """Decodes one module's code."""

    def __init__(self, elf: Elf, ranges: CodeRanges) -> None:
        self.elf = elf
        self.ranges = ranges
        self._callees: dict[int, tuple[str | None, bool]] = {}
        self._returns: dict[int, bool] = {}
        self._exits: dict[CodeRange, list[int]] = {}

    def instructions(self, code: CodeRange) -> Iterator[Instruction]:
        return iter(Decoder(64, self.elf.read(code.start, code.end - code.start), ip=code.start))

    def jump_targets(self, code: CodeRange) -> list[int]:
        """Where the direct jumps that leave `code` go."""
        if code not in self._exits:
            jumps = (i for i in self.instructions(code) if i.flow_control in _DIRECT_JUMPS)
            self._exits[code] = [t for i in jumps if (t := i.near_branch_target) not in code]
        return self._exits[code]

    def is_stub(self, address: int) -> bool:
        return self.elf.section_at(address).startswith(".plt")

    def callee(self, address: int) -> tuple[str | None, bool]:
        """The name of the function at `address`, and whether the loader binds it."""
        if address not in self._callees:
            found = self.elf.symbol_name(address), False
            if found[0] is None:
                stub = self.instructions(CodeRange(address, address + 16))
                first = next((i for i in stub if i.mnemonic != Mnemonic.ENDBR64), None)
                if first and first.is_jmp_near_indirect and first.is_ip_rel_memory_operand:
                    found = self.elf.imports.get(first.ip_rel_memory_address), True
            self._callees[address] = found
        return self._callees[address]

    def may_return(self, address: int) -> bool:
        if address not in self._returns:
            code = self.ranges.at(address)
            self._returns[address] = (
                code is None
                or code.end - code.start > _SMALL_FUNCTION_BYTES
                or bool(self.jump_targets(code))
                or any(
                    i.flow_control in (FlowControl.RETURN, FlowControl.INDIRECT_BRANCH)
                    for i in self.instructions(code)
                )
            )
        return self._returns[address]

    def owner(self, code: CodeRange) -> CodeRange:
        """The function that `code` is a cold part of, or `code` itself."""
        for target in self.jump_targets(code):
            other = self.ranges.at(target)
            if other and target != other.start and not other.starts_with_frame:
                is_smaller = code.end - code.start < other.end - other.start
                if (code.starts_with_frame or is_smaller) and any(
                    back in code for back in self.jump_targets(other)
                ):
                    return other
        return code

    def parts(self, function: CodeRange) -> list[CodeRange]:
        """The function and the ranges that it jumps to other than by a tail call."""
        parts = [function]
        for part in parts:
            for target in self.jump_targets(part):
                other = self.ranges.at(target)
                if other is None or other in parts or self.is_stub(target):
                    continue
                if (
                    target != other.start
                    or other.starts_with_frame
                    or ".cold" in (self.elf.symbol_name(target) or "")
                    or (
                        other.end - other.start <= _SMALL_FUNCTION_BYTES
                        and self.owner(other) == part
                    )
                ):
                    parts.append(other)
        return parts

    def flow_graph(self, function: CodeRange) -> FlowGraph:
        return _GraphBuilder(self, self.parts(function)).build()


class _GraphBuilder:
    def __init__(self, reader: CodeReader, parts: list[CodeRange]) -> None:
        self.reader = reader
        self.parts = parts
        self.code = [i for part in parts for i in reader.instructions(part)]
        self.positions = {i.ip: position for position, i in enumerate(self.code)}
        self.endings = {
            position: ending
            for position, i in enumerate(self.code)
            if (i.flow_control != FlowControl.NEXT or i.mnemonic == Mnemonic.HLT)
            and (ending := _ending_of(i)) is not Ending.FALL
        }
        self.pads = [
            pad
            for part in parts
            for pad in reader.ranges.landing_pads(part)
            if pad.address in self.positions
        ]
        self.arrivals = {pad.address for pad in self.pads} | {part.start for part in parts}
        self.arrivals.update(
            self.code[position].near_branch_target
            for position, ending in self.endings.items()
            if ending in (Ending.JUMP, Ending.BRANCH)
        )
        self.tables = self._find_tables()
        self.arrivals.update(*self.tables.values())
        self.blocks: list[Block] = []
        self.edges: list[Edge] = []
        self.problem: str | None = None
        self._indexes: dict[int | frozenset[int], int] = {}

    def build(self) -> FlowGraph:
        if self.code:
            self._block_at(self.parts[0].start)
        else:
            self.blocks.append(Block(0, self.parts[0].start, [], Ending.TRAP))
            self.problem = "its code is not in the file"
        pads: set[int] = set()
        for block in self.blocks:  # grows as new targets are met
            self._connect(block)
            if block.ending is Ending.CALL:
                call = block.instructions[-1].ip
                for pad in (self._block_at(p.address) for p in self.pads if call in p.covers):
                    pads.add(pad)
                    self._link(block, pad)
        return FlowGraph(
            self.parts,
            self.blocks,
            self.edges,
            sorted(pads),
            self.arrivals,
            self.problem,
            self._errno_paths(),
        )

    def _errno_paths(self) -> set[int]:
        blocks, paths = self.blocks, set[int]()
        for call in (block for block in blocks if block.callee in ("sqrt", "sqrtf")):
            arms = (
                blocks[arm]
                for test in call.predecessors
                for arm in blocks[test].successors
                if arm != call.index
            )
            if any(i.mnemonic in _SQUARE_ROOTS for arm in arms for i in arm.instructions):
                paths |= {
                    call.index,
                    *(b for b in call.successors if blocks[b].predecessors == [call.index]),
                }
        return paths

    def _find_tables(self) -> dict[int, frozenset[int]]:
        jumps = [
            position
            for position, ending in self.endings.items()
            if ending is Ending.DISPATCH and not self.code[position].is_ip_rel_memory_operand
        ]
        if not jumps:
            return {}
        tables = JumpTables(self.reader.elf, self.code, self.positions)
        found = {position: tables.targets(position) for position in jumps}
        # What nothing else reaches must be the target of a jump whose table was not found.
        orphans = frozenset(self._orphans()).difference(*(t for t in found.values() if t))
        unlisted = orphans | tables.address_taken() if None in found.values() else frozenset()
        # A computed goto may choose between its table and a single label.
        labels = tables.labels()
        return {
            position: unlisted if t is None else t and t | labels for position, t in found.items()
        }

    def _orphans(self) -> Iterator[int]:
        for position, ending in self.endings.items():
            if ending not in (Ending.BRANCH, Ending.CALL):
                for i in self.code[position + 1 : position + 18]:
                    if i.ip in self.arrivals or i.mnemonic not in _PADDING:
                        yield from () if i.ip in self.arrivals else (i.ip,)
                        break

    def _block_at(self, address: int) -> int:
        if address not in self._indexes:
            first = last = self.positions[address]
            while last not in self.endings:
                following = self.code[last].next_ip
                if following in self.arrivals or following not in self.positions:
                    break
                last += 1
            ending = self.endings.get(last, Ending.FALL)
            self._indexes[address] = len(self.blocks)
            self.blocks.append(
                Block(len(self.blocks), address, self.code[first : last + 1], ending)
            )
        return self._indexes[address]

    def _hub_for(self, targets: frozenset[int]) -> int:
        if targets not in self._indexes:
            hub = Block(len(self.blocks), min(targets), [], Ending.HUB)
            self._indexes[targets] = hub.index
            self.blocks.append(hub)
            for target in sorted(targets):
                self._add_edge(hub, self._block_at(target), Way.FROM_HUB)
            self._add_edge(hub, OUTSIDE, Way.FROM_HUB)
        return self._indexes[targets]

    def _link(self, source: Block, target: int) -> None:
        source.successors.append(target)
        self.blocks[target].predecessors.append(source.index)

    def _add_edge(self, source: Block, target: int, way: Way) -> None:
        source.out_edges.append(len(self.edges))
        if target != OUTSIDE:
            self.blocks[target].in_edges.append(len(self.edges))
            self._link(source, target)
        self.edges.append(Edge(source.index, target, way))

    def _go_to(self, source: Block, address: int, way: Way) -> None:
        if address in self.positions:
            self._add_edge(source, self._block_at(address), way)
            return
        if any(address in part for part in self.parts):
            self.problem = "it jumps into the middle of an instruction"
        self._add_edge(source, OUTSIDE, way)

    def _name_callee(self, block: Block) -> None:
        last = block.instructions[-1]
        if block.target is not None:
            block.callee, block.is_import = self.reader.callee(block.target)
        elif last.is_ip_rel_memory_operand:
            block.callee = self.reader.elf.imports.get(last.ip_rel_memory_address)
            block.is_import = block.callee is not None

    def _connect(self, block: Block) -> None:
        if block.ending is Ending.HUB or not block.instructions:
            return
        last = block.instructions[-1]
        if last.code == Code.INVALID:
            self.problem = "it holds an instruction that the decoder does not know"
        if block.ending in (Ending.JUMP, Ending.BRANCH):
            block.target = last.near_branch_target
            if block.target not in self.positions:
                self._name_callee(block)
            self._go_to(block, block.target, Way.TAKEN)
        elif block.ending is Ending.CALL:
            self._connect_call(block, last)
        elif block.ending is Ending.DISPATCH:
            if targets := self.tables.get(self.positions[last.ip]):
                self._add_edge(block, self._hub_for(targets), Way.TO_HUB)
            else:
                block.ending = Ending.TAIL_CALL
                self._name_callee(block)
        if block.ending in (Ending.FALL, Ending.BRANCH):
            self._go_to(block, last.next_ip, Way.FALL)

    def _connect_call(self, block: Block, call: Instruction) -> None:
        if call.is_call_near:
            block.target = call.near_branch_target
            if block.target in self.positions and block.target != self.parts[0].start:
                self.problem = "it calls into its own middle"
        self._name_callee(block)
        position = self.positions.get(call.next_ip)
        if position is None or names.never_returns(block.callee):
            return
        # Falling out of a call that never returns into another path would invent a loop.
        joins = call.next_ip in self.arrivals or self.code[position].mnemonic in _PADDING
        if (
            joins
            and block.target
            and not block.is_import
            and not self.reader.may_return(block.target)
        ):
            return
        self._add_edge(block, self._block_at(call.next_ip), Way.RETURNED)
