"""The sites at which traced code reports, and the loops that they belong to."""

from dataclasses import dataclass, field

from offcast.binary.carried.variables import Carried
from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.function import Function
from offcast.rewrite.trace_layout import Site


@dataclass
class SiteTable:
    sites: list[Site] = field(default_factory=list)
    # The function and the address of each; a call also has its callee's name.
    places: list[tuple[Function, int, str | None]] = field(default_factory=list)

    loops: dict[int, SourceLoop] = field(default_factory=dict)  # by the site of their entry
    # The loads that each load waits for, by its function and address.
    depths: dict[tuple[Function, int], int] = field(default_factory=dict)
    # Vector loads that may cover more than they use, by their function and address.
    doubtful_loads: set[tuple[Function, int]] = field(default_factory=set)


@dataclass
class FunctionSites:
    """One function's part of the table. The indexes are those of the plan."""

    table: SiteTable
    function: Function
    index: int
    module_index: int

    def add(self, site: Site, address: int, callee: str | None = None) -> int:
        self.table.sites.append(site._replace(function=self.index))
        self.table.places.append((self.function, address, callee))
        return len(self.table.sites) - 1


@dataclass
class WatchedLoop:
    enter: int
    exit: int
    first_word: int
    carried: list[Carried]  # of the copies that speak for the source loop, if it is checked


@dataclass
class LoopEvents:
    exits: list[WatchedLoop] = field(default_factory=list)
    entries: list[WatchedLoop] = field(default_factory=list)
    iterations: list[int] = field(default_factory=list)  # sites


def has_wide_passes(loop: SourceLoop) -> bool:
    """Whether one pass of a machine loop may run several of the source's iterations."""
    places = [place for place, _ in loop.iterations]
    is_repeated = any(len(copy.blocks.intersection(places)) > 1 for copy in loop.copies)
    return is_repeated or any(weight > 1 for _, weight in loop.iterations)
