"""Each marked loop of tests/programs/transfers is recommended, and copies what its plain port
would. The marks are arithmetic on the source, and model-labelled."""

import re
from pathlib import Path

import pytest
from support import AMD, PROGRAMS, build, collect

SUITE = sorted(path.name for path in (PROGRAMS / "transfers").iterdir())
LEVELS = {"O2": ["-O2"], "native": AMD}


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("name", SUITE)
def test_bytes_and_directions(tmp_path, name, level):
    source = PROGRAMS / "transfers" / name
    program = build(tmp_path, source, *LEVELS[level])
    result = collect(tmp_path, program, options=["--accuracy", "high"])
    marks = [
        (number + 1, dict(re.findall(r"(\w+)=(\S+)", text)))
        for number, text in enumerate(source.read_text().splitlines(), 1)
        if "port:" in text
    ]
    assert marks
    for line, wanted in marks:
        at_line = [
            r for r in result.regions if (Path(r["file"] or "").name, r["line"]) == (name, line)
        ]
        region = at_line[0]
        assert region["offload"], region["reason"]
        for way, key in ("in", "h2d_bytes"), ("out", "d2h_bytes"):
            assert region["estimate"][key] == pytest.approx(eval(wanted.pop(way)), rel=0.03), line
        if rule := wanted.pop("tip", None):
            assert rule in [tip["rule"] for tip in region["advice"]]
        directions = {data["name"]: data["direction"] for data in region["objects"]}
        assert wanted.items() <= directions.items()


def test_a_loop_that_is_called_twice_keeps_its_data_in_between(tmp_path):
    result = collect(tmp_path, build(tmp_path, "called_twice.c"), options=["--accuracy", "high"])
    calls = result.regions_at("called_twice.c", "to bend")
    assert len(calls) == 2
    for key in "h2d_bytes", "d2h_bytes":
        assert sum(region["estimate"][key] for region in calls) == 8 * 1_000_000


def test_a_buffer_that_a_long_first_step_fills_is_not_copied_in(tmp_path):
    program = build(tmp_path, "too_long_buffers.c")
    result = collect(tmp_path, program, 150, options=["--accuracy", "medium"])
    estimate = result.region_at("too_long_buffers.c", "// blur")["estimate"]
    assert estimate["h2d_bytes"] == 4 * 1000 * 1000
