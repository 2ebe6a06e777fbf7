"""Each marked loop of tests/programs/verdicts gets its verdict. The marks are model-labelled."""

import re
import subprocess
from pathlib import Path

import pytest
from support import AMD, CPU_FLAGS, INTEL, PROGRAMS, build, collect, offcast, read_report

SUITE = sorted(path.name for path in (PROGRAMS / "verdicts").iterdir())
LEVELS = {"O2": ["-O2"], "native": INTEL}
ACCURACY_PROGRAMS = Path(__file__).parents[1] / "benchmarks/accuracy/programs"
MEDIUM = ["--accuracy", "medium"]
# A compiler may keep an array's element in a register, or a scalar in memory.
SAME_CAUSE = {"memory": "data", "register": "data"}


def wrong_verdicts(directory, name, flags, compiler=None):
    source = PROGRAMS / "verdicts" / name
    program = build(
        directory, source, *flags, *["-fopenmp"] * name.startswith("openmp"), compiler=compiler
    )
    # High accuracy differs only in how long it may take, so a busy machine changes no verdict.
    result = collect(directory, program, options=["--accuracy", "high"])
    if not name.startswith("openmp"):
        assert result.stdout == subprocess.check_output(program)
    problems, marked = [], 0
    for number, text in enumerate(source.read_text().splitlines(), 1):
        if "verdict=" not in text:
            continue
        marked += 1
        wanted = dict(re.findall(r"(\w+)=(\w+)", text[text.index("verdict=") :]))
        regions = [
            r for r in result.regions if (Path(r["file"] or "").name, r["line"]) == (name, number)
        ]
        problems += [f"line {number}: no region"] * (not regions)
        for region in regions:
            found = region["dependence"] or {}
            is_right = region["dependency"] == wanted["verdict"]
            if wanted["verdict"] == "carried":
                causes = {
                    SAME_CAUSE.get(cause, cause) for cause in (found.get("cause"), wanted["cause"])
                }
                distance = int(wanted.get("distance", 0))
                is_right &= len(causes) == 1 and not region["offload"]
                is_right &= not distance or found.get("distance") in (None, distance)
            if "or" in wanted and found.get("cause") == wanted["or"]:
                is_right = not region["offload"]
            problems += [f"line {number}: {wanted}, but {found}"] * (not is_right)
    assert marked
    return problems


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("name", SUITE)
def test_verdicts(tmp_path, name, level):
    """Vector code is tuned for AMD in every Fortran program, and in half of the others."""
    if (name, level) == ("red_black_sweep.f90", "native") and "avx512f" not in CPU_FLAGS:
        pytest.skip("without AVX-512 this loop is `unknown`, as docs/dependences.md says")
    is_for_amd = level == "native" and (name.endswith(".f90") or len(name) % 2)
    assert wrong_verdicts(tmp_path, name, AMD if is_for_amd else LEVELS[level]) == []


def test_the_demo_turns_down_its_compression_loop(tmp_path):
    summary = offcast("demo", *MEDIUM, "-o", tmp_path).stderr.decode()
    regions = read_report(tmp_path)["offload"]["regions"]
    assert [region["function"] for region in regions if region["offload"]] == ["draw"]
    compress = max(
        (r for r in regions if r["function"] == "compress"), key=lambda r: r["baseline_s"]
    )
    assert (compress["dependency"], compress["why_not"]) == ("carried", "dependency")
    assert "compress at mandelbrot.c" in summary


def test_a_carried_loop_names_both_lines_the_object_and_the_distance(tmp_path):
    source = "verdicts/distance_half_array.c"
    result = collect(tmp_path, build(tmp_path, source), options=MEDIUM)
    region = result.region_at(source, "verdict=carried")
    statement = f"distance_half_array.c:{region['line'] + 1}"
    assert (
        region["reason"]
        == f"{statement} reads data in a that {statement} wrote 100,000 iterations before"
    )


def test_a_time_loop_stays_on_the_host_around_its_kernel(tmp_path):
    source = "verdicts/stencil_2d_pointer_swap.c"
    result = collect(tmp_path, build(tmp_path, source), options=MEDIUM)
    steps = result.region_at(source, "verdict=carried")
    assert (steps["dependency"], steps["why_not"]) == ("carried", "child-offloaded")
    [kernel] = [
        region for region in result.regions if region["offload"] and region["parent"] == steps["id"]
    ]
    assert kernel["estimate"]["launches"] == steps["iterations"]


def test_conditional_accesses_are_checked_roughly_once_time_is_short(tmp_path):
    """Whether a busy machine finishes is not tested; what it may then say is."""
    program = build(tmp_path, "cut_off.c")
    for arguments, verdict in ([], "parallel"), (["late"], "carried"):
        result = collect(tmp_path, program, *arguments, options=MEDIUM)
        assert result.stdout == subprocess.check_output([program, *arguments])
        found = result.region_at("cut_off.c", "over the bodies")["dependence"]
        assert found["verdict"] == verdict or found["cause"] == "no-time"


@pytest.mark.parametrize("level", LEVELS)
def test_only_a_regular_start_speaks_for_an_entry_that_is_too_long(tmp_path, level):
    result = collect(tmp_path, build(tmp_path, "too_long.c", *LEVELS[level]), "8", options=MEDIUM)
    found = result.region_at("too_long.c", "independent rows")["dependence"]
    assert found["verdict"] == "parallel"
    assert found["checked_entries"] == 1 or 3 <= found["checked_passes"] <= 1200
    for trap in "reads ahead", "wraps round", "goes back once":
        assert result.region_at("too_long.c", trap)["dependency"] in ("carried", "unknown")


@pytest.mark.parametrize("level", LEVELS)
def test_a_start_speaks_for_uneven_stores_only_to_an_iterations_own_arrays(tmp_path, level):
    source = "too_long_scratch.c"
    result = collect(tmp_path, build(tmp_path, source, *LEVELS[level]), options=MEDIUM)
    assert result.region_at(source, "its own window")["dependency"] == "parallel"
    assert result.region_at(source, "a shared window")["dependency"] in ("carried", "unknown")


def test_a_start_speaks_for_callees_that_store_only_to_an_iterations_own_arrays(tmp_path):
    source = "too_long_callees.c"
    result = collect(tmp_path, build(tmp_path, source), options=MEDIUM)
    for text in "its own array", "long before it writes":
        assert result.region_at(source, text)["dependency"] == "parallel"
    assert result.region_at(source, "a shared array")["dependency"] in ("carried", "unknown")


def test_a_constant_that_clang_reloads_on_some_paths_is_no_recurrence(tmp_path):
    source = ACCURACY_PROGRAMS / "optical_flow.c"
    result = collect(tmp_path, build(tmp_path, source, compiler="clang"), 64, options=MEDIUM)
    assert [r["dependency"] for r in result.regions_at(source, "kernel:")] == ["parallel"] * 2


@pytest.mark.parametrize("level", LEVELS)
def test_clangs_idioms_and_pure_library_functions_hide_no_verdict(tmp_path, level):
    source = "clang_idioms.c"
    program = build(tmp_path, source, *LEVELS[level], compiler="clang")
    result = collect(tmp_path, program, options=MEDIUM)
    for verdict, text in re.findall(r"// (\w+)(: .*)", (PROGRAMS / source).read_text()):
        assert result.region_at(source, verdict + text)["dependency"] == verdict, text


def test_a_late_start_speaks_for_conditional_accesses(tmp_path):
    source = "late_loops.c"
    result = collect(tmp_path, build(tmp_path, source), 12, options=MEDIUM)
    verdicts = sorted(region["dependency"] for region in result.regions_at(source, "the rows"))
    assert verdicts in (["carried", "parallel"], ["parallel", "unknown"])


def test_a_window_that_slides_along_a_vector_is_no_recurrence(tmp_path):
    for source, text, verdict in [
        (ACCURACY_PROGRAMS / "median.c", "x < WIDTH - 2", "parallel"),
        ("turning_lanes.c", "take turns", "carried"),
    ]:
        (folder := tmp_path / verdict).mkdir()
        result = collect(folder, build(folder, source, compiler="clang"), options=MEDIUM)
        assert result.region_at(source, text)["dependency"] == verdict


@pytest.mark.parametrize(
    ("name", "compiler", "flags"),
    [
        ("adam.c", "gcc", INTEL),
        ("motifs.c", "gcc", INTEL),
        ("binomial_tree.cpp", "clang++", []),
        ("audio_mix.c", "clang", []),
    ],
)
def test_what_a_compiler_makes_of_an_access_costs_no_verdict(tmp_path, name, compiler, flags):
    """Its copies follow a call of sqrtf that is never made, or lie deep in an unrolled search. It
    becomes a call of memset, or is widened in a register that holds an earlier pass's value."""
    source = ACCURACY_PROGRAMS / name
    result = collect(tmp_path, build(tmp_path, source, *flags, compiler=compiler), options=MEDIUM)
    kernels = [n for n, text in enumerate(source.read_text().splitlines(), 1) if "kernel:" in text]
    assert {r["dependency"] for r in result.regions if r["line"] in kernels} == {"parallel"}


@pytest.mark.parametrize(
    ("name", "compiler", "flags", "kernel", "threads"),
    [
        # negates into a register that is not free
        ("hash_chains.c", "gcc", INTEL, "stretch", 640),
        # its scalar copy keeps a shared term
        ("waterflood.c", "gcc", INTEL, "transport", 398 * 398),
        # two copies use one slot of the frame
        ("chroma.c", "gcc", INTEL, "to_nv12", 1280 * 720),
        # changes places with its caller's loop
        ("kronecker.c", "gcc", INTEL, "add_product", (48 * 40) ** 2),
        # spills two flags to one word
        ("unfold.c", "gcc", AMD, "unfold", 112 * 112 * 48 * 9),
        # sets constants again after a call
        ("ambient_occlusion.cpp", "clang++", [], "occlude", 1280 * 720),
        # begins in its neighbour's remainder
        ("byte_shuffle.c", "clang", [], "difference", 1 << 20),
    ],
)
def test_a_compilers_own_bookkeeping_is_no_dependence(
    tmp_path, name, compiler, flags, kernel, threads
):
    source = ACCURACY_PROGRAMS / name
    result = collect(tmp_path, build(tmp_path, source, *flags, compiler=compiler), options=MEDIUM)
    loop = result.region_at(source, f"kernel: {kernel}")
    assert (loop["dependency"], loop["estimate"]["threads"]) == ("parallel", threads)
    if loop["parent"] is not None:
        assert result.regions[loop["parent"]]["dependency"] == "carried"


def test_a_move_that_follows_a_remainder_is_still_checked(tmp_path):
    source = "shift_after_sweep.c"
    program = build(tmp_path, source, *AMD)
    result = collect(tmp_path, program, options=["--accuracy", "high"])
    assert result.region_at(source, "the sweep")["dependency"] == "parallel"
    assert result.region_at(source, "the shift")["dependence"]["hazard"] == "write-after-read"


def test_a_callee_may_fill_a_structure_whose_end_an_inner_loop_sets(tmp_path):
    source = ACCURACY_PROGRAMS / "boxed_charges.cpp"
    result = collect(tmp_path, build(tmp_path, source, *AMD), options=MEDIUM)
    assert result.region_at(source, "kernel:")["dependency"] == "parallel"


def test_an_unknown_loop_is_recommended_only_on_the_users_word(tmp_path):
    result = collect(tmp_path, build(tmp_path, "opaque_call.c"), "12", options=MEDIUM)
    region = result.region_at("opaque_call.c", "around the call")
    assert (region["dependency"], region["why_not"]) == ("unknown", "dependency")
    assert "calls strlen" in region["reason"]
    place = f"opaque_call.c:{region['line']}"
    for words, is_recommended, warning in [
        (["--no-assume-dependencies"], True, "assumed-parallel"),
        (["--set-parallel", place], True, "assumed-parallel"),
        (["--set-parallel", "call.c:1"], False, "no-such-loop"),
    ]:
        offcast("project", tmp_path / "project", *words)
        report = read_report(tmp_path / "project")
        assert report["offload"]["regions"][region["id"]]["offload"] == is_recommended
        assert warning in [found["code"] for found in report["warnings"]]


@pytest.mark.parametrize(
    ("source", "compiler", "flags", "arguments"),
    [
        ("loops.c", "gcc", LEVELS["native"], [127, 3]),
        ("loops.c", "clang", LEVELS["native"], [127, 3]),
        ("loops.f90", "gfortran", ["-O0"], [127, 3]),
        ("awkward_code.c", "gcc", [], [3000]),
        ("exceptions.cpp", "g++", [], [300, 10_000]),
        ("signals.c", "gcc", [], [300, 100_000]),
        ("masks.c", "gcc", ["-O2", *INTEL[1:]], [800]),
    ],
)
def test_checking_changes_neither_the_program_nor_its_counts(
    tmp_path, source, compiler, flags, arguments
):
    if source == "masks.c" and "avx2" not in CPU_FLAGS:
        pytest.skip("the CPU lacks AVX2")
    command = [str(build(tmp_path, source, *flags, compiler=compiler)), *map(str, arguments)]
    alone = subprocess.run(command, capture_output=True)
    counts = []
    for accuracy in "low", "high":
        result = collect(tmp_path, *command, options=["--step", "counts", "--accuracy", accuracy])
        assert (result.stdout, result.status) == (alone.stdout, alone.returncode)
        in_main = [
            r
            for r in result.regions
            if source != "signals.c" or r["function"] == "main" or r["parent"] is not None
        ]
        counts.append(
            [[r[key] for key in ("line", "calls", "iterations", "flop", "bytes")] for r in in_main]
        )
    assert sorted(counts[0], key=str) == sorted(counts[1], key=str)
    assert any(region["dependence"] for region in result.regions)


def test_a_dependence_through_the_heap_names_its_variable(tmp_path):
    source = "transfers/host_loop_in_between.cpp"
    result = collect(tmp_path, build(tmp_path, source), options=["--accuracy", "high"])
    assert result.region_at(source, "step < steps")["dependence"]["object"] == "field"


def test_a_search_that_may_find_nothing_is_no_proof_of_a_dependence(tmp_path):
    source = "nearest_centre.c"
    result = collect(tmp_path, build(tmp_path, source), options=MEDIUM)
    points = result.region_at(source, "the points")
    assert (points["dependency"], points["dependence"]["cause"]) == ("unknown", "left-over")
    assert not points["offload"]
    assert result.region_at(source, "the rows")["dependency"] == "carried"
