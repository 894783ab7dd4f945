"""The verdict on each call."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    """How a call came out."""

    SAME = "same"
    DRAWN = "drawn"  # base R's plots have no numbers to compare
    DIFFERS = "differs"
    KNOWN_FAULT = "known fault of R"
    MISSING = "missing"
    EXTRA = "extra"
    LACKING = "not in rcluster"
    UNCHECKED = "unchecked"

    @property
    def agrees(self) -> bool:
        """Whether nothing is left to look into."""
        return self in (Status.SAME, Status.DRAWN)


@dataclass(frozen=True)
class Finding:
    """One row of the report."""

    status: Status
    cause: str = ""
    r_line: int | None = None
    r_code: str = ""
    python_line: int | None = None
    python_code: str = ""
    figures: tuple[bytes | None, bytes | None] = (None, None)  # R's, and ours


def judged(differences: str, announced: list[str]) -> tuple[Status, str]:
    """Return the status and cause of a call whose result has these `differences`, if any."""
    if not differences:
        return Status.SAME, ""
    return (Status.KNOWN_FAULT, " ".join(announced)) if announced else (Status.DIFFERS, differences)
