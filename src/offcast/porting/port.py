"""The port of a forecast's recommended regions: directives for each, or what is missing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct

from offcast.porting import pragmas, stand_ins
from offcast.porting.array_statements import is_array_statement
from offcast.porting.dialects import DIALECTS, directive, kernel_clauses
from offcast.porting.edits import Edits
from offcast.porting.kernel import Evidence, Kernel, plan_kernel
from offcast.porting.lifetimes import Filled, Seen
from offcast.porting.pointers import Pointers
from offcast.porting.program import Program, Site
from offcast.porting.residency import DataRegion, Residency
from offcast.porting.tree import Unportable
from offcast.result.forecast import Forecast
from offcast.result.profile import Profile, Region
from offcast.result.sources import Sources

_LARGEST_SCALAR_BYTES = 16
_NOTHING_SEEN = Seen()


class Directive(Struct, frozen=True):
    openmp: str | None
    openacc: str | None
    missing: str | None = None  # why there is none
    remarks: list[str] = []


@dataclass(frozen=True)
class Plan:
    directives: dict[Site, Directive]
    kernels: list[Kernel]
    data_regions: list[DataRegion]
    for_openacc: "Plan | None" = None  # if that must leave more loops alone

    def texts(self, dialect: str) -> dict[str, str]:
        if dialect == "openacc" and self.for_openacc:
            return self.for_openacc.texts(dialect)
        edits = Edits(DIALECTS[dialect])
        for region in self.data_regions:
            edits.add_data_region(region)
        for kernel in self.kernels:
            edits.add_kernel(kernel)
        return edits.applied()


@dataclass(frozen=True)
class Port:
    directives: dict[int, Directive]  # by region
    plan: Plan


def loop_at(program: Program, path: str | None, line: int) -> Site:
    if path in program.in_other_languages:
        raise Unportable("its file is not C, C++ or free-form Fortran")
    if not (file := program.files.get(path or "")):
        raise Unportable(
            "its source was not stored. Build with -g, and keep the files where they were built"
        )
    found, is_parsed = [], True
    for function in (one for one in program.functions if one.file is file):
        if not file.line_at(function.start) <= line <= file.line_at(function.end):
            continue
        is_parsed &= function.body.kind != "unknown"
        for node in function.body.walk():
            if is_array_statement(node) and file.line_at(node.start) <= line <= file.line_at(
                node.end
            ):
                found.append(Site(function, node))
            if node.kind != "loop":
                continue
            first = pragmas.start_with_pragmas(file, node.start)
            if file.line_at(first) <= line <= file.line_at(node.start):
                found.append(Site(function, node))
    if not is_parsed:
        raise Unportable("Offcast cannot parse its function, as happens with some macros and #if")
    if len(found) != 1:
        raise Unportable(
            "its line has several loops. Give each a line"
            if found
            else "it is no loop statement, but an intrinsic, an algorithm or a macro. "
            "Write the loop out"
        )
    return found[0]


def _evidence(paths: list[Region], forecast: Forecast) -> Evidence:
    """One directive serves every call path of a loop, recommended or not."""
    if forecast.accuracy == "low":
        raise Unportable("its dependences were not checked. Collect with --accuracy medium")
    verdicts = {path.dependence.verdict for path in paths if path.dependence}
    if "carried" in verdicts:
        raise Unportable("it has a dependence when it is called from another place")
    chosen = [forecast.advice[path.id] for path in paths if not forecast.advice[path.id].why_not]
    streams = (stream for path in paths if path.workload for stream in path.workload.streams or ())
    return Evidence(
        min(advice.estimate.collapsed_loops if advice.estimate else 1 for advice in chosen),
        verdicts == {"parallel"},
        frozenset(stream.line for stream in streams if stream.is_shared_update and stream.line),
    )


def _filled(regions: list[Region], profile: Profile) -> Iterator[Filled]:
    for use in (use for one in regions if one.workload for use in one.workload.uses or ()):
        data = profile.objects[use.object]
        if use.is_exact and not use.read_bytes and use.written_bytes >= data.size_bytes > 0:
            yield Filled(data.file, data.line, data.name)


def _fetched(forecast: Forecast, profile: Profile) -> set[str | None]:
    """None stands for any array: one with no name, or all where the copies are not known."""
    if forecast.transfers is None:
        return {None}
    objects = (profile.objects[one.object] for one in forecast.transfers if one.d2h_bytes)
    return {data.name for data in objects if data.size_bytes > _LARGEST_SCALAR_BYTES}


def _missing(why: Unportable) -> Directive:
    return Directive(None, None, f"{why}.")


def _described(kernel: Kernel, residency: Residency) -> Directive:
    is_fortran = kernel.site.function.file.is_fortran
    openmp, openacc = (
        directive(dialect, is_fortran, kernel_clauses(dialect, kernel))
        for dialect in DIALECTS.values()
    )
    remarks = list(dict.fromkeys(residency.remarks(kernel)))
    if names := ", ".join(one.variable.name for one in kernel.maps if one.needs_caller):
        remarks.insert(0, f"It needs a caller's data region for {names}, which the patch adds.")
    if kernel.uncollapsed_loops:
        remarks.append(
            f"The forecast collapses {len(kernel.nest) + kernel.uncollapsed_loops} loops and this "
            f"only {len(kernel.nest)}, so it may be far slower. Leave nothing between their "
            "headers, not even a declaration, and give them plain bounds."
        )
    return Directive(openmp, openacc, None, remarks)


def _check_nesting(kernel: Kernel, kernels: list[Kernel]) -> None:
    function, loop = kernel.site
    for other in (one for one in kernels if one is not kernel):
        outer = other.site.function
        if function in other.callees or (outer is function and other.site.node.holds(loop)):
            raise Unportable(f"it also runs inside the kernel at {outer.place(other.site.node)}")


def plan(program: Program, loops: dict[Site, Evidence], seen: Seen = _NOTHING_SEEN) -> Plan:
    made = _plan(program, loops, seen)
    linking = {k.site for k in made.kernels if not all(one.is_constant for one in k.globals)}
    if not linking:
        return made
    other = _plan(program, {site: loops[site] for site in loops if site not in linking}, seen)
    directives = dict(made.directives)
    for kernel in made.kernels:
        own, theirs = directives[kernel.site], other.directives.get(kernel.site)
        why = theirs.missing if theirs else "a callee uses a global that is not constant."
        remarks = own.remarks + [f"OpenACC leaves it alone: {why}"] * bool(why)
        openacc = theirs.openacc if theirs else None
        directives[kernel.site] = Directive(own.openmp, openacc, None, remarks)
    return Plan(directives, made.kernels, made.data_regions, other)


def _plan(program: Program, loops: dict[Site, Evidence], seen: Seen) -> Plan:
    pointers, missing = Pointers(program), {}
    kernels: dict[Site, Kernel] = {}
    for site, evidence in loops.items():
        try:
            kernel = plan_kernel(program, pointers, site, evidence)
            stand_ins.rewrites(site)
            kernels[site] = kernel
        except Unportable as why:
            missing[site] = _missing(why)
    # A loop that stays on the host touches its arrays there, which can rule out others.
    while True:
        residency = Residency(program, pointers, list(kernels.values()), seen)
        kept = len(kernels)
        for site, kernel in list(kernels.items()):
            try:
                _check_nesting(kernel, list(kernels.values()))
                residency.require(kernel)
            except Unportable as why:
                missing[site] = _missing(why)
                del kernels[site]
        if len(kernels) == kept:
            break
    described = {site: _described(kernel, residency) for site, kernel in kernels.items()}
    return Plan(missing | described, list(kernels.values()), residency.regions)


def port_of(profile: Profile, forecast: Forecast, sources: Sources) -> Port:
    regions = [one for one in profile.regions if not forecast.advice[one.id].why_not]
    try:
        return _port(regions, profile, forecast, sources)
    except RecursionError:
        why = _missing(Unportable("the sources nest deeper than Offcast follows"))
        return Port({region.id: why for region in regions}, Plan({}, [], []))


def _port(regions: list[Region], profile: Profile, forecast: Forecast, sources: Sources) -> Port:
    paths = defaultdict(list)
    for region in profile.regions:
        paths[region.file, region.line].append(region)
    program, loops = Program(sources.lines), {}
    found: dict[int, Site | Directive] = {}
    for region in regions:
        try:
            site = found[region.id] = loop_at(program, region.file, region.line or 0)
            loops[site] = _evidence(paths[region.file, region.line], forecast)
        except Unportable as why:
            found[region.id] = _missing(why)
    made = plan(program, loops, Seen(set(_filled(regions, profile)), _fetched(forecast, profile)))
    directives = {
        n: made.directives[one] if isinstance(one, Site) else one for n, one in found.items()
    }
    return Port(directives, made)
