"""The warnings users can filter on."""

import sys
import warnings
from types import FrameType


class RWarning(UserWarning):
    """A warning that R gives for the same call, in R's words."""


class DiffersFromR(UserWarning):
    """The result is deliberately not R's, because R's is wrong; the text says what changed."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, pointing at the user's line however deep in the package the cause lies."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("rcluster._"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_of_repair(change: str) -> None:
    """Report a repaired fault of R that ``r_faults=True`` brings back."""
    warn(f"{change} Use rc.options(r_faults=True) to get R's result.", DiffersFromR)
