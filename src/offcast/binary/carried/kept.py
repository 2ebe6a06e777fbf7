"""Which of the variables that a pass changes are needed by the next."""

from collections.abc import Set

from offcast.binary.carried.one_pass import OnePass
from offcast.binary.carried.values import Variable
from offcast.binary.effect import Op
from offcast.binary.flow import FlowGraph


class Kept:
    def __init__(self, graph: FlowGraph, flow: OnePass, needless: Set[Variable] = frozenset()):
        self._flow = flow
        self.finals = {v: value for v, value in flow.finals.items() if v in flow.variables}
        self.escaped = flow.uses.escaped | self._guarding_stores(graph)
        self.live = self._live_variables(needless)

    def _guarding_stores(self, graph: FlowGraph) -> set[Variable]:
        """A running maximum that decides what is stored is more than a reduction."""
        blocks, guarding = graph.blocks, set[Variable]()
        for block, condition in self._flow.conditions.items():
            arms = [arm for arm in blocks[block].successors if blocks[arm].predecessors == [block]]
            if any(arm in self._flow.uses.storing_blocks for arm in arms):
                guarding |= condition.variables
        return guarding

    def _live_variables(self, needless: Set[Variable]) -> set[Variable]:
        accumulating = {
            v
            for v, value in self.finals.items()
            if dict(value.parts).get(v, Op.SELECT) not in (Op.SELECT, Op.COPY)
        }
        others = self.finals.keys() - needless
        live = list(others & (self.escaped | self._flow.uses.compared | accumulating))
        for variable in live:
            live += (self.finals[variable].variables & others).difference(live)
        return set(live)

    def is_chosen(self, variable: Variable) -> bool:
        """Whether a pass either replaces it or leaves it as it was."""
        return dict(self.finals[variable].parts).get(variable) is Op.SELECT

    def uses(self, variable: Variable, live: Set[Variable]) -> bool:
        """Whether its first value has any effect, or ends up in another of those variables."""
        others = (self.finals[one] for one in self.finals.keys() & live - {variable})
        return variable in self.escaped | self._flow.uses.compared or any(
            variable in value.variables for value in others
        )
