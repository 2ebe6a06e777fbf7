"""What the user lets a forecast assume, and so which loops may be a kernel's parallel loop."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from msgspec.structs import replace

from offcast.analysis.selection import Selection, naming
from offcast.result.dependence import Dependence, Line
from offcast.result.profile import Profile, Region

Copying = Literal["needed", "each-region", "each-launch", "none"]
_VERBS = {
    "read-after-write": ("reads", "wrote"),
    "write-after-read": ("writes", "read"),
    "write-after-write": ("writes", "wrote"),
}


@dataclass(frozen=True)
class Assumptions:
    unknown_is_parallel: bool = False
    parallel_loops: tuple[str, ...] = ()
    serial_loops: tuple[str, ...] = ()
    unknown_is_serial: bool = False  # even at low accuracy
    openmp_is_parallel: bool = False  # where nothing was checked, a directive is the only evidence
    selection: Selection = field(default_factory=Selection)
    copying: Copying = "needed"
    pays_one_launch: bool = False

    def is_serial(self, region: Region) -> bool:
        is_carried = region.dependence and region.dependence.verdict == "carried"
        return bool(is_carried or naming(region, self.serial_loops))

    def may_run_in_parallel(self, region: Region) -> bool:
        if self.is_serial(region):
            return False
        if region.dependence and region.dependence.verdict != "unknown":
            return True
        return (
            self.unknown_is_parallel
            or (self.openmp_is_parallel and region.is_openmp)
            or bool(naming(region, self.parallel_loops))
        )


def has_verdicts(profile: Profile) -> bool:
    return any(region.dependence for region in profile.regions)


def without_verdicts(profile: Profile) -> Profile:
    return replace(profile, regions=[replace(r, dependence=None) for r in profile.regions])


def _at(line: Line | None) -> str:
    return f"{PurePath(line.file).name}:{line.line}" if line and line.file else "it"


def describe(found: Dependence | None) -> str:
    """Why a loop that is carried or unknown cannot be recommended."""
    if found is None or found.cause == "not-checked":
        return "its dependences were not checked"
    later, earlier, called = _at(found.later), _at(found.earlier), found.object or "a function"
    if found.cause == "memory" and found.hazard:
        does, did = _VERBS[found.hazard]
        where = (
            f"on the {found.object}" if found.object in ("stack", "heap") else f"in {found.object}"
        )
        when = (
            f"{found.distance:,} iteration{'s' * (found.distance > 1)} before"
            if found.distance
            else "in an earlier iteration"
        )
        return f"{later} {does} data {where} that {earlier} {did} {when}"
    reader = later if found.hazard == "read-after-write" else earlier
    return {
        "register": f"{later} needs a value that {earlier} computed in the iteration before",
        "exit": f"{later} ends the loop on a condition that depends on its data",
        "io": f"{later} calls {called} for input or output",
        "state": f"{later} calls {called}, which keeps state between calls",
        "unseen-call": f"{later} calls {called}, whose dependences cannot be seen",
        "overlap": f"a vector load at {reader} covers data that another iteration writes",
        "left-over": f"if the search at {later} finds nothing, its result is that of the "
        "iteration before; give it a value first",
        "interchanged": "the compiler reordered its nest, in which some loop is not parallel; "
        "build with -O2 to see which",
        "no-time": "checking its dependences took too long",
    }[found.cause or "no-time"]
