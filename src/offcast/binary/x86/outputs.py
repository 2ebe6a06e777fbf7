"""Finds the variables in a function's frame that a callee is lent, as in `sincos(x, &s, &c)`."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from iced_x86 import Instruction, Mnemonic, OpKind, Register

from offcast.binary import names
from offcast.binary.effect import MEMORY, Address, Effect, Op
from offcast.binary.flow import Block, FlowGraph
from offcast.binary.x86.decode import CodeReader
from offcast.binary.x86.effects import KEPT_BY_CALLS, effect_of
from offcast.binary.x86.prologue import frame_registers
from offcast.binary.x86.registers import (
    INFO,
    INTEGER_ARGUMENTS,
    NUMBERS,
    RSP,
    WRITING,
    register_effects,
)
from offcast.binary.x86.steady import steady_depth, with_steady_stack

_LONGEST_SEARCH = 400  # blocks, for where a register was given its address
_LARGEST_CALLEE_BYTES = 16 << 10
_DEEPEST_CALL = 3
_FIRST_PUSHED = 100  # arguments on the stack are numbered from here, past the registers
_MATH_POINTERS = {r"sincos[fl]?": 2, r"(modf|frexp)[fl]?": 1}

_Holder = int | tuple[int, int]  # a register, or a frame register and a displacement


class _Store(NamedTuple):
    argument: int  # that is the pointer
    offset: int
    size: int


# A call through a pointer may set whatever it is given the address of.
_ANY_STORES = {_Store(argument, 0, 0) for argument in INTEGER_ARGUMENTS}


def _pushed_arguments(graph: FlowGraph, count: int) -> Iterator[tuple[Address, int]]:
    """Where the callee finds them."""
    base, first = RSP, steady_depth(graph) + 8
    if Register.RBP in frame_registers(graph.blocks):
        base, first = NUMBERS[Register.RBP], 16
    for number in range(count):
        yield Address((base,), 1, first + 8 * number, True), _FIRST_PUSHED + number


@cache
def _stores_in(reader: CodeReader, address: int, depth: int, pushed: int = 0) -> set[_Store]:
    """At fixed distances from its arguments. The code is read in order, not by branches."""
    code, stores = reader.ranges.at(address), set[_Store]()
    if not depth or code is None or code.end - code.start > _LARGEST_CALLEE_BYTES:
        return stores
    # The registers and the slots that hold an argument.
    holders: dict[int | Address | None, int] = {r: r for r in INTEGER_ARGUMENTS}
    instructions: Iterable[Instruction] = reader.instructions(code)
    if pushed:
        graph = reader.flow_graph(code)
        holders.update(_pushed_arguments(graph, pushed))
        blocks = sorted(with_steady_stack(graph).blocks, key=lambda block: block.address)
        instructions = (i for block in blocks for i in block.instructions)
    for i in instructions:
        callee = i.near_branch_target
        if callee and (i.is_call_near or callee not in code):
            stores.update(
                one._replace(argument=holders[one.argument])
                for one in _stores_in(reader, callee, depth - 1)
                if one.argument in holders
            )
        if i.is_call_near or i.is_call_near_indirect:
            holders = {h: a for h, a in holders.items() if h in KEPT_BY_CALLS or type(h) is Address}
        elif effect := effect_of(i, {Register.RSP, Register.RBP}):
            place = effect.address
            argument = None if i.memory_index else holders.get(NUMBERS.get(i.memory_base))
            if place and argument is not None and MEMORY in effect.targets:
                stores.add(_Store(argument, place.displacement, effect.stored_bytes))
            slot = place if place and place.in_frame and argument is None else None
            sources = [slot if source == MEMORY else source for source in effect.sources]
            copied = holders.get(sources[0]) if i.mnemonic == Mnemonic.MOV and sources else None
            for target in (slot if target == MEMORY else target for target in effect.targets):
                holders.pop(target, None)
                if target is not None and copied is not None:
                    holders[target] = copied
    return stores


class CalleeOutputs:
    """Of one function, whose stack pointer is steady."""

    def __init__(self, reader: CodeReader, graph: FlowGraph, frame: set[int]) -> None:
        self._reader, self._graph, self._frame = reader, graph, frame

    def of(self, call: Block, taken: Container[int]) -> list[Effect]:
        """What the callee may read there, and then what it sets. It takes those registers."""
        if not self._pointers:
            return []
        given = {r: self._place_in(r, call) for r in INTEGER_ARGUMENTS}
        pushes = [(n, i) for n, i in enumerate(call.instructions) if i.mnemonic == Mnemonic.PUSH]
        for argument, (position, push) in enumerate(reversed(pushes), _FIRST_PUSHED):
            before = replace(call, instructions=call.instructions[:position])
            holder = self._holder(push, 0)
            given[argument] = None if holder is None else self._place_in(holder, before)
        stores = self._stores(call, len(pushes)) if any(given.values()) else ()
        lent = [
            Effect(Op.OTHER, (), (), address=place, is_lent=True)
            for argument, place in given.items()
            if place and (argument in taken or argument >= _FIRST_PUSHED)
        ]
        return lent + [
            Effect(Op.OTHER, (), (), address=place.moved(offset), stored_bytes=size, by_callee=True)
            for argument, offset, size in sorted(stores)
            if (place := given.get(argument))
        ]

    def _stores(self, call: Block, pushed: int) -> set[_Store]:
        if math := names.math_call(call.callee):
            counts = (n for name, n in _MATH_POINTERS.items() if re.fullmatch(name, math[0]))
            return {_Store(argument, 0, 0) for argument in INTEGER_ARGUMENTS[: next(counts, 0)]}
        if call.is_import:
            return set()
        if not call.target:
            return _ANY_STORES
        return _stores_in(self._reader, call.target, _DEEPEST_CALL, pushed)

    def _formed(self, i: Instruction) -> Address | None:
        if i.mnemonic == Mnemonic.MOV and i.op1_register == Register.RSP:
            return Address((RSP,), 1, 0, True)
        is_in_frame = i.mnemonic == Mnemonic.LEA and self._holder(i, 1) is not None
        effect = effect_of(i, self._frame) if is_in_frame else None
        return effect.formed if effect else None

    def _holder(self, i: Instruction, operand: int) -> _Holder | None:
        if i.op_kind(operand) != OpKind.MEMORY:
            return NUMBERS.get(i.op_register(operand))
        is_slot = i.memory_base in self._frame and not i.memory_index
        return (i.memory_base, i.memory_displacement) if is_slot else None

    def _source(self, i: Instruction) -> _Holder | None:
        return self._holder(i, 1) if i.mnemonic == Mnemonic.MOV else None

    def _sets(self, i: Instruction, holder: _Holder) -> bool:
        if isinstance(holder, int):
            return bool(register_effects(i)[1] >> holder & 1)
        return self._holder(i, 0) == holder and INFO.info(i).op_access(0) in WRITING

    @cached_property
    def _pointers(self) -> set[_Holder | None]:
        """All that is ever given an address in the frame. No other is worth a search."""
        ever, now = set[_Holder | None](), set[_Holder | None]()
        for i in (i for block in self._graph.blocks for i in block.instructions):
            if (target := self._holder(i, 0)) is not None:
                is_pointer = self._formed(i) or self._source(i) in now
                (now.add if is_pointer else now.discard)(target)
                ever |= now
        return ever

    def _place_in(self, last_holder: _Holder, call: Block) -> Address | None:
        """Where in the frame it points, by every way to the call."""
        pending: list[tuple[_Holder, Block]] = [(last_holder, call)]
        places = set()
        for holder, block in pending:
            for i in reversed(block.instructions):
                if not self._sets(i, holder):
                    continue
                if place := self._formed(i):
                    places.add(place)
                    break
                if (source := self._source(i)) is None:
                    return None
                holder = source
            else:
                if not block.index or holder not in self._pointers:
                    return None
                earlier = ((holder, self._graph.blocks[index]) for index in block.predecessors)
                pending += [one for one in earlier if one not in pending]
                if len(pending) > _LONGEST_SEARCH:
                    return None
        return places.pop() if len(places) == 1 else None
