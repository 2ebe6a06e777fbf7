"""The iterations that the source's bounds give a loop, once the sizes in them are known."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from offcast.binary.fold.source_loop import SourceLoop
from offcast.binary.source.bounds import Bounds, Linear, Symbol
from offcast.binary.source.outline import Kind

_MOST_POINTS = 1 << 22


class Size(NamedTuple):
    """A symbol that has one value wherever it appears in `scope`."""

    scope: Hashable
    symbol: Symbol


class Trips(NamedTuple):
    total: int  # for one entry of the space's root
    least: int
    most: int


class _Level(NamedTuple):
    bounds: Bounds
    sizes: dict[str, Size]  # its other terms are indexes of the levels around it


@dataclass
class Space:
    """A loop, within as much of its nest as its bounds depend on."""

    root: SourceLoop
    levels: list[_Level]  # outermost first
    _known: dict[tuple[int, ...], Trips | None] = field(default_factory=dict)

    @property
    def sizes(self) -> list[Size]:
        return list(dict.fromkeys(s for level in self.levels for s in level.sizes.values()))

    def size_for(self, trips: int) -> int | None:
        """The value of its only size that gives a rectangular loop this many iterations."""
        bounds = self.levels[0].bounds
        slopes = [slope for name, slope in bounds.distance.items() if name]
        if len(self.levels) > 1 or len(slopes) != 1 or abs(bounds.step) != 1:
            return None
        value, rest = divmod((trips - 1) * bounds.step - bounds.distance.get("", 0), slopes[0])
        return None if rest else value

    def trips(self, values: Mapping[Size, int]) -> Trips | None:
        if any(size not in values for size in self.sizes):
            return None
        key = tuple(values[size] for size in self.sizes)
        if key not in self._known:
            self._known[key] = self._enumerate(values)
        return self._known[key]

    def _enumerate(self, values: Mapping[Size, int]) -> Trips | None:
        indexes: dict[str, NDArray[np.int64]] = {"": np.ones(1, np.int64)}
        for level in self.levels:
            bounds = level.bounds
            terms = indexes | {name: indexes[""] * values[s] for name, s in level.sizes.items()}
            trips = np.maximum(0, _evaluate(bounds.distance, terms) // bounds.step + 1)
            if level is self.levels[-1]:
                break
            if not 0 < trips.sum() <= _MOST_POINTS:
                return None
            steps = np.arange(trips.sum()) - np.repeat(trips.cumsum() - trips, trips)
            indexes = {name: np.repeat(index, trips) for name, index in indexes.items()}
            first = np.repeat(_evaluate(bounds.first, terms), trips)
            indexes[bounds.index] = first + steps * bounds.step
        return Trips(int(trips.sum()), int(trips.min()), int(trips.max()))


def _evaluate(value: Linear, terms: dict[str, NDArray[np.int64]]) -> NDArray[np.int64]:
    return sum((factor * terms[name] for name, factor in value.items()), 0 * terms[""])


def _indexes_around(loop: SourceLoop) -> set[str]:
    callers = loop.sites[-1].callers
    around = (site.statement.bounds for site in loop.sites[:-1] if site.callers == callers)
    return {bounds.index for bounds in around if bounds}


def space_of(loop: SourceLoop) -> Space | None:
    """None unless the bounds are linear in sizes, and in indexes that always take every value."""
    levels: list[_Level] = []
    needed: set[str] = set()
    current = loop
    while (site := current.site) and (bounds := site.statement.bounds):
        if site.statement.leaves_early or current.is_work_shared:
            return None
        indexes, sizes = _indexes_around(current), {}
        needed.discard(bounds.index)
        for name in (bounds.distance | (bounds.first if levels else {})).keys() - {""}:
            symbol = bounds.symbols.get(name)
            if name in indexes:
                needed.add(name)
            elif symbol is None or indexes.intersection(re.findall(r"\w+", name)):
                return None
            elif symbol.default is None:
                sizes[name] = Size((site.callers, site.statement.enclosing(Kind.FUNCTION)), symbol)
            else:
                sizes[name] = Size(site.frame.file, symbol)
        levels.insert(0, _Level(bounds, sizes))
        if not needed:
            return Space(current, levels)
        if not (current.parent and current.follows_parent):
            return None
        current = current.parent
    return None
