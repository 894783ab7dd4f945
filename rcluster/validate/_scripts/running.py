"""Starting each script's process, with a limit on its time."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from rcluster.validate._comparison import RECORDER
from rcluster.validate._scripts.python_side import read_events
from rcluster.validate._scripts.r_side import read_record
from rcluster.validate._scripts.recorded import Run
from rcluster.validate._session import RUnavailable

# -P keeps the script's folder off the path until rcluster is loaded.
_RUN_PYTHON = """
import sys
sys.path.append(sys.argv[1])
from rcluster.validate._scripts.python_side import main
main(*sys.argv[2:])
"""


class Conditions(NamedTuple):
    """How the scripts are run."""

    seed: int
    time_limit: float
    directory: Path | None  # by default, each script's own
    wants_figures: bool


def run_r(script: Path, conditions: Conditions) -> Run:
    """Run an R script under the recorder."""
    if (rscript := shutil.which("Rscript")) is None:
        raise RUnavailable(
            "Rscript is not on PATH. If R is on another machine, copy the file that --recorder "
            "names there, run `Rscript record.R analysis.R analysis.record`, and pass the record"
        )
    return _run([rscript, str(RECORDER)], script, conditions, read_record)


def run_python(script: Path, conditions: Conditions) -> Run:
    """Run a Python script under the recorder."""
    command = [sys.executable, "-P", "-c", _RUN_PYTHON, str(RECORDER.parents[2])]
    return _run(command, script, conditions, lambda path: read_events(script, path.read_bytes()))


def _run(
    command: list[str], script: Path, conditions: Conditions, read: Callable[[Path], Run]
) -> Run:
    seed, time_limit, directory, wants_figures = conditions
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        events, log, is_overdue = Path(folder, "events"), Path(folder, "log"), False
        with log.open("wb") as errors:
            process = psutil.Popen(
                [
                    *command,
                    str(script.absolute()),
                    str(events),
                    str(seed),
                    str(wants_figures).upper(),
                ],
                cwd=directory or script.absolute().parent,
                env=os.environ | {"MPLBACKEND": "Agg"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
        try:
            process.wait(time_limit)
        except psutil.TimeoutExpired:
            is_overdue = True
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in (*process.children(recursive=True), process):
                    each.kill()
            status = process.wait()
        last_words = log.read_text("utf-8", "replace")[-500:].strip()
        if not events.exists():
            raise RUnavailable(f"{script} could not be started. {last_words}")
        run = read(events)
    if is_overdue:
        run.failure = f"it did not finish within {time_limit:g} seconds; --time-limit allows more"
    elif run.failure == Run.failure or (status and not run.failure):
        run.failure = f"it ended with status {status}. {last_words}".strip()
    return run
