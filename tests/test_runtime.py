"""Threads, forks, interrupts, options, progress bars and the kernel cache."""

import io
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import rcluster as rc
from rcluster._runtime import memory, progress
from rcluster._runtime.jit import _CacheFiles
from rcluster._runtime.options import settings
from rcluster._runtime.threads import LONGEST_BLOCK, run_blocks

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


def test_what_the_process_holds_counts_against_a_containers_limit(monkeypatch, tmp_path):
    (limit := tmp_path / "memory.max").write_text("0\n")
    monkeypatch.setattr(memory, "_CONTAINER_LIMIT", limit)
    before, held = memory.available_bytes(), np.ones(25_000_000)
    assert before - memory.available_bytes() > 0.9 * held.nbytes


def test_the_cache_is_used_until_any_kernel_source_changes(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(rc.__file__).parent, tmp_path / "rcluster", ignore=ignored)
    program = """
import rcluster as rc
from rcluster._rbase.deviates import fill_uniform
rc.set_seed(1)
print(round(rc.runif(1)[0], 4), sum(fill_uniform.stats.cache_hits.values()))
"""

    def run():
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=env)

    assert (run(), run()) == (b"0.2655 0\n", b"0.2655 1\n")
    callee = tmp_path / "rcluster/_rbase/stream.py"
    callee.write_text(callee.read_text().replace("word * 2.0**-32", "word * 2.0**-33"))
    assert run() == b"0.1328 0\n"


def test_signatures_never_share_a_cache_file(tmp_path):
    """Two processes that each save before they see the other's index must not collide."""
    for name, key in (("first", "float32"), ("second", "float64")):
        (tmp_path / name).mkdir()
        _CacheFiles(str(tmp_path / name), "kernel").save(key, key)
    shutil.copytree(tmp_path / "second", tmp_path / "first", dirs_exist_ok=True)
    merged = _CacheFiles(str(tmp_path / "first"), "kernel")
    assert (merged.load("float32"), merged.load("float64")) == ("float32", "float64")


def test_the_kernels_give_the_same_result_as_plain_python():
    """Without the compiler, numpy checks every index that the packs use."""
    program = """
import numpy as np, rcluster as rc
np.seterr(all="ignore")
x = rc.data("votes.repub").iloc[:, -6:]
for variant in (0, 2, 4, 6):
    print(rc.pam(x, 3, pamonce=variant).summary(), rc.pam(rc.dist(x), 2, pamonce=variant))
print(rc.clara(x.fillna(50), 3, sampsize=20, samples=2).summary())
print(rc.silhouette(np.arange(50) % 3, dmatrix=rc.dist(x, "canberra").as_matrix()))
wide = rc.data("votes.repub").fillna(50).iloc[:, :16]
print(rc.large_kmeans(wide, 3, seed=0, metric="cosine"), rc.large_kmeans(wide, 4, seed=0).cluster)
rc.set_seed(1)
print(rc.kmeans(wide, 3, algorithm="Lloyd"), rc.sample_int(9, prob=range(1, 10)))
"""
    outputs = [
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"NUMBA_DISABLE_JIT": off}
        )
        for off in "01"
    ]
    assert outputs[0] == outputs[1]


def test_a_thread_can_call_after_the_main_one_has_ended():
    program = """
import threading, numpy as np, rcluster as rc
def late():
    threading.main_thread().join()
    with rc.options(threads=2):
        print(rc.dist(np.ones((3000, 5))).Size)
threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"3000\n"
