"""Calls from the user's code into libraries: their buffers, their work and their time."""

import json
import sys
from math import log2
from pathlib import Path

import pytest
from pytest import approx
from support import build, collect, line_of

from offcast.binary.routines.capture import MOST_VALUES
from offcast.binary.routines.catalog import find_routine

MEDIUM = ["--accuracy", "medium"]


class Calls:
    def __init__(self, directory, source, *command, options=MEDIUM, **settings):
        self.source = source
        self.run = collect(directory, *command, options=options, **settings)
        assert self.run.status == 0, self.run.stderr
        assert "rerun-differs" not in self.run.warnings
        self.profile = json.loads((directory / "project/e000/profile.json").read_text())
        self.all = self.profile["library_calls"]

    def all_at(self, text):
        line = line_of(self.source, text)
        return [call for call in self.all if call["line"] == line and "calls" in call]

    def at(self, text):
        [call] = self.all_at(text)
        return call

    def named(self, callee):
        [call] = [call for call in self.all if call["callee"] == callee]
        return call


def observe(directory, name, *flags, launcher=(), compiler=None):
    source = f"libraries/{name}"
    return Calls(directory, source, *launcher, build(directory, source, *flags, compiler=compiler))


def touches(call):
    """Times, bytes read and bytes written, for each object."""
    return sorted((t["times"], t["read_bytes"], t["written_bytes"]) for t in call["touches"])


def objects(call):
    return {touch["object"] for touch in call["touches"]}


@pytest.fixture(scope="module", params=[["-O2"], ["-O2", "-fno-plt", "-D_FORTIFY_SOURCE=2"]])
def buffers(tmp_path_factory, request):
    directory = tmp_path_factory.mktemp("buffers")
    return observe(directory, "buffers.c", *request.param, "-lz", "-pthread")


def test_input_and_output_count_their_own_bytes(buffers):
    read, part, saved = (buffers.at(f"/* {name} */") for name in ("read", "part", "tail call"))
    assert (touches(read), read["family"], read["region"]) == ([(1, 0, 800)], "io", None)
    assert touches(part) == [(10, 50 * 8, 0)]
    assert touches(saved) == [(10, 120, 0)]
    assert objects(read) == objects(part) != objects(saved)
    assert read["touches"][0]["first_at"] < part["touches"][0]["first_at"]
    steps = buffers.run.region_at(buffers.source, "/* steps */")
    assert part["region"] == saved["region"] == steps["id"]
    assert touches(buffers.at("/* sort */")) == [(1, 2000 * 4, 2000 * 4)]


@pytest.mark.parametrize("text", ["/* unknown */", "/* passed on */"])
def test_unknown_function_is_assumed_to_use_the_whole_object(buffers, text):
    call = buffers.at(text)
    assert touches(call) == [(1, 5000, 5000)]
    assert call["touches"][0]["is_assumed"] and "bytes" not in call


def test_stale_register_is_no_argument(buffers):
    assert not [c for c in buffers.all if c["callee"] == "zlibVersion" and c.get("touches")]


def test_frequent_calls_are_sampled_and_scaled(buffers):
    often, growing = buffers.at("/* often */"), buffers.at("/* growing */")
    assert (often["calls"], growing["calls"]) == (3_000_000, 4000)
    assert often["is_sampled"] and growing["is_sampled"]
    assert often["bytes"] == approx(3_000_000 * 2 * (8 + 16) / 2, rel=0.03)
    assert growing["bytes"] == approx(4000 * 4001 / 2, rel=0.03)


def test_threads_forks_and_a_killed_process(buffers):
    assert touches(buffers.at("/* threads */")) == [(3 * 5, 24, 0)]
    assert touches(buffers.at("/* forks */")) == [(2, 16, 0)]
    assert touches(buffers.at("/* then killed */")) == [(1, 32, 0)]


def test_cxx_streams(tmp_path):
    calls = observe(tmp_path, "streams.cpp")
    assert touches(calls.named("std::istream::read")) == [(1, 0, 700 * 8)]
    assert touches(calls.named("std::ostream::write")) == [(6, 96, 0)]


def test_fortran_sections_and_intrinsics(tmp_path):
    calls = observe(tmp_path, "arrays.f90", "-lfftw3")
    assert touches(calls.at("grid(1:40:2, 3:5)")) == [(5, 20 * 3 * 8, 0)]
    assert touches(calls.at("grid(step, 7)")) == [(5, 8, 0)]
    assert touches(calls.at("read(11)")) == [(1, 0, 40 * 50 * 8)]
    assert touches(calls.at("random_number")) == [(1, 0, 60 * 70 * 8)]
    product = calls.at("matmul")
    assert (product["operation"], product["flop"]) == ("gemm", 2 * 60 * 70 * 80)
    assert touches(product) == [(1, 0, 60 * 80 * 8), (1, 60 * 70 * 8, 0), (1, 70 * 80 * 8, 0)]
    assert touches(calls.at("dfftw_execute")) == [(1, 256 * 16, 256 * 16)]


@pytest.fixture(scope="module")
def numerics(tmp_path_factory):
    libraries = "-llapacke", "-lopenblas", "-lfftw3"
    return observe(tmp_path_factory.mktemp("numerics"), "numerics.c", *libraries)


M, N, K = 30, 20, 10
HALF = N * (N + 1) // 2
# Calls, FLOP of each, bytes of an element, and the elements read and written in each object.
OPERANDS = {
    "/* fortran */": (4, 2 * M * N * K, 8, [(M * K, 0), (K * N, 0), (0, M * N)]),
    "cblas_dgemm": (1, 2 * M * N * K, 8, [(M * K, 0), (K * N, 0), (M * N, M * N)]),
    "cblas_sgemm": (1, 2 * N**3, 4, [(N * N, 0), (0, N * N)]),
    "cblas_zgemm": (1, 8 * K**3, 16, [(2 * K * K, 0), (K * K, K * K)]),
    "cblas_dgemv": (1, 2 * M * N, 8, [(M * N, 0), (M, 0), (0, N)]),
    "cblas_daxpy": (1, 2 * 500, 8, [(500, 0), (500, 500)]),
    "cblas_dtrsm": (1, M * N * N, 8, [(HALF, 0), (M * N, M * N)]),
    "dgesv": (1, 2 * N**3 / 3 + 6 * N * N, 8, [(N * N, N * N), (3 * N, 3 * N), (0, N / 2)]),
    "dpotrf": (1, N**3 / 3, 8, [(HALF, HALF)]),
    "/* factorise */": (1, 2 * M * N * N - 2 * N**3 / 3, 8, [(M * N, M * N), (0, N)]),
    "fftw_execute(real)": (3, 2.5 * 1024 * 10, 8, [(16 * 64, 0), (0, 2 * 16 * 33)]),
    "fftw_execute_dft": (1, 5 * 5 * 128 * 7, 16, [(5 * 128, 0), (0, 5 * 128)]),
}


@pytest.mark.parametrize("text", OPERANDS)
def test_operands_and_flop(numerics, text):
    calls, flop, element, operands = OPERANDS[text]
    call = numerics.at(text)
    assert (call["calls"], call["flop"]) == (calls, approx(calls * flop))
    assert call["precision"] == ("fp32" if element == 4 else "fp64")
    assert touches(call) == sorted((calls, r * element, w * element) for r, w in operands)


def test_work_that_the_arguments_do_not_give(numerics):
    eigenvalues, query = numerics.at("dsyev"), numerics.at("/* query */")
    assert "flop" not in eigenvalues
    assert touches(eigenvalues) == [(1, 0, 8 * N), (1, 8 * HALF, 8 * N * N)]
    assert query["flop"] == 0 and "touches" not in query


def test_plan_at_a_reused_address_has_its_own_size(numerics):
    call = numerics.at("/* replanned */")
    assert [problem["sizes"] for problem in call["problems"]] == [[1, 256], [1, 512], [1, 1024]]
    assert call["flop"] == sum(5 * n * log2(n) for n in (256, 512, 1024))


def moved(call):
    """Bytes read and written, over both ranks."""
    return tuple(
        sum(touch["times"] * touch[key] for touch in call["touches"])
        for key in ("read_bytes", "written_bytes")
    )


def test_mpi_in_c(tmp_path):
    calls = observe(
        tmp_path, "halo.c", launcher=["mpiexec.mpich", "-n", "2"], compiler="mpicc.mpich"
    )
    assert moved(calls.named("MPI_Sendrecv")) == (2 * 7 * 800, 2 * 7 * 800)
    # A column is a derived type, and one rank of the two has no neighbour.
    assert moved(calls.named("MPI_Send")) == (7 * 98 * 8, 0)
    assert moved(calls.named("MPI_Irecv")) == (0, 7 * 98 * 8)
    assert moved(calls.named("MPI_Bcast")) == (240, 240)
    assert moved(calls.named("MPI_Allreduce")) == (2 * 80, 2 * 80)
    assert moved(calls.named("MPI_Gather")) == (2 * 80, 160)
    assert moved(calls.named("MPI_Allgatherv")) == (11 * 8, 2 * 11 * 8)
    assert moved(calls.named("MPI_Alltoall")) == (2 * 64, 2 * 64)
    assert {call["family"] for call in calls.all if "MPI" in call["callee"]} == {"mpi"}


def test_mpi_in_fortran(tmp_path):
    launcher = ["mpiexec.mpich", "-n", "2"]
    calls = observe(tmp_path, "halo.f90", launcher=launcher, compiler="mpif90.mpich")
    assert moved(calls.named("mpi_sendrecv_")) == (2 * 7 * 800, 2 * 7 * 800)
    in_place = calls.named("mpi_allreduce_")
    assert moved(in_place) == (2 * 80, 2 * 80) and len(objects(in_place)) == 1


@pytest.mark.needs_free_cores
@pytest.mark.parametrize("threads", ["1", "2"])
def test_time_goes_to_the_calling_line(tmp_path, threads):
    source = "libraries/timed.c"
    program = build(tmp_path, source, "-lopenblas", "-lz")
    low, env = ["--accuracy", "low"], {"OPENBLAS_NUM_THREADS": threads}
    calls = Calls(tmp_path, source, program, options=low, env=env)
    compress_s, sort_s, loop_s, product_s = map(float, calls.run.stdout.split())
    compress, sort, product = map(calls.named, ("compress", "qsort", "cblas_dgemm"))
    assert (compress["function"], compress["line"]) == ("main", line_of(source, "compress(p"))
    assert Path(compress["library"]).name.startswith("libz.so")
    assert sort["line"] == line_of(source, "/* by a tail call */")
    assert product["region"] == calls.run.region_at(source, "/* steps */")["id"]
    assert not {"sin", "exp"} & {call["callee"] for call in calls.all}

    # OpenBLAS's worker spins beside the loop, and takes none of its time.
    waves = calls.run.region_at(source, "/* waves */")
    seen = [part["baseline_s"] for part in (compress, sort, waves)]
    assert seen == approx([compress_s, sort_s, loop_s], rel=0.25)
    outside = calls.profile["working_s"] - sum(seen) - product["baseline_s"]
    assert outside < 0.2 * product_s + 0.03
    if threads == "1":
        assert product["baseline_s"] == approx(product_s, rel=0.25)

    inside = [r for r in calls.profile["regions"] if r.get("in_library") and r["baseline_s"] > 0.05]
    assert inside and {Path(region["file"]).name for region in inside} == {"timed.c"}
    assert {calls.run.regions[region["id"]]["why_not"] for region in inside} == {"library"}


def test_numpy_is_known_by_its_symbols(tmp_path):
    script = "import numpy as np\na = np.ones((900, 900))\nfor _ in range(5): a @ a, np.fft.fft2(a)"
    calls = Calls(tmp_path, None, sys.executable, "-c", script, options=["--step", "survey"]).all
    assert {"gemm", "fft"} <= {call.get("operation") for call in calls}
    assert {call["function"] for call in calls} == {None}


def test_every_routine_has_a_recipe_that_fits():
    """The probe holds a bounded number of values for one call."""
    collectives = [
        f"{name}{v}" for name in ("gather", "scatter", "allgather", "alltoall") for v in ("", "v")
    ]
    symbols = [f"mpi_{name}_f08ts_" for name in [*collectives, "sendrecv_replace", "ireduce"]]
    symbols += [
        "_gfortran_sum_r8",
        "_gfortran_internal_pack",
        "zgesvd_",
        "dfftw_plan_many_dft_r2c_",
    ]
    for symbol in symbols:
        assert 0 < find_routine(symbol).capture.value_count <= MOST_VALUES
