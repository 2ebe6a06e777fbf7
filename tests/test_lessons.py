"""Runs each lesson's commands as its page has them, and checks what the text relies on."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from pytest import approx
from support import OFFCAST, offcast

from offcast.api import open_run

ROOT = Path(__file__).parents[1]


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Gives what the commands printed, and moves to where they ended. A page's `text` blocks are
    quotations of that."""

    def run(name):
        page = (ROOT / "docs/lessons" / name).read_text()
        examples = shutil.copytree(ROOT / "examples", tmp_path / "examples")
        script = "".join(re.findall(r"```sh\n(.*?)```", page, re.S))
        done = subprocess.run(
            ["bash", "-ec", f"exec 2>&1\n{script}"],
            cwd=examples,
            env=os.environ | {"PATH": f"{Path(OFFCAST).parent}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, done.stdout
        printed = " ".join(done.stdout.split())
        for quoted in "".join(re.findall(r"```text\n(.*?)```", page, re.S)).splitlines():
            assert quoted in printed
        monkeypatch.chdir(examples / re.match(r"cd (\w+)", script)[1])
        return printed

    return run


def tasks(run):
    return {task["name"]: task for task in open_run(run).report["gpu"]["tasks"] if task["count"]}


def modelled_s(task):
    return task["metrics"]["seconds"]["value"]


def printed_times(printed):
    """Modelled seconds by kernel, for each table of execution units."""
    units = {"us": 1e-6, "ms": 1e-3}
    return [
        {
            name: float(time) * units[unit]
            for name, time, unit in re.findall(r"(\w+) ~([\d.]+) ([um]s) ", table)
        }
        for table in re.findall(r"Execution units (.*?) Occupancy", printed)
    ]


def test_port(follow):
    printed, plate_bytes = follow("1-port.md"), 4 * 1024**2
    regions = open_run("cpu").report["offload"]["regions"]
    assert sorted(region["line"] for region in regions if region["offload"]) == [9, 13]
    assert Path("ported.c").read_text().count("#pragma omp target") == 3
    checksums = re.findall(r"plate ([0-9a-f]{8})", printed)
    assert len(checksums) == 4 and len(set(checksums)) == 1
    for run, copies in ("first-run", 101), ("second-run", 1):
        transfers = open_run(run).report["gpu"]["transfers"]
        assert transfers["h2d_bytes"] == transfers["d2h_bytes"] == copies * plate_bytes
    assert "Copied to the GPU 4.19 MB 424 MB 101x" in printed
    assert "Copied back 4.19 MB 4.19 MB 1.00x" in printed
    assert "no partner" not in printed


def test_stream(follow):
    printed = follow("2-stream.md")
    on_gen9, large = tasks("small")["triad"], tasks("large")
    assert (on_gen9["flop"], on_gen9["bytes"]) == approx((3 * 2 * 2**21, 3 * 12 * 2**21))
    assert on_gen9["metrics"]["bandwidth"]["dram"]["bytes"] == approx(on_gen9["bytes"], rel=0.02)
    small_on_h100 = printed[: printed.index("(the peak)")]
    assert re.search(r"triad ~\S+ us ~launch", small_on_h100)
    assert re.search(r"triad ~\S+% ~\S+% ~0.0%", small_on_h100)
    share = {
        name: one["metrics"]["bandwidth"]["dram"]["share_of_peak"] for name, one in large.items()
    }
    assert large["triad"]["metrics"]["bounded_by"] == "dram"
    assert share["triad"] > max(0.8, share["copy"])
    assert printed.count("ns a load") == 6


def test_roofline(follow):
    follow("3-roofline.md")
    points = [
        one for one in open_run("sweep").report["roofline"]["points"] if one["basis"] == "modelled"
    ]
    placed = {one["name"]: one for one in points if one["level"] == "requested"}
    for count in 1, 4, 16, 64, 256:
        point = placed[f"fma_{count}"]
        assert point["intensity"] == approx(2 * count / 8)
        assert point["bounded_by"] == ("dram" if 2 * count / 8 < 65.1 / 3.03 else "compute")
    assert placed["fma_64"]["seconds"] < 1.25 * placed["fma_1"]["seconds"]


def test_spaces(follow):
    printed = follow("4-spaces.md")
    result_bytes, kernels = 4 * 2**20, tasks("filters")
    taps, tiles = 16 * result_bytes, result_bytes * (128 + 16) / 128
    for name, expected in {
        "from_global": {"global": taps + result_bytes},
        "from_local": {"global": tiles + result_bytes, "local": tiles + taps},
        "from_image": {"global": result_bytes, "image": taps},
    }.items():
        spaces = kernels[name]["kernel"]["counted"]["bytes_by_space"]
        assert {k: v for k, v in spaces.items() if v} == approx(expected | {"constant": taps})
    assert len(re.findall(r"DRAM ~8\.[45]\d MB", printed)) == 3
    assert kernels["from_image"]["metrics"]["bandwidth"]["l1"]["bytes"] == approx(
        result_bytes + taps / 32
    )
    gen9, h100 = printed_times(printed)
    assert gen9["from_local"] >= gen9["from_global"] and h100["from_local"] >= h100["from_global"]


def test_occupancy(follow):
    printed = follow("5-occupancy.md")
    h100, gen9 = printed_times(printed)
    assert h100["plain"] > 1.5 * max(h100["padded"], h100["rotated"])
    assert gen9["padded"] > 1.5 * max(gen9["plain"], gen9["rotated"])
    assert printed.count("local-memory-limit") == 1 and f"occupancy of {16 / 56:.1%}" in printed
    assert tasks("tiles")["padded"]["metrics"]["possible_occupancy"]["value"] == approx(32 / 56)


def test_blur(follow):
    follow("6-blur.md")
    reports = [open_run(f"step{step}").report["gpu"] for step in range(1, 6)]
    steps = [[task for task in report["tasks"] if task["count"]] for report in reports]
    of_kernels = {"low-occupancy", "uncoalesced-access", "local-memory-limit", "use-subgroups"}
    rules = [{one["rule"] for one in report["recommendations"]} & of_kernels for report in reports]
    assert rules == [{"low-occupancy"}, *[{"uncoalesced-access"}] * 2, set(), set()]
    bounds = [task["metrics"]["bounded_by"] for step in steps[1:] for task in step]
    assert bounds == ["l1", "l1", "l1", "launch", "launch"]
    assert "exp(" in max(steps[1][0]["kernel"]["lines"], key=lambda line: line["flop"])["text"]
    flop = [sum(task["flop"] for task in step) for step in steps]
    assert flop[2:] == approx([2 * 81 * 512**2] * 2 + [2 * 9 * 512 * (520 + 512)])
    row, pixel, tabled, coalesced, passes = (sum(map(modelled_s, step)) for step in steps)
    assert row > 50 * pixel and tabled == approx(pixel, rel=0.2)
    assert tabled > 2 * coalesced > 2 * passes


def test_the_h100s_results_open_and_its_advice_came_true(tmp_path):
    subprocess.run(["tar", "-xf", ROOT / "examples/h100.tar.xz", "-C", tmp_path], check=True)
    results = tmp_path / "h100"
    reports = {run.name: open_run(run).report for run in results.iterdir()}
    assert len(reports) == 14 and reports["intensity"]["roofline"]["points"]
    assert all(one["headroom"] > 1 for one in reports["intensity"]["roofline"]["points"])

    def blur_s(step):
        return sum(task["compute_s"] for task in tasks(results / f"blur-{step}").values())

    for step, rule in (1, "low-occupancy"), (3, "uncoalesced-access"):
        done = offcast("hotspots", "--step", "model", "-o", results / f"blur-{step}")
        assert done.returncode == 0, done.stderr
        [advice] = open_run(results / f"blur-{step}").report["gpu"]["recommendations"]
        saved_s = blur_s(step) - blur_s(step + 1)
        assert (advice["rule"], advice["saving_s"]) == (rule, approx(saved_s, rel=0.15))
    pairs = "--match", "heat.c:9=average", "--match", "heat.c:13=blend"
    assert offcast("project", results / "heat-cpu", "--target", "h100").returncode == 0
    for port, said in ("first", b"from the copies' bytes"), ("second", b"inside the forecast's"):
        done = offcast("compare", results / "heat-cpu", results / f"heat-{port}", *pairs)
        assert said in b" ".join(done.stdout.split())


def test_frame(follow):
    follow("7-frame.md")
    assert set(tasks("frames")) == {"attract", "move", "background: sky", "scene: stars"}
    summary = open_run("frames").report["gpu"]["frame_summary"]
    assert sum(api["commands"] for api in summary["apis"]) == 6 * 30
    [crossing] = summary["crossings"]
    assert (crossing["way"], crossing["count"], crossing["bytes"]) == ("host", 30, 30 * 16 * 1024)
