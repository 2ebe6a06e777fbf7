"""An ELF file's bytes, symbols and relocations."""

import contextlib
import mmap
import os
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from numpy.typing import NDArray

from offcast.binary import names
from offcast.binary.debug_file import debug_file_places
from offcast.errors import OffcastError

# Read in bulk: pyelftools takes seconds over a large program's symbols and relocations.
_SYMBOL = np.dtype(
    [("name", "<u4"), ("info", "u1"), ("other", "u1"), ("section", "<u2")]
    + [(field, "<i8") for field in ("address", "size")]
)
_RELOCATION = np.dtype([("offset", "<i8"), ("type", "<u4"), ("symbol", "<u4"), ("addend", "<i8")])
_OBJECT, _FUNCTION = 1, 2
_GLOB_DAT, _JUMP_SLOT, _RELATIVE = 6, 7, 8
_EXECUTABLE, _WRITABLE = 1, 2
_NOTE_HEADER_BYTES = 16


class UnreadableElfError(OffcastError):
    """The file is missing, or is not a 64-bit x86 ELF file."""


@dataclass(frozen=True)
class Segment:
    address: int
    offset: int
    file_size: int
    memory_size: int
    executable: bool
    writable: bool


class FileId(NamedTuple):
    """Tells a file from a rebuilt one, under any of its names."""

    inode: int
    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: str) -> "FileId":
        status = Path(path).stat()
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)


class Elf:
    def __init__(self, path: str) -> None:
        self.path = path
        try:
            with Path(path).open("rb") as file:
                self.data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self.file_id = FileId.of(path)
            self.parsed = ELFFile(self.data)
            machine = self.parsed["e_machine"], self.parsed.elfclass
            headers = [segment.header for segment in self.parsed.iter_segments()]
            self.sections = {
                section.name: section.header for section in self.parsed.iter_sections()
            }
        except (OSError, ValueError, OverflowError, ELFError) as error:
            raise UnreadableElfError(f"cannot read {path} as an ELF file: {error}") from error
        if machine != ("EM_X86_64", 64):
            raise UnreadableElfError(f"{path} is not a 64-bit x86 program")
        self.segments = [
            Segment(
                header.p_vaddr,
                header.p_offset,
                header.p_filesz,
                header.p_memsz,
                bool(header.p_flags & _EXECUTABLE),
                bool(header.p_flags & _WRITABLE),
            )
            for header in headers
            if header.p_type == "PT_LOAD"
        ]
        addresses = {header.p_type: header.p_vaddr for header in headers}
        self.has_interpreter = "PT_INTERP" in addresses
        self.frame_index: int | None = addresses.get("PT_GNU_EH_FRAME")

    @cached_property
    def debug_file(self) -> "Elf":
        """The file that has its symbols and debug information: itself, unless they were split off.
        Those of the C library and its like would take long to read, and are never wanted."""
        if self.has_debug_info or names.is_runtime_library(self.path):
            return self
        link = self.section_bytes(".gnu_debuglink")  # a name, and a checksum in its last four bytes
        name = os.fsdecode(link.partition(b"\0")[0])
        for place in debug_file_places(Path(self.path), self._build_id, name):
            with contextlib.suppress(UnreadableElfError):
                other = Elf(str(place))
                if other.has_debug_info and (
                    other._build_id == self._build_id
                    if self._build_id
                    else zlib.crc32(other.data).to_bytes(4, "little") == link[-4:]
                ):
                    return other
        return self

    @property
    def has_debug_info(self) -> bool:
        return bool({".debug_info", ".zdebug_info"} & self.sections.keys())

    @cached_property
    def _build_id(self) -> bytes:
        return self.section_bytes(".note.gnu.build-id")[_NOTE_HEADER_BYTES:]

    def read(self, address: int, size: int) -> bytes:
        """Up to `size` bytes: fewer at the end of a segment, and none outside one."""
        for segment in self.segments:
            start = address - segment.address
            if 0 <= start < segment.file_size:
                end = min(start + size, segment.file_size)
                return self.data[segment.offset + start : segment.offset + end]
        return b""

    def is_writable(self, address: int) -> bool:
        return any(s.writable and 0 <= address - s.address < s.memory_size for s in self.segments)

    def is_variable_array(self, address: int) -> bool:
        """Whether static data is more than a constant, a scalar or a linker's table entry."""
        if not self.is_writable(address):
            return False
        found = self._object_at(address)
        return found is not None and bool(found["size"] > 8)

    def object_name(self, address: int) -> str | None:
        found = self._object_at(address)
        return None if found is None else self._symbol_text(int(found["name"]))

    def object_names(self) -> list[str]:
        return [self._symbol_text(name) for name in self.object_symbols["name"].tolist()]

    def _object_at(self, address: int) -> Any:
        objects = self.object_symbols
        index = int(np.searchsorted(objects["address"], address, side="right")) - 1
        is_inside = index >= 0 and address < objects["address"][index] + objects["size"][index]
        return objects[index] if is_inside else None

    def section_at(self, address: int) -> str:
        for name, header in self.sections.items():
            if header.sh_addr and 0 <= address - header.sh_addr < header.sh_size:
                return str(name)
        return ""

    def symbol_name(self, address: int) -> str | None:
        """The name of the function that starts at `address`."""
        functions = self.function_symbols
        index = int(np.searchsorted(functions["address"], address))
        if index == len(functions) or functions["address"][index] != address:
            return None
        return self._symbol_text(int(functions["name"][index]))

    @cached_property
    def function_symbols(self) -> NDArray[Any]:
        return self._defined_symbols(_FUNCTION)

    @cached_property
    def imports(self) -> dict[int, str]:
        """The symbol that the loader puts in each slot of the global offset table."""
        relocations = self._relocations
        slots = relocations[np.isin(relocations["type"], (_GLOB_DAT, _JUMP_SLOT))]
        texts = self._table(".dynsym", _SYMBOL)["name"]
        return {
            offset: self._string(".dynstr", int(texts[symbol]))
            for offset, _, symbol, _ in slots.tolist()
            if symbol < len(texts)
        }

    def pointers(self, address: int, count: int) -> list[int]:
        """A table of pointers into this file, as the loader will relocate it."""
        raw = self.read(address, 8 * count)
        values: list[int] = np.frombuffer(raw, "<i8", len(raw) // 8).tolist()
        relative = self._relative_relocations
        first, last = np.searchsorted(relative["offset"], (address, address + 8 * len(values)))
        for offset, _, _, addend in relative[first:last].tolist():
            values[(offset - address) // 8] = addend
        return values

    @cached_property
    def object_symbols(self) -> NDArray[Any]:
        return self._defined_symbols(_OBJECT)

    @cached_property
    def _symbol_table(self) -> tuple["Elf", str, str]:
        file = self if ".symtab" in self.sections else self.debug_file
        if ".symtab" in file.sections:
            return file, ".symtab", ".strtab"
        return self, ".dynsym", ".dynstr"

    def symbol_names(self) -> bytes:
        """Those that it defines and those that it imports, run together."""
        file, _, strings = self._symbol_table
        return self.section_bytes(".dynstr") + file.section_bytes(strings)

    def _symbol_text(self, offset: int) -> str:
        file, _, strings = self._symbol_table
        return file._string(strings, offset)

    @cached_property
    def _relocations(self) -> NDArray[Any]:
        return np.concatenate([self._table(n, _RELOCATION) for n in (".rela.dyn", ".rela.plt")])

    @cached_property
    def _relative_relocations(self) -> NDArray[Any]:
        relative = self._relocations[self._relocations["type"] == _RELATIVE]
        return np.take(relative, np.argsort(relative["offset"]))

    def _defined_symbols(self, kind: int) -> NDArray[Any]:
        file, section, _ = self._symbol_table
        symbols = file._table(section, _SYMBOL)
        chosen = symbols[(symbols["info"] & 15 == kind) & (symbols["section"] != 0)]
        # Among aliases, the global name comes first.
        return np.take(chosen, np.lexsort((chosen["info"] >> 4 != 1, chosen["address"])))

    def section_bytes(self, section: str) -> bytes:
        header = self.sections.get(section)
        return self.data[header.sh_offset : header.sh_offset + header.sh_size] if header else b""

    def _table(self, section: str, row: np.dtype[Any]) -> NDArray[Any]:
        raw = self.section_bytes(section)
        return np.frombuffer(raw, row, len(raw) // row.itemsize)

    def _string(self, section: str, offset: int) -> str:
        if section not in self.sections:
            return ""
        start = self.sections[section].sh_offset + offset
        return os.fsdecode(self.data[start : self.data.find(b"\0", start)])
