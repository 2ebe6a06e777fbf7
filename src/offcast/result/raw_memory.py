"""Reads what the probe saw of the program's data. The layouts are in native/probe/objects.h and
native/addresses/visit_records.h."""

import struct
from collections.abc import Iterator
from enum import IntFlag
from pathlib import Path
from typing import NamedTuple

import numpy as np

OTHER, HEAP, STATIC, STACK = range(4)
POOLED = 32
STORE_HASHES = 256
NO_LOOP = 0xFFFFFFFF
WINDOWS = (8, 16, 32, 64, *(256 * 4**power for power in range(6)))
LANE_WINDOWS, SPREAD_WINDOWS, GRANULES = WINDOWS[:4], WINDOWS[:5], (32, 64, 128)
VISIT = struct.Struct("<2I4Q6I10Q")
TALLY = struct.Struct("<Q2I2Q2I2Q6Q9Q")
STREAM = struct.Struct("<Q2I2Q2I2Q2q7Q12Q")
FOOTPRINT = struct.Struct("<Q2I2QQ60Q")
SPREAD = struct.Struct("<11Q")
OBJECT = np.dtype(
    [("origin", "<u8"), ("kind", "<u4"), ("instance", "<u4"), ("low", "<u8"), ("high", "<u8")]
)


class RawObject(NamedTuple):
    origin: int
    kind: int
    instance: int
    low: int
    high: int


class Saw(IntFlag):
    OWN_CODE = 1
    EVERYTHING = 2
    COVERAGE = 4
    UNSEEN_CALL = 8


class Span(NamedTuple):
    low: int
    high: int
    total_bytes: int

    @property
    def extent(self) -> int:
        return max(0, self.high - self.low)


class Tally(NamedTuple):
    object: RawObject
    gap: int  # 0 for all of the visit, or else for its own code between two inner loops
    times: int
    first_at: int
    blocks: int
    read: Span
    written: Span
    coverage: tuple[int, ...]  # bytes read, written and updated; granules read; granules written

    @property
    def low(self) -> int:
        return min(self.read.low, self.written.low)

    @property
    def high(self) -> int:
        return max(self.read.high, self.written.high)


class RawStream(NamedTuple):
    object: RawObject
    site: int
    loop: int
    address: int
    executions: int
    stride: int
    trip_stride: int
    pairs: int
    even_pairs: int
    rising_pairs: int
    distance: int
    stores: int
    hottest_stores: int  # at the addresses of one of STORE_HASHES
    lane_weight: int
    lane_granules: tuple[int, ...]  # by window, then by granule


class RawFootprint(NamedTuple):
    object: RawObject
    address: int
    granules: tuple[int, ...]  # by window, then read and written, then by granule


class RawSpread(NamedTuple):
    loop: int
    trips: tuple[int, ...]
    waited_trips: tuple[int, ...]


class Visit(NamedTuple):
    """A sampled entry of a loop, or a thread's code outside all loops."""

    process: str
    area: int
    loop: int
    node: int
    entry: int
    began_at: int
    iterations: int
    stack_pointer: int
    saw: Saw
    passes: int
    window_weights: tuple[int, ...]
    tallies: list[Tally]
    streams: list[RawStream]
    footprints: list[RawFootprint]
    spreads: list[RawSpread]


def read_visits(path: Path) -> Iterator[Visit]:
    data = path.read_bytes()
    process, _, area = path.stem.partition("-")
    offset, end = 8, min(int.from_bytes(data[:8], "little"), len(data))
    while offset < end:
        header = VISIT.unpack_from(data, offset)
        offset += VISIT.size
        parts = []
        for record, count in zip((TALLY, STREAM, FOOTPRINT, SPREAD), header[7:11], strict=True):
            parts.append(record.iter_unpack(data[offset : offset + record.size * count]))
            offset += record.size * count
        yield Visit._make(
            (
                process,
                int(area, 16),
                *header[:6],
                Saw(header[6]),
                header[11],
                header[12:],
                [
                    Tally._make(
                        (RawObject(*t[:5]), *t[5:9], Span(*t[9:12]), Span(*t[12:15]), t[15:])
                    )
                    for t in parts[0]
                ],
                [RawStream._make((RawObject(*s[:5]), *s[5:18], s[18:])) for s in parts[1]],
                [RawFootprint(RawObject(*f[:5]), f[5], f[6:]) for f in parts[2]],
                [RawSpread(s[0], s[1:6], s[6:]) for s in parts[3]],
            )
        )
