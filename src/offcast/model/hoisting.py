"""What every thread of a collapsed nest does of the work outside its innermost loop."""

from msgspec.structs import replace

from offcast.result.workload import Work, Workload

# More than this in an iteration is the CPU's own: tests for overlap and alignment, and remainders.
_MOST_INTEGER_OPERATIONS, _MOST_LOADS = 4, 4


def _real_work(work: Work) -> dict[str, int]:
    return {
        name: n for name, n in work.operations.items() if name.startswith("fp")
    } | work.math_calls


def as_hoisted(outer: Workload, innermost: Workload) -> Workload:
    """Iterations of the innermost loop that were left over from its vectors are taken out."""
    work, iterations = outer.work, outer.iterations or 1
    own = _real_work(work)
    each = {name: n / (innermost.iterations or 1) for name, n in _real_work(innermost.work).items()}
    each = {name: n for name, n in each.items() if n >= 0.5 and not name.endswith("_other")}
    left_over = min((own.get(name, 0) / n for name, n in each.items()), default=0)
    if work.stores and left_over >= iterations / 2:
        own = {name: round(max(0, n - left_over * each.get(name, 0))) for name, n in own.items()}
    integers = {
        name: n for name, n in work.operations.items() if name.startswith(("int", "convert"))
    }
    share = min(1, _MOST_INTEGER_OPERATIONS * iterations / (sum(integers.values()) or 1))
    loads = min(work.loads, _MOST_LOADS * iterations)
    kept = Work(
        operations={name: n for name, n in own.items() if name in work.operations}
        | {name: round(n * share) for name, n in integers.items()},
        math_calls={name: own[name] for name in work.math_calls},
        address_sums=round(work.address_sums * share),
        address_products=round(work.address_products * share),
        address_divides=round(work.address_divides * share),
        loads=loads,
        load_bytes=work.load_bytes * loads // (work.loads or 1),
    )
    return replace(outer, work=kept, work_by_window=None)
