"""Chooses the functions to rewrite. Planning takes time, so it has a budget in bytes of code."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from offcast.binary import names
from offcast.binary.flow import Block
from offcast.binary.frames import CodeRange
from offcast.binary.function import Function
from offcast.binary.loops import MachineLoop
from offcast.binary.module import Module

MOST_CODE_BYTES = 1_500_000
_BASE_BUDGET_BYTES = 80_000
_BUDGET_BYTES_PER_SECOND = 20_000
_INSTALLED_BYTES = 80_000
_LOOP_CALLEE_BYTES = 30_000
# Functions with this share of the time, callees included, are rewritten whatever the budget.
ESSENTIAL_SHARE = 0.002


class SampledFunction(NamedTuple):
    module: Module
    code: CodeRange
    share: float  # of the sampled time, with its callees


def _calls(module: Module, function: Function) -> Iterator[tuple[Block, CodeRange | None]]:
    for block in function.graph.blocks:
        if block.target and not block.is_import and not names.never_returns(block.callee):
            yield block, module.function_range(block.target)


def _depth(loop: MachineLoop | None) -> int:
    return 1 + _depth(loop.parent) if loop else 0


class _Selection:
    def __init__(self, budget_bytes: float) -> None:
        self.budget_bytes = min(budget_bytes, MOST_CODE_BYTES)
        self.spent_bytes = 0
        self.chosen: dict[tuple[Module, CodeRange], Function] = {}

    def add(self, module: Module, code: CodeRange | None, limit_bytes: float) -> None:
        if code is None or module.is_runtime or (module, code) in self.chosen:
            return
        if names.is_mpi_library(module.path):  # its loops wait, and do none of the program's work
            return
        size = code.end - code.start
        if self.spent_bytes + size <= limit_bytes and not names.math_call(
            module.elf.symbol_name(code.start)
        ):
            self.spent_bytes += size
            self.chosen[module, code] = module.function(code)

    def add_callees(self, installed: bool) -> None:
        """Breadth first, so that callees too short for any sample count for their callers."""
        done = 0
        while done < len(self.chosen):
            callers, done = list(self.chosen.items())[done:], len(self.chosen)
            for (module, _), function in callers:
                if names.is_installed(module.path) == installed:
                    for _, callee in _calls(module, function):
                        self.add(module, callee, self.budget_bytes)

    def add_callees_of_loops(self, hot: list[SampledFunction]) -> None:
        """Even one that is called too seldom for a sample costs its loop a verdict, if unseen."""
        calls = [
            (share * _depth(function.code.forest.innermost[block.index]), module, callee)
            for module, code, share in hot
            if (function := self.chosen.get((module, code)))
            for block, callee in _calls(module, function)
        ]
        limit_bytes = min(MOST_CODE_BYTES, self.spent_bytes + _LOOP_CALLEE_BYTES)
        for weight, module, callee in sorted(calls, key=lambda call: -call[0]):
            self.add(module, callee if weight else None, limit_bytes)

    def add_rest(self, modules: Iterable[Module]) -> None:
        for module in modules:
            for start in module.ranges.starts:
                if self.spent_bytes < 0.98 * self.budget_bytes:
                    code = module.function_range(start)
                    if (
                        code
                        and not code.starts_with_frame
                        and start != module.elf.parsed["e_entry"]
                    ):
                        self.add(module, code, self.budget_bytes)

    def by_module(self) -> dict[Module, list[Function]]:
        grouped: dict[Module, list[Function]] = {}
        for (module, _), function in self.chosen.items():
            grouped.setdefault(module, []).append(function)
        return grouped


def choose_from_survey(
    sampled: list[SampledFunction],
    executables: list[Module],
    elapsed_s: float,
    only_essential: bool = False,
) -> dict[Module, list[Function]]:
    """The hot functions and their callers; then, while the budget lasts, the user's other code."""
    selection = _Selection(
        0 if only_essential else _BASE_BUDGET_BYTES + _BUDGET_BYTES_PER_SECOND * elapsed_s
    )
    sampled = [
        function
        for function in sorted(sampled, key=lambda function: -function.share)
        if function.code.start != function.module.elf.parsed["e_entry"]
    ]
    seen = [*(function.module for function in sampled), *executables]
    own = dict.fromkeys(module for module in seen if not names.is_installed(module.path))
    for module, code, share in sampled:
        if share >= ESSENTIAL_SHARE or (module in own and not only_essential):
            selection.add(module, code, MOST_CODE_BYTES)
    if not only_essential:
        hot = [one for one in sampled if one.share >= ESSENTIAL_SHARE and one.module in own]
        selection.add_callees_of_loops(hot)
    selection.add_callees(installed=False)
    selection.add_rest(module for module in own if not module.is_runtime)
    # A longer run samples ever more of the installed software, which no advice is about.
    selection.budget_bytes = min(selection.budget_bytes, selection.spent_bytes + _INSTALLED_BYTES)
    for module, code, _ in sampled:
        selection.add(module, code, selection.budget_bytes)
    selection.add_callees(installed=True)
    return selection.by_module()


def choose_whole(*modules: Module) -> dict[Module, list[Function]]:
    selection = _Selection(MOST_CODE_BYTES)
    selection.add_rest(modules)
    return selection.by_module()
