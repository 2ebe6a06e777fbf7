"""Turns the chosen functions into a plan file for the probe library."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from offcast.binary import names
from offcast.binary.elf import FileId
from offcast.binary.flow import Ending, FlowGraph
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.function import Function
from offcast.binary.module import Module
from offcast.binary.objects.static import static_objects
from offcast.rewrite import layout
from offcast.rewrite.call_sites import CallSite, CallSites
from offcast.rewrite.probes import FunctionProbes
from offcast.rewrite.scalars import Scalars, scalars_of
from offcast.rewrite.site_table import SiteTable
from offcast.rewrite.tracing import FunctionTracing
from offcast.rewrite.x86.assembly import Assembly
from offcast.rewrite.x86.copier import Copier, CopyJob, entry_label
from offcast.rewrite.x86.liveness import Liveness
from offcast.rewrite.x86.safety import PATCH_BYTES, PatchSites, reason_to_refuse
from offcast.rewrite.x86.tracing_copier import TracingCopier, WatchingCopier
from offcast.rewrite.x86.unwind import CopiedCode, add_unwind_tables

_LARGEST_ADDRESS = (1 << 31) - (64 << 20)
_STEPS_PAST_A_PAD = 4


@dataclass
class Plan:
    functions: list[FunctionProbes] = field(default_factory=list)  # by their index in the file
    modules: list[str] = field(default_factory=list)
    refused: list[tuple[Function, str]] = field(default_factory=list)
    data: bytes = b""
    tracing: dict[int, FunctionTracing] = field(default_factory=dict)  # by the same index
    sites: SiteTable = field(default_factory=SiteTable)
    statics: list[tuple[int, int, int]] = field(default_factory=list)  # module, address and size
    calls: dict[Function, dict[int, CallSite]] = field(default_factory=dict)  # by block
    copies: list[Assembly] = field(default_factory=list)  # by module
    is_timed: bool = False

    @property
    def first_node_offset(self) -> int:
        """In a thread's area, which begins with room for the largest node."""
        return max((probes.node_bytes for probes in self.functions), default=0)


class _Traced(NamedTuple):
    checked_loops: Set[SourceLoop]
    scalars: dict[Function, Scalars]  # of those that hold a checked loop, or that one may call


def make_plan(
    chosen: dict[Module, list[Function]],
    executables: list[FileId],
    checked: Set[SourceLoop] | None = None,
    is_timed: bool = False,
) -> Plan:
    """Only processes that run one of `executables` will be counted. Unless `checked` is None, the
    user's code is traced too, and those loops and the ones that they call are checked. A run
    that `is_timed` also counts the passes that it traces."""
    traced = None if checked is None else _traced(chosen, checked)
    plan, copies = Plan(is_timed=is_timed), []
    call_sites = CallSites(chosen if traced else {})
    for module, functions in list(chosen.items())[: layout.MAX_MODULES]:
        if copy := _copy_module(plan, module, functions, traced, call_sites):
            if traced and not names.is_installed(module.path):
                plan.statics += [(len(plan.modules), *static) for static in static_objects(module)]
            plan.modules.append(module.path)
            copies.append(copy)
    sizes = [probes.node_bytes for probes in plan.functions]
    plan.data = layout.pack_plan(executables, sizes, copies)
    return plan


def _traced(chosen: dict[Module, list[Function]], checked: Set[SourceLoop]) -> _Traced:
    own = {
        (m.path, f.graph.entry): f
        for m, fs in chosen.items()
        if not names.is_installed(m.path)
        for f in fs
    }
    traced = {function for function in own.values() if not checked.isdisjoint(function.loops)}
    calls = [
        (f, b)
        for f in traced
        for b in f.graph.blocks
        if b.instructions and f.owners[b.index][-1] in checked
    ]
    called: set[Function] = set()
    may_call_any = False
    for caller, block in calls:
        if block.target and not block.is_import:
            callee = own.get((caller.module_path, block.target))
            if callee and callee not in called:
                called.add(callee)
                calls += [(callee, inner) for inner in callee.graph.blocks]
        elif (
            block.ending in (Ending.CALL, Ending.TAIL_CALL)
            and (names.forks_openmp(block.callee) or names.callee_kind(block.callee) == "unknown")
            and not names.never_returns(block.callee)
        ):
            may_call_any = True
    # A short loop in a time loop may have to move too, for its data to stay on the device.
    loops = {loop for function in traced | called for loop in function.loops}.union(checked)
    reached = set(own.values()) if may_call_any else traced | called
    return _Traced(
        loops, scalars_of([(m, f) for m, fs in chosen.items() for f in fs if f in reached])
    )


def _spread(function: Function, traced: _Traced | None) -> list[SourceLoop | None]:
    """Where branch arms are followed: in checked loops, and in the functions that those call."""
    if traced is None or function not in traced.scalars:
        return []
    return [None, *(loop for loop in function.loops if loop in traced.checked_loops)]


def _ways_in(graph: FlowGraph, patch_sites: PatchSites) -> dict[int, int | None]:
    """The blocks where the original hands over to the copy, each with its patch if it has room.

    After an exception the original's landing pad runs. One too short to patch is followed."""
    ways = {0: patch_sites.site(graph, graph.entry)}
    for pad in graph.landing_pads:
        block = graph.blocks[pad]
        for _ in range(_STEPS_PAST_A_PAD):
            if (site := patch_sites.site(graph, block.address)) is not None:
                ways.setdefault(block.index, site)
                break
            if block.ending not in (Ending.FALL, Ending.JUMP) or not block.successors:
                break
            block = graph.blocks[block.successors[0]]
    return ways


def _copy_module(
    plan: Plan,
    module: Module,
    functions: list[Function],
    traced: _Traced | None,
    call_sites: CallSites,
) -> layout.ModuleCopy | None:
    if any(s.address + s.memory_size > _LARGEST_ADDRESS for s in module.elf.segments):
        plan.refused += [(f, "its module has 2 GB of static data or more") for f in functions]
        return None
    patch_sites = PatchSites(module)
    accepted: dict[int, tuple[Function, Liveness, dict[int, int | None]]] = {}
    for function in functions:
        liveness = Liveness(function.graph)
        if reason := reason_to_refuse(module, function.graph, liveness):
            # The cold part of a function is copied with it. Stripped, only its frame shows it.
            has_frame = bool(function.graph.parts) and function.graph.parts[0].starts_with_frame
            is_part = ".cold" in function.symbol if function.symbol else has_frame
            plan.refused += [(function, reason)] * (not is_part)
        else:
            accepted[function.graph.entry] = (
                function,
                liveness,
                _ways_in(function.graph, patch_sites),
            )
    sites = {site: f.graph for f, _, ways in accepted.values() for site in ways.values() if site}
    unsafe = patch_sites.jumped_into(sites)
    if not sites.keys() - unsafe:
        return None

    out, extents, patches = Assembly(), [], {}
    for entry, (function, liveness, ways) in accepted.items():
        probes = FunctionProbes(function, liveness, list(ways), _spread(function, traced))
        index = len(plan.functions)
        plan.calls[function] = call_sites.of(probes, index)
        job = CopyJob(out, module.elf, probes, liveness, index, accepted, plan.calls[function])
        copiers = [Copier(job)]
        if traced and not names.is_installed(module.path):
            indexes, scalars = (index, len(plan.modules)), traced.scalars.get(function)
            tracing = plan.tracing[index] = FunctionTracing(
                module, probes, traced.checked_loops, plan.sites, indexes, scalars
            )
            if plan.is_timed:
                heads = {0, *(loop.header for loop in function.code.forest.loops)}
                tracing.pass_words = {head: probes.new_words(1) for head in sorted(heads)}
            copiers = [WatchingCopier(job, tracing), TracingCopier(job, tracing)]
        for copier in copiers:
            start = len(out.code)
            copier.write()
            extents.append(CopiedCode(start, len(out.code), copier.call_sites))
        plan.functions.append(probes)
        for block, site in ways.items():
            if site and site not in unsafe:
                expected = module.elf.read(site, PATCH_BYTES)
                patches[site] = layout.Patch(site, out.labels[entry_label(entry, block)], expected)
    plan.copies.append(out)
    unwind_index = add_unwind_tables(out, extents)
    return layout.ModuleCopy(
        module.elf.file_id,
        out.finish(),
        unwind_index,
        out.relative,
        out.absolute,
        list(patches.values()),
    )
