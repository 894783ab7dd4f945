"""Progress bars that appear only for long work, and only where someone is watching."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rcluster._runtime.options import settings

DELAY_SECONDS = 2.0


class Progress:
    """A context that counts finished work and costs almost nothing until a bar is due."""

    def __init__(self, description: str, unit: str, total: int | None = None) -> None:
        self._layout: dict[str, Any] = {"desc": description, "unit": f" {unit}", "total": total}
        self._due = time.monotonic() + DELAY_SECONDS
        self._done = 0
        self._bar: Any = None

    def advance(self, amount: int) -> None:
        """Count `amount` more units as finished."""
        self._done += amount
        if self._bar is not None:
            self._bar.update(amount)
        elif time.monotonic() >= self._due and settings.progress and _is_watched():
            from tqdm import tqdm

            total = self._layout["total"]
            scaled = total is None or total > 9999
            self._bar = tqdm(
                initial=self._done, leave=False, miniters=0, unit_scale=scaled, **self._layout
            )

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_exception: object) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def notice(text: str) -> Iterator[None]:
    """Show `text`, where a bar would be shown, during work that cannot be counted."""
    if settings.progress and _is_watched():
        from tqdm import tqdm

        with tqdm(desc=text, bar_format="{desc}", leave=False):
            yield
    else:
        yield


def _is_watched() -> bool:
    # A notebook's stderr is no terminal, but it redraws a line like one.
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
