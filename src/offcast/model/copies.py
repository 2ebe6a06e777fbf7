"""How long copies between the host and a device take."""

from dataclasses import dataclass

from offcast.devices.device import Device, Link
from offcast.model.windows import between

# The columns of a link's rates by size.
_IN, _OUT, _UNTOUCHED_OUT, _PINNED_IN, _PINNED_OUT = range(1, 6)


def _seconds(link: Link, column: int, total_bytes: float, count: float) -> float:
    if not total_bytes or not count:
        return 0
    if link.by_size:
        rates = {row[0]: row[column] for row in link.by_size}
        each = max(total_bytes / count, min(rates))
        return count * each / between(rates, each)
    untouched = link.untouched_out_bytes_per_s or link.pageable.out_bytes_per_s
    return count * link.copy_s + total_bytes / (*link.pageable, untouched, *link.pinned)[column - 1]


def result_round_trip_s(device: Device) -> float:
    """A reduction's result is set before each launch, and the host waits to read it."""
    return 2 * (device.link.copy_s if device.link else device.launch.least_interval_s)


@dataclass
class Copies:
    in_bytes: float = 0
    in_count: float = 0
    out_bytes: float = 0
    out_count: float = 0
    fresh_bytes: float = 0  # of those out, into pages that the system has yet to provide
    is_assumed: bool = False

    def seconds(self, link: Link, is_pinned: bool = False) -> float:
        in_s = _seconds(link, _PINNED_IN if is_pinned else _IN, self.in_bytes, self.in_count)
        out_s = _seconds(link, _PINNED_OUT if is_pinned else _OUT, self.out_bytes, self.out_count)
        if self.fresh_bytes and not is_pinned:
            touched_s, untouched_s = (
                _seconds(link, c, self.fresh_bytes, 1) for c in (_OUT, _UNTOUCHED_OUT)
            )
            out_s += max(0, untouched_s - touched_s)
        return in_s + out_s
