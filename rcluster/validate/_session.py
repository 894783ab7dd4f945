"""Live R in a worker process, so that its hangs and crashes cannot take Python down."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from rcluster._r_objects.conversion import as_r
from rcluster._r_objects.values import RValue, named_list

HOW_TO_GET_R = (
    "R could not be started. Install R with its cluster package (for example, conda-forge's r-base "
    "and r-cluster), put it on PATH, and install rcluster's extra 'r', which brings rpy2."
)
_START_SECONDS = 120
# Run without the current folder on the path, where a user's random.py would shadow Python's.
_SERVE = """
import sys
sys.path.append(sys.argv[1])
from rcluster.validate._worker import serve
serve()
"""


class RUnavailable(RuntimeError):
    """R could not be started, crashed, or ran past its time limit.

    Examples
    --------
    >>> from rcluster.validate import against_r
    >>> try:
    ...     verdict = against_r(rc.dist, [1, 2]).identical
    ... except RUnavailable:
    ...     verdict = "unchecked"
    """


class Outcome(NamedTuple):
    """What a piece of R code gave."""

    value: RValue
    warnings: list[str]
    error: str | None
    seconds: float


class RSession:
    """An R process with the cluster package attached. It restarts after a hang or a crash.

    Parameters
    ----------
    time_limit : float
        The seconds that one evaluation may take.
    """

    def __init__(self, time_limit: float = 60) -> None:
        self.time_limit = time_limit
        self._process: subprocess.Popen[bytes] | None = None

    def attempt(self, code: str, /, **bindings: Any) -> Outcome:
        """Run R `code`, in which the `bindings` are variables; they reach R as data."""
        self.start()
        return self._exchange(_request(code, bindings), self.time_limit)

    def evaluate(self, code: str, /, **bindings: Any) -> RValue:
        """Like `attempt`, but return the value and raise R's errors."""
        outcome = self.attempt(code, **bindings)
        if outcome.error is not None:
            raise ValueError(f"R failed: {outcome.error}")
        return outcome.value

    @contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        """Change the time limit for the length of a ``with`` block."""
        previous, self.time_limit = self.time_limit, seconds
        try:
            yield
        finally:
            self.time_limit = previous

    def close(self) -> None:
        """End the process."""
        if self._process is not None:
            with suppress(BrokenPipeError), self._log, self._process:
                self._process.kill()
            self._process = None

    def __enter__(self) -> "RSession":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def start(self) -> None:
        """Start R unless it is running."""
        if self._process is not None:
            return
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, str(Path(__file__).parents[2])],
            env=os.environ | {"LANGUAGE": "en"},  # in which rcluster gives R's warnings
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )
        try:
            problem = self._exchange(_request("library(cluster); NULL", {}), _START_SECONDS).error
        except RUnavailable as error:
            problem = str(error)
        if problem is not None:
            self.close()
            raise RUnavailable(f"{HOW_TO_GET_R} {problem}")

    def _exchange(self, request: bytes, limit: float) -> Outcome:
        process: Any = self._process
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            process.kill()

        timer = threading.Timer(limit, give_up)
        timer.start()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            reply: RValue = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self._log.seek(0)
            last_words = self._log.read()[-1000:].decode(errors="replace").strip()
            self.close()
            if overdue.is_set():
                raise RUnavailable(f"R did not finish within {limit:g} seconds") from None
            raise RUnavailable(f"R crashed: {last_words}") from None
        except BaseException:  # after Ctrl-C the pending reply would answer the next request
            self.close()
            raise
        finally:
            timer.cancel()
        error = None if reply["error"].kind == "NULL" else reply["error"].data[0]
        return Outcome(reply["value"], reply["warnings"].data, error, reply["seconds"].data[0])


def _request(code: str, bindings: dict[str, Any]) -> bytes:
    return pickle.dumps((code, named_list({name: as_r(value) for name, value in bindings.items()})))
