"""The facts about one function's machine code that the steps of folding share."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from iced_x86 import Instruction

from offcast.binary.flow import FlowGraph
from offcast.binary.fold.origins import Origin, Origins
from offcast.binary.loops import LoopForest, MachineLoop
from offcast.binary.operation import Operation
from offcast.binary.x86.induction import InductionFinder, LoopValues

Selector = Callable[[Origin], bool]
# What a copy of a loop's body does in proportion to its iterations, the most telling first.
MEASURES = ("calls", "stores", "flop", "loads", "multiplies")


@dataclass
class FunctionCode:
    graph: FlowGraph
    forest: LoopForest
    operations: list[list[Operation]]
    origins: Origins

    @cached_property
    def values(self) -> dict[MachineLoop, LoopValues]:
        finder = InductionFinder(self.graph)
        return {loop: finder.values(loop) for loop in self.forest.loops}

    def work(self, blocks: Iterable[int]) -> Iterator[tuple[Instruction, Operation, Origin]]:
        for block in blocks:
            instructions = self.graph.blocks[block].instructions
            for item in zip(
                instructions, self.operations[block], self.origins.of[block], strict=True
            ):
                if item[1].is_work:
                    yield item

    def amounts(self, blocks: Iterable[int], selects: Selector) -> Counter[str]:
        amounts: Counter[str] = Counter()
        for _, operation, origin in self.work(blocks):
            if selects(origin) and operation.name != "block_move":
                amounts["stores"] += operation.store_bytes
                amounts["loads"] += operation.load_bytes
                amounts["flop"] += operation.flop
                if operation.name.startswith("call_"):
                    amounts["calls"] += operation.lanes
                elif operation.name.endswith("_mul") and not operation.flop:
                    amounts["multiplies"] += operation.lanes
        return +amounts

    def is_packed(self, blocks: Iterable[int], selects: Selector) -> bool:
        return any(op.packed for _, op, origin in self.work(blocks) if selects(origin))
