"""`offcast compare`: written traces against arithmetic, and a real port on PoCL."""

import json

import pytest
from browser import browser, open_file, overflows, page  # noqa: F401
from opencl_support import build_client
from pytest import approx
from support import build, collect, line_of, offcast
from written_trace import DISCRETE, MB, Run

from offcast.analysis.compare.matching import matched, source_loops
from offcast.result.diagnosis import Place, Task
from offcast.result.store import Experiment, new_manifest
from offcast.result.store import Run as Ending
from offcast.result.trace_store import write_diagnosis, write_timeline

SOURCE, STEPS, ITEMS = "assumptions.c", 30, 500 * 400
FLUXES, ROWS = (line_of(SOURCE, f"/* {mark} */") for mark in ("fluxes", "rows"))


def stored(project, run):
    experiment, manifest = Experiment.create(project), new_manifest(["./app"])
    manifest.trace = Ending(run.now / 1e9, 0)
    write_timeline(experiment, run.timeline())
    return write_diagnosis(experiment, manifest, run.diagnosis()).path


def compared(*words):
    done = offcast("compare", *words, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def forecast(tmp_path_factory):
    directory = tmp_path_factory.mktemp("compare")
    result = collect(directory, build(directory, SOURCE), options=["--enforce", "--accuracy=high"])
    result.project = directory / "project"
    return result


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    """The second keeps its data on the device, and has a faster kernel on another line."""
    project, runs = tmp_path_factory.mktemp("traces"), []
    for is_tuned in False, True:
        run = Run(DISCRETE)
        data = run.buffer(8 * MB)
        for step in range(10):
            if not (is_tuned and step):
                run.upload(data, 9, content=77)
            name = f"__omp_offloading_3a_{is_tuned:x}_solve_l{20 + is_tuned}"
            run.kernel(2 if is_tuned else 4, reads=[data], name=name)
            run.finish()
        run.kernel(1, name="<b>new</b>" if is_tuned else "old")
        run.finish()
        runs.append(stored(project, run))
    return runs


def test_two_traces_differ_by_kernel_copy_verdict_and_rule(traces):
    found = compared(*traces)["traces"]
    assert found["verdict"] == {"before": "transfer-bound", "after": "gpu-bound"}
    assert found["transfers"]["h2d_bytes"] == {"before": 80 * MB, "after": 8 * MB}
    assert found["rules"]["redundant-transfer"] == {"before": approx(0.081, 0.01), "after": None}
    solve, *others = found["tasks"]
    assert solve["compute_s"] == approx({"before": 0.04, "after": 0.02})
    assert solve["h2d_s"] == approx({"before": 0.09, "after": 0.009})
    assert [tuple(task["name"].values()) for task in others] == [
        ("old", None),
        (None, "<b>new</b>"),
    ]
    # 131 ms against 30.
    text = offcast("compare", *traces).stdout.decode()
    assert "The second run is 4.36x faster" in text and "old (gone)" in text


def test_the_page_shows_the_tables_and_keeps_names_as_text(traces, page, tmp_path):  # noqa: F811
    offcast("compare", *traces, "--format", "html", "--output", tmp_path / "page.html")
    view = open_file(page, tmp_path / "page.html")
    assert "4.36x faster" in view.inner_text()
    assert "<b>new</b> (new)" in view.get_by_role("table", name="Kernels, measured").inner_text()
    assert not overflows(page)


def test_a_real_ports_kernels_find_their_loops_and_its_extra_copies_show(forecast, tmp_path):
    port = build_client(tmp_path, "port")
    assert offcast("trace", "-o", tmp_path, "--", port, "fetch").returncode == 0
    report = compared(forecast.project, tmp_path)
    pairs = {r["kernel"]: (r["line"], r["matched_by"]) for r in report["port"]["regions"]}
    assert pairs == {
        "fluxes": (FLUXES, "name-and-shape"),
        "advance_kernel": (ROWS, "name-and-shape"),
    }
    assert report["port"]["d2h_bytes"] == {"predicted": 4 * ITEMS, "measured": STEPS * 4 * ITEMS}
    assert {"other-device", "other-arguments"} <= {w["code"] for w in report["warnings"]}


def test_the_term_that_was_off_is_named(forecast, tmp_path):
    estimates = {r["line"]: r["estimate"] for r in forecast.regions if r["offload"]}
    run = Run(DISCRETE)
    state = run.buffer(4 * ITEMS)
    run.upload(state, 1e3 * estimates[FLUXES]["transfer_s"])
    for _ in range(STEPS):
        run.kernel(1e3 * estimates[FLUXES]["kernel_s"] / STEPS, [state], name="k1", groups=3125)
        run.kernel(100, writes=[state], name="k2", groups=3125)
    run.download(state, 1e3 * estimates[ROWS]["transfer_s"])
    trace = stored(tmp_path, run)
    report = compared(forecast.project, trace, "--match", f"{SOURCE}:{FLUXES}=k1")
    rows = {
        r["kernel"]: (r["line"], r["matched_by"], r["off_term"]) for r in report["port"]["regions"]
    }
    assert rows == {"k1": (FLUXES, "given", None), "k2": (ROWS, "shape", "kernels")}
    port, made = report["port"], forecast.report["offload"]
    assert port["off_term"] == "kernels"
    for way in "h2d_bytes", "d2h_bytes":
        assert sum(row[way]["predicted"] for row in port["regions"]) == port[way]["predicted"]
    assert sum(term["predicted"] for term in port["terms_s"].values()) == approx(
        made["estimated_s"] + made["startup_s"]
    )
    assert port["speedup"]["measured"] == approx(made["baseline_s"] / (run.now / 1e9))
    assert "other-device" not in {warning["code"] for warning in report["warnings"]}
    done = offcast("compare", trace, forecast.project)
    assert (done.returncode, b"is no trace" in done.stderr) == (2, True)


def task(name, count=STEPS, items=None, place=None):
    return Task(
        name, "cuda", count, 1, 0, 0, 0, 0, place=place, global_size=items and [items, 1, 1]
    )


@pytest.mark.parametrize(
    ("tasks", "lines"),
    [
        ([task("__omp_offloading_fd01_2c_advance_l16"), task("fluxes$_omp_fn$0")], [ROWS, FLUXES]),
        ([task("void sim::advance<float>(float*)"), task("_Z6fluxesPKfPf")], [ROWS, FLUXES]),
        ([task("k", items=ITEMS + 192, place=Place("advance", "a.cu", 9))], [ROWS]),
        # The inner loop was ported, with a launch for each row.
        ([task("advance_16_gpu", STEPS * 500, 512)], [ROWS + 1]),
        ([task("omp target advance:17"), task("omp target fluxes#0")], [ROWS, FLUXES]),
        # Either could be either.
        ([task("k1", items=ITEMS), task("k2", items=ITEMS)], [None, None]),
    ],
)
def test_kernels_are_matched_only_on_evidence(forecast, tasks, lines):
    result = Experiment.open(forecast.project).load()
    pairs = matched(source_loops(result.profile, result.forecast), tasks, [])
    found = {kernel.name: loop and loop.regions[0].line for loop, kernel, _ in pairs if kernel}
    assert [found[kernel.name] for kernel in tasks] == lines
