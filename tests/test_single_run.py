"""One launch gives a whole forecast, with the program's own threads, input and output."""

import os
import subprocess

import pytest
from support import build, collect, offcast

from offcast.result.store import Experiment

N, ROWS, COLUMNS, STEPS = 1 << 18, 512, 512, 30
THREADS = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
GIVEN = {"input": b"%d\n" % STEPS}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    directory = tmp_path_factory.mktemp("once")
    library = build(directory, "once_library.c", "-shared", "-fPIC", name="libonce.so")
    return build(directory, "once.c", "-fopenmp", library)


@pytest.fixture(scope="module")
def once(program, tmp_path_factory):
    directory = tmp_path_factory.mktemp("single")
    settings = {"cwd": directory, "env": THREADS, **GIVEN}
    return directory, collect(directory, "env", program, options=["--single-run"], **settings)


def test_the_program_runs_once_and_unchanged(program, once, tmp_path):
    directory, result = once
    alone = subprocess.check_output(program, cwd=tmp_path, env=os.environ | THREADS, **GIVEN)
    assert (result.status, result.stdout) == (0, alone)
    assert len((directory / "runs.txt").read_text().split()) == 1
    assert result.report["offload"]["baseline_threads"] == 3
    assert "single-run" in result.warnings


def test_counts_verdicts_and_transfers_cover_all_threads(once):
    _, result = once
    spread = result.region_at("once.c", "// spread")
    assert (spread["calls"], spread["iterations"]) == (STEPS, STEPS * N)
    assert (spread["dependency"], spread["offload"]) == ("parallel", True)
    assert result.parent_of(spread) == result.region_at("once.c", "// time")
    used = {data["name"]: data for data in spread["objects"]}
    assert (used["a"]["read_bytes"], used["a"]["h2d_bytes"]) == (8 * N, 8 * N)
    # The kernel fills b, so nothing of it is copied in.
    assert (used["b"]["written_bytes"], used["b"]["h2d_bytes"]) == (8 * N, 0)
    assert result.region_at("once.c", "// recurrence")["dependency"] == "carried"
    assert result.region_at("once_library.c", "// linked")["iterations"] == 1000


def test_an_array_on_the_leaders_stack(once):
    used = {data["name"]: data for data in once[1].region_at("once.c", "// rows")["objects"]}
    assert used.keys() == {"b", "grid"}
    assert used["grid"]["written_bytes"] == pytest.approx(8 * ROWS * COLUMNS / 4, rel=0.01)


def test_a_loop_around_a_team_is_not_vouched_for(once):
    found = once[1].region_at("once.c", "// rounds")["dependence"]
    assert (found["verdict"], found["object"]) == ("unknown", "OpenMP's other threads")


@pytest.mark.needs_free_cores
def test_the_time_of_checking_is_left_out(tmp_path):
    """Checking this loop takes many times its own time, which the program alone tells."""
    program = build(tmp_path, "once_gather.c")
    alone_s = float(subprocess.check_output(program).split()[1])
    result = collect(tmp_path, program, options=["--single-run"])
    stacks = Experiment.open(tmp_path / "project").read_survey().stacks
    with_checks_s = float(result.stdout.split()[1])
    assert with_checks_s > 3 * alone_s
    assert alone_s / 2 < stacks.cpu_ns.sum() / 1e9 < 2 * alone_s
    gather = result.region_at("once_gather.c", "// gather")
    assert gather["baseline_s"] > 0.8 * result.report["survey"]["working_s"]


def test_an_earlier_survey_finds_the_code_behind_a_script(program, tmp_path):
    script = tmp_path / "run.sh"
    script.write_text(f"#!/bin/sh\nexec {program}\n")
    script.chmod(0o755)
    refused = offcast("offload", "--single-run", "--", script, cwd=tmp_path)
    assert (refused.returncode, b"--from-survey" in refused.stderr) == (1, True)
    assert not (tmp_path / "runs.txt").exists()

    offcast("offload", "--step", "survey", "-o", "small", script, cwd=tmp_path, input=b"5")
    options = ["--from-survey", "small", "--accuracy", "low"]
    result = collect(tmp_path, script, options=options, cwd=tmp_path, input=b"9")
    assert result.region_at("once.c", "// spread")["iterations"] == 9 * N
    assert result.report["offload"]["speedup"] is not None
    other = offcast("offload", *options, "--", "true", cwd=tmp_path)
    assert (other.returncode, b"a survey of another program" in other.stderr) == (1, True)


def test_two_runs_are_announced_and_share_piped_input(program, tmp_path):
    result = collect(tmp_path, program, options=["--accuracy", "low"], cwd=tmp_path, input=b"2")
    assert "--single-run" in result.stderr.splitlines()[0]
    assert result.region_at("once.c", "// time")["iterations"] == 2


def test_signal_handlers_and_longjmp_under_both_collectors_at_once(tmp_path):
    program = build(tmp_path, "signals.c")
    result = collect(tmp_path, program, 600, 50_000, options=["--single-run"])
    assert result.stdout.endswith(b"200 ticked=1 urgent=1 cut_short=0 ours=1\n")
    assert result.region_at("signals.c", "around the jumps")["iterations"] == 600
