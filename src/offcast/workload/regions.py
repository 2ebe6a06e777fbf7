"""Turns the loop tree into the stored list of regions."""

from collections import defaultdict

from offcast.binary import names
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.module import Modules
from offcast.binary.source.files import SourceFile
from offcast.binary.source.idioms import (
    has_constant_bounds,
    has_restrict,
    levels_to_bounding_loop,
    shared_updates,
)
from offcast.result.profile import Region
from offcast.result.store import as_text
from offcast.result.workload import Trips, Workload
from offcast.workload.branch_spread import work_by_window
from offcast.workload.interchange import source_dependence
from offcast.workload.tree import LoopTree, Node
from offcast.workload.work import as_work

MOST_REGIONS = 2000
_EXCERPT_LINES, _EXCERPT_COLUMNS = 40, 200


class RegionList:
    """Past the limit, the smallest loops become part of their parents."""

    def __init__(self, tree: LoopTree, modules: Modules) -> None:
        self._modules = modules
        self._elapsed: defaultdict[Node | None, float] = defaultdict(float)
        self._cpu: defaultdict[Node | None, float] = defaultdict(float)
        self._uncounted: defaultdict[Node | None, float] = defaultdict(float)
        instructions: defaultdict[Node | None, float] = defaultdict(float)
        self._around_shared: set[Node | None] = set()
        for node in [*reversed(tree.nodes), tree.root]:
            owned = node.self_ns, node.cpu_ns, node.uncounted_ns, node.work["instructions"]
            for totals, own in zip(
                (self._elapsed, self._cpu, self._uncounted, instructions), owned, strict=True
            ):
                totals[node] += own
                totals[node.parent] += totals[node]
            if node in self._around_shared or (node.loop and node.loop.is_work_shared):
                self._around_shared.add(node.parent)

        def importance(node: Node) -> float:
            return max(
                totals[node] / (totals[None] or 1) for totals in (self._elapsed, instructions)
            )

        ran = [node for node in tree.nodes if node.totals or importance(node)]
        kept = set(sorted(ran, key=importance, reverse=True)[:MOST_REGIONS])
        self.left_out = len(ran) - len(kept)
        for node in reversed(tree.nodes):
            if node.parent and node in kept:
                kept.add(node.parent)
            elif node.parent:
                node.parent.work.update(node.work)
                node.parent.self_ns += node.self_ns

        self.regions: list[Region] = []
        self.nodes: list[Node] = []
        self._ids: dict[Node, int | None] = {}
        pending: list[tuple[Node, int | None, bool]] = [(tree.root, None, False)]
        while pending:
            node, parent, in_shared = pending.pop()
            if node.loop:
                self.regions.append(self._region(node, parent, in_shared))
                self.nodes.append(node)
                parent, in_shared = len(self.regions) - 1, in_shared or node.loop.is_work_shared
            self._ids[node] = parent
            children = sorted((c for c in node.children.values() if c in kept), key=importance)
            pending += [(child, parent, in_shared) for child in children]

    def id_of(self, node: Node) -> int | None:
        """Of the nearest listed loop that holds the node."""
        while node not in self._ids and node.parent:
            node = node.parent
        return self._ids[node]

    def _region(self, node: Node, parent: int | None, in_shared: bool) -> Region:
        assert node.function and node.loop
        path, where = node.function.module_path, node.where
        return Region(
            id=len(self.regions),
            parent=parent,
            function=as_text(where.function),
            file=where.file and as_text(where.file),
            line=where.line,
            module=as_text(path),
            address=node.loop.address,
            baseline_s=self._elapsed[node] / 1e9,
            self_s=node.self_ns / 1e9,
            cpu_s=self._cpu[node] / 1e9,
            uncounted_s=self._uncounted[node] / 1e9,
            workload=self._workload(node, in_shared),
            dependence=source_dependence(node),
            in_library=names.is_installed(path),
            is_openmp=node.loop.is_work_shared,
            is_parents_whole_body=_is_parents_whole_body(node),
            source=self._excerpt(node),
        )

    def _workload(self, node: Node, in_shared: bool) -> Workload | None:
        assert node.loop
        totals = node.totals
        if totals is None:
            return Workload(None, None, Trips(), as_work(node.work)) if node.work else None
        calls, iterations = totals.calls, totals.iterations
        # Every thread of a team enters a shared loop, and runs the loops around it in full.
        if not in_shared and node.loop.is_work_shared:
            calls = totals.leader_calls or None
        elif not in_shared and node in self._around_shared:
            calls, iterations = totals.leader_calls, totals.leader_iterations
        trips = Trips()
        if calls == 1 or iterations == 0:
            trips = Trips(iterations, iterations)
        elif node.loop.is_work_shared and node.loop.fixed_trips is not None:
            trips = Trips(node.loop.fixed_trips, node.loop.fixed_trips)
        elif None not in totals.extremes:
            known = [value for extremes in totals.extremes for value in extremes or ()]
            trips = Trips(min(known), max(known))
        if not (
            calls
            and iterations is not None
            and trips.most is not None
            and (trips.least or 0) * calls <= iterations <= trips.most * calls
        ):
            trips = Trips()
        sunk_stores = self._sunk_stores(node)
        return Workload(
            calls,
            iterations,
            trips,
            as_work(node.work),
            _has_computed_exit(node.loop),
            totals.is_approximate,
            totals.is_restructured,
            self._has_fixed_trips(node),
            bool(sunk_stores),
            max(0, sunk_stores - 1),
            self._has_restrict(node),
            levels_to_bounding_loop(node.loop.statement) if node.loop.statement else None,
            work_by_window=work_by_window(node),
        )

    def _source(self, node: Node) -> SourceFile | None:
        assert node.function
        if names.is_installed(node.function.module_path) or not node.where.file:
            return None
        module = self._modules.get(node.function.module_path)
        return module.sources.get(node.where.file) if module else None

    def _has_fixed_trips(self, node: Node) -> bool:
        """Fortran's array syntax over a small array has no statement, and one length."""
        loop, source = node.loop, self._source(node)
        if loop and not loop.statement:
            return bool(loop.frames and loop.frames[-1].fortran and not loop.has_computed_exit)
        return bool(
            source and loop and loop.statement and has_constant_bounds(source, loop.statement)
        )

    def _sunk_stores(self, node: Node) -> int:
        loop, iterations = node.loop, node.totals.iterations if node.totals else None
        if (
            not (loop and loop.statement and iterations)
            or loop.statement.children
            or loop.frames[-1].fortran
        ):
            return 0
        source = self._source(node) if 2 * node.work["stores"] < iterations else None
        return shared_updates(source, loop.statement) if source else 0

    def _has_restrict(self, node: Node) -> bool:
        statement, source = node.loop and node.loop.statement, self._source(node)
        return bool(source and statement and has_restrict(source, statement))

    def _excerpt(self, node: Node) -> list[str]:
        assert node.loop
        source = self._source(node)
        if source is None or node.where.line is None:
            return []
        last = node.loop.statement.end[0] if node.loop.statement else node.where.line
        lines = source.lines[node.where.line - 1 : last][:_EXCERPT_LINES]
        return [line[:_EXCERPT_COLUMNS].rstrip() for line in lines]


def _has_computed_exit(loop: SourceLoop) -> bool:
    """A compiler gives a counted loop several exits when it copies the end of its body."""
    statement = loop.statement
    is_counted = statement and statement.bounds and not statement.leaves_early
    return loop.has_computed_exit and not is_counted


def _is_parents_whole_body(node: Node) -> bool:
    parent = node.parent
    if not (node.loop and parent and parent.loop and node.loop.parent is parent.loop):
        return False
    inner, outer = node.loop.statement, parent.loop.statement
    if inner and outer:
        return outer.statements == 1 and inner.parent is outer
    work = as_work(parent.work)
    return len(parent.children) == 1 and not (work.flop() or work.stores or work.math_calls)
