"""The model against arithmetic on the device's figures, and the choice of regions."""

import pytest
from msgspec.structs import replace
from support import offcast

from offcast.analysis.dependences import Assumptions
from offcast.analysis.forecast import Forecaster
from offcast.devices.catalog import load_device, shipped_targets
from offcast.model.estimate import estimate
from offcast.model.port import plain_port
from offcast.result.memory import ObjectUse
from offcast.result.profile import Profile, Region
from offcast.result.workload import Trips, Work, Workload

ALL_PARALLEL = Assumptions(unknown_is_parallel=True)
H100 = load_device("h100")


def nest(*loops):
    """Each loop lies in the one before: (entries, trips, own seconds, work of one iteration)."""
    regions = []
    for index, (calls, trips, self_s, work) in enumerate(loops):
        iterations = calls * trips
        totals = {
            name: {k: n * iterations for k, n in value.items()}
            if isinstance(value, dict)
            else value * iterations
            for name, value in work.items()
        }
        workload = Workload(calls, iterations, Trips(trips, trips), Work(**totals))
        baseline_s = sum(loop[2] for loop in loops[index:])
        place = {"function": "f", "file": "f.c", "line": index + 1, "module": "app", "address": 0}
        times = {"baseline_s": baseline_s, "self_s": self_s, "cpu_s": baseline_s, "uncounted_s": 0}
        is_body = index > 0 and not loops[index - 1][3]
        regions.append(
            Region(
                index,
                index - 1 if index else None,
                **place,
                **times,
                workload=workload,
                is_parents_whole_body=is_body,
            )
        )
    return Profile(regions, [], None, None, None, [], [])


def estimates(profile, device=H100, memory_bytes=None):
    return [
        estimate(
            plain_port(profile, r, memory_bytes, ALL_PARALLEL.may_run_in_parallel),
            device,
            memory_bytes,
        )
        for r in profile.regions
    ]


def verdicts(profile, memory_bytes=None):
    baseline_s = profile.regions[0].baseline_s
    forecaster = Forecaster(profile, baseline_s, memory_bytes, H100, ALL_PARALLEL)
    return [advice.why_not for advice in forecaster.advice()]


TRIAD = {"operations": {"fp64_fma": 1}, "loads": 2, "stores": 1, "load_bytes": 16, "store_bytes": 8}


@pytest.mark.parametrize(
    ("elements", "measured_s", "bound"),
    [(50_331_648, 388.5e-6, "dram"), (600_000, 2.8e-6, "launch")],
)
def test_a_triad_takes_what_it_took_on_an_h100(elements, measured_s, bound):
    [found] = estimates(nest((1, elements, 1, TRIAD)))
    assert found.kernel_s == pytest.approx(measured_s, rel=0.3)
    assert found.bounded_by == bound
    assert found.transfer_s is None


@pytest.mark.parametrize(
    ("name", "peak_flop_per_s"), [("fp32_fma", 66.9e12), ("fp64_fma", 33.5e12)]
)
def test_pure_arithmetic_nears_the_data_sheets_peak(name, peak_flop_per_s):
    [found] = estimates(nest((1, 10**8, 1, {"operations": {name: 10_000}})))
    assert 0.8 * peak_flop_per_s < 2e12 / found.kernel_s < peak_flop_per_s
    assert found.bounded_by == "compute"


def test_fused_and_separate_arithmetic_cost_the_same():
    fused, apart = (
        {"operations": ops} for ops in ({"fp64_fma": 90}, {"fp64_add": 90, "fp64_mul": 90})
    )
    assert estimates(nest((1, 10**7, 1, fused))) == estimates(nest((1, 10**7, 1, apart)))


def test_a_libm_call_is_costed_by_its_name():
    slow, fast = (
        estimates(nest((1, 10**7, 1, {"math_calls": {name: 50}})))[0] for name in ("pow", "expf")
    )
    expected = H100.operations.costs["fp64_pow"].slots / H100.operations.costs["fp32_exp"].slots
    assert slow.terms_s["issue"] / fast.terms_s["issue"] == pytest.approx(expected, rel=0.05)


def test_an_integrated_gpu_copies_nothing_and_emulates_fp64():
    iris = load_device("gen12_tgl")
    single, double = (
        estimates(nest((1, 10**6, 1, {"operations": {n: 1000}})), iris)[0]
        for n in ("fp32_fma", "fp64_fma")
    )
    assert single.transfer_s == 0
    assert 2e9 / single.kernel_s == pytest.approx(96 * 8 * 2 * 1.3e9, rel=0.25)
    assert double.kernel_s > 100 * single.kernel_s


def test_a_perfect_nest_is_one_kernel():
    profile = nest((1, 4000, 0, {}), (4000, 4000, 1, TRIAD))
    assert estimates(profile)[0].threads == 16e6
    assert verdicts(profile) == [None, "parent-offloaded"]


def test_a_loop_that_rewrites_the_same_memory_stays_on_the_host():
    profile = nest((1, 100, 0, {}), (100, 10**7, 2, TRIAD))
    assert verdicts(profile, memory_bytes=24 * 10**7) == ["child-offloaded", None]


def test_reasons_not_to_offload():
    assert verdicts(nest((10**7, 8, 0.1, TRIAD))) == ["trip-count"]
    assert verdicts(nest((1, 10**7, 1, TRIAD | {"io_calls": 1}))) == ["io"]
    assert verdicts(nest((1, 10**9, 1e-3, TRIAD))) == ["slower"]
    assert verdicts(nest((1, 10, 5, {"io_calls": 1}), (10, 10**5, 0.01, TRIAD))) == [
        "io",
        "too-small",
    ]


def test_every_shipped_device_is_listed():
    listing = offcast("devices").stdout.decode()
    assert {"h100", "gen12_tgl"} <= shipped_targets().keys()
    assert all(load_device(name).title in listing for name in shipped_targets())


def test_a_mistake_in_a_device_file_names_the_key(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(shipped_targets()["h100"].read_text().replace("units = 132", "units = 0"))
    done = offcast("offload", "--target", path, "--", "true", cwd=tmp_path)
    assert done.returncode == 2
    assert b"shape.units" in done.stderr


@pytest.mark.parametrize(("written_bytes", "threads"), [(8 * 10**6, 10**6), (8 * 10**3, 10**3)])
def test_a_peak_that_was_sampled_too_early_keeps_no_nest_from_collapsing(written_bytes, threads):
    outer, inner = nest((1, 1000, 0, {}), (1000, 1000, 1, {"stores": 1, "store_bytes": 8})).regions
    uses = [ObjectUse(0, 0, write_share=1, written_bytes=written_bytes)]
    outer = replace(outer, workload=replace(outer.workload, uses=uses))
    profile = Profile([outer, inner], [], None, None, None, [], [])
    assert plain_port(profile, outer, 10**6, ALL_PARALLEL.may_run_in_parallel).iterations == threads
