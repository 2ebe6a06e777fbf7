"""Finds the variables in a function's frame that a callee sets, as `sincos(x, &s, &c)` does."""

import re
from functools import cache, cached_property
from typing import NamedTuple

from iced_x86 import Instruction, Mnemonic, OpKind, Register

from offcast.binary import names
from offcast.binary.effect import MEMORY, Address, Effect, Op
from offcast.binary.flow import Block, FlowGraph
from offcast.binary.x86.decode import CodeReader
from offcast.binary.x86.effects import KEPT_BY_CALLS, effect_of
from offcast.binary.x86.registers import (
    INFO,
    INTEGER_ARGUMENTS,
    NUMBERS,
    RSP,
    WRITING,
    register_effects,
)

_LONGEST_SEARCH = 400  # blocks, for where a register was given its address
_LARGEST_CALLEE_BYTES = 16 << 10
_DEEPEST_CALL = 3
_MATH_POINTERS = {r"sincos[fl]?": 2, r"(modf|frexp)[fl]?": 1}

_Holder = int | tuple[int, int]  # a register, or a frame register and a displacement


class _Store(NamedTuple):
    argument: int  # the register that has the pointer
    offset: int
    size: int


# A call through a pointer may set whatever it is given the address of.
_ANY_STORES = {_Store(argument, 0, 0) for argument in INTEGER_ARGUMENTS}


@cache
def _stores_in(reader: CodeReader, address: int, depth: int) -> set[_Store]:
    """At fixed distances from its arguments. The code is read in order, not by branches."""
    code, stores = reader.ranges.at(address), set[_Store]()
    if not depth or code is None or code.end - code.start > _LARGEST_CALLEE_BYTES:
        return stores
    # The registers and the slots that hold an argument.
    holders: dict[int | Address | None, int] = {r: r for r in INTEGER_ARGUMENTS}
    for i in reader.instructions(code):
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
    """Of one function."""

    def __init__(self, reader: CodeReader, graph: FlowGraph, frame: set[int]) -> None:
        self._reader, self._graph, self._frame = reader, graph, frame

    def of(self, call: Block) -> list[Effect]:
        # Arguments on the stack move the stack pointer, and with it every slot's displacement.
        if not self._pointers or any(i.mnemonic == Mnemonic.PUSH for i in call.instructions):
            return []
        given = {r: place for r in INTEGER_ARGUMENTS if (place := self._place_in(r, call))}
        return [
            Effect(Op.OTHER, (), (), address=place.moved(offset), stored_bytes=size, by_callee=True)
            for argument, offset, size in sorted(self._stores(call) if given else ())
            if (place := given.get(argument))
        ]

    def _stores(self, call: Block) -> set[_Store]:
        if math := names.math_call(call.callee):
            counts = (n for name, n in _MATH_POINTERS.items() if re.fullmatch(name, math[0]))
            return {_Store(argument, 0, 0) for argument in INTEGER_ARGUMENTS[: next(counts, 0)]}
        if call.is_import:
            return set()
        return _stores_in(self._reader, call.target, _DEEPEST_CALL) if call.target else _ANY_STORES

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

    def _place_in(self, register: int, call: Block) -> Address | None:
        """Where in the frame the register points, by every way to the call."""
        pending: list[tuple[_Holder, Block]] = [(register, call)]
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
