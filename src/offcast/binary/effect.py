"""How one instruction moves values, in terms that fit any processor."""

from enum import IntEnum, auto
from typing import NamedTuple

MEMORY = -1  # as a source or a target: the instruction's memory operand


class Op(IntEnum):  # which hashes several times faster
    COPY = auto()
    SHUFFLE = auto()
    ADD = auto()
    MULTIPLY = auto()
    EXTREME = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    SELECT = auto()
    COMPARE = auto()
    OTHER = auto()


class Address(NamedTuple):
    registers: tuple[int, ...]
    scale: int
    displacement: int
    in_frame: bool

    def moved(self, offset: int) -> "Address":
        return self._replace(displacement=(self.displacement + offset) % (1 << 48))


class Effect(NamedTuple):
    op: Op
    targets: tuple[int, ...]
    sources: tuple[int, ...]  # that `op` combines
    inputs: tuple[int, ...] = ()  # that enter in any other way, such as what is subtracted
    condition: int | None = None  # the flags or the mask that choose the result
    is_ordering: bool = True  # the condition asks which is larger, not whether they are equal
    sets_flags: int | None = None
    address: Address | None = None
    form: int = 0  # equal for instructions that compute the same from the same inputs
    stored_bytes: int = 0
    step: int = 0  # if it only adds a constant to its source
    formed: Address | None = None  # if it only works out an address
    merges: bool = False  # lanes that the condition leaves out keep the target's value
    by_callee: bool = False  # it only says that the call which follows stores to `address`
    is_lent: bool = False  # it only says that the call is given `address`
    aggregate: int | None = None  # the array or structure of the frame that holds `address`

    @property
    def is_zeroing(self) -> bool:
        return self.op is Op.XOR and not self.sources
