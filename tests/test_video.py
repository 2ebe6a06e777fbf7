"""oneVPL and Media SDK, through the real dispatchers over the mock runtime in programs/vpl."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from opencl_support import alone, traced
from support import PROGRAMS, build, read_report
from written_trace import Run

from offcast.result.timeline import CallFlag, Engine, Kind, Role

DECODE, PROCESS, ENCODE = "Video decode", "Video processing", "Video encode"
HOST_TIMED, LATE = "video-timed-by-host", "video-synced-late"
FRAMES, TASK_NS = 6, 2_000_000


@pytest.fixture(scope="module")
def mock(tmp_path_factory):
    """The dispatchers want every function. Those that the mock lacks do nothing."""
    directory, source = tmp_path_factory.mktemp("runtime"), PROGRAMS / "vpl/runtime.c"
    dispatchers = b"".join(
        Path(
            subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        ).read_bytes()
        for name in ("libvpl.so.2", "libmfx.so.1")
    )
    missing = {name.decode() for name in re.findall(rb"\0(MFX[A-Z]\w+)(?=\0)", dispatchers)}
    missing -= {"MFXLoad", *re.findall(r"(MFX\w+)\(", source.read_text())}
    (directory / "rest.c").write_text("".join(f"int {n}() {{ return 0; }}\n" for n in missing))
    flags = "rest.c", "-w", "-O0", "-shared", "-fPIC", "-Wl,-Bsymbolic"
    runtime = build(directory, source, *flags, name="libvplmock.so.1")
    (directory / "old").mkdir()
    (directory / "old/libmfxsw64.so.1").write_bytes(runtime.read_bytes())
    return directory


@pytest.fixture(scope="module")
def scenes(mock):
    return build(mock, "vpl/scenes.c", "-O0", "-DWITH_OPENCL", "-lvpl", "-lOpenCL")


def run_scene(directory, program, scene, **environment):
    run = traced(directory, program, scene, env=environment)
    assert (run.status, run.stdout) == (0, alone(program, scene, env=environment))
    assert run.timeline.legend.untraced_apis == []
    return run


def lengths_of(run, name):
    commands, names = run.timeline.commands, run.timeline.legend.names
    return (commands.end - commands.start)[commands.name == names.index(name)]


def check_transcode(run):
    commands, calls = run.timeline.commands, run.timeline.calls
    assert set(commands.engine) == {Engine.VIDEO} and not run.untimed()
    for name in DECODE, PROCESS, ENCODE:
        assert len(lengths_of(run, name)) == FRAMES
        assert lengths_of(run, name).sum() >= FRAMES * TASK_NS
    assert len(run.calls(role=Role.SUBMIT)) == 3 * FRAMES
    assert np.count_nonzero(calls.flags & CallFlag.FAILED) == 1
    # Each wait ends an encoded frame, and the two tasks that made its input.
    waits = run.calls(role=Role.WAIT)
    ended = [
        np.count_nonzero((commands.end >= calls.start[w]) & (commands.end <= calls.end[w]))
        for w in waits
    ]
    assert ended == [3] * FRAMES
    for queue in range(3):
        own = commands.queue == queue
        assert (commands.start[own][1:] >= commands.end[own][:-1]).all()


def test_a_pipeline_that_waits_only_for_its_last_stage(tmp_path, mock, scenes):
    run = run_scene(tmp_path, scenes, "transcode", ONEVPL_SEARCH_PATH=str(mock))
    check_transcode(run)
    assert run.warnings - {LATE} == {HOST_TIMED}
    assert [device.is_cpu for device in run.timeline.legend.devices] == [False]


def test_media_sdk(tmp_path, mock):
    program = build(tmp_path, "vpl/scenes.c", "-O0", "-DMEDIA_SDK", "-w", "-l:libmfx.so.1")
    settings = {"INTEL_MEDIA_RUNTIME": "MSDK", "LD_LIBRARY_PATH": str(mock / "old")}
    run = run_scene(tmp_path, program, "transcode", **settings)
    check_transcode(run)
    assert [device.is_cpu for device in run.timeline.legend.devices] == [True]


def test_sample_vpp(tmp_path, mock):
    frames, source, result = (
        np.random.default_rng(1).bytes(5 * 64 * 96),
        tmp_path / "in",
        tmp_path / "out",
    )
    source.write_bytes(frames)
    options = "-lib sw -sw 64 -sh 64 -scc nv12 -dw 64 -dh 64 -dcc nv12 -iopattern sys_to_sys"
    command = "sample_vpp", *options.split(), "-i", source, "-o", result
    run = traced(tmp_path, *command, env={"ONEVPL_SEARCH_PATH": str(mock)})
    assert run.status == 0 and result.read_bytes() == frames
    assert len(run.calls(name="MFXVideoVPP_RunFrameVPPAsync")) == 6  # the last one drains
    assert len(run.calls(role=Role.WAIT)) == 5
    [task] = read_report(tmp_path / "project")["gpu"]["tasks"]
    assert (task["name"], task["api"], task["count"], task["untimed"]) == (PROCESS, "vpl", 5, 0)
    assert task["compute_s"] >= 5 * TASK_NS / 1e9


def test_waits_through_a_surface(tmp_path, mock, scenes):
    run = run_scene(tmp_path, scenes, "surfaces", ONEVPL_SEARCH_PATH=str(mock))
    names = [command[0] for command in run.commands()]
    assert names == [DECODE, DECODE, PROCESS, "Video decode and processing"]
    assert not run.untimed() and len(run.calls(role=Role.WAIT)) == 4
    assert lengths_of(run, PROCESS) >= TASK_NS
    # Each of its two outputs takes a task's time, and is waited for.
    assert lengths_of(run, names[-1]) >= 2 * TASK_NS
    assert (
        run.timeline.commands.end.max() >= run.timeline.calls.start[run.calls(role=Role.WAIT)[-1]]
    )


def test_a_clone_is_joined_to_its_session(tmp_path, mock, scenes):
    run = run_scene(tmp_path, scenes, "cloned", ONEVPL_SEARCH_PATH=str(mock))
    assert not run.untimed() and lengths_of(run, DECODE) >= TASK_NS


def test_methods_that_cannot_be_written_leave_their_tasks_untimed(tmp_path, mock, scenes):
    settings = {"ONEVPL_SEARCH_PATH": str(mock), "MOCK_CONSTANT_METHODS": "1"}
    assert run_scene(tmp_path, scenes, "surfaces", **settings).untimed() == 4


def test_a_point_belongs_to_its_session(tmp_path, mock, scenes):
    run = run_scene(tmp_path, scenes, "apart", ONEVPL_SEARCH_PATH=str(mock))
    assert lengths_of(run, DECODE) >= TASK_NS and lengths_of(run, PROCESS) == 0
    assert run.warnings - {LATE} == {HOST_TIMED, "untimed-commands"}
    assert run.calls(role=Role.POLL) and not run.calls(role=Role.WAIT)


def test_a_program_that_waits_late_is_told(tmp_path, mock, scenes):
    run = run_scene(tmp_path, scenes, "late", ONEVPL_SEARCH_PATH=str(mock))
    assert run.warnings == {HOST_TIMED, LATE}


@pytest.mark.needs_free_cores
@pytest.mark.parametrize("scene", ["turns", "ahead"])
def test_video_and_rendering_that_take_turns_are_serialized(tmp_path, mock, scenes, scene):
    run = traced(
        tmp_path, scenes, scene, env={"ONEVPL_SEARCH_PATH": str(mock), "MOCK_TASK_US": "60000"}
    )
    gpu = read_report(tmp_path / "project")["gpu"]
    advice = [one for one in gpu["recommendations"] if one["rule"] == "no-overlap"]
    assert (gpu["verdict"] == "serialized") == bool(advice) == (scene == "turns")
    assert scene == "ahead" or LATE not in run.warnings


def played(frames, video_ms, render_ms, waits=True):
    run = Run(queues=(0, 0))
    for _ in range(frames):
        for queue, kind, engine, ms in (
            (0, Kind.VIDEO, Engine.VIDEO, video_ms),
            (1, Kind.DRAW, Engine.RENDER, render_ms),
        ):
            run.command(kind.name, kind, ms, queue, blocks=waits)
            run.rows["commands"][-1]["engine"] = engine
    return run


@pytest.mark.parametrize(
    ("run", "verdict", "saving_ms"),
    [
        (played(11, 8, 10), "serialized", 10 * 8),
        (played(11, 10, 8), "serialized", 10 * 8),
        (played(11, 2, 10), "gpu-bound", 10 * 2),
        (played(11, 8, 10, waits=False), "gpu-bound", 0),
        (played(2, 8, 10), "gpu-bound", 0),
    ],
)
def test_overlap_would_hide_the_shorter_side(run, verdict, saving_ms):
    assert run.diagnosis().verdict == verdict
    assert run.savings().get("no-overlap", 0) == pytest.approx(saving_ms, abs=0.1)


def test_our_declarations_match_intels():
    source, native = PROGRAMS / "vpl/declarations.cpp", PROGRAMS.parents[1] / "native"
    subprocess.run(["g++", "-fsyntax-only", f"-I{native}", source], check=True)
