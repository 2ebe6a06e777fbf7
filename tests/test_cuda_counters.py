"""Counts and samples CUDA kernels whose work is known: on the mock, and on a GPU if any."""

import csv
import re
import subprocess
from collections import Counter

import pytest
from browser import open_file
from cuda_programs import ROOT, TOOLKIT, Toolchain, has_gpu
from playwright.sync_api import expect
from support import PROGRAMS, line_of, offcast, read_report

from offcast.binary.cubin import Cubin
from offcast.devices.catalog import load_device
from offcast.model.anchoring import anchored_s
from offcast.model.profiled import estimate_profiled
from offcast.result.profiled import ProfiledLaunch
from offcast.result.workload import Work

SOURCE = PROGRAMS / "cuda/counted.cu"
SMALL, LARGE = 1 << 20, 1 << 26
# Over all launches of the scene `known`.
SAXPY_THREADS, HORNER_ROUNDS = 6 * (LARGE + LARGE // 2), 2 * 8000 + 4 * 1000


class Machine(Toolchain):
    def __init__(self, factory, is_mock):
        super().__init__(factory.mktemp("cuda"), is_mock)
        self._factory, self.counted = factory, self.program(SOURCE, debug="-lineinfo")
        if is_mock:
            self.environment["MOCK_GPU_NAME"] = "NVIDIA H100 80GB HBM3"

    def run(self, command, scene, **env):
        """`results` has a line from each run of the program."""
        project = self._factory.mktemp("project")
        log = self._factory.mktemp("log") / "results"
        words = *command.split(), "-o", project, "--", self.counted, scene, log
        done = offcast(*words, env=self.environment | env)
        assert (done.returncode, done.stdout) == (0, b"done\n"), done.stderr.decode()
        report = read_report(project)
        return report | {
            "project": project,
            "results": log.read_text().splitlines(),
            "summary": " ".join(done.stderr.decode().split()),
            "tasks": {task["name"]: task for task in report["gpu"]["tasks"] if task["count"]},
            "said": {warning["code"]: warning["message"] for warning in report["warnings"]},
        }


@pytest.fixture(scope="module")
def mock(tmp_path_factory):
    return Machine(tmp_path_factory, is_mock=True)


@pytest.fixture(scope="module")
def gpu(tmp_path_factory):
    if not has_gpu():
        pytest.skip("needs an NVIDIA GPU")
    return Machine(tmp_path_factory, is_mock=False)


@pytest.fixture(scope="module", params=["mock", "gpu"])
def machine(request):
    return request.getfixturevalue(request.param)


def disassembled_lines(cubin):
    """The source line of each instruction of each section, as nvdisasm gives them."""
    command = TOOLKIT / "bin/nvdisasm", "--print-code", "--print-line-info", cubin
    found, section, line = {}, None, None
    for text in subprocess.check_output(command, text=True).splitlines():
        if heading := re.match(r"\s*\.section\s+\.text\.([^,]+)", text):
            section, line = heading[1], None
        elif place := re.search(r'## File "(.*?)", line (\d+)', text):
            line = place[1], int(place[2])
        elif instruction := re.match(r"\s*/\*(\w{4})\*/", text):
            found[section, int(instruction[1], 16)] = line
    return found


def cubin_for(directory, chip):
    output = directory / f"{chip}.cubin"
    nvcc = TOOLKIT / "bin/nvcc", "-cubin", "-lineinfo", f"-arch={chip}", "-o", output
    subprocess.run([*nvcc, SOURCE], check=True)
    return output


def test_each_instruction_has_the_line_that_nvdisasm_gives(tmp_path):
    path = cubin_for(tmp_path, "sm_80")  # whose relocations have another form than later ones'
    cubin, expected = Cubin(path), disassembled_lines(path)
    assert len(set(expected.values())) > 20
    assert {place: cubin.line_at(cubin.address(*place)) for place in expected} == expected
    path.write_bytes(path.read_bytes()[:5000])
    assert Cubin(path).functions == {}


def test_triad_is_projected_within_a_tenth_of_its_real_times():
    """Its counts are from arithmetic, and its 21 instructions from its SASS."""
    threads, real_s = 8_000_000, {}
    moved = dict.fromkeys(("l1", "l2", "dram"), 24 * threads) | {"local": 0, "sampler": 0}
    work, warps = Work({"fp64_fma": threads, "int32": 5 * threads}), threads // 32
    launch = ProfiledLaunch(
        (threads,), (256,), 0, 0, {"measured": 1}, work, 21 * warps, 32, 1, 3 * warps, moved
    )
    for name in "h100", "h200":
        with (ROOT / f"benchmarks/accuracy/measured/{name}/kernels.csv").open() as file:
            [row] = [row for row in csv.DictReader(file) if row["program"] == "triad"]
        real_s[name] = float(row["kernel_s"]) / int(row["launches"])
    for names in ("h100", "h200"), ("h200", "h100"):
        devices = list(map(load_device, names))
        modelled_s = [estimate_profiled(launch, device).kernel_s for device in devices]
        assert modelled_s[0] == pytest.approx(real_s[names[0]], rel=0.2)
        projected_s = anchored_s(real_s[names[0]], modelled_s, 1, *devices)
        assert projected_s == pytest.approx(real_s[names[1]], rel=0.1)


@pytest.fixture(scope="module")
def known(machine):
    return machine.run("hotspots", "known", OFFCAST_CLANG="/no/clang")


def test_counts_equal_arithmetic_and_profiling_changes_no_time_or_result(machine, known):
    saxpy, horner = known["tasks"]["saxpy"], known["tasks"]["horner"]
    assert (saxpy["flop"], saxpy["bytes"]) == (2 * SAXPY_THREADS, 12 * SAXPY_THREADS)
    assert (horner["flop"], horner["bytes"]) == (2 * HORNER_ROUNDS * SMALL, 6 * 8 * SMALL)
    assert len(set(known["results"])) == 1
    assert not any(code.startswith("cuda-") for code in known["said"])
    metrics = saxpy["metrics"]
    dram = metrics["bandwidth"]["dram"]
    assert dram["bytes"] == pytest.approx(12 * SAXPY_THREADS, rel=0.1)
    assert (metrics["sectors_per_request"]["value"], metrics["simd_use"]["value"]) == (4, 1)
    shares = [metrics[name] for name in ("active", "stalled", "idle", "achieved_occupancy")]
    assert {one["basis"] for one in (*shares, dram, metrics["seconds"])} == {"measured"}
    if machine.is_mock:
        assert [one["value"] for one in shares] == pytest.approx([0.2, 0.7, 0.1, 0.75])
        assert saxpy["compute_s"] == pytest.approx(12 * 2e-6 + 12 * SAXPY_THREADS / 3e12, rel=1e-4)
        launches = saxpy["kernel"]["launches"]
        assert (launches["measured"], launches["scaled"], len(known["results"])) == (4, 8, 3)


def test_samples_are_given_to_lines(machine, known):
    sampled, line = known["tasks"]["saxpy"]["kernel"]["sampled"], line_of(SOURCE, "line of saxpy")
    hottest = sampled["lines"][0]
    assert (hottest["file"], hottest["line"], sampled["problem"]) == (str(SOURCE), line, None)
    assert next(iter(hottest["stalls"])) == "long_scoreboard"
    assert f"counted.cu:{line}" in known["summary"]
    if machine.is_mock:  # Its first 14 instructions have 1 to 14 samples, in each of two launches.
        assert sampled["samples"] == 2 * 105
        assert sampled["stalls"] == pytest.approx(
            {"long_scoreboard": 91 / 105, "selected": 14 / 105}
        )


def test_a_strided_kernel_is_told_what_it_wastes(machine, known):
    assert "uncoalesced-access" not in {one["rule"] for one in known["gpu"]["recommendations"]}
    run = machine.run("hotspots", "strided")
    [advice] = [one for one in run["gpu"]["recommendations"] if one["rule"] == "uncoalesced-access"]
    assert "uses 12.5% of the global memory" in advice["message"]
    assert advice["place"]["line"] == line_of(SOURCE, "the strided line")
    # Seven eighths of its traffic go, and its groups still have to start.
    assert 0.7 < advice["saving_s"] / run["tasks"]["strided_saxpy"]["compute_s"] < 7 / 8


def test_samples_are_shown_beside_sass(known, page):
    view = open_file(
        page, known["project"] / "e000/report/index.html", "view=hotspots&kernels=saxpy"
    )
    view.get_by_role("row").filter(has=page.get_by_title("saxpy", exact=True)).press("Enter")
    expect(view.get_by_role("grid", name="Source")).to_contain_text("global memory")
    expect(view.locator(".instruction.current", has_text="FFMA")).to_have_count(1)


def test_where_counters_are_denied_kernels_are_timed_and_the_fix_is_named(mock):
    run = mock.run("hotspots", "once", MOCK_CUPTI="denies")
    saxpy = run["tasks"]["saxpy"]
    assert saxpy["compute_s"] and saxpy["flop"] is None and len(run["results"]) == 2
    assert saxpy["metrics"]["active"]["basis"] == "unavailable"
    for text in run["said"]["cuda-unprofiled"], saxpy["metrics"]["active"]["note"]:
        assert "NVreg_RestrictProfilingToAdminUsers=0" in text


def test_a_roofline_places_kernels_here_and_on_another_gpu(machine):
    run = machine.run("roofline --gpu --target h200", "known")
    points = {
        (point["name"], point["level"], point["basis"]): point
        for point in run["roofline"]["points"]
    }
    saxpy, horner = points["saxpy", "dram", "measured"], points["horner", "l1", "measured"]
    assert saxpy["intensity"] == pytest.approx(2 / 12, rel=0.1)
    assert horner["intensity"] == pytest.approx(2 * HORNER_ROUNDS / (6 * 8), rel=0.02)
    assert (saxpy["bounded_by"], horner["bounded_by"]) == ("dram", "compute")
    assert not any("beats" in (point["caution"] or "") for point in points.values())
    regions = {region["function"]: region for region in run["offload"]["regions"]}
    assert regions["horner"]["flop_fp64"] == 2 * HORNER_ROUNDS * SMALL
    assert {region["method"] for region in regions.values()} == {"anchored"}
    if machine.is_mock:  # An H200 has an H100's units, and memory that is 1.4 times as fast.
        gains = {k: one["baseline_s"] / one["estimate"]["kernel_s"] for k, one in regions.items()}
        assert gains["horner"] == pytest.approx(1, rel=0.02) and 1.1 < gains["saxpy"] < 1.41


def test_a_kernel_that_is_launched_once_takes_two_runs_to_count(machine):
    run = machine.run("offload --gpu --target h200", "once")
    [saxpy] = run["offload"]["regions"]
    assert (saxpy["flop"], saxpy["bytes"]) == (2 * LARGE, 12 * LARGE)
    assert saxpy["estimate"] and list(Counter(run["results"]).values()) == [3]


def test_launches_that_cannot_be_profiled_safely_are_named(machine):
    run = machine.run("offload --gpu --target h200", "awkward")
    reasons = {name: task["kernel"]["unknown"] for name, task in run["tasks"].items()}
    assert reasons.pop("spin<3>") == []  # on managed memory, while another thread launches
    del reasons["spin<4>"]  # that thread's, which each run launches another number of times
    expected = {
        "spin<0>": "a graph",
        "spin<1>": "being captured",
        "spin<2>": "pinned memory",
        "on_tensor_cores": "tensor cores",
    }
    assert reasons.keys() == expected.keys() and len(set(run["results"])) == 1
    for name, [unknown] in reasons.items():
        assert expected[name] in unknown["reason"] and run["tasks"][name]["flop"] is None
