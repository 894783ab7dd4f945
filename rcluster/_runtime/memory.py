"""Refusing, before it starts, a job that cannot fit in memory."""

from pathlib import Path

_ALWAYS_FITS = 2**28
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_bytes() -> int:
    """Return what is free on the machine, or in the container if that is less."""
    import psutil

    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else "max"
    free = int(psutil.virtual_memory().available)
    if limit == "max":
        return free
    held = psutil.Process().memory_info()  # its shared pages are files', which can be dropped
    return min(free, int(limit) - (held.rss - held.shared))


def require_memory(size: int, purpose: str, alternative: str) -> None:
    """Raise ValueError unless `size` bytes can be had."""
    if size > _ALWAYS_FITS and size > (available := available_bytes()):
        raise ValueError(
            f"{purpose} would need {size / 1e9:,.1f} GB of memory, but {available / 1e9:,.1f} GB "
            f"is available; {alternative}"
        )
