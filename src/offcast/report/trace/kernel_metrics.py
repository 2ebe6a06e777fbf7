"""The terminal's tables of kernels' metrics. A modelled figure starts with a tilde."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from rich.console import RenderableType

from offcast.analysis.hotspots.architecture import level_names
from offcast.analysis.units import duration, figure, percent, size
from offcast.report.text import shortened, titled_table
from offcast.report.trace.occupancy import occupancy_cells
from offcast.result.kernel_metrics import (
    SHARERS_OF_L1,
    Bandwidth,
    Figure,
    KernelMetrics,
    Metrics,
    Path,
)

MOST_KERNELS = 20
_LONGEST_NAME = 40


def amount(count: float) -> str:
    for suffix, unit in ("P", 1e15), ("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3):
        if count >= 0.9995 * unit:
            return f"{figure(count / unit)} {suffix}"
    return f"{count:.0f}"


def short(name: str) -> str:
    return shortened(name, _LONGEST_NAME)


def _marked(value: float | None, basis: str, form: Callable[[float], str] = percent) -> str:
    return "-" if value is None else "~" * (basis == "modelled") + form(value)


def _cell(one: Figure, form: Callable[[float], str] = percent) -> str:
    return _marked(one.value, one.basis, form)


def _rate(bytes_per_s: float) -> str:
    return f"{size(bytes_per_s)}/s"


def _names(metrics: Metrics) -> dict[Path, str]:
    return metrics.target.levels if metrics.target else level_names(None)


def _listed(metrics: Metrics) -> dict[Path, str]:
    """The GTI and the LLC have DRAM's bytes, so each is listed only for a peak of its own."""
    names, seen = dict(_names(metrics)), set[float | None]([None])
    for path in "gti", "llc":
        if path in names and metrics.kernels:
            if (peak := metrics.kernels[0].bandwidth[path].peak_bytes_per_s) in seen:
                del names[path]
            seen.add(peak)
    return names


def bound_name(kernel: KernelMetrics, metrics: Metrics) -> str | None:
    names = {str(path): name for path, name in _names(metrics).items()}
    names["trip-count"] = "too few threads"
    busiest = max(SHARERS_OF_L1, key=lambda path: kernel.bandwidth[path].bytes or 0)
    names["l1"] = {"local": "local memory", "sampler": "the sampler"}.get(busiest, "L1")
    return kernel.bounded_by and names.get(kernel.bounded_by, kernel.bounded_by)


def where(metrics: Metrics) -> str:
    """A sentence on the GPU that the figures are for."""
    if not (target := metrics.target):
        return "No device file describes this GPU, so nothing is modelled."
    relation = "" if target.is_own else ", which the kernels did not run on"
    source = "" if target.is_measured else " Its figures are from data sheets and estimates."
    name = f"{target.name}, " * (target.name != target.title)
    sized = " Launches keep the sizes that the program chose for its own device." * bool(relation)
    return f"The GPU is {name}the {target.title}{relation}.{source}{sized}"


def units_table(metrics: Metrics) -> Iterator[RenderableType]:
    yield from titled_table(
        "Execution units",
        ["Kernel", ">Time", "Bound by", ">Active", ">Stalled", ">Idle", ">Threads", ">SIMD use"],
        [
            [
                short(k.name),
                _cell(k.seconds, duration),
                f"~{bound_name(k, metrics)}" if k.bounded_by else "-",
                *map(_cell, (k.active, k.stalled, k.idle)),
                _cell(k.threads, amount),
                _cell(k.simd_use),
            ]
            for k in metrics.kernels[:MOST_KERNELS]
        ],
    )


def occupancy_table(metrics: Metrics) -> Iterator[RenderableType]:
    shown, rows = metrics.kernels[:MOST_KERNELS], []
    for kernel in shown:
        found = kernel.occupancy
        _, limiter, changes = occupancy_cells(found, is_brief=True) if found else ("", "-", "")
        figures = map(_cell, (kernel.possible_occupancy, kernel.achieved_occupancy))
        rows.append([short(kernel.name), *figures, limiter, changes])
    unknown = dict.fromkeys(name for k in shown if k.occupancy for name in k.occupancy.unknown)
    bound = f". What is possible is an upper bound; not known: {', '.join(unknown)}" * bool(unknown)
    columns = ["Kernel", ">Possible", ">Achieved", "Limited by", "A change would give"]
    yield from titled_table(f"Occupancy{bound}", columns, rows)


def _share(one: Bandwidth) -> str:
    if one.share_of_peak is None:
        return _marked(one.bytes_per_s, one.basis, _rate)
    return _marked(one.share_of_peak, one.basis)


def _is_notable(path: Path, one: Bandwidth | None) -> bool:
    """That nothing reaches DRAM is worth seeing."""
    if one and path == "sampler":
        return bool(one.bytes)
    return bool(one and (one.bytes_per_s or (path == "dram" and one.bytes_per_s == 0)))


def _peak(kernels: list[KernelMetrics], path: Path) -> str:
    """The sampler's, in bytes, depends on a kernel's pixels."""
    peaks = {_rate(peak) for k in kernels if (peak := k.bandwidth[path].peak_bytes_per_s)}
    return "by pixel" if len(peaks) > 1 else min(peaks, default="-")


def peaks_table(metrics: Metrics) -> Iterator[RenderableType]:
    shown, names = metrics.kernels[:MOST_KERNELS], _listed(metrics)
    paths = [path for path in names if any(_is_notable(path, k.bandwidth.get(path)) for k in shown)]
    rows = [[short(k.name), *(_share(k.bandwidth[path]) for path in paths)] for k in shown]
    rows.append(["(the peak)", *(_peak(shown, path) for path in paths)])
    columns = ["Kernel", *(f">{names[path]}" for path in paths)]
    yield from titled_table("Bandwidth against its peak", columns, rows if paths else [])


def levels_table(metrics: Metrics) -> Iterator[RenderableType]:
    names, rows = _listed(metrics), []
    for kernel in metrics.kernels[:MOST_KERNELS]:
        used = [path for path in names if path in kernel.bandwidth and kernel.bandwidth[path].bytes]
        for path in used:
            one = kernel.bandwidth[path]
            rows.append(
                [
                    short(kernel.name) * (path == used[0]),
                    names[path],
                    _marked(one.bytes, one.basis, size),
                    _marked(one.bytes_per_s, one.basis, _rate),
                    _marked(one.peak_bytes_per_s, "", _rate),
                    _marked(one.share_of_peak, one.basis),
                    _marked(one.busy, "modelled"),
                ]
            )
    columns = ["Kernel", "Level", ">Bytes", ">Rate", ">Peak", ">Of peak", ">Busy"]
    yield from titled_table("Traffic at each level", columns, rows)


def counters_table(metrics: Metrics) -> Iterator[RenderableType]:
    """What only counters tell."""
    yield from titled_table(
        "Global accesses and tensor cores. A warp's 32 adjacent floats fill 4 sectors",
        ["Kernel", ">Sectors a request", ">Tensor cores active"],
        [
            [
                short(k.name),
                _cell(k.sectors_per_request, figure) if k.sectors_per_request else "-",
                _cell(k.tensor_active) if k.tensor_active else "-",
            ]
            for k in metrics.kernels[:MOST_KERNELS]
            if k.sectors_per_request or k.tensor_active
        ],
    )


def rates_table(metrics: Metrics) -> Iterator[RenderableType]:
    yield from titled_table(
        "Arithmetic against the peak of multiply-adds",
        ["Kernel", "Type", ">Operations", ">A second", ">Of peak"],
        [
            [
                short(k.name),
                precision,
                amount(rate.operations),
                _marked(rate.per_s, k.seconds.basis, amount),
                _marked(rate.share_of_peak, k.seconds.basis),
            ]
            for k in metrics.kernels[:MOST_KERNELS]
            for precision, rate in k.rates.items()
        ],
    )


def notes_table(metrics: Metrics) -> Iterator[RenderableType]:
    """Why figures are unavailable, and where measured ones come from."""
    kernels: defaultdict[str, list[str]] = defaultdict(list)
    for k in metrics.kernels[:MOST_KERNELS]:
        figures = k.active, k.stalled, k.possible_occupancy, k.achieved_occupancy, k.simd_use
        notes = [
            f"{one.basis.capitalize()}: {one.note}."
            for one in (*figures, k.threads, *(k.bandwidth[p] for p in k.bandwidth if p != "link"))
            if isinstance(one, Figure | Bandwidth) and one.note and one.basis != "modelled"
        ]
        if k.seconds.value and k.seconds.note:
            notes.append(k.seconds.note)
        for note in dict.fromkeys(notes):
            kernels[note].append(short(k.name))
    rows: defaultdict[str, list[str]] = defaultdict(list)
    for note, names in kernels.items():
        rows[", ".join(names)].append(note)
    yield from titled_table("", ["", ""], [[names, " ".join(own)] for names, own in rows.items()])
