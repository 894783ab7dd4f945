"""When a kernel is interpreted, compiled or loaded, and the files that keep its code."""

import io
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import rcluster as rc
from rcluster._runtime import cache
from rcluster._runtime.cache import CacheFiles
from rcluster._runtime.dispatch import Kernel
from rcluster._runtime.interpreter import interpret
from rcluster._runtime.jit import kernel, record_factory
from rcluster._runtime.threads import LONGEST_BLOCK, run_blocks
from tests.engines import interpreted
from tests.platforms import posix_only


def run_python(program, cache_folder=None, **options):
    env = os.environ | ({"NUMBA_CACHE_DIR": str(cache_folder)} if cache_folder else {})
    command = [sys.executable, "-Werror::RuntimeWarning", "-c", program]
    return subprocess.check_output(command, env=env, text=True, **options).split()


def count_up(counts, times):
    for _ in range(times):
        counts[0] = (counts[0] + 1) % 1_000_003
    return counts[0] / 2


@pytest.fixture
def cold(monkeypatch, tmp_path):
    """A kernel as users first meet it."""
    monkeypatch.setattr(cache, "files", CacheFiles([tmp_path]))
    monkeypatch.setattr(Kernel, "patience", 1)
    return kernel(count_up)


def test_a_small_call_is_interpreted_and_returns_what_compiled_code_would(cold):
    counts = np.zeros(1, np.int64)
    result = cold(counts, 5)
    assert (result, type(result), counts[0], cold.signatures) == (2.5, float, 5, [])


def test_a_loop_of_small_calls_ends_up_compiled_and_loses_no_call(cold):
    counts, calls = np.zeros(1, np.int64), 0
    while not cold.signatures:
        cold(counts, 1)
        calls += 1
    assert counts[0] == calls > 1


def test_a_small_looking_call_that_runs_long_starts_again_compiled(cold):
    counts = np.zeros(1, np.int64)
    cold(counts, 200_000_000)  # minutes in the interpreter
    assert (counts[0], len(cold.signatures)) == (200_000_000 % 1_000_003, 1)


@pytest.mark.parametrize(("size", "cost"), [(10**6, 0), (1, LONGEST_BLOCK)])
def test_large_arrays_and_long_work_are_compiled_at_once(cold, size, cost):
    run_blocks(lambda start, stop: cold(np.zeros(size, np.int64), 1), 1, cost)
    assert len(cold.signatures) == 1


def test_cached_code_is_used_for_a_small_call_too(cold):
    cold(np.zeros(10**6, np.int64), 1)
    later = kernel(count_up)
    later(np.zeros(1, np.int64), 1)
    assert sum(later.stats.cache_hits.values()) == 1


def test_where_python_would_raise_compiled_code_answers(cold):
    assert kernel(lambda x: 1 / x)(0.0) == np.inf


def test_only_the_wait_for_the_compiler_is_announced(cold, monkeypatch):
    stderr = io.StringIO()
    stderr.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", stderr)
    cold(np.zeros(1, np.int64), 1)
    assert stderr.getvalue() == ""
    for each in (cold, kernel(count_up)):
        each(np.zeros(10**6, np.int64), 1)
    assert stderr.getvalue().count("is compiling") == 1


def test_the_interpreter_keeps_views_and_records_joined_and_spares_other_writes():
    whole, status = np.zeros((4, 3), order="F"), record_factory(seen=np.float64)()

    def work(row, nested):
        whole[3] = 7  # as another thread might
        row[1] = 5
        nested[1].seen = nested[0][2]

    interpret(work, (whole[1], (whole[::-1, 1], status)), 60)
    assert (whole[1, 1], whole.sum(), status.seen) == (5, 26, 5)


def test_an_interrupted_attempt_changes_nothing_and_its_interruption_never_escapes():
    counts = np.zeros(1, np.int64)
    finished = 0
    for attempt in range(600):  # limits on both sides of the time that the work takes
        try:
            interpret(count_up, (counts, 100 * (attempt % 300)), 0.001)
            finished += 100 * (attempt % 300)
        except TimeoutError:
            pass
        time.sleep(0)
    assert counts[0] == finished % 1_000_003 != 0


def test_a_record_cannot_have_a_field_that_numpy_hides():
    with pytest.raises(ValueError, match="size"):
        record_factory(size=np.int64)


def test_a_first_analysis_compiles_nothing_and_leaks_no_warning(tmp_path):
    program = """
import rcluster as rc
from rcluster._runtime.dispatch import Kernel
Kernel.patience = 100  # whatever this machine's speed
x, votes = rc.scale(rc.data("USArrests")), rc.data("votes.repub")
fit, tree = rc.kmeans(x, 4, nstart=25), rc.hclust(rc.dist(x))
rc.pam(votes, 2), rc.clara(x, 3), rc.agnes(votes), rc.diana(x), rc.cutree(tree, 3)
rc.silhouette(fit.cluster, data=x), rc.large_kmeans(x, 3), rc.dist(votes, "minkowski", p=3)
"""
    assert run_python(program, tmp_path) == list(tmp_path.rglob("*.nbc")) == []


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("p", "k", "metric"), [(3, 4, "euclidean"), (50, 3, "cosine"), (50, 12, "euclidean")]
)
def test_large_kmeans_has_the_same_bits_in_the_interpreter(dtype, p, k, metric):
    x = (np.random.default_rng(p).integers(1, 9, (120, p)) / 10).astype(dtype)
    compiled = rc.large_kmeans(x, k, metric=metric, seed=0)
    with interpreted():
        fit = rc.large_kmeans(x, k, metric=metric, seed=0)
    for name in ("cluster", "centers", "withinss", "totss", "history"):
        np.testing.assert_array_equal(getattr(fit, name), getattr(compiled, name))


def test_precompiling_reaches_every_kernel():
    program = """
import gc
from rcluster.precompile import JOBS, Kernel, compile_for
for job in JOBS:
    compile_for(job)
print(*(k.__name__ for k in gc.get_objects() if type(k) is Kernel and not k.signatures))
"""
    assert run_python(program) == []


def test_the_cache_is_used_until_any_kernel_source_changes(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(rc.__file__).parent, tmp_path / "rcluster", ignore=ignored)
    program = """
import rcluster as rc
from rcluster._rbase.deviates import fill_uniform
rc.set_seed(1)
print(round(rc.runif(10**6)[0], 4), sum(fill_uniform.stats.cache_hits.values()))
"""

    def run():
        return run_python(program, tmp_path / "cache", cwd=tmp_path)

    assert (run(), run()) == (["0.2655", "0"], ["0.2655", "1"])
    callee = tmp_path / "rcluster/_rbase/stream.py"
    callee.write_text(callee.read_text().replace("word * 2.0**-32", "word * 2.0**-33"))
    assert run() == ["0.1328", "0"]
    assert len(list((tmp_path / "cache").rglob("*.nbc"))) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda code: b"", lambda code: code[: len(code) // 2], lambda code: code[:99] + bytes(9000)],
    ids=["empty", "half written", "zeroed"],
)
def test_a_damaged_cache_file_is_not_loaded(tmp_path, damage):
    files = CacheFiles([tmp_path])
    files.save("key", bytes(range(256)) * 40)
    (path,) = tmp_path.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert files.load("key") is None
    files.save("key", b"again")
    assert files.load("key") == b"again"


def test_a_shared_cache_is_read_and_what_it_lacks_is_kept_elsewhere(tmp_path, monkeypatch):
    shared, own = tmp_path / "shared", tmp_path / "own"
    CacheFiles([shared]).save("float64", b"shared")
    write = Path.write_bytes
    monkeypatch.setattr(
        Path,
        "write_bytes",
        lambda path, content: write(shared if path.parent == shared else path, content),
    )
    files = CacheFiles([shared, own])
    files.save("float32", b"own")
    assert (files.load("float64"), files.load("float32")) == (b"shared", b"own")
    assert [path.parent for path in files.saved()] == [shared, own]


def test_cache_paths_are_no_longer_than_those_of_pythons_own_files():
    package = Path(rc.__file__).parent
    longest = max(len(str(path.relative_to(package))) for path in package.rglob("*.py"))
    assert len(cache.files._name("key")) <= longest


@posix_only
def test_a_full_disk_only_loses_the_cache(tmp_path):
    program = """
import resource, signal, rcluster as rc
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
print(rc.runif(10**7).size)
"""
    assert run_python(program, tmp_path) == ["10000000"]
    assert list(tmp_path.rglob("*.nbc")) == []
