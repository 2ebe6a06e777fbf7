"""How one launch's threads are spread over a device."""

from math import ceil
from typing import NamedTuple

from offcast.devices.device import Device
from offcast.model.occupancy import Launch, occupancy

GROUP_THREADS = 256


class Group(NamedTuple):
    """As a kernel that is already written asks for it."""

    threads: int
    local_bytes: int

    def resident(self, device: Device) -> int:
        """How many one unit can hold. 0 if the launch would fail."""
        shape, local = device.shape, device.local_memory
        if local and self.local_bytes > local.size_bytes:
            return 0
        if device.occupancy:
            launch = Launch(self.threads, None, self.local_bytes, None, shape.lanes)
            return occupancy(launch, device.occupancy, None).unit_groups
        held = max(1, shape.resident_groups * GROUP_THREADS // max(self.threads, shape.lanes))
        return min(
            held, local.size_bytes // self.local_bytes if local and self.local_bytes else held
        )


class LaunchShape(NamedTuple):
    threads: float
    group_threads: int
    groups: int
    sub_groups: int
    # On the busiest unit:
    unit_groups: int
    unit_sub_groups: int
    resident_groups: int
    resident_sub_groups: int
    imbalance: float  # its work against the mean
    wave_threads: int  # that the device holds at once

    @classmethod
    def of(
        cls, threads: float, group: Group | None, device: Device, registers: int | None = None
    ) -> "LaunchShape":
        """Without a `group`, it is the plain port's, with so many registers for a thread."""
        shape, size = device.shape, group.threads if group else GROUP_THREADS
        held = max(1, group.resident(device)) if group else shape.resident_groups
        if not group and device.occupancy:
            launch = Launch(size, None, 0, registers, shape.lanes)
            held = max(1, min(held, occupancy(launch, device.occupancy, None).unit_groups))
        groups = ceil(threads / size)
        unit_groups = ceil(groups / shape.units)
        in_group = ceil(min(threads, size) / shape.lanes)
        return cls(
            threads,
            size,
            groups,
            groups * in_group if group else ceil(threads / shape.lanes),
            unit_groups,
            unit_groups * in_group,
            min(unit_groups, held),
            min(unit_groups, held) * in_group,
            unit_groups * shape.units / groups,
            shape.units * held * size,
        )
