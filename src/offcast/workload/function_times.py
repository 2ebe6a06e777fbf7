"""Time by function, inlined ones included."""

from collections import Counter, defaultdict
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from offcast.binary import names
from offcast.result.profile import FunctionTime
from offcast.result.store import as_text
from offcast.workload.stacks import StackFrame, StackTree

MOST_FUNCTIONS = 500
_Function = tuple[str, str]  # its name and module
_Line = tuple[str | None, int | None]


class _Stack(NamedTuple):
    innermost: _Function | None
    lines: dict[_Function, _Line]


def _source_functions(frame: StackFrame) -> list[tuple[str, _Line]]:
    """Outermost first. LLVM's outlined regions have an empty name."""
    module = frame.module
    if module is None or frame.code is None:
        return [(f"[{PurePath(frame.path).name.strip('[]')}]", (None, None))]
    symbol = module.elf.symbol_name(frame.code.start)
    if inlined := () if module.is_runtime else module.debug.frames(frame.address):
        symbols = [symbol or inlined[0].symbol, *(inner.symbol for inner in inlined[1:])]
        pairs = zip(symbols, inlined, strict=True)
        return [
            (names.readable_name(name, f.fortran), (as_text(f.file), f.line)) for name, f in pairs
        ]
    return [
        (names.readable_name(symbol) if symbol else f"func@{frame.code.start:#x}", (None, None))
    ]


def function_times(stacks: StackTree) -> list[FunctionTime]:
    functions_at = cache(_source_functions)

    def step(stack: _Stack, frame: StackFrame) -> _Stack:
        innermost, lines = stack.innermost, dict(stack.lines)
        for name, line in functions_at(frame):
            if not name:  # an outlined region is part of the function that began it
                name = next(
                    (n for n, path in reversed(lines) if path == frame.path), "[OpenMP region]"
                )
            innermost = name, frame.path
            lines[innermost] = line
        return _Stack(innermost, lines)

    self_ns: defaultdict[_Function | None, float] = defaultdict(float)
    line_ns: defaultdict[_Function, Counter[_Line]] = defaultdict(Counter)
    for stack, sample in stacks.walk(_Stack(None, {}), step):
        self_ns[stack.innermost] += sample.elapsed_ns
        for function, line in stack.lines.items():
            line_ns[function][line] += round(sample.elapsed_ns)
    times = [
        FunctionTime(
            as_text(name),
            as_text(path),
            *lines.most_common(1)[0][0],
            self_ns[name, path] / 1e9,
            lines.total() / 1e9,
        )
        for (name, path), lines in line_ns.items()
        if "liboffcast_" not in path
    ]
    return sorted(times, key=lambda time: -time.total_s)[:MOST_FUNCTIONS]
