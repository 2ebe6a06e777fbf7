"""An 80% interval for an estimate, from the errors that docs/accuracy.md reports."""

from math import hypot

from offcast.devices.device import Device

# How many times as fast, and as slow, four in five were: of unseen programs for kernels, and of
# hosts for copies.
_KERNEL, _LAUNCH, _COPIES = (1.5, 1.5), (1.15, 1.15), (1.45, 1.95)
# The errors are taken as twice as large, in their logarithm, where they were never measured.
_UNCHECKED_POWER = 2


def interval(
    device: Device,
    kernel_s: float,
    launch_s: float,
    copies_s: float,
    exact_s: float = 0,
    is_checked: bool = True,
) -> tuple[float, float]:
    """For the sum of the times, whose errors are independent. `is_checked` is false for a kind of
    estimate that was never compared with a GPU."""
    power = 1 if device.is_measured and is_checked else _UNCHECKED_POWER
    parts = [(kernel_s, *_KERNEL), (launch_s, *_LAUNCH), (copies_s, *_COPIES)]
    total_s = exact_s + kernel_s + launch_s + copies_s
    below = hypot(*(seconds * (1 - faster**-power) for seconds, faster, _ in parts))
    above = hypot(*(seconds * (slower**power - 1) for seconds, _, slower in parts))
    return total_s - below, total_s + above
