"""Which regions are recommended, in which order, and why the others are not."""

import dataclasses
import io
import re

import pytest
from flat_program import FILES, ROUTINES, build_flat_program
from msgspec.structs import replace
from support import build, collect, offcast, read_report

from offcast.cli.terminal import show
from offcast.devices.catalog import shipped_targets
from offcast.report.summary import summary
from offcast.result.forecast import Transfer
from offcast.result.store import Experiment

HIGH = ["--accuracy", "high"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("choices")
    result = collect(directory, build(directory, "choices.c"), options=HIGH)
    result.project = directory / "project"
    return result


def test_one_cheap_pass_does_not_pay_for_its_copies(run):
    region = run.region_at("choices.c", "/* cheap pass */")
    assert (region["why_not"], region["estimate"]["bounded_by"]) == ("transfer", "transfer")
    assert (region["estimate"]["h2d_bytes"], region["estimate"]["d2h_bytes"]) == (160e6, 80e6)
    assert re.match(r"copying 240 MB takes [\d.]+ ms; the loop takes", region["reason"])
    [tip] = [tip for tip in region["advice"] if tip["rule"] == "pinned-memory"]
    then_ms = float(re.search(r"would then take ([\d.]+) ms, against", tip["message"])[1])
    assert then_ms / 1e3 == pytest.approx(region["estimate"]["total_s"] - tip["saving_s"], rel=0.01)


def test_four_heavy_iterations_are_too_few(run):
    region = run.region_at("choices.c", "/* four walks */")
    assert (region["dependency"], region["why_not"]) == ("parallel", "trip-count")


def test_cheaper_copies_are_no_advice_where_the_launches_alone_lose(tmp_path):
    source = tmp_path / "ping_pong.c"
    source.write_text(
        """#include <math.h>
        #include <stdio.h>
        double x[8];
        __attribute__((noinline)) void step(int n) {
            for (int i = 0; i < n; i++) x[i] = sin(x[i] + i); /* tiny */
        }
        int main(int argc, char **argv) {
            for (int t = 0; t < 2000000; t++) {
                step(7 + argc);
                for (int i = 1; i < 7 + argc; i++) x[i] += x[i - 1] / 2;
            }
            printf("%f\\n", x[7]);
        }"""
    )
    region = collect(tmp_path, build(tmp_path, source)).region_at(source, "/* tiny */")
    assert region["why_not"] == "trip-count" and region["estimate"]["transfer_s"] > 1
    assert region["advice"] == []


def test_loops_that_share_arrays_are_ported_together(run):
    pair = [run.region_at("choices.c", mark)["id"] for mark in ("/* drift */", "/* kick */")]
    forecast = run.report["offload"]
    assert sorted(pair) in [sorted(step["regions"]) for step in forecast["porting_order"]]
    assert forecast["porting_order"][-1]["estimated_s"] == forecast["estimated_s"]
    # Both go in once, and only the positions come back.
    estimates = [run.regions[region]["estimate"] for region in pair]
    assert [estimate["h2d_bytes"] for estimate in estimates] == [2 * 8 * 300_000, 0]
    assert sum(estimate["d2h_bytes"] for estimate in estimates) == 8 * 300_000


def test_no_tip_is_for_a_copy_that_the_port_does_not_make(tmp_path):
    source = tmp_path / "filled.c"
    source.write_text(
        """#include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        enum { N = 4000000 };
        int main(void) {
            double *a = malloc(N * sizeof *a);
            for (int i = 0; i < N; i++) a[i] = sin(i);
            double sum = 0;
            for (int i = 0; i < N; i++) sum += cos(a[i]);
            printf("%f\\n", sum);
        }"""
    )
    collect(tmp_path, build(tmp_path, source), options=HIGH)
    forecast = Experiment.open(tmp_path / "project").load().forecast
    assert forecast.transfers == []
    assert "pinned-memory" not in [tip.rule for advice in forecast.advice for tip in advice.tips]


def test_the_terminal_lists_the_copies_of_the_whole_port(run):
    result = Experiment.open(run.project).load()
    [speed] = [n for n, data in enumerate(result.profile.objects) if data.name == "speed"]
    for transfers, shown in ([Transfer(speed, 0, 7000, False)], "7.00 kB"), (None, "position"):
        changed = dataclasses.replace(
            result, forecast=replace(result.forecast, transfers=transfers)
        )
        show(summary(changed), text := io.StringIO())
        table = text.getvalue().partition("copy most")[2].partition("\n\n")[0]
        assert shown in table and ("position" in table) == (transfers is None)


def test_a_serial_baseline_is_shown_beside_all_cores(run):
    forecast = run.report["offload"]
    baseline_s, cores = forecast["baseline_s"], forecast["cpu_cores"]
    assert forecast["baseline_threads"] == 1
    assert baseline_s / cores <= forecast["all_cores_s"] <= baseline_s
    assert (f"On all {cores} CPU cores" in run.stderr) == (cores > 1)


@pytest.mark.parametrize(("capacity", "fits_alone"), [(3e6, False), (5e6, True)])
def test_data_that_does_not_fit_is_named(run, tmp_path, capacity, fits_alone):
    text = shipped_targets()["h100"].read_text()
    (tmp_path / "small.toml").write_text(
        re.sub(r"capacity_bytes = .*", f"capacity_bytes = {capacity}", text)
    )
    offcast("project", run.project, "--target", tmp_path / "small.toml")
    region = read_report(run.project)["offload"]["regions"][
        run.region_at("choices.c", "/* kick */")["id"]
    ]
    assert region["offload"] == fits_alone
    assert fits_alone or region["reason"] == "its data takes 4.80 MB, and the GPU has 3.00 MB"


def test_a_flat_profile_is_covered_and_gets_a_porting_order(tmp_path):
    result = collect(tmp_path, build_flat_program(tmp_path, "-O2"), "300", "30", options=HIGH)
    forecast = result.report["offload"]
    heads = [region for region in result.regions if region["offload"]]
    assert sum(region["function"].startswith("update") for region in heads) == FILES * ROUTINES
    # Of the time in which it had a core, since other tests run beside it.
    assert sum(r["baseline_s"] for r in heads) > 0.9 * result.report["survey"]["working_s"]
    steps = forecast["porting_order"]
    assert sorted(region for step in steps for region in step["regions"]) == [
        r["id"] for r in heads
    ]
    speedups = [step["speedup"] for step in steps]
    assert speedups == sorted(speedups) and speedups[0] > 1
