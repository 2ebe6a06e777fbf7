"""What a compiler that sees one function alone could know of a loop."""

import pytest

from offcast.binary.source.files import SourceFiles
from offcast.binary.source.idioms import has_constant_bounds

SOURCE = """\
#define N 64
typedef int Index;
static void fill(double *a, int n) {{
    for (Index i = 0; i {test} {limit}; i++) a[i] = i;
}}
void caller(double *a) {{ fill(a, 64); }}
"""


@pytest.mark.parametrize("test", ["<", "!="])
@pytest.mark.parametrize(("limit", "is_constant"), [("N", True), ("n", False)])
def test_a_macro_is_a_constant_bound_and_an_argument_is_not(tmp_path, test, limit, is_constant):
    path = tmp_path / "fill.c"
    path.write_text(SOURCE.format(test=test, limit=limit))
    source = SourceFiles(path.stat().st_mtime_ns).get(str(path))
    [loop] = source.outline.children[0].inner_loops
    assert loop.bounds.trips == 64
    assert has_constant_bounds(source, loop) == is_constant
