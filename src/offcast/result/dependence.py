"""Whether a loop's iterations can run at once, and the evidence."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Verdict = Literal["parallel", "reduction", "carried", "unknown"]
Hazard = Literal["read-after-write", "write-after-read", "write-after-write"]
CarriedCause = Literal["memory", "register", "io", "state", "exit"]
UnknownCause = Literal[
    "unseen-call", "overlap", "left-over", "interchanged", "no-time", "not-checked"
]


class Line(Struct, frozen=True):
    file: str | None
    line: int | None


class Dependence(Struct, frozen=True):
    """A check can show a dependence. It shows their absence only in the entries that it saw."""

    verdict: Verdict
    checked_entries: int  # each of them whole
    cause: CarriedCause | UnknownCause | None = None
    hazard: Hazard | None = None
    earlier: Line | None = None
    later: Line | None = None
    object: str | None = None  # a variable's name, `stack` or `heap`; or what was called
    distance: int | None = None  # in iterations
    checked_passes: int | None = None  # if only the start of one entry was checked
    shares_updates: bool = False  # iterations were seen to update the same element of an array
    reduced_variables: int = 0  # that the loop's own code accumulates


def worse(one: Dependence | None, other: Dependence) -> Dependence:
    """The verdict on two sets of entries together. Entries that nobody checked change nothing."""
    if one is None:
        return other
    order = [
        "not-checked",
        "no-time",
        "parallel",
        "reduction",
        "unseen-call",
        "overlap",
        "left-over",
        "carried",
    ]

    def rank(found: Dependence) -> int:
        return order.index(
            found.cause if found.verdict == "unknown" and found.cause else found.verdict
        )

    return replace(
        max(one, other, key=rank), checked_entries=one.checked_entries + other.checked_entries
    )
