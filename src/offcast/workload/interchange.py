"""Sorts out the verdicts of a nest whose machine loops run in another order than the source's."""

from collections.abc import Iterable, Iterator

from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.fold.statements import keeps_to_own_elements, only_repeats
from offcast.binary.function import Function
from offcast.result.dependence import Dependence
from offcast.workload.tree import Node

_SEVERITY = ["parallel", "reduction", "unknown", "carried"]


def _tested_depths(function: Function, loop: SourceLoop) -> Iterator[int]:
    """How deep in the source's nest the loop headers are that its exit tests come from."""
    for block in (block for copy in loop.copies for block in copy.exiting):
        for origin in function.code.origins.of[block][-1:]:
            if origin.in_header and origin.loops == loop.sites[: len(origin.loops)]:
                yield len(origin.loops)


def _traded_with_parent(node: Node) -> bool:
    """Whether it, or a loop inside it, ends on the test of a loop that the source has around it.
    GCC may also leave each test its line, and swap the counts."""
    function, loop = node.function, node.loop
    if not (function and loop and node.parent and node.parent.loop is loop.parent):
        return False
    has_other_trips = node.parent.totals and node.parent.totals.has_other_trips
    if _is_whole_body(loop) and (has_other_trips or _contradicts_source(node, node.parent)):
        return True
    pending, own_depth = [loop], len(loop.sites) + (loop.site is None)
    while pending:
        inner = pending.pop()
        if any(depth < own_depth for depth in _tested_depths(function, inner)):
            return True
        pending += inner.children
    return False


def _is_whole_body(loop: SourceLoop) -> bool:
    around = loop.parent and loop.parent.statement
    return bool(loop.statement and around and around.statements == 1)


def _contradicts_source(inner: Node, outer: Node) -> bool:
    """Whether the outer loop only repeats the inner one's stores, and still the inner one is the
    one that was found to share memory."""
    found, site = _found(inner), outer.loop and outer.loop.site
    return bool(
        found
        and found.cause == "memory"
        and (around := _found(outer))
        and around.verdict == "parallel"
        and inner.function
        and site
        and only_repeats(inner.function.code.origins, site)
        and _is_independent(inner)
    )


def _nest(node: Node) -> list[Node]:
    while node.parent and _traded_with_parent(node):
        node = node.parent
    nest = [node]
    for member in nest:
        nest += filter(_traded_with_parent, member.children.values())
    return nest


def _found(node: Node) -> Dependence | None:
    return node.totals.dependence if node.totals else None


def _is_unrolled_in_place_of_child(loop: SourceLoop) -> bool:
    """If one pass runs all of its iterations, the machine loop is really that of its child."""
    trips = loop.fixed_trips
    has_one_pass = trips and any(weight >= trips for _, weight in loop.iterations)
    return bool(has_one_pass and loop.children and not any(c.copies for c in loop.children))


def _is_independent(node: Node) -> bool:
    function, loop = node.function, node.loop
    if not (function and loop):
        return False
    site = loop.site or next((child.site for child in loop.children), None)
    return bool(site and keeps_to_own_elements(function.code.origins, site))


def _is_parallel_throughout(node: Node) -> bool:
    found = _found(node)
    is_parallel = found.verdict == "parallel" if found else not (node.loop and node.loop.copies)
    return is_parallel and all(map(_is_parallel_throughout, node.children.values()))


def _has_sunk_its_only_dependence(nest: list[Node]) -> bool:
    """Whether the trips show that the outer loop runs second, and no other there shares memory."""
    outer, inner, *others = nest
    return bool(
        not others
        and outer.totals
        and outer.totals.child_has_its_trips
        and (found := _found(outer))
        and found.verdict == "parallel"
        and all(map(_is_parallel_throughout, inner.children.values()))
    )


def swapped_pairs(nodes: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    """The outer and the inner loop of each pair whose trips show that they changed places."""
    for node in nodes:
        nest = _nest(node) if node.totals and node.totals.child_has_its_trips else []
        if len(nest) == 2 and nest[0] is node:
            yield nest[0], nest[1]


def _only_move(node: Node) -> Node | None:
    """The innermost loop of a nest, if the whole nest has become one call of memcpy or memset."""
    while node.loop and not node.loop.copies and len(node.children) == 1:
        [node] = node.children.values()
        if not (node.loop and _is_whole_body(node.loop)):
            return None
        if node.loop.moving_block is not None:
            return node
    return None


def source_dependence(node: Node) -> Dependence | None:
    """Each loop of an interchanged nest may hold another's verdict. The source's subscripts say
    which loops cannot be the ones that share memory."""
    own = _found(node)
    if own is None and node.loop and node.loop.is_independent and node.parent:
        return Dependence("parallel", 0) if _found(node.parent) else None
    if own is None and (move := _only_move(node)) and _is_independent(node):
        return _found(move)
    if own is None or node.loop is None:
        return own
    nest = _nest(node)
    if len(nest) == 1 and _is_unrolled_in_place_of_child(node.loop):
        if _is_independent(node) and (own.verdict == "parallel" or own.cause == "memory"):
            return Dependence("parallel", max(1, own.checked_entries))
        return (
            own
            if own.verdict == "carried"
            else Dependence("unknown", own.checked_entries, "interchanged")
        )
    found = sorted(filter(None, map(_found, nest)), key=lambda d: _SEVERITY.index(d.verdict))
    best, worst = found[0], found[-1]
    if best.verdict == worst.verdict:
        return own
    if best.verdict in ("parallel", "reduction") and all(
        d.cause in (None, "memory") for d in found
    ):
        if _is_independent(node):
            return best
        if worst.verdict == "reduction" or all(_is_independent(m) for m in nest if m is not node):
            return worst
        if _has_sunk_its_only_dependence(nest):
            return worst if node is nest[0] else best
    return Dependence("unknown", own.checked_entries, "interchanged")
