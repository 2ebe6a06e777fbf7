"""An 80% interval for an estimate, from the errors that docs/accuracy.md reports."""

from math import hypot

from offcast.devices.device import Device

# The factors that held for four in five: of unseen programs for kernels, and of hosts for copies.
_KERNEL, _LAUNCH, _COPIES = 1.5, 1.15, 1.55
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
    parts = [(kernel_s, _KERNEL**power), (launch_s, _LAUNCH**power), (copies_s, _COPIES**power)]
    total_s = exact_s + kernel_s + launch_s + copies_s
    below = hypot(*(seconds * (1 - 1 / factor) for seconds, factor in parts))
    return total_s - below, total_s + hypot(*(seconds * (factor - 1) for seconds, factor in parts))
