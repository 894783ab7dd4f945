"""Threads, forks, interrupts, options, progress bars and limits."""

import io
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rcluster as rc
from rcluster._runtime import memory, progress
from rcluster._runtime.options import settings
from rcluster._runtime.threads import LONGEST_BLOCK, run_blocks
from tests.platforms import linux_only, posix_only

X = np.random.default_rng(0).normal(size=(2000, 6)).round(1)


def fingerprint(_=None):
    fit, sampled = rc.pam(X, 5), rc.clara(np.tile(X, (50, 1)), 8)
    parts = fit.silinfo.widths, fit.objective, sampled.clusinfo, sampled.cluster, rc.dist(X)
    return pickle.dumps([np.asarray(part) for part in parts])


def test_results_do_not_depend_on_the_number_of_threads():
    answers = set()
    for threads in (1, 2, 7):
        with rc.options(threads=threads):
            answers.add(fingerprint())
    assert len(answers) == 1


def test_several_threads_can_call_at_once():
    with ThreadPoolExecutor(4) as callers:
        assert set(callers.map(fingerprint, range(4))) == {fingerprint()}


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_a_working_pool():
    with rc.options(threads=2):
        expected = fingerprint()
        with multiprocessing.get_context("fork").Pool(1) as child:
            assert child.apply_async(fingerprint).get(timeout=60) == expected


def test_blocks_cover_the_range_once_even_when_nested():
    counts = np.zeros((70, 1000), int)

    def outer(start, stop):
        for row in counts[start:stop]:
            run_blocks(lambda a, b, row=row: np.add.at(row, slice(a, b), 1), 1000, LONGEST_BLOCK)

    with rc.options(threads=3):
        run_blocks(outer, 70, LONGEST_BLOCK, multiple=4)
    assert (counts == 1).all()


def test_an_error_in_a_helper_thread_reaches_the_caller():
    def task(_start, _stop):
        time.sleep(0.05)
        if threading.current_thread() is not threading.main_thread():
            raise ZeroDivisionError

    with rc.options(threads=2), pytest.raises(ZeroDivisionError):
        run_blocks(task, 100, 100 * LONGEST_BLOCK)


@posix_only
def test_ctrl_c_ends_a_fit_that_would_take_hours():
    program = """
import numpy as np, rcluster as rc
x = np.random.default_rng(0).normal(size=(1_000_000, 4))
rc.pam(x[:5000], 3)
print("ready", flush=True)
try:
    rc.pam(x, 3)
except KeyboardInterrupt:
    print("stopped")
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20)[0] == b"stopped\n"
        finally:
            process.kill()


def test_options_are_restored_and_checked():
    before = vars(settings).copy()
    with pytest.raises(KeyError), rc.options(threads=5, r_faults=True):
        raise KeyError(settings.threads)
    with pytest.raises(ValueError, match="at least 1"):
        rc.options(threads=0)
    with pytest.raises(TypeError, match="True or False"):
        rc.options(threads=9, progress="no")
    assert vars(settings) == before


@pytest.mark.parametrize(
    ("terminal", "wanted", "shown"),
    [(True, True, True), (False, True, False), (True, False, False)],
)
def test_a_bar_shows_only_in_a_terminal(monkeypatch, terminal, wanted, shown):
    stderr = io.StringIO()
    stderr.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    with rc.options(progress=wanted):
        rc.clara(X, 2)
    assert ("clara" in stderr.getvalue()) == shown


def test_a_job_too_large_for_memory_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 10**9)
    with pytest.raises(ValueError, match=r"14\.4 GB.*silhouette\(labels, data=x\)"):
        rc.dist(np.zeros((60_000, 1)))
    with pytest.raises(ValueError, match="sampsize"):
        rc.clara(np.zeros((60_000, 1)), 2, sampsize=30_000)


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        ("0::/", {"memory.max": 10**9}),
        ("0::/slurm/job/step", {"slurm/job/step/memory.max": "max", "slurm/job/memory.max": 10**9}),
        ("5:cpu:/\n4:memory:/slurm/job", {"memory/slurm/job/memory.limit_in_bytes": 10**9}),
        ("4:memory:/docker/not-mounted", {"memory/memory.limit_in_bytes": 10**9}),
    ],
)
@linux_only
def test_a_control_groups_limit_counts_less_what_is_held(monkeypatch, tmp_path, membership, limits):
    (tmp_path / "cgroup").write_text(membership)
    for name, limit in limits.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{limit if limit == 'max' else 4 * limit}\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    before, held = memory.available_bytes(), np.ones(25_000_000)
    assert 4e9 > before > memory.available_bytes() + 0.9 * held.nbytes


@pytest.mark.parametrize("kind", ["RLIMIT_AS", "RLIMIT_DATA"])
@linux_only
def test_a_ulimit_is_honoured(kind):
    program = f"""
import resource, numpy as np, rcluster as rc
resource.setrlimit(resource.{kind}, [3 * 10**9] * 2)
try:
    rc.dist(np.zeros((30_000, 1)))
except ValueError as error:
    print(error)
"""
    assert b"would need 3.6 GB" in subprocess.check_output([sys.executable, "-c", program])


def test_a_processor_quota_limits_the_threads():
    program = "import rcluster as rc; print(rc.options())"
    quota = os.environ | {"NUMBA_NUM_THREADS": "64", "LOKY_MAX_CPU_COUNT": "1"}
    assert b"threads=1," in subprocess.check_output([sys.executable, "-c", program], env=quota)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: rc.kmeans(X, 3, nstart=10**9), "'nstart'"),
        (lambda: rc.pam(X, 3, nstart=10**9), "'nstart'"),
        (lambda: rc.nbclust(X, rc.kmeans, nstart=10**9), "'nstart'"),
        (lambda: rc.clusGap(X, rc.pam, 3, B=10**9), "'B'"),
        (lambda: rc.large_kmeans(X, 3, algorithm="minibatch", batch_size=10**9), "'batch_size'"),
    ],
)
def test_an_enormous_count_is_refused_by_name(monkeypatch, call, name):
    monkeypatch.setattr(memory, "available_bytes", lambda: 3 * 10**10)
    with pytest.raises(ValueError, match=f"{name} = 1,000,000,000 would need"):
        call()


def test_many_short_calls_leave_no_more_threads_than_were_asked_for():
    before = set(threading.enumerate())
    with rc.options(threads=3):
        for _ in range(300):
            run_blocks(lambda start, stop: None, 100, LONGEST_BLOCK)
        assert len(set(threading.enumerate()) - before) <= 3


@posix_only
def test_a_fork_while_another_thread_compiles(tmp_path):
    program = """
import os, signal, threading, warnings, numpy as np, rcluster as rc
from numba.core import event
warnings.simplefilter("ignore")
compiling = threading.Event()
class Listener(event.Listener):
    def on_start(self, _): compiling.set()
    def on_end(self, _): pass
event.register("numba:compile", Listener())
threading.Thread(target=rc.rnorm, args=(10**7,)).start()
compiling.wait()
if os.fork() == 0:
    signal.alarm(60)
    print(rc.runif(10**7).size, flush=True)
    os._exit(0)
os.wait()
"""
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=env) == b"10000000\n"


@pytest.mark.parametrize(
    "call",
    [
        "rc.dist(rng.normal(size=(4000, 500)), 'minkowski', p=3)",
        "rc.diana(np.ones(4000 * 3999 // 2), diss=True)",
    ],
    ids=["minkowski", "diana"],
)
@posix_only
def test_long_work_returns_to_python_often_enough_for_ctrl_c(call):
    program = f"""
import signal, time, numpy as np, rcluster as rc
rng = np.random.default_rng(0)
rc.dist(rng.normal(size=(600, 50)), "minkowski", p=3), rc.diana(rc.dist(rng.normal(size=(600, 2))))
ticks = [time.process_time()]
def tick(*_):
    ticks.append(time.process_time())
    if ticks[-1] > ticks[0] + 2:
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(np.diff(ticks).max() < 1)
        raise SystemExit
signal.signal(signal.SIGALRM, tick)
signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
with rc.options(threads=1):
    {call}
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"True\n"


def test_a_thread_can_call_after_the_main_one_has_ended():
    program = """
import threading, numpy as np, rcluster as rc
def late():
    threading.main_thread().join()
    with rc.options(threads=2):
        print(rc.dist(np.ones((3000, 5))).Size)
threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "3000\n"
