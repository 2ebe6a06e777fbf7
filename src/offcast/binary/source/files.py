"""Reads and outlines source files, each once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from offcast.binary import names
from offcast.binary.source import c_family, fortran
from offcast.binary.source.outline import Position, Span

LARGEST_SOURCE_BYTES = 4 << 20
_COPYING_NS = 2_000_000_000  # a copied tree has its files in any order
_FIXED_FORM = {".f", ".for", ".f77", ".ftn", ".fpp"}
_FREE_FORM = {".f90", ".f95", ".f03", ".f08", ".f18"}
_C_FAMILY = {".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".h", ".hh", ".hpp", ".hxx"}
_C_FRAGMENTS = {".inl", ".ipp", ".tcc", ".tpp", ".icc"}


@dataclass(eq=False)
class SourceFile:
    lines: list[str]
    outline: Span
    last_columns: dict[int, int] = field(default_factory=dict)
    tokens: list[c_family.Token] = field(default_factory=list)  # of C and C++
    statements: list[fortran.Statement] = field(default_factory=list)  # of Fortran
    has_crlf: bool = False

    def position(self, line: int, column: int) -> Position:
        """With no column, a line that holds a loop's header and its body means the body."""
        return line, column or self.last_columns.get(line, 1)


class SourceFiles:
    """The sources of one binary. Those edited since it was built are not trusted."""

    def __init__(self, built_ns: int, has_openmp: Callable[[], bool] = lambda: True) -> None:
        self._built_ns = built_ns
        self._has_openmp = has_openmp
        self._files: dict[str, SourceFile | None] = {}
        self.edited: set[str] = set()
        self.missing: set[str] = set()

    def get(self, path: str) -> SourceFile | None:
        if path not in self._files:
            self._files[path] = None if names.is_system_source(path) else self._read(path)
        return self._files[path]

    def _read(self, path: str) -> SourceFile | None:
        file = Path(path)
        suffix = file.suffix.lower()
        if suffix not in _FIXED_FORM | _FREE_FORM | _C_FAMILY | _C_FRAGMENTS:
            return None
        try:
            status = file.stat()
            if not file.is_file() or status.st_size > LARGEST_SOURCE_BYTES:
                return None
            if status.st_mtime_ns > self._built_ns + _COPYING_NS:
                self.edited.add(path)
                return None
            with file.open(encoding="utf-8-sig", errors="replace") as opened:
                text, has_crlf = opened.read(), opened.newlines == "\r\n"
            lines = text.split("\n")
            if suffix in _FIXED_FORM | _FREE_FORM:
                reader = fortran.Scanner(text, suffix in _FIXED_FORM, self._has_openmp())
                return SourceFile(lines, reader.outline(), {}, [], reader.statements, has_crlf)
            scanner = c_family.Scanner(text, file.suffix == ".c", self._has_openmp())
            return SourceFile(
                lines, scanner.outline(), scanner.last_columns, scanner.tokens, [], has_crlf
            )
        except OSError:
            self.missing.add(path)
        except RecursionError:  # brackets that only balance after preprocessing
            pass
        return None
