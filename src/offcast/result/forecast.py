"""What the model says of a profile on one target."""

from typing import Literal

from msgspec import Struct

from offcast.result.profile import Notice
from offcast.result.ranks import NodeForecast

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
    "not-selected",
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


class Transfer(Struct, frozen=True):
    """The copies of one object that a kernel is charged for."""

    object: int
    h2d_bytes: int
    d2h_bytes: int
    is_assumed: bool  # for the sake of code that could not be seen


class Tip(Struct, frozen=True):
    """A change to the plain port, and what the model says it would save."""

    rule: Literal["loop-order", "layout", "fp32", "pinned-memory", "hoist-copy", "inner-parallel"]
    message: str
    saving_s: float


class CopyShare(Struct, frozen=True):
    """What a recommended region copies when all the others are ported too."""

    transfer_s: float | None
    h2d_bytes: int
    d2h_bytes: int


class Advice(Struct, frozen=True):
    why_not: WhyNot | None  # None for the head of a recommended region
    reason: str | None
    estimate: Estimate | None
    transfers: list[Transfer] | None = None  # one for each object that it uses
    tips: list[Tip] = []
    in_port: CopyShare | None = None


class LibraryAdvice(Struct, frozen=True):
    """A GPU library in place of a call. Times are None if the call's sizes are not known."""

    call: int  # its index in the profile
    replacement: str
    is_recommended: bool
    basis: Literal["measured", "roofline"] | None
    why_unknown: str | None
    kernel_s: float | None  # with its launches
    transfer_s: float | None
    total_s: float | None
    transfers: list[Transfer] | None


class PortingStep(Struct, frozen=True):
    """Regions and library calls that pay only together, and the whole program's time after it."""

    regions: list[int]
    calls: list[int]
    estimated_s: float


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
    low_s: float | None = None  # an 80% interval for estimated_s
    high_s: float | None = None
    porting_order: list[PortingStep] = []
    libraries: list[LibraryAdvice] = []
    all_cores_s: float | None = None  # for a one-thread baseline: the least on all the CPU's cores
    device_bytes: int | None = None  # of the data that the recommended regions use
    node: NodeForecast | None = None  # for a run under MPI
    # Of the whole port, where neighbours share copies. None if copies are not modelled.
    transfers: list[Transfer] | None = None
