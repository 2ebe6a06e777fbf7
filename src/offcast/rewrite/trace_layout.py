"""The table of traced sites, and a loop's verdict. The C side is native/addresses/events.h."""

import struct
from enum import IntEnum, IntFlag
from typing import NamedTuple

EVENT_BYTES = 16
SITE = struct.Struct("<4B3I4Hi4BQ")
SITES_HEADER = struct.Struct("<5Q")
STATIC_OBJECT = struct.Struct("<2IQ")
NO_SITE = 0xFFFFFFFF


class Kind(IntEnum):
    ACCESS = 0
    MASKED = 1
    GATHER = 2
    RANGE = 3
    ENTER = 4
    ITERATE = 5
    EXIT = 6
    REPEAT = 7
    CALL = 8
    CALLED = 9
    CRITICAL_BEGIN = 10
    CRITICAL_END = 11


class Flags(IntFlag):
    """A bit's meaning depends on the kind of site."""

    # Of an access:
    READS = 1
    WRITES = 2
    UPDATES = 4
    IRREGULAR = 8
    FORWARDED = 16
    IN_WIDE_PASS = 32
    WIDE_INDEXES = 64
    IN_FRAME = 128
    # Of a call:
    HAS_STATE = 128
    MAY_BE_OWN = 1
    # Of a loop's entry:
    IS_CHECKED = 1
    IS_CARRIED = 2
    HAS_INNER_LOOPS = 4
    DECLARES_ARRAYS = 8


class Traits(IntFlag):
    IS_HOISTED = 1
    KEEPS_ORDER = 2
    IS_UNROLLED = 4


class Operation(IntEnum):
    SUM = 0
    PRODUCT = 1
    EXTREME = 2
    AND = 3
    OR = 4
    XOR = 5


class Site(NamedTuple):
    kind: Kind
    flags: int = 0
    lanes: int = 0
    scale: int = 0
    size: int = 0
    function: int = 0
    loop: int = NO_SITE
    counts_for: int = 0
    reduces_for: int = 0
    overwrites_for: int = 0
    ignored_for: int = 0
    argument: int = 0
    operation: Operation = Operation.SUM
    updates_row: bool = False
    is_possible: bool = False
    traits: int = 0
    uneven_for: int = 0


class Finding(IntEnum):
    NOTHING = 0
    READ_AFTER_WRITE = 1
    WRITE_AFTER_READ = 2
    WRITE_AFTER_WRITE = 3
    STATE = 4
    UNSEEN_CALL = 5
    NO_TIME = 6
    REGULAR_START = 7


class VerdictWords(IntEnum):
    ENTRIES_TO_SKIP = 0
    IS_OPEN = 1
    NEXT_SKIP = 2
    NEXT_ENTRY = 3
    VISITS = 4
    IS_SETTLED = 5
    CHECKED_ENTRIES = 6
    FINDING = 7
    EARLIER_SITE = 8
    LATER_SITE = 9
    DISTANCE = 10
    ADDRESS = 11
    REDUCES = 12
    HEAP_SITE = 13
    HEAP_INSTANCE = 14
    FRAME_ADDRESS = 15
    UNEVEN_LOW = 16
    UNEVEN_HIGH = 17
    ACCESSES_REPORTED = 18
    CALLEE_SITES = 19


def pack_sites(
    sites: list[Site],
    statics: list[tuple[int, int, int]],
    allowance_s: float,
    entry_spacing: int,
    growth: float = 0,
) -> bytes:
    """A static object is its module's index, its address and its size. The allowance grows by
    `growth` times the CPU time that the program uses outside checks."""
    counts = len(sites), len(statics), round(100 * growth)
    parts = [SITES_HEADER.pack(round(allowance_s * 1e9), entry_spacing, *counts)]
    parts += (SITE.pack(*site) for site in sites)
    parts += (STATIC_OBJECT.pack(*static) for static in statics)
    return b"".join(parts)
