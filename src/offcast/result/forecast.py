"""What the model says of a profile on one target."""

from typing import Literal

from msgspec import Struct

from offcast.result.profile import Notice

Bound = Literal[
    "compute",
    "l1",
    "l2",
    "dram",
    "latency",
    "atomics",
    "launch",
    "transfer",
    "trip-count",
    "dependency",
]
WhyNot = Literal[
    "dependency",
    "io",
    "transfer",
    "trip-count",
    "slower",
    "parent-offloaded",
    "child-offloaded",
    "library",
    "too-small",
    "not-measured",
]


class Estimate(Struct, frozen=True):
    """A region as the kernel of a plain port. None is not modelled, and not in the total."""

    kernel_s: float
    launch_s: float
    transfer_s: float | None
    total_s: float
    low_s: float | None
    high_s: float | None
    launches: int
    h2d_bytes: int | None
    d2h_bytes: int | None
    bounded_by: Bound
    threads: float  # in one launch
    collapsed_loops: int
    terms_s: dict[str, float]  # what each resource alone would need, over all launches


class Advice(Struct, frozen=True):
    why_not: WhyNot | None  # None for the head of a recommended region
    reason: str | None
    estimate: Estimate | None


class Forecast(Struct, frozen=True):
    target: str
    target_title: str
    accuracy: str
    baseline_s: float
    estimated_s: float
    accelerated_baseline_s: float
    accelerated_estimated_s: float
    startup_s: float | None  # once for each process, and not part of estimated_s
    advice: list[Advice]  # by region id
    warnings: list[Notice]
