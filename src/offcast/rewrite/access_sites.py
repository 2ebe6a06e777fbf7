"""What each access of a traced function means for the loops around it."""

from functools import cache, cached_property

from iced_x86 import Instruction, Mnemonic, OpKind, Register

from offcast.binary.effect import Op
from offcast.binary.flow import Block, Ending
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.loops import MachineLoop
from offcast.binary.module import Module
from offcast.binary.x86.lanes import LaneUse
from offcast.rewrite.site_table import FunctionSites, has_wide_passes
from offcast.rewrite.trace_layout import Flags, Kind, Operation, Site, Traits
from offcast.rewrite.watched_loops import WatchedLoops, depth_bit
from offcast.rewrite.x86.accesses import (
    Access,
    accesses_of,
    as_possible,
    call_accesses,
    used_parts,
)

_FRAME_WITH_ARRAYS_BYTES = 1024
_EVERY_DEPTH = 0xFFFF
_MOST_PARTS = 8
_OPERATIONS = {
    Op.ADD: Operation.SUM,
    Op.MULTIPLY: Operation.PRODUCT,
    Op.EXTREME: Operation.EXTREME,
    Op.AND: Operation.AND,
    Op.OR: Operation.OR,
    Op.XOR: Operation.XOR,
}


def _operand(i: Instruction) -> tuple[int, int, int]:
    return i.memory_base, i.memory_index, i.memory_displacement


def _calls_library(block: Block, i: Instruction) -> bool:
    is_call = block.ending in (Ending.CALL, Ending.TAIL_CALL) and i.ip == block.instructions[-1].ip
    return is_call and block.is_import


class AccessSites:
    def __init__(self, module: Module, sites: FunctionSites, loops: WatchedLoops) -> None:
        self._module, self._function = module, sites.function
        self._graph, self._forest = sites.function.graph, sites.function.code.forest
        self._sites, self._loops = sites, loops
        locked = (
            i for block in self._graph.blocks for i in block.instructions if i.has_lock_prefix
        )
        self._atomic_operands = set(map(_operand, locked))
        self._addresses_by_operand = cache(self._find_operands)
        self._lanes = LaneUse(self._graph, self._read_constant)
        self._first_sites: dict[tuple[int, int], int] = {}

    @cached_property
    def _has_arrays_in_frame(self) -> bool:
        """A frame that is probed page by page is made in steps of 4,096 bytes."""
        return any(
            i.mnemonic == Mnemonic.SUB
            and i.op0_register == Register.RSP
            and i.op1_kind == OpKind.IMMEDIATE32TO64
            and i.immediate(1) >= _FRAME_WITH_ARRAYS_BYTES
            for block in self._graph.blocks
            for i in block.instructions
        )

    def add(
        self, block: Block, position: int, is_possible: bool = False
    ) -> list[tuple[Access, int]]:
        """What one instruction touches, or may touch, each with a new site."""
        instruction, operation = (
            block.instructions[position],
            self._function.code.operations[block.index][position],
        )
        found = self._made_by(block, instruction)
        is_scalar = operation.touches_frame and not self._has_arrays_in_frame
        if not found or (is_scalar and not self._loops.may_be_checked):
            return []
        site, ip = self._describe(block, instruction, operation.touches_frame), instruction.ip
        traits = Traits.IS_HOISTED * self._is_hoisted(block, position)
        traits |= Traits.IS_UNROLLED * (ip in self._unrolled_loads)
        site = site._replace(traits=site.traits | traits)
        if _calls_library(block, instruction):  # its arguments are not followed
            site = site._replace(uneven_for=_EVERY_DEPTH)
        if is_possible:
            found = list(map(as_possible, found))
            site = site._replace(overwrites_for=0, is_possible=True)
        sites, keeps_order = [], bool(site.traits & Traits.KEEPS_ORDER)
        for number, a in enumerate(found):
            first = self._first_sites.setdefault((ip, number), len(self._sites.table.sites))
            own = site._replace(
                kind=a.kind,
                uneven_for=site.uneven_for if a.flags & Flags.WRITES else 0,
                flags=(a.flags | site.flags) & ~(Flags.UPDATES * keeps_order),
                lanes=a.lanes,
                scale=a.scale,
                size=a.size,
                argument=-1 if is_scalar else first,
            )
            sites.append((a, self._sites.add(own, ip)))
        return sites

    def _is_hoisted(self, block: Block, position: int) -> bool:
        """Whether the source has it inside a loop that the compiler has moved it out of."""
        origin = self._function.code.origins.of[block.index][position]
        loop = self._by_statements.get(origin.loops) if origin.loops else None
        return loop is not None and loop not in self._loops.in_zones[block.index]

    @cached_property
    def _unrolled_loads(self) -> set[int]:
        """Those of a completely unrolled loop that run only after another from the same column."""
        forest, later = self._forest, set()
        firsts: dict[object, int] = {}
        for block in forest.order:
            owner = self._loops.owners.get(loop) if (loop := forest.innermost[block]) else None
            depth = len(owner.sites) if owner else 0
            for i, operation, origin in self._function.code.work([block]):
                is_load = operation.load_bytes and not operation.store_bytes
                if is_load and origin.frames and origin.frames[-1].column:
                    first = firsts.setdefault((loop, origin.frames), block)
                    is_unrolled = len(origin.loops) > depth
                    if is_unrolled and first != block and forest.dominates(first, block):
                        later.add(i.ip)
        return later

    def due_in_start(self, block: Block, i: Instruction) -> list[Access]:
        """Those that a regular start must have made."""
        return [] if i.ip in self._unrolled_loads else self._made_by(block, i)

    def _made_by(self, block: Block, i: Instruction) -> list[Access]:
        return (
            call_accesses(block.callee) if _calls_library(block, i) else self.touched_by(block, i)
        )

    @cached_property
    def _by_statements(self) -> dict[object, SourceLoop]:
        return {loop.sites: loop for loop in self._function.loops if loop.site and loop.copies}

    def _describe(self, block: Block, instruction: Instruction, in_frame: bool) -> Site:
        """What an access means for each loop around it."""
        innermost, ip = self._forest.innermost[block.index], instruction.ip
        own, owner = (
            self._loops.carried(innermost),
            self._loops.owners.get(innermost) if innermost else None,
        )
        if ip in own.depths:
            self._sites.table.depths[self._function, ip] = own.depths[ip]
        flags = Flags.IN_FRAME * in_frame
        is_irregular = ip in own.irregular and not self._ends_regular_loop(block, instruction)
        flags |= Flags.IRREGULAR * is_irregular | Flags.FORWARDED * (ip in own.forwarded)
        if owner and innermost and not innermost.children:
            flags |= Flags.IN_WIDE_PASS * has_wide_passes(owner)
            # Stores to `a[i / 2]` collide within a pass, and never between two.
            is_store = instruction.op0_kind == OpKind.MEMORY
            flags |= Flags.IRREGULAR * (is_store and ip in own.computed and has_wide_passes(owner))
        counts_for = reduces_for = overwrites_for = ignored_for = uneven_for = 0
        machine_loop, update = innermost, own.updating.get(ip)
        # An atomic update by compare-and-swap begins with a plain load.
        is_atomic = _operand(instruction) in self._atomic_operands
        is_ordered = ip in own.ordered
        is_computed = ip in own.computed and block.index not in self._loops.between_copies
        is_scattered = is_atomic or bool(update and (ip in own.irregular or is_computed))
        # The few parts of a point or a record, found through an index, are no row.
        is_record = bool(owner and 0 < (owner.fixed_trips or 0) <= _MOST_PARTS)
        while machine_loop:
            if (loop := self._loops.owners.get(machine_loop)) in self._loops.checked and loop:
                carried = self._loops.carried(machine_loop)
                update = update or carried.updating.get(ip)
                is_scattered |= is_record and bool(update) and ip in carried.irregular
                is_ordered |= ip in carried.ordered
                uneven_for |= depth_bit(loop) * carried.is_uneven(ip)
                counts_for |= depth_bit(loop) * (ip in carried.counting)
                reduces_for |= depth_bit(loop) * (ip in carried.reducing)
                overwrites_for |= depth_bit(loop) * (ip in carried.overwriting)
                if in_frame and self._is_handed_over(instruction, machine_loop, loop):
                    ignored_for |= depth_bit(loop)
            machine_loop = machine_loop.parent
        # Between a loop's copies the compiler keeps its own accounts, and finishes reductions.
        # A call that stands for the next loop comes after that, and has the same depth.
        is_move = block.index in self._loops.moves and _calls_library(block, instruction)
        for loop in () if is_move else self._loops.between_copies.get(block.index, ()):
            ignored_for |= depth_bit(loop) * (in_frame or self._is_beside(loop, instruction))
            for copy in (copy for copy in loop.copies if self._loops.carried(copy).reduced):
                twins = self._addresses_by_operand(copy).get(_operand(instruction), set())
                reduces_for |= depth_bit(loop) * bool(twins & self._loops.carried(copy).reducing)
                overwrites_for |= depth_bit(loop) * bool(
                    twins & self._loops.carried(copy).overwriting
                )
        return Site(
            Kind.ACCESS,
            flags | Flags.UPDATES * is_scattered,
            loop=self._loops.entry_site(owner),
            counts_for=counts_for,
            reduces_for=reduces_for,
            overwrites_for=overwrites_for,
            ignored_for=ignored_for,
            operation=_OPERATIONS[update or Op.ADD],
            updates_row=bool(update) and not is_scattered,
            traits=Traits.KEEPS_ORDER * is_ordered,
            uneven_for=uneven_for,
        )

    def _is_beside(self, loop: SourceLoop, access: Instruction) -> bool:
        """Whether it is of the code around the loop, or of a neighbour's remainder, in a block
        with a peeled iteration."""
        owner, origin = self._function.locate(access.ip)
        is_outside = bool(origin.frames and loop.site) and loop.site not in origin.loops
        return is_outside and (owner is loop.parent or bool(owner and owner.site in origin.loops))

    def _ends_regular_loop(self, block: Block, access: Instruction) -> bool:
        """Whether it is in the remainder of a loop in which no address depends on data. Its base
        may still be data to the loop around, as that of a temporary array is."""
        loop = self._function.owners[block.index][block.instructions.index(access)]
        return bool(
            loop
            and loop in self._loops.in_zones[block.index]
            and not any(
                block.index in copy.blocks or self._loops.carried(copy).irregular
                for copy in loop.copies
            )
        )

    def _is_handed_over(self, load: Instruction, copy: MachineLoop, loop: SourceLoop) -> bool:
        """Whether it reads a slot that only another copy of the loop sets, and has no use for."""

        def is_set_in(other: MachineLoop) -> bool:
            twins = self._addresses_by_operand(other).get(_operand(load), set())
            return not twins.isdisjoint(self._loops.carried(other).overwriting)

        return (
            len(loop.copies) > 1
            and not is_set_in(copy)
            and any(map(is_set_in, loop.copies))
            and not any(access.flags & Flags.WRITES for access in accesses_of(load))
        )

    def _find_operands(self, loop: MachineLoop) -> dict[tuple[int, int, int], set[int]]:
        found: dict[tuple[int, int, int], set[int]] = {}
        for i in (i for block in loop.blocks for i in self._graph.blocks[block].instructions):
            found.setdefault(_operand(i), set()).add(i.ip)
        return found

    def _read_constant(self, address: int, size: int) -> bytes | None:
        return (
            None if self._module.elf.is_writable(address) else self._module.elf.read(address, size)
        )

    def touched_by(self, block: Block, i: Instruction) -> list[Access]:
        if i.is_ip_rel_memory_operand:
            return accesses_of(i) if self._module.elf.is_writable(i.ip_rel_memory_address) else []
        found = accesses_of(i)
        is_plain = self._loops.may_be_checked and len(found) == 1 and found[0].kind is Kind.ACCESS
        used = self._lanes.of(block, i) if is_plain else None
        if used and not used.is_exact:
            self._sites.table.doubtful_loads.add((self._function, i.ip))
        return used_parts(found[0], used.lanes) if used else found
