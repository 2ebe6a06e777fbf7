"""Multiplies the counts of blocks by what their instructions do."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from offcast.binary.flow import Ending
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.function import Function
from offcast.binary.operation import Operation
from offcast.binary.x86.addressing import address_arithmetic
from offcast.binary.x86.induction import flag_setter
from offcast.result.workload import Work
from offcast.workload.counts import FunctionCounts, Row

Tally = Counter[str]
_CALL = "call_"
_ADDRESSING = {
    "int64": "address_sums",
    "int64_mul": "address_products",
    "int64_div": "address_divides",
}


class WorkTable(NamedTuple):
    """A loop's own work is `runs.T @ amounts`. A block has more rows if it is metered."""

    loop: SourceLoop | None
    blocks: list[int]  # of each row
    runs: NDArray[np.float64]  # a column for each context
    names: list[str]
    amounts: NDArray[np.float64]  # a column for each name


def as_work(tally: Tally) -> Work:
    totals = {name: round(count) for name, count in tally.items() if round(count)}
    scalars = {name: totals.pop(name) for name in Work.__struct_fields__ if name in totals}
    calls = {
        name.removeprefix(_CALL): totals.pop(name)
        for name in list(totals)
        if name.startswith(_CALL)
    }
    return Work(totals, calls, **scalars)


def _amounts(operation: Operation) -> Iterator[tuple[str, float]]:
    if operation.name == "io":
        yield "io_calls", 1
    elif operation.name not in ("", "block_move"):
        yield operation.name, operation.lanes * operation.in_each_lane
    if operation.load_bytes:
        yield "load_bytes", operation.load_bytes
        yield "loads", operation.load_bytes / (operation.element_bytes or operation.load_bytes)
    if operation.store_bytes:
        yield "store_bytes", operation.store_bytes
        yield "stores", operation.store_bytes / (operation.element_bytes or operation.store_bytes)
    if operation.atomic:
        yield "atomics", 1


def _loop_control(function: Function) -> set[int]:
    """The instructions that step a loop's counters or compare them. Unrolling changes how often."""
    control: set[int] = set()
    for loop in function.code.forest.loops:
        values = function.code.values(loop)
        control.update(ip for induction in values.inductions for ip in induction.updates)
        for block in (function.graph.blocks[index] for index in loop.exiting):
            is_counted = not values.has_computed_exit and block.ending is Ending.BRANCH
            if is_counted and (setter := flag_setter(block)):
                control.add(setter.ip)
    return control


def own_work(counts: FunctionCounts) -> Iterator[tuple[SourceLoop | None, int, Tally]]:
    """The work of each loop, and of the code outside all loops, in each context that had some."""
    for table in work_tables(counts):
        totals = table.runs.T @ table.amounts
        for column in np.flatnonzero(totals.any(axis=1)).tolist():
            amounts = zip(table.names, totals[column].tolist(), strict=True)
            yield table.loop, column, Counter(dict(amounts))


def work_tables(counts: FunctionCounts) -> Iterator[WorkTable]:
    function, control = counts.function, _loop_control(counts.function)
    rows: defaultdict[SourceLoop | None, list[tuple[int, Row]]] = defaultdict(list)
    tables: defaultdict[SourceLoop | None, list[dict[str, float]]] = defaultdict(list)
    for index in np.flatnonzero(counts.places[: len(function.graph.blocks)].any(axis=1)).tolist():
        amounts: dict[SourceLoop | None, defaultdict[str, float]] = {}
        parts = (
            function.graph.blocks[index].instructions,
            function.code.operations[index],
            function.owners[index],
        )
        addressing = address_arithmetic(function.graph.blocks[index])
        for position, (instruction, operation, owner) in enumerate(zip(*parts, strict=True)):
            if owner not in amounts:
                amounts[owner] = defaultdict(float)
            amounts[owner]["instructions"] += 1
            if operation.metered:
                rows[owner].append((index, counts.metered[index, position]))
                tables[owner].append({name: n / operation.lanes for name, n in _amounts(operation)})
            elif operation.is_work and instruction.ip not in control:
                for name, amount in _amounts(operation):
                    amounts[owner][name] += amount
                if instruction.ip in addressing and operation.name in _ADDRESSING:
                    amounts[owner][_ADDRESSING[operation.name]] += 1
        for owner, table in amounts.items():
            rows[owner].append((index, counts.places[index]))
            tables[owner].append(table)
    for owner, owned in tables.items():
        names = list({name for table in owned for name in table})
        matrix = np.array([[table.get(name, 0) for name in names] for table in owned], float)
        blocks, runs = zip(*rows[owner], strict=True)
        yield WorkTable(owner, list(blocks), np.array(runs, float), names, matrix)
