"""Finds the iterations that run in straight-line code before or after a machine loop."""

from collections import Counter
from itertools import pairwise

from offcast.binary.fold.code import MEASURES, FunctionCode, Selector
from offcast.binary.loops import MachineLoop


class Remainders:
    def __init__(self, code: FunctionCode, blocks: list[int], selects: Selector) -> None:
        """`blocks` lie beside the loop's copies, in flow order."""
        self._code = code
        self._selects = selects
        amounts = ((block, code.amounts([block], selects)) for block in blocks)
        self._amounts = {block: amount for block, amount in amounts if amount}

    def scalar_body(self) -> Counter[str] | None:
        """One iteration's work, where a chain of blocks runs the last few one at a time."""
        shapes = Counter(
            tuple(sorted((m, n) for m, n in amounts.items() if m not in ("loads", "multiplies")))
            for block, amounts in self._amounts.items()
            if not self._code.is_packed([block], self._selects)
        )
        if not shapes or len({shape for shape in shapes if shape}) != 1:
            return None
        shape, count = max(shapes.items(), key=lambda item: len(item[0]))
        return Counter(dict(shape)) if count > 1 else None

    def weights(self, copy: MachineLoop, width: int, strict: bool) -> dict[int, int]:
        """The iterations that each block runs, measured against one pass of `copy`.

        Unless the loop needs a remainder, a block counts only if it does all that a pass does:
        most code beside a loop was merely hoisted or sunk out of it."""
        per_pass = self._code.amounts(copy.spine, lambda _: True)
        measures = [m for m in MEASURES if per_pass[m]]
        by_measure = {
            m: {b: w for b, a in self._amounts.items() if (w := a[m] * width // per_pass[m])}
            for m in measures
        }
        decisive = [m for m in measures if m not in ("loads", "multiplies")]
        if not {"calls", "stores"} & set(decisive):
            decisive = [m for m in measures if m != "multiplies"] or measures
        whole = {
            b: w
            for b in self._amounts
            if (w := min((by_measure[m].get(b, 0) for m in decisive), default=0))
        }
        if strict or not decisive:
            branches = self._code.amounts(copy.blocks, lambda _: True) != per_pass
            return whole if len(measures) > 1 and not branches else {}

        forest = self._code.forest
        after = forest.reachable([copy.header], copy.parent, forward=True)
        peeled = {b: w for b, w in whole.items() if b not in after and len(measures) > 1}
        following = {m: {b: w for b, w in by_measure[m].items() if b in after} for m in measures}
        if all(self._is_chain(following[m]) for m in decisive):
            # Sunk stores and horizontal sums add to one measure, and never to all.
            best = min((following[m] for m in decisive), key=lambda found: sum(found.values()))
            if best or len(self._amounts.keys() & after) < 3:
                return peeled | best
        # The body branches, so only what precedes the branch is done by every iteration.
        chains = [
            following[m]
            for m in reversed(measures)
            if following[m] and self._is_chain(following[m])
        ]
        return peeled | (following.get("loads") or chains[0] if chains else {})

    def _is_chain(self, weights: dict[int, int]) -> bool:
        """Whether each single iteration's block can only run after the one before."""
        single = [block for block, weight in weights.items() if weight == 1]
        return all(self._code.forest.dominates(a, b) for a, b in pairwise(single))
