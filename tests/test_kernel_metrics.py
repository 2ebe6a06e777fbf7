"""The metrics, advice and page of `offcast hotspots`, on one run that is modelled many times."""
# ruff: noqa: F811

import json
import re
import shutil
import sys
from xml.etree import ElementTree

import pytest
from browser import browser, open_file, overflows, page  # noqa: F401
from cuda_programs import Toolchain
from msgspec.structs import replace
from playwright.sync_api import expect
from pytest import approx
from support import PROGRAMS, line_of, offcast, read_report
from test_hotspots import HERE, QUICK_POCL
from written_trace import Run

from offcast.analysis.hotspots.rules import kernel_recommendations
from offcast.cli.gui.runs import Project
from offcast.cli.gui.setup import Setup, command_of
from offcast.cli.hotspots import remodel
from offcast.cli.page import write_page
from offcast.devices.catalog import load_device, shipped_targets
from offcast.report.document import as_json
from offcast.result.diagnosis import Recommendation
from offcast.result.kernel_counters import KernelCounters, write_kernel_counters
from offcast.result.kernels import read_kernels
from offcast.result.store import Experiment
from offcast.result.timeline import TracedDevice
from offcast.result.trace_store import load_result, write_diagnosis

SOURCE, ITEMS = "hotspots/metrics.cl", 2048**2
H100 = "NVIDIA H100 80GB HBM3"
RULES = "uncoalesced-access", "use-subgroups", "low-occupancy", "local-memory-limit"


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    project = tmp_path_factory.mktemp("metrics")
    words = "--replay-limit", 0, "--", sys.executable, HERE / "metrics.py"
    done = offcast("hotspots", "-o", project, *words, env=QUICK_POCL)
    assert done.returncode == 0, done.stderr.decode()
    return project / "e000", words_of(done.stderr)


@pytest.fixture
def run(collected, tmp_path):
    return shutil.copytree(collected[0], tmp_path / "e000")


def words_of(output):
    return " ".join(output.decode().split())


def stored(run):
    gpu = json.loads(as_json(load_result(Experiment.open(run))))["gpu"]
    metrics = {task["name"]: task["metrics"] for task in gpu["tasks"] if task["metrics"]}
    return metrics, [one for one in gpu["recommendations"] if one["rule"] in RULES]


def modelled(run, target, *patterns):
    remodel(load_result(Experiment.open(run)), load_device(str(target)), None, list(patterns))
    return stored(run)


def values(metrics, *names):
    return tuple(metrics[name]["value"] for name in names)


def pass_off_as(run, name):
    path = run / "timeline/legend.json"
    legend = json.loads(path.read_text())
    del legend["checksum"]
    legend["devices"][0] |= {"name": name, "is_cpu": False}
    path.write_text(json.dumps(legend))


def test_figures_follow_from_arithmetic(run):
    kernels, _ = modelled(run, "gen9_gt2")
    copy, few, tile = kernels["copy"], kernels["one_group"], kernels["large_tile"]
    assert (copy["threads"]["value"], copy["threads"]["basis"]) == (ITEMS / 16, "modelled")
    for level in "l1", "l2", "dram":
        assert copy["bandwidth"][level]["bytes"] == approx(8 * ITEMS, rel=0.01)
    assert copy["stalled"]["value"] > 0.7 and "link" not in copy["bandwidth"]
    # Published streams on a Gen9 reach 80% of DRAM's nominal 34 GB/s.
    streamed = copy["bandwidth"]["dram"]["bytes_per_s"]
    assert copy["bounded_by"] == "dram" and 0.6 * 34e9 < streamed < 0.8 * 34e9
    for level in "gti", "llc":
        assert copy["bandwidth"][level]["share_of_peak"] == approx(streamed / (64 * 1.15e9))
    assert kernels["arithmetic"]["active"]["value"] > 0.9
    assert 0.85 < kernels["arithmetic"]["rates"]["fp32"]["share_of_peak"] < 1

    assert copy["simd_use"]["value"] == 1
    assert kernels["one_in_four"]["simd_use"]["value"] == approx(1 / 4, rel=0.02)
    # 40 work-items fill 3 sub-groups of 16, which leave 21 of the 24 EUs empty.
    assert values(few, "threads", "simd_use", "idle") == approx((3, 40 / 48, 21 / 24), rel=0.01)
    # 16,400 bytes take 32 KiB of the 64, so two groups of 4 threads are in a unit's 56 slots.
    assert tile["occupancy"]["limiter"] == "local-memory"
    assert tile["achieved_occupancy"]["value"] == approx(8 / 56, rel=0.01)
    refused = kernels["large_group"]["active"]
    assert refused["value"] is None and "1,024 work-items" in refused["note"]

    copy = modelled(run, "gen12_tgl", "copy")[0]["copy"]
    assert (copy["bounded_by"], copy["bandwidth"]["dram"]["peak_bytes_per_s"]) == ("dram", 51e9)
    assert 0.85 < copy["bandwidth"]["dram"]["share_of_peak"] < 1
    assert copy["bandwidth"]["gti"]["share_of_peak"] is None
    assert "no peak" in copy["bandwidth"]["gti"]["note"]


def test_figures_are_labelled_and_within_their_limits(run):
    on_all = (modelled(run, gpu, "tr*", "copy", "one_group")[0] for gpu in shipped_targets())
    for name, kernel in (pair for kernels in on_all for pair in kernels.items()):
        states = values(kernel, "active", "stalled", "idle")
        assert sum(states) == approx(1) and min(states) >= 0, name
        achieved, possible = values(kernel, "achieved_occupancy", "possible_occupancy")
        assert 0 < achieved <= possible <= 1, name
        assert all(rate["share_of_peak"] <= 1 for rate in kernel["rates"].values()), name
        for level in "local", "l1", "l2", "dram":
            assert kernel["bandwidth"][level]["basis"] == "modelled", (name, level)
            assert kernel["bandwidth"][level]["share_of_peak"] <= 1, (name, level)


@pytest.mark.parametrize("target", ["h100", "xehpg_512xve"])
def test_rules_find_what_was_planted_and_spare_the_twins(run, target):
    planted = {
        "transpose": ["uncoalesced-access"],
        "tree": ["use-subgroups"],
        "neighbours": ["use-subgroups"],
        "one_group": ["low-occupancy"],
    }
    good = "copy", "arithmetic", "tiled_transpose", "strided_once", "tree_after_much", "strangers"
    found = {name: modelled(run, target, name)[1] for name in (*planted, *good)}
    rules = {name: [one["rule"] for one in advice] for name, advice in found.items()}
    if target == "h100":  # its 48 groups are too few for this GPU
        rules["tree_after_much"] = [r for r in rules["tree_after_much"] if r != "low-occupancy"]
    assert rules == planted | {name: [] for name in good}
    [strided], [tree] = found["transpose"], found["tree"]
    assert strided["place"]["line"] == line_of(SOURCE, "down a column")
    assert "writes `y`" in strided["message"] and "8,192 bytes apart" in strided["message"]
    assert tree["place"]["line"] == line_of(SOURCE, "part[me + d]")
    assert "8 barriers" in tree["message"] and f"on {target}" in tree["message"]

    # The fix makes the transpose a copy.
    kernels, _ = modelled(run, target, "transpose", "copy")
    before_s, after_s = (kernels[name]["seconds"]["value"] for name in ("transpose", "copy"))
    assert strided["saving_s"] == approx(before_s - after_s, rel=0.1)


def test_advice_says_which_device_it_is_about(run, page):
    """A CPU device shares the host's memory, and an H100 does not."""
    trace = load_result(Experiment.open(run))
    shared = Recommendation("zero-copy", "Copies.", "Map it.", 9.0, None, 0, 0.001)
    diagnosis = replace(trace.diagnosis, recommendations=[shared])
    write_diagnosis(Experiment(run), trace.manifest, diagnosis)
    words = "--step", "model", "--kernel", "transpose", "--target", "h100"
    printed = words_of(offcast("hotspots", "-o", run, *words).stderr)
    order = "on h100 .*uncoalesced-access.* where it ran, .* may not hold on h100 .*zero-copy"
    assert re.search(f"What to do {order}", printed)
    advice = read_report(run)["gpu"]["recommendations"]
    assert {a["rule"]: a["target"] for a in advice} == {RULES[0]: "h100", "zero-copy": None}
    view = open_file(page, run / "report/index.html", "view=summary")
    for title, rule in ("on h100", "uncoalesced-access"), ("where it ran", "zero-copy"):
        card = view.get_by_role("region", name=f"Recommendations {title}")
        expect(card.get_by_role("listitem")).to_contain_text([rule])
        expect(card.get_by_role("listitem")).to_have_count(1)


def test_on_its_own_gpu_a_saving_is_a_share_of_the_time_that_matters(run):
    kernels = modelled(run, "h100", "transpose", "copy")[0]
    share = 1 - kernels["copy"]["seconds"]["value"] / kernels["transpose"]["seconds"]["value"]
    counts = [one for one in read_kernels(Experiment(run)).kernels if one.name == "transpose"]

    def savings(others_ms):
        written = Run(TracedDevice(H100, None, False, False, True))
        written.kernel(100, name="transpose")
        written.kernel(others_ms)
        written.finish()
        found = kernel_recommendations(
            written.timeline(), counts, load_device("h100"), {"transpose"}
        )
        return [one.saving_s for one in found]

    assert savings(others_ms=100) == [approx(0.1 * share, rel=0.05)]
    assert savings(others_ms=10_000) == []


def test_presets_choose_the_tables(collected, run):
    titles = "Occupancy.", "Bandwidth against", "Traffic at", "Arithmetic against", "Operations of"

    def printed(preset):
        words = "--step", "model", "--metrics", preset, "--kernel", "tree", "--target", "gen9_gt2"
        done = offcast("hotspots", "-o", run, *words)
        assert done.returncode == 0, done.stderr.decode()
        return words_of(done.stderr)

    def tables(text):
        return [int(title in text) for title in titles]

    assert tables(collected[1]) == [1, 1, 0, 0, 0]
    assert "h100, the NVIDIA H100 SXM, which the kernels did not run on" in collected[1]
    assert tables(printed("global-local-accesses")) == [1, 0, 1, 0, 0]
    assert tables(printed("compute-extended")) == [1, 1, 0, 1, 0]
    assert tables(printed("instruction-count")) == [0, 0, 0, 0, 1]
    assert tables(text := printed("full-compute")) == [1, 1, 1, 1, 1]
    assert "barrier 8.39 M" in text and re.search(r"tree ~\S+ [mu]s ~\w+ (~\S+% ){3}~65\.5 k", text)
    assert list(stored(run)[0]) == ["tree"]


def test_counters_count_on_the_gpu_that_they_came_from_alone(run, page):
    pass_off_as(run, H100)
    counters = KernelCounters("copy", "opencl", "A mock", 1, 1e-3, 0.25, 0.7, bytes={"dram": 10**9})
    write_kernel_counters(Experiment(run), [counters])
    kernels, _ = modelled(run, "h100")
    copy = kernels["copy"]
    assert values(copy, "active", "stalled", "idle") == approx((0.25, 0.7, 0.05))
    assert copy["bandwidth"]["dram"]["share_of_peak"] == approx(1e12 / 3.03e12)
    bases = [copy[name]["basis"] for name in ("seconds", "idle", "simd_use")]
    bases += [copy["bandwidth"][level]["basis"] for level in ("dram", "l2")]
    assert bases == ["measured", "measured", "modelled", "measured", "modelled"]
    rate = copy["bandwidth"]["l2"]["bytes_per_s"]
    assert rate == approx(8 * ITEMS / copy["seconds"]["value"], rel=0.01)
    # No CPU copies as fast as an H100.
    assert copy["bounded_by"] is None and "rough" in copy["seconds"]["note"]
    write_page(load_result(Experiment.open(run)))
    view = open_file(page, run / "report/index.html", "view=hotspots&kernels=copy")
    expect(view.get_by_role("grid", name="Kernels")).to_contain_text("5.0%measured100.0%modelled")
    assert modelled(run, "h200")[0]["copy"]["active"]["basis"] == "modelled"


def test_a_gpu_with_no_file_has_only_what_was_measured(run, tmp_path):
    pass_off_as(run, "Card")
    write_kernel_counters(Experiment(run), [KernelCounters("copy", "opencl", "A mock", 1, 1, 0.5)])
    done = offcast("hotspots", "-o", run, "--step", "model", env={"XDG_CACHE_HOME": str(tmp_path)})
    assert done.returncode == 0 and "offcast calibrate" in words_of(done.stderr)
    kernels, advice = stored(run)
    assert values(kernels["copy"], "active", "idle", "simd_use") == (0.5, None, None)
    assert kernels["tree"]["active"]["basis"] == "unavailable" and not advice

    # As a calibrated one, this file has no table of what a unit holds.
    (path := tmp_path / "card.toml").write_text(
        'format_version = 1\nbased_on = "h100"\ntitle = "Card"'
    )
    tile = modelled(run, path)[0]["large_tile"]
    assert tile["seconds"]["basis"] == "measured"
    assert "a unit's limits" in tile["possible_occupancy"]["note"]


def test_cuda_kernels_have_their_geometry_and_say_what_is_missing(tmp_path):
    mock = Toolchain(tmp_path, is_mock=True)
    words = mock.program(PROGRAMS / "cuda/scenes.cu", level="-O0"), "geometry", 2640, 128, 0
    environment = mock.environment | {"MOCK_GPU_NAME": H100, "MOCK_CUPTI": "denies"}
    done = offcast("hotspots", "-o", tmp_path / "p", "--", *words, env=environment)
    assert "only root use the GPU's counters" in words_of(done.stderr)
    spin = stored(tmp_path / "p")[0]["spin"]
    assert spin["threads"]["value"] % (2640 * 4) == 0 and spin["seconds"]["basis"] == "measured"
    assert spin["possible_occupancy"] == {"value": 1, "basis": "modelled", "note": None}
    assert spin["active"]["basis"] == spin["bandwidth"]["dram"]["basis"] == "unavailable"


def test_the_page_by_keyboard(run, page):
    offcast("project", run, "--target", "gen12_tgl", check=True)
    view = open_file(page, run / "report/index.html", "view=hotspots&theme=dark")

    def choose(name):
        view.get_by_role("row").filter(has=page.get_by_title(name, exact=True)).press("Enter")

    choose("copy")
    diagram = view.get_by_role("region", name="Architecture")
    expect(diagram.locator(".part.limit")).to_have_attribute("aria-label", "DRAM")
    expect(diagram.get_by_label("L3 to GTI")).to_contain_text("33.6\xa0MB")
    expect(diagram.get_by_label("Local memory", exact=True)).to_contain_text("__localCUDA: shared")
    expect(diagram.get_by_label("LLC", exact=True)).to_be_visible()
    with page.expect_download() as saved:
        diagram.get_by_label("Save as SVG").press("Enter")
    assert "Bottleneck" in "".join(ElementTree.parse(saved.value.path()).getroot().itertext())
    with page.expect_download() as saved:
        diagram.get_by_label("Save as PNG").press("Enter")
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")

    # At best, a sub-group has 8 lanes: a group takes 8 of a unit's 112 slots.
    choose("large_tile")
    slider = view.get_by_role("slider", name="Local memory")
    expect(slider).to_have_attribute("aria-valuetext", "Now, 16,400 bytes: 28.6%")
    slider.press("ArrowLeft")
    expect(slider).to_have_attribute("aria-valuetext", "With 16,384 bytes: 57.1%")

    choose("arithmetic")
    expect(diagram.locator(".part.limit")).to_have_attribute("aria-label", "Execution units")
    line = view.get_by_role("grid", name="Source").locator("[aria-selected=true]")
    expect(line).to_contain_text("<img src=x onerror=alert(1)>")
    chosen = view.locator(".instruction.current")
    expect(chosen.first).to_contain_text(f"{132 * 8 * 256:,}")
    view.get_by_role("button", name="Clang's PTX").press("Enter")
    expect(chosen.filter(has_text="fma.rn.f32").first).to_be_visible()
    line.press("ArrowDown")
    expect(chosen.filter(has_text="st.global.f32")).to_have_count(1)
    view.get_by_role("button", name="CPU's code").press("Enter")
    expect(view.get_by_label("Assembly", exact=True)).to_contain_text("_pocl_kernel_arithmetic")
    expect(view.get_by_text("PoCL built this for the CPU, and ran it")).to_be_visible()
    assert not overflows(page)


def test_the_guis_form_gives_the_command(tmp_path):
    setup = Setup("hotspots", "./app", directory=str(tmp_path), kernels="a* -b", kernel_target="l4")
    words = command_of(setup, Project(tmp_path / "p")).words
    assert " ".join(words) == "hotspots --kernel=a* --kernel=-b --target l4 -o p -- ./app"
