"""The directives of a forecast: as figures, in the terminal, and as a patch."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from offcast.errors import OffcastError
from offcast.report.text import ROWS, location, printable, titled_table
from offcast.result.sources import Sources, read_sources
from offcast.result.store import Experiment, Result

if TYPE_CHECKING:
    from offcast.porting.port import Directive, Port

# Reading source takes about a second for this much, which a collection should not wait longer for.
_MOST_CHARACTERS_AT_A_GLANCE = 200_000
_GCC_IS_SLOW = "With GCC, prefer --directives openacc: its OpenMP kernels ran far below forecast."
_NO_NEWLINE = "\n\\ No newline at end of file\n"


def _port(result: Result, sources: Sources) -> "Port":
    from offcast.porting.port import port_of  # its parsers are slow to import

    assert result.forecast
    return port_of(result.profile, result.forecast, sources)


def _has_recommendations(result: Result) -> bool:
    return bool(result.forecast and any(not advice.why_not for advice in result.forecast.advice))


def directives(result: Result, at_a_glance: bool = False) -> dict[int, "Directive"]:
    """By region. At a glance there are none for large sources."""
    if not _has_recommendations(result):
        return {}
    sources = read_sources(Experiment(result.path))
    characters = sum(len(line) for lines in sources.lines.values() for line in lines)
    if at_a_glance and characters > _MOST_CHARACTERS_AT_A_GLANCE:
        return {}
    return _port(result, sources).directives


def directive_table(result: Result) -> Iterator[RenderableType]:
    if not _has_recommendations(result) or result.manifest.accuracy == "low":
        return
    regions, rows = result.profile.regions, {}
    found = sorted(directives(result, True).items(), key=lambda one: -regions[one[0]].baseline_s)
    for number, directive in found:
        rows[location(regions[number])] = directive
    yield from titled_table(
        "Directives",
        ["", ""],
        [
            [place * (not number), line]
            for place, directive in list(rows.items())[:ROWS]
            for number, line in enumerate(_lines(directive))
        ],
    )
    yield Text("\n" * (not rows) + "  As a patch, with data regions: offcast report --format patch")


def _lines(directive: "Directive") -> list[str]:
    if directive.missing:
        return [f"Left alone: {directive.missing}"]
    return [*filter(None, [directive.openmp, directive.openacc]), *directive.remarks]


def _quoted(path: str) -> str:
    """As git and patch quote a name."""
    if not re.search(r'["\\\x00-\x20\x7f]', path):
        return path
    return '"' + re.sub(r'["\\\x00-\x1f\x7f]', lambda c: f"\\{ord(c[0]):03o}", path) + '"'


def _with_endings(path: str, text: str, sources: Sources) -> tuple[list[str], list[str]]:
    """The old lines as the file has them, and the new ones."""
    before = "\n".join(sources.lines[path])
    plain, changed = (re.findall(r"[^\n]*\n|[^\n]+", one) for one in (before, text))
    ending = "\r\n" if path in sources.with_crlf else "\n"
    old, new = ([line.replace("\n", ending) for line in lines] for lines in (plain, changed))
    if crlf_lines := set(sources.crlf_lines.get(path, ())):
        for start, moved, count in difflib.SequenceMatcher(None, old, new).get_matching_blocks():
            for number in crlf_lines.intersection(range(start, start + count)):
                new[number - start + moved] = new[number - start + moved].replace("\n", "\r\n")
        old = [one.replace("\n", "\r\n") if n in crlf_lines else one for n, one in enumerate(old)]
    if path in sources.with_bom:
        old[0], new[0] = f"\ufeff{old[0]}", f"\ufeff{new[0]}"
    return old, new


def _diff(name: str, old: list[str], new: list[str]) -> Iterator[str]:
    lines = list(difflib.unified_diff(old, new))[2:]
    # Bytes that are not UTF-8 were not stored, so such lines cannot serve as context.
    if any("\ufffd" in line for line in lines):
        lines = list(difflib.unified_diff(old, new, n=0))[2:]
    yield f"--- {_quoted(f'a/{name}')}\n+++ {_quoted(f'b/{name}')}\n"
    yield from (line if line.endswith("\n") else line + _NO_NEWLINE for line in lines)


def as_patch(result: Result, dialect: str) -> str:
    """It opens with comments on every recommended region, which `patch` passes over."""
    if not _has_recommendations(result):
        raise OffcastError(
            f"{result.path} recommends no region, so there is nothing to patch. "
            "'offcast report' says why."
        )
    sources = read_sources(Experiment(result.path))
    port = _port(result, sources)
    texts = port.plan.texts(dialect)
    comments = []
    if texts:
        folders = [*(str(PurePath(path).parent) for path in texts)]
        folders += [sources.built_in[path] for path in texts if path in sources.built_in]
        root = os.path.commonpath([PurePath("/", folder) for folder in folders])
        is_binary = bool(sources.with_crlf or sources.crlf_lines)
        comments += [f"Apply in {root} with: patch -p1{' --binary' * is_binary}"]
        comments += [*[_GCC_IS_SLOW] * (dialect == "openmp"), ""]
    for place, directive in {
        location(result.profile.regions[number]): one for number, one in port.directives.items()
    }.items():
        comments += [place, *(f"  {line}" for line in _lines(directive))]
    pieces = [f"# {printable(line)}".rstrip() + "\n" for line in comments]
    for path, text in texts.items():
        name = os.path.relpath(PurePath("/", path), root)
        pieces += _diff(name, *_with_endings(path, text, sources))
    return "".join(pieces)
