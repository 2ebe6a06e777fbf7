"""Maps addresses to source positions, through inlined calls."""

import os.path
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Any, NamedTuple

from elftools.common.exceptions import DWARFError, ELFError

from offcast.binary.debug_entries import At, Entry, Sections, Unit
from offcast.binary.elf import Elf, FileId
from offcast.binary.line_table import LineRow, run_line_program

# Larger line programs take seconds to run; without them only the columns are lost.
_LARGEST_LINE_PROGRAM = 4_000_000
MALFORMED = (
    DWARFError,
    ELFError,
    AssertionError,
    ArithmeticError,
    LookupError,
    NotImplementedError,
    RecursionError,
)


class Frame(NamedTuple):
    symbol: str
    file: str
    line: int
    column: int  # 0 if unknown
    fortran: bool


class DebugInfo:
    def __init__(self, elf: Elf) -> None:
        self._elf = elf
        self._base = min((segment.address for segment in elf.segments), default=0)
        self._rows: dict[int, list[LineRow]] = {}
        self._paths: dict[str, str] = {}
        self._units: dict[int, Unit] = {}

    @property
    def is_present(self) -> bool:
        return self._symbols is not None

    def frames(self, address: int, row: LineRow | None = None) -> tuple[Frame, ...]:
        """Outermost first, and empty where the compiler gave no line."""
        found = self._symbols.lookup(address - self._base) if self._symbols else []
        if not found or not found[0].line or not found[0].full_path:
            return ()
        column = row.column if row and row.line == found[0].line else 0
        return tuple(
            Frame(
                place.symbol,
                self._path(place.full_path or ""),
                place.line,
                column if place is found[0] else 0,
                self._path(place.full_path or "").rpartition(".")[2].lower().startswith("f"),
            )
            for place in reversed(found)
        )

    def rows(self, start: int, end: int) -> list[LineRow]:
        """The line table of some code. Of rows that share an address, the last describes it."""
        try:
            unit = self._unit_at(start) if self.is_present else None
            if unit is None:
                return []
            if unit not in self._rows:
                self._rows[unit] = self._read_rows(unit)
        except MALFORMED:
            return []
        rows = self._rows[unit]
        return rows[bisect_left(rows, (start,)) : bisect_left(rows, (end,))]

    def function_entry(self, address: int) -> Entry | None:
        """Reading from the entry may raise one of `MALFORMED`, as may this."""
        unit = self._unit_at(address) if self.is_present else None
        return None if unit is None else self._unit(unit).function_at(address)

    def built_in(self, address: int) -> str | None:
        """The working directory of the compiler that made the code there."""
        try:
            unit = self._unit_at(address) if self.is_present else None
            found = None if unit is None else self._unit(unit).root.get(At.WORKING_DIRECTORY)
        except MALFORMED:
            return None
        return self._path(found) if isinstance(found, str) else None

    def compiled_files(self) -> list[str]:
        """The file that each unit was compiled from. One with no code may still declare data."""
        try:
            units = self._dwarf.iter_CUs() if self.is_present else []
            roots = [self._unit(unit.cu_offset).root for unit in units]
            names = [(root.get(At.WORKING_DIRECTORY), root.get(At.NAME)) for root in roots]
        except MALFORMED:
            return []
        paths = (os.path.join(folder or "", name) for folder, name in names if name)  # noqa: PTH118
        return sorted(set(map(self._path, paths)))

    def with_call_columns(self, frames: tuple[Frame, ...], address: int) -> tuple[Frame, ...]:
        """Adds the columns of the inlined calls, which take longer to find."""
        calls = self._inlined_calls(address) if len(frames) > 1 else []
        if [line for line, _ in calls] != [frame.line for frame in frames[:-1]]:
            return frames
        outer = (f._replace(column=column) for f, (_, column) in zip(frames, calls, strict=False))
        return *outer, frames[-1]

    def _inlined_calls(self, address: int) -> list[tuple[int, int]]:
        """The line and column of each, outermost first."""
        try:
            function = self.function_entry(address)
            return [
                (call.get(At.CALL_LINE), call.get(At.CALL_COLUMN) or 0)
                for call in (function.inlined_calls_at(address) if function else [])
            ]
        except MALFORMED:
            return []

    def _unit(self, offset: int) -> Unit:
        if offset not in self._units:
            self._units[offset] = Unit(self._sections, offset, self._unit_holding)
        return self._units[offset]

    def _unit_holding(self, entry: int) -> Unit:
        return self._unit(self._dwarf.get_CU_containing(entry).cu_offset)

    @cached_property
    def _sections(self) -> Sections:
        found = (getattr(self._dwarf, f"debug_{name}_sec") for name in Sections._fields)
        return Sections(*(section.stream.getvalue() if section else b"" for section in found))

    def _path(self, path: str) -> str:
        if path not in self._paths:
            self._paths[path] = os.path.normpath(path) if path else ""
        return self._paths[path]

    @cached_property
    def _symbols(self) -> Any:
        file = self._elf.debug_file
        if not file.has_debug_info:
            return None
        from symbolic.debuginfo import Archive
        from symbolic.exceptions import SymbolicError

        try:
            if FileId.of(file.path) != file.file_id:
                return None  # it has been rebuilt, and its lines are of other code
            archive = Archive.open(os.fsencode(file.path))
            return next(archive.iter_objects()).make_symcache()
        except (SymbolicError, OSError):
            return None

    @cached_property
    def _dwarf(self) -> Any:
        parsed = self._elf.debug_file.parsed
        return parsed.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)

    @cached_property
    def _listed_units(self) -> list[tuple[int, int, int]]:
        table = self._dwarf.get_aranges()
        entries = table.entries if table else []
        return sorted((e.begin_addr, e.begin_addr + e.length, e.info_offset) for e in entries)

    @cached_property
    def _unlisted_units(self) -> list[tuple[int, int, int]]:
        """Clang writes no address table, so its units are asked one by one."""
        listed = {unit for _, _, unit in self._listed_units}
        return sorted(
            (low, high, unit.cu_offset)
            for unit in self._dwarf.iter_CUs()
            if unit.cu_offset not in listed
            for low, high in self._extent(unit)
        )

    def _extent(self, unit: Any) -> list[tuple[int, int]]:
        attributes = unit.get_top_DIE().attributes
        low = attributes["DW_AT_low_pc"].value if "DW_AT_low_pc" in attributes else 0
        if high := attributes.get("DW_AT_high_pc"):
            return [(low, high.value + (0 if high.form.startswith("DW_FORM_addr") else low))]
        extent = []
        if ranges := attributes.get("DW_AT_ranges"):
            for entry in self._dwarf.range_lists().get_range_list_at_offset(ranges.value, unit):
                if hasattr(entry, "base_address"):
                    low = entry.base_address
                else:
                    base = 0 if entry.is_absolute else low
                    extent.append((base + entry.begin_offset, base + entry.end_offset))
        return extent

    def _unit_at(self, address: int) -> int | None:
        for name in "_listed_units", "_unlisted_units":
            units: list[tuple[int, int, int]] = getattr(self, name)
            index = bisect_right(units, (address + 1,)) - 1
            if index >= 0 and address < units[index][1]:
                return units[index][2]
        return None

    def _read_rows(self, unit: int) -> list[LineRow]:
        program = self._dwarf.line_program_for_CU(self._dwarf.get_CU_at(unit))
        if program is None or program["unit_length"] > _LARGEST_LINE_PROGRAM:
            return []
        program.stream.seek(program.program_start_offset)
        code = program.stream.read(program.program_end_offset - program.program_start_offset)
        return run_line_program(program.header, code)
