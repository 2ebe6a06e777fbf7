"""Planted faults on PoCL: each gets its verdict and its rule, and its fix silences the rule."""

import json

import pytest
from support import build, line_of, offcast, read_report

pytestmark = pytest.mark.needs_free_cores

SOURCE = "trace/planted.c"
LARGE, SMALL, STEPS = 16 << 20, 256, 12


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    directory = tmp_path_factory.mktemp("planted")
    program = build(directory, SOURCE, "-lOpenCL")
    vendors = directory / "vendors"
    vendors.mkdir()
    (vendors / "pocl.icd").write_text("libpocl.so.2\n")
    settings = {"POCL_CACHE_DIR": str(directory / "cache"), "OCL_ICD_VENDORS": str(vendors)}

    def run(scenario, mode="plain", scale=1, options=(), launcher=()):
        project = directory / f"{scenario}-{mode}"
        done = offcast(
            "trace",
            "-o",
            project,
            *options,
            "--",
            *launcher,
            program,
            scenario,
            mode,
            scale,
            env=settings,
        )
        assert done.returncode == 0, done.stderr
        found = json.loads((project / "e000" / "diagnosis.json").read_text())
        assert not found["warnings"]
        advice = {one["rule"]: one for one in reversed(found["recommendations"])}
        return found | {"checksum": int(done.stdout), "advice": advice, "project": project}

    return run


def stir(gpu):
    [task] = [task for task in gpu["tasks"] if task["name"] == "stir"]
    return task


def test_a_healthy_program_is_gpu_bound_and_gets_no_advice(trace):
    gpu = read_report(trace("healthy", scale=6)["project"])["gpu"]
    assert (gpu["verdict"], gpu["recommendations"]) == ("gpu-bound", [])
    task = stir(gpu)
    assert (task["count"], task["h2d_bytes"], task["d2h_bytes"]) == (6 * STEPS, SMALL, SMALL)


def test_a_task_is_summed_over_processes_and_each_may_build_once(trace):
    twice = ["sh", "-c", '"$@" >/dev/null & "$@"; wait', "sh"]
    gpu = trace("healthy", "fixed", launcher=twice)
    assert (stir(gpu)["count"], stir(gpu)["h2d_bytes"]) == (2 * STEPS, 2 * SMALL)
    assert "repeated-build" not in gpu["advice"]


@pytest.mark.parametrize(
    ("scenario", "rule", "verdict", "place", "launches", "uploaded"),
    [
        ("redundant_transfer", "redundant-transfer", "transfer-bound", "uploads", 48, 48 * LARGE),
        ("unused_transfer", "unused-transfer", "transfer-bound", "uploads", 24, 48 * LARGE),
        ("zero_copy", "zero-copy", "transfer-bound", "uploads", 48, 48 * LARGE),
        ("tiny_kernels", "tiny-kernels", "launch-bound", "a piece", 961, 0),
        ("blocking_sync", "blocking-sync", None, "drains", 12, 0),
        ("queues_in_turn", "no-overlap", "serialized", "launches", 24, 0),
        ("repeated_build", "repeated-build", None, "builds", 4, 0),
        ("repeated_allocation", "repeated-allocation", None, "allocates", 12, 0),
    ],
)
def test_a_fault_is_found_and_its_fix_silences_the_rule(
    trace, scenario, rule, verdict, place, launches, uploaded
):
    plain, fixed = trace(scenario), trace(scenario, "fixed")
    assert plain["checksum"] == fixed["checksum"]
    assert rule in plain["advice"] and rule not in fixed["advice"]
    assert plain["advice"][rule]["place"]["line"] == line_of(SOURCE, f"/* {place} */")
    assert verdict in (None, plain["verdict"])
    assert (stir(plain)["count"], plain["transfers"]["h2d_bytes"]) == (launches, SMALL + uploaded)


def test_host_work_between_kernels_is_cpu_bound_and_named(trace):
    plain, fixed = trace("slow_host", options=["--stacks"]), trace("slow_host", "fixed")
    assert plain["checksum"] == fixed["checksum"]
    assert plain["verdict"] == "cpu-bound"
    assert plain["advice"]["cpu-gap"]["place"]["function"] == "slow_sum"
    assert plain["gaps"][0]["functions"][0]["place"]["function"] == "slow_sum"
    assert "cpu-gap" not in fixed["advice"]


@pytest.mark.parametrize(
    ("scenario", "rules"),
    [
        ("restoring_transfer", {"redundant-transfer", "unused-transfer", "zero-copy"}),
        ("needed_sync", {"blocking-sync"}),
        ("dependent_queues", {"no-overlap", "blocking-sync"}),
    ],
)
def test_no_fix_is_advised_that_would_change_the_result(trace, scenario, rules):
    assert not rules & set(trace(scenario)["advice"])
