import fcntl
from pathlib import Path

import pytest
from browser import browser, page  # noqa: F401


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Keeps the other workers idle during a test that is marked `needs_free_cores`."""
    if not hasattr(item.config, "workerinput"):
        return (yield)
    shared = Path(item.config.option.basetemp).parent
    kind = fcntl.LOCK_EX if item.get_closest_marker("needs_free_cores") else fcntl.LOCK_SH
    with (shared / "cores.lock").open("w") as cores:
        with (shared / "turn.lock").open("w") as turn:  # so that no later test overtakes
            fcntl.flock(turn, fcntl.LOCK_EX)
            fcntl.flock(cores, kind)
        return (yield)
