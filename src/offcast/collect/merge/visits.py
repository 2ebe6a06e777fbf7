"""Gathers the visits that each thread of each process wrote."""

from pathlib import Path

from offcast.collect.merge.counts import MergedCounts
from offcast.collect.merge.maps import merge_maps
from offcast.result.raw_memory import read_visits
from offcast.rewrite.planner import Plan
from offcast.rewrite.trace_layout import Flags, Kind
from offcast.workload.trace import Trace, TracedAccess


def merge_visits(plan: Plan, records: Path, counts: MergedCounts) -> Trace:
    def access(index: int) -> TracedAccess:
        site, (function, address, _) = plan.sites.sites[index], plan.sites.places[index]
        reads, writes, updates, is_indirect = (
            bool(site.flags & flag)
            for flag in (Flags.READS, Flags.WRITES, Flags.UPDATES, Flags.IRREGULAR)
        )
        is_update = updates or bool(site.updates_row)
        kinds = is_update, is_indirect, site.kind == Kind.RANGE
        depth = plan.sites.depths.get((function, address), 0)
        return TracedAccess(function, address, site.size, reads, writes, *kinds, depth)

    visits = [visit for path in sorted(records.glob("*.visits")) for visit in read_visits(path)]
    functions = [probes.function for probes in plan.functions]
    loops = {site: (plan.sites.places[site][0], loop) for site, loop in plan.sites.loops.items()}
    return Trace(
        visits,
        access,
        loops,
        functions,
        plan.modules,
        counts.context_at,
        counts.blocks_of_dependences,
        counts.is_by_worker,
        merge_maps(records, counts),
    )
