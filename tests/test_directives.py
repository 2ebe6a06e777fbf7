"""Directives and patches. The marks in tests/programs/ports are model-labelled."""

import re
import subprocess

import pytest
from openmp_programs import Built, on_mock_device
from support import PROGRAMS, collect, offcast

from offcast.porting.kernel import Evidence
from offcast.porting.port import loop_at, plan
from offcast.porting.program import Program
from offcast.result.sources import read_sources, write_sources
from offcast.result.store import Experiment

COMPILERS = {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"}
MARK = re.compile(r"(?://|!) (parallel|reduction|holds): ?(.*)")
LOOP = r"omp target teams distribute parallel (?:for|do) ?"


def output_of(source, *command):
    subprocess.run([*command, source.name, "-o", "program", "-lm"], cwd=source.parent, check=True)
    return subprocess.check_output(source.with_name("program"))


def build_port(source, dialect):
    """OpenMP runs on a device with memory of its own, and OpenACC on the host."""
    flag = {"openmp": "-fopenmp", "openacc": "-fopenacc"}[dialect]
    on_host = output_of(source, COMPILERS[source.suffix], flag, "-foffload=disable")
    if dialect == "openacc":
        return on_host
    program, environment = on_mock_device(Built(source.with_name("program"), {}), source.parent)
    done = subprocess.run(program, env=environment, capture_output=True, check=True)
    assert re.match(rb"the device got [1-9]", done.stderr)
    return done.stdout


@pytest.fixture(scope="module", params=sorted(path.name for path in (PROGRAMS / "ports").iterdir()))
def marked(request):
    path = PROGRAMS / "ports" / request.param
    lines = path.read_text().split("\n")
    program = Program({str(path): lines})
    marks = {
        loop_at(program, str(path), number): found.groups()
        for number, line in enumerate(lines, 1)
        if (found := MARK.search(line))
    }
    loops = {
        site: Evidence(2, verdict == "parallel", frozenset())
        for site, (verdict, _) in marks.items()
        if verdict != "holds"
    }
    return path, marks, plan(program, loops)


def test_each_loop_gets_its_clauses_or_its_reason(marked):
    _, marks, made = marked
    for site, directive in made.directives.items():
        expected = marks[site][1]
        if not expected or re.match(r"\w+\(", expected):
            assert re.split(LOOP, directive.openmp or directive.missing)[-1] == expected
        else:
            assert expected in (directive.missing or directive.openmp)


def test_a_time_loop_holds_what_the_host_leaves_alone(marked):
    path, marks, made = marked
    [expected] = [clauses for verdict, clauses in marks.values() if verdict == "holds"]
    text = re.sub(r" [\\&]\n\s*(!\$omp\s*)?", " ", made.texts("openmp")[str(path)])
    assert re.findall("omp target data (.*)", text[: text.index("holds:")])[-1] == expected


@pytest.mark.parametrize("dialect", ["openmp", "openacc"])
def test_the_port_prints_the_same(marked, tmp_path, dialect):
    path, _, made = marked
    (source := tmp_path / path.name).write_text(path.read_text())
    before = output_of(source, COMPILERS[path.suffix])
    source.write_text(made.texts(dialect)[str(path)])
    assert build_port(source, dialect) == before


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ("void go() { pthread_create(0, 0, add, 0); }", "several threads"),
        ("void go() { std::thread one([] { add(0); }); }", "several threads"),
        ("void go() {\n#pragma omp parallel\nouter::add(0);\n}", "inside the 'omp parallel'"),
        ("void go() {\n#pragma omp target enter data map(to: a)\n}", "already keeps data"),
    ],
)
def test_what_another_file_does_counts(other, reason):
    own = ["int a[9];", "void *add(void *) {", "for (int i = 0; i < 9; i++) a[i]++;", "}"]
    program = Program({"/own.cpp": own, "/other.cpp": other.split("\n")})
    site = loop_at(program, "/own.cpp", 3)
    made = plan(program, {site: Evidence(1, True, frozenset())})
    assert reason in made.directives[site].missing


@pytest.mark.parametrize(("between", "is_collapsed"), [("", True), ("int unused;", False)])
def test_a_directive_says_if_it_has_fewer_threads_than_its_forecast(between, is_collapsed):
    nest = ["for (int y = 0; y < 9; y++) {", between, "for (int x = 0; x < 9; x++) a[y][x]++; }"]
    program = Program({"/own.c": ["int a[9][9];", "int main(void) {", *nest, "}"]})
    site = loop_at(program, "/own.c", 3)
    directive = plan(program, {site: Evidence(2, True, frozenset())}).directives[site]
    assert ("collapse(2)" in directive.openmp) == is_collapsed
    assert any("collapses 2 loops" in remark for remark in directive.remarks) != is_collapsed


@pytest.mark.parametrize(
    ("value", "expected"),
    [("(level)(a[i] + 0.5)", "map(tofrom: a)"), ("(level)(b)[i]", "calls (level)")],
)
def test_a_cast_to_a_named_type_is_no_call(value, expected):
    loop = f"for (int i = 0; i < 9; i++) a[i] = {value};"
    lines = ["typedef short level; level a[9], b[9];", "int main(void) {", loop, "}"]
    program = Program({"/own.c": lines})
    site = loop_at(program, "/own.c", 3)
    directive = plan(program, {site: Evidence(1, True, frozenset())}).directives[site]
    assert expected in (directive.missing or directive.openmp)


HEAVY = """double sin(double); static double wave(int x) { return sin(x); }
#include "sizes.h"
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    double *waves = malloc(POINTS * sizeof *waves);
    /* caf\xe9 */
    #pragma omp parallel for
    for (int i = 0; i < POINTS; i++) {
        waves[i] = 0;
        for (int k = 1; k < 100; k++)
            waves[i] += wave(i * k);
    }
    printf("%.6f\\n", waves[POINTS / 3]); }"""


@pytest.mark.parametrize(("crlf_lines", "encoding"), [(9, "utf-8-sig"), (-1, "latin-1")])
def test_a_patch_applies_where_the_program_was_built(tmp_path, crlf_lines, encoding):
    (folder := tmp_path / "my sources").mkdir()
    (tmp_path / "common").mkdir()
    (tmp_path / "common/sizes.h").write_text("#define POINTS 100000\n")
    (tmp_path / "common/idle.c").write_text("void idle(void) {}\n")
    (source := folder / "waves.c").write_text(HEAVY.replace("\n", "\r\n", crlf_lines), encoding)
    written = source.read_bytes()
    build = "gcc", "-O2", "-g", "-Icommon", "my sources/waves.c", "common/idle.c"
    subprocess.run([*build, "-o", "waves", "-lm"], cwd=tmp_path, check=True)
    run = collect(tmp_path, tmp_path / "waves")
    [directive] = [region["directive"] for region in run.regions if region["offload"]]
    assert directive["openacc"] == "#pragma acc parallel loop copy(waves[0:POINTS])"
    assert "map(tofrom: waves[0:POINTS])" in " ".join(run.stderr.split())
    patch = offcast("report", tmp_path / "project", "--format", "patch").stdout
    assert source.read_bytes() == written and b"target data map(from: waves[0:POINTS])" in patch
    command = re.match(rb"# Apply in (.*) with: (.*)", patch)
    assert command[1] == bytes(tmp_path)
    subprocess.run(command[2].split(), input=patch, cwd=tmp_path, check=True)
    assert source.read_bytes().count(b"#pragma omp parallel") == 0
    (tmp_path / "common/sizes.h").rename(folder / "sizes.h")
    assert build_port(source, "openmp") == run.stdout

    stored = Experiment(next((tmp_path / "project").glob("e0*")))
    sources = read_sources(stored)
    sources.lines[str(source)].append(f"int deep = {'1 + ' * 2000}1;")
    write_sources(stored, sources)
    assert b"nest deeper" in offcast("report", tmp_path / "project", "--format", "patch").stdout


FIELDS = "module fields\n  real(8), allocatable :: wave(:)\nend module\n"
WAVES = """program waves
  use fields
  implicit none
  integer :: i, k
  allocate (wave(100000), source=0d0)
  do i = 1, size(wave)
    do k = 1, 100
      wave(i) = wave(i) + sin(1d0 * i * k)
    end do
  end do
  print *, wave(777)
end program
"""


def test_an_array_may_be_declared_in_a_file_with_no_code(tmp_path):
    (tmp_path / "fields.f90").write_text(FIELDS)
    (tmp_path / "waves.f90").write_text(WAVES)
    build = "gfortran", "-O2", "-g", "fields.f90", "waves.f90", "-o", "waves"
    subprocess.run(build, cwd=tmp_path, check=True)
    run = collect(tmp_path, tmp_path / "waves")
    [directive] = [region["directive"] for region in run.regions if region["offload"]]
    assert directive["openacc"] == "!$acc parallel loop private(k) copy(wave)"


def test_unchecked_loops_get_no_directive():
    done = offcast("report", PROGRAMS.parent / "released/1", "--format", "patch")
    assert done.returncode == 0
    assert b"Left alone: " in done.stdout and b"+++" not in done.stdout
