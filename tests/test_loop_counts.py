"""Calls, iterations and FLOP describe the source loop, whatever the compiler made of it."""

import subprocess
from itertools import pairwise

import pytest
from expectations import mismatches
from support import AMD, CPU_FLAGS, LEVELS, build, collect

BUILDS = [
    ("loops.c", "gcc"),
    ("loops.c", "clang"),
    ("loops_restructured.c", "gcc"),
    ("loops_restructured.c", "clang"),
    ("loops.cpp", "g++"),
    ("loops.cpp", "clang++"),
    ("loops.f90", "gfortran"),
    ("openmp.c", "gcc"),
    ("openmp.c", "clang"),
    ("openmp.f90", "gfortran"),
]
ALL_LEVELS = LEVELS | {"amd": AMD}


@pytest.mark.parametrize("level", ALL_LEVELS)
@pytest.mark.parametrize(("source", "compiler"), BUILDS)
def test_counts_equal_arithmetic(tmp_path, source, compiler, level):
    openmp = ["-fopenmp"] if source.startswith("openmp") else []
    program = build(tmp_path, source, *ALL_LEVELS[level], *openmp, compiler=compiler)
    threads = {"OMP_NUM_THREADS": "4"}
    # 127 leaves a remainder at every vector width.
    result = collect(tmp_path, program, 127, 3, env=threads)
    assert mismatches(result, source, n=127, r=3) == []
    assert ("unoptimised" in result.warnings) == (level == "O0")


def test_a_loop_that_runs_out_of_registers_is_not_unoptimised(tmp_path):
    names = [f"a{n}" for n in range(24)]
    source = tmp_path / "spilling.c"
    source.write_text(
        f"""#include <stdlib.h>
        __attribute__((noipa)) long mix(long x) {{ return x ^ x >> 3; }}
        int main(int argc, char **argv) {{
            long {", ".join(f"{name} = mix(argc + {n})" for n, name in enumerate(names))};
            for (long i = 0; i < 20000000; i++) {{
                {" ".join(f"{b} += {a} >> 1;" for a, b in pairwise(names))}
                a0 = mix(a23);
            }}
            return a0 == 1;
        }}"""
    )
    assert "unoptimised" not in collect(tmp_path, build(tmp_path, source)).warnings


def test_an_unrolled_nest_may_leave_no_iteration_over(tmp_path):
    """Tuned for AMD, clang unrolls outer loops by two."""
    program = build(tmp_path, "loops_restructured.c", *AMD, compiler="clang")
    result = collect(tmp_path, program, 126, 4)
    assert mismatches(result, "loops_restructured.c", n=126, r=4) == []


@pytest.mark.parametrize(
    ("source", "compiler"),
    [("widths.c", "clang"), ("widths.f90", "gfortran"), ("complex_rows.cpp", "g++")],
)
def test_repeated_operations_are_not_taken_for_iterations(tmp_path, source, compiler):
    result = collect(tmp_path, build(tmp_path, source, *AMD, compiler=compiler))
    assert mismatches(result, source) == []


def test_a_directive_that_the_compiler_ignored_collapses_nothing(tmp_path):
    result = collect(tmp_path, build(tmp_path, "ignored_directives.c"), 61)
    assert mismatches(result, "ignored_directives.c", n=61) == []


def test_sizes_come_from_a_fortran_procedures_host_and_callers(tmp_path):
    result = collect(tmp_path, build(tmp_path, "known_sizes.f90"))
    for trips in 400, 64, 9:
        regions = result.regions_at("known_sizes.f90", f"! {trips} iterations")
        assert {region["iterations_mean"] for region in regions} == {trips}


@pytest.mark.parametrize(("compiler", "flags"), [("clang++", []), ("g++", AMD)])
def test_a_few_steps_keep_their_inner_loops_when_unrolled_or_jammed(tmp_path, compiler, flags):
    result = collect(tmp_path, build(tmp_path, "few_steps.cpp", *flags, compiler=compiler))
    assert mismatches(result, "few_steps.cpp") == []


@pytest.mark.skipif("avx512f" not in CPU_FLAGS, reason="the CPU lacks AVX-512")
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_zmm_code_runs_and_is_folded(tmp_path, compiler):
    program = build(tmp_path, "loops.c", *LEVELS["native"], compiler=compiler)
    listing = subprocess.check_output(["objdump", "--disassemble=triad", program], text=True)
    assert "zmm" in listing
    result = collect(tmp_path, program, 255, 2)
    triad = result.region_at("loops.c", "bytes=24*r*n")
    assert (triad["iterations"], triad["flop"]) == (510, 1020)
    # Scalar or narrower code would need more than one instruction for each of these iterations.
    assert triad["instructions"] < 510


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_loop_that_became_memcpy_keeps_its_iterations(tmp_path, compiler):
    n, steps = 500_000, 200
    result = collect(tmp_path, build(tmp_path, "copy_loops.c", compiler=compiler), n, steps)
    assert result.region_at("copy_loops.c", "the floats")["iterations"] == n * steps
    assert result.region_at("copy_loops.c", "the doubles")["iterations"] == (n + 7) * steps
