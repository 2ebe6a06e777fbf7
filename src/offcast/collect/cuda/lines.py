"""Turns a CUDA kernel's PC samples into its hottest lines, and its source beside its SASS."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Literal

from offcast.binary.cubin import Address, Cubin, SourceLine
from offcast.collect.cuda.exchange import Answer, Place
from offcast.collect.cuda.sass import disassemble
from offcast.result.kernels import CodeLine, Listing
from offcast.result.profiled import Sampled, SampledLine
from offcast.result.store import as_text

_STALLED = "smsp__pcsamp_warps_issue_stalled_"
_COUNTED_TWICE = "_not_issued"
_MOST_LINES, _MOST_FUNCTIONS, _LONGEST_SHOWN_GAP, _LARGEST_SOURCE = 4000, 8, 20, 16 << 20
_NOTABLE_LOSS = 0.05
_NO_SAMPLES = "it ended before a sample was taken. Choose it alone with --kernel, for more samples"
_ORIGIN = "The code that ran, as nvdisasm reads it. The figure is each instruction's samples."
_NO_CODE = "the driver did not show its code"
_NO_LINES = "its code has no lines. Build it with nvcc -lineinfo, or clang -gline-tables-only"


def _shares(weights: dict[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {name: weights[name] / total for name in sorted(weights, key=lambda n: -weights[n])}


def _read_source(file: str) -> list[str]:
    try:
        path = Path(file)
        is_fit = path.is_file() and path.stat().st_size <= _LARGEST_SOURCE
        return path.read_text(errors="replace").split("\n") if is_fit else []
    except OSError:
        return []


def _listing(
    language: Literal["source", "sass"], lines: list[CodeLine], problem: str | None = None
) -> Listing:
    if len(lines) > _MOST_LINES:
        problem = f"only the first {_MOST_LINES:,} of its {len(lines):,} lines were kept"
    heading = ("SASS", _ORIGIN) if language == "sass" else ()
    return Listing(language, lines[:_MOST_LINES], problem, *heading)


class LineFinder:
    """`folder` has the modules that the collector kept, and `answers` are all that it gave."""

    def __init__(self, folder: Path, disassembler: str | None, answers: list[Answer]) -> None:
        self._cubin = cache(lambda checksum: Cubin(folder / f"{checksum}.cubin"))
        self._source = cache(_read_source)
        sampled = defaultdict[int, set[str]](set)
        for place in {place for answer in answers for place, _, _ in answer.samples}:
            if place.function in self._cubin(place.cubin).functions:
                sampled[place.cubin].add(place.function)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            cubins = map(self._cubin, sampled)
            code = pool.map(partial(disassemble, disassembler), cubins, sampled.values())
        self._code = dict(zip(sampled, code, strict=True))

    def _line(self, place: Place) -> SourceLine | None:
        cubin = self._cubin(place.cubin)
        address = cubin.address(place.function, place.offset)
        return address and cubin.line_at(address)

    def _text(self, place: SourceLine) -> str:
        return "".join(self._source(place.file)[place.line - 1 : place.line]).rstrip()

    def _sampled_line(
        self, at: SourceLine | None, own: dict[str, float], total: float
    ) -> SampledLine:
        share, stalls = sum(own.values()) / total, _shares(own)
        if not at:
            return SampledLine(None, None, "", share, stalls)
        return SampledLine(as_text(at.file), at.line, self._text(at).strip(), share, stalls)

    def _source_lines(self, used: set[SourceLine]) -> Iterator[CodeLine]:
        """Those that have code, and the short gaps between them."""
        for before, place in pairwise([SourceLine("", 0), *sorted(used)]):
            first = before.line + 1 if before.file == place.file else place.line
            first = first if place.line - first <= _LONGEST_SHOWN_GAP else place.line
            for line in range(first, place.line + 1):
                yield CodeLine(as_text(place.file), line, self._text(place._replace(line=line)))

    def _listings(self, samples: Counter[Place]) -> list[Listing]:
        """Of the sections that have samples, the hottest first."""
        at, names = Counter[tuple[int, Address]](), dict[tuple[int, int], str]()
        for place, count in samples.most_common():
            if address := self._cubin(place.cubin).address(place.function, place.offset):
                at[place.cubin, address] += count
                names.setdefault((place.cubin, address.section), place.function)
        used, code, problem = set[SourceLine](), [], None if names else _NO_CODE
        for (checksum, section), function in list(names.items())[:_MOST_FUNCTIONS]:
            cubin = self._cubin(checksum)
            used |= cubin.lines_in(section)
            if isinstance(found := self._code[checksum][function], str):
                problem = found
                continue
            code += [CodeLine(None, None, f"{function}:")] * (len(names) > 1)
            for offset, text in found:
                if offset is None:
                    code.append(CodeLine(None, None, text))
                    continue
                line = cubin.line_at(address := Address(section, offset))
                file, number = (as_text(line.file), line.line) if line else (None, None)
                code.append(CodeLine(file, number, f"  {text}", at[checksum, address]))
        return [_listing("source", list(self._source_lines(used))), _listing("sass", code, problem)]

    def of_kernel(self, answers: list[tuple[Answer, int]]) -> tuple[Sampled, list[Listing]]:
        """Each answer is of one launch, and comes with how many it stands for."""
        good = [(answer, times) for answer, times in answers if not answer.problem]
        samples, stalls = Counter[Place](), defaultdict[str, float](float)
        by_line = defaultdict[SourceLine | None, dict[str, float]](lambda: defaultdict(float))
        for answer, times in good:
            for place, reason, count in answer.samples:
                if count and reason.startswith(_STALLED) and not reason.endswith(_COUNTED_TWICE):
                    samples[place] += count
                    for weights in stalls, by_line[self._line(place)]:
                        weights[reason.removeprefix(_STALLED)] += count * times
        problem = next((answer.problem for answer, _ in answers if answer.problem), None)
        if not samples:
            return Sampled(len(good), problem=problem or _NO_SAMPLES), []
        listings, total = self._listings(samples), sum(stalls.values())
        lines = [self._sampled_line(at, own, total) for at, own in by_line.items()]
        dropped = sum(answer.dropped for answer, _ in good)
        if problem:
            problem = f"some of its launches are missing: {problem}"
        elif dropped > _NOTABLE_LOSS * samples.total():
            problem = f"the GPU dropped {dropped:,} samples"
        if not any(by_line):
            why = _NO_CODE if listings[1].problem == _NO_CODE else _NO_LINES
            lines, problem = [], f"{why}. Also, {problem}" if problem else why
        lines.sort(key=lambda line: -line.share)
        return Sampled(len(good), samples.total(), _shares(stalls), lines, problem), listings
