"""Finds the variables that only seem to be kept, because branches that must agree are taken for
independent. Each case of those branches is followed by itself."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from offcast.binary import names
from offcast.binary.carried.entry import Effects
from offcast.binary.carried.kept import Kept
from offcast.binary.carried.one_pass import OnePass, Ways
from offcast.binary.carried.values import Variable
from offcast.binary.effect import MEMORY
from offcast.binary.flow import Ending, Way
from offcast.binary.loops import LoopForest, MachineLoop
from offcast.binary.x86.effects import FLAGS

_MOST_SWITCHES, _MOST_REPEATED_TESTS = 3, 6
Test = list[int]  # the blocks that end by asking one question


class Switches:
    def __init__(self, forest: LoopForest, loop: MachineLoop, effects: Effects) -> None:
        self._forest, self._loop, self._effects = forest, loop, effects
        self._graph, self._blocks = forest.graph, forest.graph.blocks

    def under_flags(self, flow: OnePass, chosen: set[Variable]) -> set[Variable]:
        """In `if (flag) x = ...; use(x)`, with a flag that stays, all passes set x or none does."""
        steady = (b for b, test in flow.conditions.items() if test.is_invariant)
        tests = self._tests(flow, (b for b in steady if self._tests_locals(b, flow)))
        if len(tests) > _MOST_SWITCHES:
            tests = [test for test in tests if self._guards(test, flow, chosen)]
        needless = set(chosen) if 0 < len(tests) <= _MOST_SWITCHES else set()
        for cases in product(*map(self._cases, tests)) if needless else ():
            case = OnePass(self._forest, self._loop, self._effects, [], Ways().union(*cases))
            needless -= Kept(self._graph, case).live if case.is_settled else chosen
            if not needless:
                break
        return needless

    def under_repeated_tests(self, flow: OnePass, chosen: set[Variable]) -> set[Variable]:
        """In `if (c) x = ...; ...; if (c) use(x)`, a pass that uses x has set it."""

        def follow(closed: Ways) -> OnePass:
            return OnePass(self._forest, self._loop, self._effects, [], closed, flow.variables)

        probe, live, left = follow(Ways()), Kept(self._graph, flow).live, set(chosen)
        tests = [
            test
            for test in self._tests(probe, probe.conditions)
            if self._is_asked_again(test) and self._guards(test, flow, chosen)
        ]
        for test in tests[:_MOST_REPEATED_TESTS]:
            both = list(map(follow, self._cases(test))) if left else []
            if all(case.is_settled for case in both):
                cases = [Kept(self._graph, case) for case in both]
                left = {v for v in left if any(case.uses(v, live) for case in cases)}
        return chosen - left

    def _tests(self, flow: OnePass, blocks: Iterable[int]) -> list[Test]:
        found: defaultdict[tuple[int, int], Test] = defaultdict(list)
        for block in blocks:
            if self._blocks[block].ending is Ending.BRANCH and block not in self._loop.exiting:
                question = (self._condition_code(block) + 1) // 2
                found[flow.conditions[block].identity, question].append(block)
        return list(found.values())

    def _condition_code(self, block: int) -> int:
        """Each odd one is followed by its opposite."""
        return self._blocks[block].instructions[-1].condition_code

    def _cases(self, test: Test) -> list[Ways]:
        """The ways that each answer closes."""
        edges = [self._graph.edges[e] for block in test for e in self._blocks[block].out_edges]
        return [
            Ways(
                (source, target)
                for source, target, way in edges
                if (self._condition_code(source) + (way is Way.TAKEN)) % 2 == answer
            )
            for answer in (0, 1)
        ]

    def _guards(self, test: Test, flow: OnePass, variables: set[Variable]) -> bool:
        return any(
            self._blocks[arm].predecessors == [block] and self._forest.dominates(arm, writer)
            for block in test
            for arm in self._blocks[block].successors
            for variable in variables
            for writer in flow.writing_blocks[variable]
        )

    def _tests_locals(self, block: int, flow: OnePass) -> bool:
        """A flag that is fetched again in each pass may have been set through a pointer."""
        needed: set[int | None] = {FLAGS}
        for _, effect in reversed(self._effects(block)):
            if not needed.isdisjoint(written := {*effect.targets, effect.sets_flags}):
                read = {*effect.sources, *effect.inputs, effect.condition}
                if MEMORY in read and not (effect.address and effect.address.in_frame):
                    return False
                needed = needed - written | read - {MEMORY, None}
        return needed.isdisjoint(flow.variables)

    def _is_asked_again(self, test: Test) -> bool:
        """In one iteration, and with no call between that could change the answer."""
        inner = self._forest.innermost[test[0]]
        if len(test) < 2 or any(self._forest.innermost[block] is not inner for block in test):
            return False
        places = sorted(map(self._loop.order.index, test))
        between = (self._blocks[b] for b in self._loop.order[places[0] + 1 : places[-1]])
        return all(b.ending is not Ending.CALL or names.math_call(b.callee) for b in between)
