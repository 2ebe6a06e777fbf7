"""Traces programs that the real nvcc built: on a mock driver and CUPTI, and on a GPU if any."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from browser import open_file
from cuda_programs import ROOT, TOOLKIT, WHEELS, Toolchain, has_gpu
from playwright.sync_api import expect
from support import OFFCAST, PROGRAMS, line_of, offcast, read_report
from trace_pages import cells

from offcast.analysis.trace.occupancy import described
from offcast.result.store import Experiment
from offcast.result.timeline import NONE, Access, BufferFlag, CallFlag, CommandFlag, Kind, Role
from offcast.result.trace_store import load_result

SCENES = "cuda/scenes.cu"
SOURCES = [PROGRAMS / f"cuda/{name}.cu" for name in ("scenes", "variables", "managed_flag")]
READ, BOTH = Access.READ, Access.READ | Access.WRITE


class Traced:
    def __init__(self, project, status, stdout):
        self.status, self.lines = status, stdout.decode().splitlines()
        self.result = load_result(Experiment.open(project))
        self.timeline, self.diagnosis = self.result.timeline, self.result.diagnosis
        self.calls, self.commands = self.timeline.calls, self.timeline.commands
        self.warnings = {warning.code: warning.message for warning in self.result.warnings}
        self.tasks = {task.name: task for task in self.diagnosis.tasks}
        self.counts = {name: task.count for name, task in self.tasks.items() if task.count}

    @property
    def advice(self):
        return {found.rule: found for found in self.diagnosis.recommendations}

    def named(self, name):
        return np.flatnonzero(self.calls.name == self.timeline.legend.names.index(name))

    def having(self, flag, rows):
        return [bool(flags & flag) for flags in self.calls.flags[rows]]


class Machine(Toolchain):
    def __init__(self, factory, is_mock):
        super().__init__(factory.mktemp("cuda"), is_mock)
        self._factory = factory
        self.scenes = self.program(*SOURCES, level="-O0")

    def trace(self, *words, program=None, options=(), **env):
        project = self._factory.mktemp("project")
        command = "trace", "-o", project, *options, "--", program or self.scenes, *words
        done = offcast(*command, env=self.environment | {k: str(v) for k, v in env.items()})
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return Traced(project, done.returncode, done.stdout)


@pytest.fixture(scope="module")
def mock(tmp_path_factory):
    return Machine(tmp_path_factory, is_mock=True)


@pytest.fixture(scope="module")
def gpu(tmp_path_factory):
    if not has_gpu():
        pytest.skip("needs an NVIDIA GPU")
    return Machine(tmp_path_factory, is_mock=False)


@pytest.fixture(params=["mock", "gpu"])
def machine(request):
    return request.getfixturevalue(request.param)


def assert_lines_of_launches(traced):
    for name, mark in ("add", "add"), ("maths::scale<float, 3>", "scale"):
        place = traced.tasks[name].place
        line = line_of(SCENES, f"the launch of {mark}")
        assert (Path(place.file).name, place.line) == ("scenes.cu", line)


def test_kernels_have_their_names_shapes_lines_and_times(machine):
    traced = machine.trace("cuda_kernels")
    assert (traced.status, traced.lines[0], traced.warnings) == (0, "refused 1", {})
    assert traced.counts == {"spin": 11, "add": 1, "maths::scale<float, 3>": 1}
    add = traced.tasks["add"]
    assert (add.api, add.local_bytes) == ("cuda", 2048)
    assert (add.global_size, add.group_size) == ([6 * 128, 5, 1], [128, 1, 1])
    assert traced.timeline.shapes.registers.all()
    assert_lines_of_launches(traced)
    assert traced.tasks["spin"].compute_s == pytest.approx(10 * 0.01, rel=0.03)
    assert not (traced.commands.flags & CommandFlag.UNTIMED).any()
    assert (
        traced.commands.end.max()
        <= traced.calls.end[traced.named("cudaEventSynchronize")[0]] + 50_000
    )
    launches = traced.named("cudaLaunchKernel")
    assert traced.having(CallFlag.FAILED, launches) == [False, False, True] + [False] * 11
    assert traced.commands.call.tolist() == np.delete(launches, 2).tolist()
    names = {call.name for call in traced.diagnosis.api_calls}
    assert not names & {"cuLaunchKernel", "cudaGetLastError"}
    threads = traced.timeline.legend.threads
    assert sum(not thread.is_runtime for thread in threads) == 1


def test_a_known_gpus_kernels_have_their_occupancy_and_its_advice(mock, tmp_path, page):
    # With 1 kB reserved for each, two blocks fit in an H100's 228 kB if they have 113 kB.
    words = "geometry", 2640, 128, 114 * 1024
    environment = mock.environment | {"MOCK_GPU_NAME": "NVIDIA H100 80GB HBM3"}
    done = offcast("trace", "-o", tmp_path, "--", mock.scenes, *map(str, words), env=environment)
    gpu = read_report(tmp_path)["gpu"]
    assert gpu["tasks"][0]["occupancy"] == {
        "possible": 4 / 64,
        "limiter": "local-memory",
        "groups_per_unit": 1,
        "is_upper_bound": False,
        "unknown": [],
        "changes": [
            {"of": "group_size", "to": 1024, "possible": 32 / 64},
            {"of": "local_bytes", "to": 113 * 1024, "possible": 8 / 64},
        ],
        "target": "h100",
        "basis": "modelled",
    }
    [advice] = [one for one in gpu["recommendations"] if one["rule"] == "local-memory-limit"]
    assert advice["place"]["line"] == line_of(SCENES, "the launch of any geometry")
    text = " ".join((done.stdout + done.stderr).decode().split())
    assert "Occupancy, modelled" in text and "spin 6.2% local memory" in text
    open_file(page, tmp_path / "e000/report/index.html")
    row = ["spin", "6.2%", "local memory", "12.5% with 115,712 bytes"]
    expect(cells(page, "Occupancy", "spin")).to_contain_text(row)
    assert mock.trace(*map(str, words)).tasks["spin"].occupancy is None


@pytest.mark.parametrize("block", [(32, 0), (96, 7000), (256, 40_000), (768, 0), (1024, 60_000)])
def test_occupancy_equals_the_runtimes(gpu, block):
    traced = gpu.trace("geometry", "1", *map(str, block))
    if not described(traced.timeline.legend.devices[0]):
        pytest.skip("needs a GPU that a device file describes")
    assert traced.tasks["spin"].occupancy.groups_per_unit == int(traced.lines[0])


def test_optimised_launches_have_their_lines_with_stacks(machine):
    traced = machine.trace(
        "cuda_kernels", program=machine.program(SOURCES[0]), options=["--stacks"]
    )
    assert_lines_of_launches(traced)
    frames = traced.timeline.frames
    lines = frames.line[frames.own[traced.calls.stack[traced.named("cudaLaunchKernel")[-10:]]]]
    assert lines.tolist() == [line_of(SCENES, "the launch of spin")] * 10


def test_copies_have_their_bytes_sides_and_waits(machine):
    traced = machine.trace("copies")
    commands, transfers, calls = traced.commands, traced.timeline.transfers, traced.calls
    a, b = calls.subject[traced.named("cudaMalloc")]
    pageable = commands.flags & CommandFlag.PAGEABLE > 0
    assert list(zip(commands.kind, commands.bytes, pageable, strict=True)) == [
        (Kind.H2D, 1000, True),
        (Kind.H2D, 1000, True),
        (Kind.H2D, 2000, False),
        (Kind.D2H, 3000, False),
        (Kind.D2H, 4000, True),
        (Kind.D2D, 5000, False),
        (Kind.FILL, 6000, False),
        (Kind.H2D, 7000, True),
    ]
    assert transfers.call.tolist() == commands.call.tolist()
    assert not traced.warnings  # a copy of nothing, or within the host, is no missing command
    assert transfers.source.tolist() == [NONE, NONE, NONE, a, a, a, NONE, NONE]
    assert transfers.target.tolist() == [a, b, a, NONE, NONE, b, b, a]
    assert transfers.offset.tolist() == [512, 0, 0, 0, 64, 0, 256, 0]
    assert transfers.bytes.tolist() == [1000, 1000, 2000, 3000, 4000, 5000, 6000, 0]
    assert traced.having(CallFlag.BLOCKS, commands.call) == [1, 1, 0, 0, 1, 0, 0, 1]
    assert (transfers.content != 0).tolist() == [1, 1, 0, 0, 1, 0, 0, 0]
    assert transfers.content[0] == transfers.content[1] != transfers.content[4]
    [free] = traced.named("cudaFree")
    assert (calls.role[free], calls.subject[free]) == (Role.FREE, b)
    assert traced.having(CallFlag.BLOCKS, [free]) == [True]
    [pinned] = calls.subject[traced.named("cudaHostAlloc")]
    assert traced.timeline.buffers.flags[pinned] == BufferFlag.HOST_VISIBLE


def test_a_kernel_is_bound_to_buffers_only_where_that_is_certain(machine):
    traced = machine.trace("bindings")
    subjects, bindings = traced.calls.subject, traced.timeline.bindings
    a, b, c, listed, table, constant = subjects[traced.named("cudaMalloc")]
    [managed] = subjects[traced.named("cudaMallocManaged")]

    def bound(number):
        rows = bindings.set == number
        pairs = zip(bindings.buffer[rows], bindings.access[rows], strict=True)
        return None if number == NONE else dict(pairs)

    assert [bound(number) for number in subjects[traced.named("cudaLaunchKernel")]] == [
        {a: READ, b: READ, c: BOTH},
        {a: BOTH},
        {b: BOTH, managed: READ},
        {c: BOTH},
        {},
        *[None] * 5,
    ]
    flags = traced.timeline.buffers.flags[[a, table, listed, constant, managed]]
    assert flags.tolist() == [0, 0, BufferFlag.SHARED, BufferFlag.SHARED, BufferFlag.HOST_VISIBLE]
    assert list(traced.warnings) == ["cuda-managed-memory"]


def test_streams_are_queues_and_their_order_is_known(machine):
    traced = machine.trace("streams")
    launches, calls = traced.named("cudaLaunchKernel"), traced.calls
    queues = traced.commands.queue[np.argsort(traced.commands.call)].tolist()
    blocking, default, free = queues[0], queues[2], queues[4]
    assert len(traced.timeline.legend.queues) == len({blocking, default, free}) == 3
    assert queues == [blocking, blocking, default, default, free, blocking, blocking, free, free]
    assert traced.having(CallFlag.HAS_DEPENDENCY, launches) == [0, 0, 1, 0, 0, 1, 0, 1, 0]
    for name, *expected in (
        ("cudaStreamQuery", Role.POLL, free, 0),
        ("cudaEventSynchronize", Role.WAIT, blocking, CallFlag.ON_EVENT),
        ("cudaStreamSynchronize", Role.WAIT, default, 0),
        ("cudaDeviceSynchronize", Role.WAIT, NONE, 0),
        ("cudaStreamWaitEvent", Role.OTHER, NONE, CallFlag.HAS_DEPENDENCY),
    ):
        [row] = traced.named(name)
        assert [calls.role[row], calls.subject[row], calls.flags[row]] == expected, name


def test_a_graph_runs_its_kernels_and_its_capture_runs_none(machine):
    traced = machine.trace("graph")
    assert (traced.lines, traced.counts, traced.warnings) == (["captured 0"], {"spin": 15}, {})
    replays = traced.named("cudaGraphLaunch")
    assert traced.commands.call.tolist() == np.repeat(replays, 3).tolist()
    assert (traced.calls.subject[replays] == NONE).all()
    assert traced.calls.role[traced.named("cudaLaunchKernel")].tolist() == [Role.OTHER] * 3


def test_the_driver_api_is_traced_and_equal_code_is_one_build(machine):
    traced = machine.trace("driver")
    assert traced.counts == {"first": 2, "other": 1}
    first, other, again = traced.calls.subject[traced.named("cuModuleLoadData")]
    assert NONE != first == again != other
    assert traced.timeline.transfers.bytes.tolist() == [400]


def test_a_copy_is_redundant_unless_a_kernel_may_have_kept_its_buffer(machine):
    place = machine.trace("resends", "reads").advice["redundant-transfer"].place
    assert place.line == line_of(SCENES, "the same bytes again")
    assert not {"redundant-transfer", "unused-transfer"} & set(
        machine.trace("resends", "keeps").advice
    )


def test_a_wait_is_needed_where_the_host_can_see_what_a_kernel_wrote(mock):
    assert not mock.trace("waits", "needlessly").timeline.buffers.flags.any()
    traced = mock.trace("waits", "for a flag")
    assert traced.timeline.buffers.flags.any() and "blocking-sync" not in traced.advice


def test_forked_and_spawned_workers_are_counted_once(machine):
    traced = machine.trace("workers")
    assert (traced.counts, traced.warnings) == ({"spin": 321}, {})
    assert (len(traced.timeline.legend.devices), len(traced.timeline.legend.queues)) == (1, 3)


@pytest.mark.parametrize(
    ("how", "status", "launches"),
    [("return", 0, 50_000), ("handler", signal.SIGTERM, 10), ("kill", 128 + signal.SIGKILL, 1000)],
)
def test_no_launch_is_lost_however_the_program_ends(machine, how, status, launches):
    traced = machine.trace("ending", how, launches)
    assert (traced.status, traced.counts) == (status, {"spin": launches})
    assert traced.result.manifest.is_partial == (how == "kill")
    assert not traced.tasks["spin"].untimed


def test_work_that_is_launched_in_a_pause_is_left_out(machine, tmp_path):
    words = [OFFCAST, "trace", "-o", tmp_path, "--", machine.scenes, "batches"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(words, env=os.environ | machine.environment, **pipes) as process:
        for action in "pause", "resume", None:
            assert process.stdout.readline() == b"launched\n"
            assert not action or offcast("control", tmp_path, action).returncode == 0
            process.stdin.write(b"\n")
    traced = Traced(tmp_path, process.returncode, b"")
    assert traced.counts == {"spin": 301}
    assert "cuda-records-lost" not in traced.warnings


def assert_untraced(traced, cause):
    assert traced.status == 0
    assert traced.timeline.legend.untraced_apis == ["CUDA"]
    assert cause in traced.warnings["cuda-untraced"]
    assert traced.diagnosis.verdict not in ("no-gpu-work", "cpu-bound")


def assert_client_saw(traced, kernels):
    [(_, count, _, is_wall_clock)] = map(str.split, traced.lines)
    assert (count, is_wall_clock) == (str(kernels), "1")


def test_a_profiler_that_the_program_starts_takes_over(machine):
    traced = machine.trace("profiled", machine.bare_client())
    assert_client_saw(traced, 4)
    assert traced.counts == {"spin": 3}
    assert_untraced(traced, "ends where the other began")


def test_the_users_injection_library_comes_first(machine):
    traced = machine.trace("ending", "return", 5, CUDA_INJECTION64_PATH=machine.bare_client())
    assert_client_saw(traced, 5)
    assert_untraced(traced, "left it alone")


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"OFFCAST_CUPTI": "/missing/libcupti.so"}, "/missing/libcupti.so"),
        ({"MOCK_DRIVER_VERSION": 11080}, "Update NVIDIA's driver"),
        ({"MOCK_CUPTI": "is-old"}, "is not the CUPTI of CUDA 12 or 13"),
        ({"MOCK_CUPTI": "refuses"}, "refused to trace, with a mock's error (27)"),
        ({"MOCK_CUPTI": "is-silent"}, "gave no record"),
    ],
)
def test_without_a_working_cupti_the_program_runs_and_is_told_why(mock, env, cause):
    assert_untraced(mock.trace("ending", "return", 5, **env), cause)


def test_nvidias_cupti_is_found_for_the_drivers_version(mock):
    """It has every function that we look for, and then finds that the driver is none."""
    traced = mock.trace(
        "ending", "return", 5, MOCK_DRIVER_VERSION=12090, CUDA_HOME=WHEELS / "cuda_cupti"
    )
    assert_untraced(traced, f"{WHEELS}/cuda_cupti/lib/libcupti.so.12 refused to trace")


def test_the_cupti_among_the_programs_own_packages_comes_first(mock, tmp_path):
    packages = tmp_path / "site-packages"
    (packages / "nvidia").mkdir(parents=True)
    (packages / "nvidia/cu13").symlink_to(TOOLKIT)
    (packages / "extension.so").symlink_to(mock.directory / "libcuda.so.1")
    traced = mock.trace("ending", "return", 5, LD_PRELOAD=packages / "extension.so")
    assert_untraced(traced, f"{packages}/nvidia/cu13/lib/libcupti.so.13 refused to trace")


@pytest.mark.parametrize(
    ("fault", "how", "status"), [("drops", "return", 0), ("hangs", "_exit", 3)]
)
def test_lost_records_are_reported_and_the_program_ends(mock, fault, how, status):
    traced = mock.trace("ending", how, 10, MOCK_CUPTI=fault)
    assert traced.status == status
    assert "cuda-records-lost" in traced.warnings


def test_every_device_is_traced(mock):
    traced = mock.trace("devices")
    devices = [(d.name, d.bdf, d.overlaps_copies) for d in traced.timeline.legend.devices]
    assert devices == [("Mock GPU A", "0000:3a:00.0", True), ("Mock GPU B", "0000:3b:00.0", True)]
    assert traced.commands.device.tolist() == [0, 1, 1]


def test_the_chosen_device_is_the_only_one_that_the_program_sees(mock):
    traced = mock.trace("devices", options=["--device", "3B:00.0"])
    assert (traced.lines, traced.warnings) == (["1"], {})
    assert [device.name for device in traced.timeline.legend.devices] == ["Mock GPU B"]
    traced = mock.trace("devices", options=["--device", "gpu a", "--no-api-tracing"])
    assert (traced.lines, len(traced.calls.start)) == (["1"], 0)


def test_the_links_counter_agrees_with_the_bytes_that_were_copied(gpu):
    traced = gpu.trace("stream_in")
    readings, legend = traced.timeline.readings, traced.timeline.legend
    links = [n for n, counter in enumerate(legend.counters) if counter.name == "link to the GPU"]
    assert links, legend.unavailable
    fastest = max(np.percentile(readings.value[readings.counter == n], 90) for n in links)
    # The link also carries the packets' headers.
    assert 0.9 < fastest / int(traced.lines[0]) < 1.4


def test_a_training_step_has_the_kernels_that_pytorch_counts(gpu):
    pytest.importorskip("torch", reason="needs PyTorch on an NVIDIA GPU")
    script = ROOT / "benchmarks/programs/training.py"
    traced = gpu.trace(script, program=sys.executable)
    profiled = gpu.trace(script, "--profile", program=sys.executable)
    _, count, seconds = profiled.lines[-1].split()
    assert traced.lines[0] == profiled.lines[0]
    assert sum(traced.counts.values()) == int(count)
    total_s = sum(task.compute_s or 0 for task in traced.tasks.values())
    assert total_s == pytest.approx(float(seconds), rel=0.03)


def test_kernels_that_are_not_counted_get_a_range_on_another_gpu(mock, tmp_path):
    environment = mock.environment | {"MOCK_GPU_NAME": "NVIDIA H100 80GB HBM3"}
    options = "--gpu", "--accuracy", "low", "--target", "h200", "-o", tmp_path
    done = offcast("offload", *options, "--", mock.scenes, "cuda_kernels", env=environment)
    assert done.returncode == 0 and b"There is no estimate" in done.stderr
    offload = read_report(tmp_path)["offload"]
    spin = offload["regions"][0]
    assert (offload["estimated_s"], spin["function"], spin["estimate"]) == (None, "spin", None)
    assert "--accuracy low" in spin["reason"]
    # An H200 has an H100's units, and memory that is 1.4 times as fast.
    assert spin["range"] == pytest.approx({"low_s": 0.1 / 1.4, "high_s": 0.1}, rel=0.1)
