"""One function: its code, its source loops, and the loop that each instruction works for."""

from bisect import bisect_right
from functools import cached_property

from offcast.binary import names
from offcast.binary.flow import Block, Ending
from offcast.binary.fold.code import FunctionCode
from offcast.binary.fold.counting import Counting
from offcast.binary.fold.labels import Labels
from offcast.binary.fold.origins import NOWHERE, Origin
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.fold.unrolled import count_unrolled
from offcast.binary.operation import Operation
from offcast.binary.x86.registers import uses_last_registers


class Function:
    def __init__(self, module_path: str, symbol: str | None, code: FunctionCode) -> None:
        self.module_path = module_path
        self.symbol = symbol
        self.code = code
        self.graph = code.graph
        self._labels = Labels(code)
        self._counting = Counting(code, self._labels)
        self.owners = [self._owners_in(block.index) for block in self.graph.blocks]
        self._find_array_assignments()
        self.loops = self._labels.loops
        self._count_unrolled_loops()

    @cached_property
    def name(self) -> str:
        frames = next((o.frames for block in self.code.origins.of for o in block if o.frames), ())
        symbol = self.symbol or (frames[0].symbol if frames else None)
        if symbol is None:
            return f"func@{self.graph.entry:#x}"
        return names.readable_name(symbol, bool(frames) and frames[0].fortran)

    @cached_property
    def is_unoptimised(self) -> bool:
        """Without optimisation every variable lives in the frame, loop counters included. So do
        many in a loop that has run out of registers."""
        inner = [loop for loop in self.code.forest.loops if not loop.children]
        blocks = (self.graph.blocks[block] for loop in inner for block in loop.blocks)
        if uses_last_registers(i for block in blocks for i in block.instructions):
            return False
        operations = [op for loop in inner for b in loop.blocks for op in self.code.operations[b]]
        in_registers = any(
            value.register is not None
            and self.code.values(loop).tested_registers >> value.register & 1
            for loop in inner
            for value in self.code.values(loop).inductions
        )
        return not in_registers and 4 * sum(op.touches_frame for op in operations) > len(operations)

    def locate(self, address: int) -> tuple[SourceLoop | None, Origin]:
        """The loop and the origin of the instruction that holds `address`."""
        block = self.block_near(address)
        position = bisect_right(block.instructions, address, key=lambda i: i.ip) - 1
        if position < 0 or address >= block.instructions[position].next_ip:
            return None, NOWHERE
        return self.owners[block.index][position], self.code.origins.of[block.index][position]

    def operations_until(self, address: int) -> list[Operation]:
        """From the start of its block to the instruction itself."""
        block = self.block_near(address)
        position = bisect_right(block.instructions, address, key=lambda i: i.ip)
        return self.code.operations[block.index][:position]

    def callee_at(self, address: int) -> str | None:
        block = self.block_near(address)
        return block.callee if block.callee and address >= block.instructions[-1].ip else None

    def block_near(self, address: int) -> Block:
        blocks = self._blocks_by_address
        return blocks[max(0, bisect_right(blocks, address, key=lambda block: block.address) - 1)]

    @cached_property
    def _blocks_by_address(self) -> list[Block]:
        blocks = (block for block in self.graph.blocks if block.ending is not Ending.HUB)
        return sorted(blocks, key=lambda block: block.address)

    def _owners_in(self, index: int) -> list[SourceLoop | None]:
        code, labels = self.code, self._labels
        machine_loop = code.forest.innermost[index]
        level = labels.level_of(machine_loop)
        base = labels.of.get(machine_loop) if machine_loop else None
        if base is None and level:
            base = labels.of[level]
        remainders = self._counting.remainders.get(index, [])
        origins, block = code.origins.of[index], self.graph.blocks[index]
        if not remainders and not any(origin.loops for origin in origins):
            return [base] * len(origins)
        owners: dict[Origin, SourceLoop | None] = {}
        busy = {origin for _, _, origin in code.work([index])}
        if block.ending is Ending.CALL:
            busy.add(origins[-1])
        for origin in dict.fromkeys(origins):
            owner = next((loop for loop, selects in remainders if selects(origin)), base)
            owners[origin] = (
                self._unrolled_owner(owner, origin, block.address) if origin in busy else owner
            )
        return [owners[origin] for origin in origins]

    def _find_array_assignments(self) -> None:
        for block in (
            block for block in self.graph.blocks if block.instructions and block.is_import
        ):
            owner, origin = self.owners[block.index][-1], self.code.origins.of[block.index][-1]
            is_fortran = bool(origin.frames) and origin.frames[-1].fortran
            if is_fortran and names.block_move(block.callee) and (owner is None or owner.copies):
                loop = self._labels.loop_for_assignment(owner, origin, block.instructions[-1].ip)
                self.owners[block.index][-1] = loop

    def _unrolled_owner(
        self, owner: SourceLoop | None, origin: Origin, address: int
    ) -> SourceLoop | None:
        """Follows the origin inwards, through loops that have no machine loop."""
        outer = owner.sites if owner else ()
        if origin.loops[: len(outer)] != outer:
            return owner
        for site in origin.loops[len(outer) : len(origin.loops) - origin.in_header]:
            if self._labels.is_work_shared(site) or site in self._copied_sites:
                break
            owner = self._labels.loop_for(owner, (site,), address)
        return owner

    @cached_property
    def _copied_sites(self) -> set[object]:
        return {loop.site for loop in self._labels.loops if loop.copies}

    def _count_unrolled_loops(self) -> None:
        blocks: dict[SourceLoop, list[int]] = {}
        for index, owners in enumerate(self.owners):
            for loop in set(owners):
                if loop and not loop.copies:
                    blocks.setdefault(loop, []).append(index)
        for loop, own_blocks in blocks.items():
            count_unrolled(self.code, loop, own_blocks)
