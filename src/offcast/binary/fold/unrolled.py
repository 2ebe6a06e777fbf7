"""Counts a loop that the compiler unrolled completely, by how often its operations appear."""

from collections import Counter
from collections.abc import Hashable
from math import gcd

from offcast.binary.flow import Ending
from offcast.binary.fold.code import FunctionCode
from offcast.binary.fold.source_loop import BlockMove, SourceLoop, Term
from offcast.binary.fold.statements import keeps_to_own_elements, only_fills_named_arrays
from offcast.binary.x86.induction import length_scale

_USUAL_BYTES = 8  # of an element, where Fortran's array syntax does not say


def count_unrolled(code: FunctionCode, loop: SourceLoop, blocks: list[int]) -> None:
    """`blocks` hold the loop's own instructions. Its iterations stay unknown if in doubt."""
    sites = loop.sites
    found: dict[int, Counter[Hashable]] = {block: Counter() for block in blocks}
    own = [(b, op, o) for b in blocks for _, op, o in code.work([b]) if o.loops == sites]
    telling = [(b, op, o) for b, op, o in own if op.flop or op.name.startswith("call_")]
    if not telling and loop.statement and not loop.statement.inner_loops:  # it only moves data
        stores = [(b, op, o) for b, op, o in own if op.store_bytes and not op.touches_frame]
        is_scalar = not any(op.metered or op.store_bytes > _USUAL_BYTES for _, op, _ in stores)
        telling = stores if is_scalar and len({o.frames for *_, o in stores}) == 1 else []
    for block, operation, origin in telling:
        found[block][origin.lines, operation.name] += operation.lanes
    terms = [Term(block, gcd(*found[block].values())) for block in blocks if found[block]]
    # Side by side with its exit tests, or all in one block.
    is_one_shape = len({tuple(appearances) for appearances in found.values() if appearances}) == 1
    if is_one_shape and (len(terms) > 1 or terms[0].weight > 1):
        loop.iterations = terms
        loop.is_approximate = True
    moves = [b for b in blocks if code.operations[b][-1].name == "block_move"]
    loop.is_independent = len(blocks) == 1 and _runs_in_lanes(code, loop, blocks[0])
    if moves and not terms and not (loop.statement and loop.statement.children):
        _count_moves(code, loop, moves)
    rank = code.forest.rank
    first = min(blocks, key=rank.__getitem__)
    if all(code.forest.dominates(first, block) for block in blocks):
        loop.entries = [Term(first, 1)]


def _count_moves(code: FunctionCode, loop: SourceLoop, moves: list[int]) -> None:
    """For a loop that became calls of memcpy or memset, one for each of its statements."""
    if len(moves) == 1:
        loop.moving_block = moves[0]
    elif loop.site and loop.site.statement.statements == len(moves):
        loop.is_independent = keeps_to_own_elements(code.origins, loop.site)
    else:
        return
    scale = length_scale(code.graph.blocks[b] for b in code.forest.dominating(moves[0]))
    if scale := scale or (not loop.statement and _USUAL_BYTES):
        loop.block_move = BlockMove((moves[0], len(code.operations[moves[0]]) - 1), scale)
        loop.is_approximate = True


def _runs_in_lanes(code: FunctionCode, loop: SourceLoop, block: int) -> bool:
    """To store several iterations' results at once, with no scalar version to fall back on, the
    compiler must have known that the arrays do not overlap."""
    site = loop.site
    if not site or site.statement.children or site.statement.leaves_early:
        return False
    calls = (
        code.graph.blocks[block].ending is Ending.CALL and site in code.origins.of[block][-1].loops
    )
    stores = (
        op
        for _, op, o in code.work([block])
        if op.store_bytes and not op.touches_frame and site in o.loops
    )
    return (
        not calls
        and any(op.element_bytes and op.lanes > site.statement.statements for op in stores)
        and keeps_to_own_elements(code.origins, site)
        and only_fills_named_arrays(code.origins, site)
    )
