"""Function bounds and exception landing pads, from the unwind tables that stripping keeps."""

import io
import struct
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from offcast.binary.elf import Elf

_OMITTED, _PC_RELATIVE, _ULEB = 0xFF, 0x10, 0x01
_FORMATS = {0: "<Q", 2: "<H", 3: "<I", 4: "<Q", 10: "<h", 11: "<i", 12: "<q"}
_USUAL_INDEX = b"\x01\x1b\x03\x3b"
_LARGEST_CALL_SITE_TABLE = 1 << 20
_ADVANCE_OPCODES = frozenset([0, 2, 3, 4, *range(0x40, 0x80)])


@dataclass(frozen=True)
class CodeRange:
    """A function, or a part of one that the compiler moved away."""

    start: int
    end: int
    exception_table: int = 0
    starts_with_frame: bool = False  # so it is jumped to from a function, and never called
    is_signal_return: bool = False

    def __contains__(self, address: int) -> bool:
        return self.start <= address < self.end


@dataclass(frozen=True)
class LandingPad:
    address: int
    covers: range


class _Reader(io.BytesIO):
    def __init__(self, elf: Elf, address: int, size: int) -> None:
        super().__init__(elf.read(address, size))
        self.address = address

    def fixed(self, layout: str) -> int:
        return int(struct.unpack(layout, self.read(struct.calcsize(layout)))[0])

    def uleb(self) -> int:
        value = shift = 0
        while True:
            byte = self.fixed("B")
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    def encoded(self, encoding: int) -> int:
        here = self.address + self.tell()
        value = self.uleb() if encoding & 15 == _ULEB else self.fixed(_FORMATS[encoding & 15])
        return value + here if value and encoding & 0x70 == _PC_RELATIVE else value


class CodeRanges:
    """Reads an entry only when it is asked for, since a program may have 100,000."""

    def __init__(self, elf: Elf) -> None:
        self._elf = elf
        self._parsed: dict[int, CodeRange | None] = {}
        self._augmentations: dict[int, dict[str, int]] = {}
        self._entries = self._read_index()
        symbols = elf.function_symbols[elf.function_symbols["size"] > 0]
        self._symbol_sizes = dict(symbols[["address", "size"]].tolist())
        self._entry_starts = sorted(self._entries)
        self._symbol_starts = sorted(self._symbol_sizes)

    @cached_property
    def starts(self) -> list[int]:
        return sorted(self._entries.keys() | self._symbol_sizes.keys())

    def at(self, address: int) -> CodeRange | None:
        for starts in self._entry_starts, self._symbol_starts:
            index = bisect_right(starts, address) - 1
            found = self._starting_at(starts[index]) if index >= 0 else None
            if found and address in found:
                return found
        return None

    def landing_pads(self, code: CodeRange) -> list[LandingPad]:
        if not code.exception_table:
            return []
        table = _Reader(self._elf, code.exception_table, 32)
        try:
            encoding = table.fixed("B")
            base = code.start if encoding == _OMITTED else table.encoded(encoding)
            if table.fixed("B") != _OMITTED:
                table.uleb()
            encoding, size = table.fixed("B"), min(table.uleb(), _LARGEST_CALL_SITE_TABLE)
            table = _Reader(self._elf, table.address + table.tell(), size)
            pads = []
            while table.tell() < size:
                start, length, pad = (table.encoded(encoding) for _ in range(3))
                table.uleb()
                if pad:
                    covered = range(code.start + start, code.start + start + length)
                    pads.append(LandingPad(base + pad, covered))
        except (struct.error, KeyError):  # another language's table
            return []
        return pads

    def _read_index(self) -> dict[int, int]:
        base = self._elf.frame_index
        head = self._elf.read(base, 12) if base else b""
        if not base or len(head) < 12 or not head.startswith(_USUAL_INDEX):
            return {}
        raw = self._elf.read(base + 12, 8 * int.from_bytes(head[8:], "little"))
        rows = np.frombuffer(raw, "<i4", len(raw) // 8 * 2).astype(np.int64) + base
        return dict(zip(rows[::2].tolist(), rows[1::2].tolist(), strict=True))

    def _starting_at(self, start: int) -> CodeRange | None:
        if start not in self._parsed:
            try:
                self._parsed[start] = (
                    self._read_entry(start)
                    if start in self._entries
                    else CodeRange(start, start + self._symbol_sizes[start])
                )
            except (struct.error, KeyError):
                self._parsed[start] = None
        return self._parsed[start]

    def _read_entry(self, start: int) -> CodeRange:
        address = self._entries[start]
        entry = _Reader(self._elf, address, 64)
        length = entry.fixed("<I")
        augmentation = self._augmentation(address + 4 - entry.fixed("<I"))
        entry.encoded(augmentation["R"])
        size, exception_table = entry.encoded(augmentation["R"] & 15), 0
        if "z" in augmentation:
            program = entry.uleb() + entry.tell()
            if augmentation.get("L", _OMITTED) != _OMITTED:
                exception_table = entry.encoded(augmentation["L"])
            entry.seek(program)
        first_opcode = entry.fixed("B") if entry.tell() < length + 4 else 0
        has_frame = first_opcode not in _ADVANCE_OPCODES
        return CodeRange(start, start + size, exception_table, has_frame, "S" in augmentation)

    def _augmentation(self, address: int) -> dict[str, int]:
        if address not in self._augmentations:
            entry = _Reader(self._elf, address + 9, 64)
            letters = entry.getvalue().partition(b"\0")[0].decode("latin-1")
            entry.seek(len(letters) + 1)
            for _ in range(4):  # two factors, the return register and the data's length
                entry.uleb()
            fields = {"R": 0}
            for letter in letters:
                fields[letter] = entry.fixed("B") if letter in "RLP" else 0
                if letter == "P":
                    entry.encoded(fields[letter])
            self._augmentations[address] = fields
        return self._augmentations[address]
