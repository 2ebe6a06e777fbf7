"""What the copies of each part cost on one device."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from offcast.analysis.dependences import Copying
from offcast.analysis.naive_copies import naive_traffic
from offcast.devices.device import Device
from offcast.model.copies import Copies
from offcast.model.interval import interval
from offcast.model.transfers import DataFlow, Traffic
from offcast.result.forecast import CopyShare, Estimate, Transfer


class PartCopies(NamedTuple):
    by_object: dict[int, Copies]
    # The repeated copies of its objects, by object and by the part on the host that forces them.
    forced: dict[tuple[int, int], Copies]

    @property
    def transfers(self) -> list[Transfer]:
        return [
            Transfer(number, round(copies.in_bytes), round(copies.out_bytes), copies.is_assumed)
            for number, copies in self.by_object.items()
        ]


class CopyCosts:
    def __init__(self, flow: DataFlow, device: Device, copying: Copying = "needed") -> None:
        self.flow, self._device, self._copying = flow, device, copying
        self.are_free = device.shape.shares_host_memory or copying == "none"
        self._known: dict[tuple[int, frozenset[int]], Traffic] = {}

    def _traffic(self, number: int, parts: Collection[int]) -> Traffic:
        key = number, frozenset(self.flow.users[number].intersection(parts))
        if key not in self._known:
            if self.are_free:
                self._known[key] = Traffic()
            elif self._copying == "needed":
                self._known[key] = self.flow.traffic(*key)
            else:
                self._known[key] = naive_traffic(self.flow, *key, self._copying == "each-launch")
        return self._known[key]

    def of_object(self, number: int, parts: Collection[int]) -> list[Copies]:
        """With these parts on the device."""
        return list(self._traffic(number, parts).by_part.values())

    def seconds(self, number: int, parts: Collection[int]) -> float:
        link = self._device.link
        return sum(copies.seconds(link) for copies in self.of_object(number, parts)) if link else 0

    def transfers(self, parts: Collection[int]) -> list[Transfer]:
        objects = {number for part in parts for number in self.flow.objects_of[part]}
        return [
            Transfer(
                number,
                round(sum(one.in_bytes for one in copies)),
                round(sum(one.out_bytes for one in copies)),
                any(one.is_assumed for one in copies),
            )
            for number in sorted(objects)
            if (copies := self.of_object(number, parts))
        ]

    def data_bytes(self, parts: Collection[int]) -> int:
        objects = {number for part in parts for number in self.flow.objects_of[part]}
        return sum(self.flow.profile.objects[number].size_bytes for number in objects)

    def _statement(self, part: int) -> object:
        regions = self.flow.profile.regions
        region = regions[part] if part < len(regions) else None
        return (region.file, region.line) if region and region.line else part

    def _ported_with(self, part: int, others: Iterable[int]) -> list[int]:
        """Those in its outermost loop, and the same loop on other call paths."""
        ancestors, statement = self.flow.ancestors(part), self._statement(part)
        found = []
        for other in others:
            theirs = self.flow.ancestors(other)
            is_beside = ancestors and theirs[-1:] == ancestors[-1:]
            is_nested = other in ancestors or part in theirs
            if not is_nested and (is_beside or self._statement(other) == statement):
                found.append(other)
        return found

    def of_part(self, part: int, chosen: Collection[int], in_port: bool = False) -> PartCopies:
        """Other loops stay on the host, unless they are in the part's time loop. `in_port`
        gives instead a chosen part's share of the whole port's copies."""
        found = PartCopies({}, {})
        for number in sorted(self.flow.objects_of[part]):
            users = self.flow.users[number].intersection(chosen)
            beside = users if in_port else self._ported_with(part, users)
            traffic = self._traffic(number, [part, *beside])
            found.by_object[number] = copies = traffic.by_part.get(part, Copies())
            if copies.in_count or copies.out_count:
                found.forced.update({(number, cause): c for cause, c in traffic.by_cause.items()})
        return found

    def transfer_s(self, copies: PartCopies) -> float | None:
        link = self._device.link
        if self._device.shape.shares_host_memory:
            return 0
        return sum(one.seconds(link) for one in copies.by_object.values()) if link else None

    def share(self, copies: PartCopies) -> CopyShare:
        transfers = copies.transfers
        return CopyShare(
            self.transfer_s(copies),
            sum(transfer.h2d_bytes for transfer in transfers),
            sum(transfer.d2h_bytes for transfer in transfers),
        )

    def added_to(self, estimate: Estimate, copies: PartCopies) -> Estimate:
        share, low_s, high_s = self.share(copies), None, None
        if (transfer_s := share.transfer_s) is not None:
            low_s, high_s = interval(self._device, estimate.kernel_s, estimate.launch_s, transfer_s)
        return replace(
            estimate,
            low_s=low_s,
            high_s=high_s,
            transfer_s=transfer_s,
            total_s=estimate.total_s + (transfer_s or 0),
            h2d_bytes=share.h2d_bytes,
            d2h_bytes=share.d2h_bytes,
            bounded_by="transfer" if (transfer_s or 0) > estimate.total_s else estimate.bounded_by,
        )
