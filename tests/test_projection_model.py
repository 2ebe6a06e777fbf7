"""Projections of written timelines, with times that follow from arithmetic."""

import os

import pytest
from msgspec.structs import replace
from pytest import approx
from written_trace import DISCRETE, INTEGRATED, MB, Run

from offcast.analysis.projection.project import Projector
from offcast.cli.gui.runs import Project
from offcast.devices.catalog import load_device
from offcast.model.anchoring import anchored_s
from offcast.model.replayed import model_launch
from offcast.result import store
from offcast.result.kernels import KERNELS, KernelCounts, KernelObject, Kernels, Replay, Unknown
from offcast.result.memory import Footprint, ObjectUse
from offcast.result.projection import PROJECTION
from offcast.result.store import Experiment, new_manifest
from offcast.result.timeline import NONE, BufferFlag, CommandFlag, Kind
from offcast.result.trace_store import write_diagnosis, write_timeline
from offcast.result.workload import Atomic, Stream, Trips, Work, Workload

H100, H200 = load_device("h100"), load_device("h200")
GROUPS, ITEM_BYTES = 1 << 20, 16  # written traces have groups of 64
BYTES = 64 * GROUPS * ITEM_BYTES


def reading(groups=GROUPS, launches=1, group=64, local_bytes=0):
    """A launch in which each work-item reads its own 16 bytes."""
    items = 64 * groups

    def touched(threads):
        return Footprint({size: threads * ITEM_BYTES / size for size in (32, 64, 128)}, {})

    footprints = {group: touched(group), 0: touched(items)}
    use = ObjectUse(0, 0, 1, items * ITEM_BYTES, 0, 0, footprints=footprints)
    stream = Stream(0, 0, ITEM_BYTES, items, 0, "constant", ITEM_BYTES)
    work = Work({"fp32_add": items}, loads=items, load_bytes=items * ITEM_BYTES)
    workload = Workload(1, items, Trips(), work, uses=[use], streams=[stream])
    objects = [
        KernelObject("a", "global", items * ITEM_BYTES),
        KernelObject("t", "local", local_bytes),
    ]
    return Replay(
        None, (items,), (group,), False, groups, 8, 0, workload, [], objects, {"equal": launches}
    )


def projected(tmp_path, run, target, replays=(), unknown=()):
    experiment = Experiment(tmp_path)
    write_timeline(experiment, run.timeline())
    if replays:
        counts = KernelCounts("step", "opencl", list(replays), [], list(unknown))
        experiment.write(KERNELS, Kernels("clang", [counts]))
    return Projector(write_diagnosis(experiment, new_manifest(["app"]), run.diagnosis())).onto(
        target
    )


def two_kernels(host_ms=0):
    run = Run(DISCRETE)
    run.work(10)
    run.kernel(50, groups=GROUPS)
    run.kernel(50, groups=GROUPS)
    run.work(host_ms)
    run.finish()
    return run


def test_a_copy_between_two_gpus_keeps_its_time(tmp_path):
    run = two_kernels()
    run.copy(Kind.D2D, run.buffer(), run.buffer(), 40, flags=CommandFlag.BETWEEN_DEVICES)
    run.finish()
    slower = replace(H100, memory=replace(H100.memory, dram_bytes_per_s=3e11))
    without, with_copy = (
        projected(tmp_path, one, slower, [reading(launches=2)]) for one in (two_kernels(), run)
    )
    assert with_copy.estimated_s - without.estimated_s == approx(0.04, rel=0.01)
    assert "peer-copies-kept" in {notice.code for notice in with_copy.warnings}


def test_a_gpu_with_a_file_anchors_the_model(tmp_path):
    same = projected(tmp_path, two_kernels(), H100, [reading(launches=2)])
    assert same.kernels[0].method == "anchored"
    assert (same.kernels[0].estimate.kernel_s, same.estimated_s) == approx((0.1, same.baseline_s))
    assert "model-disagrees" in {notice.code for notice in same.warnings}  # 1 GB takes no 50 ms
    slower = replace(H100, memory=replace(H100.memory, dram_bytes_per_s=3e11))
    slowest = replace(H100, memory=replace(H100.memory, dram_bytes_per_s=1.5e11))
    first, second = (
        projected(tmp_path, two_kernels(), d, [reading(launches=2)]) for d in (slower, slowest)
    )
    assert second.kernels[0].estimate.kernel_s == approx(
        2 * first.kernels[0].estimate.kernel_s, rel=0.01
    )
    assert second.estimated_s == approx(0.01 + second.kernels[0].estimate.total_s, rel=0.001)
    assert second.kernels[0].why_not == "slower"


@pytest.mark.parametrize(("host_ms", "expected_s"), [(0, 0.01), (80, 0.09)])
def test_work_that_the_host_did_meanwhile_still_takes_its_time(tmp_path, host_ms, expected_s):
    run = two_kernels(host_ms)
    run.devices = [INTEGRATED]
    found = projected(tmp_path, run, H100, [reading(launches=2)])
    kernels_s = 0 if host_ms else found.kernels[0].estimate.total_s
    assert found.estimated_s == approx(expected_s + kernels_s, rel=0.01)


def test_a_kernel_without_counts_gets_a_range_and_no_estimate(tmp_path):
    found = projected(tmp_path, two_kernels(), H200)
    [kernel], ratio = found.kernels, H100.memory.dram_bytes_per_s / H200.memory.dram_bytes_per_s
    assert (found.estimated_s, kernel.estimate, kernel.why_not) == (None, None, "not-measured")
    # The two have the same units, and differ most in their memory.
    assert kernel.range_s == approx((0.1 * ratio, 0.1), rel=0.1)


def test_launches_that_were_not_counted_are_judged_by_their_times(tmp_path):
    run = Run(INTEGRATED)
    for times in 1, 3, 0.5:
        run.kernel(40 * times, groups=int(GROUPS * times))
    run.finish()
    [kernel] = projected(tmp_path, run, H100, [reading()], [Unknown(2, "no time")]).kernels
    once_s = model_launch(reading(), H100).estimate.kernel_s
    assert (kernel.extrapolated_launches, kernel.estimate.launches) == (2, 3)
    assert kernel.estimate.kernel_s == approx(4.5 * once_s, rel=0.01)


def test_a_map_copies_only_what_the_device_has_changed(tmp_path):
    run = Run(INTEGRATED)
    data, table = run.buffer(8 * MB), run.buffer(3 * MB, BufferFlag.HOST_VISIBLE)
    for _ in range(2):
        run.copy(Kind.MAP, data, NONE, 0.01, blocks=True)  # the second follows the first read
        run.copy(Kind.MAP, NONE, data, 0.01)
        run.kernel(5, reads=[table], writes=[data])
        run.copy(Kind.MAP, data, NONE, 0.01, blocks=True)
    copies = projected(tmp_path, run, H100).copies
    assert (copies.hidden_h2d_bytes, copies.hidden_d2h_bytes) == (19 * MB, 16 * MB)


def test_results_that_are_never_fetched_come_back_once(tmp_path):
    run = Run(INTEGRATED)
    data = run.buffer(8 * MB, BufferFlag.HOST_VISIBLE)
    run.kernel(5, writes=[data])
    run.kernel(5, writes=[data])
    run.finish()
    copies = projected(tmp_path, run, H100).copies
    assert (copies.h2d_bytes, copies.d2h_bytes) == (8 * MB, 8 * MB)


def test_a_copy_that_was_measured_over_a_link_keeps_its_time_on_a_like_one(tmp_path):
    run = Run(DISCRETE)
    run.upload(data := run.buffer(), 77)
    run.kernel(5, reads=[data])
    run.finish()
    assert projected(tmp_path, run, H100).copies.transfer_s == approx(0.077)


def test_a_launch_is_modelled_with_its_own_groups():
    usual = model_launch(reading(group=256), H100)
    assert usual.bytes == approx({"l1": BYTES, "local": 0, "l2": BYTES, "dram": BYTES}, rel=0.001)
    narrow = model_launch(reading(group=8), H100).estimate
    assert narrow.terms_s["dispatch"] == approx(32 * usual.estimate.terms_s["dispatch"])
    assert narrow.terms_s["issue"] == approx(4 * usual.estimate.terms_s["issue"], rel=0.01)
    # Two groups fit beside each other in 228 KiB, in place of eight.
    crowded = model_launch(reading(group=256, local_bytes=100_000), H100).estimate
    assert crowded.terms_s["latency"] == approx(4 * usual.estimate.terms_s["latency"], rel=0.01)


@pytest.mark.parametrize(("hottest_share", "excess"), [(0.0005, 0), (0.001, 0.0005)])
def test_atomics_are_spread_over_the_table_and_not_over_the_sample(hottest_share, excess):
    launch = reading(group=256)
    whole, bins = launch.workload, 65536
    update = replace(
        whole.streams[0], element_bytes=4, stores=whole.iterations, is_shared_update=True
    )
    workload = replace(
        whole,
        uses=[replace(whole.uses[0], write_share=1, written_bytes=4 * bins)],
        streams=[update],
        atomics=[Atomic("int", whole.iterations, addresses=2000, hottest_share=hottest_share)],
    )
    atomics_s = model_launch(replace(launch, workload=workload), H100).estimate.terms_s["atomics"]
    each_s = H100.atomics.seconds["int"][H100.atomics.addresses.index(bins)]
    each_s += excess * (H100.atomics.seconds["int"][0] - each_s)  # queued at one address
    assert atomics_s == approx(whole.iterations * each_s)


def test_a_quicker_start_saves_a_short_kernel_only_that_start():
    quicker = replace(H100, launch=replace(H100.launch, empty_kernel_s=1e-7))
    start_s = H100.launch.empty_kernel_s
    modelled_s = start_s + 1e-7, 2e-7
    assert anchored_s(5e-6, modelled_s, 1, H100, quicker) == approx(5e-6 - start_s + 1e-7)


def test_the_gui_opens_a_trace_anew_after_another_projection(tmp_path):
    (folder := tmp_path / "e000").mkdir()
    gui = Project(tmp_path)
    first, second = (projected(folder, two_kernels(), target) for target in (H100, H200))
    Experiment(folder).write_manifest(replace(new_manifest(["app"]), trace=store.Run(1, 0)))
    for seconds, projection in enumerate((first, second)):
        Experiment(folder).write(PROJECTION, projection)
        os.utime(folder / PROJECTION, (seconds, seconds))
        assert gui.load("e000").projection.target == projection.target
