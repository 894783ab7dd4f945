"""Refusing, before it starts, a job that cannot fit in memory."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_ALWAYS_FITS = 2**26
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def available_bytes() -> int:
    """Return what is free on the machine, or less if the process or its container has a limit."""
    import psutil

    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":  # elsewhere there are no such limits, or they are not enforced
        process = psutil.Process()
        held = process.memory_info()  # its shared pages are files', which can be dropped
        room += [limit - (held.rss - held.shared) for limit in _group_limits()]
        for kind, used in ((psutil.RLIMIT_AS, held.vms), (psutil.RLIMIT_DATA, held.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(limit - used)
    return max(0, int(min(room)))


def _group_limits() -> Iterator[int]:
    """Yield the limits of the process's control group and those above it, in either version."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers == "" or "memory" in controllers.split(","):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # not mounted, or "max"
                    yield int((_GROUPS / controllers / folder / name).read_text())


def has_room(size: int) -> bool:
    """Tell whether `size` bytes can be had."""
    return size <= _ALWAYS_FITS or size <= available_bytes()


def require_memory(size: int, purpose: str, alternative: str) -> None:
    """Raise ValueError unless `size` bytes can be had."""
    if not has_room(size):
        available = available_bytes()
        raise ValueError(
            f"{purpose} would need {size / 1e9:,.1f} GB of memory, but {available / 1e9:,.1f} GB "
            f"is available; {alternative}"
        )
