"""Checks a report against the `expect` comments of a test program."""

import re
from pathlib import Path

from support import PROGRAMS

_EXACT = {
    "calls": "calls",
    "iterations": "iterations",
    "min": "iterations_min",
    "max": "iterations_max",
}
_WITHIN_ONE_PERCENT = {"flop": "flop", "fp32": "flop_fp32", "fp64": "flop_fp64", "bytes": "bytes"}


def _found(collected, region, key):
    if key == "parent":
        return (collected.parent_of(region) or {}).get("line")
    if key in _EXACT | _WITHIN_ONE_PERCENT:
        return region[(_EXACT | _WITHIN_ONE_PERCENT)[key]]
    return region[key] if key == "function" else (region["math_calls"] or {}).get(key)


def mismatches(collected, source, ignored=(), **sizes):
    """An underscore in a comment's arithmetic stands for a space."""
    problems, checked = [], 0
    for number, text in enumerate((PROGRAMS / source).read_text().splitlines(), 1):
        if not (match := re.search(r"(?://|!) expect (.*)", text)):
            continue
        place = Path(source).name, number
        regions = [r for r in collected.regions if (Path(r["file"] or "").name, r["line"]) == place]
        if len(regions) != 1:
            problems.append(f"line {number}: {len(regions)} regions")
            continue
        for key, _, formula in (pair.partition("=") for pair in match[1].split()):
            wanted = formula if key == "function" else eval(formula.replace("_", " "), sizes)
            found = _found(collected, regions[0], key)
            is_close = key in _WITHIN_ONE_PERCENT and abs(found - wanted) <= 0.01 * wanted
            if found != wanted and not is_close and key not in ignored:
                problems.append(f"line {number}: {key} is {found}, not {wanted}")
            checked += 1
    assert checked or problems
    return problems
