"""Diagnoses traces from real GPUs again, and holds them to what their programs are known to do.

The archive has a result for each scene, from an H200, or for OpenMP from an H100 under GCC 12."""

import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from support import offcast, read_report

from offcast.analysis.trace.diagnose import diagnose
from offcast.result.store import Experiment
from offcast.result.timeline import CommandFlag
from offcast.result.trace_store import load_result

SCENES = "cuda_kernels", "graph", "counted", "training", "pageable_transfer", "copies_in_turn"
SCENES += "openmp_rules", "openmp_repeated"


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    archive = Path(__file__).with_name("gpu_records.tar.xz")
    subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
    return folder


@cache
def timeline(project):
    return load_result(Experiment.open(project)).timeline


def kernels(diagnosis):
    return {task.name: task for task in diagnosis.tasks if task.count}


def advice(diagnosis):
    return {found.rule: found for found in diagnosis.recommendations}


@pytest.mark.parametrize("scene", SCENES)
def test_every_command_follows_its_call_and_every_form_is_written(records, scene, tmp_path):
    commands, calls = timeline(records / scene).commands, timeline(records / scene).calls
    assert not (commands.flags & CommandFlag.UNTIMED).any()
    assert np.all(commands.start >= calls.start[commands.call])
    assert not diagnose(timeline(records / scene)).warnings
    for form in "html", "perfetto":
        done = offcast("report", records / scene, "--format", form, "--output", tmp_path / form)
        assert done.returncode == 0 and (tmp_path / form).stat().st_size, done.stderr


def test_kernels_that_spin_for_a_known_time_have_it(records):
    diagnosis = diagnose(timeline(records / "cuda_kernels"))
    assert kernels(diagnosis)["spin"].compute_s == approx(10 * 0.01, rel=0.01)
    assert diagnosis.verdict == "gpu-bound" and "low-occupancy" in advice(diagnosis)
    spin = kernels(diagnose(timeline(records / "graph")))["spin"]
    assert (spin.count, spin.compute_s) == (15, approx(15 * 100e-6, rel=0.03))


def test_a_training_step_has_each_layers_products(records):
    """In each of 51 steps: two layers forward, both weights' gradients, and one input's."""
    found = kernels(diagnose(timeline(records / "training")))
    products = [task for name, task in found.items() if "gemm" in name]
    assert sum(task.count for task in products) == 51 * 5
    rate = 51 * 5 * 2 * 4096**3 / sum(task.compute_s for task in products)
    assert 0.5 < rate / 67e12 < 1  # of the data sheet's FP32


def test_pinning_is_promised_what_the_link_allows(records):
    diagnosis = diagnose(timeline(records / "pageable_transfer"))
    copies = diagnosis.transfers
    assert (diagnosis.verdict, copies.h2d_bytes) == ("transfer-bound", (48 << 24) + 256)
    pinned_s = copies.h2d_bytes / 50e9  # four fifths of 16 lanes of PCIe 5
    saving_s = advice(diagnosis)["pageable-transfer"].saving_s
    assert saving_s == approx(copies.h2d_s - pinned_s, rel=0.15)


def test_copies_that_take_turns_with_kernels_could_be_hidden(records):
    diagnosis = diagnose(timeline(records / "copies_in_turn"))
    assert diagnosis.verdict == "serialized"
    assert advice(diagnosis)["no-overlap"].saving_s == approx(diagnosis.transfers.h2d_s, rel=0.1)


def test_openmp_over_cuda_counts_each_kernel_and_byte_once(records):
    diagnosis, array = diagnose(timeline(records / "openmp_rules")), 4 * 100_000
    assert sorted(task.count for task in kernels(diagnosis).values()) == [1, 1, 3]
    copied = diagnosis.transfers.h2d_bytes, diagnosis.transfers.d2h_bytes
    assert copied == approx((5 * array + 2000, 5 * array + 4000), rel=0.001)
    diagnosis = diagnose(timeline(records / "openmp_repeated"))
    assert diagnosis.transfers.h2d_bytes == approx(20 * 8_000_000, rel=0.001)
    assert advice(diagnosis)["redundant-transfer"].place.function == "repeated"


def test_counters_agree_with_arithmetic_and_no_kernel_beats_its_roof(records):
    done = offcast("hotspots", "--step", "model", "-o", records / "counted")
    assert done.returncode == 0, done.stderr
    gpu, threads = read_report(records / "counted")["gpu"], 6 * (2**26 + 2**25)
    [saxpy] = [task for task in gpu["tasks"] if task["name"] == "saxpy"]
    assert (saxpy["flop"], saxpy["bytes"]) == (2 * threads, 12 * threads)
    dram = saxpy["metrics"]["bandwidth"]["dram"]
    assert dram["bytes"] == approx(12 * threads, rel=0.05) and dram["share_of_peak"] < 1
    assert "y[i] = a * x[i] + y[i]" in saxpy["kernel"]["sampled"]["lines"][0]["text"]
    assert not gpu["recommendations"]
