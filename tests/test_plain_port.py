"""What the plain port of a compiled loop is: its threads, its place, and what its threads share."""

import re

import pytest
from support import PROGRAMS, build, collect

MEDIUM = ["--accuracy", "medium"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_nest_collapses_as_far_as_its_source_is_perfect_and_rectangular(tmp_path, compiler):
    source = "nest_shapes.c"
    result = collect(tmp_path, build(tmp_path, source, compiler=compiler), options=MEDIUM)
    marks = [
        (number, int(found[1]) * int(found[2]))
        for number, text in enumerate((PROGRAMS / source).read_text().splitlines(), 1)
        if (found := re.search(r"threads=(\d+)\*(\d+)", text))
    ]
    by_line = {region["line"]: region for region in result.regions}
    assert [(line, by_line[line]["estimate"]["threads"]) for line, _ in marks] == marks
    assert {by_line[line]["dependency"] for line, _ in marks} == {"parallel"}


def test_an_array_statement_is_placed_on_its_own_first_line(tmp_path):
    source = "array_statements.f90"
    result = collect(tmp_path, build(tmp_path, source))
    assert result.region_at(source, "with an elemental")["iterations"] == 30 * 400_000
    assert result.region_at(source, "over two lines")["iterations"] == 30 * 399_998


def regions_by_mark(tmp_path_factory, source, *flags):
    directory = tmp_path_factory.mktemp("marked")
    result = collect(directory, build(directory, source, *flags), options=MEDIUM)
    return lambda mark: result.region_at(source, mark)


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    return regions_by_mark(tmp_path_factory, "uneven_sums.c")


def atomic_s(region, updates):
    return region["estimate"]["terms_s"]["atomics"] / updates


def test_only_a_bin_that_is_hot_all_along_makes_atomics_queue(sums):
    """An H100 adds a double to one address in 1.76 ns, and to one of very many in 11 ps."""
    assert 0.5 * 1.76e-9 < atomic_s(sums("a hot bin"), 1 << 21) < 0.7 * 1.76e-9
    assert 11e-12 <= atomic_s(sums("sorted rows"), 1 << 21) < 14e-12
    # A batch has 2,048 addresses, where it takes 27.5 ps.
    assert atomic_s(sums("many batches"), 8 << 21) == pytest.approx(27.5e-12, rel=0.03)


def test_each_sum_has_an_atomic_in_every_group(sums):
    region = sums("three sums")
    assert region["dependence"]["reduced_variables"] == 3
    assert atomic_s(region, 3 * (1 << 21) / 256) == pytest.approx(1.76e-9)


@pytest.fixture(scope="module")
def in_order(tmp_path_factory):
    flags = "-fno-tree-vectorize", "-fno-strict-aliasing"
    return regions_by_mark(tmp_path_factory, "in_order.c", *flags)


def test_updates_on_a_regular_mesh_are_atomics_that_share_their_sectors(in_order):
    """Four neighbouring doubles lie in one sector, which takes an H100 11 ps."""
    sectors = 8 * 2 * (1 << 21) / 4
    assert atomic_s(in_order("springs"), sectors) == pytest.approx(11e-12, rel=0.03)


def test_a_load_waits_for_earlier_stores_only_if_they_may_alias_it(in_order):
    """Three trips to memory in turn, against one. Starting a group costs the same in both."""
    in_turn, at_once = (
        in_order(mark)["estimate"]["terms_s"]["latency"] for mark in ("may alias", "cannot alias")
    )
    assert 1.5 < in_turn / at_once < 3


@pytest.fixture(scope="module")
def neighbours(tmp_path_factory):
    return regions_by_mark(tmp_path_factory, "neighbour_lists.c")


def test_lanes_that_start_in_step_and_part_share_no_atomics(neighbours):
    """An H100 takes 11 ps for a double, and as long for a list in order as for a shuffled one."""
    updates = 12 * 16 * (1 << 17)
    assert atomic_s(neighbours("to those near"), updates) == pytest.approx(11e-12, rel=0.15)


def test_updates_and_gathers_take_turns_at_the_last_cache(neighbours):
    """On an H100 such a loop took as long as its gathers and its updates did apart."""
    estimate = neighbours("to any")["estimate"]
    gathers_s, updates_s = (estimate["terms_s"][name] for name in ("l2", "atomics"))
    assert gathers_s > updates_s / 3
    assert estimate["kernel_s"] == pytest.approx(gathers_s + updates_s, rel=0.1)
