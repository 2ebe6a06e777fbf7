"""Says what each variable that outlives a pass is: a counter, a reduction or a recurrence."""

from dataclasses import dataclass, field, replace

from offcast.binary.carried.entry import Effects
from offcast.binary.carried.failures import dead_ends
from offcast.binary.carried.kept import Kept
from offcast.binary.carried.one_pass import OnePass
from offcast.binary.carried.switches import Switches
from offcast.binary.carried.values import ASSOCIATIVE, Slot, Variable
from offcast.binary.effect import Op
from offcast.binary.flow import Ending
from offcast.binary.loops import LoopForest, MachineLoop
from offcast.binary.x86.effects import XMM0


@dataclass
class Carried:
    """Instructions are given by their addresses."""

    recurrence: tuple[int, int] | None = None  # where a value is left, and where it is taken up
    is_computable: bool = True  # the recurrence involves no data
    # Each recurrence is only worked out from what the passes before loaded.
    is_lookback: bool = True
    early_exit: int | None = None
    computed_exit: int | None = None  # depends on counters alone, but follows no formula
    reduced: int = 0  # variables
    is_understood: bool = True
    # Recurrences that only keep or replace their values, as the index of a maximum does.
    choices: list[tuple[int, int]] = field(default_factory=list)
    # One that an inner search sets, and that only a search with no result would leave as it was.
    left_over: int | None = None
    # One that only moves loaded values along a vector's lanes, as a stencil's window does.
    sliding: tuple[int, int] | None = None
    # Accesses to memory that the check of addresses must treat specially.
    counting: set[int] = field(default_factory=set)
    reducing: set[int] = field(default_factory=set)
    overwriting: set[int] = field(default_factory=set)  # only the last value matters
    updating: dict[int, Op] = field(default_factory=dict)
    irregular: set[int] = field(default_factory=set)
    computed: set[int] = field(default_factory=set)  # addresses that follow no formula
    forwarded: set[int] = field(default_factory=set)
    open_slots: set[int] = field(default_factory=set)  # scalars that only their addresses can clear
    choosing: set[int] = field(default_factory=set)  # to the variable of `choice`
    ordered: set[int] = field(default_factory=set)  # the value says where or what is stored
    depths: dict[int, int] = field(default_factory=dict)  # the loads that each load waits for

    def is_uneven(self, access: int) -> bool:
        return access in self.irregular or access in self.computed

    @property
    def keeps_nothing(self) -> bool:
        return self.is_understood and not (self.recurrence or self.sliding or self.forwarded)

    def with_choice(self, is_reduction: bool) -> "Carried":
        """Only the source shows whether the order of the choices matters."""
        if not is_reduction:
            return replace(self, recurrence=self.recurrence or self.choices[0])
        return replace(self, reduced=self.reduced + 1, reducing=self.reducing | self.choosing)

    def with_sliding(self, is_compilers_own: bool) -> "Carried":
        """Only the source shows whether the lanes hold variables of its own."""
        return (
            self if is_compilers_own else replace(self, recurrence=self.recurrence or self.sliding)
        )


def find_carried(
    forest: LoopForest, loop: MachineLoop | None, effects: Effects, blocks: list[int]
) -> Carried:
    """With no loop, only updates of memory are looked for, in `blocks`."""
    if not (loop or blocks):
        return Carried()
    flow = OnePass(forest, loop, effects, blocks)
    kept = Kept(forest.graph, flow)
    carried = _Classifier(forest, loop, flow, kept).carried
    if not loop or carried.recurrence:
        return carried
    chosen = set(filter(kept.is_chosen, kept.live))
    switches = Switches(forest, loop, effects)
    needless = switches.under_flags(flow, chosen) if chosen else set()
    if carried.choices and chosen - needless and not _has_inner_choices(forest, loop, effects):
        needless |= switches.under_repeated_tests(flow, chosen - needless)
    if not needless:
        return carried
    return _Classifier(forest, loop, flow, Kept(forest.graph, flow, needless)).carried


def _has_inner_choices(forest: LoopForest, loop: MachineLoop, effects: Effects) -> bool:
    """Then a value may go from an iteration that gave one answer to one that gives the other."""
    inner = (find_carried(forest, child, effects, []) for child in loop.children)
    return any(one.choices or one.recurrence for one in inner)


class _Classifier:
    def __init__(
        self, forest: LoopForest, loop: MachineLoop | None, flow: OnePass, kept: Kept
    ) -> None:
        self._forest, self._flow = forest, flow
        self._finals, self._escaped, self._live = kept.finals, kept.escaped, kept.live
        uses, blocks = flow.uses, forest.graph.blocks
        self._has_calls = bool(loop) and any(
            blocks[b].ending is Ending.CALL for b in (loop.blocks if loop else ())
        )
        self._has_inner_loops = bool(loop and loop.children)
        self._counters = self._find_counters()
        self.carried = carried = Carried(
            is_understood=flow.is_settled, irregular=uses.irregular, computed=uses.computed
        )
        for variable in flow.finals:
            self._classify(variable)
        reaching = set[Variable]().union(*(self._finals[v].variables for v in self._live))
        for place in uses.updated.keys() - self._escaped - uses.compared - reaching:
            carried.updating.update(dict.fromkeys(uses.accesses[place], uses.updated[place]))
        carried.ordered = set[int]().union(*(uses.accesses.get(v, ()) for v in uses.published))
        if loop:
            self._classify_exits(loop)

    def _classify_exits(self, loop: MachineLoop) -> None:
        graph = self._forest.graph
        tests = {b: test for b in loop.exiting if (test := self._flow.conditions.get(b))}
        counted = {
            b for b, test in tests.items() if not test.is_data and test.variables <= self._counters
        }
        usual_ends = [
            dead_ends(graph, loop, block) for block in counted if tests[block].is_polynomial
        ]
        if not all(usual_ends):  # the others are checks of a counter
            usual_ends = []
        for block, test in tests.items():
            if block in counted and test.is_polynomial:
                continue
            ends = dead_ends(graph, loop, block)
            if ends and counted - {block} and ends not in usual_ends:
                continue  # it only fails, like a bounds check
            if block in counted:
                self.carried.computed_exit = graph.blocks[block].instructions[-1].ip
            else:
                self.carried.early_exit = graph.blocks[block].instructions[-1].ip

    def _find_counters(self) -> set[Variable]:
        """Those that step by other counters, or are computed from them."""
        counters: set[Variable] = set()
        while True:
            found = {
                variable
                for variable, value in self._finals.items()
                if not value.is_data
                and value.variables - {variable} <= counters
                and (
                    variable not in value.variables
                    or (
                        dict(value.parts).get(variable) is Op.ADD
                        and value.is_polynomial
                        and not self._sums_reals(variable)
                    )
                )
            }
            if found == counters:
                return counters
            counters = found

    def _sums_reals(self, variable: Variable) -> bool:
        """Only an integer's steps may themselves change, as the start of a triangle's row does."""
        is_vector = isinstance(variable, int) and variable >= XMM0
        return is_vector and self._finals[variable].variables != {variable}

    def _is_reduction(self, variable: Variable) -> bool:
        value = self._finals[variable]
        op = dict(value.parts).get(variable)
        is_extreme = op in (Op.SELECT, Op.EXTREME)
        if variable in self._escaped or not (op in ASSOCIATIVE or is_extreme):
            return False
        if variable in self._flow.uses.compared and not is_extreme:
            return False
        # Partial results may be merged with each other, and with nothing else.
        for other in self._live - {variable}:
            theirs = dict(self._finals[other].parts)
            if variable in self._finals[other].variables and not (
                theirs.get(variable) is op is theirs.get(other)
            ):
                return False
        return True

    def _classify(self, variable: Variable) -> None:
        carried, uses = self.carried, self._flow.uses
        accesses = uses.accesses.get(variable, set())
        in_frame = isinstance(variable, Slot) and variable.in_frame
        is_fetched = isinstance(variable, Slot) and not in_frame and variable in uses.first_readers
        value = self._finals.get(variable)
        if value is None:  # it only gets a constant: a spill, or zeros for an array
            carried.overwriting |= accesses if in_frame else set()
        elif variable in self._counters and variable in self._live:
            carried.counting |= accesses
        elif variable not in self._live and is_fetched:
            carried.open_slots |= accesses  # its value may go on through memory
        elif variable not in self._live:
            carried.overwriting |= accesses
        elif self._is_reduction(variable):
            carried.reduced += 1
            carried.reducing |= accesses
        elif value.loaded_at and value.variables & self._finals.keys() <= self._counters:
            carried.forwarded |= value.loaded_at
            carried.counting |= accesses if in_frame else set()
        elif self._passes_on_load(variable):
            carried.counting |= accesses if in_frame else set()
        elif isinstance(variable, Slot) and (self._has_calls or self._has_inner_loops):
            carried.open_slots |= accesses  # a callee or a pointer may set it first
        else:
            writer = uses.last_writers[variable]
            places = writer, uses.first_readers.get(variable, writer)
            if dict(value.parts).get(variable) is Op.SELECT:
                carried.choices.append(places)
                carried.choosing |= accesses
            elif self._slides(variable):
                carried.sliding = carried.sliding or places
                carried.forwarded |= value.loaded_at
            else:
                carried.recurrence = carried.recurrence or places
            carried.is_computable &= not value.is_data
            carried.is_lookback &= self._looks_back(variable)

    def _looks_back(self, variable: Variable) -> bool:
        """Whether it comes from loads alone, and no chain of variables leads back to it."""
        reached = [variable]
        for later in reached:
            earlier = self._finals[later].variables - self._counters
            if variable in earlier or not all(isinstance(one, int) for one in earlier):
                return False
            reached += (earlier & self._finals.keys()).difference(reached)
        value = self._finals[variable]
        return value.is_data and value.identity not in self._flow.uses.stored

    def _slides(self, variable: Variable) -> bool:
        value = self._finals[variable]
        return (
            isinstance(variable, int)
            and bool(value.loaded_at)
            and dict(value.parts).get(variable) is Op.COPY
            and value.variables & self._finals.keys() <= self._counters | {variable}
        )

    def _passes_on_load(self, variable: Variable, depth: int = 4) -> bool:
        """A stencil's window of loaded values moves along a chain of registers."""
        parts = list(self._finals[variable].parts)
        if (
            len(parts) != 1
            or parts[0][1] is not Op.COPY
            or not depth
            or parts[0][0] not in self._finals
        ):
            return False
        return bool(self._finals[parts[0][0]].loaded_at) or self._passes_on_load(
            parts[0][0], depth - 1
        )
