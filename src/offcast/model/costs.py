"""What a loop's operations cost on a device."""

from typing import NamedTuple

from offcast.devices.device import Cost, Device
from offcast.result.workload import Work

# The functions that device files give no cost for, as a sum of those that they do.
_ALIKE = {
    "sincos csin ccos": ("sin", "cos"),
    "exp2 exp10 expm1": ("exp",),
    "log2 log10 log1p asinh acosh atanh": ("log",),
    "sinh cosh": ("exp", "div"),
    "atan asin acos carg": ("atan2",),
    "cbrt": ("exp", "log"),
    "hypot cabs csqrt": ("sqrt", "div"),
    "erfc j0 j1 jn y0 y1 yn": ("erf", "exp"),
    "lgamma tgamma cpow": ("pow", "log"),
    "remainder": ("fmod",),
    "cexp": ("exp", "sin", "cos"),
    "clog": ("log", "atan2"),
}
# A test, a choice between two results, and the share of both arms that a CPU skips.
_COMPARE_OPERATIONS = 3.5
# Integer operations: of a sum that finds an address, most of which an access's own slots cover, and
# to act on the comparison of two floats.
_ADDRESS_OPERATIONS, _CHOICE_OPERATIONS = 0.5, 0.5
# Calibration keeps a long operation's constants in registers, and a kernel loads them each time.
_LONG_IN_A_KERNEL = 1.15
_PARTS = {name: parts for names, parts in _ALIKE.items() for name in names.split()}
_LISTED = ["exp", "log", "sin", "cos", "tan", "pow", "erf", "tanh", "atan2", "fmod", "sqrt"]


class WorkCost(NamedTuple):
    """In cycles of one sub-group. Long operations hold branches, so they overlap nothing."""

    short_slots: float
    long_slots: float
    long_latency: float

    @property
    def slots(self) -> float:
        return self.short_slots + self.long_slots


def _math_costs(name: str, costs: dict[str, Cost]) -> list[Cost]:
    """Empty for a function that is one instruction on a GPU, such as floor."""
    for stem, precision in (
        (name, "fp64"),
        (name.removesuffix("l"), "fp64"),
        (name.removesuffix("f"), "fp32"),
    ):
        if stem in _PARTS or stem in _LISTED:
            usual = costs[f"{precision}_sin"]
            return [costs.get(f"{precision}_{part}", usual) for part in _PARTS.get(stem, (stem,))]
    return []


def cost_of(work: Work, device: Device) -> WorkCost:
    costs, count = device.operations.costs, work.operations.get
    short = sum(
        count(name, 0) * costs[name].slots
        for name in ("int32", "int64", "int32_mul", "int64_mul", "convert")
    )
    # A GPU's indexes have 32 bits.
    short -= work.address_sums * (costs["int64"].slots - _ADDRESS_OPERATIONS * costs["int32"].slots)
    short -= work.address_products * (costs["int64_mul"].slots - costs["int32_mul"].slots)
    short += _COMPARE_OPERATIONS * count("compare", 0) * costs["int32"].slots
    long = [
        (count("int32_div", 0) + work.address_divides, costs["int32_div"]),
        (count("int64_div", 0) - work.address_divides, costs["int64_div"]),
    ]
    for source, runs_as in ("fp16", "fp32"), ("fp32", "fp32"), ("fp64", "fp64"), ("fp80", "fp64"):
        # A GPU's compiler fuses the multiplies and adds that the CPU's left apart.
        fused = max(count(f"{source}_add", 0), count(f"{source}_mul", 0)) + count(
            f"{source}_fma", 0
        )
        short += (fused + count(f"{source}_other", 0)) * costs[runs_as].slots
        short += count(f"{source}_other", 0) * _CHOICE_OPERATIONS * costs["int32"].slots
        long += [
            (count(f"{source}_{name}", 0), costs[f"{runs_as}_{name}"]) for name in ("div", "sqrt")
        ]
    for name, calls in work.math_calls.items():
        parts = _math_costs(name, costs)
        long += [(calls, cost) for cost in parts]
        short += 0 if parts else calls * costs["convert"].slots
    return WorkCost(
        short,
        _LONG_IN_A_KERNEL * sum(n * cost.slots for n, cost in long),
        sum(n * cost.latency for n, cost in long),
    )
