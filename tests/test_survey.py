"""The survey agrees with the program's own clocks."""

import json
import subprocess

import pytest
from support import OFFCAST, build, collect, line_of, offcast, read_report

from offcast.binary.names import readable_name

SURVEY = ["--step", "survey"]
SPINNING = {
    "OMP_NUM_THREADS": "2",
    "OMP_WAIT_POLICY": "active",
    "KMP_BLOCKTIME": "infinite",
    "KMP_USE_YIELD": "0",
}


@pytest.mark.needs_free_cores
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_threads_share_elapsed_time_and_spinning_is_kept_apart(tmp_path, compiler):
    program = build(tmp_path, "timed.c", "-fopenmp", "-fomit-frame-pointer", compiler=compiler)
    result = collect(tmp_path, program, 150_000, options=SURVEY, env=SPINNING)
    parallel_s, parallel_cpu_s, serial_cpu_s = map(float, result.stdout.split())
    survey = result.report["survey"]
    serial, parallel = (result.region_at("timed.c", text) for text in ("// serial", "// parallel"))
    assert serial["baseline_s"] == pytest.approx(serial_cpu_s, rel=0.15)
    # On a busy machine both threads may be waiting for a core, which is no loop's time.
    assert 0.35 * parallel_cpu_s < parallel["baseline_s"] < 1.05 * parallel_s
    assert survey["threads"] == 2
    assert survey["waiting_cpu_s"] > 0.1 * serial_cpu_s
    assert survey["working_s"] <= survey["elapsed_s"]

    inlined = {r["parent"]: r for r in result.regions_at("timed.c", "in the inlined function")}
    assert inlined.keys() == {serial["id"], parallel["id"]}
    assert inlined[serial["id"]]["function"] == "step"
    assert inlined[serial["id"]]["self_s"] > 0.9 * serial["baseline_s"]
    functions = {function["name"]: function for function in survey["functions"]}
    assert functions["main"]["total_s"] > 0.95 * survey["working_s"]
    assert functions["serial_phase"]["total_s"] == pytest.approx(serial["baseline_s"], rel=0.05)
    assert functions["serial_phase"]["line"] == line_of("timed.c", "x = step(x)")
    assert functions["step"]["self_s"] > 0.9 * survey["working_s"]


@pytest.mark.needs_free_cores
def test_it_works_where_perf_events_are_forbidden(tmp_path):
    program, project = build(tmp_path, "timed.c", "-fopenmp"), tmp_path / "project"
    command = [
        build(tmp_path, "deny_perf.c"),
        OFFCAST,
        "offload",
        "-o",
        project,
        *SURVEY,
        "--",
        program,
        "150000",
    ]
    serial_cpu_s = float(subprocess.check_output(command).split()[2])
    assert not json.loads((project / "e000/survey/summary.json").read_text())["has_fine_clock"]
    [serial] = [
        r for r in read_report(project)["offload"]["regions"] if r["function"] == "serial_phase"
    ]
    assert serial["baseline_s"] == pytest.approx(serial_cpu_s, rel=0.15)


@pytest.mark.needs_free_cores
def test_steps_run_apart_and_share_one_experiment(tmp_path):
    program = build(tmp_path, "exceptions.cpp")
    surveyed = collect(tmp_path, program, 500, 100_000, options=SURVEY)
    assert surveyed.report["offload"]["speedup"] is None
    assert surveyed.region_at("exceptions.cpp", "before the throw")["iterations"] is None
    counted = collect(tmp_path, program, 500, 100_000, options=["--step", "counts"])
    assert [path.name for path in (tmp_path / "project").iterdir()] == ["e000"]
    region = counted.region_at("exceptions.cpp", "before the throw")
    assert region["iterations"] == 50_000_000
    assert region["baseline_s"] > 0.5 * counted.report["offload"]["baseline_s"]


def test_counts_need_no_survey(tmp_path):
    result = collect(tmp_path, build(tmp_path, "call_paths.c"), 10, options=["--step", "counts"])
    region = result.region_at("call_paths.c", "first caller")
    assert (region["flop"], region["baseline_s"], region["why_not"]) == (
        40_000,
        None,
        "not-measured",
    )
    assert "survey" not in result.report


def test_a_program_rebuilt_between_steps_is_refused(tmp_path):
    program = build(tmp_path, "call_paths.c")
    collect(tmp_path, program, 10, options=SURVEY)
    build(tmp_path, "call_paths.c", "-O1")
    done = offcast("offload", "-o", tmp_path / "project", "--step", "counts", "--", program, 10)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"has changed since the survey" in done.stderr


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_ZN7physics5FieldIfE4dampEf.constprop.0", "physics::Field::damp"),
        ("_Z5applyIdEvRSt6vectorIT_SaIS1_EE._omp_fn.2", "apply"),
        ("_ZZ4mainENKUliE_clEi", "main::{lambda#1}::operator()"),
        ("_ZlsRSoRK4Body", "operator<<"),
        ("__solver_MOD_jacobi.isra.0", "solver::jacobi"),
        ("main.cold", "main"),
    ],
)
def test_names_are_those_of_the_source(symbol, name):
    assert readable_name(symbol) == name
