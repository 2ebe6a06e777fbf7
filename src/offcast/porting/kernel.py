"""Decides what each variable of one loop is on the GPU: mapped, private, reduced or atomic."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from offcast.porting import nests, pragmas, surroundings, unfit
from offcast.porting.accesses import Walk
from offcast.porting.array_statements import WrittenOut, written_out
from offcast.porting.effects import Access
from offcast.porting.lengths import Lengths
from offcast.porting.lifetimes import Lifetime
from offcast.porting.liveness import is_used_later
from offcast.porting.pointers import Pointers
from offcast.porting.program import Program, Site, member_of
from offcast.porting.reals import is_real
from offcast.porting.tree import Extent, Function, Node, Unportable, Variable


class Evidence(NamedTuple):
    """What the run showed of a loop."""

    collapsed_loops: int
    is_parallel: bool  # or else it may be a reduction
    shared_lines: frozenset[int]  # whose updates met those of other iterations


class Mapped(NamedTuple):
    variable: Variable
    is_written: bool
    extent: Extent | None  # of a pointer, if it can be named here
    lifetime: Lifetime = Lifetime()

    @property
    def needs_caller(self) -> bool:
        return self.variable.shape == "pointer" and not self.extent


@dataclass
class Kernel:
    site: Site
    nest: list[Node]
    maps: list[Mapped] = field(default_factory=list)
    private: list[Variable] = field(default_factory=list)
    reductions: list[tuple[str, Variable]] = field(default_factory=list)
    atomics: list[Site] = field(default_factory=list)
    callees: list[Function] = field(default_factory=list)
    globals: list[Variable] = field(default_factory=list)  # that the callees name
    replaced: list[pragmas.Pragma] = field(default_factory=list)
    uncollapsed_loops: int = 0  # that the forecast's threads stand for, and the directive's do not
    written_out: WrittenOut | None = None  # if it is an array statement, which has no nest


def _where(access: Access) -> str:
    return access.site.function.place(access.site.node)


class _Planner:
    def __init__(
        self, program: Program, pointers: Pointers, site: Site, nest: list[Node], evidence: Evidence
    ) -> None:
        self._program, self._pointers, self._evidence = program, pointers, evidence
        self._effects = Walk(program, site, nest).effects
        self._counters = {loop.variable for loop in nest}
        self._kernel = Kernel(site, nest, replaced=surroundings.replaced_pragmas(site, nest))

    def plan(self) -> Kernel:
        effects, kernel = self._effects, self._kernel
        for text, site, _ in effects.obstacles:
            raise Unportable(f"{site.function.place(site.node)} {text}")
        changed = (one.variable for one in effects.accesses if one.action != "read")
        for variable in (*effects.repointed, *(one for one in changed if not one.is_data)):
            if variable.member:
                raise Unportable(f"it changes the member {variable.name}. Use a local variable")
        for variable in sorted(effects.repointed, key=lambda one: one.name):
            self._privatise(variable)
        by_variable: defaultdict[Variable, list[Access]] = defaultdict(list)
        for access in effects.accesses:
            by_variable[access.variable].append(access)
        for variable, accesses in by_variable.items():
            self._classify(variable, accesses)
        self._check_callees()
        unfit.check_members(self._program, kernel.site)
        unfit.check_types(self._program, kernel.site, kernel.callees)
        kernel.maps = list(map(self._copied_back_with_aliases, kernel.maps))
        return kernel

    def _copied_back_with_aliases(self, mapped: Mapped) -> Mapped:
        """Of two maps of one array, a runtime may heed only one."""
        variable, pointers = mapped.variable, self._pointers
        written = (one.variable for one in self._kernel.maps if one.is_written)
        if variable.is_constant or not any(pointers.may_overlap(variable, w) for w in written):
            return mapped
        if constant := pointers.constant_behind(variable):
            raise Unportable(
                f"{variable.name} may be the constant {constant.name} or an array that it writes, "
                "and no one map clause suits both"
            )
        return mapped._replace(is_written=True)

    def _check_callees(self) -> None:
        kernel = self._kernel
        for variable, (function, node) in self._effects.mentions.items():
            if not (variable.is_constant or self._can_be_linked(variable, function)):
                raise Unportable(
                    f"{function.place(node)} uses {variable.name}, which "
                    f"{function.name.lstrip('.')} does not get as an argument. Pass it"
                )
            if not variable.is_constant and all(
                one.variable is not variable for one in kernel.maps
            ):
                kernel.maps.append(Mapped(variable, False, None))
            is_table = variable.shape == "array" and not variable.owner
            if not variable.is_constant or (is_table and not function.file.is_fortran):
                kernel.globals.append(variable)
        for callee in self._effects.callees:
            surroundings.check_callee(callee)
            kernel.callees.append(callee)

    def _can_be_linked(self, variable: Variable, callee: Function) -> bool:
        file, accesses = callee.file, self._effects.accesses
        is_written = any(one.variable is variable and one.action != "read" for one in accesses)
        is_plain = variable.shape == "array" or (variable.shape == "scalar" and not is_written)
        is_global = not (variable.owner or variable.member or variable.is_reference)
        is_here = variable.file is file is self._kernel.site.function.file
        is_defined = not (file.is_header or file.code.startswith(b"extern", variable.declared))
        return is_plain and is_global and is_here and is_defined and not file.is_fortran

    def _classify(self, variable: Variable, accesses: list[Access]) -> None:
        if variable.shape == "other" or variable.name == "this" or not variable.is_flat:
            is_known = variable.file is not None
            raise Unportable(
                f"{variable.name} holds addresses, or has a type that Offcast cannot see into. "
                "Give the loop its arrays in variables of their own"
                if is_known
                else f"no stored source declares {variable.name}"
            )
        if why := unfit.why_not_mapped(self._program, self._pointers, variable):
            raise Unportable(why)
        changes = [access for access in accesses if access.action != "read"]
        function, loop = self._kernel.site
        if (changes or variable.is_data) and variable.is_indirect and variable.owner is function:
            raise Unportable(
                f"an internal procedure also uses {variable.name}, which gfortran then maps "
                "wrongly. Pass it to that procedure as an argument"
            )
        if (changes or variable.is_data) and not variable.is_declared_at(function.file, loop.start):
            raise Unportable(f"{variable.name} is declared in an #if, so no clause can name it")
        if variable.shape == "scalar":
            if changes:
                self._scalar(variable, accesses, changes)
        elif variable.is_constant and (
            self._kernel.site.function.file.is_fortran or variable in self._effects.mentions
        ):
            return
        elif variable in self._effects.repointed:
            raise Unportable(f"it moves the pointer {variable.name}. Use a subscript")
        elif not changes or self._is_shared_safely(variable, accesses, changes):
            extent = Lengths(self._program, self._pointers).extent(variable, self._kernel.site)
            if variable.member and variable.shape != "vector" and not extent:
                raise Unportable(
                    f"the length of {variable.name} is not known. Keep it in members that are set "
                    "only where the array is allocated"
                )
            self._kernel.maps.append(Mapped(variable, bool(changes), extent))

    def _scalar(self, variable: Variable, accesses: list[Access], changes: list[Access]) -> None:
        kernel = self._kernel
        if variable in nests.bound_variables(kernel.nest):
            raise Unportable(f"{_where(changes[0])} changes {variable.name}, one of its bounds")
        if variable in self._counters and not all(
            any(loop.parts[0].path_to(change.site.node) for loop in kernel.nest)
            for change in changes
        ):
            raise Unportable(f"it changes its counter {variable.name}")
        operators = {access.update and access.update.operator for access in accesses}
        values = {access.site.node.parts[-1].key for access in changes if access.action == "write"}
        is_flag = len(values) == 1 and all(
            access.site.node.text == "=" and access.site.node.parts[-1].kind == "literal"
            for access in accesses
        )
        if not any(access.is_exposed and access.action != "write" for access in accesses):
            if is_flag and variable not in self._counters:
                kernel.maps.append(Mapped(variable, True, None))
            else:
                self._privatise(variable)
        elif len(operators) == 1 and (operator := operators.pop()) and variable.is_number:
            operands = (one for c in changes if c.update for one in c.update.operands)
            if variable.is_integer and operator in "+*" and any(map(is_real, operands)):
                raise Unportable(f"{_where(changes[0])} rounds {variable.name} at each step")
            kernel.reductions.append((operator, variable))
        else:
            raise Unportable(
                f"{_where(changes[0])} changes {variable.name} in a way that no reduction clause "
                "expresses"
            )

    def _privatise(self, variable: Variable) -> None:
        if variable.needs_arguments:
            raise Unportable(f"{variable.name} has no constructor that a private copy could use")
        if is_used_later(self._program, self._kernel.site, variable):
            raise Unportable(
                f"the value that it leaves in {variable.name} may be used later. Give the loop a "
                "variable of its own"
            )
        if variable not in self._counters:
            self._kernel.private.append(variable)

    def _is_shared_safely(
        self, variable: Variable, accesses: list[Access], changes: list[Access]
    ) -> bool:
        """The run showed no dependence, but it lets scratch arrays and shared updates pass."""
        if not self._kernel.nest:
            return True  # an array statement's elements are independent
        is_read = any(access.action != "write" for access in accesses)
        for write in (access for access in changes if access.action == "write"):
            is_own = self._counters <= write.at.own and not self._was_shared(write)
            if not is_own and (is_read or not write.at.follows_counters):
                self._scratch(variable, write, changes)
                return False
        for change in changes if not self._evidence.is_parallel else ():
            if change.update and (self._was_shared(change) or not self._counters <= change.at.own):
                self._atomic(variable, change, accesses)
        return True

    def _was_shared(self, access: Access) -> bool:
        function, node = access.site
        return function.file.line_at(node.start) in self._evidence.shared_lines

    def _atomic(self, variable: Variable, change: Access, accesses: list[Access]) -> None:
        function, node = change.site
        assert change.update
        has_section = any(one.text == ":" for one in change.update.target.walk())
        is_only_updated = all(access.update for access in accesses)
        updated = member_of(change.update.target) or variable
        is_number = updated.is_number and not re.search("complex|bool", updated.element)
        is_statement = function.body.path_to(node)[-2].kind == "block"
        is_blocked = function.file.is_fortran and surroundings.why_no_directive(change.site)
        is_movable = is_statement and not is_blocked and not has_section
        if not (change.update.can_be_atomic and is_only_updated and is_number and is_movable):
            raise Unportable(
                f"iterations may share what {_where(change)} updates in {variable.name}, and no "
                "atomic directive expresses that"
            )
        if change.site not in self._kernel.atomics:
            self._kernel.atomics.append(change.site)

    def _scratch(self, variable: Variable, write: Access, changes: list[Access]) -> None:
        function, loop = self._kernel.site
        is_local = variable.owner is function and variable not in function.parameters
        is_reused = not any(change.at.own or change.at.is_irregular for change in changes)
        is_elsewhere = self._program.users[variable] != {function} or any(
            node.named is variable and not loop.holds(node) for node in function.body.walk()
        )
        is_fresh = is_local and not variable.is_static and not variable.needs_arguments
        if not (is_fresh and is_reused and unfit.has_fixed_length(variable)) or is_elsewhere:
            raise Unportable(
                f"iterations may share what {_where(write)} writes in {variable.name}. If it is "
                "scratch, make it an array of fixed size that only this loop uses"
            )
        self._kernel.private.append(variable)


def plan_kernel(program: Program, pointers: Pointers, site: Site, evidence: Evidence) -> Kernel:
    """With as many of the forecast's loops collapsed as the source allows."""
    surroundings.check_place(program, site)
    if site.node.kind == "assign":
        loops, kernel = written_out(site), _Planner(program, pointers, site, [], evidence).plan()
        return replace(kernel, written_out=loops)
    kernel = _plan_deepest(program, pointers, site, evidence)
    return replace(kernel, uncollapsed_loops=evidence.collapsed_loops - len(kernel.nest))


def _plan_deepest(program: Program, pointers: Pointers, site: Site, evidence: Evidence) -> Kernel:
    nest = nests.perfect_nest(site, evidence.collapsed_loops)
    while len(nest) > 1:
        try:
            return _Planner(program, pointers, site, nest, evidence).plan()
        except Unportable:
            nest = nest[:-1]
    return _Planner(program, pointers, site, nest, evidence).plan()
