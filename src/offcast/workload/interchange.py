"""Withholds the verdicts of a nest whose machine loops run in another order than the source's."""

from collections.abc import Iterator

from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.function import Function
from offcast.result.dependence import Dependence
from offcast.workload.tree import Node


def _tested_depths(function: Function, loop: SourceLoop) -> Iterator[int]:
    """How deep in the source's nest the loop headers are that its exit tests come from."""
    for block in (block for copy in loop.copies for block in copy.exiting):
        for origin in function.code.origins.of[block][-1:]:
            if origin.in_header and origin.loops == loop.sites[: len(origin.loops)]:
                yield len(origin.loops)


def _traded_with_parent(node: Node) -> bool:
    """Whether it, or a loop inside it, ends on the test of a loop that the source has around it."""
    function, loop = node.function, node.loop
    if not (function and loop and loop.site and node.parent and node.parent.loop is loop.parent):
        return False
    pending = [loop]
    while pending:
        inner = pending.pop()
        if any(depth < len(loop.sites) for depth in _tested_depths(function, inner)):
            return True
        pending += inner.children
    return False


def _nest(node: Node) -> list[Node]:
    while node.parent and _traded_with_parent(node):
        node = node.parent
    nest = [node]
    for member in nest:
        nest += filter(_traded_with_parent, member.children.values())
    return nest


def _found(node: Node) -> Dependence | None:
    return node.totals.dependence if node.totals else None


def source_dependence(node: Node) -> Dependence | None:
    """Each loop of an interchanged nest may hold another's verdict, which is harmless only where
    all of them are free to run in parallel."""
    own = _found(node)
    if own is None or len(nest := _nest(node)) == 1:
        return own
    verdicts = {found.verdict for found in map(_found, nest) if found}
    if len(verdicts) == 1:
        return own
    if verdicts == {"parallel", "reduction"}:
        return Dependence("reduction", own.checked_entries)
    return Dependence("unknown", own.checked_entries, "interchanged")
