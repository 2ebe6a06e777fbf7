"""OpenGL on Mesa's software renderer, and on a mock of a GPU that runs behind the program."""

import re
import subprocess
import sys
from collections import Counter
from importlib.resources import files

import numpy as np
import pytest
from opencl_support import alone, traced, vendors
from support import PROGRAMS, build, read_report

from offcast.collect.trace.opengl_gpus import gpu_addresses
from offcast.result.timeline import CallFlag, Kind, Role

NATIVE = PROGRAMS.parents[1] / "native"
# Mesa's own queries then time the commands, as on a GPU.
AS_GPU = {"force_gl_renderer": "Some card"}
ADDRESSES = {"OFFCAST_OPENGL_GPUS": " card71=0000:00:02.0 card72=0000:3b:00.0"}
FRAME = [("glClear", Kind.DRAW, 0), ("program 4", Kind.KERNEL, 0), ("pass: fill", Kind.DRAW, 0)]
COMMON = [
    ("glBufferData", Kind.H2D, 5000),
    ("glBufferSubData", Kind.H2D, 300),
    ("glCopyBufferSubData", Kind.D2D, 700),
    ("glMapBufferRange", Kind.MAP, 90),
    ("glTexImage2D", Kind.H2D, 8 * 5 * 2),
    ("glTexSubImage2D", Kind.D2D, 4 * 3 * 2),
    ("glTexImage3D", Kind.H2D, 2 * 3 * 7 * 8),
    *FRAME * 3,
    ("glReadPixels", Kind.D2H, 16 * 8 * 4),
]
DESKTOP = [
    ("glGetTexImage", Kind.D2H, 2 * 3 * 7 * 8),
    *[("fill", Kind.DRAW, 0)] * 2,
    ("glBufferData", Kind.H2D, 16),
    ("glGetBufferSubData", Kind.D2H, 16),
    *[("fixed function", Kind.DRAW, 0)] * 2,
    ("glClearBufferfi", Kind.DRAW, 0),
    ("glReadPixels", Kind.D2H, 4),
]


def gpu_report(directory):
    return read_report(directory / "project")["gpu"]


def test_declarations_agree_with_khronos_headers(tmp_path):
    headers = "GL/gl.h GL/glext.h GLES2/gl2ext.h GL/glx.h GL/glxext.h EGL/egl.h EGL/eglext.h"
    text = "".join(f"#define {api}_{api}EXT_PROTOTYPES\n" for api in ("GL", "GLX", "EGL"))
    text += "#define GL_APICALL\n#define GL_APIENTRY\n#define GL_APIENTRYP *\n"
    text += "".join(f"#include <{header}>\n" for header in headers.split())
    source = tmp_path / "declarations.c"
    source.write_text(
        f'{text}#include "opengl/api.h"\n'
        "#define SAME(name, value, ...) _Static_assert(name == value, #name);\n"
        "OPENGL_CONSTANTS(SAME) PIXEL_FORMATS(SAME) COMPONENT_TYPES(SAME) PACKED_TYPES(SAME)\n"
    )
    code = subprocess.check_output(["gcc", "-E", "-P", "-w", f"-I{NATIVE}", source], text=True)
    checks = code[code.index("_Static_assert") :]
    subprocess.run(["gcc", "-fsyntax-only", "-xc", "-"], input=checks, text=True, check=True)
    declared = {
        name: [p.strip() for p in parameters.split(",") if p.strip() != "void"]
        for name, parameters in re.findall(r"\b(e?gl[A-Z]\w+) *\(([^()]*)\) *;", code)
    }
    table = (NATIVE / "opengl/functions.h").read_text()
    rows = {name: rest for name, *rest in re.findall(r"X\((\w+), (\d+), .*, (\d+), (\d)\)", table)}
    suffixes = re.findall(r'"([A-Z]+)"', table)
    assert len(rows) > 100
    for name, (count, at, sides) in rows.items():
        others = {name + suffix for suffix in suffixes} - set(rows)
        spellings = {name, *others} & set(declared)
        assert spellings, name
        for parameters in map(declared.get, spellings):
            assert len([p for p in parameters if not re.match(r"GLfloat \w", p)]) == int(count), (
                name
            )
            words = [re.split(r"\W", parameter)[-1] for parameter in parameters[int(at) :]]
            assert words[: int(sides)] == ["width", "height", "depth"][: int(sides)], name
            assert not int(at) or words[0] in ("width", "size", "length", "id"), name


@pytest.mark.parametrize(
    "profile, flags, env",
    [
        ("desktop", [], {}),
        ("desktop", ["-Wl,-z,now,-z,relro", "-fno-plt"], AS_GPU),
        ("embedded", ["-shared", "-fPIC"], AS_GPU),
    ],
    ids=["lazy-software", "sealed-queries", "plugin-es"],
)
def test_every_kind_of_command_and_no_sign_of_tracing(tmp_path, profile, flags, env):
    command = [build(tmp_path, "trace/opengl_commands.c", "-lEGL", "-lGL", *flags), profile]
    if "-shared" in flags:
        command.insert(0, build(tmp_path, "trace/opengl_host.c"))
    run = traced(tmp_path, *command, env=env)
    assert (run.status, run.stdout) == (0, alone(*command, env=env))
    assert b"error 500\npixel ffff00ff, compute is program 4\n" in run.stdout
    assert run.stdout.endswith(b"error 0, 1 in all\n")
    if profile == "desktop":
        assert b"is a query: 0\nsamples 256, query buffer 7\ndepth 0.25\n" in run.stdout
    expected = [*COMMON, *DESKTOP * (profile == "desktop"), FRAME[0]]
    assert [command[:3] for command in run.commands()] == expected
    assert run.untimed() == 0
    assert run.warnings == (set() if env else {"software-renderer"})
    assert (len(run.calls(name="eglSwapBuffers")), len(run.calls(role=Role.PRESENT))) == (6, 3)
    names = run.timeline.legend.names
    assert [names[name] for name in run.timeline.ranges.name] == ["outer", "pass"] * 3
    [draw, *_] = run.calls(name="glDrawArrays")
    assert bool(run.timeline.calls.flags[draw] & CallFlag.BLOCKS) == (not env)


def test_a_program_without_opengl_finds_what_it_finds_alone(tmp_path):
    source = "trace/opengl_lookups.c"
    plugin = build(tmp_path, source, "-shared", "-fPIC", "-Wl,-Bsymbolic", name="plugin.so")
    command = build(tmp_path, source, "-Wl,-rpath,$ORIGIN"), plugin.name
    run = traced(tmp_path, *command)
    assert run.stdout == alone(*command)
    assert f"look: {plugin},".encode() in run.stdout and run.stdout.endswith(b"weak: 0\n42\n")
    assert run.stdout.startswith(b"child: 0\n")
    assert not run.calls() and not run.warnings


def test_moderngl(tmp_path):
    command = sys.executable, PROGRAMS / "trace/opengl_moderngl.py"
    run = traced(tmp_path, *command, env=AS_GPU)
    assert run.stdout == alone(*command, env=AS_GPU) and b"GL_NO_ERROR" in run.stdout
    assert (len(run.calls(name="glDrawArraysInstanced")), run.totals(Kind.KERNEL)) == (5, (1, 0))
    assert (run.totals(Kind.H2D), run.totals(Kind.D2H)) == ((1, 24), (1, 32 * 32 * 3))
    assert run.untimed() == 0 and not run.warnings


@pytest.mark.parametrize("client", ["glmark2", "glmark2-es2"])
def test_glmark2(tmp_path, client):
    scenes = "-b", "build:nframes=20", "-b", "texture:nframes=7"
    run = traced(tmp_path, "xvfb-run", "-a", client, "-s", "64x64", *scenes)
    assert run.status == 0 and run.warnings == {"software-renderer"}
    assert len(run.calls(name="glDrawArrays")) == 27
    report = gpu_report(tmp_path)
    counts = Counter(task["count"] for task in report["tasks"] if "program" in task["name"])
    assert counts == {20: 1, 7: 1}
    assert len(report["frames"]) == 27 and report["untraced_apis"] == []


@pytest.mark.parametrize(("client", "settings"), [("glmark2", {}), ("glmark2-es2", AS_GPU)])
def test_glmark2_draws_what_it_does_alone(tmp_path, client, settings):
    """It holds pixels of each scene against its own references."""
    scenes = "build", "texture", "desktop:effect=shadow:windows=4", "buffer:update-method=subdata"
    command = "xvfb-run", "-a", client, "--validate", *(f"--benchmark={one}" for one in scenes)
    run = traced(tmp_path, *command, env=settings)
    assert (run.status, run.stdout) == (0, alone(*command, env=settings))
    assert run.stdout.count(b"Validation: Success") == len(scenes)
    assert run.calls(name="glReadPixels") and run.totals(Kind.DRAW)[0] >= len(scenes)


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    flags = "-shared", "-fPIC", "-Wl,-soname,libEGL.so.1,-Bsymbolic"
    library = build(folder, "trace/opengl_card.c", *flags, name="libEGL.so.1")
    client = build(folder, "trace/opengl_card.c", "-DCLIENT", library)
    return client, ADDRESSES | {"LD_LIBRARY_PATH": str(folder)}


def on_card(directory, card, *arguments, options=(), **settings):
    run = traced(directory, card[0], *arguments, options=options, env=card[1] | settings)
    assert run.status == 0
    return run, gpu_report(directory)


@pytest.mark.needs_free_cores
def test_times_come_from_a_clock_that_wraps_and_nothing_stalls(tmp_path, card):
    run, report = on_card(tmp_path, card, 8, 200, 100, 0)
    commands = run.timeline.commands
    assert (commands.end - commands.start).tolist() == [100_000] * 1600
    assert [frame["gpu_s"]["opengl"] for frame in report["frames"]] == pytest.approx([0.02] * 8)
    assert report["verdict"] == "gpu-bound" and not run.warnings
    assert [(d["name"], d["bdf"]) for d in report["devices"]] == [("Small card", "0000:00:02.0")]
    # The mock starts no frame before its swap, and ends none after the next one.
    swaps, frames = run.calls(role=Role.PRESENT), np.arange(1600) // 200
    assert (commands.start > run.timeline.calls.start[swaps][frames] - 500_000).all()
    assert (commands.end[:-200] < run.timeline.calls.end[swaps][frames[200:]] + 500_000).all()


@pytest.mark.needs_free_cores
def test_work_on_the_host_before_the_flush_is_the_hosts(tmp_path, card):
    _, report = on_card(tmp_path, card, 10, 20, 10, 20_000)
    assert report["verdict"] == "cpu-bound"


def test_waiting_for_the_display_is_blamed_on_nobody(tmp_path, card):
    _, report = on_card(tmp_path, card, 10, 20, 10, 0, CARD_HERTZ="40")
    assert report["verdict"] is None and "vblank_mode=0" in report["evidence"]
    assert "tiny-kernels" not in [one["rule"] for one in report["recommendations"]]


def test_what_cannot_be_timed_is_unknown(tmp_path, card):
    run, report = on_card(tmp_path, card, 3, 2, 10, 0, CARD_NO_TIMERS="1")
    assert run.untimed() == 6 and "opengl-no-timers" in run.warnings
    assert [frame["gpu_s"] for frame in report["frames"]] == [{"opengl": None}] * 3


def test_times_across_a_jump_of_the_clock_are_dropped(tmp_path, card):
    run, _ = on_card(tmp_path, card, 8, 1, 60_000, 0, CARD_JUMPS="1")
    lengths = (run.timeline.commands.end - run.timeline.commands.start).tolist()
    assert set(lengths) == {0, 60_000_000} and lengths[-1] and "impossible" not in str(run.warnings)


@pytest.mark.parametrize("options", [["3b:00.0"], ["large", "--no-api-tracing"]])
def test_device_moves_opengl(tmp_path, card, options):
    run, report = on_card(tmp_path, card, 1, 1, 1, 0, options=["--device", *options])
    assert run.stdout == b"1 devices, on Large card/PCIe/SSE2, DRI_PRIME=pci-0000_3b_00_0\n"
    expected = [("Large card", "0000:3b:00.0")] * (len(options) == 1)
    assert [(d["name"], d["bdf"]) for d in report["devices"]] == expected


def test_addresses_of_gpus(tmp_path):
    for bdf, kind, vendor, node in [
        ("0000:00:02.0", "0x030000", "0x8086", "renderD128"),
        ("0000:00:1f.6", "0x020000", "0x8086", None),
        ("0000:3b:00.0", "0x030200", "0x10de", None),
        ("0000:af:00.0", "0x030200", "0x10de", "card1"),
    ]:
        device = tmp_path / "sys/bus/pci/devices" / bdf
        (device / "drm" / (node or "")).mkdir(parents=True)
        (device / "class").write_text(f"{kind}\n")
        (device / "vendor").write_text(f"{vendor}\n")
    (gpu := tmp_path / "proc/driver/nvidia/gpus/0000:3b:00.0").mkdir(parents=True)
    (gpu / "information").write_text("GPU UUID: \t GPU-01234567-89ab-cdef-0123-456789abcdef\n")
    assert gpu_addresses(tmp_path) == {
        "intel": "0000:00:02.0",
        "renderD128": "0000:00:02.0",
        "card1": "0000:af:00.0",
        "0123456789abcdef" * 2: "0000:3b:00.0",
    }


def test_opencl_acquires_and_releases(tmp_path):
    driver = build(tmp_path, "trace/opencl_card.c", "-shared", "-fPIC", "-ldl")
    recorder = files("offcast") / "lib" / "liboffcast_trace.so"
    client = build(tmp_path, "trace/opencl_sharing.c", f"-I{NATIVE}", recorder, "-lOpenCL")
    env = vendors(tmp_path, driver) | {"CARD_EXTENSION": "cl_khr_pci_bus_info"}
    run = traced(tmp_path, client, env=env)
    frame = [("AcquireGLObjects", 1500), ("increase", 0), ("ReleaseGLObjects", 1500)]
    assert [(name, size) for name, _, size, _ in run.commands()] == frame * 3
    summary = gpu_report(tmp_path)["frame_summary"]
    assert (summary["source"], summary["count"]) == ("marks", 3)
    [shared] = summary["crossings"]
    assert (shared["way"], shared["count"], shared["bytes"]) == ("shared", 6, 9000)
    assert shared["source"] == {"api": "opencl", "name": "Card", "bdf": "0000:3b:02.1"}
