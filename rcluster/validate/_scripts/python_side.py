"""Running a Python script in a process of its own, and recording its calls of rcluster."""

import functools
import inspect
import io
import linecache
import os
import pickle
import runpy
import sys
import traceback
import warnings
import weakref
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from rcluster._inputs.public import public, record_of
from rcluster._r_objects.conversion import as_r
from rcluster._r_objects.values import NULL, OPAQUE, RValue
from rcluster._rbase.stream import stream
from rcluster._results.base import Result, result_classes
from rcluster._runtime.conditions import DiffersFromR
from rcluster.validate._checks import our_versions
from rcluster.validate._comparison import texts_of
from rcluster.validate._scripts.functions import (
    SEEDING,
    UNCOMPARED,
    bound,
    function_in_r,
    is_only_drawn,
    record_for,
)
from rcluster.validate._scripts.recorded import METHODS, Run, Step, events_in, framed, hash_of
from rcluster.validate._views import our_view


def read_events(script: Path, content: bytes) -> Run:
    """Return the run in the events that `main` wrote."""
    run = Run(script.name, script.read_bytes(), versions=our_versions())
    for kind, *facts in map(pickle.loads, events_in(content)):
        if kind == "call":
            step, makers = facts
            run.steps.append(
                replace(step, makers={name: run.steps[i] for name, i in makers.items()})
            )
        elif kind == "input":
            run.inputs.setdefault(*facts)
        else:
            (run.failure,) = facts
    return run


def picture_of(result: Any) -> bytes | None:
    """Return a PNG of a figure, at the size of R's."""
    if not hasattr(result, "layers"):
        return None
    with warnings.catch_warnings(action="ignore"):
        result.save(png := io.BytesIO(), "png", width=6.4, height=4.8, dpi=100, verbose=False)
    return png.getvalue()


class _Recorder:
    """Makes the script's calls, and writes each down as it ends."""

    def __init__(self, script: Path, output: BinaryIO, wants_figures: bool) -> None:
        self._script, self._output, self._wants_figures = script, output, wants_figures
        self._text = script.read_text("utf-8", "replace")
        self._is_busy, self._count = False, 0
        self._makers: weakref.WeakKeyDictionary[Result, int] = weakref.WeakKeyDictionary()

    def emit(self, *event: Any) -> None:
        self._output.write(framed(pickle.dumps(event)))
        self._output.flush()

    def observe(self, function: Any, args: Any, kwargs: Any, make: Callable[..., Any]) -> Any:
        name, record = function.__name__, record_of(function)
        # A result may use public functions to print itself, or to build a component.
        caller = sys._getframe(2).f_globals.get("__name__", "")
        if self._is_busy or caller.startswith("rcluster._"):
            return make(*args, **kwargs)
        self._is_busy = True
        try:
            if record is not None and record.package is None and name != SEEDING:
                return make(*args, **kwargs)
            given = bound(name, [*(("", value) for value in args), *kwargs.items()])
            return self._record(name, given, functools.partial(make, *args, **kwargs))
        finally:
            self._is_busy = False

    def hear(self, event: str, facts: tuple[Any, ...]) -> None:
        """Hash each file that is opened for reading, if the script mentions its name."""
        if (
            event == "open"
            and isinstance(facts[0], str)
            and not facts[2] & (os.O_WRONLY | os.O_RDWR)
        ):
            path = Path(facts[0])
            if path.name in self._text and path != self._script and path.is_file():
                text, self._text = self._text, ""  # reading it is an event too
                self.emit("input", path.name, hash_of(path.read_bytes()))
                self._text = text

    def line_in(self, frames: traceback.StackSummary) -> int:
        """Return the innermost line of the script."""
        return next((f.lineno or 0 for f in reversed(frames) if f.filename == str(self._script)), 0)

    def _record(self, name: str, given: dict[str, Any], make: Callable[[], Any]) -> Any:
        line, before = self.line_in(traceback.extract_stack()), stream.to_r()
        result, error = None, None
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                result = make()
        except Exception as raised:
            error = str(raised)
            raise
        finally:
            is_compared = result is not None and not is_only_drawn(name)
            step = Step(
                line,
                name,
                linecache.getline(str(self._script), line).strip(),
                arguments={key: _in_r(value) for key, value in given.items() if key != UNCOMPARED},
                result=our_view(record_for(name), result) if is_compared else NULL,
                error=error,
                before=before,
                after=stream.to_r(),
                figure=picture_of(result) if self._wants_figures else None,
                announced=texts_of(caught, DiffersFromR),
            )
            fits = {key: value for key, value in given.items() if isinstance(value, Result)}
            self.emit(
                "call", step, {k: self._makers[v] for k, v in fits.items() if v in self._makers}
            )
            self._count += 1
        if isinstance(result, Result):
            self._makers[result] = self._count - 1
        return result


def _in_r(value: Any) -> RValue:
    try:
        return function_in_r(value) if callable(value) else as_r(value)
    except (TypeError, ValueError):  # a path, say
        return OPAQUE


def _observed(method: Callable[..., Any], recorder: _Recorder) -> Callable[..., Any]:
    return functools.wraps(method)(lambda *a, **k: recorder.observe(method, a, k, method))


def main(script: str, events: str, seed: str, figures: str) -> None:
    """Run `script` as ``python script`` would, from `seed`."""
    with Path(events).open("wb") as output:
        recorder, failure = _Recorder(Path(script), output, figures == "TRUE"), None
        public.observer = recorder.observe
        for kind in result_classes().values():
            for name in METHODS:
                if inspect.isfunction(method := vars(kind).get(name)):
                    setattr(kind, name, _observed(method, recorder))
        sys.addaudithook(recorder.hear)
        sys.argv[:], sys.path[:0] = [script], [str(Path(script).parent)]
        stream.seed(int(seed))
        try:
            runpy.run_path(script, run_name="__main__")
        except SystemExit as ending:
            failure = f"it exited with {ending.code!r}" if ending.code else None
        except Exception as error:
            line = recorder.line_in(traceback.extract_tb(error.__traceback__))
            failure = f"line {line or getattr(error, 'lineno', 0)}: {type(error).__name__}: {error}"
        recorder.emit("end", failure)
