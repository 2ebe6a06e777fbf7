"""One region for each source loop and call path, across functions, libraries and processes."""

import subprocess
from math import factorial

import pytest
from support import CPU_FLAGS, LEVELS, build, collect


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_callees_work_belongs_to_the_loop_that_called_it(tmp_path, compiler, level):
    source = "call_paths.c"
    result = collect(tmp_path, build(tmp_path, source, *LEVELS[level], compiler=compiler), 10)
    shared = {r["parent"]: r for r in result.regions_at(source, "in the shared callee")}
    first, second, sort = (
        result.region_at(source, t) for t in ("first caller", "second caller", "around the sort")
    )

    def figures(region):
        return [
            region[key]
            for key in ("calls", "iterations", "iterations_min", "iterations_max", "flop")
        ]

    assert figures(shared[first["id"]]) == [10, 20_000, 2000, 2000, 40_000]
    assert figures(shared[second["id"]]) == [30, 2250, 50, 100, 4500]
    assert (first["flop"], second["flop"]) == (40_000, 4500)

    comparisons = int(result.stdout.split()[0])
    callback = result.region_at(source, "in the callback")
    assert (callback["parent"], callback["calls"]) == (sort["id"], comparisons)
    assert callback["iterations"] == 3 * comparisons
    assert shared[sort["id"]]["calls"] == comparisons


def test_recursion_folds_into_one_region(tmp_path):
    result = collect(tmp_path, build(tmp_path, "call_paths.c", "-O1"), 1)
    region = result.region_at("call_paths.c", "in the recursive function")
    assert region["iterations"] == sum(factorial(5) // factorial(depth) for depth in range(5))


@pytest.mark.parametrize("strip", [False, True])
def test_a_library_that_is_loaded_and_unloaded(tmp_path, strip):
    library = build(tmp_path, "plugin.c", "-shared", "-fPIC", *["-s"] * strip, name="libplugin.so")
    host = build(tmp_path, "plugin_host.c", "-Wl,--enable-new-dtags,-rpath,$ORIGIN")
    result = collect(tmp_path, host, 3, 20_000_000)
    assert result.stdout == subprocess.check_output([host, "3", "20000000"])
    [inner] = [region for region in result.regions if region["module"] == str(library)]
    assert (inner["calls"], inner["iterations"], inner["flop"]) == (3, 60_000_000, 120_000_000)
    assert result.parent_of(inner) == result.region_at("plugin_host.c", "around the library")
    assert (inner["function"], inner["line"]) == ("relax", None if strip else 2)
    assert ("-g" in result.warnings.get("no-debug-info", "")) == strip


def test_every_thread_and_process_is_counted(tmp_path):
    program = build(tmp_path, "processes.c", "-pthread")
    result = collect(tmp_path, program, 1_000_000)
    assert result.stdout == subprocess.check_output([program, "1000000"], stdin=subprocess.DEVNULL)
    fork_loop = result.region_at("processes.c", "around the fork")
    assert fork_loop["iterations"] == 2
    regions = result.regions_at("processes.c", "everywhere")
    assert sum(region["iterations"] for region in regions) == (40 + 2 + 2) * 1_000_000


@pytest.mark.skipif("avx2" not in CPU_FLAGS, reason="the CPU lacks AVX2")
def test_sign_masks_and_lengths_count_what_they_move(tmp_path):
    result = collect(tmp_path, build(tmp_path, "masks.c", "-mavx2"), 800)
    assert (
        result.region_at("masks.c", "with a vector of signs")["bytes"] == 200 * (0 + 1 + 2 + 3) * 8
    )
    assert result.region_at("masks.c", "with a length")["bytes"] == 2 * 400 * (200 + 201)


@pytest.mark.skipif("avx512f" not in CPU_FLAGS, reason="the CPU lacks AVX-512")
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_avx512_masks_count_their_active_lanes(tmp_path, compiler):
    program = build(tmp_path, "masks.c", "-mavx512f", compiler=compiler)
    assert "zmm" in subprocess.check_output(["objdump", "--disassemble=main", program], text=True)
    result = collect(tmp_path, program, 800)
    assert result.stdout == subprocess.check_output([program, "800"])
    region, lanes = result.region_at("masks.c", "with a mask register"), 100 * sum(range(8))
    assert region["bytes"] == 16 * lanes
    # Clang drops the mask of the arithmetic, since the store's makes it needless.
    assert region["flop_fp64"] in ([2 * lanes] if compiler == "gcc" else [2 * lanes, 2 * 8 * 800])
