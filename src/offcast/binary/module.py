"""An executable or shared library, analysed one function at a time as they are needed."""

from functools import cache, cached_property

from offcast.binary import names
from offcast.binary.debug_info import DebugInfo
from offcast.binary.elf import Elf, UnreadableElfError
from offcast.binary.fold.code import FunctionCode
from offcast.binary.fold.origins import Origins
from offcast.binary.frames import CodeRange, CodeRanges
from offcast.binary.function import Function
from offcast.binary.loops import LoopForest
from offcast.binary.source.files import SourceFiles
from offcast.binary.x86.classify import classify
from offcast.binary.x86.decode import CodeReader


class Module:
    def __init__(self, path: str) -> None:
        self.path = path
        self.elf = Elf(path)
        self.ranges = CodeRanges(self.elf)
        self.reader = CodeReader(self.elf, self.ranges)
        self.debug = DebugInfo(self.elf)
        self.sources = SourceFiles(
            self.elf.file_id.modified_ns,
            cache(lambda: names.mentions_openmp_runtime(self.elf.symbol_names())),
        )
        self.is_runtime = names.is_runtime_library(path)
        self._owners: dict[CodeRange, CodeRange | None] = {}
        self._functions: dict[CodeRange, Function] = {}

    @property
    def is_executable(self) -> bool:
        return self.elf.has_interpreter

    @cached_property
    def imported_names(self) -> set[str]:
        return set(self.elf.imports.values())

    def function_range(self, address: int) -> CodeRange | None:
        """The main part of the function that holds `address`."""
        code = self.ranges.at(address)
        if code is None or self.is_runtime:
            return code
        if code not in self._owners:
            self._owners[code] = (
                None if self.reader.is_stub(code.start) else self.reader.owner(code)
            )
        return self._owners[code]

    def function(self, code: CodeRange) -> Function:
        if code not in self._functions:
            graph = self.reader.flow_graph(code)
            origins = Origins(graph, self.debug, self.sources)
            facts = FunctionCode(graph, LoopForest(graph), classify(self.elf, graph), origins)
            self._functions[code] = Function(self.path, self.elf.symbol_name(code.start), facts)
        return self._functions[code]


class Modules:
    """Opens each file once, for all the steps of a collection."""

    def __init__(self) -> None:
        self._opened: dict[str, Module | None] = {}

    def get(self, path: str) -> Module | None:
        """None for generated code and for a file that has gone."""
        if path not in self._opened:
            try:
                self._opened[path] = Module(path)
            except UnreadableElfError:
                self._opened[path] = None
        return self._opened[path]

    def withhold(self, paths: list[str]) -> None:
        """These files are no longer the ones that ran."""
        self._opened |= dict.fromkeys(paths)

    @property
    def opened(self) -> list[Module]:
        return [module for module in self._opened.values() if module]
