"""The warnings users can filter on."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class RWarning(UserWarning):
    """A warning that R gives for the same call, in R's words.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=rc.RWarning):
    ...     fit = rc.kmeans(rc.data("xclara"), 20, iter_max=1)
    >>> fit.ifault
    2
    """


class DiffersFromR(UserWarning):
    """The result is deliberately not R's, because R's is wrong; the text says what changed.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     fit = rc.pam([1e-18, 2e-18, 3e-18, 4e-18, 1e-16], 1)
    >>> caught[0].category is rc.DiffersFromR
    True
    """


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, pointing at the user's line however deep in the package the cause lies."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("rcluster."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_of_repair(change: str) -> None:
    """Report a repaired fault of R that ``r_faults=True`` brings back."""
    warn(f"{change} Use rc.options(r_faults=True) to get R's result.", DiffersFromR)


@contextmanager
def needing_the_gpu_extra(subject: str) -> Iterator[None]:
    """Say what to install if an import fails."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{subject} needs torch and Triton, which the extra 'gpu' installs ({error})"
        ) from error
