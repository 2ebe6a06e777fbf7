"""The counters that are read of a CUDA kernel, and what they say of all its launches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from offcast.collect.cuda.choice import ChosenKernel, LaunchKind, is_negligible
from offcast.collect.cuda.exchange import Answer
from offcast.result.kernel_counters import KernelCounters, Level
from offcast.result.kernels import KernelCounts, Unknown
from offcast.result.profiled import ProfiledLaunch
from offcast.result.workload import Work

_OPERATIONS = {
    **{
        f"{precision}_{kind}": f"{letter}{kind}"
        for precision, letter in (("fp32", "f"), ("fp64", "d"), ("fp16", "h"))
        for kind in ("add", "mul", "fma")
    },
    "int32": "integer",
    "convert": "conversion",
}
# Only some Blackwell chips have these instructions, which work on two floats.
_PAIRS = {f"fp32_{kind}_pairs": f"f{kind}2" for kind in ("add", "mul", "fma")}
# Each of these two sets takes one pass. This one comes from code that CUPTI adds to the kernel.
WORK = {
    **{
        name: f"smsp__sass_thread_inst_executed_op_{operation}_pred_on.sum"
        for name, operation in (_OPERATIONS | _PAIRS).items()
    },
    "instructions": "smsp__sass_inst_executed.sum",
    "lane_instructions": "smsp__sass_thread_inst_executed.sum",
    "global": "smsp__sass_data_bytes_mem_global.sum",
    "global_stored": "smsp__sass_data_bytes_mem_global_op_st.sum",
    "shared": "smsp__sass_data_bytes_mem_shared.sum",
    "shared_stored": "smsp__sass_data_bytes_mem_shared_op_st.sum",
    "requests": "smsp__sass_inst_executed_op_global.sum",
    "sectors": "smsp__sass_sectors_mem_global.sum",
}
# The hardware counts these, with the kernel as it is. A chip that cannot fit all drops the last.
HARDWARE = {
    "dram": "dram__bytes.sum",
    "l2_sectors": "lts__t_sectors_srcunit_tex.sum",
    "l1": "l1tex__t_bytes.sum",
    "texture": "l1tex__t_bytes_pipe_tex.sum",
    "ns": "gpu__time_duration.sum",
    "cycles": "smsp__cycles_elapsed.sum",
    "occupied_cycles": "smsp__cycles_active.sum",
    "executed": "smsp__inst_executed.sum",
    "occupancy_percent": "sm__warps_active.avg.pct_of_peak_sustained_active",
    "tensor_percent": "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed",
    "issuing_cycles": "smsp__issue_active.sum",
}
_METRICS = WORK | HARDWARE
_NEEDED = *(name for name in WORK if name not in _PAIRS), "dram", "l2_sectors", "l1", "texture"
_LANES, _SECTOR_BYTES = 32, 32
_AGREEMENT, _NOTABLE_TENSOR_PERCENT, _FEW_HALVES = 0.02, 1, 0.25
_OTHER_TIME, _OTHER_TIME_S = 3, 20e-6
_TENSOR = "it uses tensor cores, whose arithmetic is not counted"

Figures = dict[str, float]


class _Measured(NamedTuple):
    kind: LaunchKind
    figures: Figures
    launches: int  # that it stands for
    seconds: float


def _work(figures: Figures) -> Work:
    """An instruction on halves works on two. The compiler also loads constants with one that
    multiplies and adds, so a few of those alone are no arithmetic."""
    counts = {name: figures[name] * (2 if "fp16" in name else 1) for name in _OPERATIONS}
    for name in _PAIRS:
        counts[name.removesuffix("_pairs")] += 2 * figures.get(name, 0)
    is_few = figures["fp16_fma"] < _FEW_HALVES * figures["lane_instructions"]
    if is_few and not counts["fp16_add"] + counts["fp16_mul"]:
        counts["fp16_other"] = counts.pop("fp16_fma")
    stored = figures["global_stored"] + figures["shared_stored"]
    return Work(
        {name: round(count) for name, count in counts.items() if count},
        load_bytes=round(figures["global"] + figures["shared"] - stored),
        store_bytes=round(stored),
    )


def _issuing_cycles(figures: Figures) -> float:
    """Turing has no room for their counter. A scheduler issues at most one instruction a cycle."""
    return figures["issuing_cycles" if "issuing_cycles" in figures else "executed"]


def _levels(figures: Figures) -> dict[Level, int]:
    found: dict[Level, float | None] = {
        "local": figures.get("shared"),
        "sampler": figures.get("texture"),
        "l1": figures["l1"] - figures["texture"] if {"l1", "texture"} <= figures.keys() else None,
        "l2": (sectors := figures.get("l2_sectors")) and _SECTOR_BYTES * sectors,
        "dram": figures.get("dram"),
    }
    return {level: max(0, round(moved)) for level, moved in found.items() if moved is not None}


def _launch(one: _Measured) -> ProfiledLaunch:
    kind, figures = one.kind, one.figures
    return ProfiledLaunch(
        tuple(groups * size for groups, size in zip(kind.grid, kind.block, strict=True)),
        kind.block,
        kind.local_bytes,
        kind.picks[0].seconds,
        {"measured": len(kind.picks), "scaled": one.launches - len(kind.picks)},
        _work(figures),
        round(figures["instructions"]),
        _LANES,
        min(1, figures["lane_instructions"] / (_LANES * figures["instructions"])),
        round(figures["requests"]),
        _levels(figures),
        round(_SECTOR_BYTES * figures["sectors"]),
    )


def _lack(figures: Figures, answers: list[Answer]) -> str | None:
    """Why its work is not known."""
    if figures.get("tensor_percent", 0) >= _NOTABLE_TENSOR_PERCENT:
        return _TENSOR
    if missing := [_METRICS[name] for name in _NEEDED if name not in figures]:
        problems = (answer.problem for answer in answers if answer.problem)
        return next(problems, f"this GPU gave no value for {missing[0]}")
    return None if figures["instructions"] else "CUPTI counted none of its instructions"


def _agree(parts: list[_Measured]) -> bool:
    counts = [one.figures.get("lane_instructions", 0) for one in parts]
    return len(counts) > 1 and max(counts) < (1 + _AGREEMENT) * min(counts)


class KernelFindings:
    def __init__(self, kernel: ChosenKernel, answers: dict[LaunchKind, list[Answer]]) -> None:
        self._kernel, self._answers = kernel, answers
        self._unknown = Counter[str]()
        by_geometry = defaultdict(list)
        for kind in kernel.kinds:
            by_geometry[kind.geometry].append(kind)
        self._parts = [part for kinds in by_geometry.values() for part in self._measured(kinds)]
        self._unknown[kernel.why_others] += kernel.task.count - sum(
            kind.launches for kind in kernel.kinds
        )

    def _figures(self, kind: LaunchKind) -> Figures:
        good = [answer.values for answer in self._answers.get(kind, ()) if not answer.problem]
        return {
            k: values[name] for values in good for k, name in _METRICS.items() if name in values
        }

    def _measured(self, kinds: list[LaunchKind]) -> Iterator[_Measured]:
        """Of one geometry. The longest kind stands for the others too if they are few, or if time
        seems to say nothing of work."""
        found = [
            _Measured(kind, figures, kind.launches, kind.seconds)
            for kind in kinds
            if (figures := self._figures(kind))
        ]
        rest = [kind for kind in kinds if all(one.kind is not kind for one in found)]
        if found and (is_negligible(rest, kinds) or _agree(found)):
            first, rest = found[0], []
            found[0] = first._replace(
                launches=sum(k.launches for k in kinds) - sum(one.launches for one in found[1:]),
                seconds=sum(k.seconds for k in kinds) - sum(one.seconds for one in found[1:]),
            )
        for kind in rest:
            answers = self._answers.get(kind)
            reason = _lack({}, answers) if answers else kind.obstacle
            self._unknown[reason or self._kernel.why_others] += kind.launches
        yield from found

    def counts(self) -> KernelCounts:
        unknown, launches, task = self._unknown.copy(), [], self._kernel.task
        for one in self._parts:
            if reason := _lack(one.figures, self._answers[one.kind]):
                unknown[reason] += one.launches
            else:
                launches.append(_launch(one))
        reasons = [Unknown(count, reason) for reason, count in (+unknown).most_common()]
        return KernelCounts(task.name, task.api, [], [], reasons, profiled=launches)

    def _mean(self, share: Callable[[Figures], float]) -> float | None:
        """Weighted by time. None unless every kind has it."""
        try:
            total = sum(one.seconds * share(one.figures) for one in self._parts)
            return max(0, min(1, total / sum(one.seconds for one in self._parts)))
        except (KeyError, ZeroDivisionError):
            return None

    def _total(self, name: str) -> float:
        return sum(one.launches * one.figures.get(name, 0) for one in self._parts)

    def counters(self) -> KernelCounters | None:
        if not (parts := self._parts):
            return None
        levels, requests = [_levels(one.figures) for one in parts], self._total("requests")
        return KernelCounters(
            self._kernel.task.name,
            self._kernel.task.api,
            "CUPTI's counters",
            sum(one.launches for one in parts),
            sum(one.seconds for one in parts),
            active=self._mean(lambda f: _issuing_cycles(f) / f["cycles"]),
            stalled=self._mean(lambda f: (f["occupied_cycles"] - _issuing_cycles(f)) / f["cycles"]),
            occupancy=self._mean(lambda f: f["occupancy_percent"] / 100),
            simd_use=self._mean(lambda f: f["lane_instructions"] / f["instructions"] / _LANES),
            bytes={
                level: sum(p.launches * own[level] for p, own in zip(parts, levels, strict=True))
                for level in levels[0]
                if all(level in own for own in levels)
            },
            sampled=sum(len(one.kind.picks) for one in parts),
            sectors_per_request=self._total("sectors") / requests if requests else None,
            tensor=self._mean(lambda f: f["tensor_percent"] / 100),
        )

    def ran_otherwise(self) -> bool:
        """Whether its longest kind took quite another time when it was counted."""
        if not self._parts or "ns" not in (first := self._parts[0]).figures:
            return False
        short, long = sorted([first.figures["ns"] / 1e9, first.kind.picks[-1].seconds])
        return long > _OTHER_TIME * short + _OTHER_TIME_S
