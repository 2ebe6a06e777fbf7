"""Which loops may be a kernel's parallel loop, and what stands in the way of the others."""

from dataclasses import dataclass
from pathlib import PurePath

from offcast.result.dependence import Dependence, Line
from offcast.result.profile import Region

_VERBS = {
    "read-after-write": ("reads", "wrote"),
    "write-after-read": ("writes", "read"),
    "write-after-write": ("writes", "wrote"),
}


@dataclass(frozen=True)
class Assumptions:
    unknown_is_parallel: bool = False
    parallel_lines: tuple[str, ...] = ()  # FILE:LINE, where FILE may be the end of a path

    def names(self, region: Region) -> list[str]:
        place = f"/{region.file}:{region.line}"
        return [line for line in self.parallel_lines if place.endswith("/" + line.lstrip("/"))]

    def may_run_in_parallel(self, region: Region) -> bool:
        verdict = region.dependence.verdict if region.dependence else "unknown"
        if verdict == "unknown":
            return self.unknown_is_parallel or bool(self.names(region))
        return verdict != "carried"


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
        "interchanged": "the compiler reordered its nest, in which some loop is not parallel; "
        "build with -O2 to see which",
        "no-time": "checking its dependences took too long",
    }[found.cause or "no-time"]
