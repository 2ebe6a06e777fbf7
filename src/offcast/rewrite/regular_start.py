"""Whether the start of an entry that was too long to check speaks for the rest of it.
The checker's half is native/addresses/regular_start.c."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from iced_x86 import Instruction

from offcast.binary import names
from offcast.binary.carried.variables import Carried
from offcast.binary.flow import OUTSIDE, Block, Ending
from offcast.binary.fold.origins import LoopSite
from offcast.binary.function import Function
from offcast.binary.module import Module
from offcast.binary.objects.stack import is_declared_in_loop, place_in_frame
from offcast.binary.x86.prologue import read_prologue
from offcast.rewrite.trace_layout import Flags, VerdictWords
from offcast.rewrite.x86.accesses import Access, accesses_of, call_accesses, reads_system_state

_MOST_CALLEES = 16


class _CalleeSites(NamedTuple):
    calls: int
    stores: int  # but for those to fixed places in the callee's frame


def start_speaks_for_rest(
    module: Module,
    function: Function,
    site: LoopSite | None,
    blocks: list[Block],
    never_run: list[Block],
    copies: list[Carried],
    traced: Callable[[Block, Instruction], list[Access]],
    words: Sequence[int],
) -> bool:
    """`blocks` are the loop's that ever ran, and `words` its verdict. The start must have made
    all their accesses, and all their callees' stores. Only an iteration's own arrays may be stored
    to by no formula, or by a callee. Once time is short, conditional accesses are reported instead
    of made, and with them those of the blocks `never_run`."""
    frame = words[VerdictWords.FRAME_ADDRESS]

    def is_private(addresses: range) -> bool:
        return bool(
            site
            and frame
            and addresses
            and is_declared_in_loop(module, function, site, addresses, frame)
        )

    open_slots = set[int]().union(*(copy.open_slots for copy in copies))
    slots = (i for block in blocks for i in block.instructions if i.ip in open_slots)
    prologue = read_prologue(function.graph)
    if not all(is_private(place_in_frame(prologue, i, frame)) for i in slots):
        return False
    total = 0
    for block in blocks:
        for i in _outside_frame(function, block):
            if reads_system_state(i):
                return False
            total += len(traced(block, i))
    possible = sum(len(traced(b, i)) for b in never_run for i in _outside_frame(function, b))
    uneven = range(words[VerdictWords.UNEVEN_LOW], words[VerdictWords.UNEVEN_HIGH])
    callees = _callee_sites(module, blocks)
    return (
        (
            total == words[VerdictWords.ADDRESS]
            or total + possible == words[VerdictWords.ACCESSES_REPORTED]
        )
        and (not uneven.stop or is_private(uneven))
        and callees is not None
        and (not callees.stores or sum(callees) == words[VerdictWords.CALLEE_SITES])
    )


def _outside_frame(function: Function, block: Block) -> Iterable[Instruction]:
    pairs = zip(block.instructions, function.code.operations[block.index], strict=True)
    return (i for i, operation in pairs if not operation.touches_frame)


def _stores(accesses: list[Access]) -> int:
    return sum(bool(access.flags & Flags.WRITES) for access in accesses)


def _is_move(call: Block) -> bool:
    return call.is_import and bool(names.block_move(call.callee))


def _callee_sites(module: Module, blocks: list[Block]) -> _CalleeSites | None:
    """Whether they ever ran or not. None if some callee's code cannot be read."""
    pending, seen = [block for block in blocks if block.ending is Ending.CALL], set()
    calls = stores = 0
    for call in pending:
        is_harmless = names.math_call(call.callee) or names.never_returns(call.callee)
        if is_harmless or _is_move(call) or (call.is_import and names.only_computes(call.callee)):
            continue
        calls += 1
        if call.target in seen:
            continue
        seen.add(call.target)
        code = module.function_range(call.target) if call.target and not call.is_import else None
        if code is None or len(seen) > _MOST_CALLEES:
            return None
        callee = module.function(code)
        for block in callee.graph.blocks:
            for i in _outside_frame(callee, block):
                if reads_system_state(i):
                    return None
                stores += _stores(accesses_of(i))
            jumps_out = any(callee.graph.edges[edge].target == OUTSIDE for edge in block.out_edges)
            is_call = block.ending in (Ending.CALL, Ending.TAIL_CALL)
            stores += _stores(call_accesses(block.callee)) if is_call and _is_move(block) else 0
            pending += [block] * (is_call or (jumps_out and block.ending is not Ending.HUB))
    return _CalleeSites(calls, stores)
