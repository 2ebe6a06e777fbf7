"""What the model is told of accesses under several loops, and what it makes of their strides."""

import pytest
from support import build, collect, line_of

from offcast.model.lanes import Axis, covered
from offcast.result.store import Experiment

SOURCE, ROWS, WIDTH, TAPS = "nested_accesses.c", 20000, 64, 24


@pytest.fixture(scope="module")
def region(tmp_path_factory):
    directory = tmp_path_factory.mktemp("nested")
    collect(directory, build(directory, SOURCE))
    regions = Experiment.open(directory / "project").load().profile.regions
    return lambda mark: next(r for r in regions if r.line == line_of(SOURCE, f"/* {mark} */"))


def test_a_vector_of_bytes_counts_as_its_elements_with_a_stride_in_each_loop(region):
    loads = [stream for stream in region("bytes").workload.streams if stream.loads]
    assert {(stream.element_bytes, stream.stride_bytes) for stream in loads} == {(1, WIDTH)}
    assert sum(stream.loads for stream in loads) == pytest.approx(2 * 20 * ROWS * TAPS * WIDTH)
    assert {tuple(sorted(stream.loop_strides.values()))[:2] for stream in loads} >= {(0, 1)}
    assert any(2 * WIDTH in stream.loop_strides.values() for stream in loads)


def test_a_window_runs_an_inner_loop_wherever_one_of_its_iterations_does(region):
    spreads = region("rare").workload.trip_spreads[region("corners").id]
    for window in 8, 32:
        assert spreads[window] == pytest.approx(32 * (1 - (31 / 32) ** window), rel=0.1)


def test_updates_are_atomic_where_iterations_share_them(region):
    [histogram] = region("shared").workload.atomics
    assert (histogram.updates, histogram.addresses) == pytest.approx((5 * ROWS, 10), rel=0.01)
    assert region("own").dependence.verdict == "reduction" and not region("own").workload.atomics
    assert region("records").dependence.verdict == "reduction"
    updates = sum(atomic.updates for atomic in region("records").workload.atomics)
    assert updates == pytest.approx(10 * 10 * ROWS * 2 * 3, rel=0.01)


@pytest.mark.parametrize(
    "axes",
    [
        [(4, 256)],
        [(0, 32), (8, 100)],
        [(4096, 32), (4, 64)],
        [(4, 64), (4096, 8), (4096, 25)],
        [(8, 4), (64, 16), (8192, 3)],
    ],
)
def test_the_sectors_under_several_loops_are_those_of_every_address(axes):
    addresses = {0}
    for stride, steps in axes:
        addresses = {address + stride * step for address in addresses for step in range(steps)}
    sectors = {address // 32 for address in addresses}
    assert covered([Axis(*axis) for axis in axes], 4, 32) == pytest.approx(len(sectors), rel=0.05)
