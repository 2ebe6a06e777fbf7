"""Tasks, queues, the critical path and verdicts, on timelines whose figures are arithmetic."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from pytest import approx
from written_trace import CALL, DISCRETE, INTEGRATED, MB, MS, Run

from offcast.analysis.trace import spans
from offcast.analysis.trace.critical_path import CAUSES, critical_path
from offcast.analysis.trace.tasks import NO_TASK, task_rows
from offcast.result.timeline import NONE, Api, CallFlag, CommandFlag, Kind, Role


def causes_ms(diagnosis):
    return {cause: round(s * 1e3) for cause, s in diagnosis.causes_s.items() if s > 5e-4}


def moved(diagnosis):
    return {task.name: (task.h2d_bytes // MB, task.d2h_bytes // MB) for task in diagnosis.tasks}


def test_copies_belong_to_the_kernels_that_use_their_buffers():
    run = Run()
    a, b, out, spare = (run.buffer(size * MB) for size in (1, 2, 4, 8))
    for buffer in b, a, spare:
        run.upload(buffer, 1)
    run.kernel(10, reads=[a], writes=[out], name="first", line=11)
    run.kernel(20, reads=[a, b, out], name="second")
    run.download(out, 3)
    diagnosis = run.diagnosis()
    assert moved(diagnosis) == {"second": (2, 0), "first": (1, 4), NO_TASK: (8, 0)}
    first = diagnosis.tasks[1]
    assert (first.count, first.compute_s, first.h2d_s, first.d2h_s) == (1, 0.01, 0.001, 0.003)
    assert (first.place.line, first.global_size, first.group_size) == (
        11,
        [64000, 1, 1],
        [64, 1, 1],
    )
    assert (diagnosis.transfers.h2d_bytes, diagnosis.transfers.d2h_bytes) == (11 * MB, 4 * MB)
    assert task_rows(run.timeline(), diagnosis.tasks).tolist() == [0, 1, 2, 1, 0, 1]


def test_without_bindings_copies_go_by_their_order_on_the_queue():
    run = Run(queues=(0, 0, 0))
    a, b, c = (run.buffer(size * MB) for size in (1, 2, 4))
    run.upload(a, 1, queue=0)
    run.upload(b, 1, queue=1)
    run.upload(c, 1, queue=2)
    run.kernel(5, name="on one", bound=False, queue=1)
    run.kernel(5, name="on zero", bound=False, queue=0)
    run.download(a, 1, queue=1)
    assert moved(run.diagnosis()) == {"on zero": (1, 0), "on one": (6, 1)}


def test_untimed_commands_are_counted_and_their_time_is_blamed_on_nobody():
    run = Run()
    run.kernel(30)
    run.kernel(20, name="lost", flags=CommandFlag.UNTIMED)
    run.kernel(5, flags=CommandFlag.UNTIMED | CommandFlag.IMPOSSIBLE)
    run.finish()
    run.kernel(30)
    run.call("submit", Role.SUBMIT)
    run.call("submit", Role.SUBMIT, flags=CallFlag.FAILED)
    diagnosis = run.diagnosis()
    assert [(t.count, t.untimed, t.compute_s) for t in diagnosis.tasks] == [
        (3, 1, 0.06),
        (1, 1, None),
    ]
    assert causes_ms(diagnosis) == {"kernels": 60, "unseen": 25}
    warnings = {notice.code: notice.message for notice in diagnosis.warnings}
    assert set(warnings) == {"untimed-commands", "impossible-timestamps", "missing-commands"}
    assert "1 of 4" in warnings["untimed-commands"] and "of 1 sub" in warnings["missing-commands"]


def test_engines_queues_threads_and_calls():
    run = Run(DISCRETE, queues=(0, 0))
    for _ in range(3):
        run.kernel(10)
    run.upload(run.buffer(), 5, queue=1, blocks=False)
    run.work(4)
    run.finish()
    run.work(10)
    diagnosis = run.diagnosis()
    [device] = diagnosis.devices
    assert (device.busy_s, device.idle_s) == approx((0.03, 0.01), rel=1e-3)
    assert [(e.engine, e.commands, e.busy_s) for e in device.engines] == [
        ("compute", 3, 0.03),
        ("copy", 1, 0.005),
    ]
    assert [(q.most_depth, round(q.mean_depth, 2)) for q in diagnosis.queues] == [(3, 2), (1, 1)]
    thread = diagnosis.threads[0]
    assert (thread.working_s, thread.waiting_s) == approx((0.014, 0.026), rel=1e-3)
    assert [(call.name, call.count) for call in diagnosis.api_calls[:2]] == [
        ("finish", 1),
        ("submit KERNEL", 3),
    ]


def test_polling_in_a_loop_is_waiting():
    run = Run()
    run.kernel(10)
    for _ in range(500):
        run.call("poll", Role.POLL, subject=0)
        run.sleep(0.02 - CALL)
    run.kernel(10)
    diagnosis = run.diagnosis()
    assert diagnosis.threads[0].waiting_s == approx(0.01, rel=0.01)
    assert causes_ms(diagnosis) == {"kernels": 20}


def test_the_longer_of_overlapping_copies_and_kernels_is_the_critical_path():
    run = Run(DISCRETE, queues=(0, 0))
    for piece in range(10):
        buffer = run.buffer()
        sent = run.upload(buffer, 10, host=piece + 1, queue=1, blocks=False)
        run.kernel(8, reads=[buffer], after=sent)
    diagnosis, timeline = run.diagnosis(), run.timeline()
    assert diagnosis.verdict == "transfer-bound"
    assert causes_ms(diagnosis) == {"transfers": 100, "kernels": 8}
    on_path, is_kernel = critical_path(timeline).on_path, timeline.commands.kind == Kind.KERNEL
    assert on_path[~is_kernel].all() and on_path[is_kernel].tolist() == [False] * 9 + [True]
    assert not diagnosis.recommendations


def stalled(run, stall):
    """Two kernels of 10 ms, with 200 ms of something between them."""
    run.kernel(10)
    run.download(run.buffer(8), 0.001)
    stall(run)
    run.kernel(10)
    return run.diagnosis()


def test_gaps_name_the_functions_of_the_programs_own_threads():
    def stall(run):
        run.work(150, "solve")
        run.work(50, "write")
        run.now, run.thread = run.now - 200 * MS, 2
        run.work(200, "runtime_worker")
        run.thread = 0

    diagnosis = stalled(Run(has_stacks=True), stall)
    assert diagnosis.verdict == "cpu-bound"
    assert "90.9% of the 220 ms" in diagnosis.evidence and "solve" in diagnosis.evidence
    [gap] = diagnosis.gaps
    assert [(f.place.function, f.seconds) for f in gap.functions] == [
        ("solve", 0.15),
        ("write", 0.05),
    ]
    [advice] = diagnosis.recommendations
    assert (advice.rule, advice.place.function, advice.saving_s) == ("cpu-gap", "solve", 0.2)
    assert (advice.start_s, advice.end_s) == approx((0.01, 0.21), abs=1e-4)


def test_a_host_that_sleeps_is_not_said_to_compute():
    run = Run()
    run.work(5)
    diagnosis = stalled(run, lambda run: run.sleep(200))
    assert "slept" in diagnosis.evidence and "sleeps" in diagnosis.recommendations[0].message


def hashing(run):
    outer = run.call("submit", Role.OTHER, 200)
    run.now = outer["start"]
    run.call("hashing", Role.OURS, 200)


def loading_a_driver(run):
    run.work(200)
    run.call("eglInitialize", Role.OTHER)["api"] = Api.OPENGL


@pytest.mark.parametrize(
    ("stall", "cause"),
    [
        (hashing, "ours"),
        (loading_a_driver, "startup"),
        (lambda run: run.pause(200), "unseen"),
        (lambda run: run.call("build", Role.BUILD, 200, subject=0), "startup"),
        (lambda run: run.kernel(0, name="new", late=200), "startup"),
    ],
)
def test_one_off_costs_pauses_and_our_own_time_decide_no_verdict(stall, cause):
    diagnosis = stalled(Run(), stall)
    assert causes_ms(diagnosis) == {"kernels": 20, cause: 200}
    assert diagnosis.verdict == "gpu-bound" and "leaves out 200 ms" in diagnosis.evidence
    assert "of the 20.0 ms" in diagnosis.evidence
    assert not diagnosis.recommendations


def test_our_own_time_is_in_no_call():
    calls = {call.name: call.total_s for call in stalled(Run(), hashing).api_calls}
    assert calls["submit"] == 0 and "hashing" not in calls


def test_an_untraced_api_is_never_no_work_and_its_gaps_are_not_the_cpus():
    diagnosis = stalled(Run(untraced_apis=["Vulkan"]), lambda run: run.work(200))
    assert causes_ms(diagnosis) == {"kernels": 20, "unseen": 200}
    assert diagnosis.verdict is None and not diagnosis.recommendations
    alone = Run(untraced_apis=["Vulkan"]).diagnosis()
    assert alone.verdict is None and "Vulkan" in alone.warnings[0].message


def test_no_work_points_to_offload_unless_the_recording_was_paused():
    run = Run()
    run.work(10)
    assert run.diagnosis().verdict == "no-gpu-work"
    assert "offcast offload" in run.diagnosis().evidence
    run.pause(10)
    assert run.diagnosis().verdict is None


def test_a_small_gpu_phase_is_said_to_be_small():
    run = Run()
    run.sleep(900)
    run.kernel(100)
    assert "only 10.0% of the run" in run.diagnosis().evidence


_intervals = strategies.lists(strategies.tuples(*[strategies.integers(0, 40)] * 2).map(sorted))


@given(_intervals, _intervals)
def test_spans_agree_with_sets(first, second):
    def cells(pairs):
        return {time for start, end in pairs for time in range(start, end)}

    a, b = spans.from_pairs(first), spans.from_pairs(second)
    for operation in "__and__", "__or__", "__sub__":
        found, wanted = getattr(a, operation)(b), getattr(cells(first), operation)(cells(second))
        assert cells(zip(found.start, found.end, strict=True)) == wanted
        assert found.within(np.array([5]), np.array([30])) == len(wanted & set(range(5, 30)))


def random_run(random):
    run = Run(random.choice([DISCRETE, INTEGRATED]), DISCRETE, queues=(0, 0, 1))
    buffers = [run.buffer(flags=random.random() < 0.1) for _ in range(3)]
    for _ in range(random.randrange(40)):
        ms, buffer, run.thread = random.choice([0, 0.01, 3, 20]), random.choice(buffers), 0
        flags = random.choice([0] * 20 + [CommandFlag.PAGEABLE] * 9 + [CommandFlag.UNTIMED])
        on = {"queue": random.choice([0, 0, 0, 1, 2]), "flags": flags}
        copy = dict(host=random.randrange(4), content=random.randrange(3), blocks=ms > 3, **on)
        run.thread = int(random.random() < 0.1)
        match random.randrange(10):
            case 0 | 1 | 2:
                run.kernel(ms, writes=[buffer], bound=random.random() < 0.8, line=3, **on)
            case 3 | 4:
                run.upload(buffer, ms, **copy)
            case 5:
                run.download(buffer, ms, **copy)
            case 6:
                run.copy(random.choice([Kind.FILL, Kind.MAP]), NONE, buffer, ms, **on)
            case 7:
                run.finish(on["queue"])
            case 8:
                run.work(ms)
            case 9:
                run.free(run.buffer(ms=ms))
    return run


@settings(max_examples=60, deadline=None, derandomize=True)
@given(strategies.randoms(use_true_random=True))
def test_any_run_has_a_path_that_adds_up_however_it_is_cut_into_chunks(random):
    run = random_run(random)
    timeline, diagnosis = run.timeline(), run.diagnosis()
    path, commands = critical_path(timeline), timeline.commands
    timed = commands.flags & CommandFlag.UNTIMED == 0
    span = commands.end[timed].max() - commands.start[timed].min() if timed.any() else 0
    assert (path.end - path.start).sum() == span and (path.end > path.start).all()
    assert (path.start[1:] == path.end[:-1]).all() and (path.cause[1:] != path.cause[:-1]).all()
    assert path.cause.max(initial=0) < len(CAUSES)
    assert sum(task.h2d_bytes for task in diagnosis.tasks) == diagnosis.transfers.h2d_bytes
    assert all(0 < one.saving_s <= diagnosis.elapsed_s for one in diagnosis.recommendations)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spans, "_CHUNK_ROWS", 5)
        assert run.diagnosis() == diagnosis
