"""Counts a loop that the compiler unrolled completely, by how often its operations appear."""

from collections import Counter
from collections.abc import Hashable
from math import gcd

from offcast.binary.fold.code import FunctionCode
from offcast.binary.fold.source_loop import BlockMove, SourceLoop, Term
from offcast.binary.x86.induction import length_scale


def count_unrolled(code: FunctionCode, loop: SourceLoop, blocks: list[int]) -> None:
    """`blocks` hold the loop's own instructions. Its iterations stay unknown if in doubt."""
    sites = loop.sites
    found: dict[int, Counter[Hashable]] = {block: Counter() for block in blocks}
    for block, appearances in found.items():
        for _, operation, origin in code.work([block]):
            if origin.loops == sites and (operation.flop or operation.name.startswith("call_")):
                appearances[origin.lines, operation.name] += operation.lanes
    terms = [Term(block, gcd(*found[block].values())) for block in blocks if found[block]]
    # Side by side with its exit tests, or all in one block.
    is_one_shape = len({tuple(appearances) for appearances in found.values() if appearances}) == 1
    if is_one_shape and (len(terms) > 1 or terms[0].weight > 1):
        loop.iterations = terms
        loop.is_approximate = True
    moves = [b for b in blocks if code.operations[b][-1].name == "block_move"]
    is_one_move = len(moves) == 1 and loop.statement and not loop.statement.children
    if is_one_move and not terms and (scale := length_scale(code.graph.blocks[moves[0]])):
        loop.block_move = BlockMove((moves[0], len(code.operations[moves[0]]) - 1), scale)
        loop.is_approximate = True
    rank = code.forest.rank
    first = min(blocks, key=rank.__getitem__)
    if all(code.forest.dominates(first, block) for block in blocks):
        loop.entries = [Term(first, 1)]
