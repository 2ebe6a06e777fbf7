"""Follows values through one pass of a machine loop, or through a function outside its loops."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import and_

from offcast.binary.carried.entry import Effects, LoopEntry
from offcast.binary.carried.values import (
    ASSOCIATIVE,
    Fetched,
    Slot,
    Value,
    Variable,
    as_offset,
    choose,
    combine,
    masked,
    without_constants,
)
from offcast.binary.effect import MEMORY, Address, Effect, Op
from offcast.binary.flow import Ending, Way
from offcast.binary.liveness import live_registers
from offcast.binary.loops import LoopForest, MachineLoop
from offcast.binary.x86.effects import KEPT_BY_CALLS

_MOST_SWEEPS = 8
_MOST_ROUNDS = 6
State = dict[Variable, Value]
Ways = frozenset[tuple[int, int]]  # each from one block to another


@dataclass
class Uses:
    """What the last sweep saw. Instructions are given by their addresses."""

    escaped: set[Variable] = field(default_factory=set)  # into memory, an address or a call
    compared: set[Variable] = field(default_factory=set)  # as a minimum or a maximum is
    accesses: defaultdict[Variable, set[int]] = field(default_factory=lambda: defaultdict(set))
    updated: dict[Variable, Op] = field(default_factory=dict)  # fetched, combined and stored back
    unfollowed: set[Variable] = field(default_factory=set)  # fetched, and not known to be stored
    published: set[Variable] = field(default_factory=set)  # by a store's address or value
    stored: set[int] = field(default_factory=set)  # the identities of values put in arrays
    irregular: set[int] = field(default_factory=set)
    computed: set[int] = field(default_factory=set)  # at addresses that follow no formula
    storing_blocks: set[int] = field(default_factory=set)
    last_writers: dict[Variable, int] = field(default_factory=dict)
    first_readers: dict[Variable, int] = field(default_factory=dict)


def _one_iteration(forest: LoopForest, loop: MachineLoop) -> tuple[list[int], set[int]]:
    """The blocks in order, and the edges that end a pass. A compiler may enter a loop in the
    middle of an iteration, but one always begins just past the loop's test."""
    graph = forest.graph
    tests = [block for block in loop.own_blocks if block in loop.exiting]
    staying = {
        e for b in tests for e in graph.blocks[b].out_edges if graph.edges[e].target in loop.blocks
    }
    starts = {graph.edges[edge].target for edge in loop.back_edges}
    if len(loop.exiting) == len(staying) == 1:
        cut = loop.order.index(tests[0]) + 1
        before, after = loop.order[:cut], loop.order[cut:]
        is_passed = all(
            (target := graph.edges[edge].target) not in after
            and (edge not in loop.back_edges or before.index(target) > before.index(block))
            for block in before[:-1]
            for edge in graph.blocks[block].out_edges
        )
        if (
            is_passed
            and after
            and after[0] in graph.blocks[tests[0]].successors
            and forest.innermost[after[0]] is loop
        ):
            return after + before, staying
    return loop.order, loop.back_edges | {e for e in staying if graph.edges[e].target in starts}


class OnePass:
    def __init__(
        self,
        forest: LoopForest,
        loop: MachineLoop | None,
        effects: Effects,
        blocks: list[int],
        closed: Ways = frozenset(),
        changing: Set[Variable] = frozenset(),
    ) -> None:
        """`blocks` are followed, in their order, if there is no loop. With `changing`, which other
        passes change, it is one pass among others, in which a second load gets the same value."""
        self._forest = forest
        self._graph = forest.graph
        self._loop = loop
        self._order, self._back_edges = _one_iteration(forest, loop) if loop else (blocks, set())
        self._effects = effects
        self._entry = LoopEntry(forest, loop, effects, self._order)
        self._closed, self._loads_agree = closed, bool(changing)
        self._order = self._still_reached() if closed else self._order
        self._members = set(self._order)
        everything = [effect for block in self._order for _, effect in effects(block)]
        self._stored = {e.address for e in everything if MEMORY in e.targets}
        self._addresses = {e.address for e in everything if not e.is_lent}
        self._aggregates = {
            e.address: e.aggregate for e in everything if e.address and MEMORY in e.targets
        }
        # Inner loops may reach these through pointers, so they are no scalars.
        filled = set(self._aggregates.values()) - {None}
        has_inner_loops = bool(loop and loop.children)
        self._in_arrays = {
            e.address for e in everything if has_inner_loops and e.aggregate in filled
        }
        self._stored_places: set[Variable] = set()
        self.writing_blocks: defaultdict[Variable, set[int]] = defaultdict(set)
        self._after_calls = {target for _, target, way in self._graph.edges if way is Way.RETURNED}
        self._regions: dict[tuple[int, ...], list[int]] = {}
        self.variables: set[Variable] = {
            t for effect in everything for t in effect.targets if t != MEMORY
        }
        self.variables.update(changing, (e.sets_flags for e in everything if e.sets_flags))
        self.conditions: dict[int, Value] = {}  # of each block's closing branch
        self.uses = Uses()
        self.finals: State = {}
        self.is_settled = False
        # Knowing which scalars change shows more addresses to be fixed, and so more scalars.
        for _ in range(_MOST_ROUNDS):
            self._settle()
            changed = {v for v, value in self.finals.items() if value.identity != hash(v)}
            # Until it is known to change, a step on one path looks like the reload of a spill.
            changed.update(
                v for v in self.uses.last_writers if isinstance(v, Slot) and not v.in_frame
            )
            changed |= changing
            is_complete = self.uses.unfollowed.isdisjoint(self._stored_places)
            if is_complete and (loop is None or changed == self.variables):
                break
            self.variables = changed if loop else self.variables

    def _still_reached(self) -> list[int]:
        reached = [self._order[0], *(self._graph.edges[edge].target for edge in self._back_edges)]
        left = set(self._order).difference(reached)
        for block in reached:
            onward = left.intersection(self._graph.blocks[block].successors)
            reached += (found := {one for one in onward if (block, one) not in self._closed})
            left -= found
        return [block for block in self._order if block not in left]

    def _initial(self, variable: Variable) -> Value:
        is_changed = self._loop and variable in self.variables
        return Value(
            hash(variable), frozenset({(variable, Op.COPY)}) if is_changed else frozenset()
        )

    def _settle(self) -> None:
        blocks, edges = self._graph.blocks, self._graph.edges
        back_edges = self._back_edges
        ends = {(edges[edge].source, edges[edge].target) for edge in back_edges} - self._closed
        latches = sorted({source for source, _ in ends} & self._members)
        starts = {edges[edge].target for edge in back_edges} | {self._order[0]}
        has_cycles = any(self._forest.innermost[block] is not self._loop for block in self._order)
        after: dict[int, State] = {}
        for sweep in range(_MOST_SWEEPS):
            self.uses, before_sweep = Uses(), dict(after)
            for block in self._order:
                sources = [
                    p
                    for p in blocks[block].predecessors
                    if p in after and not (block in starts and p in latches)
                    if (p, block) not in self._closed
                ]
                states = [after[source] for source in sources] + [{}] * (block in starts)
                after[block] = self._run(block, self._join(states, sources, block))
            self.is_settled = not has_cycles or (sweep > 0 and after == before_sweep)
            if self.is_settled:
                break
        handed_on = [self._needed_after(latch, after[latch], len(starts)) for latch in latches]
        finals = self._join(handed_on, latches, -1)
        # In the first sweep an inner loop's pointer still looks fixed.
        self.finals = {
            v: value
            for v, value in finals.items()
            if not isinstance(v, Slot) or v in self.uses.last_writers
        }

    def _needed_after(self, latch: int, state: State, starts: int) -> State:
        """Jump threading gives a loop several starts. One may count on a register that only its
        own latch keeps."""
        if starts == 1:
            return state
        needed = [
            self._live[block]
            for block in self._graph.blocks[latch].successors
            if block in self._live
        ]
        unused = set[int]().union(*self._live.values()).difference(*needed)
        return {variable: value for variable, value in state.items() if variable not in unused}

    @cached_property
    def _live(self) -> dict[int, set[int]]:
        return live_registers(
            self._graph, {b: [e for _, e in self._effects(b)] for b in self._order}
        )

    def _join(self, states: list[State], sources: list[int], block: int) -> State:
        if len(states) < 2:
            return dict(states[0]) if states else {}
        conditions = [
            self.conditions[b] for b in self._deciders(sources, block) if b in self.conditions
        ]
        inner = self._forest.innermost[block] if block >= 0 else None
        is_header = inner and inner.header == block
        if is_header:  # a counted inner loop adds a polynomial, whatever ends it
            conditions = [c for c in conditions if c.is_data or not c.is_polynomial]
        joined = {}
        for variable in set().union(*states):
            values = [state.get(variable) or self._initial(variable) for state in states]
            if values.count(values[0]) == len(values):
                joined[variable] = values[0]
                continue
            if inner and is_header:
                values = self._at_header(inner, variable, sources, values)
            else:
                values = without_constants(values, conditions, variable)
            joined[variable] = choose(values, conditions, hash((block, variable)))
        return joined

    def _at_header(
        self, inner: MachineLoop, variable: Variable, sources: list[int], values: list[Value]
    ) -> list[Value]:
        """What a loop starts from counts, wherever that came from. What comes round again counts
        only if the loop can change it, for it is otherwise left over from the sweep before."""
        is_changed = not self.writing_blocks[variable].isdisjoint(inner.blocks)
        is_inside = [source in inner.blocks for source in sources] + [False]
        return [
            value._replace(is_restored=False) if is_changed and not inside else value
            for value, inside in zip(values, is_inside, strict=False)
            if is_changed or not inside
        ] or values

    def _deciders(self, sources: list[int], block: int) -> list[int]:
        """The blocks whose branches choose among `sources`: back to the one that dominates all."""
        key = (block, *sources)
        if key not in self._regions:
            inner = self._forest.innermost[block] if block >= 0 else None
            found = list(sources)
            if inner and inner is not self._loop and inner.header == block:
                self._regions[key] = list(inner.exiting)
            else:
                for other in found:
                    is_above = all(self._forest.dominates(other, source) for source in sources)
                    if not is_above and other != self._order[0]:
                        predecessors = self._graph.blocks[other].predecessors
                        found += [p for p in predecessors if p in self._members and p not in found]
                self._regions[key] = self._parting(found, sources)
        return self._regions[key]

    def _parting(self, region: list[int], sources: list[int]) -> list[int]:
        """The blocks whose ways do not meet again before they leave the region by `sources`."""
        bits = {block: 1 << position for position, block in enumerate(region)}
        ways = {
            block: [
                s for s in self._graph.blocks[block].successors if s in bits and s != self._order[0]
            ]
            for block in region
        }
        passed, before = dict.fromkeys(region, -1), None  # by every way on from each block
        while passed != before:
            before = dict(passed)
            for block in region:
                later = reduce(and_, (passed[s] for s in ways[block]), -(block not in sources))
                passed[block] = bits[block] | later
        return [
            block
            for block in region
            if passed[block] == bits[block] and len(ways[block]) + (block in sources) > 1
        ]

    def _run(self, block: int, state: State) -> State:
        effects = self._effects(block)
        is_call = self._graph.blocks[block].ending is Ending.CALL
        for position, (ip, effect) in enumerate(effects):
            self._step(block, ip, effect, state, is_call and position == len(effects) - 1)
        return state

    def _read(self, variable: Variable, ip: int, state: State) -> Value:
        if variable not in state:
            self.uses.first_readers.setdefault(variable, ip)
        return state.get(variable) or self._initial(variable)

    def _locate(self, address: Address, ip: int, state: State) -> tuple[Slot | Fetched, Value]:
        registers = (
            [] if address.in_frame else [self._read(r, ip, state) for r in address.registers]
        )
        pointer = combine(Op.OTHER, hash(address[1:] if registers else address), [], registers)
        if registers:
            pointer = pointer._replace(identity=hash(as_offset(address, registers)))
        self.uses.escaped |= pointer.variables
        # Outside a loop, nothing says that a callee is given the same pointer each time.
        if pointer.is_data or (not self._loop and registers):
            self.uses.irregular.add(ip)
        if not all(register.is_polynomial for register in registers):
            self.uses.computed.add(ip)
        is_fixed = pointer.is_invariant and (self._loop or address.in_frame)
        if is_fixed and address not in self._in_arrays:
            return Slot(pointer.identity, address.in_frame), pointer
        return Fetched(pointer.identity), pointer

    def _load(
        self, place: Slot | Fetched, pointer: Value, effect: Effect, ip: int, state: State
    ) -> Value:
        if isinstance(place, Slot):
            self.uses.accesses[place].add(ip)
            return self._read(place, ip, state)
        parts, identity = pointer.parts, hash((place, ip))
        if effect.address in self._stored or place in self._stored_places:
            self.uses.accesses[place].add(ip)
            parts |= {(place, Op.COPY)}
        else:
            self.uses.unfollowed.add(place)
            identity = hash(place) if self._loads_agree else identity
        return Value(identity, parts, pointer.chosen_by, True, loaded_at=frozenset({ip}))

    def _store(
        self, place: Slot | Fetched, value: Value, block: int, ip: int, state: State
    ) -> None:
        self.uses.accesses[place].add(ip)
        if isinstance(place, Slot):
            state[place], self.uses.last_writers[place] = value, ip
            self.writing_blocks[place].add(block)
            return
        self.uses.storing_blocks.add(block)
        self.uses.stored.add(value.identity)
        self._stored_places.add(place)
        self.uses.published.update(v for v, _ in value.parts if isinstance(v, Slot))
        op = dict(value.parts).get(place, Op.OTHER)
        is_update = op in ASSOCIATIVE and place not in value.chosen_by
        if is_update and self.uses.updated.setdefault(place, op) is op:
            self.uses.escaped |= value.variables - {place}
        else:
            self.uses.escaped |= value.variables | {place}

    def _covered(
        self, first: Slot | Fetched, store: Effect, ip: int, state: State
    ) -> list[Slot | Fetched]:
        """One vector may set several scalars."""
        if not (store.address and isinstance(first, Slot)) or store.stored_bytes < 16:
            return [first]
        later = map(store.address.moved, range(4, store.stored_bytes, 4))
        return [first, *(self._locate(a, ip, state)[0] for a in later if a in self._addresses)]

    def _lend(self, address: Address, ip: int, state: State) -> None:
        """The callee may read what this pass has put in that variable, or in its other parts."""
        whole = self._aggregates.get(address)
        parts = [one for one, own in self._aggregates.items() if own == whole and own is not None]
        for place in (self._locate(part, ip, state)[0] for part in parts or [address]):
            if place in state:
                self.uses.escaped |= state[place].variables - {place}

    def _step(self, block: int, ip: int, effect: Effect, state: State, is_call: bool) -> None:
        if effect.is_lent and effect.address:
            self._lend(effect.address, ip, state)
            return
        located = self._locate(effect.address, ip, state) if effect.address else None
        if located and effect.by_callee:
            # It becomes data. What the callee does with the old value, only the addresses show.
            covered = self._covered(located[0], effect, ip, state)
            for slot in (place for place in covered if isinstance(place, Slot)):
                old = state.get(slot) or self._initial(slot)
                state[slot] = Value(hash((slot, ip)), old.parts, old.chosen_by, is_data=True)
                self.writing_blocks[slot].add(block)
            return

        def read(source: int) -> Value:
            return (
                self._load(*located, effect, ip, state)
                if source == MEMORY and located
                else self._read(source, ip, state)
            )

        sources, inputs = list(map(read, effect.sources)), list(map(read, effect.inputs))
        conditions = [] if effect.condition is None else [read(effect.condition)]
        masks = [source for source in sources if source.shape is Op.COMPARE]
        is_masking = effect.op is Op.AND and len(masks) == 1 and len(sources) == 2
        if is_masking:
            conditions, sources = (
                masks,
                [source for source in sources if source.shape is not Op.COMPARE],
            )
        for variable, op in (part for condition in conditions for part in condition.parts):
            (
                self.uses.compared if op is Op.COMPARE and effect.is_ordering else self.uses.escaped
            ).add(variable)
        if effect.op is Op.EXTREME:
            parts = (part for source in sources for part in source.parts)
            self.uses.compared.update(v for v, op in parts if isinstance(v, int) and op is Op.COPY)
        if effect.op is Op.SELECT and not effect.targets:
            self.conditions[block] = conditions[0]
            return
        halves = [source.unmasked for source in sources if source.unmasked]
        if effect.op is Op.SELECT:
            value = choose(sources, conditions, ip)
        elif effect.op is Op.OR and len(halves) == 2:
            value = choose(halves, [], ip)  # before SSE4, a choice takes three instructions
        else:
            value = combine(Op.COPY if is_masking else effect.op, effect.form, sources, inputs)
            if effect.step:
                base, step = sources[0].offset or (sources[0].identity, 0)
                offset = base, (step + effect.step) % (1 << 48)
                address = sources[0].address and as_offset(
                    Address((), 1, effect.step, False), sources
                )
                value = value._replace(identity=hash(offset), offset=offset, address=address)
            elif effect.formed and (effect.formed.scale > 1 or len(sources) > 1):
                value = value._replace(address=as_offset(effect.formed, sources + inputs))
            elif effect.op is Op.OR and len(sources) == 1:  # how LLVM adds 1 to an even number
                value = value._replace(is_polynomial=sources[0].is_polynomial)
            elif effect.merges:
                value = choose([value, read(effect.targets[0])], conditions, ip)
            elif conditions:
                value = masked(value, conditions[0], ip, MEMORY in effect.targets)
        if effect.op is Op.OTHER and (is_call or not (effect.targets or effect.sets_flags)):
            self.uses.escaped |= value.variables
            value = value._replace(is_data=True)
        for target in effect.targets:
            if target == MEMORY and located:
                self.uses.published.update(variable for variable, _ in located[1].parts)
                for place in self._covered(located[0], effect, ip, state):
                    self._store(place, value, block, ip, state)
                continue
            is_restored = value.is_invariant and (
                (block in self._after_calls and target not in KEPT_BY_CALLS)
                or self._entry.is_restored_by(effect, target)
            )
            state[target] = value._replace(is_restored=True) if is_restored else value
            self.uses.last_writers[target] = ip
            self.writing_blocks[target].add(block)
        if effect.sets_flags:
            self.uses.last_writers[effect.sets_flags] = ip
            self.writing_blocks[effect.sets_flags].add(block)
            state[effect.sets_flags] = (
                value if effect.op is Op.COMPARE else combine(Op.COMPARE, 0, [], [value])
            )
