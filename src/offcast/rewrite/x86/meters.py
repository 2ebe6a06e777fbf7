"""Finds the instructions whose amount of work only the run can tell."""

from enum import Enum, auto
from typing import NamedTuple

from iced_x86 import Register

from offcast.binary.flow import Block
from offcast.binary.operation import Operation
from offcast.binary.x86.classify import MASKED_MOVES


class Source(Enum):
    COUNT = auto()  # a general register holds the number of elements
    MASK = auto()  # an AVX-512 mask has a bit for each active lane
    SIGNS = auto()  # a vector's sign bits do


class Meter(NamedTuple):
    source: Source
    register: int
    lanes: int


def meters_in(block: Block, operations: list[Operation]) -> list[tuple[Meter, list[int]]]:
    """Each meter, and the positions of the instructions that one reading of it covers."""
    found: list[tuple[Meter, list[int]]] = []
    if not any(operation.metered for operation in operations):
        return found
    unchanged: dict[Meter, list[int]] = {}
    for position, (i, operation) in enumerate(zip(block.instructions, operations, strict=True)):
        if operation.metered:
            if i.op_mask:
                meter = Meter(Source.MASK, i.op_mask, operation.lanes)
            elif i.mnemonic in MASKED_MOVES:
                meter = Meter(Source.SIGNS, i.op1_register, operation.lanes)
            else:
                meter = Meter(
                    Source.COUNT, Register.RCX if i.is_string_instruction else Register.RDX, 1
                )
            if meter.source is not Source.MASK or meter not in unchanged:
                unchanged[meter] = []
                found.append((meter, unchanged[meter]))
            unchanged[meter].append(position)
        changed = i.op_mask if i.is_vsib else i.op0_register  # a gather clears its mask
        unchanged = {meter: at for meter, at in unchanged.items() if meter.register != changed}
    return found
