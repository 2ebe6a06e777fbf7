"""How much of what a unit's groups load is fetched from beyond its own cache."""

from collections.abc import Mapping

from offcast.devices.device import Device
from offcast.model.accesses import Accesses
from offcast.model.flows import Flow, access_of
from offcast.model.kernel import Kernel
from offcast.model.reuse import Reuse, is_scattered, unshared
from offcast.model.shape import LaunchShape
from offcast.model.windows import Footprints


def fetch_past_first_cache(
    kernel: Kernel,
    accesses: Accesses,
    shape: LaunchShape,
    device: Device,
    footprints: Footprints,
    by_object: Mapping[int | None, list[Flow]],
) -> None:
    """Sets each flow's `fetched` and `sharers`."""
    access, threads = access_of(device), min(shape.group_threads, shape.threads)
    sector, lanes = access.sector_bytes, min(threads, device.shape.lanes)
    reuse = Reuse(kernel, accesses, footprints, access, threads, shape.resident_groups)
    loaded = {n: [flow for flow in flows if flow.asked] or flows for n, flows in by_object.items()}
    for number, flows in loaded.items():
        reuse.add(number, flows)
    flushed = reuse.misses(None, access.l1_bytes)
    for number, flows in loaded.items():
        in_step = first = in_table = 1.0
        if number is not None:
            in_group, whole = (
                footprints.granules(number, count, sector, False) or 1
                for count in (threads, shape.threads)
            )
            # Groups that read the same data find some of it fetched by those beside them, or
            # by those before them if it is still there.
            in_step, in_turn = (
                unshared(in_group / whole, n) for n in (shape.resident_groups, shape.unit_groups)
            )
            too_large = 1 - access.l1_bytes / (whole * sector)
            first = max(in_turn + flushed * (in_step - in_turn), min(in_step, too_large))
            in_table = max(first, too_large)
        for flow in flows:
            distinct, lost = reuse.distinct[flow], reuse.lost(flow, access.l1_bytes)
            if is_scattered(flow):
                fetched = distinct * in_table + lost
            else:
                fetched = distinct * first + lost * in_step
            # An access in a branch touches more sectors than its share of the lanes would fill.
            runs = shape.threads / threads
            flow.fetched = (
                min(max(flow.asked, distinct * runs), fetched * runs) if flow.asked else 0
            )
            apart, together = (reuse.covered(flow, n, [], sector) for n in (lanes, threads))
            flow.sharers = max(1, apart * threads / lanes / together)
