"""The process-wide options."""

import functools
from dataclasses import dataclass
from numbers import Integral

import numba


@dataclass
class Settings:
    """The options in force."""

    threads: int | None = None
    progress: bool = True
    r_faults: bool = False

    @property
    def thread_count(self) -> int:
        """The threads that one call may use."""
        return self.threads or _usable_cores()


@functools.cache
def _usable_cores() -> int:
    import joblib

    # joblib knows of containers' quotas, and in its own workers it lowers numba's figure.
    return int(min(joblib.cpu_count(), numba.config.NUMBA_NUM_THREADS))


settings = Settings()


class options:
    """Set options for the whole process; in a ``with`` block, only until it ends.

    Parameters
    ----------
    threads : int, optional
        How many threads one call may use; at first, the cores that the process may use,
        which a container's quota limits too. Results never depend on it.
    progress : bool, optional
        Whether work longer than two seconds shows a bar in terminals and notebooks.
    r_faults : bool, optional
        Whether to reproduce R's answer where it contradicts R's own definition. At first False:
        the right answer is given, with a `DiffersFromR` warning.

    Examples
    --------
    >>> with rc.options(threads=1, progress=False) as chosen:
    ...     chosen
    options(threads=1, progress=False, r_faults=False)
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        progress: bool | None = None,
        r_faults: bool | None = None,
    ) -> None:
        if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
            raise ValueError(f"'threads' must be a whole number of at least 1, not {threads!r}")
        for name, value in (("progress", progress), ("r_faults", r_faults)):
            if value not in (None, True, False):
                raise TypeError(f"'{name}' must be True or False, not {value!r}")
        given = {"threads": threads, "progress": progress, "r_faults": r_faults}
        changes = {name: value for name, value in given.items() if value is not None}
        self._previous = {name: getattr(settings, name) for name in changes}
        vars(settings).update(changes)

    def __enter__(self) -> "options":
        return self

    def __exit__(self, *_exception: object) -> None:
        vars(settings).update(self._previous)

    def __repr__(self) -> str:
        shown = vars(settings) | {"threads": settings.thread_count}
        return f"options({', '.join(f'{name}={value}' for name, value in shown.items())})"
