"""Gives each region what its visits saw of the program's data."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from offcast.result.memory import Touch
from offcast.result.profile import Region
from offcast.result.raw_memory import NO_LOOP, Saw, Visit
from offcast.result.workload import Workload
from offcast.workload.counts import Context
from offcast.workload.element_sizes import ElementSizes
from offcast.workload.interchange import swapped_pairs
from offcast.workload.objects import ObjectTable
from offcast.workload.streams import Inside, LoopStreams, Seen
from offcast.workload.strides import LoopStrides
from offcast.workload.teams import as_by_one_thread
from offcast.workload.trace import Trace
from offcast.workload.tree import LoopTree, Node, Position
from offcast.workload.unlisted import add_unlisted_touches
from offcast.workload.uses import LoopUses, own_touches


def _has_windows(visit: Visit) -> bool:
    return bool(any(visit.window_weights) or visit.streams or visit.spreads)


def _counted_by_elements(workload: Workload, elements: ElementSizes) -> Workload:
    """For a loop that became a memcpy or memset whose code shows only its length in bytes."""
    size = next(filter(None, (elements.of_object(use.object) for use in workload.uses or ())), None)
    if size is None:
        return workload
    return replace(workload, iterations=workload.work.store_bytes // size, is_approximate=True)


def add_memory(
    regions: list[Region],
    nodes: Sequence[Node],
    tree: LoopTree,
    contexts: Sequence[Context],
    positions: Sequence[Position],
    trace: Trace,
    objects: ObjectTable,
) -> list[Touch]:
    """`nodes` are by region, and `positions` by calling context. Returns the touches of loops that
    are in no region."""
    by_node: defaultdict[Node, list[Visit]] = defaultdict(list)
    for visit in trace.visits:
        context = trace.context_at(visit.process, visit.area, visit.node)
        if visit.loop != NO_LOOP and context is not None:
            function, loop = trace.loops[visit.loop]
            if loop not in tree.never_repeated:
                by_node[tree.node(positions[context], function, loop)].append(visit)
    visits = as_by_one_thread(by_node, tree.nodes, trace)

    names: dict[Node, str | None] = {}
    for (loop, context), (process, block) in trace.blocks_of_dependences.items():
        if (number := objects.id_of(process, block, 0)) is not None:
            node = tree.node(positions[context], contexts[context].function, loop)
            names[node] = objects.name_of(number)
    for region, node in zip(regions, nodes, strict=True):
        if region.dependence and region.dependence.object == "heap" and (name := names.get(node)):
            regions[region.id] = replace(region, dependence=replace(region.dependence, object=name))

    # Of two loops that changed places, each moved as the other was seen to. The data of an
    # inner entry lies within that of the outer one.
    using, moving = dict(visits), dict(visits)
    for outer, swapped in swapped_pairs(nodes):
        if outer in visits and swapped in visits:
            using[swapped] = moving[swapped] = visits[outer]
            moving[outer] = visits[swapped]

    # Sizes are known only once every visit has been seen.
    uses = {
        region.id: LoopUses(using[node], region.workload, objects)
        for region, node in zip(regions, nodes, strict=True)
        if region.workload and node in visits
    }
    strides = {
        region.id: LoopStrides(moving[node], objects, region.workload.trips)
        for region, node in zip(regions, nodes, strict=True)
        if region.workload and any(map(_has_windows, moving.get(node, ())))
    }
    strides = {number: own for number, own in strides.items() if not own.is_anothers}
    seen = Seen(trace, regions, strides, ElementSizes(trace, strides.values()))
    children: defaultdict[int | None, list[Region]] = defaultdict(list)
    inside: defaultdict[int | None, list[Inside]] = defaultdict(list)
    for region, node in reversed(list(zip(regions, nodes, strict=True))):
        workload = region.workload
        if workload and node.loop:
            inside[region.id].append(Inside(node.loop, region.id, workload.work))
        if workload and region.id in uses:
            inner = [
                (c.workload, use)
                for c in children[region.id]
                if c.workload
                for use in c.workload.uses or ()
            ]
            workload = replace(
                workload,
                uses=uses[region.id].uses(inner),
                private_bytes=uses[region.id].private_bytes or None,
            )
            if workload.iterations is None and node.loop and node.loop.moving_block is not None:
                workload = _counted_by_elements(workload, seen.elements)
            if region.id in strides:
                used = {use.object for use in workload.uses or ()}
                is_shared = region.dependence and region.dependence.shares_updates
                met_in = uses[region.id].updated if is_shared else set()
                streams = LoopStreams(region, inside[region.id], used, met_in, seen)
                verdict = region.dependence.verdict if region.dependence else "unknown"
                reduces, own = verdict in ("reduction", "unknown"), uses[region.id]
                workload = replace(
                    workload,
                    streams=streams.streams(reduces),
                    trip_spreads=streams.trip_spreads(),
                    atomics=streams.atomics(own.updated_bytes, own.private_bytes)
                    if reduces
                    else None,
                )
            touches = own_touches(visits[node], workload.iterations, objects)
            region = regions[region.id] = replace(region, workload=workload, touches=touches)
        children[region.parent].append(region)
        if region.parent is not None:
            inside[region.parent] += inside[region.id]
    return add_unlisted_touches(regions, nodes, visits, objects)


def touches_outside_loops(trace: Trace, objects: ObjectTable) -> list[Touch]:
    outside = (visit for visit in trace.visits if visit.loop == NO_LOOP)
    return [touch for visit in outside for touch in own_touches([visit], None, objects)]


def has_unseen_code(trace: Trace) -> bool:
    """A process that ends abruptly leaves no record of its code outside loops."""
    ended = {v.process for v in trace.visits if v.loop == NO_LOOP and v.saw & Saw.OWN_CODE}
    return any(v.saw & Saw.UNSEEN_CALL or v.process not in ended for v in trace.visits)
