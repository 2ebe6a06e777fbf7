"""Chooses the parts of a program that run on the device, and the order in which to port them."""

from collections.abc import Callable, Collection, Iterable, Mapping

from offcast.model.transfers import DataFlow

# Each loop further out is one more that must be free of dependences, so it has to pay for that.
_PARENT_MUST_GAIN = 1.1
_MOST_SWEEPS = 3
_NEGLIGIBLE_S = 1e-9
# The share of the remaining time that a step of one part, and of several, must save.
_LEAST_STEP, _LEAST_GROUP_STEP = 0.05, 0.25

# The seconds that an object's copies take, with these parts on the device.
CopyTime = Callable[[int, Collection[int]], float]


class Placement:
    """A set of parts, none inside another, and how much they change the program's time."""

    def __init__(self, flow: DataFlow, gains: Mapping[int, float], copy_time: CopyTime) -> None:
        """`gains` are those of the parts that could move, if their data were there already."""
        self._flow, self._gains, self._copy_time = flow, gains, copy_time
        self.parts: set[int] = set()
        self._copy_s: dict[int, float] = {}
        self.saving_s = 0.0

    def copy_s_of(self, parts: Iterable[int]) -> float:
        objects = {number for part in parts for number in self._flow.objects_of[part]}
        return sum(self._copy_s.get(number, 0) for number in objects)

    def change(
        self,
        added: Collection[int] = (),
        removed: Collection[int] = (),
        only_if_better: bool = True,
    ) -> bool:
        parts = self.parts.difference(removed).union(added)
        objects = {n for part in (*added, *removed) for n in self._flow.objects_of[part]}
        gain = sum(self._gains[part] for part in added) - sum(self._gains[part] for part in removed)
        before_s = sum(self._copy_s.get(number, 0) for number in objects)
        if only_if_better and gain + before_s <= _NEGLIGIBLE_S:
            return False
        copy_s = {number: self._copy_time(number, parts) for number in objects}
        gain += before_s - sum(copy_s.values())
        if only_if_better and gain <= _NEGLIGIBLE_S:
            return False
        self.parts = parts
        self._copy_s.update(copy_s)
        self.saving_s += gain
        return True


def _sharing_groups(flow: DataFlow, parts: Iterable[int]) -> list[set[int]]:
    left, groups = set(parts), []
    while left:
        group, objects = [min(left)], set[int]()
        left.remove(group[0])
        for part in group:
            for number in flow.objects_of[part] - objects:
                objects.add(number)
                group += flow.users[number] & left
                left -= flow.users[number]
        groups.append(set(group))
    return groups


def _by_kernels(
    flow: DataFlow, gains: Mapping[int, float], baselines: list[float]
) -> tuple[list[list[int]], list[int]]:
    """The best set of parts inside each part, and in the whole program, by their kernels alone."""
    inside: list[list[int]] = [[] for _ in flow.parents]
    outermost: list[int] = []
    for part in reversed(range(len(flow.parents))):
        best, parent = inside[part], flow.parents[part]
        if part in gains:
            left_s = baselines[part] - sum(gains[inner] for inner in best)
            if not best or _PARENT_MUST_GAIN * (baselines[part] - gains[part]) < left_s:
                best = [part]
        (outermost if parent is None else inside[parent]).extend(best)
    return inside, outermost


class _Search:
    """Starts with all that could move, since parts that share data may pay only together."""

    def __init__(
        self,
        flow: DataFlow,
        gains: Mapping[int, float],
        baselines: list[float],
        copy_time: CopyTime,
    ) -> None:
        self._flow, self._gains = flow, gains
        self.placement = Placement(flow, gains, copy_time)
        self._inside, self._outermost = _by_kernels(flow, gains, baselines)

    def run(self) -> set[int]:
        self.placement.change(self._outermost, only_if_better=False)
        for _ in range(_MOST_SWEEPS):
            if not self._remove_what_does_not_pay() | self._add_what_pays():
                break
        return self.placement.parts

    def _remove_what_does_not_pay(self) -> bool:
        placement, flow, changed = self.placement, self._flow, False
        for part in sorted(placement.parts, key=self._gains.__getitem__):
            inside = self._inside[part]
            changed |= placement.change(removed=[part]) or bool(
                inside and placement.change(inside, [part])
            )
        for users in list(flow.users.values()):
            changed |= len(users & placement.parts) > 1 and placement.change(
                removed=users & placement.parts
            )
        for group in _sharing_groups(flow, placement.parts):
            changed |= placement.change(removed=group)
        return changed

    def _add_what_pays(self) -> bool:
        placement, flow, changed = self.placement, self._flow, False
        for part in sorted(self._gains, key=lambda part: -self._gains[part]):
            if placement.parts.isdisjoint([part, *flow.ancestors(part)]):
                inside = (
                    [p for p in placement.parts if part in flow.ancestors(p)]
                    if self._inside[part]
                    else []
                )
                # For its kernel alone, an outer loop has had its chance.
                may_pay = not inside or placement.copy_s_of(inside) > 0
                changed |= may_pay and placement.change([part], inside)
        return changed


def _most_to_spare(
    flow: DataFlow, gains: Mapping[int, float], baselines: list[float], copy_time: CopyTime
) -> float:
    """A part that loses time can only spare the copies of those that gain. It cannot be worth more
    than those take, nor more than is gained."""
    gaining = {part: gain for part, gain in gains.items() if gain > 0}
    parts = _by_kernels(flow, gaining, baselines)[1]
    objects = {number for part in parts for number in flow.objects_of[part]}
    return min(sum(gaining.values()), sum(copy_time(number, parts) for number in objects))


def best_parts(
    flow: DataFlow, gains: Mapping[int, float], baselines: list[float], copy_time: CopyTime
) -> set[int]:
    least = -_most_to_spare(flow, gains, baselines, copy_time)
    hopeful = {part: gain for part, gain in gains.items() if gain >= least}
    return _Search(flow, hopeful, baselines, copy_time).run()


def with_enforced(
    flow: DataFlow, chosen: set[int], gains: Mapping[int, float], baselines: list[float]
) -> set[int]:
    """Adds each nest of `gains`, at its best level, whatever that costs."""
    parts = chosen.union(_by_kernels(flow, gains, baselines)[1])
    return {part for part in parts if parts.isdisjoint(flow.ancestors(part))}


def porting_order(
    flow: DataFlow,
    gains: Mapping[int, float],
    chosen: set[int],
    copy_time: CopyTime,
    baseline_s: float,
) -> list[tuple[list[int], float]]:
    """Steps, each with the time saved after it. A step grows along shared data until it pays
    enough to be measured, and the last takes what is left."""
    alone = {
        part: gains[part] - sum(copy_time(number, {part}) for number in flow.objects_of[part])
        for part in chosen
    }
    placement, left, resident = Placement(flow, gains, copy_time), set(chosen), set[int]()
    steps: list[tuple[list[int], float]] = []
    step: list[int] = []

    def closeness(part: int) -> tuple[float, float]:
        objects = flow.objects_of[part]
        return len(objects & resident) / (len(objects) or 1), gains[part]

    while left:
        part = max(left, key=closeness if step else lambda p: (max(0, alone[p]), gains[p]))
        left.remove(part)
        step.append(part)
        resident |= flow.objects_of[part]
        placement.change([part], only_if_better=False)
        saved_s = steps[-1][1] if steps else 0
        least = _LEAST_STEP if len(step) == 1 else _LEAST_GROUP_STEP
        if placement.saving_s - saved_s > least * (baseline_s - saved_s):
            steps.append((step, placement.saving_s))
            step = []
    if step and steps and placement.saving_s > steps[-1][1]:
        steps.append((step, placement.saving_s))
    elif step:
        steps[-1:] = [((steps[-1][0] if steps else []) + step, placement.saving_s)]
    return steps
